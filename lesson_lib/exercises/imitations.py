"""The right results that several lessons share, read from the trace."""

from collections.abc import Callable

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import trace


def by_plane(function: Callable[..., Array], *arrays: Array) -> Array:
    """Apply a function of 2-D arrays to each plane of arrays that have more axes."""
    if arrays[0].ndim == 2:
        return function(*arrays)
    return np.stack([by_plane(function, *parts) for parts in zip(*arrays, strict=True)])


def pooled(x: Array, spec: PoolSpec) -> Array:
    return by_plane(lambda plane: trace(plane, spec).y, x)


def routed(x: Array, dy: Array, spec: PoolSpec) -> Array:
    return by_plane(lambda plane, d_plane: trace(plane, spec, d_plane).dx, x, dy)
