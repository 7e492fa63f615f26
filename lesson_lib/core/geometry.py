"""Where windows land: a spec laid over a plane, as one `Axis` of rows and one of columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import FEWER_WINDOWS, SPAN, Axis, Spans, check_axes
from lesson_lib.core.axes import ceil_div as ceil_div
from lesson_lib.core.axes import named_padding as named_padding
from lesson_lib.core.layouts import check_layout
from lesson_lib.core.limits import LIMITS, check_limit, remembered
from lesson_lib.core.spec import PoolSpec, axes_for


@dataclass(frozen=True, eq=False)  # a key of caches, and an identity is far quicker to hash
class Windows:
    """A spec laid over a plane of one size. Iterating gives (i, j, row slice, column slice)."""

    spec: PoolSpec
    rows: Axis
    cols: Axis

    @cached_property
    def input_shape(self) -> tuple[int, int]:
        return self.rows.length, self.cols.length

    @cached_property
    def output_shape(self) -> tuple[int, int]:
        return self.rows.count, self.cols.count

    @property
    def spans(self) -> tuple[Spans, Spans]:
        """The tables that kernels call `down` and `across`: a span for each row and column of y."""
        return self.rows.spans, self.cols.spans

    @property
    def divisors(self) -> Array:
        """What each window's sum is divided by in an average, shaped like the output."""
        return np.outer(self.rows.spans["divisor"], self.cols.spans["divisor"])

    @property
    def nbytes(self) -> int:
        return SPAN.itemsize * (self.rows.count + self.cols.count)

    def __iter__(self) -> Iterator[tuple[int, int, slice, slice]]:
        pairs = product(enumerate(self.rows.slices), enumerate(self.cols.slices))
        return ((i, j, rows, cols) for (i, rows), (j, cols) in pairs)

    def check_result_size(self, planes: int) -> None:
        height, width = self.output_shape
        if (cells := (planes or 1) * height * width) > LIMITS.result_cells:
            what = f"a result of {planes} x {height} x {width}"
            check_limit("result_cells", cells, what, FEWER_WINDOWS)


def place_windows(spec: PoolSpec, *shape: int) -> Windows:
    """Lay `spec` over an x of `shape`, such as height, width, or say why that cannot work."""
    check_layout(shape, spec.layout)
    windows = _windows(spec, shape)
    if windows.rows.count + windows.cols.count > LIMITS.axis_windows:
        check_axes(windows.rows, windows.cols)  # the limit may have been lowered since
    return windows


@remembered
def _windows(spec: PoolSpec, shape: tuple[int, ...]) -> Windows:
    return Windows(spec, *axes_for(spec, shape))
