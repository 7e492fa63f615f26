"""Call the general kernels: shape their arrays, and share out the work.

Arrays arrive as contiguous (samples, height, width, channels), and none of them is empty.
"""

from typing import NamedTuple

import numpy as np

from lesson_lib.backends.general import rows, single_windows
from lesson_lib.backends.general.runs import runs_for
from lesson_lib.backends.general.winners import max_with_winners, route_to_winners
from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows
from lesson_lib.jit import SCALAR_COST, in_threads

NOTHING: Array = np.empty((0, 0, 0, 0), np.int32)  # None would need kernels of its own
ROW_COST = 256  # starting the loops of one row takes as long as this many cells


class Kept(NamedTuple):
    """What a backward pass needs. The rest is NOTHING."""

    winners: Array  # max only, shaped like y: places in the flattened sample
    x: Array  # x and y only where the gradient depends on more than who won
    y: Array


def forward(todo: Array, x: Array, y: Array, winners: Array, windows: Windows) -> None:
    """Fill the rows of y that `todo` lists, and those of `winners` unless it is NOTHING."""
    spec, down = windows.spec, windows.rows.spans
    if spec.mode == "pnorm":
        cost = SCALAR_COST * len(todo) * y[0, 0].size
        in_threads(single_windows.pnorm_forward, [todo], x, y, *windows.spans, spec.p, cost=cost)
        return
    runs = runs_for(windows, x.shape[3])
    lines = y.reshape(-1, len(runs.divisors))
    x = _flat_rows(x)
    cost = len(todo) * (x.size // len(lines) + ROW_COST)
    if winners is NOTHING:
        kernel = rows.average_forward if spec.mode == "avg" else rows.max_forward
        in_threads(kernel, [todo], x, lines, down, runs, cost=cost)
    else:
        winners = winners.reshape(lines.shape)
        in_threads(max_with_winners, [todo], x, lines, winners, down, runs, cost=cost)


def add_zero_border(y: Array, winners: Array, windows: Windows) -> None:
    down, across = windows.spans
    width = windows.cols.length
    sees_padding = [spans["padded"] > spans["inside"] for spans in (down, across)]
    edge = np.ascontiguousarray(np.argwhere(np.logical_or.outer(*sees_padding)))
    in_threads(single_windows.let_padding_win, [y, winners], edge, down, across, width)


def backward(dy: Array, dx: Array, kept: Kept, windows: Windows) -> None:
    spec, spans = windows.spec, windows.spans
    if spec.mode == "avg":
        arrays = [_flat_rows(dy), _flat_rows(dx)]
        runs = runs_for(windows, dx.shape[3])
        cost = dx.size + ROW_COST * len(dy) * windows.rows.count
        in_threads(rows.average_backward, arrays, windows.rows.spans, runs, cost=cost)
    elif spec.mode == "pnorm":
        in_threads(single_windows.pnorm_backward, [dy, dx, kept.x], *spans, spec.p)
    elif spec.ties == "split":
        arrays = [dy, dx, kept.x, kept.y, kept.winners]
        in_threads(single_windows.split_backward, arrays, *spans, spec.border == "zero")
    else:
        flat = [array.reshape(len(array), -1) for array in (dy, dx, kept.winners)]
        in_threads(route_to_winners, flat, windows.rows.spans, dx[0, 0].size)


def _flat_rows(samples: Array) -> Array:
    return samples.reshape(*samples.shape[:2], -1)
