"""The p-norm, the gradient of split ties, and the zero border: these visit one window at a time.

Arrays are (samples, height, width, channels). A `plane` is one channel of one sample.
"""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Span, Spans
from lesson_lib.core.rules import add_to_norm, norm_share, padding_cells, padding_wins, power
from lesson_lib.jit import inlined, kernel


@inlined
def peak_and_total(plane: Array, rows: Span, cols: Span, p: float) -> tuple[float, float]:
    """The norm is peak * total ** (1 / p). The norm itself can be the peak, with a total of 1."""
    if p == 2:  # plain squares are far quicker, and are right unless they leave float64's range
        squares = 0.0
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                squares += power(np.float64(plane[row, col]), p)
        if 1e-280 < squares < np.inf:
            return np.sqrt(squares), 1.0
    peak = total = 0.0
    for row in range(rows.first, rows.stop, rows.step):
        for col in range(cols.first, cols.stop, cols.step):
            peak, total = add_to_norm(peak, total, plane[row, col], p)
    return peak, total


@kernel
def pnorm_forward(todo: Array, x: Array, y: Array, down: Spans, across: Spans, p: float) -> None:
    """`todo` lists the rows of y to fill, counted through all samples."""
    for index in todo:
        n, i = divmod(index, len(down))
        for j, c in np.ndindex(y.shape[2:]):
            peak, total = peak_and_total(x[n, :, :, c], down[i], across[j], p)
            y[n, i, j, c] = peak * power(total, 1 / p)


@kernel
def pnorm_backward(dy: Array, dx: Array, x: Array, down: Spans, across: Spans, p: float) -> None:
    dx[:] = 0
    for n, i, j, c in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        peak, total = peak_and_total(x[n, :, :, c], rows, cols, p)
        scale = dy[n, i, j, c] * power(total, 1 / p - 1)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                dx[n, row, col, c] += norm_share(x[n, row, col, c], peak, p, scale)


@kernel
def split_backward(
    dy: Array,
    dx: Array,
    x: Array,
    y: Array,
    winners: Array,
    down: Spans,
    across: Spans,
    zeros: bool,
) -> None:
    """Share each gradient between the cells that equal y. With `zeros`, the padding competes."""
    dx[:] = 0
    width, channels = x.shape[2:]
    for n, i, j, c in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        best = y[n, i, j, c]
        if best != best:  # a NaN ties with nothing
            row, col = divmod(winners[n, i, j, c] // channels, width)
            dx[n, row, col, c] += dy[n, i, j, c]
            continue
        ties = padding_cells(rows, cols) if zeros and best == 0 else 0
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                if x[n, row, col, c] == best:
                    ties += 1
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                if x[n, row, col, c] == best:
                    dx[n, row, col, c] += dy[n, i, j, c] / ties


@kernel
def let_padding_win(
    y: Array, winners: Array, edge: Array, down: Spans, across: Spans, width: int
) -> None:
    """Correct the windows at the `edge` for a zero border, after their real cells were pooled."""
    channels = y.shape[3]
    zero = y.dtype.type(0)
    for n in range(len(y)):
        for i, j in edge:
            for c in range(channels):
                best = y[n, i, j, c]
                y[n, i, j, c] = np.maximum(best, zero)
                if len(winners) and best <= 0:  # outside training, there are no winners
                    row = winners[n, i, j, c] // (width * channels)
                    if padding_wins(best, row, down[i], across[j]):
                        winners[n, i, j, c] = -1
