"""The explorer's own page. Python is slow to load, so each test tells a longer story."""

import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from lesson_lib.views import palette
from tests.browser.painted import painted_cells as cells
from tests.browser.readability import FAULTS
from tests.browser.widget import swipe
from tests.site.hosting import watched_page
from tests.site.reader import PHONE, PYTHON_FILES, TOUCH, has_answered


def visit(page, address):
    page.goto(address)
    page.locator("html:not([data-opening]) #sliders .control").first.wait_for()


def test_without_python_the_first_view_and_every_thing_to_see_work(browser, host):
    host.faults[PYTHON_FILES] = "refused"
    with watched_page(browser, host.url) as page:
        visit(page, f"{host.url}explorer/")
        cells(page, "y").first.hover(force=True)
        expect(page.locator(".pl-caption")).to_contain_text("max(3, 1, 2, 0) = 3")
        page.get_by_role("button", name="Step 1").click()
        expect(cells(page, "y")).to_have_text(["3", "", "", ""])
        page.get_by_role("slider", name="stride").press("ArrowLeft")
        page.get_by_role("button", name="average").click()
        expect(page).to_have_url(re.compile("#mode=avg&pool_size=2&stride=1"))
        page.reload()
        expect(cells(page, "y")).to_have_count(9)
        for link in page.locator("#sights a").all():
            link.click()
            expect(page.locator("#sight")).to_have_text(link.get_attribute("title"))
            expect(page.locator(".pl-alert")).to_be_empty()
        page.get_by_role("button", name="average").click()
        expect(page).to_have_url(re.compile("#network=chelsea&mode=avg"))
        visit(page, f"{host.url}explorer/index.html")
        page.get_by_role("button", name="Formulations").click()
        expect(page.locator(".pl-stage")).to_contain_text("im2col")


def test_a_link_shows_no_other_setting_while_python_loads(browser, host):
    host.faults["pyodide.asm.wasm"] = "stalled"
    with watched_page(browser, host.url, (800, 500)) as page:
        page.goto(f"{host.url}explorer/#mode=avg&pool_size=2,4&shape=9")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.get_by_text("Loading the view of this link")).to_be_visible()
        expect(page.locator(".pl-canvas, .control").locator("visible=true")).to_have_count(0)
        expect(page).to_have_url(re.compile("pool_size=2,4&shape=9$"))


def test_a_link_keeps_the_selected_cell_and_the_paused_step(page, site_url):
    visit(page, f"{site_url}explorer/")
    cells(page, "y").last.click(force=True)
    expect(page).to_have_url(re.compile(r"&selected=y\[1,1]$"))
    page.mouse.move(0, 0)
    page.reload()
    expect(page.locator(".pl-caption")).to_contain_text("max(3, 2, 0, 7) = 7")
    page.get_by_role("button", name="Step 2").click()
    expect(page).to_have_url(re.compile("&step=2$"))
    page.reload()
    expect(cells(page, "y")).to_have_text(["3", "6", "", ""])


def test_a_late_write_of_the_address_does_not_undo_a_link(page, site_url):
    visit(page, f"{site_url}explorer/")
    page.evaluate("window.timers = []; window.setTimeout = (action) => timers.push(action); 0")
    cells(page, "y").last.click(force=True)
    # The timers end after the click, and before the page hears of its new address.
    follow = "(link) => { link.click(); for (const action of timers.splice(0)) action(); }"
    page.get_by_role("link", name="Ties").evaluate(follow)
    expect(cells(page, "y")).to_have_text(["7", "3"])


def test_back_returns_to_an_address_with_a_question_mark(page, site_url):
    visit(page, f"{site_url}explorer/?mode=avg&pool_size=4&shape=4")
    page.get_by_role("link", name="Ties").click()
    page.get_by_role("button", name="average").click()
    expect(page).to_have_url(re.compile("/#mode=avg&pool_size=2"))
    page.go_back()
    expect(cells(page, "y")).to_have_count(1)
    page.get_by_role("button", name="max", exact=True).click()
    expect(page).to_have_url(re.compile("/#mode=max&pool_size=4"))


def test_the_picture_on_screen_can_be_saved(page, site_url):
    visit(page, f"{site_url}explorer/")
    pictures = []
    for mode in "average", "max":
        page.get_by_role("button", name=mode).click()
        has_answered(page.locator("#picture"))
        with page.expect_download() as saving:
            page.get_by_role("button", name="Save picture").click()
        assert saving.value.suggested_filename == "pooling.png"
        pictures.append(Image.open(saving.value.path()).convert("RGB"))
    assert pictures[0].tobytes() != pictures[1].tobytes()
    assert palette.rgb(palette.BLUE) in {colour for _, colour in pictures[1].getcolors(2**24)}


def test_a_translated_page_still_marks_its_mode(page, site_url):
    visit(page, f"{site_url}explorer/")
    buttons = page.locator(".control.switch button")
    buttons.evaluate_all("(all) => all.forEach((one) => one.innerHTML = '<font>moyenne</font>')")
    buttons.nth(1).click()
    expect(buttons.nth(1)).to_have_attribute("aria-pressed", "true")
    expect(buttons.nth(0)).to_have_attribute("aria-pressed", "false")


