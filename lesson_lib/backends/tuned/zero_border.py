"""A zero border under max is a correction at the edges, made after the real cells are pooled."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows
from lesson_lib.core.rules import padding_wins
from lesson_lib.jit import kernel


def find_edge(windows: Windows, channels: int) -> Array:
    """The outputs of a sample that see padding, and the first winner to lose a tie with it."""
    down, across = (spans.view(np.recarray) for spans in windows.spans)
    i, j = np.nonzero((down.padded > down.inside)[:, None] | (across.padded > across.inside))
    rows, cols, row = down[i], across[j], windows.cols.length * channels
    ties = [padding_wins(0, rows.first + lower, rows, cols) for lower in (0, 1)]
    losers = np.select(ties, [0, (rows.first + 1) * row], windows.rows.length * row)
    outputs = (i * len(across) + j)[:, None] * channels + np.arange(channels)
    return np.stack([outputs.ravel(), losers.repeat(channels)], axis=1).astype(np.uintp)


@kernel
def let_padding_win(first: int, stop: int, y: Array, winners: Array, edge: Array) -> None:
    """Arrays are (samples, outputs), and `winners` may be empty."""
    for sample in range(first, stop):
        for index in range(len(edge)):
            at, loser = edge[index, 0], np.intp(edge[index, 1])
            best = y[sample, at]
            y[sample, at] = y.dtype.type(0) if best < 0 else best
            if winners.size:
                loses = (best < 0) | ((best == 0) & (winners[sample, at] >= loser))
                winners[sample, at] |= -np.int32(loses)  # -1, with no branch to guess wrong
