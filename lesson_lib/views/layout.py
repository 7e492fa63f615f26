"""Where the parts and titles of a saved figure go. web/layout.js does this on screen."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lesson_lib.views.scene import Box, Column, Part, Point, Row, Scene, Stages

MARGIN = 14
LINE = 20
ROW_GAP = 18
COLUMN_GAP = 30  # leaves room for an arrow
STAGE_GAP = 34  # leaves room for an arrow
STACK_STEP = 6  # from one map of a stack to the next
LETTER = 7.9  # the width of one in a title
TITLE_LETTERS = 22  # a longer title wraps, unless its part is wider
GRID_ZOOM = 1.4
IMAGE_ZOOM = 1.2
WIDEST = 1200
WIDEST_JOINED = 1800


class Rectangle(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def middle(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2


Words = tuple[str, str]  # a line, and its style: "plain", "faint", "heading" or "accent"


@dataclass
class LayoutBlock:
    """A part or a column: its words above, its body, and its words below."""

    item: Part | Column
    above: list[Words]
    below: list[Words]
    body_width: float
    body_height: float
    inside: list["LayoutBlock"] = field(default_factory=list)

    @property
    def width(self) -> float:
        return max([self.body_width, *(LETTER * len(text) for text, _ in self.above + self.below)])

    @property
    def height(self) -> float:
        return _band(self.above) + self.body_height + _band(self.below)


class Layout:
    """The scene's rows, each centred on x = 0, with the columns of equally long rows in line."""

    def __init__(self, scene: Scene) -> None:
        self.parts = scene.parts
        self.frames: dict[str, Rectangle] = {}
        self.texts: list[tuple[Point, Words]] = []
        self.panels: list[Rectangle] = []
        self.pointers: list[tuple[Point, bool]] = []  # between stages; True if it points back
        self.width = 0.0
        self.height = float(MARGIN)
        self._gap = 1.8 * scene.gap
        rows = _joined(scene, self._gap) if scene.joins else scene.rows
        blocks = [[_block(item) for item in row] for row in rows]
        for row, own in zip(rows, blocks, strict=True):
            alike = [other for other in blocks if len(other) == len(own)]
            widths = [max(block.width for block in column) for column in zip(*alike, strict=True)]
            if isinstance(row, Stages):
                self._add_line(own, [block.width for block in own], row)
            elif scene.steps or _span(widths, self._gap) <= WIDEST:  # steps' arrows need one line
                self._add_line(own, widths)
            else:
                self._add_wrapped(own)

    def outline(self, mark: Box) -> Rectangle | None:
        """The visible piece of a box, in pixels."""
        if (part := self.parts.get(mark.part)) is None:
            return None
        row, col = part.origin
        rows, cols = part.shape
        top, bottom = max(mark.top - row, 0), min(mark.bottom + 1 - row, rows)
        left, right = max(mark.left - col, 0), min(mark.right + 1 - col, cols)
        if top >= bottom or left >= right:
            return None
        frame = self.frames[mark.part]
        wide, tall = frame.width / cols, frame.height / rows
        corner = frame.left + left * wide, frame.top + top * tall
        return Rectangle(*corner, (right - left) * wide, (bottom - top) * tall)

    def _add_wrapped(self, blocks: list[LayoutBlock]) -> None:
        lines = math.ceil(_span([block.width for block in blocks], self._gap) / WIDEST)
        each = math.ceil(len(blocks) / lines)
        for first in range(0, len(blocks), each):
            line = blocks[first : first + each]
            self._add_line(line, [block.width for block in line])

    def _add_line(
        self, blocks: list[LayoutBlock], widths: list[float], stages: Stages | None = None
    ) -> None:
        if not blocks:
            return
        gap = STAGE_GAP if stages else self._gap
        above = max(_band(block.above) for block in blocks)
        body = max(block.body_height for block in blocks)
        height = above + body + max(_band(block.below) for block in blocks)
        left, top = -_span(widths, gap) / 2, self.height
        for block, width in zip(blocks, widths, strict=True):
            if stages and block is not blocks[0]:
                self.pointers.append(((left - gap / 2, top + above + body / 2), stages.backward))
            if isinstance(block.item, Part) and block.item.highlighted:
                self.panels.append(Rectangle(left - 7, top - 6, width + 14, height + 12))
            if stages or isinstance(block.item, Column):
                self._place(block, left + width / 2, top, above, body)
            else:  # its words stay next to it
                own = _band(block.above)
                y = top + above - own + (body - block.body_height) / 2
                self._place(block, left + width / 2, y, own, block.body_height)
            left += width + gap
        self.width = max(self.width, _span(widths, gap) + 2 * MARGIN)
        self.height += height + ROW_GAP

    def _place(self, block: LayoutBlock, x: float, top: float, above: float, body: float) -> None:
        """`above` and `body` are the heights of the bands that a line's blocks share."""
        for start, lines in (top, block.above), (top + above + body + 7, block.below):
            self.texts += [((x, start + (row + 0.5) * LINE), one) for row, one in enumerate(lines)]
        y = top + above
        if isinstance(part := block.item, Part):
            y += (body - block.body_height) / 2
            width, height = zoom_of(part) * part.width, zoom_of(part) * part.height
            left = x - block.body_width / 2
            self.frames[part.name] = Rectangle(left, y + _reach(part), width, height)
        is_grounded = isinstance(block.item, Column) and block.item.grounded
        for inner in block.inside:
            if is_grounded and inner is block.inside[-1]:
                y += body - block.body_height
            self._place(inner, x, y, _band(inner.above), inner.body_height)
            y += inner.height + COLUMN_GAP


