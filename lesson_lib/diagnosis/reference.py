"""What a spec should give. The NumPy backend compiles nothing, and is quick on small arrays."""

from collections.abc import Iterator, Sequence

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.dispatch import DispatchPool


def right_y(x: Array, spec: PoolSpec) -> Array:
    return DispatchPool(spec, "numpy").forward(x, training=False)


def right_dx(x: Array, dy: Array, spec: PoolSpec) -> Array:
    layer = DispatchPool(spec, "numpy")
    layer.forward(x)
    return layer.backward(dy)


def output_shape(shape: Sequence[int], spec: PoolSpec) -> tuple[int, ...] | None:
    """The shape of y, or None if the spec does not fit an x of this shape."""
    try:
        return spec.output_shape(shape)
    except ValueError:
        return None


def fillings(*shape: int) -> Iterator[Array]:
    """Four arrays, the easiest to read first: peaked, negative, full of ties, and fractional."""
    random = np.random.RandomState(shape)  # unlike default_rng, the same in every NumPy version
    count = int(np.prod(shape))
    peaked = random.permutation(count).reshape(shape) + 1.0
    peaked[tuple(side // 2 for side in shape)] = count + 1  # where windows overlap first
    yield peaked
    yield -1.0 - random.permutation(count).reshape(shape)
    yield random.choice([-1.0, 0.0, 2.0, 2.0], shape)
    yield random.randint(-10, 10, shape) / 2 + 0.25


def hard_maxima(*shape: int, infinite: bool = True) -> Iterator[Array]:
    """Arrays that are all equal, nearly equal, or below any stand-in for minus infinity."""
    peaked, negative, *_ = fillings(*shape)
    yield np.zeros(shape)
    yield 1000 + peaked / 1024
    yield -3e38 * (1 + negative / (4 * negative.size))  # near the lowest float32
    if infinite:
        yield np.full(shape, -np.inf)
