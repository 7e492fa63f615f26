"""Layers one after another: what a deep unit can see, and what its gradient really reaches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations import FORMULATIONS


class Field(NamedTuple):
    """Along the rows, unit i sees `size` input cells, starting at i * stride - padding."""

    size: int = 1
    stride: int = 1
    padding: int = 0


def conv(size: int, stride: int = 1, padding: int | str = "same") -> PoolSpec:
    """A stand-in for a convolution: the same windows, with equal weights."""
    return PoolSpec("avg", size, stride, padding, divisor="window")


def receptive_fields(specs: Sequence[PoolSpec], side: int) -> list[Field]:
    """The field of a unit after each layer, for a square input of `side` cells.

    >>> receptive_fields([conv(3), PoolSpec("max", 2), conv(3)], 32)[-1]
    Field(size=8, stride=2, padding=3)
    """
    fields = [Field()]
    shape = side, side
    for spec in specs:
        if spec.output_size is not None:
            raise ValueError(f"{spec!r} has no single window size. Use pool_size and stride.")
        placed = place_windows(spec, *shape)
        rows = placed.rows
        last = fields[-1]
        fields.append(
            Field(
                size=last.size + (rows.extent - 1) * last.stride,
                stride=last.stride * rows.stride,
                padding=last.padding + rows.before * last.stride,
            )
        )
        shape = placed.output_shape
    return fields[1:]


def follow_gradient(
    x: ArrayLike, specs: Sequence[PoolSpec], unit: tuple[int, int]
) -> tuple[list[Array], list[Array]]:
    """Send a gradient of 1 back from one unit of the last layer, over a (height, width) x.

    Returns the values and the gradients at every level, the input's first.

    >>> values, gradients = follow_gradient([[1, 5], [3, 4]], [PoolSpec("max", 2)], (0, 0))
    >>> gradients[0]
    array([[0., 1.],
           [0., 0.]])
    """
    layers = [FORMULATIONS["dispatch"](spec, backend="numpy") for spec in specs]
    values = [as_numbers(x, "x").astype(float)]
    for layer in layers:
        values.append(layer.forward(values[-1]))
    gradients = [np.zeros(values[-1].shape)]
    gradients[0][unit] = 1
    for layer in reversed(layers):
        gradients.insert(0, layer.backward(gradients[0]))
    return values, gradients
