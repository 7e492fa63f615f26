"""The widgets in real JupyterLab. A page is slow to load, so each test tells a longer story."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.widget import Widget, show, swipe

EXPLORER = "view = explore([[1, 5, 2, 0], [3, 4, 8, 6]])\nview"
HTML = "<img src=x onerror=ran=1>"
NOTE_TIMERS = """() => {
    const set = setTimeout;
    window.waits = [];
    window.setTimeout = (call, wait, ...rest) => (waits.push(wait), set(call, wait, ...rest));
}"""
NEVER_REST = """() => {
    const set = setTimeout;
    window.setTimeout = (call, wait, ...rest) => set(call, wait > 500 ? 1e9 : wait, ...rest);
}"""
GIVE_UP_AT_ONCE = """AbortSignal.timeout = () => {
    window.gaveUp = (window.gaveUp ?? 0) + 1;
    const controller = new AbortController();
    queueMicrotask(() => controller.abort());
    return controller.signal;
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def nothing_goes_wrong_or_leaves_the_machine(lab):
    yield
    assert lab.page_errors == [] and lab.outside_requests == []
    assert lab.page.evaluate("window.ran") is None


def test_pointing_pinning_and_playing_need_no_kernel(lab):
    widget = show(lab, EXPLORER)
    kernel = "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    lab.page.evaluate(f"void {kernel}.requestExecute({{code: 'import time; time.sleep(600)'}})")
    widget.point_at("y", 1)
    expect(widget.caption).to_contain_text("max(2, 0, 8, 6) = 8")
    expect(widget.svg.locator(".pl-arrow")).to_have_count(2)
    widget.point_at("dx", 1, click=True)
    widget.point_at("y", 1)
    expect(widget.caption).to_contain_text("dx[0,1] = dy[0,0] = 10")

    widget.button("Step 1").click()
    expect(widget.cells("y")).to_have_text(["5", ""])
    widget.button("Step 3").click()
    expect(widget.cells("dx")).to_have_text(["0", "10", *"000000"])
    widget.button("Play or pause").click()
    expect(widget.root.locator(".pl-reached")).to_have_count(0)
    expect(widget.cells("dx")).to_have_text(["0", "10", *"0000", "20", "0"])
    lab.command("notebook:interrupt-kernel")


def test_editing_by_mouse_and_by_keyboard(lab):
    widget, keys = show(lab, EXPLORER), lab.page.keyboard
    widget.point_at("x", 0, click=True)
    keys.type("7,5\n")
    expect(widget.cells("y")).to_have_text(["7.5", "8"])
    for key in "ArrowDown", "ArrowRight", "Enter":
        keys.press(key)
    keys.type(f"{HTML}\n")
    expect(widget.alert).to_contain_text(f"“{HTML}” is not a number")

    keys.type("ggg\n-9\n")  # on to y, dx and dy
    expect(widget.cells("dx")).to_have_text(["10", *"00000", "−9", "0"])
    keys.type("\n123")
    keys.press("Escape")
    keys.type(".")
    expect(widget.button("Step 1")).to_have_attribute("aria-current", "true")
    assert lab.run("print(view.x[0, 0], view.dy)") == "7.5 [[10. -9.]]\n"

    before = [cell["source"] for cell in lab.cells()]
    for target in widget.svg, widget.slider("window"):
        target.focus()
        expect(target).to_have_accessible_name(re.compile("Pooling diagram|^window$"))
        keys.type("abxddm")  # JupyterLab's keys to insert, cut, delete and convert cells
    assert [cell["source"] for cell in lab.cells()] == before


def test_two_widgets_keep_apart_and_fast_dragging_ends_on_the_right_picture(lab):
    first = show(lab, "view = explore(np.arange(256).reshape(16, 16))\nview", EXPLORER)
    lab.run("drawn = []; first = Out[2]; first._canvas.observe(drawn.append, 'scene')")
    first.slider("stride").evaluate("""handle => {
        const slider = handle.closest(".noUi-target").noUiSlider;
        for (let move = 0; move < 300; move++) slider.set(1 + (move % 5));
    }""")
    expect(first.cells("y")).to_have_text(
        [str(17 + 80 * i + 5 * j) for i in range(3) for j in range(3)]
    )
    assert int(lab.run("print(len(drawn))")) < 30
    second = Widget(lab.output(2))
    expect(second.cells("y")).to_have_text(["5", "8"])
    second.slider("window").press("ArrowRight")
    expect(second.alert).to_contain_text("a 3x3 window does not fit a 2x4 input")


def test_uploading_photos_and_moving_the_loupe(lab):
    widget, keys = show(lab, "view = explore_photo()\nview"), lab.page.keyboard

    def upload(name, image, kind="PNG", **options):
        file = io.BytesIO()
        image.save(file, kind, **options)
        with lab.page.expect_file_chooser() as chooser:
            widget.button("Upload").click()
        chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": file.getvalue()})
        return file.tell()

    sideways = Image.Exif()
    sideways[0x0112] = 6
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1500, 3000, 3), np.uint8))
    assert upload("big.jpg", noise, "JPEG", quality=100, subsampling=0, exif=sideways) > 11e6
    expect(widget.svg).to_contain_text("512×256")
    for number in 2, 3:  # the same file twice. Each pixel holds its row's number.
        upload(f"{HTML}.png", Image.linear_gradient("L"))
        expect(widget.root.locator(".widget-dropdown :checked")).to_contain_text(
            f"{number}. <img src=x"
        )
    widget.svg.locator("[data-part='x map'] image").click(position={"x": 50, "y": 1}, force=True)
    expect(widget.cells("y")).to_have_text(["3", "3", "7", "7"])

    before = lab.run("print(view._app.inputs.centre)")
    keys.type("g" * 7)  # through every part, and on to the result's picture
    assert lab.run("print(view._app.inputs.centre)") == before
    keys.press("ArrowDown")
    assert lab.run("print(view._app.inputs.centre[0] < 0.1)") == "True\n"

    upload(f"{HTML}.png", noise.resize((4, 4)), "PCX")
    expect(widget.alert).to_contain_text(f"cannot read “{HTML}.png”")


