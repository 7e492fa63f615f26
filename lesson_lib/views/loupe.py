"""What large planes have in common: pictures framed where the loupe is, and a contact sheet."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.core.spec import PoolSpec
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import CellRange, Excerpt, crop, layer_for, place_for_drawing
from lesson_lib.views.grids import full_scale
from lesson_lib.views.pictures import (
    black_and_white,
    contact_sheet,
    heat_map,
    picture,
    to_scale,
    with_dots,
)
from lesson_lib.views.scene import Box, Part, Scene, box
from lesson_lib.views.text import size

MAP = 160
CELL = 26
CLOSE_UP = 16  # cells a side: few enough to count
SHEET_FROM = 4  # channels
DOTS = "A dot is a gradient, and a ring is a negative one."
HINT = "Click or drag on a picture to move the frame."


def value_map(name: str, values: Array, x_shape: Shape, *alike: Array) -> Part:
    """A photo in greys, or else a map on one scale with those `alike`. x has `x_shape`."""
    if not any(array.dtype == np.uint8 for array in (values, *alike)):
        return signed_map(name, values, x_shape, palette.VALUE, full_scale(values, *alike))
    title = f"{name}, {size(values.shape)}"
    side = to_scale(MAP, values.shape, x_shape)
    return picture(
        f"{name} map", title, values, side, black_and_white(values, *alike), pickable=True
    )


def signed_map(
    name: str, values: Array, x_shape: Shape, hue: str = palette.GRADIENT, scale: float = 0
) -> Part:
    title = f"{name}, {size(values.shape)}"
    side = to_scale(MAP, values.shape, x_shape)
    return heat_map(f"{name} map", title, values, side, scale, hue=hue, pickable=True)


def gradient_close_ups(shown: Mapping[str, Excerpt]) -> list[Part]:
    """For each title, the cells around the loupe, with dots on one scale for their gradients."""
    first = next(iter(shown.values()))
    down, across = map(_around, first.real_inputs, first.x.shape)
    x = crop(first.x, (down, across))
    gradients = {title: crop(one.dx, (down, across)) for title, one in shown.items()}
    parts = []
    for title, dx in gradients.items():
        part = replace(
            signed_map(title, x, x.shape, palette.VALUE),
            title=f"{title}, close up",
            footer=[f"{np.count_nonzero(dx)} of {dx.size} cells"],
            origin=(down.start, across.start),
            pickable=False,
        )
        parts.append(with_dots(part, dx, full_scale(*gradients.values())))
    return parts


def _around(cells: range, length: int) -> range:
    side = min(CLOSE_UP, length)
    start = min(max((cells.start + cells.stop - side) // 2, 0), length - side)
    return range(start, start + side)


def with_loupe(diagram: Diagram, rows: list[list[Part]], pooled: str = "y map") -> Scene:
    """A scene of pictures, each framed where the loupe is, and of the loupe's grids.

    The picture named `pooled` shows y, and the others show x.
    """
    shown = diagram.shown
    marks: list[Box] = []
    for part in (part for row in rows for part in row if part.image is not None):
        marks += frames(part, shown.outputs if part.name == pooled else shown.inputs)
    notes = [] if shown.touching else ["These windows are too large to explain cell by cell."]
    return diagram.scene(rows, notes=notes, hint=HINT, marks=marks, steps=None, gap=30)


def frames(part: Part, block: CellRange) -> list[Box]:
    """The loupe's place on a picture; if that is only a dot, a larger frame helps to find it."""
    down, across = block
    frame = box(part.name, (down[0], across[0]), (down[-1], across[-1]))
    if len(down) * part.cell[1] >= 12:
        return [frame]
    by = round(10 / part.cell[1])
    corners = (down[0] - by, across[0] - by), (down[-1] + by, across[-1] + by)
    return [frame, box(part.name, *corners, style="dashed")]


def contact_sheets(maps: Array, spec: PoolSpec) -> list[Part]:
    """Every channel of (C, H, W) maps, before and after, each on a scale of its own."""
    place_for_drawing(spec, maps.shape[1:]).check_result_size(16 * len(maps))
    pooled = layer_for(maps, replace(spec, layout="NCHW")).forward(maps.astype(float), False)
    ends = np.array([black_and_white(*pair) for pair in zip(maps, pooled, strict=True)])
    shape = maps.shape[1:]
    return [
        contact_sheet("x sheet", f"{len(maps)} channels, {size(shape)}", maps, ends, shape),
        contact_sheet("y sheet", f"pooled, {size(pooled.shape[1:])}", pooled, ends, shape),
    ]


def under_sheets(scene: Scene, sheets: list[Part], channel: int) -> Scene:
    """Put the contact sheets above the scene of one channel."""
    if not sheets:
        return scene
    marks = [box(sheet.name, divmod(channel, sheet.shape[1])) for sheet in sheets]
    note = f"Channel {channel} is open. Each small map has its own scale."
    return replace(
        scene,
        rows=[sheets, *scene.rows],
        marks=[*marks, *scene.marks],
        notes=[note, *scene.notes],
        hint=f"Click a small map to open its channel. {scene.hint}",
    )
