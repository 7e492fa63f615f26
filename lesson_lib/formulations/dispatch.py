"""Backend dispatch: the layer holds a description, and a backend does the work."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.backends import BACKENDS, DEFAULT_BACKEND, Backend
from lesson_lib.backends.numba_backend import NumbaBackend, convert, pool_samples
from lesson_lib.core.arrays import Array, as_numbers, as_shaped
from lesson_lib.core.fields import word
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.layouts import check_layout
from lesson_lib.core.spec import PoolSpec, axis_for, check_spec
from lesson_lib.formulations.layer import Layer

READY_TYPES = frozenset(map(np.dtype, ("float32", "float64", "uint8")))


class DispatchPool(Layer):
    """Pooling by a backend: "numba", "numpy", or any object that fits `Backend`.

    >>> DispatchPool(PoolSpec("max", 2), backend="numpy").forward([[1, 5, 2, 0], [3, 4, 8, 6]])
    array([[5, 8]])
    """

    def __init__(self, spec: PoolSpec, backend: str | Backend = DEFAULT_BACKEND) -> None:
        super().__init__(spec)
        if isinstance(backend, type) or not isinstance(backend, Backend):
            also = " or an object with the methods forward and backward"
            backend = BACKENDS[word("backend", backend, list(BACKENDS), also)]
        self._backend = backend

    @property
    def backend(self) -> Backend:
        return self._backend

    def _forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Any]:
        answer = self.backend.forward(x, windows, training)
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise TypeError("the backend's forward did not return a pair. Use: return y, kept.")
        y, kept = answer
        shape = *x.shape[:2], *windows.output_shape
        return as_shaped(y, "the backend's y", shape, "It should have"), kept

    def _backward(self, dy: Array, kept: Any, windows: Windows) -> Array:
        dx = self.backend.backward(dy, kept, windows)
        shape = *dy.shape[:2], *windows.input_shape
        return as_shaped(dx, "the backend's dx", shape, "It should have")

    def _convert(self, array: Array, dtype: np.dtype) -> Array:
        is_tuned = isinstance(self.backend, NumbaBackend)
        return convert(array, dtype) if is_tuned else super()._convert(array, dtype)

    def _indices(self, kept: Any, windows: Windows) -> Array:
        if not hasattr(self.backend, "indices"):
            raise TypeError("this backend does not name winners. Give it indices(kept, windows).")
        return self.backend.indices(kept, windows)


def pool2d(x: ArrayLike, spec: PoolSpec) -> Array:
    """Pool x, which has 2, 3 or 4 axes, with the fastest backend. Nothing is kept.

    >>> pool2d([[1, 5, 2, 0], [3, 4, 8, 6]], PoolSpec("max", 2))
    array([[5, 8]])
    """
    x = x if type(x) is np.ndarray else as_numbers(x, "x")
    layout = check_spec(spec).layout
    shape = x.shape
    is_ready = x.dtype in READY_TYPES and x.flags.c_contiguous
    if DEFAULT_BACKEND != "numba" or not is_ready:
        return DispatchPool(spec).forward(x, training=False)
    # Nothing to convert, so skip the layer: for a small x it is slower than pooling.
    windows = place_windows(spec, *shape)
    channels_last = layout == "NHWC" and len(shape) > 2
    before, after = (shape[:-3], shape[-1:]) if channels_last else (shape[:-2], ())
    samples, channels = prod(before), prod(after)
    windows.check_result_size(samples * channels)
    y, _ = pool_samples(x.reshape(samples, *windows.input_shape, channels), windows, False)
    return y.reshape(before + windows.output_shape + after)


def pool1d(x: ArrayLike, spec: PoolSpec) -> Array:
    """Pool the length of (L), (C, L) or (N, C, L), by the spec's settings for columns.

    Under layout="NHWC" the channels come last: (L, C) or (N, L, C).

    >>> pool1d([1, 5, 2, 0, 3, 4], PoolSpec("max", 2))
    array([5, 2, 4])
    """
    x = as_numbers(x, "x")
    channels_last = check_spec(spec).layout == "NHWC"
    if not 1 <= x.ndim <= 3:
        shapes = "(L), (L, C) or (N, L, C)" if channels_last else "(L), (C, L) or (N, C, L)"
        raise ValueError(f"x has shape {x.shape}. Give pool1d {shapes}, or use pool2d for images.")
    check_layout(x.shape, spec.layout)
    length_axis = -2 if channels_last and x.ndim > 1 else -1
    _check_length(x.shape, length_axis, spec)
    height_axis = length_axis - 1  # a signal is a plane with one row
    return pool2d(np.expand_dims(x, height_axis), one_row(spec)).squeeze(height_axis)


def _check_length(shape: tuple[int, ...], length_axis: int, spec: PoolSpec) -> None:
    steps = axis_for(spec, 1, shape[length_axis])
    if steps.length == 0:
        raise ValueError(f"x has shape {shape}. Give the signal at least one step.")
    if steps.count < 1:
        raise ValueError(
            f"x of shape {shape} is a signal of length {steps.length}, which is too short for a "
            f"window that spans {steps.extent}. Use pool_size <= {steps.largest_size}, add "
            "padding, or pass a longer signal."
        )


def one_row(spec: PoolSpec) -> PoolSpec:
    """Keep the settings for the columns, and leave the rows alone."""
    if spec.output_size is not None:
        return replace(spec, output_size=(1, spec.output_size[1]))
    return replace(
        spec,
        pool_size=(1, spec.pool_size[1]),
        stride=(1, spec.stride[1]),
        dilation=(1, spec.dilation[1]),
        padding=spec.padding if isinstance(spec.padding, str) else ((0, 0), spec.padding[1]),
    )
