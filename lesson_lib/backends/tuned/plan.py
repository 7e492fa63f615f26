"""Which tuned kernel fits a pooling. Only the spec, the type and the shape decide."""

from functools import cached_property

import numpy as np

from lesson_lib.backends.tuned.blocks import cut_row
from lesson_lib.backends.tuned.reductions import AVERAGE, MAX, NORM, SHORT_SUM
from lesson_lib.backends.tuned.simd import LANES
from lesson_lib.core.arrays import Array, float_type
from lesson_lib.core.geometry import Windows
from lesson_lib.core.limits import remembered

# A tuned kernel takes about a second to compile, which only this much work is worth.
MANY_CELLS = 2**20  # of x
MANY_TAPS = 2**23  # of all windows together
MANY_PLANES = 128  # a batch, which is pooled again and again, so a quarter of the cells is enough
UNROLLED = (2, 3, 5)  # window sizes that get a separable kernel of their own
FLAT_SIZES = (3, 5, 7, 9, 13)
FLAT_CELLS = 2**13  # the largest plane that is laid flat


def plan_for(x: Array, y: Array, windows: Windows) -> "Plan | None":
    """None means that the general kernels do the work."""
    taps = y.size * windows.rows.size * windows.cols.size
    is_batch = len(x) * x.shape[3] >= MANY_PLANES
    enough_cells = MANY_CELLS / 4 if is_batch else MANY_CELLS
    is_small = x.size < enough_cells and taps < MANY_TAPS
    if is_small or x[0].size >= 2**31:  # winners are int32
        return None
    return _plan_if_usual(windows, x.shape[3], x.dtype)


@remembered
def _plan_if_usual(windows: Windows, channels: int, dtype: np.dtype) -> "Plan | None":
    spec, cols = windows.spec, windows.cols
    usual = (
        spec.output_size is None
        and spec.dilation == (1, 1)
        and (spec.mode != "pnorm" or spec.p == 2)
        and cols.stride <= 2
        and (spec.mode == "max" or sum(spec.pool_size) <= SHORT_SUM)
        and cols.size <= 4 * cols.length  # or the lines would be nearly all padding
    )
    return Plan(windows, channels, dtype) if usual or is_global_average(windows, channels) else None


def is_global_average(windows: Windows, channels: int) -> bool:
    axes = windows.rows, windows.cols
    covered = all(axis.count == 1 and axis.spans["inside"][0] == axis.length for axis in axes)
    run = windows.rows.length * windows.cols.length if channels == 1 else channels
    return covered and windows.spec.mode == "avg" and run >= LANES


class Plan:
    """What the kernels need to know, worked out once for each shape."""

    def __init__(self, windows: Windows, channels: int, dtype: np.dtype) -> None:
        self.windows, self.channels, self.dtype = windows, channels, dtype
        self.rows, self.cols = windows.rows, windows.cols
        self.mode = {"max": MAX, "avg": AVERAGE, "pnorm": NORM}[windows.spec.mode]
        self.size = self.cols.size if self.cols.size in UNROLLED else 0
        self.blocks, self.row, self.pattern = cut_row(windows, channels)
        self.spills = bool(self.blocks["lanes"][0] < LANES)
        self.fits_whole_planes = is_global_average(windows, channels)
        self.nbytes = windows.nbytes + self.blocks.nbytes + 16 * (self.row.y + self.rows.length)

    @cached_property
    def fits_two_by_two(self) -> bool:
        spec = self.windows.spec
        _, group = self.pattern
        whole = all((spans["inside"] == 2).all() for spans in self.windows.spans)
        quarters = self.mode == AVERAGE and isinstance(spec.divisor, str) and self.dtype.kind == "f"
        full_vectors = group == 1 and not self.spills
        return (
            spec.pool_size == (2, 2) and whole and full_vectors and (self.mode == MAX or quarters)
        )

    @cached_property
    def fits_flat(self) -> bool:
        size = self.cols.size
        centred = all(
            (axis.size, axis.stride, axis.before, axis.after) == (size, 1, size // 2, size // 2)
            for axis in (self.rows, self.cols)
        )
        small = self.channels == 1 and LANES <= self.rows.length * self.cols.length <= FLAT_CELLS
        usual = size in FLAT_SIZES and self.mode != NORM and self.dtype.kind == "f"
        return centred and small and usual

    @cached_property
    def only_divisor(self) -> int:
        return self.windows.divisors.item()

    @cached_property
    def plane_divisors(self) -> Array:
        return self.windows.divisors.astype(self.dtype).ravel()

    @cached_property
    def padding(self) -> np.generic:
        """What changes no window's result, in the type that the result is made in."""
        if self.mode != MAX:
            return float_type(self.dtype).type(0)
        return self.dtype.type(-np.inf if self.dtype.kind == "f" else np.iinfo(self.dtype).min)

    @cached_property
    def row_divisors(self) -> Array:
        """One for each output of a row, and for the lanes that spill past it."""
        divisors = np.ones(self.row.y + LANES, self.padding.dtype)
        if self.mode == AVERAGE:
            divisors[: self.row.y] = self.cols.spans["divisor"].repeat(self.channels)
        return divisors

    @cached_property
    def backward_tables(self) -> tuple[Array, ...]:
        """The range of windows that covers each row of x, and the weights of rows and columns."""
        spans = self.rows.spans
        every_row = np.arange(self.rows.length)
        ends = [np.searchsorted(spans[end], every_row, "right") for end in ("stop", "first")]
        divisors = spans["divisor"] if self.mode == AVERAGE else np.ones(len(spans))
        weights = ((1 / each).astype(self.dtype) for each in (divisors, self.row_divisors))
        return np.stack(ends, axis=1), *weights
