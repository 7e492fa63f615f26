"""Draws one part with matplotlib. web/drawing.js and web/cells.js do this on screen."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import sqrt
from typing import NamedTuple

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from lesson_lib.core.arrays import Array
from lesson_lib.views import palette
from lesson_lib.views.layout import STACK_STEP, Rectangle, font_of, zoom_of
from lesson_lib.views.pen import FAINT, Pen, rounded, width_of
from lesson_lib.views.scene import SMALLEST_TEXT, Box, Part

ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class Tint(NamedTuple):
    hue: str
    share: float  # how much of the cell is solid


def draw_part(pen: Pen, part: Part, frame: Rectangle, boxes: Sequence[Box]) -> None:
    if part.image is not None:
        _draw_images(pen, part, part.image, frame)
    elif part.is_grid:
        _draw_grid(pen, part, frame, tints_of(part, boxes))
    elif part.texts:
        _draw_listing(pen, part, frame)
    for dot, cell in zip(part.dots, _cells(part, frame), strict=False):
        _draw_dot(pen, dot, cell)
    corner = np.array(frame[:2])
    extent = np.array(frame[2:])
    for points, hue, thickness, dashes in part.strokes:
        x, y = (corner + extent * points).T
        if thickness:
            pattern = np.divide(dashes, thickness).tolist()
            pen.axes.plot(x, y, color=hue, lw=thickness, dashes=pattern, zorder=3)
        else:
            pen.axes.fill(x, y, color=hue, alpha=0.15, lw=0)
    for place, text, align in part.labels:
        x, y = corner + extent * place
        pen.write((x, y), text, part.font, ha=ALIGNMENTS[align])


def tints_of(part: Part, boxes: Sequence[Box]) -> dict[int, Tint]:
    """The cells that have a window's hue, by position. An empty cell is no winner."""
    tints = dict(enumerate(map(Tint, part.hues, part.levels)))
    for style, share in ("pale", 0), ("winner", 1):
        for box in (box for box in boxes if (box.part, box.style) == (part.name, style)):
            for cell in product(range(box.top, box.bottom + 1), range(box.left, box.right + 1)):
                position = part.position(*cell)
                if position is not None and (style == "pale" or part.texts[position]):
                    tints[position] = Tint(box.hue, share)
    return tints


def _cells(part: Part, frame: Rectangle, gap: float = 0) -> Iterator[Rectangle]:
    wide, tall = frame.width / part.shape[1], frame.height / part.shape[0]
    for row, col in np.ndindex(part.shape):
        corner = frame.left + col * wide + gap / 2, frame.top + row * tall + gap / 2
        yield Rectangle(*corner, wide - gap, tall - gap)


def _draw_grid(pen: Pen, part: Part, frame: Rectangle, tints: dict[int, Tint]) -> None:
    side = zoom_of(part) * min(part.cell)
    radius = 0.16 * side
    size = font_of(part)
    for position, cell in enumerate(_cells(part, frame, max(0.07 * side, 1))):
        text = part.texts[position]
        tint = tints.get(position)
        if tint:
            _tint(pen, cell, radius, tint)
        else:
            _shade(pen, cell, radius, part, part.levels[position])
        if kind := part.hatched.get(position):
            hatch = "//" if kind == "padding" else ".."
            hatching = PathPatch(rounded(cell, radius), fill=False, hatch=hatch, ec="0.86", lw=0)
            pen.axes.add_artist(hatching).set_zorder(0)
        solid = bool(tint and tint.hue and tint.share >= 1)
        colour = FAINT if kind or (part.faint_zeros and text == "0") else palette.INK
        fitting = min(0.8 * size if kind else size, (cell.width - 3) / (width_of(text, solid) or 1))
        x, y = cell.middle
        if tint and 0 < tint.share <= 0.3:
            y -= tint.share * cell.height / 3  # clear of its band
        shown = text if fitting > 0.8 * SMALLEST_TEXT else "…"
        pen.digits((x, y), shown, max(fitting, 9), "white" if solid else colour, solid)


