"""The paths of a saved figure's arrows. web/geometry.js finds the same ones on screen."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.views.layout import LETTER, LINE, Layout, Rectangle, font_of
from lesson_lib.views.scene import Arrow, Box, Part
from lesson_lib.views.text import ems

LIFT = 26  # how far a path rises above its ends
HIGHEST = 22  # a chip stays this far below the top of the figure
LANE = 34  # between the chips of paths that cross one gap
DOT_SPACING = 5.5
DIGIT_HEIGHT = 0.72  # in multiples of the font's size
CLEARANCE = 4  # a dot nearer than this to a digit would read as a decimal point


class Route(NamedTuple):
    """Arrows that leave one box for one part. Spokes lead from the trunk's end to the targets."""

    arrows: list[Arrow]
    trunk: Array  # (N, 2) points, of which the middle one is a summit between the two parts
    spokes: list[Array]  # where each one ends; none if the trunk ends at the targets' edge
    gathers: bool = False  # if so, the arrows have been turned round, and values move backward


def routes(layout: Layout, arrows: Sequence[Arrow]) -> list[Route]:
    shown = [one for one in arrows if layout.outline(one.source) and layout.outline(one.target)]
    arriving = Counter(arrow.target for arrow in shown)
    gaps: dict[tuple[str, str, bool], dict[Box, list[Arrow]]] = {}
    for arrow in shown:
        gathers = bool(arrow.share) and arriving[arrow.target] > 1
        one = arrow._replace(source=arrow.target, target=arrow.source) if gathers else arrow
        bundles = gaps.setdefault((one.source.part, one.target.part, gathers), defaultdict(list))
        bundles[one.source].append(one)
    return [
        _route(layout, bundle, lane, len(bundles))._replace(gathers=gathers)
        for (_, _, gathers), bundles in gaps.items()
        for lane, bundle in enumerate(bundles.values())
    ]


def dots_along(layout: Layout, line: Array, spacing: float = DOT_SPACING) -> Array:
    """Evenly spaced points of a line, except those that would lie on a number or a title."""
    distances = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
    even = np.arange(0, distances[-1], spacing)
    dots = np.column_stack([np.interp(even, distances, axis) for axis in line.T])
    clear = np.ones(len(dots), bool)
    for name, frame in layout.frames.items():
        if (part := layout.parts[name]).is_grid:
            clear &= ~_are_on_numbers(dots, part, frame)
    for place, (text, _) in layout.texts:
        clear &= (np.abs(dots - place) > (LETTER * len(text) / 2, LINE / 2)).any(axis=1)
    # One dot alone between two numbers would read as a multiplication sign.
    padded = np.pad(clear, 1)
    return dots[clear & (padded[:-2] | padded[2:])]


def _are_on_numbers(dots: Array, part: Part, frame: Rectangle) -> Array:
    counts = part.shape[::-1]
    cell = np.divide(frame[2:], counts)
    places, offsets = np.divmod(dots - frame[:2], cell)
    inside = ((places >= 0) & (places < counts)).all(axis=1)
    cols, rows = places.T
    positions = np.where(inside, rows * part.shape[1] + cols, 0).astype(int)
    sizes = np.array([(ems(part.texts[at]), DIGIT_HEIGHT) for at in positions]).reshape(-1, 2)
    reach = font_of(part) * sizes / 2 + CLEARANCE
    return inside & (np.abs(offsets - cell / 2) < reach).all(axis=1)


def _route(layout: Layout, arrows: list[Arrow], lane: int, lanes: int) -> Route:
    ends = [arrows[0].source, *(arrow.target for arrow in arrows)]
    source, *targets = filter(None, map(layout.outline, ends))
    start = np.array(source.middle)
    hull = _hull(targets)
    hub = _hub(targets, hull)
    end = np.array(hull.middle) if hub is None else hub
    first, second = (layout.frames[one.part] for one in ends[:2])
    side_by_side = first.right <= second.left or second.right <= first.left
    if side_by_side:
        x = (min(first.right, second.right) + max(first.left, second.left)) / 2
        lifted = min(start[1], end[1]) - LIFT - 0.08 * abs(start[0] - end[0])
        y = max(end[1] - (lanes - 1) / 2 * LANE if lanes > 1 else lifted, HIGHEST) + lane * LANE
    else:
        x = (start[0] + end[0]) / 2 + LIFT / 3 + (lane - (lanes - 1) / 2) * LANE
        y = (min(first.bottom, second.bottom) + max(first.top, second.top)) / 2

    def to_summit(middle: Array, around: Rectangle | None) -> Array:
        """A quadratic Bézier curve from a point, or from the rim of a box `around` it."""
        bend = np.array([(middle[0] + x) / 2, y] if side_by_side else [x, (middle[1] + y) / 2])
        origin = _rim(around, bend, 0.1) if around else middle
        t = np.linspace(0, 1, 25)[:, np.newaxis]
        return (1 - t) ** 2 * origin + 2 * t * (1 - t) * bend + t**2 * (x, y)

    if len(targets) == 1:
        rising = to_summit(end, hull)
    else:
        rising = to_summit(_rim(hull, np.array([x, y]), 0) if hub is None else hub, None)
    tips = [] if hub is None else [_rim(target, hub, 0.4) for target in targets]
    return Route(arrows, np.vstack([to_summit(start, source), rising[-2::-1]]), tips)


def _hub(targets: Sequence[Rectangle], hull: Rectangle) -> Array | None:
    """The corner between cells that is nearest to the targets' mean, where a hub hides no number.

    A full block with a middle cell, such as 1×1 or 3×3, has none: the trunk ends at its edge.
    """
    cell = np.array(targets[0][2:])
    cells = np.round(hull[2:] / cell).prod()
    if cells <= len(targets) and cells % 2:
        return None
    mean = np.mean([target.middle for target in targets], axis=0)
    corner = np.floor((mean - hull[:2]) / cell + 0.49)  # a half rounds down, as in geometry.js
    return hull[:2] + cell * corner


def _hull(boxes: Sequence[Rectangle]) -> Rectangle:
    left = min(box.left for box in boxes)
    top = min(box.top for box in boxes)
    right = max(box.right for box in boxes)
    bottom = max(box.bottom for box in boxes)
    return Rectangle(left, top, right - left, bottom - top)


def _rim(end: Rectangle, towards: Array, inset: float) -> Array:
    """A point just inside a box, on the side of `towards`. There it leaves the number readable."""
    offset = towards - end.middle
    reach = (1 - inset) * np.array([end.width, end.height]) / 2
    return end.middle + offset / max(*(np.abs(offset) / reach), 1)
