"""How a shape passes through a layer, or why it is unknown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from lesson_lib.core.spec import PoolSpec

Shape = tuple[int | None, ...]  # None for a length that the model leaves open


@dataclass(frozen=True)
class Unknown:
    """Takes the place of a shape, and carries the reason on to the layers after it."""

    why: str

    def __bool__(self) -> Literal[False]:
        return False


MaybeShape = Shape | Unknown
NO_INPUT = Unknown("the model does not state its input's shape. Give an input shape.")


def followed(name: str, shape: Callable[[], MaybeShape | None]) -> MaybeShape:
    """The shape after a layer. `shape` returns None if it has no rule for that kind of layer."""
    try:
        after = shape()
    except (ValueError, TypeError) as error:
        return Unknown(f"at layer {name}, {error}")
    return not_followed(name) if after is None else after


def not_followed(name: str) -> Unknown:
    return Unknown(f"lesson_lib cannot compute the shape after layer {name}.")


def channel_axis(layout: str) -> int:
    return -1 if layout == "NHWC" else 1


def pooled_axes(spec: PoolSpec, ndim: int, is_signal: bool) -> range:
    """The one or two axes that the windows move along. It is empty if there are too few axes."""
    stop = ndim - 1 if spec.layout == "NHWC" else ndim
    start = stop - 1 if is_signal else stop - 2
    return range(start, stop) if start >= 0 else range(0)


def shape_after(
    spec: PoolSpec, shape: MaybeShape, is_signal: bool = False, channels: int | None = None
) -> MaybeShape:
    """The shape that a pooling gives, or a convolution with these windows and `channels`."""
    if isinstance(shape, Unknown):
        return shape
    axes = pooled_axes(spec, len(shape), is_signal)
    if not axes:
        raise ValueError(f"the input {shape} has too few axes. Count the batch too.")
    stand_in = 4096  # for an open length, whose result is then left open too
    height = 1 if is_signal else shape[axes[0]] or stand_in
    width = shape[axes[-1]] or stand_in
    counts = spec.output_shape((height, width))
    after = list(shape)
    sides = [1] if is_signal else [0, 1]  # a signal is one row, so only its columns are pooled
    for side, axis in zip(sides, axes, strict=True):
        if shape[axis]:
            after[axis] = counts[side]
        elif spec.output_size:
            after[axis] = spec.output_size[side]
    if channels:
        after[channel_axis(spec.layout)] = channels
    return tuple(after)


def joined(shapes: list[MaybeShape], axis: int) -> MaybeShape:
    """The shape of a concatenation."""
    known = []
    for shape in shapes:
        if not shape:
            return shape
        known.append(shape)
    lengths = [shape[axis] or 0 for shape in known]
    result = list(known[0])
    result[axis] = sum(lengths) if all(lengths) else None
    return tuple(result)
