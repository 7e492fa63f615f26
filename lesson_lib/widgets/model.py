"""explore_model: a model's poolings as a table, above the explorer for the one that is open."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from lesson_lib.conventions.models import ModelLayer, open_model, remarks
from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import changed_fields
from lesson_lib.core.traces import Cell
from lesson_lib.files.images import load_image
from lesson_lib.formulations.properties.grammar import spell
from lesson_lib.phrases import counted, text_table
from lesson_lib.views.excerpt import LONGEST_SIDE, MOST_OUTPUTS
from lesson_lib.views.grids import listing
from lesson_lib.views.scene import Part, Scene, box
from lesson_lib.views.text import size
from lesson_lib.widgets.explorer import Explorer
from lesson_lib.widgets.shared.controls import choice
from lesson_lib.widgets.shared.examples import example_x
from lesson_lib.widgets.shared.spec_controls import BASIC
from lesson_lib.widgets.shared.widget import Widget, widget_for

LONGEST_NAME = 24
SAID = ("mode", "pool_size", "layout")  # by the first words of a row, and by its shapes


def model_scene(layers: Mapping[str, ModelLayer], chosen: int, opened: Scene) -> Scene:
    rows = [
        (
            _shortened(name),
            f"{_shape(layer.input_shape)} → {_shape(layer.output_shape)}",
            _pooling(layer),
        )
        for name, layer in layers.items()
    ]
    title = f"{counted(len(layers), 'pooling')}: click one to open it"
    table = listing("layers", title, text_table(rows), pickable=True)
    return replace(
        opened, rows=[[table], *opened.rows], marks=[box("layers", (chosen, 0)), *opened.marks]
    )


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}"


def _shape(shape: tuple[int | None, ...] | None) -> str:
    return size([length or "?" for length in shape]) if shape else "unknown"


def _pooling(layer: ModelLayer) -> str:
    settings = changed_fields(layer.spec)
    window = "" if layer.spec.output_size else f" {size(layer.spec.pool_size)}"
    others = [f"{name} {spell(value)}" for name, value in settings.items() if name not in SAID]
    return ", ".join([layer.spec.mode + window, *others])


class Model:
    def __init__(
        self, layers: dict[str, ModelLayer], unread: list[str], controls: Collection[str]
    ) -> None:
        self.layers = layers
        self.unread = unread
        self.menu = choice("menu", "layer", list(layers), on_change=self.open)
        self.explorer = Explorer(None, self.layer.spec, controls, ["formula"])
        self.open()

    @property
    def layer(self) -> ModelLayer:
        return self.layers[self.menu.value]

    def open(self) -> None:
        self.explorer.settings.spec = self.layer.spec
        self.explorer.inputs.x = _stand_in(self.layer)

    def pick(self, part: Part, cell: Cell) -> None:
        if part.name != "layers":
            return self.explorer.inputs.pick(part, cell)
        self.menu.value = list(self.layers)[cell[0]]
        self.open()

    def scene(self) -> Scene:
        return model_scene(
            self.layers, list(self.layers).index(self.menu.value), self.explorer.scene()
        )

    def notes(self) -> list[str]:
        shape = self.explorer.inputs.plane.shape
        whose = ", the layer's own size" if shape == self.layer.plane else ""
        if self.explorer.settings.spec != self.layer.spec:
            return ["You have changed this pooling. Click its row to go back to the model's."]
        example = f"x is an example of one channel: {size(shape)}{whose}."
        return [*self.unread, *filter(None, [self.layer.note]), *remarks(self.layer), example]


def explore_model(
    source: object,
    input_shape: Sequence[int] | None = None,
    *,
    controls: Collection[str] = (*BASIC, "more"),
) -> Widget:
    """List the poolings of anything that `conventions.read_model` reads, and open each in turn."""
    found = open_model(source, input_shape)
    if not (layers := found.layers):
        none = "this model has no pooling layer. It may downsample by strided convolution."
        raise ValueError("\n".join(found.notes) or none)
    model = Model(layers, found.notes, controls)
    app = replace(
        model.explorer.app,
        bars=lambda: model.explorer.settings.bars(model.menu),
        scene=model.scene,
        specs=lambda: [layer.spec for layer in layers.values()],
        on_pick=model.pick,
        notes=model.notes,
    )
    return widget_for(app)


def _stand_in(layer: ModelLayer) -> Array:
    """One channel of the layer's input size: small numbers or, if it is large, a photo."""
    if layer.plane and layer.plane[0] * layer.plane[1] <= MOST_OUTPUTS:
        height, width = layer.plane
    else:
        side = min(max(8, 2 * max(layer.spec.pool_size)), 512)
        height = 1 if layer.is_signal else side
        width = side
    if max(height, width) <= LONGEST_SIDE:
        return example_x(height, width)
    photo = load_image("camera")
    rows, cols = ((2 * np.arange(n) + 1) * len(photo) // (2 * n) for n in (height, width))
    return photo[np.ix_(rows, cols)]
