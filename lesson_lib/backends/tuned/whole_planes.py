"""The global average. A sample of x is `cells` pixels in a row, so there are no windows to find."""

import numpy as np

from lesson_lib.backends.tuned import simd
from lesson_lib.backends.tuned.blocks import AHEAD
from lesson_lib.backends.tuned.reductions import SHORT_SUM
from lesson_lib.backends.tuned.simd import LANES, in_type_of, load, prefetch, repeated, store
from lesson_lib.core.arrays import Array
from lesson_lib.jit import kernel

STREAMS = 8  # pixels to read side by side


@kernel
def average_planes(first: int, stop: int, x: Array, y: Array, spoilt: Array, divisor: int) -> None:
    """One channel: a vector of running sums, which is emptied into a float64 total."""
    cells = len(x) // len(y)
    scale = 1 / divisor
    body = (cells - 1) // LANES * LANES
    fresh = simd.counting_from(cells - LANES) > body - 1  # the last vector overlaps the one before
    for n in range(first, stop):
        at, end = n * cells, n * cells + body
        part = in_type_of(y, simd.where(fresh, load(x, at + cells - LANES), 0))
        total = 0.0
        for _ in range(body // (SHORT_SUM * LANES)):
            for _ in range(SHORT_SUM // 2):  # in pairs, so that fewer additions wait for the last
                prefetch(x, at + AHEAD)
                prefetch(x, at + AHEAD + LANES)
                part += in_type_of(y, load(x, at)) + in_type_of(y, load(x, at + LANES))
                at += 2 * LANES
            total += simd.sum_lanes(part)
            part = repeated(y.dtype.type(0))
        while at < end:
            prefetch(x, at + AHEAD)
            part += in_type_of(y, load(x, at))
            at += LANES
        y[np.uintp(n)] = mean = (total + simd.sum_lanes(part)) * scale
        spoilt[np.uintp(n)] = not np.isfinite(mean)


@kernel
def average_pixels(first: int, stop: int, x: Array, y: Array, spoilt: Array, divisor: int) -> None:
    """Many channels: add a few pixels, and add their sum to float64 totals."""
    channels = len(y) // len(spoilt)
    cells = len(x) // len(y)
    zero = repeated(y.dtype.type(0))
    for n in range(first, stop):
        totals = np.zeros(channels + LANES)
        end = (n + 1) * cells
        for top in range(n * cells, end, STREAMS):
            for start in range(0, channels, LANES):
                part = zero
                at = min(start, channels - LANES)
                for pixel in range(top, min(top + STREAMS, end)):
                    if channels < AHEAD:  # the processor follows longer pixels by itself
                        prefetch(x, pixel * channels + at + AHEAD)
                    part += in_type_of(y, load(x, pixel * channels + at))
                store(totals, start, load(totals, start) + in_type_of(totals, part))
        for start in range(0, channels, LANES):
            means = in_type_of(y, load(totals, start) / divisor)
            store(y, n * channels + min(start, channels - LANES), means)
            spoilt[n] |= simd.has_nan(means * 0)


@kernel
def fill(first: int, stop: int, dy: Array, dx: Array, channels: int, divisor: int) -> None:
    """Write runs of dx: a plane of one share, or a pixel with the share of each channel."""
    cells = len(dx) // len(dy)
    scale = 1 / divisor
    run = cells if channels == 1 else channels
    for n in range(first, stop):
        for pixel in range(n * cells * channels, (n + 1) * cells * channels, run):
            for start in range(0, run, LANES):
                at = min(start, run - LANES)
                prefetch(dx, pixel + at + AHEAD)
                share = repeated(dy[np.uintp(n)]) if channels == 1 else load(dy, n * channels + at)
                store(dx, pixel + at, share * scale)
