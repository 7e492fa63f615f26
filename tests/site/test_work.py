"""A learner's work in the browser: it is checked, kept, and can be taken away."""

import json
import shutil
from contextlib import closing

import nbformat
from playwright.sync_api import expect

from lesson_lib.workspace.refresh import KERNEL
from lesson_lib.workspace.save_hook import WIDGET_VIEW
from lesson_lib.workspace.verdicts import PASSED, read_work
from tests.browser.lab import PANEL, find_chromium
from tests.browser.widget import Widget
from tests.site.hosting import Lite, serve, watched_page

START, LESSON = "00_start.ipynb", "01_max_pooling.ipynb"
ANSWER = """def max_pool_2x2(x):
    return x.reshape(len(x) // 2, 2, -1, 2).max(axis=(1, 3))
check("max_pool_2x2", max_pool_2x2)"""
SOON = {"timeout": 60_000}
QUIET = ("--disable-background-networking", "--disable-component-update")


def test_an_answer_is_checked_survives_a_reload_and_counts_when_downloaded(lite, tmp_path):
    lite.open(LESSON)
    lite.run_all()
    exercise, explorer = lite.find("def max_pool_2x2"), lite.find("explore(x")
    lite.type_in(exercise, ANSWER)
    lite.page.keyboard.press("Control+Enter")
    expect(lite.output(exercise)).to_contain_text("max_pool_2x2: correct", **SOON)
    lite.type_in(explorer, "# typed, and never saved by hand")
    lite.reload()

    assert lite.cells()[exercise]["source"] == ANSWER
    assert lite.cells()[explorer]["source"] == "# typed, and never saved by hand"
    expect(lite.output(explorer)).to_contain_text("to bring its picture back", **SOON)
    expect(lite.output(lite.find('predict("first')).locator("summary")).to_be_visible(**SOON)
    assert WIDGET_VIEW not in str(lite.cells())

    with lite.page.expect_download() as download:
        lite.command("docmanager:download")
    download.value.save_as(tmp_path / LESSON)
    notebook = nbformat.read(tmp_path / LESSON, as_version=4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec == KERNEL
    assert read_work(tmp_path).statuses["max_pool_2x2"] == PASSED


def test_a_guess_is_there_after_a_reload_and_on_the_lessons_page(lite, site_url):
    lite.open(LESSON)
    lite.run_all()
    form = lite.output(cell := lite.find('predict("first'))
    form.locator("input").first.press_sequentially("6\n")
    expect(form).to_contain_text("1 of 4 is right", **SOON)
    lite.reload()
    expect(lite.output(cell)).to_contain_text("Your guess: 6, 0, 0, 0", **SOON)
    lite.page.goto(f"{site_url}01_max_pooling.html")
    expect(lite.page.locator(".pg-reply").first).to_contain_text("1 of 4 is right", **SOON)


def test_a_newer_site_renews_only_the_lessons_that_hold_no_work(browser, site_folder, tmp_path):
    site = shutil.copytree(site_folder, tmp_path / "site")
    with serve(site) as host, watched_page(browser, host.url) as page:
        lite = Lite(page, host.url)
        lite.open(LESSON)
        lite.wait_until_idle()
        lite.wait_until_saved()
        lite.open(START)
        mine = lite.find("explore_output_size(")
        lite.type_in(mine, "# mine")
        lite.wait_until_saved()
        for name in START, LESSON:
            newer = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("Newer")])
            newer.metadata.kernelspec = KERNEL
            nbformat.write(newer, site / "lite/files" / name)
        listing = site / "lite/api/contents/all.json"
        files = json.loads(listing.read_bytes())
        for file in files["content"]:
            file["last_modified"] = "2999-01-01T00:00:00Z"
        listing.write_text(json.dumps(files))

        lite.open(START)
        assert lite.cells()[mine]["source"] == "# mine"
        lite.open(LESSON)
        assert [cell["source"] for cell in lite.cells()] == ["Newer"]
        expect(page.locator(".jp-NotebookPanel")).to_have_count(1)  # and so one Python


def test_widgets_guesses_and_tab_work_from_a_classroom_computer(browser, site_url):
    """Over plain HTTP, a browser gives any host but its own no service worker."""
    rule = "--host-resolver-rules=MAP classroom.test 127.0.0.1"
    chromium = browser.browser_type.launch(
        executable_path=find_chromium(), args=[rule, "--no-proxy-server", *QUIET]
    )
    url = site_url.replace("127.0.0.1", "classroom.test")
    with closing(chromium), watched_page(chromium, url) as page:
        lite = Lite(page, url)
        lite.open(START)
        assert not page.evaluate("isSecureContext")
        lite.run_all()

        widget = Widget(lite.output(lite.find("explore_output_size(")))
        expect(widget.cells("y")).to_have_count(4, **SOON)
        widget.slider("stride").press("ArrowLeft")
        expect(widget.cells("y")).to_have_count(16, **SOON)

        guess = lite.output(lite.find('predict("tour_average")'))
        for box in guess.locator("input").all():
            box.fill("999")
        guess.get_by_role("button").click()
        expect(guess.locator("[data-mark=wrong]").first).to_be_attached(**SOON)

        ask = "requestComplete({code: 'PoolSpec().pool_s', cursor_pos: 17})"
        reply = page.evaluate(f"{PANEL}.sessionContext.session.kernel.{ask}")
        assert [match.split(".")[-1] for match in reply["content"]["matches"]] == ["pool_size"]


def test_a_frame_with_no_storage_offers_the_notebook_in_a_new_tab(page, site_url):
    address = f"{site_url}lite/lab/index.html?path={LESSON}"
    page.goto(f"{site_url}licence.html")
    page.set_content(f'<iframe sandbox="allow-scripts allow-popups" src="{address}"></iframe>')
    link = page.frame_locator("iframe").get_by_role("link")
    expect(link).to_have_attribute("href", address, **SOON)
    expect(link).to_have_attribute("target", "_blank")


def test_the_link_opens_the_notebook_in_a_new_tab_with_the_sidebar_closed(page, site_url):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{site_url}01_max_pooling.html")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Open as a notebook").click()
    lite = Lite(popup.value, site_url)
    lite.wait_for(LESSON)
    expect(lite.page.locator("#filebrowser")).to_be_hidden()
    assert lite.notebook.bounding_box()["width"] > 300
    lite.page.locator(".jp-SideBar [data-id=filebrowser]").click()
    expect(lite.page.locator("#filebrowser")).to_be_visible()
