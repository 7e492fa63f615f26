"""Typing, presets, uploads, and reading or setting a widget from Python."""

import numpy as np
import pytest
from hypothesis import given
from PIL import Image

from lesson_lib import PoolSpec, widgets
from lesson_lib.views.layout import Layout
from lesson_lib.views.scene import box
from tests.guessing.scripts import needs_node, read_each
from tests.strategies import specs
from tests.widgets.driving import (
    canvas,
    control,
    descendants,
    details,
    numbers,
    pick,
    scene,
    type_into,
)

X = [[1, 5, 2, 0], [3, 4, 8, 6]]
TYPED = {"-3": -3, "−3": -3, "1,5": 1.5, " 2 ": 2, "1e3": 1000, "NaN": np.nan, "-inf": -np.inf}
TYPED |= {"−∞": -np.inf, "- 4": -4, "0,125": 0.125, ".5": 0.5, "1/4": 0.25}


@needs_node
def test_a_cell_takes_what_people_type():
    for sent, value in zip(read_each(TYPED), TYPED.values(), strict=True):
        view = widgets.explore(np.array(X, np.uint8))
        type_into(view, ["x", 1, 2], sent)
        np.testing.assert_array_equal(view.x, [X[0], [3, 4, value, 6]])
        np.testing.assert_array_equal(numbers(scene(view)["parts"]["x"]), view.x)


def test_edits_survive_presets_and_sliders():
    view = widgets.explore(X)
    type_into(view, ["x", 0, 0], "9")
    type_into(view, ["dy", 0, 0], "70")
    control(view, "input").value = "all negative"
    assert (view.x < 0).all()
    control(view, "stride").value = 1
    control(view, "input").value, control(view, "stride").value = "yours", 2
    assert view.y.tolist() == [[9, 8]] and view.dx[0, 0] == 70


def test_an_edit_lands_in_the_plane_on_show_and_not_in_the_callers_array():
    x = np.zeros((2, 2, 4, 3))
    view = widgets.explore(x, PoolSpec(layout="NHWC"))
    control(view, "sample").value, control(view, "channel").value = 1, 2
    type_into(view, ["x", 0, 3], "5")
    assert np.argwhere(view.x).tolist() == [[1, 0, 3, 2]] and not x.any()


def test_inputs_can_be_set_from_python():
    view = widgets.explore(np.zeros((3, 6, 6)))
    control(view, "channel").value = 2
    view.x, view.spec = X, PoolSpec("avg", (2, 4))
    view.dy = [[16]]
    assert numbers(scene(view)["parts"]["dx"]).tolist() == [[2] * 4] * 2
    with pytest.raises(ValueError, match="shape of y"):
        view.dy = [[1, 2]]


@pytest.fixture(scope="module")
def explorer():
    return widgets.explore(X)


@given(spec=specs())
def test_the_controls_hold_any_spec(explorer, spec):
    explorer.spec = spec
    assert explorer.spec == spec


def test_splitting_rows_from_columns_keeps_the_spec():
    view = widgets.explore()
    control(view, "window").value = 4
    before = view.spec
    control(view, "More").value = True
    control(view, "rows ≠ columns").value = True
    assert view.spec == before


def test_a_lesson_chooses_controls_and_panels():
    view = widgets.explore(X, controls=["stride"], panels=["unpool"])
    labels = [getattr(widget, "description", "") for widget in descendants(view)]
    assert "stride" in labels and "window" not in labels
    assert list(scene(view)["parts"]) == ["x", "y", "unpooled"]
    assert numbers(scene(view)["parts"]["unpooled"]).tolist() == [[0, 5, 0, 0], [0, 0, 8, 0]]
    with pytest.raises(ValueError, match="'pool_size'"):
        widgets.explore(X, controls=["size"])


def test_the_loupe_goes_where_it_is_sent():
    view = widgets.explore(np.arange(1600).reshape(40, 40))
    pick(view, "y map", 19, 0)
    assert scene(view)["parts"]["x"]["origin"] == [32, 0]