def test_an_edit_starts_from_the_true_value_and_leaves_the_next_cell_free(lab):
    widget, keys = show(lab, "view = explore([[5.001, 0], [9, 2]])\nview"), lab.page.keyboard
    for position, typed in enumerate("52"):
        widget.point_at("x", position, click=True)
        expect(widget.root.locator(".pl-editor")).to_have_value(["5.001", "0"][position])
        keys.type(typed)
    keys.press("Enter")
    expect(widget.cells("x")).to_have_text(list("5292"))
    assert lab.run("print(view.x.tolist())") == "[[5.0, 2.0], [9.0, 2.0]]\n"


def test_the_players_keys_work_after_a_click_and_it_has_a_speed_and_a_full_screen(lab):
    widget, keys = show(lab, "explore()"), lab.page.keyboard
    counter = widget.root.locator(".pl-counter")
    widget.button("Next step").click()
    keys.type("..,")
    expect(counter).to_have_text("2 of 18")
    keys.press(" ")
    expect(widget.button("Play or pause")).to_have_attribute("aria-pressed", "true")
    keys.press("Escape")
    expect(counter).to_have_text("18 steps")

    lab.page.evaluate(NOTE_TIMERS)
    widget.root.get_by_label("Speed").select_option("16×")
    widget.button("Play or pause").click()
    lab.page.wait_for_function("waits.filter((wait) => wait === 62.5).length >= 18")

    height = widget.svg.bounding_box()["height"]
    widget.button("full screen").click()
    lab.page.wait_for_function(
        "(h) => document.querySelector(':fullscreen .pl-stage')?.clientHeight > h", arg=height
    )


def test_a_cell_can_be_picked_again_after_a_control_has_moved_the_selection(lab):
    imports = "from lesson_lib.experiments.network import Network\n"
    network = imports + "explore_networks({'max': Network(PoolSpec('max', 4), 10)})"
    widget = show(lab, network, "explore_stack()")

    def pick_a_corner(widget, part):
        widget.svg.locator(f"[data-part='{part}'] .pl-area").click(
            position={"x": 4, "y": 4}, force=True
        )

    for _ in range(2):
        pick_a_corner(widget, "places")
        expect(widget.slider("row")).to_have_attribute("aria-valuenow", "0.0")
        widget.slider("row").press("ArrowRight")
        expect(widget.caption).to_contain_text("At row 1, column 0")
    stack = Widget(lab.output(2))
    pick_a_corner(stack, "level 3")
    expect(stack.caption).to_contain_text("Row 0, column 0")
    stack.choose("network", "no pooling")
    expect(stack.caption).to_contain_text("Row 4, column 4")
    pick_a_corner(stack, "level 3")
    expect(stack.root).to_contain_text("4×4 of it is inside the input")


