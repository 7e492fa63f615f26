"""explore_im2col: the image, its column matrix and the Jacobian, each linked to the others."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell, trace
from lesson_lib.phrases import counted, number
from lesson_lib.views import sentences
from lesson_lib.views.column_matrix import ColumnMatrix
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.grids import SMALL_CELL, levels
from lesson_lib.views.palette import PLAIN, window_hue
from lesson_lib.views.scene import Arrow, Focus, Part, Scene, box, merge, starting_from
from lesson_lib.views.text import at, bold, size
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

MOST_CELLS = 25  # of an x whose Jacobian is drawn
CELL = 27
# The Jacobian is too wide for longer numbers. Pointing at a cell shows any other derivative.
ONE_LETTER = {0: "0", 1: "1", 1 / 2: "½", 1 / 3: "⅓", 1 / 4: "¼", 1 / 6: "⅙", 1 / 9: "⅑"}


def im2col_scene(x: Array, spec: PoolSpec, dy: Array) -> Scene:
    diagram = Diagram(all_of(x, spec, dy), cell=CELL)
    unfolded = Unfolded(diagram)
    rows = [
        [diagram.x_grid("input x"), unfolded.values, diagram.y_grid("output y")],
        [diagram.dx_grid("dx, by col2im"), unfolded.gradients, diagram.dy_grid("dy")],
    ]
    notes = [f"The matrix holds {len(unfolded.values.texts)} numbers; x holds {x.size}."]
    if x.size <= MOST_CELLS:
        rows.append([unfolded.jacobian()])
    else:
        notes.append(f"The Jacobian is drawn for an x of up to {MOST_CELLS} cells.")
    return diagram.scene(rows, notes=notes, explain=unfolded.explain, steps=unfolded.steps, gap=34)


class Unfolded:
    """The two matrices, and what lights up in them."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.shown = diagram.shown
        self.matrix = ColumnMatrix(diagram)
        self.values = self.matrix.values("matrix", f"matrix, {size(self.matrix.shape)}")
        self.gradients = self.matrix.gradients("d matrix", "matrix gradient")
        self.gradients.link = "matrix"

    def jacobian(self) -> Part:
        """A derivative that is not zero has the hue of its row's window."""
        slopes = trace(self.shown.x, self.shown.spec).jacobian
        hues = [
            window_hue(*self.matrix.outputs[row]) if slope else PLAIN
            for (row, _), slope in np.ndenumerate(slopes)
        ]
        return Part(
            "jacobian",
            f"Jacobian, {size(slopes.shape)}",
            (len(slopes), self.shown.x.size),
            footer=["rows for y, columns for x"],
            texts=[ONE_LETTER.get(slope, "…") for slope in slopes.flat],
            levels=levels(np.abs(slopes), 1).ravel().tolist(),
            hues=hues,
            cell=(SMALL_CELL, SMALL_CELL),
        )

    def explain(self, part: str, cell: Cell) -> Focus | None:
        if part in ("y", "dy"):
            return self._window_focus(cell)
        if part == "matrix":
            return self._entry_focus(cell)
        if part == "jacobian":
            return self._derivative_focus(cell)
        return self._cell_focus(cell) if self.shown.shows(cell) else None

    def steps(self) -> list[Focus]:
        """Unfold and reduce every row; then fill each row's gradient and add it into dx."""
        y = self.diagram.y_grid()
        dx = self.diagram.dx_grid()
        forward = []
        backward = []
        for output, running in self.diagram.running_dx().items():
            changes = [*self.matrix.fill_row(self.values, output), y.refill(output)]
            forward.append(self._forward_focus(output)._replace(changes=changes))
            changes = [*self.matrix.fill_row(self.gradients, output), *running]
            backward.append(self._backward_focus(output)._replace(changes=changes))
        blanks = [blank for part in (self.values, self.gradients, y, dx) for blank in part.blanks()]
        return starting_from(blanks, forward) + starting_from(dx.blanks("0"), backward)

    def _forward_focus(self, output: Cell) -> Focus:
        row = self.matrix.row("matrix", output)
        result = box("y", output, style="winner", hue=row.hue)
        y = self.shown.y.item(output)
        lines = [
            sentences.forward(self.shown, output)[0],
            f"im2col copies the window into row {row.top}, and then the row is reduced.",
        ]
        arrows = [
            Arrow(self.diagram.hull(output), row, hue=row.hue),
            Arrow(row, result, number(y, self.shown.digits(y)), row.hue),
        ]
        return Focus(lines, [*self.diagram.lit_window(output, "x"), row, result], arrows)

    def _backward_focus(self, output: Cell) -> Focus:
        row = self.matrix.row("d matrix", output)
        source = box("dy", output, style="winner", hue=row.hue)
        dy = number(self.shown.dy.item(output))
        lines = [
            f"The {bold(dy)} goes into row {row.top}, and col2im adds the row to its window.",
            sentences.sent_back(self.shown, output),
        ]
        arrows = [
            Arrow(source, row, dy, row.hue),
            Arrow(row, self.diagram.hull(output, "dx"), hue=row.hue),
        ]
        return Focus(lines, [source, row, *self.diagram.lit_window(output, "dx")], arrows)

    def _window_focus(self, output: Cell) -> Focus:
        backward = self._backward_focus(output)
        slopes = self.matrix.row("jacobian", output)._replace(right=self.shown.x.size - 1)
        backward = Focus(backward.lines[1:], [*backward.boxes, slopes], backward.arrows)
        return merge(self._forward_focus(output), backward)

    def _entry_focus(self, entry: Cell) -> Focus:
        """The entry's whole row, and the one cell of x that it copies."""
        row = self._window_focus(self.matrix.outputs[entry[0]])
        tap = self.matrix.taps.get(entry)
        if tap is None or tap.kind != "real":
            line = f"Column {entry[1]} is outside the input, so it holds 0."
            return row._replace(lines=[*row.lines[:2], line])
        line = f"Column {entry[1]} is a copy of {at('x', tap.cell)}."
        source = box("x", tap.cell, style="dashed", hue=row.boxes[0].hue)
        copy = Arrow(source, box("matrix", entry), hue=source.hue)
        return Focus([*row.lines[:2], line], [*row.boxes, source], [copy])

    def _derivative_focus(self, entry: Cell) -> Focus:
        output = self.matrix.outputs[entry[0]]
        cell = divmod(entry[1], self.shown.x.shape[1])
        slope = bold(number(self.matrix.weights.get((output, cell), 0)))
        line = f"The derivative of {at('y', output)} with respect to {at('x', cell)} is {slope}."
        return Focus([line], [box("jacobian", entry), box("x", cell), box("y", output)])

    def _cell_focus(self, cell: Cell) -> Focus:
        copies = self.matrix.copies_of(cell)
        line = f"im2col copies this cell into {counted(len(copies), 'row')}"
        line += "; col2im adds their gradients." if len(copies) > 1 else "."
        boxes = [box(name, entry) for entry in copies for name in ("matrix", "d matrix")]
        column = cell[0] * self.shown.x.shape[1] + cell[1]
        slopes = box("jacobian", (0, column), (len(self.matrix.outputs) - 1, column), "dashed")
        boxes += [box("x", cell), box("dx", cell), slopes]
        arrows = [Arrow(box("d matrix", entry), box("dx", cell)) for entry in copies]
        return Focus([line, sentences.backward(self.shown, cell)], boxes, arrows)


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