def upload(view, name, pixels):
    """Send what upload.js does: RGBA bytes, or a width of 0 for a file that it cannot read."""
    rgba = np.dstack([pixels, np.full(pixels.shape[:2], 255)]).astype(np.uint8)
    sent = {"name": name, "width": pixels.shape[1]}
    control(view, "Upload")._handle_custom_msg(sent, [memoryview(rgba.tobytes())])


def test_uploads_join_the_menu_and_a_bad_one_is_explained():
    view = widgets.explore_photo("text")
    upload(view, "wide.png", np.full((8, 16, 3), (10, 20, 30)))
    assert view.x.shape == (8, 16, 3) and view.y[0, 0].tolist() == [10, 20, 30]
    upload(view, "notes.txt", np.zeros((0, 0, 3)))
    assert "notes.txt" in canvas(view).message and view.x.shape == (8, 16, 3)
    upload(view, "grey.png", np.full((4, 4, 3), 7))
    type_into(view, ["x", 0, 0], "99")
    for name in "1. wide.png", "camera", "2. grey.png":
        control(view, "photo").value = name
    assert view.y.tolist() == [[99]]


def test_a_large_file_is_shrunk(tmp_path):
    Image.new("RGB", (2048, 1000), (10, 20, 30)).save(tmp_path / "wide.png")
    x = widgets.explore_photo(tmp_path / "wide.png").x
    assert x.shape == (250, 512, 3) and (x == (10, 20, 30)).all()


def test_the_editor_is_given_the_true_value_and_a_narrow_win_shows():
    view = widgets.explore([[5, 5.001, 100.2, 5], [1, 2, 5, 100.4]])
    sent = scene(view)["parts"]
    assert sent["x"]["texts"][:3] == ["5", "5.001", "100.2"] and sent["y"]["texts"] == [
        "5.001",
        "100.4",
    ]
    assert "max(100.2, 5, 5, \x02100.4\x02) = \x02100.4" in details(view)["focuses"]["y,0,1"][0][0]
    type_into(view, ["x", 1, 0], "1.00001")
    assert scene(view)["parts"]["x"]["exact"] == {"4": "1.00001"}


def test_pasting_a_layer_moves_the_controls_and_makes_room():
    view = widgets.explore()
    type_into(view, ["x", 4, 4], "2.5")
    control(view, "paste a layer").value = "self.pool = nn.AvgPool2d(7, stride=1)  # the head"
    assert (
        view.spec == PoolSpec("avg", 7, 1, divisor="padded") and control(view, "window").value == 7
    )
    assert view.x.shape == (7, 7) and view.x[4, 4] == 2.5 and not scene(view)["problem"]
    control(view, "window").value = 3
    assert control(view, "paste a layer").value == ""
    control(view, "paste a layer").value = "nn.Conv2d(3, 3, 3)"
    assert "no pooling layer" in canvas(view).message and view.spec.pool_size == (3, 3)


def test_edits_come_back_when_the_example_grows_again():
    view = widgets.explore()
    type_into(view, ["x", 4, 4], "-7")
    control(view, "More").value = True
    for side in 2, 16:
        control(view, "size of x").value = side
    assert view.x.shape == (16, 16) and view.x[4, 4] == -7


def test_a_warning_about_pasted_text_is_shown_while_it_applies():
    view = widgets.explore()
    control(view, "paste a layer").value = "(pool): AvgPool2d(kernel_size=3, stride=2, padding=1)"
    assert "Warning" in repr(view)
    control(view, "stride").value = 1
    assert "Warning" not in repr(view)


def test_a_switch_adds_the_gradient_whose_cells_are_as_wide_as_those_of_x():
    view = widgets.explore(None, PoolSpec("avg", 3, 2, 1), controls=["gradient"], panels=[])
    assert list(scene(view)["parts"]) == ["x", "y"]
    control(view, "gradient").value = True
    layout = Layout(view._app.drawn)
    for upper, lower in ("x", "dx"), ("y", "dy"):
        above, below = (layout.outline(box(name, (1, 2))) for name in (upper, lower))
        assert above.width == pytest.approx(below.width)


def test_a_view_plays_by_itself_only_until_it_is_changed():
    view = widgets.explore(play=True)
    assert scene(view)["autoplay"] and not scene(widgets.explore())["autoplay"]
    control(view, "stride").value = 1
    assert not scene(view)["autoplay"]
