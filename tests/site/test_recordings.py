"""Recorded replies: they equal live ones, and they are enough for the tour."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from lesson_lib.files.bundled import lessons
from lesson_lib.site.bundles import script_sources
from tests.browser.painted import painted_cells as cells
from tests.site.hosting import watched_page
from tests.site.reader import (
    PHONE,
    PYTHON_FILES,
    TOUCH,
    bytes_with_every_state,
    has_answered,
    open_lesson,
    openings_in,
    work_the_tour,
)

PAGES = ["explorer/index.html", *(f"{lesson.stem}.html" for lesson in lessons())]


def recordings_in(site, name):
    return [one for one in openings_in(site, name).values() if one["kind"] == "app"]


@pytest.mark.parametrize(
    ("names", "walks"), [(PAGES[:3], 2), pytest.param(PAGES, 6, marks=pytest.mark.long)]
)
def test_recorded_replies_equal_live_ones(page, site_url, site_folder, names, walks):
    sources = f"{site_url}page-files/sources/"  # the site itself has them only in bundles
    paths = script_sources()
    page.context.route(
        f"{sources}*",
        lambda route: route.fulfill(path=paths[route.request.url.removeprefix(sources)]),
    )
    page.add_init_script(path=Path(__file__).with_name("compare_replies.js"))
    page.goto(f"{site_url}explorer/")
    compare = "(given) => compareReplies(...given)"
    found = []
    for name in names:
        files = [one["file"] for one in recordings_in(site_folder, name)]
        found.append(page.evaluate(compare, [sources, files, walks]))
    assert [line for one in found for line in one["differences"]] == []
    assert min(one["compared"] for one in found[:3]) >= 3 * walks


def test_every_state_of_the_tour_is_recorded_and_all_of_them_take_under_500_kb(
    browser, host, site_folder
):
    recordings = recordings_in(site_folder, "index.html")
    assert recordings and all(one["isWhole"] for one in recordings)
    with watched_page(browser, host.url, PHONE, **TOUCH) as page:
        open_lesson(page, host.url)
    assert bytes_with_every_state(site_folder, host.asked) < 500_000


def test_the_whole_tour_works_on_a_phone_without_python(browser, host):
    host.faults[PYTHON_FILES] = "refused"
    with watched_page(browser, host.url, PHONE, **TOUCH) as page:
        work_the_tour(page, host.url)
    assert not [file for file in host.asked if PYTHON_FILES in file]


def test_python_takes_over_where_the_recording_left_off(browser, host):
    with watched_page(browser, host.url) as page:
        open_lesson(page, f"{host.url}03_padding.html")
        figure = page.locator("figure.app", has=page.get_by_role("slider", name="padding")).first
        for value in "12101":
            figure.get_by_role("slider", name="padding").fill(value)
        has_answered(figure)
        expect(figure.get_by_role("slider", name="padding")).to_have_value("1")
        count = cells(figure, "y").count()
        assert not [file for file in host.asked if PYTHON_FILES in file]

        figure.locator(".pl-editable").first.click()
        page.keyboard.type("50\n")
        expect(page.get_by_text(re.compile(r"needs Python.*\(1\d MB\)"))).to_be_visible()
        expect(cells(figure, "y").filter(has_text="50").first).to_be_attached()
        expect(cells(figure, "y")).to_have_count(count)
        figure.get_by_role("slider", name="padding").fill("0")
        expect(cells(figure, "y")).not_to_have_count(count)
        expect(cells(figure, "y").filter(has_text="50").first).to_be_attached()


def test_a_click_on_a_photo_offers_python_and_does_not_fetch_it(browser, host):
    with watched_page(browser, host.url) as page:
        page.goto(f"{host.url}explorer/")
        page.get_by_role("button", name="Photo").click()
        picture = page.locator("#picture .pl-pickable").first
        picture.wait_for()
        caption = page.locator(".pl-caption").inner_text()
        picture.click(position={"x": 20, "y": 20})
        expect(page.locator("#notices")).to_contain_text(re.compile(r"load Python \(1\d MB\)"))
        assert not [file for file in host.asked if PYTHON_FILES in file]
        page.get_by_role("button", name="Load Python").click()
        expect(page).to_have_url(re.compile(r"photo=camera.*frame=0\.0\d+,0\.0\d+"))
        expect(page.locator(".pl-caption")).not_to_have_text(caption, use_inner_text=True)
