"""Lines across a square part, so that its cells or its windows can be counted."""

from lesson_lib.views import palette
from lesson_lib.views.scene import Stroke


def rulings(count: int, thickness: float) -> list[Stroke]:
    """The lines between `count` rows, and between as many columns."""
    strokes = []
    for index in range(1, count):
        at = round(index / count, 3)
        strokes.append(Stroke([(at, 0), (at, 1)], palette.NEUTRAL, thickness))
        strokes.append(Stroke([(0, at), (1, at)], palette.NEUTRAL, thickness))
    return strokes
