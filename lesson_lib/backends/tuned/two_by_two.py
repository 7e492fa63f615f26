"""The commonest pooling: 2x2 windows with no padding, straight from x to y.

Four loads give the four corners of sixteen windows. With so little to do, the kernel waits only
for memory, which it asks for well ahead.
"""

from collections.abc import Callable

import numpy as np

from lesson_lib.backends.tuned import simd
from lesson_lib.backends.tuned.blocks import AHEAD, Blocks, Row, next_row, top_of
from lesson_lib.backends.tuned.reductions import MAX, combine
from lesson_lib.backends.tuned.simd import counting_from, load_every, prefetch, where
from lesson_lib.backends.tuned.variants import specialised
from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Spans


@specialised
def two_by_two(mode: int, step: int, training: int) -> Callable[..., None]:
    def pool(
        first: int,
        stop: int,
        x: Array,
        y: Array,
        spoilt: Array,
        down: Spans,
        blocks: Blocks,
        row: Row,
        winners: Array,
    ) -> None:
        sample, i = divmod(first, len(down))
        for line in range(first, stop):
            top, place = top_of(sample, down[i], row), top_of(0, down[i], row)
            checksum = simd.repeated(x.dtype.type(0))
            for index in range(len(blocks)):
                source, target = blocks[index].source, line * row.y + blocks[index].target
                upper, lower = top + source, top + source + row.x
                for start in (upper + AHEAD * step // 2, lower + AHEAD * step // 2):
                    prefetch(x, start)  # a block reads two cache lines of each row
                    prefetch(x, start + (row.gap if step == 1 else simd.LANES))
                a, b = load_every(x, upper, step, 1), load_every(x, upper + row.gap, step, 1)
                c, d = load_every(x, lower, step, 1), load_every(x, lower + row.gap, step, 1)
                above, below = combine(mode, a, b), combine(mode, c, d)
                total = (a + b) + (c + d)
                simd.store(y, target, combine(MAX, above, below) if mode == MAX else total * 0.25)
                checksum += total if mode == MAX else total * 0
                if training:
                    corner = counting_from(0) * step + (place + source)
                    high = where(b > a, corner + row.gap, corner)
                    low = where(d > c, corner + row.gap, corner) + row.x
                    simd.store(winners, target, where(below > above, low, high))
            spoilt[np.uintp(line)] = simd.has_nan(checksum)
            sample, i = next_row(sample, i, len(down))

    return pool
