import numpy as np

from tests.claims.lesson import Lesson, choose, move, shown
from tests.widgets.driving import scene, type_into

lesson = Lesson("06_overlap_and_ties")


def test_the_peak_adds_up_four_gradients():
    view = lesson.run("peak =")
    totals = [step.changes[-1].text for step in view._app.drawn.steps()[-4:]]
    assert totals == ["3", "10", "9", "11"]
    type_into(view, ["dy", 1, 0], "10")
    assert shown(view, "dx")[1][1] == 22
    choose(view, "average")
    assert shown(view, "dx") == [[0.75, 2.5, 1.75], [3.25, 5.5, 2.25], [2.5, 3, 0.5]]


def test_the_rules_agree_once_the_tie_is_broken():
    view = lesson.run("tied =")

    def left_window_agrees():
        return np.equal(shown(view, "dx A"), shown(view, "dx B"))[:, :2].all()

    assert not left_window_agrees()
    x = next(name for name in scene(view)["parts"] if name.startswith("x"))
    type_into(view, [x, 1, 1], "7.1")
    assert left_window_agrees()


def test_stride_1_gives_a_gradient_to_only_one_more_cell():
    view = lesson.run("explore_coverage(x")
    wins = np.array(shown(view, "wins"))
    assert np.array(shown(view, "reads"))[wins > 1].min() > 1
    assert (view.y.size, np.count_nonzero(wins)) == (9, 7)
    move(view, "stride", 1)
    assert (view.y.size, np.count_nonzero(shown(view, "wins"))) == (25, 8)
