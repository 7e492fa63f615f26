"""Sentences add up, and animations end on the finished picture."""

import re
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lesson_lib import PoolSpec, trace
from lesson_lib.core.arrays import to_nchw
from lesson_lib.formulations.loops import max_backward
from lesson_lib.phrases import number
from lesson_lib.views import sentences
from lesson_lib.views.encode import first_message, second_message
from lesson_lib.views.excerpt import all_of, fits_as_numbers
from lesson_lib.views.text import at, bold, value_of, without_bold
from lesson_lib.widgets.comparison import comparison_scene
from lesson_lib.widgets.coverage import coverage_scene
from lesson_lib.widgets.explorer import PANELS, explorer_scene
from lesson_lib.widgets.im2col import im2col_scene
from lesson_lib.widgets.loops import loops_scene, source_of
from tests.strategies import TIES, problems

X = np.array([[3, 1, 4], [2, 9, 2], [5, -1, 3]])


def plane_of(problem):
    spec, x, dy = problem
    return to_nchw(x, spec.layout)[0, 0], spec, to_nchw(dy, spec.layout)[0, 0]


def worked_out(sentence, **arrays):
    """Evaluate each side of a sentence's chain of equalities."""
    python = re.sub(r"\|(.+?)\|", r"abs(\1)", without_bold(sentence))
    python = re.sub(r"([⁰¹²³⁴-⁹]*)√\(", lambda root: f"root({root[1] or 2}, ", python)
    python = normalize("NFKC", re.sub(r"(?<=[)\d])([⁰¹²³⁴-⁹]+)", r"^\1", python.replace("…", "?")))
    for old, new in {"−": "-", "·": "*", "^": "**", "≈": "=", "?": "…"}.items():
        python = python.replace(old, new)
    names = {
        "root": lambda p, total: total ** (1 / p),
        "max": lambda *values: max(values),
        **arrays,
    }
    return [eval(side, names) for side in python.split(":")[0].split(" = ") if "…" not in side]


@given(problems(palettes=[TIES]))
def test_the_arithmetic_in_every_sentence_is_true(problem):
    x, spec, dy = plane_of(problem)
    assume(fits_as_numbers(x, spec))
    shown = all_of(x, spec, dy)
    lines = [f"{at('y', one)} = {sentences.forward(shown, one)[0]}" for one in shown.touching]
    lines += [sentences.backward(shown, cell) for cell in np.ndindex(shown.x.shape)]
    for line in lines:
        first, *others = worked_out(line, y=shown.y, dy=shown.dy, dx=shown.dx)
        assert others == pytest.approx([first] * len(others), rel=0.01, abs=0.03), line


@pytest.mark.parametrize(
    ("p", "caption"),
    [
        (1, "|3| + |−4| = 7"),
        (1.5, "(|3|^1.5 + |−4|^1.5)^(1/1.5) ≈ 5.58"),
        (2, "√(3² + (−4)²) = 5"),
        (16, "¹⁶√(|3|¹⁶ + |−4|¹⁶) ≈ 4"),
    ],
)
def test_a_norm_is_written_as_in_a_book(p, caption):
    shown = all_of(np.array([[3, -4]]), PoolSpec("pnorm", (1, 2), p=p))
    assert without_bold(sentences.forward(shown, (0, 0))[0]) == caption


@settings(max_examples=60)
@given(problems())
@pytest.mark.parametrize(
    "draw",
    [
        lambda x, spec, dy: explorer_scene(x, spec, dy, PANELS),
        lambda x, spec, _: coverage_scene(x, spec, wins=True),
        lambda x, spec, _: loops_scene(x, replace(spec, mode="max")),
        im2col_scene,
    ],
)
def test_the_last_step_shows_the_finished_numbers(draw, problem):
    try:
        scene = draw(*plane_of(problem))
    except ValueError as reason:
        assert re.search("too large to draw|reads to step through", str(reason))
        return
    last = {change[:3]: change.text for step in scene.steps() for change in step.changes}
    for (name, row, col), text in last.items():
        assert text == scene.parts[name].texts[scene.parts[name].position(row, col)]
    assert last and not re.search(
        r"[\[,:](NaN|-?Infinity)", first_message(scene) + second_message(scene)
    )


def test_the_stepper_lights_the_real_lines_and_the_running_maximum():
    scene = loops_scene(X, PoolSpec("max", 3))
    code = scene.parts["interior"].texts
    lit = [
        code[box.top].strip()
        for step in scene.steps()
        for box in step.boxes
        if box.part == "interior"
    ]
    opening = [line.split()[0] for line in lit]
    assert opening.count("value") == opening.count("if") == 9 and lit[-1] == "return best, winner"
    assert scene.steps()[1].lines == ["Read x[0,0] = 3."]
    bests = re.findall(r"best = (\d+)", " ".join(step.lines[0] for step in scene.steps()))
    assert list(dict.fromkeys(bests)) == ["3", "4", "9"]


