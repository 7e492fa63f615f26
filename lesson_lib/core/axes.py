"""The windows along one axis. All of the library's size arithmetic is here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.limits import check_limit

# A span is one window's extent along one axis. docs/architecture.md has a drawing.
SPAN_FIELDS = [
    "start",  # position of the first tap; negative in the padding
    "step",  # distance between taps
    "taps",  # how many taps there are
    "padded",  # how many land on the input or its padding; the rest overhang
    "inside",  # how many land on the input,
    "first",  # namely range(first, stop, step)
    "stop",
    "divisor",  # an average divides by its row span's divisor times its column span's
]
SPAN = np.dtype((np.record, [(name, np.int64) for name in SPAN_FIELDS]), align=True)
Span = Any  # one record of that type
Spans = Any  # an array of them, one for each window along an axis
FEWER_WINDOWS = "Use a smaller output_size or padding, or a larger stride"


def ceil_div(top: Any, bottom: Any) -> Any:
    return -(-top // bottom)


@dataclass(frozen=True)
class Axis:
    """The windows along the rows, or along the columns, of one input."""

    length: int
    size: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0
    ceil_mode: bool = False
    bins: int | None = None  # set for adaptive pooling, which ignores the six fields above
    divisor: str | int = "real"

    @property
    def extent(self) -> int:
        """The distance that a window covers, gaps included."""
        return self.dilation * (self.size - 1) + 1

    @property
    def padded_length(self) -> int:
        return self.before + self.length + self.after

    @property
    def largest_size(self) -> int:
        """The most taps that a window could have, and still fit."""
        return (self.padded_length - 1) // self.dilation + 1

    @cached_property
    def count(self) -> int:
        if self.bins is not None:
            return self.bins
        room = self.padded_length - self.extent
        if not self.ceil_mode:
            return room // self.stride + 1
        last = ceil_div(room, self.stride)
        starts_past_the_data = last * self.stride >= self.before + self.length
        return last if starts_past_the_data else last + 1

    @cached_property
    def spans(self) -> Spans:
        index = np.arange(self.count, dtype=np.int64)
        step = self.dilation
        if self.bins is None:
            start = index * self.stride - self.before
            taps = np.full_like(index, self.size)
        else:
            start = index * self.length // self.bins
            taps = ceil_div((index + 1) * self.length, self.bins) - start

        def taps_below(position: int) -> Array:
            return np.clip(ceil_div(position - start, step), 0, taps)

        spans = np.empty(self.count, SPAN)
        spans["start"] = start
        spans["step"] = step
        spans["taps"] = taps
        spans["padded"] = taps_below(self.length + self.after)
        spans["inside"] = taps_below(self.length) - taps_below(0)
        spans["first"] = start + taps_below(0) * step
        spans["stop"] = spans["first"] + (spans["inside"] - 1) * step + 1
        counts: Any = {"real": spans["inside"], "padded": spans["padded"], "window": taps}
        spans["divisor"] = counts.get(self.divisor, self.divisor)
        spans.flags.writeable = False  # kernels trust these numbers, and every layer shares them
        return spans

    @property
    def most_taps(self) -> int:
        return self.size if self.bins is None else int(self.spans["taps"].max())

    @property
    def slices(self) -> list[slice]:
        """The real cells of each window."""
        return [slice(*span) for span in self.spans[["first", "stop", "step"]].tolist()]

    def has_empty_window(self) -> bool:
        if self.bins is not None:
            return False
        starts = range(-self.before, self.count * self.stride - self.before, self.stride)
        if self.extent <= self.before or starts[-1] >= self.length:
            return True
        # Dilated taps can step right over the input. Only `length` remainders land on it, so
        # within length + 1 windows either one has missed or the remainders have begun to repeat.
        suspects = starts[: self.length + 1] if self.dilation > self.length else ()
        return any(start % self.dilation >= self.length for start in suspects)


def check_axes(rows: Axis, cols: Axis) -> None:
    """Refuse a pooling with no window, with too many, or with one that reads nothing."""
    if min(rows.count, cols.count) < 1:
        raise ValueError(_does_not_fit(rows, cols))
    for name, axis in (("rows", rows), ("columns", cols)):
        check_limit("axis_windows", axis.count, f"pooling along the {name}", FEWER_WINDOWS)
        if axis.has_empty_window():
            cure = "less dilation" if axis.dilation > axis.length else "a larger pool_size"
            raise ValueError(
                f"with padding of {axis.before} before the {axis.length} {name} and {axis.after} "
                f"after, a window of {axis.size} touches no real cell. Use less padding, or {cure}."
            )


def named_padding(name: str, axis: Axis) -> tuple[int, int]:
    if name == "full":
        return axis.extent - 1, axis.extent - 1
    last_start = (ceil_div(axis.length, axis.stride) - 1) * axis.stride
    half, odd = divmod(max(0, last_start + axis.extent - axis.length), 2)
    return (half, half + odd) if name == "same" else (half + odd, half)


def _does_not_fit(rows: Axis, cols: Axis) -> str:
    window = f"{rows.size}x{cols.size} window"
    plane = f"{rows.length}x{cols.length} input"
    if (rows.extent, cols.extent) != (rows.size, cols.size):
        window += f", dilated to {rows.extent}x{cols.extent},"
    if (rows.padded_length, cols.padded_length) != (rows.length, cols.length):
        plane += f" padded to {rows.padded_length}x{cols.padded_length}"
    tall, wide = rows.largest_size, cols.largest_size
    fitting = tall if tall == wide else (tall, wide)
    return f"a {window} does not fit a {plane}. Use pool_size <= {fitting}, or add padding."
