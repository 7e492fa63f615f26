"""What one of the library's layers kept for its backward pass, as grids."""

from dataclasses import replace

import numpy as np

from lesson_lib.backends import BACKENDS
from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Cell
from lesson_lib.formulations.layer import Layer
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.grids import boxes, grid
from lesson_lib.views.palette import window_hue
from lesson_lib.views.scene import Box, Part, box
from lesson_lib.views.tints import tint_inputs, tint_outputs

BACKEND_NAMES = sorted(BACKENDS, reverse=True)  # numpy, which runs everywhere, comes first
SIDE = 76  # the height of a small grid, so that those of several layers line up
LOWEST_CELL = 19
HIGHEST_CELL = 38
WINNER_WIDTH = 52
HELPERS = {"max": "places", "avg": "divisors", "pnorm": "peaks and sums"}


class KeptGrids:
    """`parts` has a grid for each array, by the array's name.

    A winner is written as "cell 6", or with `in_matrix` as "col 2", so that it is not taken for
    a value. Cells are counted row by row.
    """

    def __init__(self, diagram: Diagram, layer: Layer, name: str, in_matrix: bool = False) -> None:
        self.diagram = diagram
        self.name = name
        self.unit = "col" if in_matrix else "cell"
        self.arrays = _named_arrays(layer.kept)
        self.titles = {
            "winners": "winners' columns" if in_matrix else "winners' places",
            "helper": f"{HELPERS[layer.spec.mode]} (helper)",
            "matrix": "the matrix",
            "x": "a copy of x",
            "y": "a copy of y",
        }
        self.parts = {field: self._grid(field, array) for field, array in self.arrays.items()}
        if not self.parts:
            nothing = boxes(f"{name} nothing", "keeps", ["nothing"])
            self.parts["nothing"] = replace(nothing, cell=(SIDE, SIDE))
        [*self.parts.values()][-1].footer = [f"{layer.kept_bytes:,} bytes"]

    @property
    def per_window(self) -> Part | None:
        """The grid that has one cell for each window, if there is one."""
        for field in ("winners", "helper"):
            if field in self.parts and self.parts[field].shape == self.diagram.shown.y.shape:
                return self.parts[field]
        return None

    def lit(self, output: Cell) -> list[Box]:
        """What the backward pass reads for one window."""
        lit = []
        if part := self.per_window:
            lit.append(box(part.name, output, style="winner", hue=window_hue(*output)))
        if "x" in self.parts:
            lit += self.diagram.lit_window(output, self.parts["x"].name)
        return lit

    def _grid(self, field: str, array: Array) -> Part:
        shown = self.diagram.shown
        rows = {"x": len(shown.x), "matrix": shown.y.size}.get(field, len(shown.y))
        values = array.reshape(rows, -1)
        side = np.clip(SIDE / rows, LOWEST_CELL, HIGHEST_CELL).item()
        title = f"keeps {self.titles[field]}"
        part = grid(f"{self.name} {field}", title, values, cell=(side, side))
        if field == "x":
            return replace(tint_inputs(part, shown, winners=False), link=self.diagram.x)
        if field == "winners" or (field == "helper" and shown.spec.mode == "max"):
            part.texts = [f"{self.unit} {text}" for text in part.texts]
            part.cell = WINNER_WIDTH, side
            part.font = 12
        if field != "matrix" and values.shape == shown.y.shape:
            pale = [0.0] * values.size
            return replace(tint_outputs(part, shown), levels=pale, link=self.diagram.y)
        return part


def _named_arrays(kept: object) -> dict[str, Array]:
    """The `numpy` backend keeps x itself. All others keep a named tuple, with gaps."""
    if isinstance(kept, np.ndarray):
        return {"x": kept}
    fields = kept._asdict() if hasattr(kept, "_asdict") else {}
    return {name: array for name, array in fields.items() if array is not None and array.size}
