"""From measured windows to a spec: list the specs that could fit, and test them on samples."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Axis
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.reference import output_shape, right_y
from lesson_lib.diagnosis.runs import agree

Ends = tuple[int, int]  # the padding before and after one axis


class Sample(NamedTuple):
    """An input and the code's result, both as (batch, channels, height, width)."""

    x: Array
    y: Array


class Unidentified(Exception):
    """One attempt has failed. `stage` is higher the further it got."""

    def __init__(self, stage: int, sentence: str) -> None:
        self.stage = stage
        self.sentence = sentence


def sliding_axis(reads: list[list[int]], length: int) -> Axis | None:
    """The size, stride, dilation and padding before, from the cells that each output reads."""
    size = max(len(cells) for cells in reads)
    for index, (one, following) in enumerate(pairwise(reads)):
        if not 0 < size == len(one) == len(following):
            continue  # two whole windows side by side are needed
        stride = following[0] - one[0]
        dilation = one[1] - one[0] if size > 1 else 1
        before = index * stride - one[0]
        if stride > 0 and before >= 0:
            axis = Axis(length, size, stride, dilation, before)
            if reads == [cells_read(axis, output) for output in range(len(reads))]:
                return axis
    return None


def cells_read(axis: Axis, output: int) -> list[int]:
    start = output * axis.stride - axis.before
    taps = range(start, start + axis.extent, axis.dilation)
    return [tap for tap in taps if 0 <= tap < axis.length]


def sliding_specs(rows: Axis, cols: Axis, samples: list[Sample]) -> list[PoolSpec]:
    """Every padding and rounding that gives the shapes seen, the most usual first."""
    window = PoolSpec(
        "max",
        pool_size=(rows.size, cols.size),
        stride=(rows.stride, cols.stride),
        dilation=(rows.dilation, cols.dilation),
    )
    heights = {x.shape[2]: y.shape[2] for x, y in samples}
    widths = {x.shape[3]: y.shape[3] for x, y in samples}
    symmetric = []
    asymmetric = []
    for ceil_mode in False, True:
        down = paddings(replace(rows, ceil_mode=ceil_mode), heights)
        across = paddings(replace(cols, ceil_mode=ceil_mode), widths)
        for padding in product(down, across):
            spec = replace(window, padding=padding, ceil_mode=ceil_mode)
            if all(before == after for before, after in padding):
                symmetric.append(spec)
            else:
                asymmetric.append(spec)
    named = [replace(window, padding=name) for name in ("same", "same_lower")]
    return symmetric + named + asymmetric


def paddings(axis: Axis, counts: dict[int, int]) -> Iterator[Ends]:
    """Each padding with which the axis has these counts of windows, by length of the input."""
    for after in range(axis.extent + axis.stride):
        for length, count in counts.items():
            windows = replace(axis, length=length, after=after).count
            if windows > 0 and windows != count:  # where no window fits, the code may do anything
                break
        else:
            yield axis.before, after


def best_fit(placings: list[PoolSpec], ones: Sample, samples: list[Sample], seen: str) -> PoolSpec:
    """Try each reduction on each placing of the windows. `seen` opens the sentence of a failure."""
    shaped = [placing for placing in placings if has_the_shapes(placing, ones, samples)]
    if not shaped:
        raise Unidentified(4, f"{seen}, but no padding or rounding gives its shapes at every size.")

    def samples_refused(placing: PoolSpec) -> int:
        return sum(1 for x, _ in samples if output_shape(x.shape, placing) is None)

    misses = {}
    for placing in sorted(shaped, key=samples_refused):
        for spec in reductions(placing, ones):
            miss = first_miss(spec, samples)
            if miss is None:
                return spec
            misses[spec] = miss
    nearest = max(misses, key=lambda spec: misses[spec])
    if misses[nearest] == 0:
        raise Unidentified(
            5,
            f"{seen}, but no maximum, average or p-norm gives its numbers. "
            "Give check_pooling the spec that you meant, to see how they differ.",
        )
    batch, channels, height, width = samples[misses[nearest]].x.shape
    where = f"{batch} × {channels} planes of {height}×{width}"
    raise Unidentified(6, f"{seen}. It matches {nearest!r} at first, but not on {where}.")


def has_the_shapes(placing: PoolSpec, ones: Sample, samples: list[Sample]) -> bool:
    if output_shape(ones.x.shape, placing) != ones.y.shape:
        return False
    return all(output_shape(x.shape, placing) in (y.shape, None) for x, y in samples)


def reductions(placing: PoolSpec, ones: Sample) -> Iterator[PoolSpec]:
    """Each mode. A fixed divisor, or p, follows from what the fullest window of ones gives."""
    for border in ("skip", "zero"):
        yield replace(placing, border=border)
    for divisor in ("real", "padded", "window"):
        yield replace(placing, mode="avg", divisor=divisor)
    cells_per_window = right_y(ones.x, replace(placing, mode="avg", divisor=1))
    count = cells_per_window.max()
    value = ones.y.flat[cells_per_window.argmax()]
    if 1e-9 < value / count < 1.5:  # value = count / divisor
        yield replace(placing, mode="avg", divisor=round(count / value))
    if count == 1:
        yield replace(placing, mode="pnorm")
    elif 1 < value < count * 1.001:  # value = count ** (1 / p)
        yield replace(placing, mode="pnorm", p=shortest_near(max(1, np.log(count) / np.log(value))))


def shortest_near(number: float) -> float:
    """The number with the fewest decimals that differs from this one only by rounding errors."""
    for digits in range(4):
        if abs(round(number, digits) - number) < 2e-5 * number:
            return round(number, digits)
    return number


def first_miss(spec: PoolSpec, samples: list[Sample]) -> int | None:
    """The index of the first sample whose y the spec does not give, or None."""
    for index, (x, y) in enumerate(samples):
        if output_shape(x.shape, spec) is None:
            if index == 0:
                return index
            continue  # where the spec does not fit, the code may do anything
        if not agree(right_y(x, spec), y):
            return index
    return None
