"""Large planes, many channels, and the layers of a user's own model."""

import tracemalloc

import numpy as np
import pytest

from lesson_lib import PoolSpec, load_image, pool2d, widgets
from lesson_lib.views import loupe
from tests.widgets.driving import assert_shows, canvas, control, pick, scene

MAPS = np.random.default_rng(0).random((10, 40, 40)) * np.arange(10)[:, None, None]


def pixels(view, part):
    return view._app.drawn.parts[part].image


@pytest.mark.parametrize("make", [widgets.explore, widgets.explore_photo])
def test_a_click_on_the_contact_sheet_opens_that_channel_and_pools_no_other(make, monkeypatch):
    view = make(MAPS, PoolSpec())
    monkeypatch.setattr(loupe, "contact_sheet", None)
    pick(view, "y sheet", 1, 3)
    assert control(view, "channel").value == 7
    assert ["x sheet", 1, 3, 1, 3, "solid"] in [mark[:6] for mark in scene(view)["marks"]]
    assert_shows(scene(view)["parts"]["y"], pool2d(MAPS, PoolSpec())[7])
    pick(view, "x sheet", 2, 3)  # a gap after the last tile
    assert control(view, "channel").value == 9


def test_each_tile_of_the_contact_sheet_is_its_own_channel():
    x = np.zeros((4, 2, 2))
    x[np.arange(4), [0, 0, 1, 1], [0, 1, 0, 1]] = 0.1, 1, 10, 100
    opacity = pixels(widgets.explore(x), "x sheet")[..., 3]
    step = len(opacity) // 4
    corners = [[255, 0, 0, 255], [0] * 4, [0] * 4, [255, 0, 0, 255]]
    assert opacity[step // 2 :: step, step // 2 :: step].tolist() == corners


@pytest.mark.parametrize("scale", [1 / 255, 16])
def test_a_photo_of_any_range_is_scaled_and_says_so(scale):
    view = widgets.explore_photo(load_image("camera")[:60, :60].astype(float) * scale)
    assert pixels(view, "x map").ndim == 2
    assert pixels(view, "x map").max() == 255 and "Black is" in repr(view)


@pytest.mark.parametrize("x", [MAPS[3], MAPS[3] - 9])
def test_in_a_feature_map_zero_has_no_colour(x):
    x = np.where(np.eye(40), 0, x)
    opacity = pixels(widgets.explore_photo(x), "x map")[..., 3]
    assert opacity.max() == 255 and not opacity.diagonal().any()


@pytest.mark.parametrize("colours", [1, 3, 4])
def test_a_photo_with_its_channels_last_is_shown_whole(colours):
    view = widgets.explore_photo(np.full((32, 40, colours), 90, np.uint8))
    assert view.y.shape == (8, 10, colours)
    assert pixels(view, "x map").shape[:2] == (32, 40) and (pixels(view, "x map") == 90).all()


def test_an_ordinary_photo_keeps_its_brightness():
    view = widgets.explore_photo(np.full((20, 20), 90, np.uint8))
    assert (pixels(view, "y map") == 90).all() and "Black is" not in repr(view)


@pytest.mark.filterwarnings("error")
def test_a_colour_photo_is_taken_as_colour():
    photo = load_image("chelsea")[:40, :60]
    assert widgets.explore(photo).y.shape == (20, 30, 3)
    view = widgets.explore_shift(photo)
    control(view, "channel").value = 2
    assert np.array_equal(pixels(view, "x"), photo[..., 2])


def test_large_planes_are_compared_as_maps_with_their_difference():
    x = np.zeros((40, 40))
    x[10, 30] = 8
    view = widgets.compare_specs(x, PoolSpec(), PoolSpec("avg"))
    assert np.argwhere(pixels(view, "difference map")[..., 3]).tolist() == [[5, 15]]
    assert "It is at most 6." in repr(view)
    pick(view, "difference map", 5, 15)
    parts = view._app.drawn.parts
    assert [parts[name].refill((5, 15)).text for name in ("y A", "y B")] == ["8", "2"]
    footers = [parts[f"{name}: dx map"].footer for name in ("max", "average")]
    assert footers == [["64 of 256 cells"], ["256 of 256 cells"]]


def test_a_redraw_copies_only_the_plane_on_show():
    view = widgets.explore(np.zeros((2000, 1, 16, 16)))
    tracemalloc.start()
    try:
        control(view, "stride").value = 1
        assert tracemalloc.get_traced_memory()[1] < view._app.inputs.array.nbytes / 2
    finally:
        tracemalloc.stop()


def test_a_stack_takes_the_users_own_layers():
    view = widgets.explore_stack(
        network=[PoolSpec("max", (3, 2), (1, 2)), "Conv  3/1", "nn.AvgPool2d(2)"]
    )
    assert view.specs[2].mode == "avg" and "Receptive field: 6×8. Total stride: 2×4." in repr(view)
    deep = widgets.explore_stack(network=[*[PoolSpec()] * 5, PoolSpec("avg", output_size=1)])
    assert "Receptive field: 32×32" in repr(deep)


def test_a_click_on_a_models_table_opens_that_layer():
    onnx = pytest.importorskip("onnx")
    view = widgets.explore_model(
        f"{onnx.__path__[0]}/backend/test/data/light/light_squeezenet.onnx"
    )
    assert view.spec == PoolSpec("max", 3, 2) and view.x.shape == (111, 111)
    assert "overlap" in repr(view) and "1×64×111×111 → 1×64×55×55" in repr(view)
    pick(view, "layers", 3, 0)
    assert view.spec == view.specs[3] and view.y.shape == (1, 1) and view.x.shape == (13, 13)


def test_moving_between_channels_sends_their_pictures_but_not_the_sheets_again(monkeypatch):
    view, sent = widgets.explore(np.random.default_rng(0).random((5, 40, 40))), []
    monkeypatch.setattr(canvas(view), "_send", lambda message, **_: sent.extend(message["state"]))
    control(view, "channel").value = 1
    names = list(scene(view)["parts"])
    changed = {names[int(trait.removeprefix("image_"))] for trait in sent if "image" in trait}
    assert {"x map", "y map"} <= changed and not changed & {"x sheet", "y sheet"}


@pytest.mark.parametrize("make", [widgets.explore, widgets.explore_photo])
def test_a_pooled_picture_is_drawn_to_scale(make):
    parts = make(MAPS, PoolSpec())._app.drawn.parts
    assert parts["y map"].width == parts["x map"].width / 2
    assert parts["y sheet"].width == pytest.approx(parts["x sheet"].width / 2, rel=0.05)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_the_photo_menu_has_feature_maps_and_the_result_can_be_enlarged(layout):
    view = widgets.explore_photo(spec=PoolSpec(layout=layout))
    control(view, "photo").value = "maps"
    control(view, "enlarge the result").value = True
    parts = view._app.drawn.parts
    assert parts["x sheet"].title == "64 channels, 112×112"
    assert parts["y map"].width == parts["x map"].width


def test_an_array_with_no_panels_is_shown_alone_from_its_largest_value():
    x = np.zeros((40, 40))
    x[30, 7] = 2.5
    view = widgets.explore_photo(x, PoolSpec(), controls=["stride"], panels=[])
    assert [one.label for one in view._app.bars()[0]] == ["stride"]
    assert "2.5" in scene(view)["parts"]["y"]["texts"]
