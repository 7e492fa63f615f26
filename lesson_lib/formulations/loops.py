"""Window loops: visit each window in turn. The padding is virtual: it is never stored.

Arrays are (planes, height, width), and x[n] is one plane. `down` and `across` hold a span for each
row and each column of y, and `rows` and `cols` are one window's two. A span is defined in axes.py.
"""

from math import isnan
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array, to_planes
from lesson_lib.core.axes import Span, Spans
from lesson_lib.core.fields import Pair
from lesson_lib.core.geometry import Windows
from lesson_lib.core.rules import needs_x, padding_cells, power, relative_size
from lesson_lib.formulations.layer import Layer
from lesson_lib.jit import in_threads, inlined, kernel

Frame = tuple[int, int, int]  # the padded plane: rows above x, columns left of x, and full width


@inlined
def interior_max(plane: Array, rows: Span, cols: Span) -> tuple[Any, Pair]:
    """Find the winner of a window that lies completely inside the plane.

    `rows` and `cols` say which cells the window reads along each axis: from
    `first`, in steps of `step`, up to but not including `stop`.
    """
    best, winner = plane[rows.first, cols.first], (rows.first, cols.first)
    for row in range(rows.first, rows.stop, rows.step):
        for col in range(cols.first, cols.stop, cols.step):
            value = plane[row, col]
            if value > best or isnan(value):
                best, winner = value, (row, col)
    return best, winner


@inlined
def border_max(plane: Array, rows: Span, cols: Span, zero_border: bool) -> tuple[Any, Pair]:
    """Find the winner of a window that lies partly in the padding.

    With `zero_border` the padding competes, as zeros. Otherwise it is skipped.
    `start` is where the window begins, and is negative in the padding.
    `first` is its first real cell. Every window has at least one real cell.
    """
    height, width = plane.shape
    zero = plane.dtype.type(0)
    best, winner = plane[rows.first, cols.first], (rows.first, cols.first)
    if zero_border and (rows.start < 0 or cols.start < 0):  # it starts on padding
        best, winner = zero, (rows.start, cols.start)
    for row in cells_and_nearest_padding(rows):
        for col in cells_and_nearest_padding(cols):
            inside = 0 <= row < height and 0 <= col < width
            value = plane[row, col] if inside else zero
            if (inside or zero_border) and (value > best or isnan(value)):
                best, winner = value, (row, col)
    return best, winner


@inlined
def cells_and_nearest_padding(span: Span) -> range:
    """A window's real cells along one axis, and one tap of padding on each side that has any.

    More taps would change nothing, because a second zero is not larger than the first.
    """
    padding_before = (span.first - span.start) // span.step
    padding_after = span.padded - span.inside - padding_before
    first, stop = span.first, span.stop
    if padding_before > 0:
        first -= span.step
    if padding_after > 0:
        stop += span.step
    return range(first, stop, span.step)


@kernel
def max_forward(
    x: Array, y: Array, winners: Array, down: Spans, across: Spans, frame: Frame, zero_border: bool
) -> None:
    """Pool every window of every plane, and store each winner's index in the padded plane."""
    top, left, padded_width = frame
    for n, i, j in np.ndindex(y.shape):
        rows, cols = down[i], across[j]  # where window (i, j) lies
        if rows.inside == rows.taps and cols.inside == cols.taps:
            y[n, i, j], (row, col) = interior_max(x[n], rows, cols)
        else:
            y[n, i, j], (row, col) = border_max(x[n], rows, cols, zero_border)
        winners[n, i, j] = (row + top) * padded_width + col + left


@kernel
def max_backward(dy: Array, dx: Array, winners: Array, frame: Frame) -> None:
    """Add each output's gradient to the input cell that won its window.

    dy[n] and dx[n] are plane n. `winners` is shaped like dy, and holds
    row * padded_width + col, counted in the padded plane. `frame` is how much
    padding lies above and left of the input, and the padded plane's width.
    """
    top, left, padded_width = frame
    height, width = dx.shape[1:]
    for n, i, j in np.ndindex(dy.shape):
        row, col = divmod(winners[n, i, j], padded_width)
        if top <= row < top + height and left <= col < left + width:  # else padding won
            dx[n, row - top, col - left] += dy[n, i, j]  # += for overlap


@kernel
def split_backward(
    dy: Array, dx: Array, x: Array, down: Spans, across: Spans, zero_border: bool
) -> None:
    """Share each output's gradient between all the cells that equal its maximum."""
    for n, i, j in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        best, winner = border_max(x[n], rows, cols, zero_border)
        ties = padding_cells(rows, cols) if zero_border and best == 0 else 0
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                if x[n, row, col] == best:
                    ties += 1
        share = dy[n, i, j] / max(ties, 1)  # a winning NaN does not equal itself
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                if x[n, row, col] == best or (row, col) == winner:
                    dx[n, row, col] += share


