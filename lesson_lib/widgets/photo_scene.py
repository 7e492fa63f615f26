"""explore_photo's scene: a photo or a feature map before and after pooling, with a loupe."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.unpooling import unpool
from lesson_lib.phrases import number
from lesson_lib.views import loupe
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import (
    LOUPE_SIDE,
    CellRange,
    Centre,
    around,
    crop,
    layer_for,
    place_for_drawing,
)
from lesson_lib.views.grids import full_scale
from lesson_lib.views.pictures import black_and_white, heat_map, picture, to_scale, with_dots
from lesson_lib.views.scene import Part, Scene
from lesson_lib.views.text import size

SIDE = 240  # pixels on the screen
CLOSE_UP_SIDE = 168
CLOSE_UP_CELLS = 24


@dataclass
class Look:
    """A photo is drawn from black to white. In a feature map, zero is the page's colour."""

    is_photo: bool
    low: float
    high: float

    def draw(self, name: str, title: str, values: Array, side: float) -> Part:
        if not self.is_photo:
            return heat_map(name, title, values, side, self.high)
        pixels = values[..., 0] if values.shape[2:] == (1,) else values
        return picture(name, title, pixels, side, (self.low, self.high))

    def notes(self) -> list[str]:
        if not self.is_photo:
            return [f"Zero has no colour. The strongest colour is {number(self.high)}."]
        if (self.low, self.high) == (0, 255):
            return []
        return [f"Black is {number(self.low)}, and white is {number(self.high)}."]


def look_of(values: Array, is_photo: bool) -> Look:
    if is_photo:
        return Look(True, *black_and_white(values))
    return Look(False, 0, full_scale(values))


def photo_scene(
    x: Array,
    spec: PoolSpec,
    look: Look,
    channel: int,
    centre: Centre,
    panels: Collection[str],
    enlarge: bool,
) -> Scene:
    """x is (H, W), or (H, W, colours) under NHWC. The loupe and the winners are of one channel."""
    place_for_drawing(spec, x.shape[:2])
    layer = layer_for(x, spec)
    y = layer.forward(x.astype(float), training=bool(panels) and spec.mode == "max")

    def plane(array: Array) -> Array:
        return array if array.ndim == 2 else array[..., channel]

    cells = LOUPE_SIDE // 2 if x.dtype.kind == "f" else LOUPE_SIDE  # fractions need wider cells
    shown = around(centre, plane(x), spec, plane(y), plane(y), plane(x), cells)  # no dy or dx
    diagram = Diagram(shown, backward=False, cell=loupe.CELL)
    pictures, notes = _before_and_after(x, y, look, enlarge)
    grids = [diagram.x_grid("x in the frame"), diagram.y_grid("y in the frame")]
    close_ups = []
    if (indices := layer.indices) is not None:
        near = _near(shown.real_inputs, x.shape)
        if "winners" in panels:
            won = unpool(np.ones(plane(y).shape, bool), plane(indices), x.shape[:2])
            winners = _close_up("winners", "winners, close up", x, near, look)
            winners.footer = [f"{won.mean():.1%} of all pixels win"]
            close_ups.append(with_dots(winners, crop(won, near).astype(float)))
        if "unpool" in panels:
            unpooled = unpool(y, indices, x.shape, spec.layout)
            close_ups.append(_close_up("unpooled", "unpooled, close up", unpooled, near, look))
    elif panels:
        notes.append("Only max pooling has winners to show or unpool.")
    scene = loupe.with_loupe(diagram, [pictures, grids + close_ups])
    scene.notes = [*notes, *scene.notes]
    scene.joins = True
    return scene


def _before_and_after(
    x: Array, y: Array, look: Look, enlarge: bool
) -> tuple[list[Part], list[str]]:
    notes = look.notes()
    largest = float(y.max(initial=look.high, where=np.isfinite(y)))  # a p-norm outgrows x
    if number(largest) != number(look.high):
        notes.append(f"The result has a scale of its own, up to {number(largest)}.")
    y_side = SIDE if enlarge else to_scale(SIDE, y.shape, x.shape)
    before = look.draw("x map", "before", x, SIDE)
    after = Look(look.is_photo, look.low, largest).draw("y map", "after", y, y_side)
    before.footer = [size(x.shape[:2])]
    after.footer = [size(y.shape[:2]), f"{y.size / x.size:.1%} as many values"]
    before.pickable = True
    after.pickable = True
    return [before, after], notes


def _close_up(name: str, title: str, values: Array, near: CellRange, look: Look) -> Part:
    part = look.draw(name, title, crop(values, near), CLOSE_UP_SIDE)
    part.origin = near[0].start, near[1].start
    return part


def _near(block: CellRange, shape: Shape) -> CellRange:
    """The pixels around the loupe."""

    def along(cells: range, length: int) -> range:
        middle = cells[len(cells) // 2]
        first = max(0, min(middle - CLOSE_UP_CELLS // 2, length - CLOSE_UP_CELLS))
        return range(first, first + CLOSE_UP_CELLS)

    return along(block[0], shape[0]), along(block[1], shape[1])
