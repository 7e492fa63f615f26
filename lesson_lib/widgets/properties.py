"""explore_properties: the life of a properties layer, from its strings to a new batch size."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.layouts import is_stated
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.formulations.properties import PropertyPool
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of, warm_up
from lesson_lib.views.grids import listing
from lesson_lib.views.scene import Change, Focus, Part, Scene, box, merge
from lesson_lib.views.text import at, size
from lesson_lib.widgets.kept import HELPERS, KeptGrids
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.inputs import Inputs, PooledInputs
from lesson_lib.widgets.shared.widget import Widget, widget_for

CELL = 28
NEW_BATCH = 32
CALLS = (
    "layer.set_property(text)",
    "layer.finalize(x.shape)",
    "y = layer.forward(x)",
    "dx = layer.backward(dy)",
    f"layer.set_batch({NEW_BATCH})",
)


class Life:
    """Makes each of CALLS on the real layer, and notes its helper tensor after each."""

    def __init__(self, x: Array, layer: PropertyPool, dy: Array) -> None:
        self.layer = layer
        self.diagram = Diagram(all_of(x, layer.spec, dy), cell=CELL)
        layer.finalize(x.shape)
        self.finalized = np.array(layer.helper)
        layer.forward(x.astype(float))
        self.written = np.array(layer.helper)
        self.kept = KeptGrids(self.diagram, layer, "kept")
        layer.set_batch(NEW_BATCH)
        self.resized = np.array(layer.helper)
        self.helper = self.kept.parts["helper"]
        self.helper.title = f"helper: {HELPERS[layer.spec.mode]}"
        self.helper.footer = ()

    def scene(self) -> Scene:
        diagram = self.diagram
        calls = listing("calls", "the layer's life", CALLS)
        strings = listing("export", "its properties", self.layer.export())
        forward = [diagram.x_grid("x"), diagram.y_grid("y")]
        backward = [diagram.dy_grid("dy"), diagram.dx_grid("dx")]
        return Scene(
            [[calls, strings], [*forward, self.helper, *backward]],
            narrow=[["calls", "export"], ["x", "y"], [self.helper.name], ["dx", "dy"]],
            start=diagram.middle,
            explain=self.explain,
            steps=self.steps,
            gap=26,
        )

    def explain(self, part: str, cell: Cell) -> Focus | None:
        if part not in ("y", "dy"):
            return self.diagram.explain(part, cell)
        entry = self.written[0, 0][cell]
        line = f"{at('helper', cell)} = {', '.join(map(number, entry.ravel().tolist()))}"
        if self.layer.spec.mode == "max" and entry >= 0:
            width = self.diagram.shown.x.shape[1]
            row, col = divmod(int(entry), width)
            line += f" = row {row} × {width} + column {col}"
        return merge(self.diagram.output_focus(cell), Focus([line], self.kept.lit(cell)))

    def steps(self) -> list[Focus]:
        y = self.diagram.y_grid()
        dx = self.diagram.dx_grid()
        stages = [
            (
                "Set: the strings become a spec. There is no helper yet.",
                [*y.blanks(), *dx.blanks(), *self.helper.blanks()],
            ),
            (
                f"Finalize: the helper is made, with shape {size(self.finalized.shape)}.",
                self._helper_holding(self.finalized),
            ),
            ("Forward computes y, and writes the helper.", [*_filled(y), *_filled(self.helper)]),
            ("Backward reads the helper, and computes dx.", _filled(dx)),
            (
                f"A new batch size needs a new helper, with shape {size(self.resized.shape)}.",
                self._helper_holding(self.resized),
            ),
        ]
        return [
            Focus([line], [box("calls", (row, 0), hue=palette.NEUTRAL)], changes=changes)
            for row, (line, changes) in enumerate(stages)
        ]

    def _helper_holding(self, helper: Array) -> list[Change]:
        plane = helper[0, 0].reshape(self.helper.shape)
        cells = self.helper.cells()
        return [Change(self.helper.name, *cell, number(plane.item(cell))) for cell in cells]


def _filled(part: Part) -> list[Change]:
    return [part.refill(cell) for cell in part.cells()]


class TypedSpec:
    def __init__(self, properties: str | Sequence[str]) -> None:
        typed = properties if isinstance(properties, str) else " | ".join(properties)
        self.text = Control("text", "properties", typed)

    @property
    def spec(self) -> PoolSpec:
        return PropertyPool(self.text.value).spec

    @spec.setter
    def spec(self, spec: PoolSpec) -> None:
        self.text.value = " | ".join(PropertyPool(spec).export())


def explore_properties(
    x: ArrayLike = EXAMPLE,
    properties: str | Sequence[str] = "pooling=max | pool_size=3,3 | stride=2,2 | padding=same",
) -> Widget:
    """Type properties, and step through the life of the layer that they describe."""
    inputs = Inputs(x)
    typed = TypedSpec(properties)
    pooling = PooledInputs(inputs, typed)
    warm_up("properties", backward=False)

    def life() -> Scene:
        layer = PropertyPool(typed.text.value)
        layout = layer.spec.layout
        if is_stated(layout) and layout != inputs.layout() and inputs.array.ndim > 2:
            raise ValueError(
                f"this view reads x as {inputs.layout()}. Leave layout out, or pass one plane."
            )
        plane, _, dy = pooling.planes()
        return Life(plane, layer, dy).scene()

    def scene() -> Scene:
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                drawn = life()
        except ValueError as reason:  # every key can be typed here, so the layer's advice stands
            return replace(inputs.alone(), problem=f"This cannot work: {reason}")
        said = dict.fromkeys(f"Warning: {one.message}" for one in caught)
        return replace(drawn, notes=[*said])

    def bars() -> list[list[Control]]:
        return [[typed.text, *inputs.controls()]]

    return widget_for(App(bars, scene, inputs=inputs, pooling=pooling))