def _tint(pen: Pen, cell: Rectangle, radius: float, tint: Tint) -> None:
    """A window's cell: plain, pale, solid, or pale with its share filled from below."""
    if not tint.hue:
        pen.fill_box(cell, radius, palette.NEUTRAL, 0.11)
    elif tint.share >= 1:
        pen.fill_box(cell, radius, tint.hue)
    else:
        pen.fill_box(cell, radius, tint.hue, palette.PALE)
        if tint.share > 0:
            opacity = 0.4 if tint.share > 0.3 else 1  # the number lies on a tall band
            pen.fill(_lowest(cell, tint.share, radius), tint.hue, opacity)


def _shade(pen: Pen, cell: Rectangle, radius: float, part: Part, level: float) -> None:
    """A cell on the scale of its part, where zero is white."""
    hue = palette.NEGATIVE if level < 0 else part.hue
    if abs(level) < 0.2 or part.style == "column":
        pen.fill_box(cell, radius, palette.NEUTRAL, 0.28)
        inner = Rectangle(cell.left + 1, cell.top + 1, cell.width - 2, cell.height - 2)
        pen.fill_box(inner, radius - 1, "white")
    if level and part.style == "column":
        pen.fill(_lowest(cell, abs(level), radius), hue, palette.STRONGEST)
    elif level:
        pen.fill_box(cell, radius, hue, abs(level) * palette.STRONGEST)


def _lowest(cell: Rectangle, share: float, radius: float) -> Path:
    height = max(cell.height * share, 2)
    return rounded(cell._replace(top=cell.bottom - height, height=height), radius, flat_top=True)


def _draw_listing(pen: Pen, part: Part, frame: Rectangle) -> None:
    is_code = part.style == "code"
    if is_code:
        pen.fill_box(frame, 6, palette.NEUTRAL, 0.11)
    for text, level, row in zip(part.texts, part.levels, _cells(part, frame, 2), strict=True):
        hue = palette.NEGATIVE if level < 0 else part.hue
        if not is_code:
            pen.fill_box(row, 4, palette.NEUTRAL, 0.11)
        if part.style == "bar":
            pen.fill_box(row._replace(width=row.width * abs(level)), 4, hue, palette.STRONGEST)
        else:
            pen.fill_box(row, 4, hue, abs(level) * palette.STRONGEST)
        family = "monospace" if is_code else "sans-serif"
        pen.write((row.left + 6, row.middle[1]), text, 13, family=family)


def _draw_images(pen: Pen, part: Part, image: Array, frame: Rectangle) -> None:
    """Each map is mixed with white, so that it hides those behind it."""
    for index, pixels in reversed(list(enumerate(np.split(image, part.depth)))):
        shift = index * STACK_STEP
        card = frame._replace(left=frame.left + shift, top=frame.top - shift)
        layer = 1 - index / part.depth
        if not part.tiled:
            edge = PathPatch(rounded(card, 0), fc="none", ec="#ccd2d8", lw=2, zorder=layer - 1e-3)
            pen.axes.add_artist(edge)
        edges = card.left, card.right, card.bottom, card.top
        sampling = "nearest" if pixels.shape[1] <= frame.width else None
        colours = _on_white(pixels, 0.4 if part.dots else 1)
        pen.axes.imshow(colours, extent=edges, interpolation=sampling, zorder=layer)


def _on_white(pixels: Array, opacity: float) -> Array:
    channels = np.atleast_3d(pixels) / 255
    has_alpha = channels.shape[2] in (2, 4)
    colours = channels[..., :-1] if has_alpha else channels
    alpha = opacity * (channels[..., -1:] if has_alpha else 1)
    return np.broadcast_to(1 - alpha * (1 - colours), (*pixels.shape[:2], 3))


def _draw_dot(pen: Pen, dot: float, cell: Rectangle) -> None:
    radius = max(0.46 * min(cell.width, cell.height) * sqrt(abs(dot)), 1.6)
    if dot > 0:
        pen.disc(cell.middle, radius, palette.GRADIENT)
    elif dot < 0:
        pen.disc(cell.middle, radius, palette.NEGATIVE)
        pen.disc(cell.middle, 0.56 * radius, "white")
