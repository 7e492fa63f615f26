"""Downloads that are refused, cut, stalled or damaged. Each says so, and can be tried again."""

import pytest
from playwright.sync_api import expect

from tests.browser.painted import painted_cells as cells
from tests.site.hosting import watched_page
from tests.site.reader import has_answered, open_lesson

STOPPED, STALLED = "The download stopped. Check your", "Nothing arrived for 20 seconds. Check your"


@pytest.fixture
def visitor(browser, host):
    with watched_page(browser, host.url) as page:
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
    again = visitor.get_by_role("button", name="Try again")
    host.faults = {".bin": "cut"}
    visitor.goto(f"{host.url}index.html")
    expect(visitor.locator("figure.app:not(.failed)")).to_have_count(0)
    expect(visitor.locator("figure.app img").first).to_be_visible()
    expect(visitor.locator("#notices")).to_contain_text(STOPPED)
    host.faults = {}
    again.click()
    expect(visitor.locator("figure.app:not(.drawn)")).to_have_count(0)

    visitor.goto(f"{host.url}explorer/")
    expect(cells(visitor, "y")).to_have_count(4)
    host.faults = {".webp": "cut"}
    visitor.get_by_role("button", name="Photo").click()
    expect(visitor.locator("#notices")).to_contain_text(STOPPED)
    host.faults = {}
    again.click()
    expect(visitor.locator(".pl-stage")).to_contain_text("256×256")


def test_the_controls_work_while_the_weights_stall(trained_resnet, visitor, host):
    host.faults = {"resnet18/2.bin": "stalled"}
    open_lesson(visitor, f"{host.url}16_real_network.html")
    view = visitor.locator("figure.app").first
    view.get_by_role("button", name="no pooling").click()
    download = view.locator(".control.button button")
    download.click()
    expect(view).to_contain_text("15%")
    view.get_by_label("photo").select_option("camera")
    has_answered(view)
    expect(view.locator(".pl-alert")).to_be_empty()
    expect(view.locator(".pl-alert")).to_contain_text(STALLED)

    expect(download).to_have_text("Try again")
    host.faults = {"resnet18/5.bin": "cut"}
    download.click()
    expect(view.locator(".pl-alert")).to_contain_text(STOPPED)
    host.faults = {}
    download.click()
    expect(download).to_have_count(0)
    assert sum(file.endswith("resnet18/0.bin") for file in host.asked) == 1
