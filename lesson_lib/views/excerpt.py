"""The piece of a pooling that fits on screen as numbers: all of a small plane, or a loupe.

Its windows are traced one at a time, when a sentence first asks for them.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product

import numpy as np

from lesson_lib.backends.numpy_backend import NumpyBackend
from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Axis, Windows, place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell, Edge, Tap, Window, taps_in, trace_window
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.formulations.layer import Layer
from lesson_lib.jit import HAS_COMPILER
from lesson_lib.phrases import number
from lesson_lib.views.text import size, value_of

CellRange = tuple[range, range]
Centre = tuple[float, float]  # of the loupe, in fractions of the plane's height and width

LONGEST_SIDE = 16  # of an x that is shown whole; padding and y may add half as much again
LOUPE_SIDE = 8
MOST_TAPS = 40_000  # more would make the sentences lag
# In one plane; an x that large may have a y to match.
MOST_OUTPUTS = 2**22
MOST_READS = 2**30
COMPILED_FROM = 64 * 64


@dataclass
class Excerpt:
    placed: Windows
    x: Array
    y: Array
    dy: Array
    dx: Array
    inputs: CellRange  # the cells shown, padding included
    outputs: CellRange
    _traced: dict[Cell, tuple[Window, list[Edge]]] = field(default_factory=dict)

    @property
    def spec(self) -> PoolSpec:
        return self.placed.spec

    @cached_property
    def real_inputs(self) -> CellRange:
        down, across = (
            range(max(shown.start, 0), min(shown.stop, length))
            for shown, length in zip(self.inputs, self.x.shape, strict=True)
        )
        return down, across

    @cached_property
    def touching(self) -> list[Cell]:
        """The outputs on show, and any others that read a cell on show. Empty if too many."""
        rows, cols = (
            sorted({*shown, *(i for readers in by_input.values() for i in readers)})
            for shown, by_input in zip(self.outputs, self._readers, strict=True)
        )
        taps = self.placed.rows.most_taps * self.placed.cols.most_taps
        return list(product(rows, cols)) if taps * len(rows) * len(cols) <= MOST_TAPS else []

    @cached_property
    def overlaps(self) -> bool:
        """Whether several windows read one of the cells on show."""
        return any(len(windows) > 1 for axis in self._readers for windows in axis.values())

    def window(self, output: Cell) -> Window:
        return self._trace(output)[0]

    def edges_from(self, output: Cell) -> list[Edge]:
        return self._trace(output)[1]

    def readers(self, cell: Cell) -> list[Cell]:
        """The outputs whose windows read a real cell on show."""
        return list(product(self._readers[0][cell[0]], self._readers[1][cell[1]]))

    def edges_into(self, cell: Cell) -> list[Edge]:
        edges = (edge for output in self.readers(cell) for edge in self.edges_from(output))
        return [edge for edge in edges if edge.input == cell]

    def shows(self, cell: Cell) -> bool:
        return cell[0] in self.real_inputs[0] and cell[1] in self.real_inputs[1]

    def carried(self, edge: Edge) -> float:
        """The gradient that an edge takes from dy to dx."""
        return edge.weight * float(self.dy.item(edge.output))

    def outside(self, cell: Cell) -> str:
        """What a cell that is not part of the input is."""
        rows, cols = self.placed.rows, self.placed.cols
        past = cell[0] >= rows.length + rows.after or cell[1] >= cols.length + cols.after
        return "overhang" if past else "padding"

    def stand_in(self, cell: Cell) -> str:
        """What a cell outside the input behaves as; nothing, if it is left out altogether."""
        spec = self.spec
        kind = self.outside(cell)
        if spec.mode == "avg":
            counts = spec.divisor == "window" or (spec.divisor == "padded" and kind == "padding")
            return "0" if counts else ""
        if kind == "overhang":
            return ""
        return "−∞" if spec.mode == "max" and spec.border == "skip" else "0"

    def winners(self) -> set[Cell]:
        """The cells that win a window. In the usual case NumPy names them sooner than a trace."""
        if self.spec.mode != "max":
            return set()
        if self.spec.ties == "first" and self.spec.border == "skip" and self.x.size < COMPILED_FROM:
            indices = NumpyBackend().indices(self.x[None, None], self.placed)
            return {divmod(cell, self.x.shape[1]) for cell in indices.ravel().tolist()}
        return {cell for output in self.touching for cell in self.window(output).winners}

    def rivals(self, output: Cell) -> list[Tap]:
        """The taps that compete for a window's maximum."""
        kinds = ("real", "padding") if self.spec.border == "zero" else ("real",)
        return [tap for tap in self.window(output).taps if tap.kind in kinds]

    def contested(self, digits: int) -> dict[float, int]:
        """The values that need more than `digits`, or a loser would look as large as its winner."""
        if self.spec.mode != "max" or self.x.dtype.kind != "f":
            return {}
        duels = set()  # each is a loser and its winner
        for output in self.touching:
            best = self.y.item(output)
            duels |= {(tap.value, best) for tap in self.rivals(output) if tap.value < best}
        needed: dict[float, int] = {}

        def seen(value: float) -> float:
            return value_of(number(value, needed.get(value, digits)))

        while unclear := [duel for duel in duels if seen(duel[0]) >= seen(duel[1])]:
            for value in {value for duel in unclear for value in duel}:
                needed[value] = needed.get(value, digits) + 1
        return needed

    def digits(self, value: float) -> int:
        """How many digits a sentence gives a value of x or y."""
        return self._contested.get(value, 3)

    @cached_property
    def _contested(self) -> dict[float, int]:
        return self.contested(3)

    def _trace(self, output: Cell) -> tuple[Window, list[Edge]]:
        if output not in self._traced:
            with np.errstate(all="ignore"):
                window, _, edges = trace_window(self.x, self.placed, output)
            self._traced[output] = window, edges
        return self._traced[output]

    @cached_property
    def _readers(self) -> list[dict[int, list[int]]]:
        """Along each axis, the windows that read each input on show."""
        return [
            _windows_reading(axis, shown)
            for axis, shown in zip(
                (self.placed.rows, self.placed.cols), self.real_inputs, strict=True
            )
        ]


