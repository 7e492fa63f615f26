"""Every view reads a photo as a photo, and believes a stated layout."""

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool2d, widgets
from tests.widgets.driving import control

PHOTO = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
SPEC, CHANNELS_LAST = PoolSpec("max", 2), PoolSpec("max", 2, layout="NHWC")
OF_ONE_POOLING = [
    widgets.explore,
    widgets.explore_coverage,
    widgets.explore_dispatch,
    widgets.explore_formulations,
    widgets.explore_im2col,
    widgets.explore_loops,
]
OTHERS = {
    "compare_specs": lambda x: widgets.compare_specs(x, SPEC, PoolSpec("avg", 2)),
    "compare_systems": widgets.compare_systems,
    "explore_properties": widgets.explore_properties,
    "explore_stack": widgets.explore_stack,
}


@pytest.mark.parametrize("make", OF_ONE_POOLING)
@pytest.mark.parametrize("x", [PHOTO, np.stack([PHOTO, PHOTO])], ids=["photo", "batch"])
def test_each_colour_is_pooled_by_itself(make, x):
    np.testing.assert_array_equal(make(x, SPEC).y, pool2d(x, CHANNELS_LAST))


@pytest.mark.parametrize("make", OF_ONE_POOLING)
def test_a_photo_or_a_spec_that_is_set_later_is_read_in_the_same_way(make):
    view = make(np.ones((2, 4, 4)), SPEC)
    view.x = PHOTO
    assert view.y.shape == (8, 8, 3)
    view.spec = PoolSpec("max", 4)
    assert view.y.shape == (4, 4, 3)
    view.x = np.ones((2, 4, 4))
    assert view.y.shape == (2, 1, 1)


@pytest.mark.parametrize("name", OTHERS)
def test_a_view_with_no_layout_of_its_own_shows_one_colour(name):
    np.testing.assert_array_equal(OTHERS[name](PHOTO)._app.inputs.plane, PHOTO[..., 0])


def test_a_layout_that_was_stated_in_the_spec_or_in_the_menu_is_believed():
    stated = widgets.explore_coverage(PHOTO, PoolSpec("max", 2, layout="NCHW"))
    chosen = widgets.explore_coverage(PHOTO, SPEC, controls=["layout"])
    control(chosen, "layout").value = "NCHW"
    for view in (stated, chosen):
        view.x = PHOTO
        assert view.y.shape == (16, 8, 1)


@pytest.mark.parametrize(("typed", "refused"), [("", False), ("nhwc", False), ("nchw", True)])
def test_typed_properties_read_a_photo_as_a_photo_or_refuse(typed, refused):
    layout = [f"layout={typed}"] if typed else []
    view = widgets.explore_properties(PHOTO, ["pooling=max | pool_size=2,2 | stride=2,2", *layout])
    assert ("this view reads x as NHWC" in repr(view)) == refused
    if not refused:
        np.testing.assert_array_equal(view.y, pool2d(PHOTO, CHANNELS_LAST))
