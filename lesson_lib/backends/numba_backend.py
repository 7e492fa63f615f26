"""The `numba` backend: a tuned kernel where one fits and pays, and otherwise one for any window.

Kernels see (samples, height, width, channels); an NCHW batch is many samples of one channel.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.backends import any_window
from lesson_lib.backends.any_window import Todo
from lesson_lib.backends.payoff import TUNED_FROM, tuning_pays
from lesson_lib.core.arrays import Array, result_type
from lesson_lib.core.geometry import Windows
from lesson_lib.core.rules import needs_x
from lesson_lib.jit import HAS_COMPILER, SCALAR_COST, copy_in_threads, in_parts, in_threads

if HAS_COMPILER:  # vector instructions have no meaning in plain Python
    from lesson_lib.backends.tuned import choice

NO_WINNERS: Array = np.empty((0, 0, 0, 0), np.int32)  # None would need kernels of its own


class Kept(NamedTuple):
    winners: Array  # max only, shaped like y: positions in the flattened sample
    x: Any  # as samples, and only where the gradient depends on more than who won
    y: Any = None  # p-norm only, as samples: its slope depends on x / y


class NumbaBackend:
    def forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Kept]:
        spec, samples = windows.spec, to_samples(x, windows)
        y, winners = pool_samples(samples, windows, training and spec.mode == "max")
        winners = from_samples(winners, x, windows) if winners is not NO_WINNERS else winners
        kept_x = copy_in_threads(samples) if training and needs_x(spec) else None
        kept_y = copy_in_threads(y) if training and spec.mode == "pnorm" else None
        return from_samples(y, x, windows), Kept(winners, kept_x, kept_y)

    def backward(self, dy: Array, kept: Kept, windows: Windows) -> Array:
        spec, samples = windows.spec, to_samples(dy, windows)
        dx = np.empty((len(samples), *windows.input_shape, samples.shape[3]), dy.dtype)
        if spec.mode == "max":
            source = kept.x if needs_x(spec) else to_samples(kept.winners, windows)
            backward_any_window(samples, dx, source, windows)
        elif spec.mode == "pnorm":
            backward_of_sum(samples, dx, kept.x, kept.y, windows)
        else:  # an average never reads x or y, but its kernels take them
            backward_of_sum(samples, dx, samples, samples, windows)
        return from_samples(dx, dy, windows)

    def indices(self, kept: Kept, windows: Windows) -> Array:
        channels = kept.winners.shape[1] if windows.spec.layout == "NHWC" else 1
        return kept.winners // max(channels, 1)  # -1 stays -1


def pool_samples(x: Array, windows: Windows, find_winners: bool) -> tuple[Array, Array]:
    """Return y and the winners, for a contiguous x of (samples, height, width, channels)."""
    (samples, height, width, channels), dtype = x.shape, result_type(x.dtype, windows.spec.mode)
    y, winners = np.empty((samples, *windows.output_shape, channels), dtype), NO_WINNERS
    if find_winners:
        winners = np.empty(y.shape, np.int32 if height * width * channels < 2**31 else np.int64)
    is_tuned = HAS_COMPILER and tuning_pays(x, y, windows)
    spoilt = choice.forward(x, y, winners, windows) if is_tuned else None
    if spoilt is None:
        todo = np.arange(samples * y.shape[1]), np.arange(channels)
        forward_any_window(todo, x, y, winners, windows)
    elif len(lines := spoilt.ravel().nonzero()[0]):
        forward_any_window((lines, spoilt_channels(lines, x, y, windows)), x, y, winners, windows)
    return y, winners


def spoilt_channels(lines: Array, x: Array, y: Array, windows: Windows) -> Array:
    """A tuned sum is wrong only where it is not finite, and a max only where it met a NaN."""
    (_, height, width, channels), down = x.shape, windows.rows.spans
    if channels < SCALAR_COST:  # too few to be worth the search
        return np.arange(channels)
    if windows.spec.mode != "max":
        wrong = ~np.isfinite(y.reshape(-1, *y.shape[2:])[lines])
    else:
        samples, i = np.divmod(lines, len(down))
        top, bottom = (samples * height + down[end][i] for end in ("first", "stop"))
        wrong = np.isnan(x.reshape(-1, width, channels)[top.min() : bottom.max()])
    return np.flatnonzero(wrong.any(axis=(0, 1)))


def forward_any_window(todo: Todo, x: Array, y: Array, winners: Array, windows: Windows) -> None:
    spec, (down, across), (lines, channels) = windows.spec, windows.spans, todo

    def run(first: int, stop: int) -> None:
        work = (lines[first:stop], channels), x, y, down, across
        if spec.mode == "max":
            any_window.max_forward(*work, spec.border == "zero", winners)
        elif spec.mode == "avg":
            any_window.average_forward(*work)
        else:
            any_window.pnorm_forward(*work, spec.p)

    cells = len(lines) * len(channels) * math.prod(windows.input_shape) // len(down)
    in_parts(run, len(lines), SCALAR_COST * cells)


def backward_of_sum(dy: Array, dx: Array, x: Array, y: Array, windows: Windows) -> None:
    is_tuned = HAS_COMPILER and tuning_pays(dx, dy, windows)
    spoilt = choice.backward(dy, dx, x, y, windows) if is_tuned else None
    if spoilt is None:
        backward_any_window(dy, dx, x, windows)
    elif spoilt.any():
        channels = ~np.isfinite(dx[spoilt]).all(axis=(0, 1))
        n, c = np.outer(spoilt.any(axis=1), channels).nonzero()
        dy, planes, x = (np.ascontiguousarray(a[n, :, :, c, None]) for a in (dy, dx, x))
        backward_any_window(dy, planes, x, windows)
        dx[n, :, :, c, None] = planes


def backward_any_window(dy: Array, dx: Array, kept: Array, windows: Windows) -> None:
    """`kept` is x if the gradient needs it, and otherwise a max's winners."""
    spec, spans = windows.spec, windows.spans
    if spec.mode == "avg":
        in_threads(any_window.average_backward, [dy, dx], *spans)
    elif spec.mode == "pnorm":
        in_threads(any_window.pnorm_backward, [dy, dx, kept], *spans, spec.p)
    elif spec.ties == "split":
        in_threads(any_window.split_backward, [dy, dx, kept], *spans, spec.border == "zero")
    else:
        flat = [a.reshape(len(a), math.prod(a.shape[1:])) for a in (dy, dx, kept)]
        in_threads(any_window.route_to_winners, flat, spans[0], math.prod(dx.shape[2:]))


def convert(array: Array, dtype: np.dtype) -> Array:
    is_tuned = HAS_COMPILER and array.size >= TUNED_FROM
    return choice.convert(array, dtype) if is_tuned else array.astype(dtype, copy=False)


def to_samples(batch: Array, windows: Windows) -> Array:
    """Undo the layer's view of an NHWC array, or give each NCHW plane an axis of one channel."""
    if windows.spec.layout == "NHWC":
        return np.ascontiguousarray(batch.transpose(0, 2, 3, 1))
    return np.ascontiguousarray(batch).reshape(-1, *batch.shape[2:], 1)


def from_samples(samples: Array, like: Array, windows: Windows) -> Array:
    """Undo `to_samples`, with the batch and channels of `like`."""
    if windows.spec.layout == "NHWC":
        return samples.transpose(0, 3, 1, 2)
    return samples.reshape(*like.shape[:2], *samples.shape[1:3])
