"""explore_stack: one deep unit's gradient, followed back through a stack of layers."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.conventions import read_layer
from lesson_lib.core.arrays import Array, Shape
from lesson_lib.core.fields import word
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.experiments.stack import conv, follow_gradient, receptive_fields
from lesson_lib.phrases import counted, number
from lesson_lib.views import palette
from lesson_lib.views.excerpt import Centre, place_for_drawing
from lesson_lib.views.grids import full_scale, levels
from lesson_lib.views.scene import Arrow, Box, Focus, Part, Scene, box, starting_from
from lesson_lib.views.text import equals, size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.widget import Widget, widget_for

LONGEST_SIDE = 32
CELL = 14
MOST_ADDED, MOST_GIVEN = 6, 24  # layers
# Named by kind, window and stride. Odd windows are padded, as most networks pad them.
LAYERS = {
    f"{kind} {side}/{stride}": conv(side, stride, padding)
    if kind == "conv"
    else PoolSpec(kind, side, stride, padding)
    for kind in ("max", "avg", "conv")
    for side, stride, padding in ((2, 2, 0), (3, 2, 1), (3, 1, 1), (5, 1, 2), (7, 2, 3))
}
NETWORKS = {
    "three maxes": ["max 2/2"] * 3,
    "three averages": ["avg 2/2"] * 3,
    "no pooling": ["conv 3/1"] * 3,
    "like VGG": ["conv 3/1", "max 2/2", "conv 3/1", "max 2/2"],
    "like ResNet's stem": ["conv 7/2", "max 3/2", "conv 3/1"],
}


def stack_scene(x: Array, layers: Sequence[tuple[str, PoolSpec]], centre: Centre) -> Scene:
    """`layers` are (label, spec) pairs; `centre` picks the deep unit."""
    specs = [spec for _, spec in layers]
    shapes = shapes_through(x.shape, specs)
    unit = int(centre[0] * shapes[-1][0]), int(centre[1] * shapes[-1][1])
    values, gradients = follow_gradient(x, specs, unit)
    titles = ["input", *(f"{index}: {label}" for index, (label, _) in enumerate(layers, start=1))]
    parts = [_level(index, titles[index], gradient) for index, gradient in enumerate(gradients)]
    parts[-1].pickable = True
    fields = _fields(specs, shapes, unit)

    def explain(part: str, cell: Cell) -> Focus:
        level = int(part.removeprefix("level "))
        held, slope = number(values[level].item(cell)), number(gradients[level].item(cell))
        place = f"Row {cell[0]}, column {cell[1]} of “{titles[level]}”"
        return Focus([f"{place}: value {held}, gradient {slope}."])

    return Scene(
        [parts],
        notes=_notes(specs, gradients[0], fields[0]),
        hint="Click the last grid to choose another unit.",
        marks=fields,
        start=(parts[-1].name, *unit),
        explain=explain,
        steps=lambda: _steps(parts, gradients, fields),
        gap=22,
    )


def shapes_through(shape: Shape, specs: Sequence[PoolSpec]) -> list[Shape]:
    """The shape at every level, the input's first."""
    if max(shape) > LONGEST_SIDE:
        raise ValueError(f"x is {size(shape)}. Use at most {LONGEST_SIDE}×{LONGEST_SIDE}.")
    shapes = [shape]
    for layer, spec in enumerate(specs, start=1):
        try:
            shapes.append(place_for_drawing(spec, shapes[-1]).output_shape)
            if max(shapes[-1]) > 2 * LONGEST_SIDE:
                raise ValueError(f"a result of {size(shapes[-1])} is too large to draw.")
        except ValueError as reason:
            fact = str(reason).partition(" Use ")[0]
            raise ValueError(f"in layer {layer}, {fact} Change or remove a layer.") from None
    return shapes


def _level(index: int, title: str, gradient: Array) -> Part:
    """Dots, not numbers: the cells are small, and pointing at one gives its number."""
    return Part(
        f"level {index}",
        title,
        (len(gradient), gradient.shape[1]),
        texts=["•" if value else "" for value in gradient.ravel()],
        levels=levels(gradient, full_scale(gradient)).ravel().tolist(),
        cell=(CELL, CELL),
        hue=palette.GRADIENT,
    )


def _fields(specs: Sequence[PoolSpec], shapes: list[Shape], unit: Cell) -> list[Box]:
    """The block of real cells that the unit can see at each level, the input's first."""
    fields = [box(f"level {len(specs)}", unit)]
    for index, spec in reversed(list(enumerate(specs))):
        placed, above = place_windows(spec, *shapes[index]), fields[0]
        down = placed.rows.spans[above.top : above.bottom + 1]
        across = placed.cols.spans[above.left : above.right + 1]
        first = int(down["first"].min()), int(across["first"].min())
        last = int(down["stop"].max()) - 1, int(across["stop"].max()) - 1
        fields.insert(0, box(f"level {index}", first, last))
    return fields


