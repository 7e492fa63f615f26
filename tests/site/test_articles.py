"""The lessons' own pages, with their figures and guesses working in place."""

import json
import re

import pytest
from playwright.sync_api import expect

from lesson_lib.site.export import read_articles
from lesson_lib.site.outputs import is_figure
from tests.browser.painted import painted_cells as cells
from tests.browser.readability import FAULTS
from tests.browser.widget import swipe
from tests.site.hosting import watched_page
from tests.site.reader import (
    PHONE,
    PYTHON_FILES,
    SLIDER,
    TOUCH,
    has_answered,
    open_lesson,
    openings_in,
    place_of,
)

ARTICLES = {article.name: article for article in read_articles()}
NEEDS_INSTALL = re.compile(r"can_train\(|is_loaded\(|can_compile\(|onnx")
TOO_WIDE = """[...document.querySelectorAll("main :is(figure, img, pre, .pg-form, .control)")]
    .filter((node) => node.getBoundingClientRect().right > 390.5)
    .map((node) => node.outerHTML.slice(0, 99))"""


def without_python(page):
    page.context.route(re.compile(PYTHON_FILES), lambda route: route.abort())


@pytest.mark.parametrize("name", ARTICLES)
def test_a_page_fits_a_phone_and_a_slider_moves_each_figure(browser, site_url, name):
    with watched_page(browser, site_url, PHONE) as page:
        without_python(page)
        open_lesson(page, f"{site_url}{name}.html")
        for figure in page.locator("figure.app").all():
            slider = figure.locator(SLIDER).first
            if slider.count():
                before = figure.locator(".pl-canvas").inner_text()
                at_end = slider.input_value() == slider.get_attribute("max")
                slider.press("ArrowLeft" if at_end else "ArrowRight")
                has_answered(figure)
                expect(page.locator("#notices")).to_be_empty()
                expect(figure.locator(".pl-canvas")).not_to_have_text(before, use_inner_text=True)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
        assert page.evaluate(TOO_WIDE) == []
        for canvas in page.locator(".pl-canvas").all():
            assert canvas.evaluate(FAULTS) == []


@pytest.mark.parametrize("name", ARTICLES)
def test_each_figure_is_live_and_starts_with_the_notebooks_numbers(site_folder, name):
    found = openings_in(site_folder, f"{name}.html")
    for number in ARTICLES[name].scripts():
        cell = ARTICLES[name].notebook.cells[int(number)]
        if NEEDS_INSTALL.search(cell.source):
            continue
        for place, output in enumerate(filter(is_figure, cell.outputs)):
            assert f"{number}-{place}" in found, cell.source
            scene = json.loads(found[f"{number}-{place}"].get("scene", "{}"))
            grids = [part for part in scene.get("parts", []) if part["style"] == "shade"]
            stored = " ".join(output.data["text/plain"].split())
            for grid in grids if "explore_resnet" not in cell.source else []:
                assert " ".join(text or "·" for text in grid.get("texts", [])) in stored, (
                    cell.source
                )


def test_without_python_pictures_play_and_a_choice_is_marked(page, site_url):
    without_python(page)
    page.goto(f"{site_url}index.html")
    figure = page.locator("figure.app").first
    expect(figure.get_by_role("button", name="Play or pause")).to_be_in_viewport()
    expect(figure.locator(".pl-reached")).to_have_count(2)
    figure.get_by_role("application").press("Escape")
    cells(figure, "y").last.hover(force=True)
    expect(figure.locator(".pl-caption")).to_contain_text("y[1,1]")
    form = page.locator(".pg-form:has([type=radio])").first
    form.get_by_role("radio").first.check()
    form.get_by_role("button").first.click()
    expect(form).to_contain_text("The answer:")


def test_a_picture_plays_by_itself_only_while_it_is_on_screen(page, site_url):
    open_lesson(page, f"{site_url}index.html")
    figure = page.locator("figure.app").first
    expect(figure.locator(".pl-caption")).to_have_attribute("aria-live", "off")
    page.locator("footer").scroll_into_view_if_needed()
    expect(page.locator(".pl-caption[aria-live=off]")).to_have_count(0)
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".pl-caption")).to_have_attribute("aria-live", "off")


def test_a_guess_opens_all_that_it_hides_and_survives_a_reload(page, site_url):
    page.goto(f"{site_url}01_max_pooling.html")
    guess = page.locator(".guess:has(.pg-grid):has(+ .held)").first
    hidden = guess.locator("+ .held > :not(.skip, .drawing)")
    expect(hidden.locator("visible=true")).to_have_count(0)
    guess.locator("input").first.press_sequentially("<b>\n")
    expect(guess).to_contain_text("“<b>” is not a number")
    expect(hidden.first).to_be_hidden()
    guess.locator("input").first.fill("6")
    page.keyboard.press("Enter")
    expect(guess).to_contain_text("1 of 4 is right")
    expect(hidden.locator("visible=true")).to_have_count(hidden.count())

    without_python(page)
    later = page.context.new_page()
    later.goto(page.url)
    expect(later.locator(".pg-reply").first).to_contain_text("1 of 4 is right")
    later.get_by_role("button", name="Hide the answer").click()
    page.reload()
    expect(guess.locator("input").first).to_have_value("")
    page.locator(".skip summary").first.press("Enter")
    expect(hidden.first).to_be_visible()


