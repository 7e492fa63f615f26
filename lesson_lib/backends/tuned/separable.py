"""Pool down the rows, then along them: 2k steps for a k x k window, in place of k².

The first pass reads x in order and writes into padded lines, so the second needs no border code.
A band of lines stays in the fastest cache between the two. In training, a max carries each value's
place beside it: the first pass keeps the highest row of a tie, and the second the smallest place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lesson_lib.backends.tuned import simd
from lesson_lib.backends.tuned.blocks import AHEAD, Blocks, Row, next_row, top_of
from lesson_lib.backends.tuned.reductions import MAX, combine, finish, term
from lesson_lib.backends.tuned.simd import LANES, in_type_of, load, load_every, repeated, where
from lesson_lib.backends.tuned.variants import specialised
from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Spans
from lesson_lib.jit import inlined

NOWHERE = np.int32(2**31 - 1)  # the place of padding, which loses every tie


@specialised
def separable(mode: int, size: int, step: int, group: int, narrow: int, training: int) -> Callable:
    """A `size` of 0 is any window. `narrow` says that a row of x is shorter than a vector."""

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
        divisors: Array,
        padding: Any,  # in the type that sums are made in
    ) -> None:
        lines = np.full(row.band * row.padded, padding)
        scales = np.empty(row.band, divisors.dtype)
        places = np.full(len(lines) if training else 0, NOWHERE)
        sample, i = divmod(first, len(down))
        y = y[: stop * row.y]
        winners = winners[: stop * row.y]
        kind = mode, narrow, training
        for start in range(first, stop, row.band):
            count = min(row.band, stop - start)
            checksum = repeated(lines.dtype.type(0))
            for line in range(count):
                rows = down[np.uintp(i)]
                left = line * row.padded + row.left
                ends = top_of(sample, rows, row), top_of(0, rows, row), left
                if size and rows.inside == size:  # a constant, so this loop over taps is unrolled
                    checksum += pool_down(kind, x, size, row, ends, lines, places)
                else:
                    checksum += pool_down(kind, x, rows.inside, row, ends, lines, places)
                simd.store(lines, left + row.x, repeated(padding))  # a narrow row spills
                if training:
                    simd.store(places, left + row.x, repeated(NOWHERE))
                scales[line] = rows.divisor
                sample, i = next_row(sample, i, len(down))
            for line in range(count):
                for index in range(len(blocks)):
                    block = blocks[index]
                    winner = repeated(NOWHERE)
                    source = line * row.padded + block.source
                    taps = size or row.taps
                    target = (start + line) * row.y + block.target
                    total = load_every(lines, source, step, group)
                    for tap in range(1, taps):
                        value = load_every(lines, source + tap * row.gap, step, group)
                        total = combine(mode, total, value)
                    if mode != MAX:
                        checksum += total * 0
                        total = finish(mode, total, load(divisors, block.target) * scales[line])
                    simd.store_clipped(y, target, in_type_of(y, total))
                    if training:
                        for tap in range(taps):
                            at = source + tap * row.gap
                            holds_it = load_every(lines, at, step, group) == total
                            place = where(holds_it, load_every(places, at, step, group), NOWHERE)
                            winner = where(winner > place, place, winner)
                        simd.store_clipped(winners, target, winner)
            if simd.has_nan(checksum):
                spoilt[start : start + count] = True

    return pool


@inlined
def pool_down(
    kind: Any, x: Array, taps: int, row: Row, ends: Any, lines: Array, places: Array
) -> Any:
    """Reduce `taps` rows of x into one line. They start at `top`: `place` in its sample."""
    mode, narrow, training = kind
    top, place, left = ends
    checksum = repeated(lines.dtype.type(0))
    bottom = top + (taps - 1) * row.x
    for start in range(0, row.x, LANES):
        col = min(start, row.last)
        simd.prefetch(x, bottom + col + AHEAD)
        simd.prefetch(x, bottom - row.x + col + AHEAD)
        total = seen = term(mode, in_type_of(lines, simd.load_clipped(x, top + col, narrow)))
        winner = here = simd.counting_from(place + col)
        for tap in range(1, taps):
            value = simd.load_clipped(x, top + col + tap * row.x, narrow)
            value = term(mode, in_type_of(lines, value))
            here = here + row.x
            winner = where(value > total, here, winner)
            total = combine(mode, total, value)
            seen = seen + value
        simd.store(lines, left + col, total)
        if training:
            simd.store(places, left + col, winner)
        if mode == MAX:
            checksum += seen
    return checksum
