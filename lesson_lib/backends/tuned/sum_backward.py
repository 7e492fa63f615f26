"""The backward pass of a sum, turned around so that each cell of dx is written once.

Adding each window's share to its cells would read and write dx k² times. Instead, a row of dx
sums the rows of dy whose windows cover it, sets each share at its window's first column with
zeros between, and slides a window of its own along that line.
"""

from collections.abc import Callable

import numpy as np

from lesson_lib.backends.tuned import simd
from lesson_lib.backends.tuned.blocks import AHEAD, Blocks, Row, next_row
from lesson_lib.backends.tuned.reductions import NORM, TINY
from lesson_lib.backends.tuned.simd import LANES, load, load_clipped, prefetch
from lesson_lib.backends.tuned.variants import specialised
from lesson_lib.core.arrays import Array
from lesson_lib.jit import kernel


@specialised
def spread(mode: int, size: int, step: int, group: int, narrow: int) -> Callable[..., None]:
    """For the 2-norm, whose slope is x / y, pass dy / y, and the sums are multiplied by x."""

    def backward(
        first: int,
        stop: int,
        dy: Array,
        dx: Array,
        spoilt: Array,
        x: Array,
        blocks: Blocks,
        row: Row,
        covers: Array,
        row_weights: Array,
        col_weights: Array,
    ) -> None:
        taps = size or row.taps
        zero = simd.repeated(dy.dtype.type(0))
        reach = (taps - 1) * row.gap
        pitch = reach + row.padded
        lines = np.zeros(row.band * pitch, dy.dtype)
        sample, r = divmod(first, row.height)
        dx = dx[: stop * row.x]
        for start in range(first, stop, row.band):
            count = min(row.band, stop - start)
            checksum = zero
            for line in range(count):
                top, bottom = covers[np.uintp(r), 0], covers[np.uintp(r), 1]
                for index in range(len(blocks)):
                    block = blocks[index]
                    total = zero
                    for i in range(top, bottom):
                        at = (sample * len(row_weights) + i) * row.y + block.target
                        prefetch(dy, at + AHEAD)
                        total += load_clipped(dy, at, narrow) * row_weights[np.uintp(i)]
                    share = total * load(col_weights, block.target)
                    if narrow:
                        share = simd.where(simd.counting_from(1) > block.lanes, zero, share)
                    simd.store_every(lines, line * pitch + reach + block.source, step, group, share)
                sample, r = next_row(sample, r, row.height)
            for line in range(count):
                for begin in range(0, row.x, LANES):
                    col = min(begin, row.last)
                    source, target = line * pitch + row.left + col, (start + line) * row.x + col
                    prefetch(dx, target + AHEAD)
                    total = load(lines, source)
                    for tap in range(1, taps):
                        total += load(lines, source + tap * row.gap)
                    if mode == NORM:
                        total = total * load_clipped(x, target, narrow)
                        checksum += total * 0
                    simd.store_clipped(dx, target, total)
            if simd.has_nan(checksum):
                spoilt[start : start + count] = True

    return backward


@kernel
def divide(first: int, stop: int, dy: Array, y: Array, shares: Array) -> None:
    """Write dy / y. Where digits are lost to underflow, write inf, to spoil the checksum."""
    for at in range(np.uintp(first), np.uintp(stop)):
        ratio = dy[at] / y[at]
        lost = ((abs(ratio) < TINY) | (y[at] < TINY)) & (dy[at] != 0)
        shares[at] = 0 if y[at] == 0 else np.inf if lost else ratio
