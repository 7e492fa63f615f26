"""Small planes at stride 1: treat the whole plane as one long row.

Setting up for a row of 20 cells takes longer than pooling it. Laid flat, a cell's neighbours are
1 and `width` away wherever it is, so each pass is a single loop, and a mask hides the taps that
wrap around into another row. The window is centred on its output. It gives up at an infinity.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from lesson_lib.backends.tuned import simd
from lesson_lib.backends.tuned.reductions import MAX, combine
from lesson_lib.backends.tuned.simd import LANES, counting_from, load, repeated, store, where
from lesson_lib.backends.tuned.variants import specialised
from lesson_lib.core.arrays import Array
from lesson_lib.jit import inlined


@specialised
def flat(mode: int, size: int, training: int) -> Callable[..., None]:
    """In training, max fills `winners`; the average divides first, which is its backward pass."""
    half = size // 2
    with_winners = mode == MAX and training
    divide_first = mode != MAX and training
    divide_last = mode != MAX and not training

    def pool(
        first: int, stop: int, x: Array, y: Array, spoilt: Array, winners: Array, divisors: Array
    ) -> None:
        cells = len(divisors)
        last = len(divisors) - LANES
        width = len(divisors) // spoilt.shape[1]
        padding = x.dtype.type(-np.inf if mode == MAX else 0)
        plane = np.zeros(cells + size, x.dtype)
        lines = np.full(cells + size * width, padding)
        places = np.zeros(len(lines), np.int32)
        columns = (np.arange(cells) % width).astype(np.int32)
        for sample in range(first, stop):
            origin = sample * cells
            checksum = repeated(x.dtype.type(0))
            for start in range(0, cells, LANES):
                at = min(start, last)
                value = load(x, origin + at)
                store(plane, half + at, value / load(divisors, at) if divide_first else value)
                checksum += value * 0
            for start in range(0, cells, LANES):
                at = min(start, last)
                simd.prefetch(x, origin + cells + at)
                simd.prefetch(y, origin + at)
                total, winner = along_row(mode, size, plane, at, load(columns, at), width, padding)
                store(lines, half * width + at, total)
                if with_winners:
                    store(places, half * width + at, winner)
            for start in range(0, cells, LANES):
                at = min(start, last)
                total, winner = along_column(mode, size, lines, places, at, width)
                store(y, origin + at, total / load(divisors, at) if divide_last else total)
                if with_winners:
                    store(winners, origin + at, winner)
                elif mode != MAX:
                    checksum += total * 0
            if simd.has_nan(checksum):
                spoilt[sample] = True

    return pool


@inlined
def along_row(
    mode: int, size: int, plane: Array, at: int, column: Any, width: int, padding: float
) -> Any:
    total, winner = repeated(padding), counting_from(0)
    for tap in range(size):
        value = load(plane, at + tap)
        offset = tap - size // 2
        if offset < 0:
            value = where(column > -offset - 1, value, padding)
        elif offset > 0:
            value = where(repeated(np.int32(width - offset)) > column, value, padding)
        winner = where(value > total, counting_from(offset), winner)
        total = combine(mode, total, value) if tap else value
    return total, winner + at


@inlined
def along_column(mode: int, size: int, lines: Array, places: Array, at: int, width: int) -> Any:
    total, winner = load(lines, at), load(places, at)
    for tap in range(1, size):
        value = load(lines, at + tap * width)
        winner = where(value > total, load(places, at + tap * width), winner)
        total = combine(mode, total, value)
    return total, winner
