"""Unpooling: put each maximum back where it was found."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core import fields
from lesson_lib.core.arrays import Array, as_numbers, as_shaped, from_nchw, nchw_shape, to_nchw
from lesson_lib.core.layouts import ASSUMED_NCHW, check_layout
from lesson_lib.core.limits import check_limit


def unpool(
    y: ArrayLike, indices: ArrayLike, shape: Sequence[int], layout: str = ASSUMED_NCHW
) -> Array:
    """Return zeros of x's `shape`, with each value of y at its index. An index of -1 is dropped.

    This assigns where a backward pass adds: a cell that won twice gets the later value, once.

    >>> unpool([[9, 9]], [[1, 1]], (1, 3))
    array([[0, 9, 0]])
    """
    if indices is None:
        raise TypeError("indices is None. Take it from a max layer, after a training forward.")
    y = as_numbers(y, "y")
    layout = fields.layout(layout)
    indices = as_shaped(indices, "indices", y.shape)
    batch, channels, height, width = nchw_shape(shape, layout)
    check_layout(shape, layout)
    if len(shape) != y.ndim or nchw_shape(y.shape, layout)[:2] != (batch, channels):
        raise ValueError(
            f"a y of shape {y.shape} cannot come from an x of shape {tuple(shape)} in {layout}. "
            "Pass x.shape, and the layout that was pooled."
        )
    _check_indices(indices, height * width)
    check_limit("result_cells", batch * channels * height * width, "x", "Use a smaller shape")
    values = to_nchw(y, layout)
    cells = np.ascontiguousarray(to_nchw(indices, layout))  # NumPy assigns in the order of memory
    # Each plane is one flat row. An index of -1 lands in a spare cell at its end, which is cut off.
    planes = np.zeros((batch, channels, 1, height * width + 1), y.dtype)
    np.put_along_axis(planes, cells, values, axis=3)
    x = planes[..., :-1].reshape(batch, channels, height, width)
    return from_nchw(x, y.ndim, layout, y.dtype)


def _check_indices(indices: Array, cells: int) -> None:
    cure = f"Use integers from -1 to {cells - 1}, such as layer.indices."
    if indices.dtype.kind not in "iu":
        raise TypeError(f"indices holds {indices.dtype} values. {cure}")
    if (outside := indices[(indices < -1) | (indices >= cells)]).size:
        if outside[0] > 0:
            cure += f" ONNX counts over the whole array: use indices % (H * W), here % {cells}."
        raise ValueError(f"index {outside[0]} is outside a plane of {cells} cells. {cure}")
