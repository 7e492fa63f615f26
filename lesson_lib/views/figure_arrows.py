"""Draws paths and their chips with matplotlib. web/marks.js does this on screen."""

import numpy as np
from matplotlib.path import Path

from lesson_lib.core.arrays import Array
from lesson_lib.views.layout import Layout, Rectangle
from lesson_lib.views.pen import Pen, width_of
from lesson_lib.views.routes import Route, dots_along
from lesson_lib.views.scene import Arrow, Point

CHIP = 14  # the size of its text, and its radius
HEAD = 9  # the length of an arrowhead
SPLIT_AT = 0.65  # how far along its path a value splits


def draw_arrows(pen: Pen, layout: Layout, paths: list[Route], travelled: float | None) -> None:
    for arrows, trunk, spokes, gathers in paths:
        hue = arrows[0].hue
        for x, y in dots_along(layout, trunk):
            pen.disc((x, y), 1.1, hue)
        if spokes:
            _draw_fork(pen, layout, _along(trunk, 1), spokes, hue)
        if gathers or not spokes:
            pen.fill(_head(trunk[::-1] if gathers else trunk), hue)
    for path in paths:
        if path.arrows[0].text:
            _draw_chips(pen, layout, path, travelled)


def _draw_fork(pen: Pen, layout: Layout, hub: Point, tips: list[Array], hue: str) -> None:
    """A hub with a spoke to each cell. A spoke's dots are so close that they join."""
    dots = np.vstack([dots_along(layout, np.array([hub, tip]), 1) for tip in tips])
    for colour, margin in ("white", 1.2), (hue, 0):
        pen.disc(hub, 3.5 + margin, colour)
        for x, y in dots:
            pen.disc((x, y), 1 + margin, colour)


def _draw_chips(pen: Pen, layout: Layout, path: Route, travelled: float | None) -> None:
    first = path.arrows[0]
    if travelled is None:
        _draw_chip(pen, _along(path.trunk, 0.5), first.text, first.hue)
        return
    share = 1 - travelled if path.gathers else travelled
    trunk_share = SPLIT_AT if len(path.arrows) > 1 else 1
    if share <= trunk_share:
        _draw_chip(pen, _along(path.trunk, share / trunk_share), first.text, first.hue)
        return
    for arrow, target in zip(path.arrows, _targets(layout, path.arrows), strict=True):
        way = np.linspace(path.trunk[-1], target.middle)
        place = _along(way, (share - SPLIT_AT) / (1 - SPLIT_AT))
        _draw_chip(pen, place, arrow.share or arrow.text, arrow.hue)


def _targets(layout: Layout, arrows: list[Arrow]) -> list[Rectangle]:
    return [outline for arrow in arrows if (outline := layout.outline(arrow.target))]


def _along(line: Array, share: float) -> Point:
    x, y = line[round(share * (len(line) - 1))]
    return x, y


def _head(line: Array) -> Path:
    step = line[-1] - line[-2]
    along = HEAD * step / (np.hypot(*step) or 1)
    across = 0.5 * along[::-1] * (1, -1)
    base = line[-1] - 0.7 * along
    return Path([base + along, base + across, base - across])


def _draw_chip(pen: Pen, centre: Point, text: str, hue: str) -> None:
    x, y = centre
    radius = CHIP
    reach = max(CHIP * (width_of(text, True) + 0.6) / 2 - radius, 0)  # of a long number's chip
    for colour, size in ("white", radius + 1.5), (hue, radius):
        pen.disc((x - reach, y), size, colour)
        pen.disc((x + reach, y), size, colour)
        pen.fill_box(Rectangle(x - reach, y - size, 2 * reach, 2 * size), 0, colour)
    pen.digits(centre, text, CHIP, "white", bold=True)
