"""The paths of a saved figure's arrows. web/geometry.js finds the same ones on screen."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.views.layout import Layout, Rectangle
from lesson_lib.views.scene import Arrow, Box

LIFT = 26  # how far a path rises above its ends
HIGHEST = 22  # a chip stays this far below the top of the figure
DOT_SPACING = 5.5


class Route(NamedTuple):
    """Arrows that leave one box for one part. Each line is an (N, 2) array of points."""

    arrows: list[Arrow]
    trunk: Array  # from the source to a summit between the two parts
    branches: list[Array]  # from there to each arrow's target


def routes(layout: Layout, arrows: Sequence[Arrow]) -> list[Route]:
    bundles: dict[tuple[Box, str], list[Arrow]] = defaultdict(list)
    for arrow in arrows:
        if layout.outline(arrow.source) and layout.outline(arrow.target):
            bundles[arrow.source, arrow.target.part].append(arrow)
    return [_route(layout, bundle) for bundle in bundles.values()]


def dots_along(layout: Layout, line: Array) -> Array:
    """Evenly spaced points of a line, except those that would lie on a number."""
    distances = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
    even = np.arange(0, distances[-1], DOT_SPACING)
    dots = np.column_stack([np.interp(even, distances, axis) for axis in line.T])
    for name, frame in layout.frames.items():
        if (part := layout.parts[name]).is_grid:
            cells = (dots - frame[:2]) / frame[2:] * part.shape[::-1]
            inside = ((cells >= 0) & (cells < part.shape[::-1])).all(axis=1)
            dots = dots[~(inside & (np.abs(cells % 1 - 0.5) < 0.27).all(axis=1))]
    return dots


def _route(layout: Layout, arrows: list[Arrow]) -> Route:
    ends = [arrows[0].source, *(arrow.target for arrow in arrows)]
    source, *targets = filter(None, map(layout.outline, ends))
    first, second = (layout.frames[end.part] for end in ends[:2])
    side_by_side = first.right <= second.left or second.right <= first.left
    if side_by_side:
        x = (min(first.right, second.right) + max(first.left, second.left)) / 2
        highest = min(one.middle[1] for one in (source, *targets))
        y = max(highest - LIFT - 0.08 * abs(source.middle[0] - targets[0].middle[0]), HIGHEST)
    else:
        x = (source.middle[0] + targets[0].middle[0]) / 2 + LIFT / 3
        y = (min(first.bottom, second.bottom) + max(first.top, second.top)) / 2

    def half(end: Rectangle, inset: float) -> Array:
        across, down = end.middle
        bend = np.array([(across + x) / 2, y] if side_by_side else [x, (down + y) / 2])
        t = np.linspace(0, 1, 25)[:, np.newaxis]  # along a quadratic Bézier curve
        return (1 - t) ** 2 * _rim(end, bend, inset) + 2 * t * (1 - t) * bend + t**2 * (x, y)

    inset = 0.1 if len(targets) == 1 else 0.36
    return Route(arrows, half(source, 0.1), [half(target, inset)[::-1] for target in targets])


def _rim(end: Rectangle, towards: Array, inset: float) -> Array:
    """A point just inside a box, on the side of `towards`. There it leaves the number readable."""
    offset = towards - end.middle
    reach = (1 - inset) * np.array([end.width, end.height]) / 2
    return end.middle + offset / max(*(np.abs(offset) / reach), 1)