def place_for_drawing(spec: PoolSpec, shape: tuple[int, ...]) -> Windows:
    """Lay `spec` over a plane, and refuse at once what would keep a picture waiting."""
    placed = place_windows(spec, *shape)
    if placed.rows.count * placed.cols.count > max(MOST_OUTPUTS, 2 * shape[0] * shape[1]):
        raise ValueError(f"y would be {size(placed.output_shape)}, which is too large to draw.")
    if taps_in(placed) > MOST_READS:
        raise ValueError(
            f"these windows contain {taps_in(placed):,} cells, too many for a picture."
        )
    return placed


def fits_as_numbers(x: Array, spec: PoolSpec) -> bool:
    placed = place_for_drawing(spec, x.shape)
    sides = [*placed.output_shape, *map(len, map(_everything, (placed.rows, placed.cols)))]
    small = max(x.shape) <= LONGEST_SIDE and max(sides) <= 1.5 * LONGEST_SIDE
    return small and taps_in(placed) <= MOST_TAPS


def all_of(x: Array, spec: PoolSpec, dy: Array | None = None) -> Excerpt:
    """A small plane, cell by cell. dy defaults to ones."""
    if max(x.shape) > LONGEST_SIDE:
        raise ValueError(
            f"x is {size(x.shape)}, too large to draw cell by cell. "
            f"Use a corner of up to {LONGEST_SIDE}×{LONGEST_SIDE}, or call explore(x)."
        )
    if not fits_as_numbers(x, spec):
        raise ValueError("these windows are too large to draw cell by cell.")
    placed = place_windows(spec, *x.shape)
    inputs = _everything(placed.rows), _everything(placed.cols)
    outputs = range(placed.rows.count), range(placed.cols.count)
    return Excerpt(placed, x, *both_passes(x, spec, dy), inputs, outputs)


