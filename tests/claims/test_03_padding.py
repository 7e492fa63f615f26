import numpy as np

from lesson_lib import trace
from tests.claims.lesson import Lesson, caption, move, shown
from tests.widgets.driving import scene

lesson = Lesson("03_padding")


def test_padding_1_keeps_the_size_and_padding_3_is_refused():
    view = lesson.run("explore(x")
    move(view, "padding", 1)
    assert view.y.shape == view.x.shape
    assert caption(view, "y", 0, 0) == "max(8, 1, 8, 6) = 8"
    move(view, "padding", 3)
    assert "no real cell" in scene(view)["problem"]


def test_all_nine_windows_differ_but_only_five_outputs():
    view = lesson.run("compare_specs(x")
    padded, ceiled = (trace(view.x, spec) for spec in view.specs)
    assert [len(one.windows) for one in (padded, ceiled)] == [9, 9]
    for one, other in zip(padded.windows, ceiled.windows, strict=True):
        assert np.subtract(other.taps[0].cell, one.taps[0].cell).tolist() == [1, 1]
    assert np.not_equal(shown(view, "y A"), shown(view, "y B")).sum() == 5


def test_same_puts_the_odd_cell_on_the_right():
    assert "same\nx\n   1   2   3   4  −∞" in repr(lesson.run('"valid":'))


def test_the_exercise_on_same_follows_its_formula():
    text = "".join(cell.source for cell in lesson.cells)
    assert text.index("### The formula for `same`") < text.index("### Exercise: compute `same`")
