"""Downloads that are refused, cut, stalled or damaged. Each says so, and can be tried again."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.painted import painted_cells as cells
from tests.site.hosting import watched_page
from tests.site.reader import has_answered, open_lesson

STOPPED, STALLED = "The download stopped. Check your", "Nothing arrived for 5 seconds. Check your"


@pytest.fixture
def visitor(browser, host):
    """Its pages give up after 5 seconds of silence, and not 20, so that the tests are short."""

    def shorten(route):
        script = route.fetch().text()
        assert "20_000" in script
        route.fulfill(body=script.replace("20_000", "5_000"), content_type="text/javascript")

    with watched_page(browser, host.url) as page:
        page.context.route("**/download.js", shorten)
        yield page


def test_each_failure_of_pythons_files_is_explained_and_the_edit_is_kept(visitor, host):
    host.faults = {"worker.js": "refused"}
    visitor.goto(f"{host.url}explorer/")
    cells(visitor, "x").first.click(force=True)
    visitor.keyboard.type("40\n")
    notice = visitor.locator("#notices [role=alert]")
    expect(notice).to_contain_text(STOPPED)
    for file, fault, words in [
        ("pyodide.asm.wasm", "refused", "did not send a file (error 503). Check your"),
        ("pyodide.asm.wasm", "cut", STOPPED),
        ("pyodide.asm.wasm", "damaged", "Python could not start"),
        ("python_stdlib.zip", "stalled", STALLED),
        ("/numpy-", "cut", STOPPED),
    ]:
        host.faults = {file: fault}
        notice.get_by_role("button", name="Try again").click()
        expect(notice).to_contain_text(words)
    has_answered(visitor.locator("#picture"))
    host.faults = {}
    notice.get_by_role("button", name="Try again").click()
    expect(cells(visitor, "y")).to_have_text(["40", "6", "9", "7"])
    expect(visitor.locator("#notices")).to_be_empty()
    expect(visitor.locator(".pl-alert")).to_be_empty()


def test_without_python_the_controls_return_to_the_picture_and_go_on_working(visitor, host):
    host.faults = {"pyodide.asm.wasm": "refused"}
    visitor.goto(f"{host.url}explorer/")
    visitor.get_by_label("paste a layer").fill("nn.AvgPool2d(4)")
    expect(visitor.locator(".pl-alert")).to_contain_text("Python could not be loaded")
    visitor.get_by_role("slider", name="stride").press("ArrowLeft")
    expect(cells(visitor, "y")).to_have_count(9)
    expect(visitor.get_by_label("paste a layer")).to_have_value("")


def test_a_recording_that_is_cut_can_be_tried_again(visitor, host):
    host.faults = {".bin": "cut"}
    visitor.goto(f"{host.url}explorer/")
    visitor.get_by_role("slider", name="stride").press("ArrowLeft")
    expect(visitor.get_by_role("slider", name="stride")).to_have_value("2")
    expect(visitor.locator("#notices")).to_contain_text(STOPPED)
    host.faults = {}
    visitor.get_by_role("button", name="Try again").click()
    expect(cells(visitor, "y")).to_have_count(9)


def test_the_controls_work_while_the_weights_stall(trained_resnet, visitor, host):
    host.faults = {"resnet18/2.bin": "stalled"}
    open_lesson(visitor, f"{host.url}16_real_network.html")
    view = visitor.locator("figure.app").first
    assert not [file for file in host.asked if "resnet18" in file]
    download = view.locator(".control.button button")
    expect(download).to_have_text(re.compile(r"Download.*\(13 MB\)"))
    download.click()
    expect(view).to_contain_text("15%")
    view.get_by_role("button", name="average").click()
    has_answered(view)
    expect(view.locator(".pl-alert")).to_be_empty()
    expect(view.locator(".pl-alert")).to_contain_text(STALLED)

    host.faults = {"resnet18/5.bin": "cut"}
    download.click()
    expect(view.locator(".pl-alert")).to_contain_text(STOPPED)
    host.faults = {}
    download.click()
    expect(download).to_have_count(0)
    expect(view).to_contain_text(re.compile(r"4[67]%"))
    assert sum(file.endswith("resnet18/0.bin") for file in host.asked) == 1
