import numpy as np

from lesson_lib import FORMULATIONS, PoolSpec
from tests.claims.figures import steps, words
from tests.claims.lesson import Lesson, move, shown
from tests.widgets.driving import control

lesson = Lesson("10_properties")
FIGURE = "explore_properties(x"


def retype(view, old, new):
    move(view, "properties", control(view, "properties").value.replace(old, new))


def test_the_lesson_does_not_grow():
    assert words(lesson) <= 1108


def test_the_plain_stages_give_the_numbers_of_the_figure():
    view = lesson.run(FIGURE)
    lesson.run("# 1. set")
    for variable, part in {"y": "y", "helper": "kept helper", "dx": "dx"}.items():
        assert lesson.names[variable].tolist() == shown(view, part)


def test_the_helper_exists_before_y_and_holds_zeros():
    _, finalize, forward, _, new_batch = steps(lesson.run(FIGURE))
    assert {(change.part, change.text) for change in finalize.changes} == {("kept helper", "0")}
    assert {change.part for change in forward.changes} == {"y", "kept helper"}
    assert "32×1×2×2" in new_batch.lines[0]
    assert lesson.says("The helper exists before y does, and holds zeros")


def test_an_averages_helper_holds_divisors_and_the_default_stride_is_1():
    view = lesson.run(FIGURE)
    retype(view, "max", "average")
    assert shown(view, "kept helper") == [[4, 4], [4, 4]] and lesson.says("divisor, 4")
    retype(view, "| stride=2,2", "")
    assert np.shape(shown(view, "y")) == np.shape(shown(view, "kept helper")) == (3, 3)
    assert lesson.says("both grow to 3×3")


def test_loops_and_im2col_allocate_winners_in_every_pass_and_properties_once():
    for name, reuses in {"loops": False, "im2col": False, "properties": True}.items():
        layer = FORMULATIONS[name](PoolSpec("max", 2))
        layer.forward(np.eye(4))
        first = layer.kept[0]
        layer.forward(np.eye(4))
        assert np.shares_memory(first, layer.kept[0]) == reuses
    assert lesson.says("Loops and im2col allocate (reserve) an array for the winners")
