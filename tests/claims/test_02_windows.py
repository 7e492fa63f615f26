import numpy as np
import pytest

from tests.claims.lesson import Lesson, caption, move, shown
from tests.widgets.driving import scene, type_into

lesson = Lesson("02_windows")


def unread(view):
    """The rows that no window reads. The columns are the same."""
    return np.flatnonzero(~np.any(shown(view, "reads"), axis=1)).tolist()


def test_strides_3_and_4_give_one_size_but_other_numbers():
    view = lesson.run("explore(x")
    move(view, "stride", 3)
    by_three = view.y
    move(view, "stride", 4)
    assert view.y.shape == by_three.shape and (view.y != by_three).any()
    move(view, "stride", 1)
    for window in 4, 5, 6:
        move(view, "window", window)
        assert len(view.y) == 8 - window


def test_cells_are_read_four_times_twice_or_never():
    view = lesson.run('explore_coverage(x, PoolSpec("max", 3')
    assert caption(view, *scene(view)["start"]).startswith("This 24 is in 4 windows")
    assert caption(view, "x", 2, 3).startswith("This 2 is in 2 windows")
    move(view, "window", 2)
    before = shown(view, "y")
    assert view.x[0, 6] == 3
    type_into(view, ["x", 0, 6], "999")
    assert view.x[0, 6] == 999 and shown(view, "y") == before
    move(view, "stride", 3)
    assert unread(view) == [2, 5, 6]
    assert lesson.says("the cells between the windows are also never read")


def test_dilation_skips_cells_until_the_window_does_not_fit():
    view = lesson.run("dilation=2")
    move(view, "stride", 2)
    assert unread(view) == [1, 3, 5]
    move(view, "dilation", 3)
    move(view, "stride", 3)
    assert unread(view) == [1, 2, 4, 5]
    move(view, "window", 4)
    assert "does not fit" in scene(view)["problem"]


def test_the_quoted_error_is_pytorchs():
    torch = pytest.importorskip("torch")
    quoted = "Calculated output size: (4x0x3). Output size is too small"
    with pytest.raises(RuntimeError) as error:
        torch.nn.MaxPool2d(2)(torch.zeros(1, 4, 1, 6))
    assert quoted in str(error.value) and lesson.says(quoted)
