"""im2col's matrix and its gradient, as grids. Each row has the hue of its window."""

from dataclasses import replace

import numpy as np

from lesson_lib.core.traces import Cell, Tap
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.grids import SMALL_CELL, grid
from lesson_lib.views.palette import PLAIN, window_hue
from lesson_lib.views.scene import Box, Change, Part, box
from lesson_lib.views.text import size

MOST_ROWS = 25
MOST_TAPS = 16
SQUARE_ROWS = 6  # a longer matrix has lower cells


class ColumnMatrix:
    """An *entry* is a row and a column of the matrix."""

    def __init__(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self.shown = shown = diagram.shown
        self.outputs = shown.touching
        wide = shown.placed.cols.most_taps
        self.shape = len(self.outputs), shown.placed.rows.most_taps * wide
        if self.shape[0] > MOST_ROWS or self.shape[1] > MOST_TAPS:
            raise ValueError(
                f"a {size(self.shape)} matrix is too large to draw. "
                f"The limit is {MOST_ROWS}×{MOST_TAPS}."
            )
        self.cell = diagram.cell
        if self.shape[0] > SQUARE_ROWS:
            self.cell = diagram.cell[0], SMALL_CELL + 1
        row_step, col_step = shown.spec.dilation
        self.taps: dict[Cell, Tap] = {}  # by entry
        for row, window in enumerate(map(shown.window, self.outputs)):
            top, left = window.taps[0].cell
            for tap in window.taps:
                column = (tap.cell[0] - top) // row_step * wide + (tap.cell[1] - left) // col_step
                self.taps[row, column] = tap
        edges = (edge for output in self.outputs for edge in shown.edges_from(output))
        self.weights = {(edge.output, edge.input): edge.weight for edge in edges}

    def values(self, name: str, title: str) -> Part:
        """The copies of x, with each row's winner solid."""
        values = np.zeros(self.shape, self.shown.x.dtype)
        solid = np.zeros(self.shape)
        for entry, tap in self.taps.items():
            values[entry] = tap.value
            solid[entry] = tap.cell in self.shown.window(self.outputs[entry[0]]).winners
        part = self.diagram.values(name, title, values, cell=self.cell)
        return self._tinted(part, solid.ravel().tolist())

    def gradients(self, name: str, title: str) -> Part:
        """Each entry is as solid as the share of its row's gradient that it gets."""
        gradients = np.zeros(self.shape)
        shares = np.zeros(self.shape)
        for entry, tap in self.taps.items():
            output = self.outputs[entry[0]]
            if weight := self.weights.get((output, tap.cell)):
                gradients[entry] = weight * self.shown.dy.item(output)
                shares[entry] = abs(weight)
        part = grid(name, title, gradients, cell=self.cell)
        return self._tinted(part, np.nan_to_num(shares).clip(0, 1).round(2).ravel().tolist())

    def copies_of(self, cell: Cell) -> list[Cell]:
        return [entry for entry, tap in self.taps.items() if tap.cell == cell]

    def entry_of(self, output: Cell, cell: Cell) -> Cell:
        row = self.outputs.index(output)
        return next(entry for entry in self.copies_of(cell) if entry[0] == row)

    def row(self, name: str, output: Cell) -> Box:
        row = self.outputs.index(output)
        return box(name, (row, 0), (row, self.shape[1] - 1), hue=window_hue(*output))

    def fill_row(self, part: Part, output: Cell) -> list[Change]:
        row = self.outputs.index(output)
        return [part.refill((row, col)) for col in range(self.shape[1])]

    def _tinted(self, part: Part, levels: list[float]) -> Part:
        hues = []
        hatched = {}
        for position, entry in enumerate(part.cells()):
            kind = self.taps[entry].kind if entry in self.taps else "overhang"
            if kind != "real":
                hatched[position] = kind
            has_hue = kind == "real" or levels[position] > 0
            hues.append(window_hue(*self.outputs[entry[0]]) if has_hue else PLAIN)
        return replace(part, hues=hues, levels=levels, hatched=hatched)
