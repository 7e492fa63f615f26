"""Every control of every view, through its whole range: the numbers shown are the library's."""

import subprocess
import sys

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec, load_image, widgets
from lesson_lib.core.arrays import to_nchw
from lesson_lib.experiments.blur import METHODS, circular_pool
from lesson_lib.formulations.im2col import im2col
from tests.widgets.driving import assert_shows, control, numbers, pick, scene, sweep

RNG = np.random.default_rng(0)
X = RNG.integers(-3, 4, (5, 4))
UNEVEN = PoolSpec("avg", (3, 2), (2, 1), ((1, 0), (0, 1)), ceil_mode=True, divisor=5)

VIEWS = {
    "explorer": widgets.explore,
    "uneven": lambda: widgets.explore(X, UNEVEN),
    "adaptive": lambda: widgets.explore(X, PoolSpec("pnorm", output_size=(2, 3))),
    "named padding": lambda: widgets.explore(X, PoolSpec("max", 3, 2, "same", border="zero")),
    "batch": lambda: widgets.explore(RNG.normal(size=(2, 3, 4, 5))),
    "heat map": lambda: widgets.explore(RNG.normal(size=(70, 90)), PoolSpec("max", 3, 2, 1)),
    "coverage": lambda: widgets.explore_coverage(X),
    "formulations": widgets.explore_formulations,
    "im2col": widgets.explore_im2col,
    "loops": widgets.explore_loops,
    "dispatch": widgets.explore_dispatch,
    "photo": lambda: widgets.explore_photo(load_image("chelsea")[:40, :50]),
}


def library(x, spec, dy=None):
    layer = FORMULATIONS["loops"](spec)
    y = layer.forward(x.astype(float))
    return {"x": x, "y": y, "dy": dy, "dx": layer.backward(np.ones(y.shape) if dy is None else dy)}


# These sweep the explorer's controls again, from other starting points.
LONG = ("explorer", "adaptive", "named padding", "batch", "heat map")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.long) if name in LONG else name for name in VIEWS]
)
def test_pooling_views_show_the_librarys_numbers_or_a_reason(name):
    view, drawn = VIEWS[name](), 0
    for _ in sweep(view):
        sent, spec = scene(view), view.spec
        try:
            spec.output_shape(view.x.shape)
        except ValueError as reason:
            assert str(reason).partition(" Use ")[0] in sent["problem"]
            continue
        if sent["problem"]:
            assert name in ("formulations", "im2col", "loops", "coverage")
            assert " Set " in sent["problem"]
            continue
        plane = view._app.inputs.index
        for part, values in library(view.x, spec, view.dy).items():
            if part in sent["parts"]:
                assert_shows(sent["parts"][part], to_nchw(values, spec.layout)[plane])
        if name == "im2col":
            assert np.array_equal(numbers(sent["parts"]["matrix"]), im2col(view.x, spec))
        drawn += "y" in sent["parts"]
    assert drawn > 10


def systems_at_one_stride():
    view = widgets.compare_systems(-abs(X) - 1, "pytorch", "deepboof")
    control(view, "stride").value = 1
    return view


@pytest.mark.parametrize(
    "make",
    [
        lambda: widgets.compare_specs(X, PoolSpec("avg"), PoolSpec("avg", divisor=3)),
        systems_at_one_stride,
    ],
)
def test_comparisons_light_exactly_the_cells_that_differ(make):
    view, lit = make(), 0
    for _ in sweep(view):
        sent = scene(view)
        try:
            first, second = (library(view.x, spec)["y"] for spec in view.specs)
        except ValueError:
            assert sent["problem"]
            continue
        assert_shows(sent["parts"]["y A"], first)
        assert_shows(sent["parts"]["y B"], second)
        if first.shape == second.shape:
            marked = [mark[1:3] for mark in sent["marks"] if mark[::5] == ["y A", "differs"]]
            same_mode = view.specs[0].mode == view.specs[1].mode  # two modes are not marked
            assert marked == np.argwhere(~np.isclose(first, second) & same_mode).tolist()
            lit += len(marked)
    assert lit


def test_the_stack_dots_the_cells_that_get_gradient():
    view = widgets.explore_stack(network="like VGG")
    for _ in sweep(view):
        sent = scene(view)
        layers, values = [FORMULATIONS["loops"](spec) for spec in view.specs], view.x.astype(float)
        for layer in layers:
            values = layer.forward(values)
        gradient = np.zeros(values.shape)
        gradient[tuple(sent["start"][1:])] = 1
        for layer in reversed(layers):
            gradient = layer.backward(gradient)
        dots = np.reshape(sent["parts"]["level 0"]["texts"], gradient.shape) == "•"
        top, left, bottom, right = sent["marks"][0][1:5]
        assert dots[top : bottom + 1, left : right + 1].sum() == dots.sum() > 0
        if all(spec.mode == "avg" for spec in view.specs) or view.specs[0].mode == "max":
            assert np.array_equal(dots, gradient != 0)  # after an average, rounding breaks ties


def test_the_stack_grows_shrinks_and_follows_a_picked_unit():
    view = widgets.explore_stack()
    pick(view, "level 3", 0, 1)
    assert scene(view)["marks"][0][1:5] == [0, 8, 7, 15]
    for _ in range(5):
        control(view, "Add a layer").click()
    assert len(view.specs) == 6 and "in layer 5" in scene(view)["problem"]
    for _ in range(9):
        control(view, "Remove the last").click()
    assert list(scene(view)["parts"]) == ["level 0", "level 1"]


def test_the_shift_view_pools_the_moved_signal():
    view = widgets.explore_shift([0, 3, 1, 1, -2, 5])
    for _ in sweep(view):
        moved = np.roll(view.x, control(view, "shift").value)
        for method in METHODS:
            assert_shows(scene(view)["parts"][method], circular_pool(moved, method))


@pytest.mark.parametrize(
    "typed", ["pooling=average|pool_size=2,3|padding=same", "POOLING=global_max"]
)
def test_the_properties_view_follows_each_key_press(typed):
    view = widgets.explore_properties(X)
    for length in range(len(typed) + 1):
        control(view, "properties").value = typed[:length]
        assert bool(scene(view)["problem"]) != ("y" in scene(view)["parts"])
    assert_shows(scene(view)["parts"]["y"], library(X, view.spec)["y"])


@pytest.mark.extra
def test_no_control_compiles_or_loads_a_kernel():
    script = """
import numba, numpy as np
from lesson_lib import widgets
from tests.widgets.driving import sweep
views = [widgets.explore()]
def refuse(self, compiled): raise SystemExit(f"compiled {self}")
add = numba.core.dispatcher.Dispatcher.add_overload
for make in (
    lambda: widgets.explore_photo("text"), lambda: widgets.explore(np.ones((70, 70), "f4")),
    widgets.explore_formulations, widgets.explore_dispatch, widgets.explore_loops,
    widgets.explore_shift, None,
):
    numba.core.dispatcher.Dispatcher.add_overload = refuse
    list(sweep(views[-1]))
    numba.core.dispatcher.Dispatcher.add_overload = add
    views.append(make and make())
"""
    root = __file__.rpartition("tests")[0]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
