"""im2col: copy each window into a row of a matrix, and pooling becomes a reduction of rows.

The matrix's rows run over (batch, channel, output row, output column) in either layout, and its
columns over a window's taps in reading order. A tap that misses the input holds 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import (
    Array,
    as_numbers,
    float_type,
    from_nchw,
    kernel_type,
    nchw_shape,
    to_nchw,
    to_planes,
)
from lesson_lib.core.axes import Axis
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.limits import check_limit
from lesson_lib.core.rules import needs_x
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.formulations import matrix_kernels as kernels
from lesson_lib.formulations.layer import Layer
from lesson_lib.jit import in_threads

__all__ = ["col2im", "im2col"]


def im2col(x: ArrayLike, spec: PoolSpec) -> Array:
    """Unfold x, of 2, 3 or 4 axes, into a (windows, taps) matrix.

    >>> im2col([[1, 2, 3], [4, 5, 6]], PoolSpec("max", 2, stride=1))
    array([[1, 2, 4, 5],
           [2, 3, 5, 6]])
    """
    x = as_numbers(x, "x")
    windows = place_windows(check_spec(spec), *x.shape)
    matrix = unfold(to_nchw(x, spec.layout).astype(kernel_type(x.dtype), copy=False), windows)
    return matrix.reshape(-1, matrix.shape[-1]).astype(x.dtype, copy=False)


def col2im(matrix: ArrayLike, shape: Sequence[int], spec: PoolSpec) -> Array:
    """Add each entry of a (windows, taps) matrix to the cell that `im2col` would read it from.

    >>> col2im([[1, 1, 1, 1], [1, 1, 1, 1]], (2, 3), PoolSpec("max", 2, stride=1))
    array([[1., 2., 1.],
           [1., 2., 1.]])
    """
    matrix = as_numbers(matrix, "matrix")
    nchw = nchw_shape(shape, check_spec(spec).layout)
    windows = place_windows(spec, *shape)
    planes, count, taps = matrix_shape(nchw[0] * nchw[1], windows)
    if matrix.shape != (planes * count, taps):
        raise ValueError(
            f"the matrix has shape {matrix.shape}. For an x of shape {tuple(shape)}, "
            f"give it one row for each window: {(planes * count, taps)}."
        )
    check_limit("result_cells", planes * nchw[2] * nchw[3], "the image", "Use a smaller shape")
    dtype = float_type(matrix.dtype)
    stacked = np.ascontiguousarray(matrix, kernel_type(dtype)).reshape(planes, count, taps)
    return from_nchw(fold(stacked, windows).reshape(nchw), len(shape), spec.layout, dtype)


class Kept(NamedTuple):
    winners: Array | None  # the column that won each row
    matrix: Array | None  # only where the gradient depends on more than the winners


class Im2colPool(Layer):
    """Pooling as a reduction over the rows of a matrix.

    >>> Im2colPool(PoolSpec("avg", 2)).forward([[1, 5, 2, 0], [3, 3, 8, 6]])
    array([[3., 4.]])
    """

    def _forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Kept]:
        spec = windows.spec
        matrix = unfold(x, windows)
        y = np.empty(matrix.shape[:2], x.dtype)
        winners = None
        shape = (*x.shape[:2], *windows.output_shape)
        if spec.mode == "max":
            winners = np.empty(shape, np.int64)
            in_threads(kernels.row_max, [matrix, y, winners.reshape(y.shape)], competing(windows))
        elif spec.mode == "avg":
            in_threads(kernels.row_average, [matrix, y], windows.divisors.ravel())
        else:
            in_threads(kernels.row_norm, [matrix, y], spec.p)
        return y.reshape(shape), Kept(winners, matrix if needs_x(spec) else None)

    def _backward(self, dy: Array, kept: Any, windows: Windows) -> Array:
        spec = windows.spec
        batch, channels = dy.shape[:2]
        d_matrix = np.zeros(matrix_shape(batch * channels, windows), dy.dtype)
        flat = d_matrix.shape[:2]
        arrays = [np.ascontiguousarray(dy).reshape(flat), d_matrix]
        if spec.mode == "avg":
            in_threads(kernels.spread_evenly, arrays, windows.divisors.ravel())
        elif spec.mode == "pnorm":
            in_threads(kernels.spread_by_size, [*arrays, kept.matrix], spec.p)
        elif spec.ties == "split":
            arrays += [kept.winners.reshape(flat), kept.matrix]
            in_threads(kernels.spread_over_ties, arrays, competing(windows))
        else:
            in_threads(kernels.place_at_winner, [*arrays, kept.winners.reshape(flat)])
        return fold(d_matrix, windows).reshape(batch, channels, *windows.input_shape)

    def _indices(self, kept: Any, windows: Windows) -> Array:
        rows, cols = tap_positions(windows.rows), tap_positions(windows.cols)
        row_tap, col_tap = np.divmod(kept.winners, cols.shape[1])
        i, j = np.indices(windows.output_shape)
        row, col = rows[i, row_tap], cols[j, col_tap]
        return np.where((row >= 0) & (col >= 0), row * windows.cols.length + col, -1)


def unfold(x: Array, windows: Windows) -> Array:
    """Return one (windows, taps) matrix for each plane of x."""
    matrix = np.empty(matrix_shape(x.shape[0] * x.shape[1], windows), x.dtype)
    positions = tap_positions(windows.rows), tap_positions(windows.cols)
    in_threads(kernels.copy_windows, [to_planes(x), matrix], *positions)
    return matrix


def fold(matrix: Array, windows: Windows) -> Array:
    """Return one plane for each (windows, taps) matrix."""
    planes = np.zeros((len(matrix), *windows.input_shape), matrix.dtype)
    positions = tap_positions(windows.rows), tap_positions(windows.cols)
    in_threads(kernels.add_windows, [planes, matrix], *positions)
    return planes


def matrix_shape(planes: int, windows: Windows) -> tuple[int, int, int]:
    windows.check_result_size(planes)
    count = windows.rows.count * windows.cols.count
    taps = windows.rows.most_taps * windows.cols.most_taps
    cure = "Use the 'dispatch' or 'loops' formulation, which needs no matrix"
    check_limit("matrix_cells", max(planes, 1) * count * taps, "im2col's matrix", cure)
    return planes, count, taps


def tap_positions(axis: Axis) -> Array:
    """Where tap t of window i reads, at [i, t]; -1 if that is not a real cell."""
    spans = axis.spans[:, None]
    positions = spans["start"] + np.arange(axis.most_taps) * axis.dilation
    return np.where((positions >= spans["first"]) & (positions < spans["stop"]), positions, -1)


def competing(windows: Windows) -> Array:
    """Which entries of a plane's matrix may win a max: without this, padding's zeros would."""
    mask = np.empty(matrix_shape(1, windows)[1:], bool)
    border = windows.spec.border
    rows, cols = competing_taps(windows.rows, border), competing_taps(windows.cols, border)
    kernels.mark_competing(mask, rows, cols)
    return mask


def competing_taps(axis: Axis, border: str) -> Array:
    """Whether tap t of window i may win, at [i, t]."""
    if border == "zero":  # real cells and padding, but not the taps beyond the padding
        return np.arange(axis.most_taps) < axis.spans["padded"][:, None]
    return tap_positions(axis) >= 0
