"""The inputs on which `check_pooling` tries a spec: those where poolings go wrong."""

from collections.abc import Iterator
from itertools import product
from math import ceil, prod

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.call_forms import Size
from lesson_lib.diagnosis.reference import fillings, hard_maxima, output_shape
from lesson_lib.diagnosis.runs import Case

LONGEST_SIDE = 256


def plane_sizes(spec: PoolSpec) -> list[Size]:
    """Square and not, odd and even, from one window to several, with and without leftovers."""
    heights = lengths_to_try(spec, axis=0)
    widths = lengths_to_try(spec, axis=1)
    if max(*heights, *widths) > LONGEST_SIDE:
        raise ValueError(
            f"testing {spec!r} needs inputs of {max(heights)}×{max(widths)}, and the limit is "
            f"{LONGEST_SIDE} a side. Test the same code with smaller windows."
        )
    next_widths = widths[1:] + widths[:1]
    wanted = {*zip(heights, widths, strict=True), *zip(heights, next_widths, strict=True)}
    smallest_square = max(heights[0], widths[0])
    wanted |= {(side, side) for side in range(smallest_square, smallest_square + 3)}
    wanted |= {(heights[2], widths[0]), (2, 2), (1, widths[2]), (heights[2], 1)}
    sizes = sorted((size for size in wanted if holds_a_window(spec, size)), key=prod)
    if not sizes:
        spec.output_shape((heights[-1], widths[-1]))  # raises, and says why
    return sizes


def lengths_to_try(spec: PoolSpec, axis: int) -> list[int]:
    if spec.output_size:
        bins = spec.output_size[axis] or 2  # None suits any length
        return [bins, bins + 1, 2 * bins, 2 * bins + 1, 3 * bins + 2, max(1, bins - 1)]
    stride = spec.stride[axis]
    extent = spec.dilation[axis] * (spec.pool_size[axis] - 1) + 1
    whole_strides = (ceil(extent / stride) + 1) * stride
    return [
        extent,
        extent + 1,
        extent + stride,
        whole_strides,
        extent + 2 * stride,
        whole_strides + stride + 1,
    ]


def holds_a_window(spec: PoolSpec, size: tuple[int, ...]) -> bool:
    """Ceil mode allows an input that is smaller than one window, but few libraries do."""
    if min(size) < 1 or output_shape(size, spec) is None:
        return False
    windows = place_windows(spec, *size)
    return all(axis.padded_length >= axis.extent for axis in (windows.rows, windows.cols))


def inputs_for(spec: PoolSpec, sizes: list[Size]) -> Iterator[Array]:
    """Single planes, then several, then the extremes: the plainest failure is the one shown."""
    bins_down, bins_across = (count or 1 for count in spec.output_size or (1, 1))
    # More bins than cells is a rare use, where a fault may show only as an empty window.
    for size in sorted(sizes, key=lambda size: size[0] < bins_down or size[1] < bins_across):
        yield from fillings(1, 1, *size)
    few = sizes[len(sizes) // 2], sizes[-1]
    for planes, size in product([(1, 2), (2, 1), (2, 3)], few):
        peaked, _, tied, _ = fillings(*planes, *size)
        yield from (peaked, tied)
    if spec.mode == "max":
        for size in few:
            yield from hard_maxima(1, 1, *size)


def with_gradient(x: Array, spec: PoolSpec) -> Case:
    """Neighbouring cells of dy differ, so that each can be followed to where it lands."""
    shape = spec.output_shape(x.shape)
    steps = np.arange(prod(shape)).reshape(shape)
    return {"x": x, "dy": np.where(steps % 5 == 4, -0.5, 1.0) * (steps % 23 + 1)}


def smaller_inputs(x: Array, spec: PoolSpec) -> Iterator[Array]:
    """x with one end cut off along one axis, in every way that leaves a whole window."""
    for axis, length in enumerate(x.shape):
        least = 1 if axis < 2 else 2  # a single row makes a poor picture of a window
        for keep in sorted(n for n in {length // 2, length - 2, length - 1} if n >= least):
            for start in 0, length - keep:
                cut = x.take(range(start, start + keep), axis)
                if holds_a_window(spec, cut.shape[2:]):
                    yield cut
