"""The kernels of the properties formulation: one sample, then one channel, then one window.

x and dx are (batch, channels, height * width), so a cell's index is row * width + col. A forward
kernel stores in `helper` what its backward kernel will need. The loops never visit the padding.
"""

from math import isnan

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Spans
from lesson_lib.core.rules import add_to_norm, norm_share, padding_cells, padding_wins, power
from lesson_lib.jit import kernel


@kernel
def pool_max(
    x: Array, y: Array, helper: Array, down: Spans, across: Spans, width: int, training: bool
) -> None:
    """Find each window's largest real cell and, in training, store its index."""
    for sample, channel in np.ndindex(x.shape[:2]):
        for i, rows in enumerate(down):
            for j, cols in enumerate(across):
                winner = rows.first * width + cols.first
                best = x[sample, channel, winner]
                for row in range(rows.first, rows.stop, rows.step):
                    for col in range(cols.first, cols.stop, cols.step):
                        value = x[sample, channel, row * width + col]
                        if value > best or isnan(value):
                            best, winner = value, row * width + col
                y[sample, channel, i, j] = best
                if training:
                    helper[sample, channel, i, j] = winner


@kernel
def let_zeros_compete(
    y: Array, helper: Array, down: Spans, across: Spans, width: int, training: bool
) -> None:
    """After `pool_max`, for a zero border: find the windows that the padding wins.

    The winner's row only decides a tie at 0, so y is right even if the helper was not written.
    """
    for sample, channel, i, j in np.ndindex(y.shape):
        output = sample, channel, i, j
        if padding_wins(y[output], helper[output] // width, down[i], across[j]):
            y[output] = 0
            if training:
                helper[output] = -1


@kernel
def give_to_winner(dy: Array, dx: Array, helper: Array) -> None:
    """Add each output's gradient to the cell that won its window.

    `helper` is an array shaped like dy, of flat indices: row * width + col.
    dx is (batch, channels, height * width), so one such index selects a cell.
    """
    for sample, channel, i, j in np.ndindex(dy.shape):
        winner = helper[sample, channel, i, j]
        if winner >= 0:  # else padding won
            dx[sample, channel, winner] += dy[sample, channel, i, j]  # += for overlap


@kernel
def share_among_ties(
    dy: Array, dx: Array, helper: Array, x: Array, down: Spans, across: Spans, width: int,
    zero_border: bool,
) -> None:  # fmt: skip
    for sample, channel, i, j in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        winner = helper[sample, channel, i, j]
        best = x[sample, channel, winner] if winner >= 0 else x.dtype.type(0)
        ties = padding_cells(rows, cols) if zero_border and best == 0 else 0
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                if x[sample, channel, row * width + col] == best:
                    ties += 1
        share = dy[sample, channel, i, j] / max(ties, 1)  # a winning NaN does not equal itself
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                cell = row * width + col
                if x[sample, channel, cell] == best or cell == winner:
                    dx[sample, channel, cell] += share


@kernel
def pool_average(
    x: Array, y: Array, helper: Array, down: Spans, across: Spans, width: int, training: bool
) -> None:
    """Average each window and, in training, store its divisor."""
    for sample, channel in np.ndindex(x.shape[:2]):
        for i, rows in enumerate(down):
            for j, cols in enumerate(across):
                total = np.float64(0)
                divisor = rows.divisor * cols.divisor
                for row in range(rows.first, rows.stop, rows.step):
                    for col in range(cols.first, cols.stop, cols.step):
                        total += x[sample, channel, row * width + col]
                y[sample, channel, i, j] = total / divisor
                if training:
                    helper[sample, channel, i, j] = divisor


@kernel
def share_evenly(
    dy: Array, dx: Array, helper: Array, down: Spans, across: Spans, width: int
) -> None:
    """Give each cell of a window the output's gradient, divided by the helper's divisor."""
    for sample, channel in np.ndindex(dy.shape[:2]):
        for i, rows in enumerate(down):
            for j, cols in enumerate(across):
                share = dy[sample, channel, i, j] / helper[sample, channel, i, j]
                for row in range(rows.first, rows.stop, rows.step):
                    for col in range(cols.first, cols.stop, cols.step):
                        dx[sample, channel, row * width + col] += share


@kernel
def pool_norm(
    x: Array, y: Array, helper: Array, down: Spans, across: Spans, width: int, training: bool,
    p: float,
) -> None:  # fmt: skip
    for sample, channel, i, j in np.ndindex(y.shape):
        rows, cols = down[i], across[j]
        peak = total = 0.0
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                value = x[sample, channel, row * width + col]
                peak, total = add_to_norm(peak, total, value, p)
        y[sample, channel, i, j] = peak * power(total, 1 / p)
        if training:
            helper[sample, channel, i, j, 0], helper[sample, channel, i, j, 1] = peak, total


@kernel
def share_by_size(
    dy: Array, dx: Array, helper: Array, x: Array, down: Spans, across: Spans, width: int, p: float
) -> None:
    for sample, channel, i, j in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        peak, total = helper[sample, channel, i, j]
        scale = dy[sample, channel, i, j] * power(total, 1 / p - 1)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                cell = row * width + col
                dx[sample, channel, cell] += norm_share(x[sample, channel, cell], peak, p, scale)
