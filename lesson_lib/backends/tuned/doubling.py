"""Large max windows at stride 1, in about 2 log2(k) steps for each cell in place of 2k.

The larger of two neighbouring maxima of 8 cells is a maximum of 16. Overlap does a maximum no
harm, so the last pass can reach any size. A band of padded rows stays in the cache throughout.
"""

from typing import Any

import numpy as np

from lesson_lib.backends.tuned import simd
from lesson_lib.backends.tuned.blocks import AHEAD, Row
from lesson_lib.backends.tuned.reductions import MAX, combine
from lesson_lib.backends.tuned.simd import LANES, load, store
from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Spans
from lesson_lib.jit import inlined, kernel


@kernel
def doubling(
    first: int, stop: int, x: Array, y: Array, down: Spans, row: Row, wide: int, padding: Any
) -> None:
    """The window is `wide` taps across. Rows of x and of y are at least a vector long."""
    tall, done = down[0].taps, first
    line = np.empty(row.padded + LANES, x.dtype)  # a pass may run one vector past its end
    lines = np.empty(4 * tall * row.y + LANES, x.dtype)
    while done < stop:
        sample, i = divmod(done, len(down))
        count, has_nan = min(3 * tall, stop - done, len(down) - i), False
        for index in range(count + tall - 1):
            r, checksum = down[i].start + index, simd.repeated(x.dtype.type(0))
            line[:] = padding
            if 0 <= r < row.height:
                top = (sample * row.height + r) * row.x
                for start in range(0, row.x, LANES):
                    simd.prefetch(x, top + start + AHEAD)
                    value = load(x, top + min(start, row.last))
                    store(line, row.left + min(start, row.last), value)
                    checksum += value
            has_nan |= simd.has_nan(checksum)
            widen(line, row.y, wide, row.gap, lines, index * row.y, has_nan)
        widen(lines, count * row.y, tall, row.y, y, done * row.y, has_nan)
        done += count


@inlined
def widen(cells: Array, count: int, taps: int, gap: int, to: Array, target: int, nan: bool) -> None:
    """Write `count` maxima of `taps` cells, `gap` apart, from to[target] on. `cells` is used up."""
    reach = 1
    while 2 * reach < taps:
        for at in range(0, count + (taps - 2 * reach) * gap, LANES):
            store(cells, at, larger(load(cells, at), load(cells, at + reach * gap), nan))
        reach *= 2
    for start in range(0, count, LANES):
        at = min(start, count - LANES)
        store(to, target + at, larger(load(cells, at), load(cells, at + (taps - reach) * gap), nan))


@inlined
def larger(near: Any, far: Any, nan: bool) -> Any:
    """Windows this large are too slow to do again, so where there is a NaN, it is passed on."""
    return simd.where(far == far, combine(MAX, near, far), far) if nan else combine(MAX, near, far)
