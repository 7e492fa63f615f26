import numpy as np
import pytest

from tests.claims.lesson import Lesson, choose, move, shown

lesson = Lesson("04_reductions")


def test_the_divisors_agree_only_in_the_window_without_padding():
    view = lesson.run("compare_specs(np")
    assert shown(view, "y A") == [[18, 18], [18, 18]]
    assert shown(view, "y B") == [[8, 12], [12, 18]]


def test_the_p_norm_approaches_the_largest_absolute_value():
    view = lesson.run('"pnorm", 2, p=1')
    move(view, "p", 64)
    np.testing.assert_allclose(view.y, [[5, 8], [7, 9]], atol=0.01)
    choose(view, "max")
    assert shown(view, "y") == [[5, 8], [7, 4]]


def test_the_last_window_has_one_real_cell_three_of_padding_and_five_of_overhang():
    view = lesson.run("ceil_mode=True")
    for divisor, cells in ("real", 1), ("padded", 1 + 3), ("window", 1 + 3 + 5):
        move(view, "divisor", divisor)
        assert shown(view, "y")[-1][-1] == 9 / cells


def test_bins_overlap_enlarge_or_cover_everything():
    view = lesson.run("explore_coverage(spec")
    move(view, "bins", 3)
    fours = np.argwhere(np.equal(shown(view, "reads"), 4))
    assert fours.tolist() == [[1, 1], [1, 3], [3, 1], [3, 3]]
    move(view, "bins", 8)
    assert view.y.size > view.x.size
    move(view, "bins", 1)
    assert view.y.item() == pytest.approx(view.x.mean())