def test_a_button_delivers_its_scenes_one_by_one(page, site_url):
    without_python(page)
    open_lesson(page, f"{site_url}14_shift.html")
    figure = page.locator("figure.app", has=page.get_by_role("slider", name="shift")).first
    figure.locator(".control").get_by_role("button", name="Play").click()
    for shift in "123":
        expect(figure.get_by_role("slider", name="shift")).to_have_value(shift)


def test_a_vertical_swipe_on_a_slider_scrolls_and_a_sideways_one_drags(browser, site_url):
    with watched_page(browser, site_url, PHONE, **TOUCH) as page:
        open_lesson(page, f"{site_url}02_windows.html")
        slider = page.get_by_role("slider", name="window").first
        start = slider.input_value()
        x, y = place_of(slider, 1)
        top = page.evaluate("scrollY")
        swipe(page, (x, y), (x + 12, y - 200))
        page.wait_for_function("top => scrollY > top + 100", arg=top)
        assert slider.input_value() == start != "1"
        page.reload()
        swipe(page, place_of(slider, int(start)), place_of(slider, 1))
        expect(slider).to_have_value("1")


def test_a_figure_keeps_its_height_when_it_loses_the_focus(browser, site_url):
    with watched_page(browser, site_url, PHONE, **TOUCH) as page:
        open_lesson(page, f"{site_url}02_windows.html")
        figure = page.locator("figure.app").first
        figure.locator(SLIDER).first.focus()
        height = figure.bounding_box()["height"]
        figure.locator(SLIDER).first.blur()
        assert figure.bounding_box()["height"] == height


def test_the_lessons_menu_closes_on_escape_and_on_a_click_elsewhere(page, site_url):
    page.goto(f"{site_url}install.html")
    opener, link = page.locator(".lessons summary"), page.locator(".lessons a").first
    opener.press("Enter")
    link.press("Escape")
    expect(link).to_be_hidden()
    expect(opener).to_be_focused()
    opener.click()
    expect(link).to_be_visible()
    page.mouse.click(5, 400)
    expect(link).to_be_hidden()


def test_practice_goes_on(page, site_url):
    page.goto(f"{site_url}19_review.html")
    practice = page.locator("figure.form").last
    practice.scroll_into_view_if_needed()
    practice.locator("input").first.press_sequentially("99\n")
    practice.get_by_role("button", name="Next problem").click()
    expect(practice).to_contain_text("Problem 2 (0 of 1 right so far)")


def test_the_code_can_be_shown_and_the_theme_is_remembered(page, site_url):
    without_python(page)
    page.goto(f"{site_url}05_argmax_routing.html")
    imports = page.locator(".line", has_text="from lesson_lib").first
    expect(imports).to_be_hidden()
    page.get_by_label("Show all code").check()
    expect(imports).to_be_visible()
    page.locator("#theme").click()
    for address in "index.html", "explorer/", "install.html":
        page.goto(site_url + address)
        expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_with_no_scripts_one_click_opens_an_answer_and_its_pictures(browser, site_url):
    with watched_page(browser, site_url, PHONE, java_script_enabled=False) as page:
        page.goto(f"{site_url}01_max_pooling.html")
        guess = page.locator(".guess:has(+ .held img)").first
        picture = guess.locator("+ .held figure img").first
        expect(picture).to_be_hidden()
        guess.locator("summary").click()
        expect(picture).to_be_visible()


def test_every_script_and_the_lock_file_have_a_hash_in_their_address(lite, site_url):
    asked = []
    lite.page.context.on("request", lambda request: asked.append(request.url))
    lite.page.goto(f"{site_url}explorer/")
    lite.page.get_by_label("paste a layer").fill("nn.MaxPool2d(3)")
    has_answered(lite.page.locator("#picture"))
    lite.open("01_max_pooling.ipynb")
    lite.run("1")
    ours = r"page-files|pyodide-lock|pyodide\.|\.whl|extension\.js|jupyter-lite\.json|config-utils"
    ours = [url.removeprefix(site_url) for url in asked if re.search(ours, url)]
    assert [url for url in ours if not re.search("[0-9a-f]{10}", url)] == []
    assert (
        len([url for url in ours if "pyodide-lock.json?" in url]) >= 2
    )  # the page and JupyterLite


def test_the_styles_ask_nothing_that_safari_16_4_lacks(site_folder):
    files = [site_folder / "index.html", *site_folder.glob("page-files/*/*.css")]
    for styles in (path.read_text(encoding="utf-8") for path in files):
        assert "light-dark(" not in styles
        assert styles.count(" user-select") == styles.count("-webkit-user-select")
