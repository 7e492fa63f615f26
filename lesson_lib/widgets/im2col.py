"""explore_im2col: the image, its column matrix and the Jacobian, each linked to the others."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell, Tap, trace
from lesson_lib.phrases import counted, number
from lesson_lib.views import palette, sentences
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import Excerpt, all_of
from lesson_lib.views.grids import SMALL_CELL, grid
from lesson_lib.views.scene import Arrow, Box, Change, Focus, Part, Scene, box, merge, starting_from
from lesson_lib.views.text import at, size
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

MOST_ROWS, MOST_TAPS, MOST_CELLS = 20, 16, 25
CELL = 27


def im2col_scene(x: Array, spec: PoolSpec, dy: Array) -> Scene:
    unfolded = Unfolded(all_of(x, spec, dy))
    diagram, (matrix, gradient) = unfolded.diagram, unfolded.matrices()
    rows = [
        [diagram.x_grid("input x"), matrix, diagram.y_grid("output y")],
        [diagram.dx_grid("dx, by col2im"), gradient, diagram.dy_grid("dy")],
    ]
    notes = [f"The matrix holds {np.prod(unfolded.shape)} numbers; x holds {x.size}."]
    if x.size <= MOST_CELLS:
        jacobian = trace(x, spec).jacobian
        title, cell = f"Jacobian · {size(jacobian.shape)}", (SMALL_CELL, SMALL_CELL)
        rows.append([grid("jacobian", title, jacobian, 1, hue=palette.COUNT, cell=cell)])
        notes.append("The Jacobian has a row for each cell of y, and a column for each cell of x.")
    else:
        notes.append(f"The Jacobian is drawn for an x of up to {MOST_CELLS} cells.")
    rings = [
        box("matrix", entry, style="winner")
        for entry, tap in unfolded.taps.items()
        if tap.cell in diagram.shown.window(unfolded.outputs[entry[0]]).winners
    ]
    given = {"explain": unfolded.explain, "steps": unfolded.steps}
    return diagram.scene(rows, notes=notes, marks=rings, gap=34, **given)


class Unfolded:
    def __init__(self, shown: Excerpt) -> None:
        self.shown, self.diagram = shown, Diagram(shown, cell=CELL)
        self.outputs = shown.touching
        (row_step, col_step), wide = shown.spec.dilation, shown.placed.cols.most_taps
        self.shape = len(self.outputs), shown.placed.rows.most_taps * wide
        if self.shape[0] > MOST_ROWS or self.shape[1] > MOST_TAPS:
            raise ValueError(
                f"a {size(self.shape)} matrix is too large to draw. "
                f"The limit is {MOST_ROWS}×{MOST_TAPS}."
            )
        self.taps: dict[Cell, Tap] = {}  # by their entry in the matrix
        for row, window in enumerate(map(shown.window, self.outputs)):
            top, left = window.taps[0].cell
            for tap in window.taps:
                column = (tap.cell[0] - top) // row_step * wide + (tap.cell[1] - left) // col_step
                self.taps[row, column] = tap
        edges = (edge for output in self.outputs for edge in shown.edges_from(output))
        self.weights = {(edge.output, edge.input): edge.weight for edge in edges}

    def matrices(self) -> tuple[Part, Part]:
        """The column matrix, and its gradient."""
        values, gradients = np.zeros(self.shape, self.shown.x.dtype), np.zeros(self.shape)
        hatched = dict.fromkeys(range(values.size), "overhang")
        for entry, tap in self.taps.items():
            values[entry], output = tap.value, self.outputs[entry[0]]
            if (output, tap.cell) in self.weights:
                gradients[entry] = self.weights[output, tap.cell] * self.shown.dy.item(output)
            hatched[entry[0] * self.shape[1] + entry[1]] = tap.kind
        hatched = {position: kind for position, kind in hatched.items() if kind != "real"}
        look: dict[str, Any] = {"cell": (CELL, SMALL_CELL + 1), "hatched": hatched}
        green: dict[str, Any] = look | {"hue": palette.GRADIENT, "link": "matrix"}
        return (
            self.diagram.values("matrix", f"matrix · {size(self.shape)}", values, **look),
            grid("d matrix", "matrix gradient", gradients, self.diagram.gradient_scale, **green),
        )

    def explain(self, part: str, cell: Cell) -> Focus | None:
        if part in ("y", "dy"):
            return self._window_focus(self.outputs.index(cell))
        if part == "matrix":
            return self._entry_focus(cell)
        if part == "jacobian":
            output, source = self.outputs[cell[0]], divmod(cell[1], self.shown.x.shape[1])
            slope = number(self.weights.get((output, source), 0))
            names = f"{at('y', output)} with respect to {at('x', source)}"
            line = f"The derivative of {names} is {slope}."
            return Focus([line], [box(part, cell), box("x", source), box("y", output)])
        return self._cell_focus(cell) if self.shown.shows(cell) else None

    def steps(self) -> list[Focus]:
        """Unfold and reduce every row; then fill each row's gradient and add it into dx."""
        diagram, forward, backward = self.diagram, [], []
        parts = matrix, gradient, y, dx = *self.matrices(), diagram.y_grid(), diagram.dx_grid()
        for row, (output, running) in enumerate(diagram.running_dx().items()):
            line = f"Copy the window into row {row}, then reduce the row."
            window, strip, result = diagram.hull(output), self._row("matrix", row), box("y", output)
            lines = [line, sentences.forward(self.shown, output)[0]]
            boxes = [*diagram.window(output), strip, result]
            changes = [*self._fill(matrix, row), y.refill(output)]
            arrows = [Arrow(window, strip), Arrow(strip, result)]
            forward.append(Focus(lines, boxes, arrows, changes))

            line = f"Write {at('dy', output)} into row {row}; col2im adds the row to its window."
            source, strip = box("dy", output), self._row("d matrix", row)
            boxes = [source, strip, *diagram.window(output, "dx")]
            arrows = [Arrow(source, strip), Arrow(strip, diagram.hull(output, "dx"))]
            lines = [line, sentences.sent_back(self.shown, output)]
            backward.append(Focus(lines, boxes, arrows, [*self._fill(gradient, row), *running]))
        blanks = [blank for part in parts for blank in part.blanks()]
        return starting_from(blanks, forward) + starting_from(dx.blanks("0"), backward)

    def _window_focus(self, row: int) -> Focus:
        output, diagram = self.outputs[row], self.diagram
        lines = [
            f"Row {row} of the matrix is the window of {at('y', output)}, row by row.",
            sentences.forward(self.shown, output)[0],
            sentences.sent_back(self.shown, output),
        ]
        strips = [self._row(name, row) for name in ("matrix", "d matrix")]
        slopes = box("jacobian", (row, 0), (row, self.shown.x.size - 1))
        ends = [box("y", output), box("dy", output), slopes]
        boxes = [*diagram.window(output), *diagram.window(output, "dx"), *strips, *ends]
        arrows = [
            Arrow(diagram.hull(output), strips[0]),
            Arrow(strips[1], diagram.hull(output, "dx")),
        ]
        return Focus(lines, boxes, arrows)

    def _entry_focus(self, entry: Cell) -> Focus:
        """The entry's whole row, and the one cell of x that it copies."""
        row, tap = self._window_focus(entry[0]), self.taps.get(entry)
        if tap is None or tap.kind != "real":
            return merge(row, Focus([f"Column {entry[1]} is outside the input, so it holds 0."]))
        line = f"Column {entry[1]} is a copy of {at('x', tap.cell)}."
        source = box("x", tap.cell, style="dashed")
        return Focus(
            [*row.lines, line], [*row.boxes, source], [Arrow(source, box("matrix", entry))]
        )

    def _cell_focus(self, cell: Cell) -> Focus:
        copies = [entry for entry, tap in self.taps.items() if tap.cell == cell]
        line = f"im2col copies {at('x', cell)} into {counted(len(copies), 'row')}"
        line += "; col2im adds their gradients." if len(copies) > 1 else "."
        boxes = [box(name, entry) for entry in copies for name in ("matrix", "d matrix")]
        column = cell[0] * self.shown.x.shape[1] + cell[1]
        slopes = box("jacobian", (0, column), (len(self.outputs) - 1, column), "dashed")
        arrows = [Arrow(box("d matrix", entry), box("dx", cell)) for entry in copies]
        boxes += [box("x", cell), box("dx", cell), slopes]
        return Focus([line, sentences.backward(self.shown, cell)], boxes, arrows)

    def _row(self, name: str, row: int) -> Box:
        return box(name, (row, 0), (row, self.shape[1] - 1))

    def _fill(self, part: Part, row: int) -> list[Change]:
        return [part.refill((row, col)) for col in range(self.shape[1])]


def explore_im2col(
    x: ArrayLike = ((3, 1, 4, 1), (2, 9, 2, 6), (5, 0, 3, 7)),
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = BASIC,
) -> Widget:
    """Link a small x to its column matrix and its Jacobian, with col2im running backward."""
    return widget_for(
        pooling_app(x, SpecControls(spec or PoolSpec("max", 2, 1), controls), im2col_scene)
    )
