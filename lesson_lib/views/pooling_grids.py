"""The grids of one pooling: x, y, dy and dx, in the hues of their windows."""

from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.views.excerpt import CellRange, Excerpt, crop
from lesson_lib.views.grids import SMALL_CELL, full_scale, grid
from lesson_lib.views.scene import (
    CELL,
    Part,
)
from lesson_lib.views.text import size
from lesson_lib.views.tints import tint_gradients, tint_inputs, tint_outputs


class PoolingGrids:
    """`x`, `y`, `dy` and `dx` are the names of the parts.

    `suffix` keeps the parts of two poolings in one scene apart.
    """

    def __init__(self, shown: Excerpt, suffix: str = "", cell: float = CELL) -> None:
        self.shown = shown
        self.cell = cell, cell
        self.x, self.y, self.dy, self.dx = (name + suffix for name in ("x", "y", "dy", "dx"))
        inputs, outputs = shown.real_inputs, shown.outputs
        self.value_scale = full_scale(crop(shown.x, inputs), crop(shown.y, outputs))
        self.gradient_scale = full_scale(crop(shown.dx, inputs), crop(shown.dy, outputs))
        self.contested = shown.contested(3 if cell > SMALL_CELL else 2)

    def x_grid(self, title: str = "", winners: bool = True) -> Part:
        shown = self.shown
        margins = [
            (real.start - seen.start, seen.stop - real.stop)
            for real, seen in zip(shown.real_inputs, shown.inputs, strict=True)
        ]
        values = np.pad(crop(shown.x, shown.real_inputs), margins)
        look = self._look(shown.inputs, editable=True)
        part = self.values(self.x, title or self._x_title(), values, **look)
        for position, cell in enumerate(part.cells()):
            if not shown.shows(cell):
                part.hatched[position] = shown.outside(cell)
                part.texts[position] = shown.stand_in(cell)
        return tint_inputs(part, shown, winners)

    def y_grid(self, title: str = "") -> Part:
        shown = self.shown
        title = title or f"output y, {size(shown.y.shape)}"
        part = self.values(self.y, title, crop(shown.y, shown.outputs), **self._look(shown.outputs))
        return tint_outputs(part, shown)

    def dy_grid(self, title: str = "gradient dy") -> Part:
        shown = self.shown
        look = self._look(shown.outputs, editable=True)
        return tint_outputs(grid(self.dy, title, crop(shown.dy, shown.outputs), **look), shown)

    def dx_grid(self, title: str = "gradient dx") -> Part:
        block = self.shown.real_inputs
        part = grid(self.dx, title, crop(self.shown.dx, block), **self._look(block))
        part.faint_zeros = True
        return tint_gradients(part, self.shown)

    def values(self, name: str, title: str, values: Array, **options: Any) -> Part:
        """A shaded grid of numbers from x or y, written as they are there."""
        return grid(name, title, values, self.value_scale, contested=self.contested, **options)

    def like_x(self, name: str, title: str, values: Array, scale: float, hue: str) -> Part:
        """A shaded grid with a number for each cell of x."""
        block = self.shown.real_inputs
        look = self._look(block, hue=hue, link=self.x)
        return grid(name, title, crop(values, block), scale, **look)

    def _x_title(self) -> str:
        shape = self.shown.x.shape
        placed = self.shown.placed
        padded = placed.rows.padded_length, placed.cols.padded_length
        title = f"input x, {size(shape)}"
        if padded == shape:
            return title
        if any((spans["padded"] < spans["taps"]).any() for spans in placed.spans):
            return f"{title}, with padding and overhang"
        return f"{title}, padded to {size(padded)}"

    def _look(self, block: CellRange, **options: Any) -> dict[str, Any]:
        return {"origin": (block[0].start, block[1].start), "cell": self.cell} | options
