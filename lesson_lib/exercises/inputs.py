"""Inputs for the checker to try, and the reading of a learner's own example."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.reference import fillings, hard_maxima
from lesson_lib.diagnosis.runs import numbers
from lesson_lib.exercises.exercise import Mistake, Wrong

LONGEST_SIDE, LARGEST_VALUE = 32, 100_000


def planes(sides: Sequence[int]) -> Iterator[Array]:
    """Fillings of every shape, square or not, that the sides can make."""
    for shape in product(sides, repeat=2):
        yield from fillings(*shape)


def planes_for_max(sides: Sequence[int], infinite: bool = False) -> Iterator[Array]:
    """Those planes, and a few on which a maximum is easily missed."""
    yield from planes(sides)
    yield from hard_maxima(sides[0], sides[0], infinite=infinite)
    yield from hard_maxima(sides[0], sides[-1], infinite=infinite)


def gradient(shape: Sequence[int], spec: PoolSpec) -> Array:
    """A dy whose cells all differ, so that each can be followed to where it lands."""
    out = spec.output_shape(shape)
    steps = np.arange(np.prod(out)).reshape(out)
    return np.where(steps % 3 == 2, -0.5, 10.0) * (steps + 1)


def wrong_form(wanted: str, value: Any) -> Wrong:
    return Wrong(Mistake("Not the form asked for", f"Return {wanted}."), {"you gave": value})


def read_planes(value: Any, count: int = 1, least: int = 2, even: bool = False) -> Array:
    """Read one 2-D array, or several of one shape, that are small enough to draw."""
    array, leading = numbers(value), (count,) if count > 1 else ()
    if (
        array is None
        or array.ndim < 2
        or array.shape[:-2] != leading
        or not all(
            side in range(least, LONGEST_SIDE + 1, 2 if even else 1) for side in array.shape[-2:]
        )
        or not (np.abs(array) <= LARGEST_VALUE).all()
    ):
        arrays = f"{count} arrays of one 2-D shape" if leading else "one 2-D array"
        raise wrong_form(
            f"{arrays}, with {'even ' * even}sides of {least} to {LONGEST_SIDE} cells and "
            f"numbers from -{LARGEST_VALUE} to {LARGEST_VALUE}",
            value,
        )
    return array
