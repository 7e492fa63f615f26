"""The slow yardstick: pooling with Python's own loops, lists and floats."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array, to_planes
from lesson_lib.core.geometry import Windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.layer import Layer

Plane = list[list[float]]


class PythonPool(Layer):
    """A layer to time others against. It takes no care over NaN, or a p-norm's range.

    >>> PythonPool(PoolSpec("max", 2)).forward([[1, 5, 2, 0], [3, 4, 8, 6]])
    array([[5, 8]])
    """

    def __init__(self, spec: PoolSpec) -> None:
        super().__init__(spec)
        if spec.mode == "max" and (spec.border, spec.ties) != ("skip", "first"):
            raise ValueError(f"PythonPool cannot do {spec!r}. Use border='skip' and ties='first'.")

    def _forward(self, x: Array, windows: Windows, training: bool) -> tuple[Array, Any]:
        planes = to_planes(x).tolist()
        places = list(places_of(windows))
        reduce = {"max": largest, "avg": average, "pnorm": norm}[self.spec.mode]
        y = [[reduce(plane, *place) for place in places] for plane in planes]
        return np.array(y).reshape(*x.shape[:2], *windows.output_shape), (planes, y, places)

    def _backward(self, dy: Array, kept: Any, windows: Windows) -> Array:
        planes, y, places = kept
        height, width = windows.input_shape
        dx = [[[0.0] * width for _ in range(height)] for _ in planes]
        gradients = dy.reshape(len(planes), len(places)).tolist()
        for plane, d_plane, outputs, d_outputs in zip(planes, dx, y, gradients, strict=True):
            for place, output, d_output in zip(places, outputs, d_outputs, strict=True):
                hand_back(self.spec.mode, plane, d_plane, output, d_output, *place)
        return np.array(dx).reshape(*dy.shape[:2], height, width)

    def _indices(self, kept: Any, windows: Windows) -> Array:
        raise TypeError("PythonPool does not name winners. Use one of FORMULATIONS.")


def places_of(windows: Windows) -> Iterator[tuple[range, range, float]]:
    """Each window's rows and columns, with its divisor or its p."""
    spec, divisors, (height, width) = windows.spec, windows.divisors.tolist(), windows.input_shape
    for i, j, rows, cols in windows:
        number = divisors[i][j] if spec.mode == "avg" else spec.p
        yield range(height)[rows], range(width)[cols], number


def largest(plane: Plane, rows: range, cols: range, _: float) -> float:
    best = -math.inf
    for row in rows:
        for col in cols:
            if plane[row][col] > best:
                best = plane[row][col]
    return best


def average(plane: Plane, rows: range, cols: range, divisor: float) -> float:
    return sum(plane[row][col] for row in rows for col in cols) / divisor


def norm(plane: Plane, rows: range, cols: range, p: float) -> float:
    return sum(abs(plane[row][col]) ** p for row in rows for col in cols) ** (1 / p)


def hand_back(
    mode: str, x: Plane, dx: Plane, y: float, dy: float, rows: range, cols: range, number: float
) -> None:
    """Add one window's gradient to dx."""
    for row in rows:
        for col in cols:
            value = x[row][col]
            if mode == "avg":
                dx[row][col] += dy / number
            elif mode == "pnorm" and value:
                dx[row][col] += dy * math.copysign((abs(value) / y) ** (number - 1), value)
            elif mode == "max" and value == y:
                dx[row][col] += dy
                return
