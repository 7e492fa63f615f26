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
WIDEST_STEP = 4  # past this, picking lanes out of a long load costs more than it saves
BLOCK_FIELDS = [
    "target",  # where the block's first output is, in a row of y
    "source",  # where its first tap is, in a padded row of x
    "taps",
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
    drop: int  # from a tap to the one below
    height: int  # rows in a sample of x
    band: int  # scratch lines


def cut_row(windows: Windows, channels: int) -> tuple[Blocks, Row, tuple[int, int]]:
    """Return a row's blocks, its distances, and the step and group that `load_every` needs."""
    rows, cols = windows.rows, windows.cols
    even = cols.bins is None and cols.stride <= (WIDEST_STEP if 2 * channels <= LANES else 1)
    step, run = (cols.stride, cols.count * channels) if even else (1, channels)
    group = channels if step > 1 else 1
    spans, lanes = cols.spans[: 1 if even else None, None], min(LANES // group * group, run)
    offsets = np.arange(0, run, lanes).clip(max=run - lanes)
    blocks = np.empty((len(spans), len(offsets)), BLOCK)
    blocks["target"] = np.arange(len(spans))[:, None] * run + offsets
    blocks["source"] = (spans["start"] + cols.before) * channels + offsets * step
    blocks["taps"], blocks["lanes"] = spans["taps"], lanes
    x, left, gap = cols.length * channels, cols.before * channels, cols.dilation * channels
    last_tap = int((blocks["source"] + (blocks["taps"] - 1) * gap).max())
    padded = (max(last_tap, left + x) // LANES + step + 1) * LANES
    lengths = x, cols.count * channels, padded, left, max(x - LANES, 0)
    row = Row(*lengths, gap, rows.dilation * x, rows.length, BAND // padded + 1)
    return blocks.ravel(), row, (step, group)


@inlined
def top_of(sample: int, rows: Span, row: Row) -> int:
    """Where the first real row of a window starts in x."""
    return (sample * row.height + rows.first) * row.x


@inlined
def next_row(sample: int, index: int, count: int) -> tuple[int, int]:
    """Counting on is far cheaper than a divmod for each row."""
    return (sample, index + 1) if index + 1 < count else (sample + 1, 0)
