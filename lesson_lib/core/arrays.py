"""Input checking, and the way from a user's array to (batch, channels, height, width) and back."""

import sys
import warnings
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
LIKE_Y = "Give it the shape of y,"
VOLUME_CURE = (
    "For 3-D pooling, use two 2-D poolings: pool each frame, then pool along the depth. "
    "Lesson 17 shows how."
)


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as an array of real numbers in this machine's byte order."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is ragged. Give every row the same length. ({error})") from None
    except RuntimeError as error:  # a tensor that tracks gradients; its own message has the cure
        raise TypeError(f"{name} cannot be read as an array. {error}") from None
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        held = "text" if array.dtype.kind in "SUT" else f"{array.dtype} values"
        raise TypeError(f"{name} holds {held}. Use bools, integers or floats of up to 64 bits.")
    if _has_masked_cells(values, array.ndim):
        raise ValueError(
            f"{name} has masked cells, and pooling would ignore the mask. For a max, pool "
            f"{name}.astype(float).filled(-np.inf). For an average of the other cells, pool "
            f"{name}.filled(0), and divide that by the pooled ~{name}.mask."
        )
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def as_shaped(values: ArrayLike, name: str, shape: Shape, cure: str = LIKE_Y) -> Array:
    """`as_numbers`, for an array whose shape is already settled."""
    array = as_numbers(values, name)
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}. {cure} {shape}.")
    return array


def _has_masked_cells(values: Any, ndim: int) -> bool:
    if isinstance(values, list | tuple):
        return ndim > 1 and any(_has_masked_cells(item, ndim - 1) for item in values)
    return type(values) is not np.ndarray and np.ma.is_masked(values)


def warn(message: str) -> None:
    """Warn, and point at the line that called the library."""
    level = 1
    while sys._getframe(level).f_globals.get("__name__", "").startswith("lesson_lib."):
        level += 1
    warnings.warn(message, stacklevel=level + 1)


def nchw_shape(shape: Sequence[int], layout: str) -> Shape:
    """Read a shape of 2, 3 or 4 axes as (batch, channels, height, width)."""
    if not np.iterable(shape) or not all(isinstance(n, Integral) and n >= 0 for n in shape):
        raise ValueError(f"{shape!r} is not a shape. Use whole numbers, such as x.shape.")
    sizes = tuple(map(int, shape))
    if not 2 <= len(sizes) <= 4:
        axes = ", ".join(layout)
        signal_cure = "Write a one-dimensional signal as a single row, or use pool1d."
        cure = VOLUME_CURE if len(sizes) > 4 else signal_cure
        raise ValueError(
            f"x has shape {sizes}, and pooling needs 2, 3 or 4 axes: (H, W), ({axes[3:]}) or "
            f"({axes}). {cure}"
        )
    if layout == "NHWC" and len(sizes) > 2:
        sizes = (*sizes[:-3], sizes[-1], *sizes[-3:-1])
    if 0 in sizes[-2:]:
        raise ValueError(f"x has shape {tuple(shape)}. Give it at least one row and one column.")
    return (1,) * (4 - len(sizes)) + sizes


def shape_like(nchw: Shape, ndim: int, layout: str) -> Shape:
    """Undo `nchw_shape`."""
    batch, channels, height, width = nchw
    return ((batch, height, width, channels) if layout == "NHWC" and ndim > 2 else nchw)[-ndim:]


def to_nchw(array: Array, layout: str) -> Array:
    """View an array of 2, 3 or 4 axes as (batch, channels, height, width)."""
    batch = array[(np.newaxis,) * (4 - array.ndim)]
    return batch.transpose(0, 3, 1, 2) if layout == "NHWC" and array.ndim > 2 else batch


def from_nchw(batch: Array, ndim: int, layout: str, dtype: np.dtype) -> Array:
    """Undo `to_nchw`, and return a contiguous array of `dtype`."""
    if layout == "NHWC" and ndim > 2:
        batch = batch.transpose(0, 2, 3, 1)
    return np.ascontiguousarray(batch[(0,) * (4 - ndim)], dtype)


def to_planes(batch: Array) -> Array:
    """Merge the batch and channel axes: pooling treats every plane alike."""
    return np.ascontiguousarray(batch).reshape(-1, *batch.shape[2:])


def float_type(dtype: np.dtype) -> np.dtype:
    return dtype if dtype.kind == "f" else np.dtype(np.float64)


def result_type(dtype: np.dtype, mode: str) -> np.dtype:
    """Max only picks among its inputs, so it alone can keep integers."""
    return dtype if mode == "max" else float_type(dtype)


def kernel_type(dtype: np.dtype) -> np.dtype:
    """The type to compute in: Numba has no float16, and no arithmetic on bools."""
    return np.dtype({"e": np.float32, "?": np.uint8}.get(dtype.char, dtype))
