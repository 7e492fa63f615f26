"""explore_properties: a properties layer's helper tensor, spec and export."""

import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.formulations.properties import PropertyPool
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of, warm_up
from lesson_lib.views.grids import grid, listing
from lesson_lib.views.scene import Focus, Scene, box, merge
from lesson_lib.views.text import at
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.inputs import Inputs, PooledInputs
from lesson_lib.widgets.shared.widget import Widget, widget_for

CELL = 28
HOLDS = {"max": "winners", "avg": "divisors", "pnorm": "peaks"}


def properties_scene(x: Array, layer: PropertyPool) -> Scene:
    spec = layer.spec
    diagram = Diagram(all_of(x, spec), backward=False, cell=CELL)
    layer.forward(x.astype(float))
    helper = np.asarray(layer.helper)[0, 0]
    helper = helper if helper.ndim == 2 else helper[..., 0]

    def explain(part: str, cell: Cell) -> Focus | None:
        if part != "y":
            return diagram.explain(part, cell)
        line = f"{at('helper', cell)} = {number(helper.item(cell))}"
        if spec.mode == "max" and helper[cell] >= 0:
            row, col = divmod(int(helper[cell]), x.shape[1])
            line += f" = row {row} × {x.shape[1]} + column {col}"
        return merge(diagram.output_focus(cell), Focus([line], [box("helper", cell)]))

    title = f"helper: {HOLDS[spec.mode]}"
    noted = grid("helper", title, helper, link="y", hue=palette.COUNT, cell=(CELL, CELL))
    described = textwrap.wrap(repr(spec), 32, subsequent_indent="  ")
    rows = [
        [diagram.x_grid(), diagram.y_grid(), noted],
        [
            listing("spec", "layer.spec", described),
            listing("export", "layer.export()", layer.export()),
        ],
    ]
    return diagram.scene(rows, explain=explain, gap=30)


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
    """Type properties, and see the spec, the helper tensor and the export that they give."""
    inputs, typed = Inputs(x), TypedSpec(properties)
    warm_up("properties", backward=False)

    def scene() -> Scene:
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                layer = PropertyPool(typed.text.value)
                if layer.spec.layout != "NCHW" and inputs.array.ndim > 2:
                    raise ValueError(
                        "this view reads x as NCHW. Leave layout out, or pass one plane."
                    )
                drawn = properties_scene(inputs.plane, layer)
        except ValueError as reason:  # every key can be typed here, so the layer's advice stands
            return replace(inputs.alone(), problem=f"This cannot work: {reason}")
        return replace(
            drawn, notes=[*dict.fromkeys(f"Warning: {one.message}" for one in caught or ())]
        )

    def bars() -> list[list[Control]]:
        return [[typed.text, *inputs.controls()]]

    return widget_for(App(bars, scene, inputs=inputs, pooling=PooledInputs(inputs, typed)))