def test_widgets_work_after_starting_empty_or_too_slowly_for_anywidget(lab):
    lab.page.add_init_script(GIVE_UP_AT_ONCE)
    guess = "from lesson_lib.exercises import practise\npractise('size')"
    widget = show(lab, "view = explore()\nview._canvas.scene = ''\nview", guess)
    assert lab.page.evaluate("window.gaveUp") >= 2
    widget.slider("padding").press("ArrowLeft")
    expect(widget.cells("y")).to_have_text(list("9698"))
    lab.output(2).locator("input").first.fill("many")
    lab.page.keyboard.press("Enter")
    expect(lab.output(2)).to_contain_text("“many”")


def test_pointing_in_im2col_comparisons_and_the_stepper(lab):
    tied = "compare_specs([[0, 7], [7, 7]], PoolSpec(), PoolSpec(ties='split'))"
    widget = show(
        lab,
        "explore_im2col()",
        tied,
        "explore_loops()",
        "explore(np.eye(6) + 100 * np.eye(6, k=-3), PoolSpec('max', 6))",
    )
    widget.point_at("matrix", 5)
    expect(widget.svg.locator(".pl-solid[data-on='x']")).to_have_count(1)
    (comparison := Widget(lab.output(2))).point_at("dx B", 2)
    expect(comparison.caption).to_contain_text("dx[1,0] = dy[0,0]/3")
    stepper = Widget(lab.output(3))
    stepper.root.get_by_role("slider", name="Step").fill("1")
    expect(stepper.caption).to_contain_text("nothing is read")
    expect(Widget(lab.output(4)).caption).to_contain_text("…, 100, …, 1) = 100")


def test_the_explorer_fits_a_laptop_in_both_themes_and_survives_saving(lab):
    widget = show(lab, "explore()")
    room, box = lab.notebook.locator(".jp-Notebook").bounding_box(), widget.root.bounding_box()
    assert box["height"] < room["height"] and box["x"] + box["width"] < room["x"] + room["width"]
    expect(widget.cells("x").first).to_have_css("color", "rgb(0, 0, 0)")
    lab.set_theme("dark")
    expect(widget.cells("x").first).to_have_css("color", "rgb(255, 255, 255)")
    expect(widget.root.locator(".widget-dropdown select")).to_have_css("color-scheme", "dark")
    assert widget.root.locator(".noUi-target").first.bounding_box()["width"] > 120
    lab.save()
    lab.reopen()
    expect(lab.output(1).locator("img")).to_be_visible()
    lab.run_all()
    expect(Widget(lab.output(1)).cells("y")).to_have_text(list("366997678"))


def test_the_numbers_follow_a_theme_that_changed_out_of_sight_and_a_denser_screen(lab):
    widget = show(lab, "explore()", *["print('\\n' * 60)"] * 6)
    lab.output(7).scroll_into_view_if_needed()
    lab.set_theme("dark")
    lab.output(1)
    expect(widget.cells("x").first).to_have_css("color", "rgb(255, 255, 255)")

    lab.command("launcher:create")
    lab.set_theme("light")
    lab.open(lab.name)
    expect(widget.cells("x").first).to_have_css("color", "rgb(0, 0, 0)")

    # The emulator tells the page of a new density only along with a new size.
    screen = {"width": 1366, "height": 760, "deviceScaleFactor": 2, "mobile": False}
    lab.page.context.new_cdp_session(lab.page).send("Emulation.setDeviceMetricsOverride", screen)
    lab.page.wait_for_function(
        "(bitmap) => Math.abs(bitmap.width / bitmap.getBoundingClientRect().width - 2) < 0.01",
        arg=widget.root.locator("canvas[data-part='y']").element_handle(),
    )


