"""The lessons' own pages, with their figures and guesses working in place."""

import json
import re

import pytest
from playwright.sync_api import expect

from lesson_lib.site.export import read_articles
from lesson_lib.site.outputs import is_figure
from tests.browser.painted import painted_cells as cells
from tests.browser.readability import FAULTS
from tests.site.hosting import watched_page

expect.set_options(timeout=60_000)
ARTICLES = {article.name: article for article in read_articles()}
PHONE = 390, 800
NEEDS_INSTALL = re.compile(r"can_train\(|is_loaded\(|can_compile\(|onnx")
SKIP_ALL = "document.querySelectorAll('.skip').forEach((skip) => skip.open = true)"
TOO_WIDE = """[...document.querySelectorAll("main :is(figure, img, pre, .pg-form, .control)")]
    .filter((node) => node.getBoundingClientRect().right > 390.5)
    .map((node) => node.outerHTML.slice(0, 99))"""


def without_python(page):
    page.context.route("**/worker.js", lambda ask: ask.fulfill(content_type="text/javascript"))


@pytest.mark.parametrize("name", ARTICLES)
def test_a_page_fits_a_phone_and_a_slider_moves_each_figure(browser, site_url, name):
    with watched_page(browser, site_url, PHONE) as page:
        page.goto(f"{site_url}{name}.html")
        page.evaluate(SKIP_ALL)
        expect(page.locator("figure.app:not(.drawn), figure.still:not(.drawn)")).to_have_count(0)
        for figure in page.locator("figure.app").all():
            slider = figure.locator(".control input[type=range]:enabled").first
            if slider.count():
                before = figure.locator(".pl-canvas").inner_text()
                at_end = slider.input_value() == slider.get_attribute("max")
                slider.press("ArrowLeft" if at_end else "ArrowRight")
                expect(figure).to_have_attribute("aria-busy", "false")
                assert "Something failed" not in figure.inner_text()
                expect(figure.locator(".pl-canvas")).not_to_have_text(before, use_inner_text=True)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]
        assert page.evaluate(TOO_WIDE) == []
        for canvas in page.locator(".pl-canvas").all():
            assert canvas.evaluate(FAULTS) == []


@pytest.mark.parametrize("name", ARTICLES)
def test_each_figure_is_live_and_starts_with_the_notebooks_numbers(site_folder, name):
    page = (site_folder / f"{name}.html").read_text(encoding="utf-8")
    found = dict(re.findall(r'data-figure="([\d-]+)".*?json">(.*?)</script>', page, re.S))
    for number in ARTICLES[name].scripts():
        cell = ARTICLES[name].notebook.cells[int(number)]
        if NEEDS_INSTALL.search(cell.source):
            continue
        for place, output in enumerate(filter(is_figure, cell.outputs)):
            assert f"{number}-{place}" in found, cell.source
            scene = json.loads(json.loads(found[f"{number}-{place}"]).get("scene", "{}"))
            grids = [part for part in scene.get("parts", []) if part["style"] == "shade"]
            stored = " ".join(output.data["text/plain"].split())
            for grid in grids if "explore_resnet" not in cell.source else []:
                assert " ".join(text or "·" for text in grid["texts"]) in stored, cell.source


def test_before_python_has_loaded_pictures_play_and_a_choice_is_marked(page, site_url):
    without_python(page)
    page.goto(f"{site_url}index.html")
    figure = page.locator("figure.app").first
    expect(figure.get_by_role("button", name="Play or pause")).to_have_text("Pause")
    expect(figure.get_by_role("button", name="Play or pause")).to_be_in_viewport()
    figure.locator("svg").press("Escape")
    cells(figure, "y").last.hover(force=True)
    expect(figure.locator(".pl-caption")).to_contain_text("y[1,1] = max(")
    expect(page.get_by_role("progressbar", name="Loading Python")).to_be_visible()
    form = page.locator(".pg-form:has([type=radio])").first
    form.get_by_role("radio").first.check()
    form.get_by_role("button").click()
    expect(form).to_contain_text("The answer:")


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
    expect(guess).to_contain_text("1 of 4 are right")
    expect(hidden.locator("visible=true")).to_have_count(hidden.count())

    without_python(page)
    later = page.context.new_page()
    later.goto(page.url)
    expect(later.locator(".pg-reply").first).to_contain_text("1 of 4 are right")
    later.get_by_role("button", name="Hide the answer").click()
    page.reload()
    expect(guess.locator("input").first).to_have_value("")
    page.locator(".skip summary").first.press("Enter")
    expect(hidden.first).to_be_visible()


def test_a_fast_drag_ends_on_its_last_value_and_a_cell_can_be_edited(page, site_url):
    page.goto(f"{site_url}index.html")
    page.evaluate(SKIP_ALL)
    figure = page.locator("figure.app", has=page.get_by_role("slider", name="padding")).first
    for value in "12101":  # Python has not loaded yet
        figure.get_by_role("slider", name="padding").fill(value)
    expect(cells(figure, "y")).to_have_count(9)
    expect(figure.get_by_role("slider", name="padding")).to_have_value("1")
    cells(figure, "x").nth(7).click(force=True)
    page.keyboard.type("50\n")
    expect(cells(figure, "y").first).to_have_text("50")


def test_a_button_delivers_its_scenes_one_by_one(page, site_url):
    page.goto(f"{site_url}index.html")
    figure = page.locator("figure.app", has=page.get_by_role("slider", name="shift")).first
    figure.evaluate("""(figure) => new MutationObserver(() => {
        window.seen = [...new Set(window.seen).add(figure.querySelector(".pl-title").textContent)];
    }).observe(figure, { subtree: true, childList: true })""")
    figure.locator(".control").get_by_role("button", name="Play").click()
    page.wait_for_function("window.seen?.length >= 3")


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
    lite.page.goto(f"{site_url}index.html")
    lite.page.locator("body[data-live]").wait_for()
    lite.open("01_max_pooling.ipynb")
    lite.run("1")
    ours = r"page-files|pyodide-lock|pyodide\.|\.whl|keeping\.js|jupyter-lite\.json|config-utils"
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