def around(
    centre: Centre, x: Array, spec: PoolSpec, y: Array, dy: Array, dx: Array, side: int = LOUPE_SIDE
) -> Excerpt:
    """What the loupe shows: as many whole windows as fit into `side` cells."""
    placed = place_windows(spec, *x.shape)
    down, across = _near(placed.rows, centre[0], side), _near(placed.cols, centre[1], side)
    inputs, outputs = zip(down, across, strict=True)
    return Excerpt(placed, x, y, dy, dx, inputs, outputs)


def both_passes(x: Array, spec: PoolSpec, dy: Array | None) -> tuple[Array, Array, Array]:
    """Return y, dy and dx."""
    layer = layer_for(x, spec)
    y = layer.forward(x if x.size < COMPILED_FROM else x.astype(float))
    dy = np.ones(y.shape) if dy is None else dy
    dx = layer.backward(dy)
    if spec.mode == "pnorm":
        return y, dy, dx
    # Thirds that should cancel leave a rounding error, which would be drawn as 5.55e−17.
    noise = 8 * np.finfo(dx.dtype).eps * np.abs(dy).min(initial=1, where=np.abs(dy) > 0)
    return y, dy, np.where(np.abs(dx) < noise, 0, dx)


def layer_for(x: Array, spec: PoolSpec) -> Layer:
    """A layer that picks no new kernel when the spec changes, so that sliders never compile."""
    if x.size < COMPILED_FROM or not HAS_COMPILER:
        return FORMULATIONS["dispatch"](spec, backend="numpy")
    return FORMULATIONS["loops"](spec)


@cache
def warm_up(formulation: str, backward: bool = True) -> None:
    """Run each kind of pooling once on a float64 plane, to compile its kernels."""
    if not HAS_COMPILER:
        return
    kinds = [{"mode": "max"}, {"mode": "avg"}, {"mode": "pnorm"}]
    if backward:
        kinds.append({"ties": "split"})
    for kind in kinds:
        layer = FORMULATIONS[formulation](PoolSpec.from_dict({"pool_size": 3, "padding": 1} | kind))
        y = layer.forward(np.zeros((5, 5)))
        if backward:
            layer.backward(y)


def crop(values: Array, block: CellRange) -> Array:
    return values[block[0].start : block[0].stop, block[1].start : block[1].stop]


def _windows_reading(axis: Axis, inputs: range) -> dict[int, list[int]]:
    first, stop, step = (axis.spans[name] for name in ("first", "stop", "step"))
    at = np.array(inputs)[:, None]
    reads = (first <= at) & (at < stop) & ((at - first) % step == 0)
    return {cell: row.nonzero()[0].tolist() for cell, row in zip(inputs, reads, strict=True)}


def _everything(axis: Axis) -> range:
    """The input, its padding, and any overhang."""
    last = axis.spans[-1]
    end = int(last["start"] + (last["taps"] - 1) * last["step"] + 1)
    return range(-axis.before, max(end, axis.length + axis.after))


def _near(axis: Axis, fraction: float, side: int) -> tuple[range, range]:
    """The inputs and the outputs to show along one axis."""
    spans = axis.spans
    starts = spans["start"]
    ends = starts + (spans["taps"] - 1) * spans["step"] + 1
    count = int(np.clip((ends - starts[0] <= side).sum(), 1, side))
    first = int(np.clip(int(fraction * axis.count) - count // 2, 0, axis.count - count))
    start, end = int(starts[first]), int(ends[first + count - 1])
    if end - start > LOUPE_SIDE + 4:  # one huge window: show the real cells under the pointer
        side = min(LOUPE_SIDE, axis.length)
        start = int(np.clip(int(fraction * axis.length) - side // 2, 0, axis.length - side))
        end = start + side
    return range(start, end), range(first, first + count)
