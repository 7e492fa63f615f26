import numpy as np
import pytest

from lesson_lib import PoolSpec, pool2d
from lesson_lib.experiments.stack import conv
from lesson_lib.views import palette, show_grids, show_maps
from lesson_lib.views.ranges import show_fields, show_windows
from lesson_lib.views.stacks import show_stacks

PHOTO = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)


def lines(part):
    return [[text for text in row if text] for row in np.reshape(part.texts, part.shape).tolist()]


def test_every_still_reads_a_photo_as_a_photo():
    [drawn] = show_maps({"photo": PHOTO}).scene.parts.values()
    np.testing.assert_array_equal(drawn.image, PHOTO)
    grids = show_grids({"photo": PHOTO}).scene.parts
    assert len(grids) == 3 and grids["photo[1]"].texts == [str(n) for n in PHOTO[..., 1].flat]
    assert "3 channels" in repr(show_stacks({"photo": PHOTO}))


def test_grids_take_the_colours_and_the_winners_of_a_pooling():
    x = np.array([[1, 5, 2, 0, 9], [3, 4, 8, 6, 9]])
    spec = PoolSpec("max", 2)
    grids = {"zeros": 0 * x, "y": pool2d(x, spec), "other": [[1]]}
    zeros, y, other = show_grids(grids, colour_by=(x, spec)).scene.parts.values()
    blue, orange = palette.BLUE, palette.ORANGE
    assert zeros.hues == [blue, blue, orange, orange, palette.PLAIN] * 2
    assert np.flatnonzero(zeros.levels).tolist() == [1, 7]
    assert y.hues == [blue, orange] and not other.hues


def test_a_column_matrix_with_the_shape_of_x_is_coloured_by_rows():
    pooling = [[1, 5, 2, 0], [3, 4, 8, 6]], PoolSpec("max", 2)
    grids = {"matrix": [[1, 5, 3, 4], [2, 0, 8, 6]]}
    [matrix] = show_grids(grids, pooling, matrices=["matrix"]).scene.parts.values()
    assert matrix.hues == [palette.BLUE] * 4 + [palette.ORANGE] * 4
    assert np.flatnonzero(matrix.levels).tolist() == [1, 6]
    with pytest.raises(ValueError, match="is 1×1, but the column matrix is 2×4"):
        show_grids({"matrix": [[1]]}, pooling, matrices=["matrix"])
    with pytest.raises(ValueError, match="names “matrx”, but no grid has that title"):
        show_grids(grids, pooling, matrices=["matrx"])
    with pytest.raises(ValueError, match="Give one plane"):
        show_grids(grids, (np.ones((1, 2, 4)), PoolSpec()))


@pytest.mark.parametrize(
    ("padding", "windows", "winners"),
    [
        ("same", [["1", "2", "3"], ["3", "4", "−∞"]], ["3", "4"]),
        ("same_lower", [["−∞", "1", "2"], ["2", "3", "4"]], ["2", "4"]),
    ],
)
def test_each_window_has_a_line_with_its_winner_filled(padding, windows, winners):
    spec = PoolSpec("max", (1, 3), (1, 2), padding)
    _, below = show_windows([1, 2, 3, 4], {"": spec}).scene.parts.values()
    assert lines(below) == windows
    assert [below.texts[at] for at in np.flatnonzero(below.levels)] == winners


def test_the_cuts_of_adaptive_pooling_make_equal_parts():
    spec = PoolSpec("avg", output_size=(1, 3))
    _, below = show_windows([1, 2, 3, 4, 5], {"": spec}).scene.parts.values()
    assert [cut.points[0][0] for cut in below.strokes] == [1 / 3, 2 / 3]
    assert lines(below) == [["1", "2"], ["2", "3", "4"], ["4", "5"]]


def test_windows_of_several_rows_are_refused():
    with pytest.raises(ValueError, match="more than one row"):
        show_windows([1, 2, 3], {"square": PoolSpec("max", 3, padding=1)})
    with pytest.raises(ValueError, match="one axis"):
        show_windows(np.ones((2, 2)), {"max": PoolSpec()})


def test_neighbouring_fields_start_one_total_stride_apart():
    _, seen = show_fields([conv(3), PoolSpec("max", 2)], units=3).scene.parts.values()
    assert lines(seen) == [list("1234"), list("3456"), list("5678")]