def test_sliders_edits_and_pasting_go_into_an_address_that_opens_again(page, site_url):
    visit(page, f"{site_url}explorer/?mode=avg&pool_size=2,4&stride=1&padding=0")
    expect(cells(page, "y")).to_have_text(
        ["2.38", "2.75", "3.62", "3.25", "3.88", "3.5", "3", "3.38"]
    )
    expect(page.locator("#sliders input[type=range]")).to_have_count(8)
    page.get_by_role("slider", name="stride rows").press("ArrowRight")
    expect(cells(page, "y")).to_have_text(["2.38", "2.75", "3.88", "3.5"])
    page.get_by_label("paste a layer").fill("nn.MaxPool2d(2)")
    expect(cells(page, "y")).to_have_text(list("3697"))
    cells(page, "x").nth(1).click(force=True)
    page.keyboard.type("-0,5\n")
    cells(page, "x").nth(0).click(force=True)
    page.keyboard.type("40\n")
    expect(page).to_have_url(re.compile(r"/#mode=max&pool_size=2&.*x\[0,0\]=40&x\[0,1\]=-0.5&"))
    page.reload()
    expect(cells(page, "y")).to_have_text(["40", "6", "9", "7"])

    page.evaluate("location.hash = 'mode=<img src=x onerror=window.ran=1>'")
    expect(page.locator(".pl-alert")).to_contain_text("<img src=x onerror")
    expect(cells(page, "y")).to_have_text(list("3697"))
    assert page.evaluate("window.ran") is None
    page.get_by_role("link", name="The gradient in a network").click()
    expect(page.locator("#sight")).not_to_be_empty()
    page.get_by_role("button", name="average").click()
    expect(page.locator(".pl-canvas")).to_contain_text(re.compile("(99|100)% of"))
    expect(page.locator("#sight")).to_be_empty()
    expect(page).to_have_url(re.compile("#network=chelsea&mode=avg&pool_size=3&stride=2&padding=1"))


def test_the_page_fits_a_slide_and_a_long_drag_keeps_within_safaris_limit(browser, site_url):
    with watched_page(browser, site_url, (800, 500)) as page:
        visit(page, f"{site_url}explorer/#mode=max&pool_size=3&stride=2&padding=1")
        expect(cells(page, "dx")).to_have_count(25)
        for part in ".pl-stage", ".pl-caption", ".pl-player":
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollHeight") <= 500
        page.evaluate("window.times = []; history.replaceState = () => times.push(Date.now()); 0")
        while len(times := page.evaluate("times")) < 4:
            for key in "ArrowLeft", "ArrowRight":
                page.get_by_role("slider", name="stride").press(key, delay=50)
        assert min(np.diff(times)) > 30_000 / 100


def test_a_phone_can_tap_edit_and_pool_a_photo(browser, site_url):
    with watched_page(browser, site_url, PHONE, **TOUCH) as page:
        visit(page, f"{site_url}explorer/")
        cells(page, "x").first.tap(force=True)
        page.keyboard.type("8\n")
        expect(cells(page, "y").first).to_have_text("8")

        expect(page.get_by_role("button", name="Copy link")).to_be_in_viewport(ratio=1)
        page.get_by_label("gradient", exact=True).tap()
        page.get_by_label("paste a layer").fill("no layer")
        expect(page.locator("#others #refusal")).to_be_in_viewport(ratio=0.9)

        page.get_by_role("button", name="Photo").tap()
        expect(page.locator(".pl-stage")).to_contain_text("256×256")
        caption, top = page.locator(".pl-caption").inner_text(), page.evaluate("scrollY")
        box = page.locator(".pl-pickable").first.bounding_box()
        swipe(page, (box["x"] + 10, box["y"] + 20), (box["x"] + box["width"] - 10, box["y"] + 20))
        expect(page.locator(".pl-caption")).not_to_have_text(caption, use_inner_text=True)
        assert page.evaluate("scrollY") == top

        broken = {"name": "notes.png", "mimeType": "image/png", "buffer": b"text"}
        page.locator("input[type=file]").set_input_files(broken)
        expect(page.get_by_text("cannot read “notes.png”")).to_be_in_viewport(ratio=0.9)
        Image.new("RGB", (40, 20), (10, 20, 30)).save(file := io.BytesIO(), "PNG")
        chosen = {"name": "mine.png", "mimeType": "image/png", "buffer": file.getvalue()}
        page.locator("input[type=file]").set_input_files(chosen)
        expect(page.locator(".pl-stage")).to_contain_text("10×20")
        expect(page.locator(".pl-pickable").first).to_be_in_viewport(ratio=1)
        expect(cells(page, "y").first).to_have_text("10")
        assert page.locator(".pl-canvas").evaluate(FAULTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        expect(page).to_have_url(re.compile("#photo=upload1&"))
        page.get_by_role("link", name="Ties").tap()
        expect(cells(page, "y")).to_have_text(["7", "3"])
        page.go_back()
        expect(page.locator(".pl-stage")).to_contain_text("10×20")
        page.reload()
        expect(page.get_by_text("This is a different photo")).to_be_in_viewport()
        page.get_by_role("button", name="Numbers").tap()
        expect(cells(page, "y").first).to_have_text("8")


def test_the_numbers_follow_the_systems_theme_and_the_pages_switch(page, site_url):
    page.goto(f"{site_url}explorer/")
    inks = []
    for change in lambda: page.emulate_media(color_scheme="dark"), page.locator("#theme").click:
        change()
        inks.append(page.locator(".pl-canvas").evaluate("root => getComputedStyle(root).color"))
        expect(cells(page, "x").nth(1)).to_have_css("color", inks[-1])
    assert inks[0] != inks[1]
