"""The four columns of explore_formulations. Each runs its real layer on the same x and dy."""

from dataclasses import replace

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.layouts import ASSUMED_NCHW
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.formulations.layer import Layer
from lesson_lib.formulations.properties import PropertyPool
from lesson_lib.views import palette
from lesson_lib.views.column_matrix import ColumnMatrix
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.grids import boxes, listing
from lesson_lib.views.scene import Arrow, Column, Part, box
from lesson_lib.widgets.kept import BACKEND_NAMES, KeptGrids

CELL = 28
BOX_HEIGHT = 40  # two boxes and an arrow are then as high as a 4×4 grid
LINE_HEIGHT = 20
IDEAS = {
    "loops": "algorithm: read cell by cell",
    "im2col": "algorithm: a window is a row",
    "dispatch": "layer design: ask a backend",
    "properties": "layer design: set up from text",
}


def four_layers(spec: PoolSpec, backend: str) -> dict[str, Layer]:
    layers = {name: make(spec) for name, make in FORMULATIONS.items()}
    return layers | {"dispatch": FORMULATIONS["dispatch"](spec, backend)}


class FourColumns:
    def __init__(self, x: Array, spec: PoolSpec, dy: Array, backend: str) -> None:
        spec = replace(spec, layout=ASSUMED_NCHW)  # one plane has no layout
        self.shown = all_of(x.astype(float), spec, dy)
        self.diagram = Diagram(self.shown, cell=CELL)
        self.matrix = ColumnMatrix(self.diagram)
        self.backend = backend
        layers = four_layers(spec, backend)
        self.ys = {name: layer.forward(self.shown.x) for name, layer in layers.items()}
        self.dxs = {name: layer.backward(self.shown.dy) for name, layer in layers.items()}
        self.kept = {
            name: KeptGrids(self.diagram, layer, name, in_matrix=name == "im2col")
            for name, layer in layers.items()
        }
        self.plane = self._plane()
        self.rows = self.matrix.values("matrix", "")
        self.strings = listing("strings", "", PropertyPool(spec).export())
        self.strings.cell = self.strings.cell[0], LINE_HEIGHT

    def columns(self) -> list[Column]:
        tops = {
            "loops": [self.plane],
            "im2col": [self.rows],
            "dispatch": [
                _boxes("layer", ["layer"]),
                _boxes("backend", BACKEND_NAMES, self.backend),
            ],
            "properties": [self.strings, _boxes("spec", ["settings"], height=LINE_HEIGHT + 2)],
        }
        return [
            Column(
                name, [*top, *self.kept[name].parts.values()], subtitle=IDEAS[name], grounded=True
            )
            for name, top in tops.items()
        ]

    def hand_over(self, text: str = "") -> Arrow:
        backend = box("backend", (0, BACKEND_NAMES.index(self.backend)))
        return Arrow(box("layer", (0, 0)), backend, text, palette.NEUTRAL)

    def set_up(self) -> Arrow:
        last_line = box("strings", self.strings.cells()[-1])
        return Arrow(last_line, box("spec", (0, 0)), hue=palette.NEUTRAL)

    def differing(self, results: dict[str, Array]) -> list[str]:
        """The formulations whose result is not that of the first. Sums may round differently."""
        first, *_ = results.values()
        noise = 1e-12 * np.abs(first).max(initial=0, where=np.isfinite(first))
        return [
            name
            for name, result in results.items()
            if not np.allclose(result, first, rtol=1e-9, atol=noise, equal_nan=True)
        ]

    def _plane(self) -> Part:
        """x as the loops see it: only the current window has a colour."""
        x = self.diagram.x_grid()
        count = len(x.texts)
        plain = replace(x, hues=[palette.PLAIN] * count, levels=[0] * count)
        return replace(plain, name="plane", title="", link=x.name)


def _boxes(name: str, words: list[str], chosen: str = "", height: int = BOX_HEIGHT) -> Part:
    part = boxes(name, "", words, chosen, palette.NEUTRAL)
    return replace(part, cell=(part.cell[0], height))
