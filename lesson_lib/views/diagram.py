"""The grids, marks and steps of one pooling, from which most scenes are put together."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Cell, Edge
from lesson_lib.views import palette, sentences
from lesson_lib.views.excerpt import CellRange, Excerpt, crop
from lesson_lib.views.grids import SMALL_CELL, fitted, full_scale, grid, line_up
from lesson_lib.views.scene import (
    CELL,
    Box,
    Change,
    Focus,
    Part,
    Scene,
    Spot,
    box,
    merge,
    starting_from,
)
from lesson_lib.views.text import at, bold, size

MOST_ARROWS = 9


class Diagram:
    """Draws an excerpt. `suffix` keeps the parts of two diagrams in one scene apart."""

    def __init__(
        self, shown: Excerpt, backward: bool = True, suffix: str = "", cell: float = CELL
    ) -> None:
        self.shown, self.backward, self.cell = shown, backward, (cell, cell)
        self.x, self.y, self.dy, self.dx = (name + suffix for name in ("x", "y", "dy", "dx"))
        inputs, outputs = shown.real_inputs, shown.outputs
        self.value_scale = full_scale(crop(shown.x, inputs), crop(shown.y, outputs))
        self.gradient_scale = full_scale(crop(shown.dx, inputs), crop(shown.dy, outputs))
        self.contested = shown.contested(3 if cell > SMALL_CELL else 2)

    def x_grid(self, title: str = "") -> Part:
        shown, (down, across) = self.shown, self.shown.inputs
        padded = shown.placed.rows.padded_length, shown.placed.cols.padded_length
        title = title or f"input x · {size(shown.x.shape)}" + (
            f", padded to {size(padded)}" if padded != shown.x.shape else ""
        )
        margins = [
            (real.start - seen.start, seen.stop - real.stop)
            for real, seen in zip(shown.real_inputs, shown.inputs, strict=True)
        ]
        values = np.pad(crop(shown.x, shown.real_inputs), margins)
        look = {"origin": (down.start, across.start), "cell": self.cell, "editable": True}
        part = self.values(self.x, title, values, **look)
        for position, cell in enumerate(part.cells() if np.any(margins) else ()):
            if not shown.shows(cell):
                part.hatched[position] = kind = self._outside(cell)
                part.texts[position] = self._stand_in(kind)
        return part

    def y_grid(self, title: str = "") -> Part:
        title = title or f"output y · {size(self.shown.y.shape)}"
        look = self._look(self.shown.outputs)
        return self.values(self.y, title, crop(self.shown.y, self.shown.outputs), **look)

    def values(self, name: str, title: str, values: Array, **options: Any) -> Part:
        """A grid of numbers from x or y, written and shaded as they are there."""
        return grid(name, title, values, self.value_scale, contested=self.contested, **options)

    def dy_grid(self, title: str = "upstream dy") -> Part:
        look = self._look(self.shown.outputs, hue=palette.GRADIENT, link=self.y, editable=True)
        values = crop(self.shown.dy, self.shown.outputs)
        return grid(self.dy, title, values, self.gradient_scale, **look)

    def dx_grid(self, title: str = "gradient dx") -> Part:
        return self.like_x(self.dx, title, self.shown.dx, self.gradient_scale, palette.GRADIENT)

    def like_x(self, name: str, title: str, values: Array, scale: float, hue: str) -> Part:
        block = self.shown.real_inputs
        return grid(
            name, title, crop(values, block), scale, **self._look(block, hue=hue, link=self.x)
        )

    def scene(self, rows: list[list[Part]], **given: Any) -> Scene:
        """A scene with this diagram's rings, sentences and steps, unless others are given."""
        for above, below in pairwise(rows):
            for upper, lower in zip(above, below, strict=False):
                if lower.link == upper.name:
                    line_up(upper, lower)
        usual: dict[str, Any] = {
            "marks": self.rings,
            "start": self.middle,
            "explain": self.explain,
            "steps": self.steps,
        }
        return Scene(rows, **usual | given)

    @property
    def middle(self) -> Spot:
        down, across = self.shown.outputs
        return self.y, down[(len(down) - 1) // 2], across[(len(across) - 1) // 2]

    @cached_property
    def rings(self) -> list[Box]:
        return [box(self.x, cell, style="ring") for cell in sorted(self.shown.winners())]

    def hull(self, output: Cell, part: str = "", style: str = "solid") -> Box:
        taps = self.shown.window(output).taps
        return box(part or self.x, taps[0].cell, taps[-1].cell, style)

    def window(self, output: Cell, part: str = "") -> list[Box]:
        """One box around a window, or one around each tap if there are gaps between them."""
        hull, taps = self.hull(output, part), self.shown.window(output).taps
        if (hull.bottom - hull.top + 1) * (hull.right - hull.left + 1) == len(taps):
            return [hull]
        return [self.hull(output, part, "dashed"), *(box(hull.part, tap.cell) for tap in taps)]

    def explain(self, part: str, cell: Cell) -> Focus | None:
        down, across = self.shown.outputs
        if not self.shown.touching:
            return None
        if part == self.y and cell[0] in down and cell[1] in across:
            return self.output_focus(cell)
        return self.input_focus(cell) if part == self.x and self.shown.shows(cell) else None

    def output_focus(self, output: Cell) -> Focus:
        forward = self.forward_focus(output)
        if not self.backward:
            return forward
        backward, edges = self.backward_focus(output), self.shown.edges_from(output)
        if self.shown.spec.mode == "max" and len(edges) == 1 and self.shown.shows(edges[0].input):
            winner = edges[0].input
            if others := [edge for edge in self.shown.edges_into(winner) if edge.output != output]:
                line = f"{at('x', winner)} won {len(others) + 1} windows, so their gradients add:"
                lines = [line, sentences.backward(self.shown, winner)]
                backward = merge(backward, self._arriving(others, lines))
        return merge(Focus([bold("Forward")]), forward, Focus([bold("Backward")]), backward)

    def input_focus(self, cell: Cell) -> Focus:
        readers, edges = self.shown.readers(cell), self.shown.edges_into(cell)
        here = box(self.x, cell)
        boxes = [self.hull(output, style="dashed") for output in readers]
        boxes += [here, *(box(self.y, output, style="dashed") for output in readers)]
        arrows = [(here, box(self.y, edge.output)) for edge in edges if len(edges) <= MOST_ARROWS]
        forward = Focus([sentences.read_by(self.shown, cell)], boxes, arrows)
        if not self.backward:
            return forward
        backward = self._arriving(edges, [bold("Backward"), sentences.backward(self.shown, cell)])
        return merge(Focus([bold("Forward")], [box(self.dx, cell)]), forward, backward)

    def forward_focus(self, output: Cell) -> Focus:
        winners, target = self.shown.window(output).winners, box(self.y, output)
        few = 0 < len(winners) <= MOST_ARROWS
        sources = [box(self.x, cell) for cell in winners] if few else [self.hull(output)]
        arrows = [(source, target) for source in sources]
        return Focus(sentences.forward(self.shown, output), [*self.window(output), target], arrows)

    def backward_focus(self, output: Cell) -> Focus:
        edges, source = self.shown.edges_from(output), box(self.dy, output)
        if self.shown.spec.mode == "max" and len(edges) <= MOST_ARROWS:
            targets = boxes = [box(self.dx, edge.input) for edge in edges]
        else:
            targets, boxes = [self.hull(output, self.dx)], self.window(output, self.dx)
        arrows = [(source, target) for target in targets if edges]
        return Focus([sentences.sent_back(self.shown, output)], [source, *boxes], arrows)

    def steps(self) -> list[Focus]:
        """Every window forward, filling in y; then every window backward, adding up dx."""
        y, dx = self.y_grid(), self.dx_grid()
        forward = [
            self.forward_focus(cell)._replace(changes=[y.refill(cell)]) for cell in y.cells()
        ]
        if not self.backward:
            return starting_from(y.blanks(), forward)
        backward = [
            self.backward_focus(output)._replace(changes=changes)
            for output, changes in self.running_dx().items()
        ]
        return starting_from(y.blanks() + dx.blanks(), forward) + starting_from(
            dx.blanks("0"), backward
        )

    def running_dx(self) -> dict[Cell, list[Change]]:
        """What each window's gradient does to dx, after all the windows before it."""
        shown, dx = self.shown, self.dx_grid()
        edges = [edge for output in shown.touching for edge in shown.edges_from(output)]
        to_come = Counter(edge.input for edge in edges)
        totals: dict[Cell, float] = defaultdict(float)
        changes: dict[Cell, list[Change]] = {output: [] for output in shown.touching}
        for output, cell, weight in edges:
            totals[cell] = round(totals[cell] + weight * shown.dy.item(output), 14)
            to_come[cell] -= 1
            so_far = change(dx, cell, totals[cell], self.gradient_scale) if to_come[cell] else None
            changes[output].append(so_far or dx.refill(cell))
        return changes

    def _arriving(self, edges: list[Edge], lines: list[str]) -> Focus:
        sources = [box(self.dy, edge.output, style="dashed") for edge in edges]
        arrows = [(box(self.dy, edge.output), box(self.dx, edge.input)) for edge in edges]
        return Focus(lines, sources, arrows if len(edges) <= MOST_ARROWS else [])

    def _look(self, block: CellRange, **options: Any) -> dict[str, Any]:
        return {"origin": (block[0].start, block[1].start), "cell": self.cell} | options

    def _outside(self, cell: Cell) -> str:
        (row, col), rows, cols = cell, self.shown.placed.rows, self.shown.placed.cols
        past = row >= rows.length + rows.after or col >= cols.length + cols.after
        return "overhang" if past else "padding"

    def _stand_in(self, kind: str) -> str:
        """What a cell outside the input behaves as; nothing, if it is left out altogether."""
        spec = self.shown.spec
        if spec.mode == "avg":
            counts = spec.divisor == "window" or (spec.divisor == "padded" and kind == "padding")
            return "0" if counts else ""
        if kind == "overhang":
            return ""
        return "−∞" if spec.mode == "max" and spec.border == "skip" else "0"


def change(part: Part, cell: Cell, value: float, scale: float) -> Change:
    level = max(-1, min(1, value / scale)) if value == value else 0
    return Change(part.name, *cell, fitted(value, part.cell[0]), round(level, 2))
