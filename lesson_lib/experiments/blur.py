"""Pooling on a circle, where a shift loses nothing at the edge, with or without a blur."""

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.dispatch import pool2d

METHODS = ("max", "average", "max-blur")


def circular_pool(x: ArrayLike, method: str) -> Array:
    """Halve a signal, or a (height, width) image, with windows of 2 that wrap around.

    "max-blur" is Zhang's method (ICML 2019): max at stride 1, a 1-2-1 blur, and then the stride.

    >>> circular_pool([0, 0, 1, 1, 0, 0, 1, 1], "max-blur")
    array([0.5, 1. , 0.5, 1. ])
    """
    x = as_numbers(x, "x").astype(float)
    method = word("method", method, METHODS)
    dense = _at_every_position(np.atleast_2d(x), "avg" if method == "average" else "max")
    if method == "max-blur":  # two averages of 2 make a 1-2-1 blur, which the roll centres
        dense = _at_every_position(_at_every_position(dense, "avg"), "avg")
        dense = np.roll(dense, 1, axis=(0, 1))
    return dense[0, ::2] if x.ndim == 1 else dense[::2, ::2]


def shift_change(x: ArrayLike, method: str, shift: int) -> Array:
    """How each output differs after x moves right, beyond moving along by whole strides."""
    moved = circular_pool(np.roll(x, shift, axis=-1), method)
    return moved - np.roll(circular_pool(x, method), shift // 2, axis=-1)


def _at_every_position(plane: Array, mode: str) -> Array:
    return pool2d(np.pad(plane, (0, 1), mode="wrap"), PoolSpec(mode, 2, stride=1))