def _notes(specs: Sequence[PoolSpec], dx: Array, seen: Box) -> list[str]:
    inside = seen.bottom - seen.top + 1, seen.right - seen.left + 1
    if any(spec.output_size for spec in specs):  # adaptive windows have no one size or stride
        field = f"Receptive field: {size(inside)} of this input."
    else:
        sizes, strides, _ = zip(
            *(_along(axis, specs, dx.shape[axis]) for axis in (0, 1)), strict=True
        )
        clipped = "" if inside == sizes else f" ({size(inside)} of it is inside the input)"
        stride = size([*dict.fromkeys(strides)])
        field = f"Receptive field: {size(sizes)}{clipped}. Total stride: {stride}."
    return [
        field,
        f"The gradient (•) reaches {np.count_nonzero(dx)} of those {inside[0] * inside[1]} cells. "
        f"The largest gradient {equals(dx.max())}.",
    ]


def _along(axis: int, specs: Sequence[PoolSpec], length: int) -> tuple[int, int, int]:
    """The receptive field along one axis, from square layers with that axis's settings."""

    def squared(spec: PoolSpec) -> PoolSpec:
        saved = spec.to_dict()
        pairs = {name: [pair[axis]] * 2 for name, pair in saved.items() if isinstance(pair, list)}
        return PoolSpec.from_dict(saved | pairs)

    return receptive_fields(list(map(squared, specs)), length)[-1]


def _steps(parts: list[Part], gradients: list[Array], fields: list[Box]) -> list[Focus]:
    steps = []
    for index, part in reversed(list(enumerate(parts))):
        changes = [change for change in map(part.refill, part.cells()) if change.text]
        reached = counted(np.count_nonzero(gradients[index]), "cell")
        total = number(gradients[index].sum())
        line = f"At “{part.title}” the gradient is in {reached}, and sums to {total}."
        arrows = [Arrow(above, fields[index]) for above in fields[index + 1 : index + 2]]
        steps.append(Focus([line], arrows=arrows, changes=changes))
    return starting_from([blank for part in parts for blank in part.blanks()], steps)


class Stack:
    def __init__(self, x: ArrayLike | None, network: str | Iterable[Any]) -> None:
        self.layers, self.networks = dict(LAYERS), dict(NETWORKS)
        if not isinstance(network, str):
            given = list(network.values() if isinstance(network, Mapping) else network)
            if not 0 < len(given) <= MOST_GIVEN:
                raise ValueError(f"that is {len(given)} layers. Pass from 1 to {MOST_GIVEN}.")
            self.networks["yours"], network = [self._name(layer) for layer in given], "yours"
        network = word("network", network, list(self.networks), ", or a list of layers")
        self.network = choice("menu", "network", list(self.networks), network, on_change=self.load)
        self.add = Control("button", "Add a layer", on_change=lambda: self.grow("max 2/2"))
        self.remove = Control("button", "Remove the last", on_change=self.shorten)
        self.load()
        self.inputs = Inputs(self._example() if x is None else x)

    def load(self) -> None:
        self.slots: list[Control] = []
        for layer in self.networks[self.network.value]:
            self.grow(layer)

    def grow(self, layer: str) -> None:
        self.slots.append(choice("menu", str(len(self.slots) + 1), list(self.layers), layer))

    def shorten(self) -> None:
        del self.slots[max(len(self.slots) - 1, 1) :]

    def specs(self) -> list[PoolSpec]:
        return [self.layers[slot.value] for slot in self.slots]

    def bars(self) -> list[list[Control]]:
        most = max(MOST_ADDED, *map(len, self.networks.values()))
        self.add.enabled, self.remove.enabled = len(self.slots) < most, len(self.slots) > 1
        return [[self.network, self.add, self.remove, *self.inputs.controls(True)], self.slots]

    def scene(self) -> Scene:
        layers = [(slot.value, self.layers[slot.value]) for slot in self.slots]
        return stack_scene(self.inputs.plane, layers, self.inputs.centre)

    def _name(self, layer: Any) -> str:
        """Find one of the user's layers in the menu, or add it there."""
        if isinstance(layer, str) and (name := " ".join(layer.lower().split())) in self.layers:
            return name
        spec = getattr(layer, "spec", layer)
        spec = spec if isinstance(spec, PoolSpec) else read_layer(layer)
        if known := [name for name in self.layers if self.layers[name] == spec]:
            return known[0]
        window, stride = (size([*dict.fromkeys(pair)]) for pair in (spec.pool_size, spec.stride))
        bins = spec.output_size and size([count or "all" for count in spec.output_size])
        name = f"{spec.mode} to {bins}" if bins else f"{spec.mode} {window}/{stride}"
        while name in self.layers:
            name += "′"
        self.layers[name] = spec
        return name

    def _example(self) -> ArrayLike:
        side = LONGEST_SIDE
        with suppress(ValueError):
            side = shapes_through((16, 16), self.specs())[0][0]
        return np.random.default_rng(0).integers(0, 100, (side, side))


def explore_stack(
    x: ArrayLike | None = None, network: str | Iterable[Any] = "three maxes"
) -> Widget:
    """Follow one deep unit's gradient back to an x of up to 32x32, against its receptive field.

    `network` is a preset's name, or a list of specs, names such as "conv 3/1", or pasted layers.

    >>> explore_stack(network=["conv 3/1", PoolSpec("max", 4)]).specs[1]
    PoolSpec('max', pool_size=4)
    """
    stack = Stack(x, network)
    return widget_for(App(stack.bars, stack.scene, inputs=stack.inputs, specs=stack.specs))
