"""Work out a spec from behaviour: measure the windows, list the specs that fit, and test them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array, from_nchw, to_nchw
from lesson_lib.core.geometry import Axis
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.call_forms import BlackBox, adapt
from lesson_lib.diagnosis.reference import output_shape, right_y
from lesson_lib.diagnosis.runs import agree, describe_error, differences, numbers, run

SIDES = (12, 24, 48, 96)  # tried in turn, until two whole windows fit
LAYOUTS = ("NCHW", "NHWC")
Sample = tuple[Array, Array]  # an x and its y, both (batch, channels, height, width)


class Unidentified(Exception):
    """How far one attempt got: the number of stages that it passed, and a sentence."""


def identify(forward: Any) -> PoolSpec:
    """Return a spec that behaves as `forward` does, at every size where `forward` runs.

    `forward` is any code that `check_pooling` takes. Fields that its results cannot show,
    such as `ties`, keep their defaults. A ValueError says how far the search got.

    >>> identify(lambda x: np.maximum(x[:, :, :, :-1], x[:, :, :, 1:]))
    PoolSpec('max', pool_size=(1, 2), stride=1)
    """
    sizes = [size for side in SIDES for size in sizes_near(side)]
    return identify_box(adapt(forward, None, sizes, "NCHW"))


def sizes_near(side: int) -> list[tuple[int, int]]:
    """Squares first. Code may need a multiple of its stride, or refuse one."""
    near = range(side, side + 4)
    return sorted(product(near, near), key=lambda size: size[0] != size[1])


def identify_box(box: BlackBox, sides: Sequence[int] = SIDES) -> PoolSpec:
    setbacks = []
    for side, layout in product(sides, LAYOUTS[:1] if box.form == "HW" else LAYOUTS):
        try:
            return (survey := Survey(box, layout)).spec(side)
        except Unidentified as setback:
            setbacks.append(setback.args)
        if survey.saw_whole_windows:
            break  # larger inputs would show the same, far more slowly
    furthest = max(setbacks, key=lambda setback: setback[0])
    raise ValueError(f"no PoolSpec behaves like this code. {furthest[1]}")


@dataclass
class Survey:
    """Experiments on the code, under the assumption of one layout."""

    box: BlackBox
    layout: str
    trouble: str = ""  # why the last call gave no usable result
    saw_whole_windows: bool = False
    random: np.random.RandomState = field(default_factory=lambda: np.random.RandomState(0))

    def pool(self, x: Array) -> Array | None:
        given = from_nchw(x, 4, self.layout, x.dtype)
        outcome = run(self.box.forward, {"x": given})
        y, call = numbers(outcome.value), f"On shape {given.shape} it"
        if outcome.error:
            self.trouble = f"{call} raised:\n{describe_error(outcome.error)}"
        elif y is None or y.ndim != 4 or y.size == 0:
            what = type(outcome.value).__name__ if y is None else f"shape {y.shape}"
            self.trouble = f"{call} returned {what}, and not an array with 4 axes and some cells."
        else:
            return to_nchw(y, self.layout)
        return None

    def spec(self, side: int) -> PoolSpec:
        size, y = self.first_result(side)
        large = next(self.results(sizes_near(2 * side), np.ones), None)
        if large is None:
            raise Unidentified(1, f"It ran at {size[0]}×{size[1]}, but not at twice that size.")
        if large[1].shape == y.shape:
            placings = [PoolSpec(output_size=y.shape[2:])]
            samples = self.samples(size, [2 * count + 2 for count in y.shape[2:]])
            windows = f"Its output is {y.shape[2]}×{y.shape[3]} at two sizes, as if adaptive"
        else:
            rows, cols = (self.axis(size, y, axis) for axis in (2, 3))
            reach = [axis.extent + 2 * axis.stride + 1 for axis in (rows, cols)]
            samples = self.samples(size, reach)
            placings = sliding_specs(rows, cols, samples)
            self.saw_whole_windows = has_room(rows) and has_room(cols)
            windows = described(rows, cols)
        found = best_fit(placings, large, samples, f"{windows}, in {self.layout}")
        return replace(found, layout=self.layout)

    def results(self, sizes: list[tuple[int, int]], fill: Any) -> Iterator[Sample]:
        for size in sizes:
            if (y := self.pool(x := fill((1, 1, *size)))) is not None:
                yield x, y

    def first_result(self, side: int) -> tuple[tuple[int, ...], Array]:
        for x, y in self.results(sizes_near(side), np.ones):
            if y.shape[:2] != (1, 1):
                raise Unidentified(1, "It changes the number of samples or channels.")
            if not np.isfinite(y).all():
                raise Unidentified(2, "It gives NaN or infinity for an input of ones.")
            noise = self.noise(x.shape)
            if not agree(self.pool(abs(noise)), self.pool(abs(noise))):
                raise Unidentified(9, "It gave two different results for one input.")
            return x.shape[2:], y
        raise Unidentified(0, f"It gave no usable result at any size tried. {self.trouble}")

    def noise(self, shape: tuple[int, ...]) -> Array:
        """Of both signs, and exact in float32."""
        return self.random.randint(-200, 200, shape) / 32

    def axis(self, size: tuple[int, ...], still: Array, axis: int) -> Axis:
        """Raise each row, or each column, of a constant input, and see which outputs move."""
        name, length, moves = ("rows", "columns")[axis - 2], size[axis - 2], []
        for position in range(length):
            x = np.ones((1, 1, *size))
            x.swapaxes(2, axis)[:, :, position] = 1000
            if (y := self.pool(x)) is None or y.shape != still.shape:
                raise Unidentified(2, "Its output's shape depends on the input's values.")
            moves.append(differences(still, y)[0, 0].any(axis=3 - axis))
        reads = [np.flatnonzero(column).tolist() for column in np.transpose(moves)]
        probe = f"Raising one of {length} {name} at a time"
        if not any(reads):
            raise Unidentified(2, f"{probe} moves no output, as under a minimum or a median.")
        if (found := sliding_axis(reads, length)) is None:
            seen = f"the first outputs follow {name} {reads[:4]}"
            raise Unidentified(3, f"{probe}, {seen}, which no sliding window gives.")
        return found

    def samples(self, size: tuple[int, ...], reach: list[int]) -> list[Sample]:
        """Results at every small length, where padding and rounding show, and on a batch."""
        height, width = size
        sizes = [(n, width) for n in range(1, reach[0] + 1)]
        sizes += [(height, n) for n in range(1, reach[1] + 1)]
        sizes += [(n, n) for n in range(2, max(reach) + 1, 3)]
        samples = [*self.results([(height, width), (2 * height + 1, 2 * width + 3)], self.noise)]
        for planes in (1, 3), (2, 2):
            if (y := self.pool(x := self.noise((*planes, *size)))) is not None:
                samples.append((x, y))
        negative = self.results([(height, width), *sizes], lambda s: -1 - abs(self.noise(s)))
        return [*samples, *negative]  # zero padding shows only among negative numbers


def sliding_axis(reads: list[list[int]], length: int) -> Axis | None:
    """The size, stride, dilation and padding before, from two whole windows side by side."""
    size = max(map(len, reads))
    for index, (one, other) in enumerate(pairwise(reads)):
        if len(one) == len(other) == size > 0 and (stride := other[0] - one[0]) > 0:
            dilation, before = one[1] - one[0] if size > 1 else 1, index * stride - one[0]
            starts = range(-before, len(reads) * stride - before, stride)
            taps = (range(start, start + size * dilation, dilation) for start in starts)
            if before >= 0 and reads == [[at for at in each if 0 <= at < length] for each in taps]:
                return Axis(length, size, stride, dilation, before)
    return None


def has_room(axis: Axis) -> bool:
    """Whether the input was too long for these windows to be clipped parts of larger ones."""
    return axis.size > 1 and 2 * (axis.extent + axis.stride) <= axis.length


def described(rows: Axis, cols: Axis) -> str:
    size, stride, dilation = pairs(rows, cols, "size", "stride", "dilation")
    spread = f", dilation {dilation}" * (dilation != (1, 1))
    return (
        f"At {rows.length}×{cols.length} its windows have size {size}{spread} and stride {stride}"
    )


def pairs(rows: Axis, cols: Axis, *names: str) -> list[tuple[int, int]]:
    return [(getattr(rows, name), getattr(cols, name)) for name in names]


def sliding_specs(rows: Axis, cols: Axis, samples: list[Sample]) -> list[PoolSpec]:
    """Every padding and rounding that gives the shapes seen, the most usual first."""
    size, stride, dilation = pairs(rows, cols, "size", "stride", "dilation")
    options: list[tuple[Any, bool]] = [(name, False) for name in ("same", "same_lower")]
    for ceil_mode in False, True:
        ends = (
            paddings(replace(a, ceil_mode=ceil_mode), i, samples) for i, a in ((2, rows), (3, cols))
        )
        options += [(padding, ceil_mode) for padding in product(*ends)]

    def oddness(option: tuple[Any, bool]) -> int:
        return 1 if isinstance(option[0], str) else 2 * any(b != a for b, a in option[0])

    return [
        PoolSpec("max", size, stride, padding, dilation=dilation, ceil_mode=ceil_mode)
        for padding, ceil_mode in sorted(options, key=oddness)
    ]


def paddings(axis: Axis, index: int, samples: list[Sample]) -> Iterator[tuple[int, int]]:
    counts = {x.shape[index]: y.shape[index] for x, y in samples}
    for after in range(axis.extent + axis.stride):
        axes = {replace(axis, length=n, after=after): count for n, count in counts.items()}
        if all(each.count in (count, min(each.count, 0)) for each, count in axes.items()):
            yield axis.before, after


def reductions(placing: PoolSpec, ones: Sample) -> Iterator[PoolSpec]:
    """Each mode. A fixed divisor, or p, follows from what the fullest window of ones gives."""
    yield from (replace(placing, border=border) for border in ("skip", "zero"))
    yield from (replace(placing, mode="avg", divisor=by) for by in ("real", "padded", "window"))
    x, y = ones
    cells = right_y(x, replace(placing, mode="avg", divisor=1))
    count, value = cells.max(), y.flat[cells.argmax()]
    if 1e-9 < value / count < 1.5:
        yield replace(placing, mode="avg", divisor=round(count / value))
    if count == 1:
        yield replace(placing, mode="pnorm")
    elif 1 < value < count * 1.001:
        p = max(1, np.log(count) / np.log(value))
        rounded = (round(p, digits) for digits in range(4))
        p = next((near for near in rounded if abs(near - p) < 2e-5 * p), p)
        yield replace(placing, mode="pnorm", p=p)


def first_miss(spec: PoolSpec, samples: list[Sample]) -> int | None:
    """Where the spec does not fit, the code is free to do as it likes. The first sample must."""
    usable = ((i, x, y) for i, (x, y) in enumerate(samples) if i == 0 or fits(spec, x))
    misses = (i for i, x, y in usable if not fits(spec, x) or not agree(right_y(x, spec), y))
    return next(misses, None)


def fits(spec: PoolSpec, x: Array) -> bool:
    return output_shape(x.shape, spec) is not None


def best_fit(placings: list[PoolSpec], ones: Sample, samples: list[Sample], seen: str) -> PoolSpec:
    def refusals(placing: PoolSpec) -> int:
        return sum(not fits(placing, x) for x, _ in samples)

    shaped = [
        placing
        for placing in placings
        if output_shape(ones[0].shape, placing) == ones[1].shape
        and all(output_shape(x.shape, placing) in (y.shape, None) for x, y in samples)
    ]
    if not shaped:
        raise Unidentified(4, f"{seen}, but no padding or rounding gives its shapes at every size.")
    misses = {}
    for placing in sorted(shaped, key=refusals):
        for spec in reductions(placing, ones):
            if (miss := first_miss(spec, samples)) is None:
                return spec
            misses[spec] = miss
    nearest = max(misses, key=lambda spec: misses[spec])
    if misses[nearest] == 0:
        raise Unidentified(
            5,
            f"{seen}, but no maximum, average or p-norm gives its numbers. "
            "Give check_pooling the spec that you meant, to see how they differ.",
        )
    batch, channels, height, width = samples[misses[nearest]][0].shape
    where = f"{batch} × {channels} planes of {height}×{width}"
    raise Unidentified(6, f"{seen}. It matches {nearest!r} at first, but not on {where}.")
