"""The canvas alone on a page: its colours, its motion, a phone's fingers, and saving."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from lesson_lib import PoolSpec, load_image, widgets
from lesson_lib.views import palette, show_grids
from lesson_lib.views.encode import first_message, images, second_message
from lesson_lib.views.grids import grid
from lesson_lib.views.scene import Column, Scene, Stages
from lesson_lib.views.scripted import WEB, module_url
from tests.browser.painted import MAKE_TWINS, painted_cells
from tests.browser.widget import swipe

X = [[1, 5, 2, 0], [3, 4, 8, 6], [7, 2, 1, 1], [0, 3, 2, 4]]
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
PAGE = """<meta name="viewport" content="width=device-width">
<body class="{}" style="margin: 0 24px"><main class="pl-view"></main><p style="height: 200vh">"""
SHOW = """async ([url, first, second, images]) => {
    const { Canvas } = await import(url);
    window.told ??= [];
    window.canvas ??= new Canvas(document.querySelector("main"), (what) => told.push(what));
    canvas.show(JSON.parse(first), (index) => images[index]);
    canvas.addDetails(JSON.parse(second));
}"""
# Each moving chip's text, and the middle of the place where it ends.
CHIPS_AT_THEIR_ENDS = """(step) => {
    canvas.player.choose(step);
    return [...document.querySelectorAll(".pl-moving")].map((chip) => {
        const [motion] = chip.getAnimations();
        motion.pause();
        motion.currentTime = motion.effect.getComputedTiming().endTime - 0.01;
        const { x, y, width, height } = chip.querySelector("rect").getBoundingClientRect();
        return [chip.textContent, x + width / 2, y + height / 2];
    });
}"""


@pytest.fixture
def open_page(browser):
    pages, errors = [], []

    def open_with(view, body_class="", **options):
        page = browser.new_page(**{"viewport": {"width": 900, "height": 700}} | options)
        pages.append(page)
        page.on("pageerror", errors.append)
        page.set_content(PAGE.format(body_class))
        page.add_style_tag(path=WEB / "canvas.css")
        page.add_script_tag(content=MAKE_TWINS)
        show(page, view)
        return page

    yield open_with
    for page in pages:
        page.close()
    assert errors == []


def show(page, view):
    scene = view if isinstance(view, Scene) else view._app.drawn
    messages = first_message(scene, number=1), second_message(scene, number=1)
    pixels = {str(index): url for index, url in images(scene).items()}
    page.evaluate(SHOW, [module_url(WEB / "canvas.js"), *messages, pixels])


def area(page, part):
    return page.locator(f"[data-part='{part}'] .pl-area").bounding_box()


def place(page, part, down, across):
    """A point of a part, from shares of its height and its width."""
    box = area(page, part)
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def colours(page, points):
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return [shot.getpixel(point) for point in points]


def test_a_window_is_pale_its_winner_solid_and_later_windows_plain(open_page):
    page = open_page(widgets.explore(X, panels=[]), reduced_motion="reduce")
    page.get_by_role("button", name="Step 2").click()
    cells = (1, 2), (0, 2), (2, 0)
    points = [place(page, "x", (row + 0.8) / 4, (col + 0.2) / 4) for row, col in cells]
    winner, loser, later = colours(page, points)
    assert winner == palette.rgb(palette.ORANGE)
    assert loser[0] > loser[1] > loser[2] > 200
    assert min(later) > 230 and np.ptp(later) < 8
    expect(painted_cells(page, "y")).to_have_text(["5", "8", "", ""])
    assert page.evaluate("document.querySelector('svg').getAnimations({subtree: true}).length") == 0


def test_zero_is_the_pages_colour_and_a_smaller_grid_leaves_nothing_behind(open_page):
    page = open_page(show_grids({"x": np.diag([9, 0, 0, -9])}).scene)
    points = [place(page, "x", share, share) for share in (0.05, 0.3, 0.95)]
    positive, zero, negative = colours(page, points)
    assert positive[2] > positive[1] > positive[0] and negative[0] > negative[2] > negative[1]
    assert zero == (255, 255, 255)
    show(page, show_grids({"x": np.ones((3, 3))}).scene)
    assert colours(page, points[2:]) == [(255, 255, 255)]


def test_an_averages_gradient_splits_and_each_share_ends_in_its_cell(open_page):
    page = open_page(widgets.explore(X, PoolSpec("avg", 2), panels=["backward"]))
    cells = [place(page, "dx", row / 8, col / 8) for row in (1, 3) for col in (5, 7)]
    whole, *shares = page.evaluate(CHIPS_AT_THEIR_ENDS, 5)
    assert [chip[0] for chip in (whole, *shares)] == ["20", *"5555"]
    np.testing.assert_allclose([chip[1:] for chip in shares], cells, atol=2)
    expect(painted_cells(page, "dx").nth(2)).to_have_text("5")


def test_a_phone_runs_stages_downwards_and_puts_four_columns_two_by_two(open_page):
    stages = Stages(grid(f"stage {index}", "a stage", X) for index in range(4))
    columns = [Column("a column", [grid(f"column {index}", "", X)]) for index in range(4)]
    for options, stage_lines, column_lines in ({}, 1, 1), (PHONE, 4, 2):
        page = open_page(Scene([stages, columns]), **options)
        for name, lines in ("stage", stage_lines), ("column", column_lines):
            assert len({area(page, f"{name} {index}")["y"] for index in range(4)}) == lines


@pytest.mark.parametrize(
    "make", [widgets.explore_loops, widgets.explore_im2col, lambda: widgets.explore(np.eye(16))]
)
def test_a_phone_shows_the_whole_width_of_a_figure(open_page, make):
    stage = open_page(make(), **PHONE).locator(".pl-stage")
    assert stage.evaluate("stage => stage.scrollWidth <= stage.clientWidth")


def test_one_tap_edits_a_cell_and_the_page_does_not_jump_when_the_figure_is_left(open_page):
    page = open_page(widgets.explore(X, panels=[]), **PHONE)
    height = page.locator("main").bounding_box()["height"]
    page.touchscreen.tap(*place(page, "x", 0.1, 0.1))
    expect(page.locator(".pl-editor")).to_be_focused()
    page.keyboard.type("9")
    page.locator("p").tap(position={"x": 5, "y": 50})
    assert "edited" in page.evaluate("told")
    assert page.locator("main").bounding_box()["height"] == height


def test_a_vertical_swipe_on_a_picture_scrolls_and_a_tap_moves_its_frame(open_page):
    page = open_page(widgets.explore(load_image("camera")[:60, :60], panels=[]), **PHONE)
    page.touchscreen.tap(*place(page, "x map", 0.2, 0.2))
    page.wait_for_function("told.includes('picked')")
    page.evaluate("told.length = 0")
    x, y = place(page, "x map", 0.9, 0.5)
    swipe(page, (x, y), (x, y - 80))
    page.wait_for_function("scrollY > 30")
    assert "picked" not in page.evaluate("told")


def swipe_left(page, selector):
    box = page.locator(selector).first.bounding_box()
    middle = box["y"] + box["height"] / 2
    swipe(page, (box["x"] + box["width"] - 8, middle), (box["x"] + 2, middle))


@pytest.mark.parametrize("dragged", [".pl-pickable", ".pl-track"])
def test_a_tap_straight_after_a_quick_drag_is_not_lost(open_page, dragged):
    view = widgets.explore(load_image("camera")[:60, :60], panels=[])
    page = open_page(view if dragged == ".pl-pickable" else widgets.explore(np.eye(8)), **PHONE)
    # A new picture replaces the node under the finger.
    page.evaluate("onpointermove = () => document.querySelector('.pl-pickable image')?.remove(); 0")
    swipe_left(page, dragged)
    page.evaluate("onclick = () => told.push('tapped'); 0")
    page.touchscreen.tap(5, 5)
    page.wait_for_function("told.includes('tapped')")


def test_a_finger_drags_the_step_slider_on_a_laptop_too(open_page):
    page = open_page(widgets.explore(np.eye(8)))
    swipe_left(page, ".pl-track")
    expect(page.locator(".pl-counter")).to_have_text("1 of 32")


def test_the_caption_stays_in_a_small_frame(open_page):
    page = open_page(widgets.explore(), "pl-large", viewport={"width": 620, "height": 440})
    expect(page.locator(".pl-caption")).to_be_in_viewport(ratio=1)


def test_the_picture_on_screen_is_saved_with_its_caption_and_no_empty_sides(open_page):
    page = open_page(widgets.explore(X, panels=[]))
    save = "async (url) => (await import(url)).savePicture(canvas, 'pooling.png')"
    with page.expect_download() as download:
        page.evaluate(save, module_url(WEB / "snapshot.js"))
    picture = np.asarray(Image.open(download.value.path()).convert("RGB"))
    rows, cols = np.nonzero(picture.min(axis=2) < 250)
    assert np.ptp(rows) > 0.88 * len(picture) and np.ptp(cols) > 0.88 * picture.shape[1]
    for hue in palette.WINDOWS:  # each has a winner and an output
        assert (picture == palette.rgb(hue)).all(axis=-1).mean() > 0.015
    assert (picture[int(0.85 * len(picture)) :].max(axis=2) < 80).any()  # the caption's ink
