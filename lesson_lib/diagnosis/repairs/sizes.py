"""How many cells a value has, and how many a call would make, before it makes them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def cells_in(value: object) -> int:
    """A long integer counts too. The rows of a list are taken to be as large as its first."""
    if isinstance(value, int):
        return value.bit_length() // 8
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, list | tuple) and value:
        return len(value) * max(1, cells_in(value[0]))
    if isinstance(value, str | range | set | dict):
        return len(value)
    return 0


def of_repetition(left: object, right: object) -> int:
    """For `left * right`. Only a repeated list, tuple or text can be far larger than its parts."""
    for items, count in (left, right), (right, left):
        if isinstance(items, list | tuple | str) and isinstance(count, int | np.integer):
            return cells_in(items) * int(count)
    return 0


def of_power(base: object, exponent: object, *_: object) -> int:
    if isinstance(base, int) and isinstance(exponent, int):
        return base.bit_length() * exponent // 8
    return 0


def of_shift(left: object, right: object) -> int:
    return right // 8 if isinstance(right, int) else 0


# The functions below name their parameters as NumPy does, so they take the same keywords.


def of_shape(shape: ArrayLike, *_: object, **__: object) -> float:
    return math.prod(max(1, abs(side)) for side in np.ravel(shape).tolist())


def of_sides(*sides: ArrayLike) -> float:
    return math.prod(of_shape(side) for side in sides)


def of_new_shape(array: object, *others: Any, shape: ArrayLike = (), **_: object) -> float:
    """For `broadcast_to` and `zeros_like`, whose shape may be any later argument."""
    shapes = [other for other in others if isinstance(other, tuple | list)]
    return max(of_shape(each) for each in [shape, *shapes])


def of_square(N: int, M: int | None = None, *_: object, **__: object) -> float:
    return N * (M or N)


def of_arange(start: float, stop: float = 0, step: float = 1, **_: object) -> float:
    return abs((stop - start) / step)


def of_linspace(start: object, stop: object, num: int = 50, *_: object, **__: object) -> float:
    return num * max(1, cells_in(start), cells_in(stop))


def of_padding(array: ArrayLike, pad_width: ArrayLike, *_: object, **__: object) -> float:
    widest = float(np.max(pad_width))
    shape = np.shape(array)
    widths = np.broadcast_to(pad_width, (len(shape), 2)).sum(axis=1)
    return max(widest, of_shape(widths + shape))


def of_repeats(a: ArrayLike, repeats: ArrayLike, *_: object, **__: object) -> float:
    return np.size(a) * float(np.max(repeats))


def of_tiles(A: ArrayLike, reps: ArrayLike) -> float:
    return np.size(A) * of_shape(reps)


def of_all_pairs(a: ArrayLike, b: ArrayLike, *_: object, **__: object) -> float:
    return np.size(a) * np.size(b)


def of_bins(x: ArrayLike, weights: object = None, minlength: int = 0) -> float:
    return max(float(np.max(x, initial=0)), minlength)


def of_largest_number(*values: object, **named: object) -> float:
    """For a function such as `PoolSpec`, in which any whole number can be a size."""
    largest = 0.0
    for value in (*values, *named.values()):
        if isinstance(value, tuple | list):
            largest = max(largest, of_largest_number(*value))
        elif isinstance(value, int | np.integer):
            largest = max(largest, abs(int(value)))
    return largest


def of_digits(number: object, ndigits: object = 0, **_: object) -> float:
    return of_largest_number(ndigits)


def of_spec(*values: object, **named: object) -> float:
    return of_largest_number(*values, **named) ** 2


# Each allowed function that takes a size, by name.
CELLS_MADE_BY: dict[str, Callable[..., float]] = {
    **dict.fromkeys(["zeros", "ones", "empty", "full", "ndarray", "indices"], of_shape),
    **dict.fromkeys(["zeros_like", "ones_like", "empty_like", "full_like"], of_new_shape),
    "broadcast_to": of_new_shape,
    "ndindex": of_sides,
    "eye": of_square,
    "arange": of_arange,
    "linspace": of_linspace,
    "pad": of_padding,
    "repeat": of_repeats,
    "tile": of_tiles,
    "kron": of_all_pairs,
    "outer": of_all_pairs,
    "bincount": of_bins,
    "pow": of_power,
    "round": of_digits,
    "split": of_largest_number,
    "product": of_largest_number,
    "PoolSpec": of_spec,
}
