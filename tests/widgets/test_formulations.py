"""Every column of explore_formulations shows what its own layer computed and kept."""

import numpy as np
import pytest
from hypothesis import given, settings

from lesson_lib import FORMULATIONS, PoolSpec
from lesson_lib.core.arrays import to_nchw
from lesson_lib.formulations.im2col import Im2colPool, im2col
from lesson_lib.formulations.properties import PropertyPool
from lesson_lib.views.encode import second_message
from lesson_lib.views.text import without_bold
from lesson_lib.widgets import explore_formulations
from lesson_lib.widgets.formulations import EQUAL, X, formulations_scene
from tests.strategies import problems
from tests.widgets.driving import assert_shows, control, numbers, scene, type_into

USUAL = [
    PoolSpec("max", 2),
    PoolSpec("max", 2, 1),
    PoolSpec("max", 3, 2, 1),
    PoolSpec("avg", 3, 2, 1),
]
UNUSUAL = [
    PoolSpec("max", 3, 2, 1, border="zero"),
    PoolSpec("max", (2, 3), 2, "same", ties="split"),
    PoolSpec("max", 2, 2, dilation=2, ceil_mode=True, layout="NHWC"),
    PoolSpec("max", output_size=(3, 2)),
    PoolSpec("pnorm", 2, 1),
]
SPECS = [*USUAL, *(pytest.param(spec, marks=pytest.mark.extra) for spec in UNUSUAL)]


def drawn_with_ties(spec, backend, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(-2, 2, (4, 5)).astype(float)
    dy = rng.integers(1, 9, spec.output_shape(x.shape)) * 36.0
    return x, dy, formulations_scene(x, spec, dy, backend)


def after(drawn, steps, name):
    """A grid's numbers once these steps have run."""
    part = drawn.parts[name]
    texts = list(part.texts)
    for change in (change for step in steps for change in step.changes if change.part == name):
        texts[part.position(change.row, change.col)] = change.text
    return vars(part) | {"texts": texts, "hatched": list(map(str, part.hatched))}


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("seed", range(3))
def test_each_column_shows_what_its_layer_kept(spec, backend, seed):
    x, dy, drawn = drawn_with_ties(spec, backend, seed)
    for column in drawn.rows[1]:
        name = column.title
        layer = FORMULATIONS[name](spec, *([backend] if name == "dispatch" else []))
        assert_shows(after(drawn, [], "y"), layer.forward(x))
        assert_shows(after(drawn, drawn.steps(), "dx"), layer.backward(dy))
        kept = layer.kept._asdict() if isinstance(layer.kept, tuple) else {"x": layer.kept}
        arrays = {field: one for field, one in kept.items() if one is not None and one.size}
        grids = {part.name for part in column.parts if part.title.startswith("keeps ")}
        assert grids == {f"{name} {field}" for field in arrays}
        for field, array in arrays.items():
            part = after(drawn, [], f"{name} {field}")
            assert_shows(part, array.reshape(part["shape"]))
        assert column.parts[-1].footer == [f"{layer.kept_bytes:,} bytes"]
    assert np.array_equal(numbers(vars(drawn.parts["matrix"])), im2col(x, spec))
    assert PropertyPool(drawn.parts["strings"].texts).forward(x) == pytest.approx(layer.forward(x))
    assert_shows(after(drawn, drawn.steps(), "plane"), layer.backward(dy))
    assert drawn.notes == [EQUAL] and not drawn.problem and second_message(drawn)


@pytest.mark.parametrize("spec", USUAL[:3])
def test_the_running_maximum_is_that_of_the_cells_read_so_far(spec):
    _, _, drawn = drawn_with_ties(spec, "numpy", 0)
    read, checked = [], 0
    for step in drawn.steps():
        words = without_bold(step.lines[0]).replace("−", "-").replace(".", "").split()
        if words[0] != "Read":
            read = []
            continue
        read.append(int(words[2]))
        assert int(words[-1]) == max(read)
        checked += 1
    assert checked >= 16


@pytest.mark.extra
@settings(max_examples=60)
@given(problems())
def test_any_pooling_is_drawn_as_equal_in_all_four_or_is_too_large(problem):
    spec, x, dy = problem
    x, dy = (to_nchw(array, spec.layout)[0, 0] for array in (x, dy))
    try:
        drawn = formulations_scene(x, spec, dy, "numpy")
    except ValueError as reason:
        assert "too large to draw" in str(reason)
        return
    assert drawn.notes == [EQUAL] and second_message(drawn)


def test_a_formulation_that_differs_is_named(monkeypatch):
    class OneOff(Im2colPool):
        def backward(self, dy):
            return super().backward(dy) + 0.001

    monkeypatch.setitem(FORMULATIONS, "im2col", OneOff)
    sent = scene(explore_formulations())
    assert sent["problem"] == "dx differs between loops and im2col." and not sent["notes"]


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_a_cell_lights_up_in_all_four(backend):
    drawn = formulations_scene(np.array(X), PoolSpec("max", 2), np.ones((2, 2)), backend)
    for spot in ("x", 1, 2), ("plane", 1, 2), ("matrix", 1, 2), ("properties helper", 0, 1):
        lit = {box.part for box in drawn.focus_at(spot).boxes}
        assert all(lit & {part.name for part in column.parts} for column in drawn.rows[1])


def test_an_edit_reaches_every_column_and_the_attributes():
    view = explore_formulations()
    type_into(view, ["plane", 0, 3], "9")
    type_into(view, ["dy", 0, 1], "7")
    control(view, "backend").value = "numba"
    parts = scene(view)["parts"]
    kept = "loops winners", "im2col winners", "dispatch winners", "properties helper"
    assert [parts[name]["texts"][1] for name in kept] == ["cell 3", "col 1", "cell 3", "cell 3"]
    assert (view.x[0, 3], view.y[0, 1], view.dy[0, 1], view.dx[0, 3]) == (9, 9, 7, 7)
