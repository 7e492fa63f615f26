import numpy as np

from lesson_lib import PoolSpec, pool2d
from lesson_lib.experiments.blur import shift_change
from tests.claims.lesson import Lesson, move, press, shown

lesson = Lesson("14_shift")


def test_a_shift_of_1_removes_the_stripes_and_a_shift_of_2_only_moves_them():
    view = lesson.run("explore_shift(signal)")
    move(view, "shift", 1)
    assert (shown(view, "max"), shown(view, "average")) == ([[1] * 4], [[0.5] * 4])
    for method, changes in ("max", [1, 0, 1, 0]), ("max-blur", [0.25] * 4):
        change = np.subtract(shown(view, method), shown(view, f"{method} before"))
        assert np.abs(change).tolist() == [changes]
    for shift in 2, 4, 6:
        move(view, "shift", shift)
        assert f"only moves, by {shift // 2} cell" in repr(view)
    press(view, "Play")
    assert "moved right by 8" in repr(view)


def test_an_even_shift_changes_no_photo_and_max_blur_changes_least():
    view = lesson.run("explore_shift(load_image")
    for shift in range(9):
        move(view, "shift", shift)
        [columns] = view._app.drawn.rows
        changes = {column.title: float(column.footer[0].split()[-1]) for column in columns}
        if shift % 2:
            assert min(changes, key=changes.get) == "max-blur"
        else:
            assert not any(changes.values())


def test_an_odd_shift_changes_a_photo_most_at_vertical_edges():
    x = lesson.run("explore_shift(load_image").x.astype(float)
    change = np.abs(shift_change(x, "max", 1))
    likeness = []
    for axis in 0, 1:
        edges = pool2d(np.abs(x - np.roll(x, 1, axis)), PoolSpec("max", 2))
        likeness.append(np.corrcoef(change.ravel(), edges.ravel())[0, 1])
    horizontal, vertical = likeness
    assert vertical > max(horizontal, 0.5)
    assert change.mean(axis=0).argmax() == 0
