"""explore_stack's scene: a grid for each layer, with one unit's field and its gradient."""

import math
from collections.abc import Sequence

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.experiments.stack import Field, follow_gradient, receptive_fields
from lesson_lib.phrases import counted, number
from lesson_lib.views import palette
from lesson_lib.views.excerpt import Centre, place_for_drawing
from lesson_lib.views.grids import full_scale, levels
from lesson_lib.views.scene import CELL, Arrow, Box, Focus, Part, Scene, box, starting_from
from lesson_lib.views.text import bold, size

LONGEST_SIDE = 32
SMALLEST_CELL = 12  # pixels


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
        value = number(values[level].item(cell))
        gradient = number(gradients[level].item(cell))
        place = f"Row {cell[0]}, column {cell[1]} of “{titles[level]}”"
        detail = f"{place}: value {value}, gradient {gradient}."
        return Focus([_caption(fields[0], gradients[0]), detail])

    return Scene(
        [parts],
        notes=[_field_note(specs, x.shape, fields[0])],
        hint="Click the last grid to choose another unit.",
        marks=fields,
        start=(parts[-1].name, *unit),
        explain=explain,
        steps=lambda: _steps(parts, gradients, fields),
        gap=20,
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
    side = round(SMALLEST_CELL * math.sqrt(16 / max(gradient.shape)))  # deep units are larger
    side = min(max(side, SMALLEST_CELL), CELL)
    return Part(
        f"level {index}",
        title,
        (len(gradient), gradient.shape[1]),
        texts=["•" if value else "" for value in gradient.ravel()],
        levels=levels(gradient, full_scale(gradient)).ravel().tolist(),
        cell=(side, side),
        font=14,
        footer=[size(gradient.shape)],
        hue=palette.GRADIENT,
    )


def _fields(specs: Sequence[PoolSpec], shapes: list[Shape], unit: Cell) -> list[Box]:
    """The block of real cells that the unit can see at each level, the input's first."""
    fields = [box(f"level {len(specs)}", unit)]
    for index, spec in reversed(list(enumerate(specs))):
        placed = place_windows(spec, *shapes[index])
        above = fields[0]
        down = placed.rows.spans[above.top : above.bottom + 1]
        across = placed.cols.spans[above.left : above.right + 1]
        first = int(down["first"].min()), int(across["first"].min())
        last = int(down["stop"].max()) - 1, int(across["stop"].max()) - 1
        fields.insert(0, box(f"level {index}", first, last))
    return fields


def _shape_of(block: Box) -> Shape:
    return block.bottom - block.top + 1, block.right - block.left + 1


def _caption(seen: Box, dx: Array) -> str:
    pixels = bold(f"{size(_shape_of(seen))} pixels")
    return f"The unit sees {pixels}. Its gradient (•) reaches {np.count_nonzero(dx)} of them."


def _field_note(specs: Sequence[PoolSpec], shape: Shape, seen: Box) -> str:
    inside = _shape_of(seen)
    if any(spec.output_size for spec in specs):  # adaptive windows have no one size or stride
        return f"Receptive field: {size(inside)} of this input."
    down = _along(0, specs, shape[0])
    across = _along(1, specs, shape[1])
    field = size((down.size, across.size))
    if field != size(inside):
        field += f" ({size(inside)} of it is inside the input)"
    return f"Receptive field: {field}. Total stride: {pair_text((down.stride, across.stride))}."


def pair_text(pair: Sequence[int]) -> str:
    """'2' for (2, 2), and '1×2' for (1, 2)."""
    return str(pair[0]) if pair[0] == pair[1] else size(pair)


def _along(axis: int, specs: Sequence[PoolSpec], length: int) -> Field:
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
        is_last = part is parts[-1]
        arrows = [] if is_last else [Arrow(fields[index + 1], fields[index])]
        steps.append(Focus([line], arrows=arrows, changes=changes))
    return starting_from([blank for part in parts for blank in part.blanks()], steps)
