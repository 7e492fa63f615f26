"""Numbers for the grids: ready-made ones, and ones that a learner types."""

from collections.abc import Callable
from math import prod

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.files.images import BUNDLED

MOST_TENS = 16
EXAMPLE = [[3, 1, 4, 1, 5], [2, 0, 2, 6, 3], [5, 9, 3, 2, 1], [1, 4, 0, 7, 2], [6, 2, 3, 1, 8]]
# What the photo menu offers, by the words shown. An address names the same values.
PHOTOS = {name: name for name in BUNDLED} | {"feature maps of chelsea": "maps"}


def _random(shape: Shape, low: int, high: int) -> Array:
    return np.random.default_rng(1).integers(low, high, shape, endpoint=True)


def _edge(shape: Shape) -> Array:
    return np.broadcast_to(np.where(np.arange(shape[-1]) < shape[-1] // 2, 1, 9), shape)


def _peak(shape: Shape) -> Array:
    x = np.zeros(shape, int)
    x[..., shape[-2] // 2, shape[-1] // 2] = 9
    return x


# Each takes a (batch, channels, height, width) shape.
PRESETS: dict[str, Callable[[Shape], Array]] = {
    "random": lambda shape: _random(shape, -9, 9),
    "ties": lambda shape: _random(shape, 1, 2),
    "all negative": lambda shape: _random(shape, -9, -1),
    "an edge": _edge,
    "a single peak": _peak,
}


def example_x(height: int, width: int) -> Array:
    """EXAMPLE, cropped or carried on to at most 16×16. Saved addresses rely on these numbers."""
    x = np.random.RandomState(0).randint(10, size=(16, 16))  # the same in every NumPy version
    x[:5, :5] = EXAMPLE
    return x[:height, :width]


def example_dy(shape: Shape, piece: Callable[[Array], Array] = np.asarray) -> Array:
    """10, 20, 30 and so on, so that each can be followed into dx. A large dy has small numbers.

    `piece` slices an array of that shape, and only that much is made.
    """
    if prod(shape) > MOST_TENS:
        return small_numbers(shape, piece)
    return piece(10.0 * np.arange(1, prod(shape) + 1).reshape(shape))


def small_numbers(shape: Shape, piece: Callable[[Array], Array] = np.asarray) -> Array:
    """Each differs from its neighbours. Saved addresses rely on these numbers."""
    pattern = np.array([1.0, 2, -1, 2, 5, 3, -2, 1, 4, 3, 6])
    places = [piece(np.broadcast_to(index, shape)) for index in np.indices(shape, sparse=True)]
    return pattern[np.ravel_multi_index(places, shape) % len(pattern)]


def with_value(array: Array, index: tuple[int, ...], value: float) -> Array:
    """A copy with one cell changed, widened to float64 if its type cannot hold the value."""
    with np.errstate(all="ignore"):
        holds = np.array(value).astype(array.dtype).item() == value
    changed = array.copy() if holds else array.astype(float)
    changed[index] = value
    return changed