def test_each_channel_shows_its_own_picture_under_the_same_sheets(lab):
    widget = show(lab, "view = explore(np.random.default_rng(0).random((5, 40, 40)))\nview")
    sheet, plane = (widget.svg.locator(f"[data-part='x {it}'] image") for it in ("sheet", "map"))
    before = sheet.get_attribute("href"), plane.get_attribute("href")
    assert before[0] != before[1] and all(url.startswith("data:image/png") for url in before)
    widget.slider("channel").press("ArrowRight")
    expect(plane).not_to_have_attribute("href", before[1])
    expect(sheet).to_have_attribute("href", before[0])
    widget.slider("channel").press("ArrowLeft")
    expect(plane).to_have_attribute("href", before[1])


def test_a_large_pictures_steps_wait_for_a_long_rest_or_until_they_are_asked_for(lab):
    widget = show(lab, "explore(np.eye(16), PoolSpec('avg', 2, 1))")
    counter = widget.root.locator(".pl-counter")
    expect(counter).to_have_text("450 steps")
    lab.page.evaluate(NEVER_REST)
    widget.slider("window").press("ArrowRight")
    expect(counter).to_have_text("… steps")
    widget.point_at("y", 0)
    expect(counter).to_have_text("392 steps")
    widget.slider("window").press("ArrowRight")
    expect(counter).to_have_text("… steps")
    widget.button("Next step").dispatch_event("click")
    expect(counter).to_have_text("1 of 338")


def test_a_view_plays_by_itself_until_it_is_used_unless_motion_is_unwelcome(lab):
    widget = show(lab, "explore([[1, 5, 2, 0], [3, 4, 8, 6]], controls=[], panels=[], play=True)")
    current = widget.root.locator(".pl-dots [aria-current='true']")
    for step in "Step 2", "Step 1", "Step 2":
        expect(current).to_have_accessible_name(step)
    widget.point_at("y", 0)
    expect(current).to_have_count(0)
    expect(widget.caption).to_contain_text("max(1, 5, 3, 4) = 5")

    lab.page.mouse.move(0, 0)
    lab.page.emulate_media(reduced_motion="reduce")
    lab.run_all()
    expect(widget.button("Step 2")).to_be_visible()
    expect(widget.button("Play or pause")).to_have_attribute("aria-pressed", "false")


def test_the_keyboards_cell_stays_in_sight_and_a_paused_step_is_what_is_saved(lab):
    widget, keys = show(lab, "view = explore(np.eye(16))\nview"), lab.page.keyboard
    lab.resize(1024, 700)
    widget.svg.focus()
    for key in "g", *["ArrowDown"] * 15:  # to the last row of dx
        keys.press(key)
    cell = widget.svg.locator(".pl-cursor[data-on='dx']").bounding_box()
    caption = widget.caption.bounding_box()
    room = lab.notebook.locator(".jp-WindowedPanel-outer").bounding_box()
    assert room["y"] < cell["y"] < cell["y"] + cell["height"] <= room["y"] + room["height"]
    assert cell["y"] + cell["height"] <= caption["y"]

    keys.type("...")
    expect(widget.root.locator(".pl-counter")).to_have_text("3 of 128")
    lab.wait_until_idle()
    assert lab.run("print(view._on_screen()[1])") == "2\n"

    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(widget.slider("stride")).to_have_count(0)
    notice = widget.root.evaluate("view => getComputedStyle(view, '::before').content")
    assert "Run All Cells" in notice


def test_a_finger_drags_the_frame_without_scrolling_and_full_screen_enlarges_a_long_row(lab):
    widget = show(lab, "view = explore_photo()\nview", "explore_stack(network='like VGG')")
    photo = widget.svg.locator("[data-part='x map'] .pl-area")
    before = photo.bounding_box()
    path = [(20, 0.9), (80, 0.9), (80, 0.1)]  # sideways first, and then up
    corners = [(before["x"] + x, before["y"] + down * before["height"]) for x, down in path]
    swipe(lab.page, *corners)
    expect(widget.caption).to_contain_text(re.compile(r"y\[1\d,"))
    assert photo.bounding_box() == before

    stack = Widget(lab.output(2))
    height = stack.svg.locator(".pl-area").first.bounding_box()["height"]
    stack.button("full screen").click()
    grown = (
        "(h) => document.querySelector(':fullscreen .pl-area')?.getBoundingClientRect().height > h"
    )
    lab.page.wait_for_function(grown, arg=1.35 * height)
    expect(stack.caption.locator(".pl-line").first).to_have_css("font-size", re.compile(r"^3\d"))
