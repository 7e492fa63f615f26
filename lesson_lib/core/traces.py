"""One small plane's pooling, written out as data. The grids of numbers are drawn from it.

It is plain Python on purpose: it compiles nothing, and it is a fifth opinion for the tests.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers, as_shaped, float_type, result_type
from lesson_lib.core.axes import Axis
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.limits import check_limit
from lesson_lib.core.spec import PoolSpec, check_spec

Cell = tuple[int, int]


class Tap(NamedTuple):
    """One place that a window looks at."""

    cell: Cell  # in x's coordinates, so negative in the top and left padding
    kind: str  # "real", "padding" or "overhang"
    value: Any  # 0 unless real


class Window(NamedTuple):
    output: Cell
    taps: tuple[Tap, ...]  # in reading order
    winners: tuple[Cell, ...]  # max only: the cells that share the gradient, padding included
    divisor: int  # used by the average


class Edge(NamedTuple):
    """dx[input] receives weight * dy[output]."""

    output: Cell
    input: Cell
    weight: float


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    spec: PoolSpec
    x: Array
    y: Array
    dy: Array
    dx: Array
    windows: tuple[Window, ...]
    edges: tuple[Edge, ...]

    @property
    def jacobian(self) -> Array:
        """The edges as a (y.size, x.size) matrix: dx.ravel() is jacobian.T @ dy.ravel()."""
        check_limit("matrix_cells", self.y.size * self.x.size, "the Jacobian", "Use a smaller x")
        matrix = np.zeros(self.y.shape + self.x.shape)
        for output, cell, weight in self.edges:
            matrix[output + cell] = weight
        return matrix.reshape(self.y.size, self.x.size)

    def __repr__(self) -> str:
        return f"<Trace of {self.spec!r}: {len(self.windows)} windows, {len(self.edges)} edges>"


def trace(x: ArrayLike, spec: PoolSpec, dy: ArrayLike | None = None) -> Trace:
    """Describe the pooling of one (height, width) plane. dy is shaped like y, and defaults to ones.

    >>> traced = trace([[1, 9, 2]], PoolSpec("max", (1, 2), stride=1))
    >>> traced.edges[1]
    Edge(output=(0, 1), input=(0, 1), weight=1.0)
    >>> traced.dx
    array([[0., 2., 0.]])
    """
    x = as_numbers(x, "x").copy()
    if x.ndim != 2:
        raise ValueError(f"x has shape {x.shape}. Trace one plane, with 2 axes, such as x[0, 0].")
    placed = place_windows(check_spec(spec), *x.shape)
    check_limit("trace_cells", taps_in(placed), "this trace", "Trace a corner of x")
    shape = placed.output_shape
    dy = np.ones(shape) if dy is None else as_shaped(dy, "dy", shape).astype(float)

    y = np.empty(shape, result_type(x.dtype, spec.mode))
    dx = np.zeros(x.shape)
    windows, edges = [], []
    with np.errstate(all="ignore"):
        for output in np.ndindex(shape):
            window, y[output], window_edges = trace_window(x, placed, (output[0], output[1]))
            windows.append(window)
            edges += window_edges
        for output, cell, weight in edges:
            dx[cell] += weight * dy[output]
        return Trace(spec, x, y, dy, dx.astype(float_type(x.dtype)), tuple(windows), tuple(edges))


def taps_in(placed: Windows) -> int:
    return math.prod(axis.count * axis.most_taps for axis in (placed.rows, placed.cols))


def trace_window(x: Array, placed: Windows, output: Cell) -> tuple[Window, Any, list[Edge]]:
    """Return one window, its output value, and its edges."""
    spec = placed.spec
    i, j = output
    col_taps = _taps(placed.cols, j)
    taps = tuple(
        Tap((row, col), "real", x.item(row, col))
        if row_kind == col_kind == "real"
        else Tap((row, col), "overhang" if "overhang" in (row_kind, col_kind) else "padding", 0)
        for row, row_kind in _taps(placed.rows, i)
        for col, col_kind in col_taps
    )
    real = [tap for tap in taps if tap.kind == "real"]
    divisor = int(placed.rows.spans[i].divisor) * int(placed.cols.spans[j].divisor)
    winners = _winners(taps, spec) if spec.mode == "max" else []
    if spec.mode == "max":
        value = winners[0].value
        weights = {tap.cell: 1 / len(winners) for tap in winners if tap.kind == "real"}
    elif spec.mode == "avg":
        value = sum(tap.value for tap in real) / divisor
        weights = {tap.cell: 1 / divisor for tap in real}
    else:
        value, weights = _norm(real, spec.p)
    window = Window(output, taps, tuple(tap.cell for tap in winners), divisor)
    return window, value, [Edge(output, cell, weight) for cell, weight in weights.items()]


def _taps(axis: Axis, index: int) -> list[tuple[int, str]]:
    start, step, count = axis.spans[index].item()[:3]
    end = axis.length + axis.after
    return [
        (at, "real" if 0 <= at < axis.length else "padding" if at < end else "overhang")
        for at in range(start, start + count * step, step)
    ]


def _winners(taps: tuple[Tap, ...], spec: PoolSpec) -> list[Tap]:
    kinds = ("real", "padding") if spec.border == "zero" else ("real",)
    rivals = [tap for tap in taps if tap.kind in kinds]
    if nans := [tap for tap in rivals if math.isnan(tap.value)]:
        return nans[-1:]
    best = max(tap.value for tap in rivals)
    tied = [tap for tap in rivals if tap.value == best]
    return tied if spec.ties == "split" else tied[:1]


def _norm(taps: list[Tap], p: float) -> tuple[float, dict[Cell, float]]:
    sizes = [abs(float(tap.value)) for tap in taps]
    peak = math.nan if any(map(math.isnan, sizes)) else max(sizes)
    ratios = [1.0 if size == peak else size / peak for size in sizes]
    total = sum(ratio**p for ratio in ratios)
    weights = {
        tap.cell: float(np.sign(float(tap.value))) * ratio ** (p - 1) * total ** (1 / p - 1)
        for tap, ratio in zip(taps, ratios, strict=True)
        if tap.value != 0
    }
    return peak * total ** (1 / p), weights
