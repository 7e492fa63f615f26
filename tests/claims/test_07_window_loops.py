import numpy as np

from lesson_lib import PoolSpec, pool2d
from tests.claims.figures import kept_by, steps, words
from tests.claims.lesson import Lesson, choose, move, shown

lesson = Lesson("07_window_loops")


def test_the_lesson_does_not_grow():
    assert words(lesson) <= 1235


def test_what_each_formulation_keeps():
    view = lesson.run("explore_formulations(")
    three = {"loops winners", "im2col winners", "properties helper"}
    assert kept_by(view) == three | {"dispatch x"}
    move(view, "backend", "numba")
    assert kept_by(view) == three | {"dispatch winners"}
    assert lesson.says("Now dispatch keeps the places, and not x")
    choose(view, "average")
    assert kept_by(view) == {"properties helper"}
    assert lesson.says("Only properties still keeps an array")
    move(view, "stride", 1)
    assert len(shown(view, "matrix")) == 9 and lesson.says("The matrix grows to nine rows")


def test_the_plain_loops_give_the_numbers_of_the_first_column():
    view = lesson.run("explore_formulations(")
    lesson.run("divmod(places")
    for variable, part in {"x": "x", "dy": "dy", "places": "loops winners", "dx": "dx"}.items():
        assert lesson.names[variable].tolist() == shown(view, part)
    assert lesson.names["y"].tolist() == shown(view, "y")


def test_starting_at_zero_changes_interior_windows_and_zero_padding_does_not():
    lesson.run("def running_max")
    x = -np.ones((4, 4))
    assert lesson.names["running_max"](x[1:, 1:].flat, best=0) == 0
    assert pool2d(x, PoolSpec("max", 3, 2, 1, border="zero")).tolist() == [[0, 0], [0, -1]]
    assert lesson.says("Zero padding does that only at the border")


def test_only_the_last_window_is_interior():
    returns = [one for one in steps(lesson.run("explore_loops(")) if "Return" in one.lines[0]]
    interior = [any(box.part == "interior" for box in one.boxes) for one in returns]
    assert interior == [False, False, False, True]
    assert lesson.says("Only the last window is interior")


def test_zero_padding_wins_three_windows_of_negative_cells():
    view = lesson.run("explore_loops(")
    choose(view, "all negative")
    move(view, "border", "zero")
    assert np.sum(np.array(shown(view, "y")) == 0) == 3 and view.x.max() < 0
    assert lesson.says("Now the padding wins three windows")


def test_the_places_and_the_gradient_of_the_8():
    lesson.run("stored =")
    layer = lesson.names["layer"]
    assert lesson.names["stored"][:, 1].tolist() == [15, 15]
    assert layer.indices[:, 1].tolist() == [6, 6]
    assert layer.backward(lesson.names["dy"])[1, 2] == 60 and lesson.says("20 + 40 = 60")
