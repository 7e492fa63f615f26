"""The `numba` backend: a tuned kernel for a large and usual pooling, and otherwise a general one.

Kernels see (samples, height, width, channels); an NCHW batch is many samples of one channel.
"""

import numpy as np

from lesson_lib.backends.general import calls as general
from lesson_lib.backends.general.calls import NOTHING, Kept
from lesson_lib.core.arrays import Array, result_type
from lesson_lib.core.geometry import Windows
from lesson_lib.core.rules import needs_x
from lesson_lib.jit import HAS_COMPILER, copy_in_threads

if HAS_COMPILER:  # vector instructions have no meaning in plain Python
    from lesson_lib.backends.tuned import choice as tuned
    from lesson_lib.backends.tuned import halves


class NumbaBackend:
    def forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Kept]:
        samples = to_samples(x, windows)
        y, winners = pool_samples(samples, windows, training and windows.spec.mode == "max")
        if winners is not NOTHING:
            winners = from_samples(winners, x, windows)
        kept = Kept(winners, NOTHING, NOTHING)
        if training and needs_x(windows.spec):
            kept = Kept(winners, copy_in_threads(samples), copy_in_threads(y))
        return from_samples(y, x, windows), kept

    def backward(self, dy: Array, kept: Kept, windows: Windows) -> Array:
        if windows.spec.mode == "max":
            kept = kept._replace(winners=to_samples(kept.winners, windows))
        samples = to_samples(dy, windows)
        dx = np.empty((len(samples), *windows.input_shape, samples.shape[3]), dy.dtype)
        is_done = HAS_COMPILER and tuned.backward(samples, dx, kept.x, kept.y, windows)
        if dx.size and not is_done:
            general.backward(samples, dx, kept, windows)
        return from_samples(dx, dy, windows)

    def indices(self, kept: Kept, windows: Windows) -> Array:
        channels = kept.winners.shape[1] if windows.spec.layout == "NHWC" else 1
        return kept.winners // max(channels, 1)  # -1 stays -1


def pool_samples(x: Array, windows: Windows, find_winners: bool) -> tuple[Array, Array]:
    """Return y and the winners, for a contiguous x of (samples, height, width, channels)."""
    samples, height, width, channels = x.shape
    spec = windows.spec
    y = np.empty((samples, *windows.output_shape, channels), result_type(x.dtype, spec.mode))
    winners = NOTHING
    if find_winners:
        winners = np.empty(y.shape, np.int32 if height * width * channels < 2**31 else np.int64)
    if y.size == 0:
        return y, winners
    spoilt = tuned.forward(x, y, winners, windows) if HAS_COMPILER else None
    todo = np.arange(samples * y.shape[1]) if spoilt is None else np.flatnonzero(spoilt)
    if len(todo):
        general.forward(todo, x, y, winners, windows)
    if spec.mode == "max" and spec.border == "zero":
        general.add_zero_border(y, winners, windows)
    return y, winners


def convert(array: Array, dtype: np.dtype) -> Array:
    return halves.convert(array, dtype) if HAS_COMPILER else array.astype(dtype, copy=False)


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