@kernel
def average_forward(x: Array, y: Array, down: Spans, across: Spans) -> None:
    for n, i, j in np.ndindex(y.shape):
        rows, cols = down[i], across[j]
        total = np.float64(0)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                total += x[n, row, col]
        y[n, i, j] = total / (rows.divisor * cols.divisor)


@kernel
def average_backward(dy: Array, dx: Array, down: Spans, across: Spans) -> None:
    for n, i, j in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        share = dy[n, i, j] / (rows.divisor * cols.divisor)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                dx[n, row, col] += share


@inlined
def peak_and_total(plane: Array, rows: Span, cols: Span, p: float) -> tuple[float, float]:
    """Return a window's largest |x|, called its peak, and the sum of (|x| / peak) ** p."""
    peak = total = 0.0
    for row in range(rows.first, rows.stop, rows.step):
        for col in range(cols.first, cols.stop, cols.step):
            peak = max(peak, abs(plane[row, col]))
    for row in range(rows.first, rows.stop, rows.step):
        for col in range(cols.first, cols.stop, cols.step):
            total += power(relative_size(plane[row, col], peak), p)
    return peak, total


@kernel
def pnorm_forward(x: Array, y: Array, down: Spans, across: Spans, p: float) -> None:
    """y = (sum of |x| ** p) ** (1 / p), over each window.

    |x| ** p could overflow. So each |x| is divided by the peak, and y is multiplied by it.
    `power(a, b)` is a ** b, but several times faster for the 2-norm.
    """
    for n, i, j in np.ndindex(y.shape):
        peak, total = peak_and_total(x[n], down[i], across[j], p)
        y[n, i, j] = peak * power(total, 1 / p)


@kernel
def pnorm_backward(dy: Array, dx: Array, x: Array, down: Spans, across: Spans, p: float) -> None:
    """dx = dy * sign(x) * |x| ** (p - 1) * (sum of |x| ** p) ** (1 / p - 1). The peak cancels."""
    for n, i, j in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        peak, total = peak_and_total(x[n], rows, cols, p)
        scale = dy[n, i, j] * power(total, 1 / p - 1)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                value = x[n, row, col]
                if value != 0:  # a zero gets no gradient, even when dy is infinite
                    size = relative_size(value, peak)
                    dx[n, row, col] += scale * np.sign(value) * power(size, p - 1)


class Kept(NamedTuple):
    winners: Array | None  # indices in the padded plane
    x: Array | None  # only where the gradient depends on more than the winners


class LoopPool(Layer):
    """Pooling by window loops, with threads over planes.

    >>> from lesson_lib import PoolSpec
    >>> LoopPool(PoolSpec("max", 2)).forward([[1, 5, 2, 0], [3, 4, 8, 6]])
    array([[5, 8]])
    """

    def _forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Kept]:
        spec, spans = windows.spec, windows.spans
        planes = to_planes(x)
        winners = None
        y = np.empty((*x.shape[:2], *windows.output_shape), x.dtype)
        if spec.mode == "max":
            winners = np.empty(y.shape, np.int64)
            arrays = [planes, to_planes(y), to_planes(winners)]
            in_threads(max_forward, arrays, *spans, frame_of(windows), spec.border == "zero")
        elif spec.mode == "avg":
            in_threads(average_forward, [planes, to_planes(y)], *spans)
        else:
            in_threads(pnorm_forward, [planes, to_planes(y)], *spans, spec.p)
        return y, Kept(winners, planes.copy() if training and needs_x(spec) else None)

    def _backward(self, dy: Array, kept: Any, windows: Windows) -> Array:
        spec, spans = windows.spec, windows.spans
        dx = np.zeros((*dy.shape[:2], *windows.input_shape), dy.dtype)
        arrays = [to_planes(dy), to_planes(dx)]
        if spec.mode == "avg":
            in_threads(average_backward, arrays, *spans)
        elif spec.mode == "pnorm":
            in_threads(pnorm_backward, [*arrays, kept.x], *spans, spec.p)
        elif spec.ties == "split":
            in_threads(split_backward, [*arrays, kept.x], *spans, spec.border == "zero")
        else:
            in_threads(max_backward, [*arrays, to_planes(kept.winners)], frame_of(windows))
        return dx

    def _indices(self, kept: Any, windows: Windows) -> Array:
        top, left, padded_width = frame_of(windows)
        height, width = windows.input_shape
        row, col = kept.winners // padded_width - top, kept.winners % padded_width - left
        inside = (row >= 0) & (row < height) & (col >= 0) & (col < width)
        return np.where(inside, row * width + col, -1)


def frame_of(windows: Windows) -> Frame:
    return windows.rows.before, windows.cols.before, windows.cols.padded_length
