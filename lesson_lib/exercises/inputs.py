"""Inputs for the checker to try, and the reading of a learner's own example."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.reference import fillings, hard_maxima
from lesson_lib.diagnosis.runs import numbers
from lesson_lib.exercises.exercise import Mistake, Wrong

LONGEST_SIDE = 32
LARGEST_VALUE = 100_000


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


def wrong_form(wanted: str, value: object) -> Wrong:
    return Wrong(Mistake("Not the form asked for", f"Return {wanted}."), {"you gave": value})


def read_planes(value: object, count: int = 1, least: int = 2, even: bool = False) -> Array:
    """Read one 2-D array, or several of one shape, that are small enough to draw."""
    array = numbers(value)
    leading = (count,) if count > 1 else ()
    allowed_sides = range(least, LONGEST_SIDE + 1, 2 if even else 1)
    if array is not None and array.ndim >= 2 and array.shape[:-2] == leading:
        has_allowed_sides = all(side in allowed_sides for side in array.shape[-2:])
        if has_allowed_sides and (np.abs(array) <= LARGEST_VALUE).all():
            return array
    arrays = f"{count} arrays of one 2-D shape" if leading else "one 2-D array"
    sides = "even sides" if even else "sides"
    raise wrong_form(
        f"{arrays}, with {sides} of {least} to {LONGEST_SIDE} cells and "
        f"numbers from -{LARGEST_VALUE} to {LARGEST_VALUE}",
        value,
    )