def font_of(grid: Part) -> float:
    """A grid's numbers grow less than its cells."""
    return grid.font * zoom_of(grid) ** 0.7


def zoom_of(part: Part) -> float:
    if part.image is not None:
        return IMAGE_ZOOM
    return GRID_ZOOM if part.is_grid else 1.1


def _joined(scene: Scene, gap: float) -> Sequence[Row]:
    """A slide is wide, so the last two rows share a line if they can."""
    last = [item for row in scene.rows[-2:] for item in row]
    fits = _span([_block(item).width for item in last], gap) <= WIDEST_JOINED
    alike = len({len(row) for row in scene.rows[-2:]}) == 1
    return [*scene.rows[:-2], last] if fits and alike else scene.rows


def _block(item: Part | Column) -> LayoutBlock:
    inside = []
    if isinstance(item, Column):
        inside = [_block(part) for part in item.parts]
        width = max(block.width for block in inside)
        height = _span([block.height for block in inside], COLUMN_GAP)
        above = [(item.title, "heading"), (item.subtitle, "faint")]
    else:
        lowest = max([1, *(label.at[1] + 0.03 for label in item.labels)])  # some are below it
        width = zoom_of(item) * item.width + _reach(item)
        height = zoom_of(item) * item.height * lowest + _reach(item)
        above = [(item.title, "accent" if item.highlighted else "plain")]
    below = [(line, "faint" if row else "plain") for row, line in enumerate(item.footer)]
    return LayoutBlock(item, _wrapped(above, width), _wrapped(below, width), width, height, inside)


def _wrapped(lines: list[Words], width: float) -> list[Words]:
    letters = max(int(width / LETTER), TITLE_LETTERS)
    return [(piece, style) for text, style in lines for piece in textwrap.wrap(text, letters)]


def _reach(part: Part) -> float:
    return (part.depth - 1) * STACK_STEP


def _band(lines: list[Words]) -> float:
    return len(lines) * LINE + 7 if lines else 0


def _span(lengths: list[float], gap: float) -> float:
    return sum(lengths) + gap * (len(lengths) - 1)
