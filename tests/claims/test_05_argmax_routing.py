import numpy as np
import pytest

from tests.claims.lesson import Lesson, move, shown
from tests.widgets.driving import scene, type_into

lesson = Lesson("05_argmax_routing")


@pytest.fixture
def view():
    return lesson.run("view = explore(")


def test_each_gradient_returns_to_its_winner(view):
    lesson.run("every_index")
    np.testing.assert_array_equal(view.dy, lesson.names["dy"])
    arrows = [step.arrows[0] for step in view._app.drawn.steps()]
    for forward, backward in zip(arrows[:4], arrows[4:], strict=True):
        assert forward.source[1:3] == backward.target[1:3]


def test_one_cell_of_dy_changes_one_cell_of_dx(view):
    before = view.dx
    type_into(view, ["dy", 0, 1], "-5")
    assert (view.dx != before).sum() == 1


def test_x_decides_only_where_the_gradient_goes(view):
    before = shown(view, "dx")
    type_into(view, ["x", 1, 0], "600")
    assert shown(view, "dx") == before
    type_into(view, ["x", 1, 0], "3.9")
    assert shown(view, "dx")[1][:2] == [0, 10]


def test_the_figure_can_be_saved(view, tmp_path):
    assert lesson.says('view.save("routing.png")')
    view.save(tmp_path / "routing.png")
    assert (tmp_path / "routing.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("photo", ["camera", "brick"])
def test_every_window_of_a_photo_has_one_winner(photo):
    view = lesson.run('explore_photo("camera"')
    move(view, "photo", photo)
    for window, share in (2, "25.0%"), (6, "2.8%"):
        move(view, "window", window)
        assert f"{share} of all pixels win" in repr(view)
        assert np.count_nonzero(scene(view)["parts"]["winners"]["dots"]) > 0
