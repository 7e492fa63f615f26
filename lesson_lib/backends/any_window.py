"""The `numba` backend's kernels for any spec and any type, one window at a time.

Arrays are (samples, height, width, channels), indexed by n, row, col, c.
A winner is a position in its flattened sample, or -1 where zero padding won.
"""

from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Span, Spans
from lesson_lib.core.rules import add_to_norm, norm_share, padding_cells, padding_wins, power
from lesson_lib.jit import inlined, kernel

CLEARED_AT_ONCE = 2048  # cells of dx, for each row that a window steps down
Todo = tuple[Array, Array]  # which rows of y to fill, counted through all samples; which channels


@inlined
def find_winner(x: Array, n: int, c: int, rows: Span, cols: Span, zeros: bool) -> Any:
    """Return a window's maximum, and its cell. With `zeros`, the padding competes."""
    width = x.shape[2]
    best, winner = x[n, rows.first, cols.first, c], rows.first * width + cols.first
    for row_tap in range(rows.inside):
        for col_tap in range(cols.inside):
            row, col = rows.first + row_tap * rows.step, cols.first + col_tap * cols.step
            value = x[n, np.uintp(row), np.uintp(col), c]  # unsigned skips a test for negatives
            if (value > best) | (value != value):
                best, winner = value, row * width + col
    if zeros and padding_wins(best, winner // width, rows, cols):
        return x.dtype.type(0), -1
    return best, winner


@kernel
def max_forward(
    todo: Todo, x: Array, y: Array, down: Spans, across: Spans, zeros: bool, won: Array
) -> None:
    """`won` receives the winners, unless it is empty."""
    lines, channels = todo
    for line in lines:
        n, i = divmod(line, len(down))
        for j in range(len(across)):
            for c in channels:
                y[n, i, j, c], cell = find_winner(x, n, c, down[i], across[j], zeros)
                if len(won):
                    won[n, i, j, c] = cell * x.shape[3] + c if cell >= 0 else -1


@kernel
def split_backward(dy: Array, dx: Array, x: Array, down: Spans, across: Spans, zeros: bool) -> None:
    dx[:] = 0
    for n, i, j, c in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        best, cell = find_winner(x, n, c, rows, cols, zeros)
        ties = padding_cells(rows, cols) if zeros and best == 0 else 0
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                ties += x[n, row, col, c] == best
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                if x[n, row, col, c] == best or row * x.shape[2] + col == cell:
                    dx[n, row, col, c] += dy[n, i, j, c] / max(ties, 1)  # NaN != NaN


@kernel
def average_forward(todo: Todo, x: Array, y: Array, down: Spans, across: Spans) -> None:
    lines, channels = todo
    for line in lines:
        n, i = divmod(line, len(down))
        for j in range(len(across)):
            for c in channels:
                rows, cols, total = down[i], across[j], 0.0
                for row in range(rows.first, rows.stop, rows.step):
                    for col in range(cols.first, cols.stop, cols.step):
                        total += np.float64(x[n, row, col, c])
                y[n, i, j, c] = total / (rows.divisor * cols.divisor)


@kernel
def average_backward(dy: Array, dx: Array, down: Spans, across: Spans) -> None:
    dx[:] = 0
    for n, i, j, c in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        share = dy[n, i, j, c] / (rows.divisor * cols.divisor)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                dx[n, row, col, c] += share


@inlined
def peak_and_total(x: Array, n: int, c: int, rows: Span, cols: Span, p: float) -> Any:
    peak = total = 0.0
    for row in range(rows.first, rows.stop, rows.step):
        for col in range(cols.first, cols.stop, cols.step):
            peak, total = add_to_norm(peak, total, x[n, row, col, c], p)
    return peak, total


@kernel
def pnorm_forward(todo: Todo, x: Array, y: Array, down: Spans, across: Spans, p: float) -> None:
    lines, channels = todo
    for line in lines:
        n, i = divmod(line, len(down))
        for j, index in np.ndindex(len(across), len(channels)):
            c = int(channels[index])
            peak, total = peak_and_total(x, n, c, down[i], across[j], p)
            y[n, i, j, c] = peak * power(total, 1 / p)


@kernel
def pnorm_backward(dy: Array, dx: Array, x: Array, down: Spans, across: Spans, p: float) -> None:
    dx[:] = 0
    for n, i, j, c in np.ndindex(dy.shape):
        rows, cols = down[i], across[j]
        peak, total = peak_and_total(x, n, c, rows, cols, p)
        scale = dy[n, i, j, c] * power(total, 1 / p - 1)
        for row in range(rows.first, rows.stop, rows.step):
            for col in range(cols.first, cols.stop, cols.step):
                dx[n, row, col, c] += norm_share(x[n, row, col, c], peak, p, scale)


@kernel
def route_to_winners(dy: Array, dx: Array, won: Array, down: Spans, row: int) -> None:
    """Add each output's gradient to the cell that won. Arrays are flat samples, `row` cells wide.

    Clearing all of dx first would push it out to memory, only for the additions to fetch it back.
    So rows are cleared just before the first window that can reach them.
    """
    outputs, band = dy.shape[1] // len(down), CLEARED_AT_ONCE // (row + 1) + 1
    for n in range(len(dy)):
        cleared = 0
        for i in range(0, len(down), band):
            end = min(i + band, len(down))
            last, reach = down[end - 1], dx.shape[1]
            if end < len(down):
                reach = min((last.start + last.taps * last.step) * row, reach)
            for cell in range(cleared, reach):
                dx[n, np.uintp(cell)] = 0
            cleared = reach
            for window in range(np.uintp(i * outputs), np.uintp(end * outputs)):
                if won[n, window] >= 0:
                    dx[n, np.uintp(won[n, window])] += dy[n, window]  # a cell can win many windows
