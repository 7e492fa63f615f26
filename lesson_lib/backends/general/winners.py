"""Max pooling in training: the steps of rows.py, with a winner beside each maximum.

A winner is a place in its flattened sample. Columns are folded after rows, so tied cells do not
meet in reading order. Each therefore has a rank, and the lowest rank wins. A number's rank is its
place. A NaN's is ~place, which is negative, so the last NaN beats every other cell.
"""

import numpy as np

from lesson_lib.backends.general.rows import copy, pick
from lesson_lib.backends.general.runs import Runs
from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Spans
from lesson_lib.jit import inlined, kernel

CLEARED_AT_ONCE = 2048  # cells of dx, for each row that a window steps down


@inlined
def rank_row(ranks: Array, values: Array, top: int) -> None:
    for at in range(len(ranks)):
        place = top + at
        ranks[at] = place if values[at] == values[at] else ~place


@inlined
def keep_winner(best: Array, best_ranks: Array, values: Array, ranks: Array) -> None:
    """Written with a maximum and a minimum, since an `if` would become a slow, masked store."""
    beaten = best_ranks.dtype.type(np.iinfo(best_ranks.dtype).max)
    for at in range(len(best)):
        old, old_rank = best[at], best_ranks[at]
        new, new_rank = values[at], ranks[at]
        best[at] = np.maximum(old, new)
        best_ranks[at] = min(beaten if new > old else old_rank, beaten if old > new else new_rank)


@kernel
def max_with_winners(
    todo: Array, x: Array, y: Array, winners: Array, down: Spans, runs: Runs
) -> None:
    line, line_ranks = np.empty(x.shape[2], x.dtype), np.empty(x.shape[2], winners.dtype)
    spare, spare_ranks = np.empty(runs.length, x.dtype), np.empty(runs.length, winners.dtype)
    row_ranks = np.empty(x.shape[2], winners.dtype)
    for index in todo:
        sample, rows = x[index // len(down)], down[index % len(down)]
        copy(line, sample[rows.first])
        rank_row(line_ranks, line, rows.first * len(line))
        for tap in range(1, rows.inside):
            row = rows.first + tap * rows.step
            rank_row(row_ranks, sample[row], row * len(line))
            keep_winner(line, line_ranks, sample[row], row_ranks)

        won = winners[index]
        pooled, ranks = (spare, spare_ranks) if len(runs.picks) else (y[index], won)
        for source, target, length, taps in runs.table:
            best, best_ranks = pooled[target : target + length], ranks[target : target + length]
            copy(best, line[source:])
            copy(best_ranks, line_ranks[source:])
            for tap in range(1, taps):
                start = source + tap * runs.gap
                keep_winner(best, best_ranks, line[start:], line_ranks[start:])
        pick(y[index], pooled, runs.picks)
        pick(won, ranks, runs.picks)
        for at in range(len(won)):
            won[at] = max(won[at], ~won[at])  # from a rank back to a place


@kernel
def route_to_winners(dy: Array, dx: Array, won: Array, down: Spans, row: int) -> None:
    """Add each output's gradient to the cell that won. Arrays are flat samples, `row` cells wide.

    Clearing all of dx first would push it out to memory, only for the additions to fetch it back.
    So rows are cleared just before the first window that can reach them.
    """
    outputs = dy.shape[1] // len(down)
    band = CLEARED_AT_ONCE // (row + 1) + 1
    for n in range(len(dy)):
        cleared = 0
        for i in range(0, len(down), band):
            end = min(i + band, len(down))
            reach = dx.shape[1]
            if end < len(down):
                last = down[end - 1]
                reach = min((last.start + last.taps * last.step) * row, reach)
            for cell in range(cleared, reach):
                dx[n, np.uintp(cell)] = 0
            cleared = reach
            for window in range(np.uintp(i * outputs), np.uintp(end * outputs)):
                if won[n, window] >= 0:  # -1 means that zero padding won
                    dx[n, np.uintp(won[n, window])] += dy[n, window]  # a cell can win many windows
