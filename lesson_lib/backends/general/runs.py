"""How one row of windows is cut into runs: neighbouring numbers that are pooled in one loop.

A row is flat: width x channels numbers. The channels of one window are always a run. With few
channels that is too short a loop, so all windows that touch no padding become one run. It pools at
every position, as if the stride were 1, and the wanted results are picked out afterwards.
"""

from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows
from lesson_lib.core.limits import remembered

MANY_CHANNELS = 16
LONG_STRIDE = 32  # past this, pooling at every position is too wasteful


class Runs(NamedTuple):
    table: Array  # for each run: where it reads, where it writes, its length, and its taps
    gap: int  # from a tap to the one on its right
    length: int  # of all runs together
    picks: Array  # where each output is among the runs' results; empty if they are the outputs
    divisors: Array  # each output's column span's
    nbytes: int  # what keeping these in a cache costs


@remembered
def runs_for(windows: Windows, channels: int) -> Runs:
    cols, spans = windows.cols, windows.cols.spans
    longest_stride = LONG_STRIDE if channels < MANY_CHANNELS else 1
    can_join = cols.bins is None and cols.stride <= longest_stride
    is_whole = spans["inside"] == spans["taps"]
    joins_previous = np.append(False, is_whole[:-1] & is_whole[1:] & can_join)

    steps = np.where(joins_previous, cols.stride, 1)
    places = (np.cumsum(steps) - 1) * channels  # of each window's results
    length = int(places[-1]) + channels
    leaders = spans[~joins_previous]
    targets = places[~joins_previous]
    lengths = np.diff(targets, append=length)
    table = np.stack([leaders["first"] * channels, targets, lengths, leaders["inside"]], axis=1)

    picks = np.empty(0, np.uintp)
    if length > cols.count * channels:
        picks = np.add.outer(places, np.arange(channels)).ravel().astype(np.uintp)
    divisors = spans["divisor"].repeat(channels).astype(float)
    nbytes = windows.nbytes + table.nbytes + picks.nbytes + divisors.nbytes
    return Runs(table, cols.dilation * channels, length, picks, divisors, nbytes)
