"""Where the parts, marks and arrows of a saved figure go. web/layout.js does this on screen."""

from math import copysign
from typing import NamedTuple

from lesson_lib.views.scene import Box, Part, Point, Scene, parts_in

TITLE, MARGIN = 24, 6
LETTER = 7.6  # the width of one in a title
WIDEST = 820


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Layout:
    """The scene's rows, with the columns of like rows in line.

    A row wraps at WIDEST, unless the scene has steps, whose arrows cannot leave their row.
    """

    def __init__(self, scene: Scene) -> None:
        self.parts, self.gap = scene.parts, scene.gap
        self.frames: dict[str, Rectangle] = {}
        self.width = self.height = 0.0
        rows = [[part for item in row for part in parts_in(item)] for row in scene.rows]
        for row in rows:
            alike = [other for other in rows if len(other) == len(row)]
            widths = [max(map(_room, column)) for column in zip(*alike, strict=True)]
            left, top = float(MARGIN), self.height + TITLE
            for part, width in zip(row, widths, strict=True):
                if left > MARGIN and left + width > WIDEST and not scene.steps:
                    left, top = MARGIN, self.height + TITLE
                x = left
                self.frames[part.name] = Rectangle(x, top, x + part.width, top + part.height)
                self.width = max(self.width, left + width + MARGIN)
                lowest = max([1, *(label.at[1] for label in part.labels)])  # some are below it
                self.height = max(self.height, top + lowest * part.height + 2 * MARGIN)
                left += width + scene.gap

    def outline(self, mark: Box) -> Rectangle | None:
        """The visible piece of a box, in pixels."""
        if (part := self.parts.get(mark.part)) is None:
            return None
        frame, (wide, tall), (row, col) = self.frames[mark.part], part.cell, part.origin
        left = max(frame.left + (mark.left - col) * wide, frame.left)
        top = max(frame.top + (mark.top - row) * tall, frame.top)
        right = min(frame.left + (mark.right + 1 - col) * wide, frame.right)
        bottom = min(frame.top + (mark.bottom + 1 - row) * tall, frame.bottom)
        return Rectangle(left, top, right, bottom) if left < right and top < bottom else None

    def route(self, source: Box, target: Box) -> list[Point]:
        """An arrow between parts that are side by side, along the lines between their cells.

        It runs straight to the first part's edge, curves across the gap, and runs straight on.
        """
        start, end = self.outline(source), self.outline(target)
        if not start or not end or self.frames[source.part].top != self.frames[target.part].top:
            return []
        sides = ("right", "left") if end.left > start.left else ("left", "right")
        ends = []
        for mark, own, other, side in zip(
            (source, target), (start, end), (end, start), sides, strict=True
        ):
            x, edge = getattr(own, side), getattr(self.frames[mark.part], side)
            y = own.middle if x == edge else own.top if other.middle < own.middle else own.bottom
            ends.append([(x, y), (edge, y)])
        ((x, _), (x0, y0)), (_, (x1, y1)) = ends
        reach = 5 * (x != x0 and source[1:3] == source[3:5])  # a corner alone names four cells
        tail = x - copysign(reach, x1 - x0), y0 + copysign(reach, start.middle - y0)
        return [tail, *ends[0], ((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), *reversed(ends[1])]


def _room(part: Part) -> float:
    return max(part.width, LETTER * len(part.title))
