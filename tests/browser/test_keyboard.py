"""The first three lessons, from the launcher's page, with the keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import PANEL

SOON = {"timeout": 60_000}
MOST_TABS = 10
AFTER_THE_TOUR = ["01_max_pooling.ipynb", "02_windows.ipynb", "03_padding.ipynb"]


def guess(form, keys):
    boxes = form.locator("input[type=text]").count()
    for key in ["1", "Tab"] * boxes or ["Space"]:
        keys.press(key)
    keys.press("Enter")
    expect(form).to_have_attribute("data-state", re.compile("right|wrong"), **SOON)


def read_a_cell(view, keys):
    """Tab past the controls to the picture, and move to a cell."""
    picture = view.locator(".pl-stage > svg")
    tab_to(picture, keys, MOST_TABS + view.locator(".pl-controls > *").count())
    keys.press("ArrowRight")
    expect(picture.locator(".pl-cursor")).to_be_in_viewport(**SOON)


def tab_to(target, keys, most=MOST_TABS):
    for _ in range(most):
        if target.evaluate("node => node === document.activeElement"):
            break
        keys.press("Tab")
    expect(target).to_be_focused()


def work_through(lab, next_lesson):
    """Run each code cell and use what it shows, as far as the link to the next lesson."""
    keys, guesses = lab.page.keyboard, 0
    lab.wait_until_idle()
    for index, stored in enumerate(lab.cells()):
        cell = lab.notebook.locator(f".jp-Cell[data-windowed-list-index='{index}']")
        expect(cell).to_be_focused(**SOON)
        if index and f"]({next_lesson})" in stored["source"]:
            tab_to(cell.locator(f"a[href*='{next_lesson}']").first, keys)
            keys.press("Enter")
            lab.page.wait_for_function(f"{PANEL}?.context?.path === '{next_lesson}'")
            return guesses
        keys.press("Shift+Enter")
        call = stored["source"].splitlines()[-1] if stored["cell_type"] == "code" else ""
        if call.startswith(("predict(", "explore")):
            asks = call.startswith("predict(")
            shown = cell.locator(".pl-view, .pg-form")
            shown.locator("input" if asks else ".pl-title").first.wait_for(state="attached")
            keys.press("Shift+Tab")
            (guess if asks else read_a_cell)(shown, keys)
            guesses += asks
            keys.press("Escape")
            keys.press("ArrowDown")
    raise AssertionError(f"nothing links to {next_lesson}")


@pytest.mark.parametrize("count", [1, pytest.param(3, marks=pytest.mark.long)])
def test_the_first_lessons_can_be_worked_with_the_keyboard_alone(lab, count):
    lab.resize(1024, 700)
    lab.visit()
    lab.page.wait_for_function(f"{PANEL}?.context?.path === '00_start.ipynb'")
    for next_lesson in AFTER_THE_TOUR[:count]:
        assert work_through(lab, next_lesson) >= 2
    assert lab.page_errors == []
