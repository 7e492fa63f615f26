"""The `numpy` backend: one row of windows at a time, in whole-array operations.

It keeps only x, and finds the winners again when the gradient arrives.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows
from lesson_lib.core.limits import check_limit
from lesson_lib.core.rules import padding_cells, padding_wins


class Strip(NamedTuple):
    """One row of windows. A window with fewer real cells than the others repeats some."""

    i: int  # the row of y
    values: Array  # (batch, channels, windows, taps)
    cells: Array  # (windows, taps): each value's row * width + column
    counts: Array  # (windows, taps): False for a repeat


class NumpyBackend:
    @np.errstate(all="ignore")  # NaN and inf are answers here, not accidents
    def forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Array | None]:
        spec, divisors = windows.spec, windows.divisors
        y = np.empty((*x.shape[:2], *windows.output_shape), x.dtype)
        for strip in strips(x, windows):
            if spec.mode == "max":
                y[:, :, strip.i], _ = find_winners(strip, windows)
            elif spec.mode == "avg":
                total = strip.values.sum(-1, np.float64, where=strip.counts)
                y[:, :, strip.i] = total / divisors[strip.i]
            else:
                y[:, :, strip.i], _ = norms_and_slopes(strip, spec.p)
        return y, x.copy() if training else None

    @np.errstate(all="ignore")
    def backward(self, dy: Array, kept: Array, windows: Windows) -> Array:
        spec, divisors = windows.spec, windows.divisors
        dx = np.zeros((*dy.shape[:2], windows.rows.length * windows.cols.length), dy.dtype)
        for strip in strips(kept, windows):
            if spec.mode == "max":
                receives, slopes = max_slopes(strip, windows)
            elif spec.mode == "avg":
                receives, slopes = strip.counts, 1 / divisors[strip.i, :, None]
            else:
                receives = strip.values != 0
                slopes = norms_and_slopes(strip, spec.p)[1]
            # Select, where a product with 0 would leak a NaN in dy to the whole window.
            shares = np.where(receives & strip.counts, slopes * dy[:, :, strip.i, :, None], 0)
            cells: Any = (..., strip.cells)
            np.add.at(dx, cells, shares.astype(dx.dtype))  # += would count a repeated cell once
        return dx.reshape(kept.shape)

    def indices(self, kept: Array, windows: Windows) -> Array:
        return np.stack([find_winners(strip, windows)[1] for strip in strips(kept, windows)], 2)


def strips(x: Array, windows: Windows) -> Iterator[Strip]:
    batch, channels, height, width = x.shape
    down, across = windows.spans
    tall, wide = int(down["inside"].max()), int(across["inside"].max())
    needed = batch * channels * len(across) * tall * wide
    check_limit("matrix_cells", needed, "one row of windows", "Use the 'loops' formulation")
    cols = across["first"][:, None] + np.arange(wide) * windows.cols.dilation
    last = across["stop"][:, None] - 1
    counts = cols <= last
    cols = np.minimum(cols, last)
    flat = x.reshape(batch, channels, height * width)
    for i, span in enumerate(down):
        rows = np.arange(span.first, span.stop, span.step)
        cells = (rows[:, None] * width + cols[:, None, :]).reshape(len(across), -1)
        yield Strip(i, flat[:, :, cells], cells, np.tile(counts, len(rows)))


def find_winners(strip: Strip, windows: Windows) -> tuple[Array, Array]:
    """Return each window's maximum, and its cell: -1 where zero padding won."""
    best = strip.values.max(-1)
    tap = strip.values.argmax(-1)
    if np.isnan(best).any():  # argmax names the first NaN, and the last should win
        tap = np.where(np.isnan(best), -1 - strip.values[..., ::-1].argmax(-1), tap)
    winners = strip.cells[np.arange(len(strip.cells)), tap]
    if windows.spec.border == "skip":
        return best, winners
    rows = windows.rows.spans[strip.i]
    cols = windows.cols.spans.view(np.recarray)
    lost = padding_wins(best, winners // windows.cols.length, rows, cols)
    return np.where(lost, 0, best), np.where(lost, -1, winners)


def max_slopes(strip: Strip, windows: Windows) -> tuple[Array, Any]:
    """Return which taps receive gradient, and what fraction of it."""
    best, winners = find_winners(strip, windows)
    won = strip.cells == winners[..., None]
    if windows.spec.ties == "first":
        return won, 1.0
    tied = (won | (strip.values == best[..., None])) & strip.counts
    zeros = padding_cells(windows.rows.spans[strip.i], windows.cols.spans.view(np.recarray))
    ties = tied.sum(-1) + np.where((windows.spec.border == "zero") & (best == 0), zeros, 0)
    return tied, 1 / ties[..., None]


def norms_and_slopes(strip: Strip, p: float) -> tuple[Array, Array]:
    """Divide each window by its peak first, so that no power overflows or vanishes."""
    sizes = np.abs(strip.values, dtype=np.float64)
    peak = sizes.max(-1, keepdims=True)
    ratios = np.where(sizes == peak, 1, sizes / peak)
    total = (ratios**p).sum(-1, keepdims=True, where=strip.counts)
    slopes = np.sign(strip.values) * ratios ** (p - 1) * total ** (1 / p - 1)
    return (peak * total ** (1 / p))[..., 0], slopes
