"""What a widget says when something is wrong, and how quickly it refuses."""

import re
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest

from lesson_lib import PoolSpec, widgets
from lesson_lib.backends import BACKENDS
from tests.widgets.driving import control, scene

X = np.arange(25).reshape(5, 5)


def problem(view):
    return scene(view)["problem"]


def test_advice_names_only_moves_that_this_widget_has_and_that_work():
    view = widgets.explore(X, PoolSpec("max", 6), controls=["pool_size", "stride"])
    assert problem(view).endswith("does not fit a 5x5 input. Set window to 5.")
    view = widgets.explore(X, PoolSpec("max", 6))
    assert problem(view).endswith("Set window to 5, or padding to 1.") and view.spec.pool_size == (
        6,
        6,
    )
    assert "In the code, use pool_size" in problem(widgets.explore(X, view.spec, controls=[]))
    stack = widgets.explore_stack(X)
    assert "in layer 3" in problem(stack) and "padding" not in problem(stack)


@pytest.mark.parametrize("make", [widgets.explore, widgets.explore_coverage, widgets.explore_photo])
@pytest.mark.parametrize("bins", [10**4, 10**5])
def test_a_huge_result_is_refused_before_it_is_made(make, bins):
    make(X)  # compiling takes memory too
    tracemalloc.start()
    try:
        assert "too large to draw" in problem(make(X, PoolSpec(output_size=bins)))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


class Keeping:
    """A right backend that stores whatever `wrap` makes of x."""

    def __init__(self, wrap):
        self.wrap = wrap

    def forward(self, x, windows, training):
        y, self.x = BACKENDS["numpy"].forward(x, windows, training)
        return y, self.wrap(x)

    def backward(self, dy, kept, windows):
        return BACKENDS["numpy"].backward(dy, self.x, windows)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda x: dict(enumerate(range(9))),
        lambda x: SimpleNamespace(x=x),
        lambda x: np.array([(0, 1), None] * 4 + [None], object),
    ],
)
def test_the_dispatch_view_weighs_whatever_is_kept(wrap):
    view = widgets.explore_dispatch(backend=Keeping(wrap))
    assert not problem(view) and int(re.search(r"backward: (\d+) bytes", repr(view))[1]) >= 9


def test_a_wrong_backend_keeps_its_grids_and_has_its_cell_named():
    class OneOff(Keeping):
        def backward(self, dy, kept, windows):
            return super().backward(dy, kept, windows) + (X == 7)

    sent = scene(widgets.explore_dispatch(X, backend=OneOff(id)))
    assert "wrong in 1 cell: its dx[1,2] is 1, and should be 0." in sent["problem"]
    assert {"x", "y", "dx", "given dx"} <= set(sent["parts"])
    assert sent["parts"]["dx"]["title"] == "the correct dx"
    assert ["given dx", 1, 2, 1, 2, "differs"] in [mark[:6] for mark in sent["marks"]]
    with pytest.raises(TypeError, match=r"backend=OneOff\(\)"):
        widgets.explore_dispatch(backend=OneOff)


def test_a_backend_that_raises_keeps_its_grids():
    view = widgets.explore_dispatch(backend=Keeping(lambda x: 1 / 0))
    assert "ZeroDivisionError" in problem(view)
    titles = [scene(view)["parts"][name]["title"] for name in ("y", "dx")]
    assert titles == ["the correct y", "the correct dx"]


def test_the_systems_view_owns_up_to_our_limits_and_to_onnx_runtimes():
    view = widgets.compare_systems(first="flax", second="flax")
    control(view, "padding").value = 2
    assert "lesson_lib does not compute it" in problem(view)
    assert re.search("cannot compute it for: .*flax", repr(view))
    view = widgets.compare_systems(first="keras")
    control(view, "window").value, control(view, "stride").value = 1, 3
    control(view, "padding").value = "same"
    assert "onnx's runtime" in problem(view) and "agrees" not in repr(view)
