"""One feature map, and a block of it that is small enough for its cells to be counted."""

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.core.traces import Cell
from lesson_lib.views.pictures import heat_map, with_dots
from lesson_lib.views.scene import Box, Part
from lesson_lib.widgets.resnet.line import strong
from lesson_lib.widgets.shared.rulings import rulings

EYE = 46, 33  # the cat's pupil, on the first layer's maps
CELLS = 12
SIDE = 204  # pixels on the screen
KEY = "A larger dot is a larger gradient, and a ring is a negative one."


def dot_scale(dy: Array) -> float:
    """It comes from the gradient that the pooling receives, so an average's dots are smaller."""
    return float(np.abs(dy).max()) / 2


def whole_map(title: str, plane: Array) -> Part:
    return heat_map("map", title, plane, SIDE, strong(plane))


def block_around(cell: Cell, shape: Shape) -> Box:
    top = min(max(cell[0] - CELLS // 2, 0), shape[0] - CELLS)
    left = min(max(cell[1] - CELLS // 2, 0), shape[1] - CELLS)
    return Box("map", top, left, top + CELLS - 1, left + CELLS - 1)


def dotted(name: str, title: str, plane: Array, gradient: Array, block: Box, scale: float) -> Part:
    """The block's values, with a dot on each cell that gets a gradient. `scale` fills a cell."""
    cells = np.s_[block.top : block.bottom + 1, block.left : block.right + 1]
    part = heat_map(name, title, plane[cells], SIDE, plane.max(), origin=(block.top, block.left))
    part.footer = [f"{np.count_nonzero(gradient[cells])} of {CELLS * CELLS} cells get a gradient"]
    part.strokes = rulings(CELLS, 0.3)
    return with_dots(part, gradient[cells], scale)
