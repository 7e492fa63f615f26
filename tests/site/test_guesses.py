"""Guesses on a page need no Python, and are kept."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.promises.release import LAST_RELEASE

LESSON = "01_max_pooling.html"
RELEASED = json.loads((LAST_RELEASE / "local_storage.json").read_bytes())


@pytest.fixture(autouse=True)
def without_python(page):
    page.context.route(re.compile("/pyodide-"), lambda route: route.abort())


def test_any_guess_is_marked_at_once_and_the_last_one_stays(page, site_url):
    page.goto(site_url + LESSON)
    guess = page.locator(".guess:has(.pg-grid)").first
    guess.locator("input").first.press_sequentially("1/4\n")
    expect(guess).to_contain_text("✗ Not right.")
    guess.get_by_role("button", name="Hide the answer").click()
    for box, typed in zip(guess.locator("input").all(), ["12/2", "9", "7", "4,0"], strict=True):
        box.fill(typed)
    page.reload()
    expect(guess.locator("input").first).to_have_value("12/2")  # typed, and not yet checked
    guess.locator("input").first.press("Enter")
    page.keyboard.press("Enter")
    page.reload()
    expect(guess).to_contain_text("✓ Right.")


def test_a_skipped_guess_stays_skipped(page, site_url):
    page.goto(site_url + LESSON)
    held = page.locator(".held").first
    follows = held.locator("> :not(.skip, .drawing)").first
    expect(page.locator(".guess .pg-form").first).to_be_visible()
    expect(follows).to_be_hidden()
    held.get_by_text("Skip the guess").click()
    page.wait_for_function("Object.keys(localStorage).some(key => key.includes(' skip '))")
    page.reload()
    expect(follows).to_be_visible()


@pytest.mark.parametrize("reworded", [False, True])
def test_the_guesses_that_the_last_release_kept_open(page, site_url, reworded):
    """A key ends in a checksum of the question's words."""
    kept = {key[:-8] + "00000000" if reworded else key: RELEASED[key] for key in RELEASED}
    page.goto(site_url + "licence.html")
    page.evaluate("kept => Object.assign(localStorage, kept)", kept)
    records = {key.split()[2]: json.loads(record) for key, record in kept.items()}
    opened = 0
    for lesson in "index.html", LESSON, "02_windows.html":
        page.goto(site_url + lesson)
        for figure in page.locator("figure.form").all():
            name = json.loads(figure.locator("script").text_content())["posed"]["name"]
            if name in records:
                marks = ["right" if mark else "wrong" for mark in records[name]["marks"]]
                marked = figure.locator("[data-mark]")
                expect(marked).to_have_count(len(marks))
                assert [label.get_attribute("data-mark") for label in marked.all()] == marks
                opened += 1
    assert opened >= 6


def test_a_guess_works_where_the_browser_blocks_storage(page, site_url):
    page.add_init_script(BLOCK_STORAGE)
    page.goto(site_url + LESSON)
    guess = page.locator(".guess:has(.pg-grid)").first
    guess.locator("input").first.press_sequentially("6\n")
    expect(guess).to_contain_text("1 of 4 is right")


BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("Access is denied", "SecurityError"); },
})"""