def test_coverage_counts_reads_and_wins():
    parts = coverage_scene(X, PoolSpec("max", 2, 1), wins=True).parts
    assert "".join(parts["reads"].texts) == "121242121"
    assert "".join(parts["wins"].texts) == "000040000"


@pytest.mark.parametrize(
    ("spec", "formula"),
    [
        (PoolSpec("max", 3, 2, 1), "size = ⌊(3 + 1 + 1 − 3) / 2⌋ + 1 = 2"),
        (PoolSpec("max", 2, ceil_mode=True), "size = ⌈(3 − 2) / 2⌉ + 1 = 2"),
        (PoolSpec("max", 2, 2, 1, ceil_mode=True), "size = ⌈(3 + 1 + 1 − 2) / 2⌉ + 1 − 1 = 2"),
    ],
)
def test_the_size_formula_carries_its_numbers(spec, formula):
    assert sentences.size_formulas(all_of(X, spec).placed)[0].startswith(formula)


def test_numbers_are_written_shortly():
    values = [-0.0, 2.5, 1 / 3, -1234.0, 1e-7, 3e20, 2**60 + 1, True, -np.inf]
    texts = ["0", "2.5", "0.333", "−1234", "1e−7", "3e20", str(2**60 + 1), "1", "−∞"]
    assert [number(value) for value in values] == texts


def test_the_stepper_refuses_a_kernel_that_it_cannot_follow():
    with pytest.raises(RuntimeError, match="cannot follow max_backward"):
        source_of(max_backward)


@pytest.mark.parametrize("winner", [0, 12, 13, 20, 34, 35])
def test_a_long_list_keeps_its_winner(winner):
    x = np.arange(36) + 100 * (np.arange(36) == winner)
    line = sentences.forward(all_of(x.reshape(6, 6), PoolSpec("max", 6)), (0, 0))[0]
    assert "…" in line and bold(str(winner + 100)) in line


@given(st.lists(st.floats(-1e3, 1e3) | st.floats(99.99, 100.01), min_size=6, max_size=6))
def test_a_loser_never_looks_as_large_as_its_winner(values):
    x = np.reshape(values, (2, 3))
    parts = explorer_scene(x, PoolSpec("max", 2, 1), np.ones((1, 2)), []).parts
    seen = np.reshape([value_of(text) for text in parts["x"].texts], x.shape)
    for j, text in enumerate(parts["y"].texts):
        window, written = x[:, j : j + 2], seen[:, j : j + 2]
        assert written.max() == value_of(text)
        assert np.array_equal(written == written.max(), window == window.max())


def test_gradients_that_cancel_are_drawn_as_zero():
    dy = np.array([[0.1, 0.2, -0.3]])
    scene = explorer_scene(np.ones((1, 5)), PoolSpec("avg", (1, 3), 1), dy, ["backward"])
    assert scene.parts["dx"].texts[2] == "0" and "nonzero in 4 of 5" in scene.notes[0]


def test_an_entry_of_the_matrix_lights_its_rows_window_and_y():
    focus = im2col_scene(X, PoolSpec("max", 2, 1), np.ones((2, 2))).focus_at(("d matrix", 3, 1))
    assert {("x", 1, 1, 2, 2), ("y", 1, 1, 1, 1)} <= {box[:5] for box in focus.boxes}
    assert focus.lines[-1] == "Column 1 is a copy of x[1,2]."


def test_pointing_at_dx_in_a_comparison_explains_dx():
    sides = [("first", PoolSpec()), ("split", PoolSpec(ties="split"))]
    focus = comparison_scene(np.array([[0, 7], [7, 7]]), sides, True).focus_at(("dx B", 1, 0))
    assert [without_bold(line) for line in focus.lines] == [
        "first gives it 0; split gives it 3.33",
        "first: dx[1,0] = 0: it won no window.",
        "split: dx[1,0] = dy[0,0]/3 ≈ 3.33",
    ]


@given(problems())
def test_the_picture_is_the_traces(problem):
    x, spec, dy = plane_of(problem)
    shown, traced = all_of(x, spec, dy), trace(x, spec, dy)
    np.testing.assert_allclose(shown.y, traced.y, atol=1e-12)
    np.testing.assert_allclose(shown.dx, traced.dx, atol=1e-12)
    assert shown.winners() == {cell for window in traced.windows for cell in window.winners}
    for cell in np.ndindex(x.shape):
        assert shown.readers(cell) == [
            w.output for w in traced.windows if cell in [t.cell for t in w.taps]
        ]
