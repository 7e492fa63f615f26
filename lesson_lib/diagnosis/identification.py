"""`identify`: measure the windows of someone's pooling, and find a spec that behaves as it does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from lesson_lib.core.arrays import Array, from_nchw, to_nchw
from lesson_lib.core.fields import CHANNELS_CURE
from lesson_lib.core.geometry import Axis
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.black_box import BlackBox
from lesson_lib.diagnosis.call_forms import Size, adapt
from lesson_lib.diagnosis.runs import agree, describe_error, differences, numbers, run
from lesson_lib.diagnosis.spec_fits import (
    Sample,
    Unidentified,
    best_fit,
    sliding_axis,
    sliding_specs,
)

SIDES = (12, 24, 48, 96)  # tried in turn, until two whole windows fit
LAYOUTS = ("NCHW", "NHWC")
MINIMUM_CURE = "A minimum is a negated maximum, so try identify(lambda x: -forward(-x))."


def identify(forward: object) -> PoolSpec:
    """Return a spec that behaves as `forward` does, at every size where `forward` runs.

    `forward` is any code that `check_pooling` takes. Fields that its results cannot show,
    such as `ties`, keep their defaults. A ValueError says how far the search got.

    >>> identify(lambda x: np.maximum(x[:, :, :, :-1], x[:, :, :, 1:]))
    PoolSpec('max', pool_size=(1, 2), stride=1)
    """
    sizes = [size for side in SIDES for size in sizes_near(side)]
    return identify_box(adapt(forward, None, sizes))


def sizes_near(side: int) -> list[Size]:
    """Squares first. Code may need a multiple of its stride, or refuse one."""
    near = range(side, side + 4)
    return sorted(product(near, near), key=lambda size: size[0] != size[1])


def identify_box(box: BlackBox, sides: Sequence[int] = SIDES) -> PoolSpec:
    shows_its_layout = len(box.form) < 3 or box.dropped != ""
    layouts = [box.layout] if shows_its_layout else LAYOUTS
    setbacks = []
    for side, layout in product(sides, layouts):
        survey = Survey(box, layout)
        try:
            return survey.spec(side)
        except Unidentified as setback:
            setbacks.append(setback)
        if survey.saw_whole_windows:
            break  # larger inputs would show the same, far more slowly
    reason = max(setbacks, key=lambda setback: setback.stage).sentence
    if layout_read := layout_with_channels_combined(box):
        reason = (
            f"If its input is {layout_read}, it combines channels, and a spec pools each channel "
            f"on its own. {CHANNELS_CURE} If not: {reason}"
        )
    raise ValueError(f"no PoolSpec behaves like this code. {reason}")


def layout_with_channels_combined(box: BlackBox) -> str | None:
    """The layout, if any, in which the code keeps every row and column but has fewer channels."""
    on_a_batch = replace(box, form="NCHW", dropped="")
    shape = (2, 12, 18, 24)
    y = numbers(run(on_a_batch.forward, {"x": np.ones(shape)}).value)
    if y is None or y.shape == shape:
        return None
    for layout in LAYOUTS:
        axis = layout.index("C")
        others = tuple(np.delete(shape, axis))
        if y.shape == others or (y.ndim == 4 and tuple(np.delete(y.shape, axis)) == others):
            return layout
    return None


@dataclass
class Survey:
    """Experiments on the code, under the assumption of one layout."""

    box: BlackBox
    layout: str
    trouble: str = ""  # why the last call gave no usable result
    saw_whole_windows: bool = False
    random: np.random.RandomState = field(default_factory=lambda: np.random.RandomState(0))

    def spec(self, side: int) -> PoolSpec:
        """The code's spec, measured on inputs of about this side."""
        small = self.first_result(side)
        _, _, height, width = small.x.shape
        large = next(self.results(sizes_near(2 * side), np.ones), None)
        if large is None:
            raise Unidentified(1, f"It ran at {height}×{width}, but not at twice that size.")

        _, _, down, across = small.y.shape
        rows_are_separate = self.box.takes_signals
        if large.y.shape[3] == across and (large.y.shape[2] == down or rows_are_separate):
            placings = [PoolSpec(output_size=(None if rows_are_separate else down, across))]
            samples = self.samples((height, width), reach=(2 * down + 2, 2 * across + 2))
            seen = f"Its output is {down}×{across} at two sizes, as if adaptive"
        else:
            rows = self.measured_axis(small, 2)
            cols = self.measured_axis(small, 3)
            samples = self.samples((height, width), reach=(reach_of(rows), reach_of(cols)))
            placings = sliding_specs(rows, cols, samples)
            self.saw_whole_windows = has_room(rows) and has_room(cols)
            seen = described(rows, cols)
        found = best_fit(placings, large, samples, f"{seen}, in {self.layout}")
        return replace(found, layout=self.layout)

    def pool(self, x: Array) -> Array | None:
        """The code's y, with channels first as in x. None if it gives no usable result."""
        given = from_nchw(x, 4, self.layout, x.dtype)
        outcome = run(self.box.forward, {"x": given})
        y = numbers(outcome.value)
        if outcome.error:
            self.trouble = f"On shape {given.shape} it raised:\n{describe_error(outcome.error)}"
            return None
        if y is None or y.ndim != 4 or y.size == 0:
            what = type(outcome.value).__name__ if y is None else f"shape {y.shape}"
            wanted = "an array with 4 axes and some cells"
            self.trouble = f"On shape {given.shape} it returned {what}, and not {wanted}."
            return None
        return to_nchw(y, self.layout)

    def results(self, sizes: list[Size], fill: Callable[..., Array]) -> Iterator[Sample]:
        """A sample for each size of plane that the code accepts. `fill` makes x from a shape."""
        for size in sizes:
            x = fill((1, 1, *size))
            y = self.pool(x)
            if y is not None:
                yield Sample(x, y)

    def first_result(self, side: int) -> Sample:
        """The result for a plane of ones, if the code behaves at all like a pooling."""
        ones = next(self.results(sizes_near(side), np.ones), None)
        if ones is None:
            raise Unidentified(0, f"It gave no usable result at any size tried. {self.trouble}")
        if ones.y.shape[:2] != (1, 1):
            raise Unidentified(1, "It changes the number of samples or channels.")
        if not np.isfinite(ones.y).all():
            raise Unidentified(2, "It gives NaN or infinity for an input of ones.")
        x = abs(self.noise(ones.x.shape))
        if not agree(self.pool(x), self.pool(x)):
            raise Unidentified(9, "It gave two different results for one input.")
        return ones

    def noise(self, shape: tuple[int, ...]) -> Array:
        """Of both signs, and exact in float32."""
        return self.random.randint(-200, 200, shape) / 32

    def negative_noise(self, shape: tuple[int, ...]) -> Array:
        return -1 - abs(self.noise(shape))

    def measured_axis(self, ones: Sample, axis: int) -> Axis:
        """Raise each row (axis 2) or each column (axis 3) in turn, and see which outputs move."""
        name = "rows" if axis == 2 else "columns"
        length = ones.x.shape[axis]
        reads: list[list[int]] = [[] for _ in range(ones.y.shape[axis])]
        for position in range(length):
            x = ones.x.copy()
            np.moveaxis(x, axis, 0)[position] = 1000
            y = self.pool(x)
            if y is None or y.shape != ones.y.shape:
                raise Unidentified(2, "Its output's shape depends on the input's values.")
            for output in np.unique(np.nonzero(differences(ones.y, y))[axis]):
                reads[output].append(position)

        probe = f"Raising one of {length} {name} at a time"
        if not any(reads):
            unmoved = f"{probe} moves no output, as under a minimum or a median."
            raise Unidentified(2, f"{unmoved} {MINIMUM_CURE}")
        found = sliding_axis(reads, length)
        if found is None:
            seen = f"the first outputs follow {name} {reads[:4]}"
            raise Unidentified(3, f"{probe}, {seen}, which no sliding window gives.")
        return found

    def samples(self, size: Size, reach: Size) -> list[Sample]:
        """Results on a batch, and at each length up to `reach`, where padding and rounding show."""
        height, width = size
        samples = list(self.results([size, (2 * height + 1, 2 * width + 3)], self.noise))
        for planes in (1, 3), (2, 2):
            x = self.noise((*planes, *size))
            y = self.pool(x)
            if y is not None:
                samples.append(Sample(x, y))
        sizes = [size]
        sizes += [(rows, width) for rows in range(1, reach[0] + 1)]
        sizes += [(height, cols) for cols in range(1, reach[1] + 1)]
        sizes += [(side, side) for side in range(2, max(reach) + 1, 3)]
        samples += self.results(sizes, self.negative_noise)  # only there does zero padding show
        return samples


def reach_of(axis: Axis) -> int:
    """A length that holds three windows."""
    return axis.extent + 2 * axis.stride + 1


def has_room(axis: Axis) -> bool:
    """Whether the input was too long for these windows to be clipped parts of larger ones."""
    return axis.size > 1 and 2 * (axis.extent + axis.stride) <= axis.length


def described(rows: Axis, cols: Axis) -> str:
    text = f"At {rows.length}×{cols.length} its windows have size {rows.size, cols.size}"
    if rows.dilation > 1 or cols.dilation > 1:
        text += f", dilation {rows.dilation, cols.dilation}"
    return f"{text} and stride {rows.stride, cols.stride}"
