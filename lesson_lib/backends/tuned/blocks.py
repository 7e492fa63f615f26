"""How a row of outputs is cut into vectors, so that one kernel serves both layouts.

A row is flat: width x channels numbers. A vector takes as many whole pixels as fit in it, or a
part of one pixel's channels. The last vector of such a run steps back to overlap the one before.
Lanes that are left over spill into the next block's outputs, and it then overwrites them.
"""

from typing import Any, NamedTuple

import numpy as np

from lesson_lib.backends.tuned.simd import LANES
from lesson_lib.core.axes import Span
from lesson_lib.core.geometry import Windows
from lesson_lib.jit import inlined

AHEAD = 1024  # cells between what a kernel reads and what it prefetches
BAND = 1024  # cells of scratch lines to fill before reading them back
BLOCK_FIELDS = [
    "target",  # where the block's first output is, in a row of y
    "source",  # where its first tap is, in a padded row of x
    "lanes",  # how many lanes are its own; the rest spill
]
BLOCK = np.dtype([(name, np.int64) for name in BLOCK_FIELDS], align=True)
Blocks = Any  # an array of those records


class Row(NamedTuple):
    """Distances in the flat arrays."""

    x: int  # the length of a row of x
    y: int
    padded: int  # the length of a scratch line, with room for every block's last tap
    left: int  # where x starts in such a line
    last: int  # where the last vector of a row of x starts
    gap: int  # from a tap to the one on its right
    taps: int  # across a window
    height: int  # rows in a sample of x
    band: int  # scratch lines


def cut_row(windows: Windows, channels: int) -> tuple[Blocks, Row, tuple[int, int]]:
    """Return a row's blocks, its distances, and the step and group that `load_every` needs."""
    cols = windows.cols
    if cols.stride == 1 or 2 * channels <= LANES:  # the whole row is one run
        step, run, starts = cols.stride, cols.count * channels, np.zeros((1, 1), int)
    else:  # each pixel is
        step, run, starts = 1, channels, np.arange(cols.count)[:, None]
    group = channels if step > 1 else 1
    lanes = min(LANES // group * group, run)
    offsets = np.arange(0, run, lanes).clip(max=run - lanes)
    blocks = np.empty((len(starts), len(offsets)), BLOCK)
    blocks["target"] = starts * run + offsets
    blocks["source"] = starts * cols.stride * channels + offsets * step
    blocks["lanes"] = lanes
    x, y, left = cols.length * channels, cols.count * channels, cols.before * channels
    last_tap = int(blocks["source"].max()) + (cols.size - 1) * channels
    padded = (max(last_tap, left + x) // LANES + step + 1) * LANES
    last = max(x - LANES, 0)
    band = BAND // padded + 1
    row = Row(x, y, padded, left, last, channels, cols.size, windows.rows.length, band)
    return blocks.ravel(), row, (step, group)


@inlined
def top_of(sample: int, rows: Span, row: Row) -> int:
    """Where the first real row of a window starts in x."""
    return (sample * row.height + rows.first) * row.x


@inlined
def next_row(sample: int, index: int, count: int) -> tuple[int, int]:
    """Counting on is far cheaper than a divmod for each row."""
    return (sample, index + 1) if index + 1 < count else (sample + 1, 0)
