"""A line chart as a scene, so that it needs no plotting library to be seen."""

import math
from collections.abc import Mapping
from itertools import cycle, groupby

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.grids import LETTER
from lesson_lib.views.scene import Label, Part, Point, Scene, Stroke

SIZE = 480, 250
LEFT, RIGHT, TOP, BOTTOM = 0.13, 0.96, 0.04, 0.83  # the plot's edges, in fractions of the part
DASHES = ((), (7, 4), (2, 3), (8, 3, 2, 3), (14, 4), (6, 2, 2, 2, 2, 2))  # colour is never alone
MOST_TICKS = 6
MOST_POINTS = 100_000


@np.errstate(all="ignore")
def chart_scene(
    x: Array,
    curves: Mapping[str, Array],
    xlabel: str,
    ylabel: str,
    *,
    log_x: bool = False,
    percent: bool = False,
    bands: Mapping[str, tuple[Array, Array]] | None = None,
) -> Scene:
    """Plot each curve against x. `bands` shades the area between a curve's least and most."""
    if len(x) * len(curves) > MOST_POINTS:
        raise ValueError(f"a chart takes {MOST_POINTS:,} points. Plot fewer, such as x[::100].")
    positions = np.log2(x.astype(float)) if log_x else x.astype(float)
    x_ends, x_ticks = _axis(positions, whole=log_x or x.dtype.kind in "iu", margin=0)
    heights = np.array([0.0, 1.0]) if percent else np.hstack(list(curves.values()))
    y_ends, y_ticks = _axis(heights, whole=False, margin=0.04)

    def points(across: Array, up: Array) -> list[Point]:
        left_to_right = np.interp(across[: len(up)], x_ends, (LEFT, RIGHT), np.nan, np.nan).round(4)
        top_to_bottom = np.interp(up, y_ends, (BOTTOM, TOP), np.nan, np.nan).round(4)
        return list(zip(left_to_right.tolist(), top_to_bottom.tolist(), strict=True))

    strokes = []
    labels = [Label(((LEFT + RIGHT) / 2, 0.96), xlabel)]
    for tick, (_, y) in zip(y_ticks, points(0 * y_ticks, y_ticks), strict=True):
        strokes.append(Stroke([(LEFT, y), (RIGHT, y)], palette.NEUTRAL, 0.3))
        labels.append(Label((LEFT - 0.015, y), f"{tick:.0%}" if percent else _tick(tick), "end"))
    for tick, (place, _) in zip(x_ticks, points(x_ticks, 0 * x_ticks), strict=True):
        strokes.append(Stroke([(place, TOP), (place, BOTTOM)], palette.NEUTRAL, 0.3))
        labels.append(Label((place, BOTTOM + 0.05), _tick(2**tick if log_x else tick)))
    styles = dict(zip(curves, cycle(zip(palette.SERIES, DASHES, strict=True))))
    for name, (least, most) in (bands or {}).items():
        edge = points(positions, least) + points(positions, most)[::-1]
        strokes.append(Stroke(edge, styles[name][0], thickness=0))
    for name, (hue, dashes) in styles.items():
        pieces = groupby(points(positions, curves[name]), lambda point: math.isfinite(sum(point)))
        strokes += [Stroke(list(piece), hue, 2, dashes) for finite, piece in pieces if finite]
    plot = Part("chart", ylabel, (1, 1), cell=SIZE, strokes=strokes, labels=labels, elastic=True)
    return Scene([[plot, _legend(styles)]], gap=8)


def _axis(values: Array, whole: bool, margin: float) -> tuple[tuple[float, float], Array]:
    """An axis's two ends, and round numbers between them."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 1)
    if low == high:
        low -= abs(low) / 2 + 1
        high += abs(high) / 2 + 1
    spare = margin * (high - low)
    low -= spare
    high += spare
    unit = 10.0 ** math.floor(math.log10((high - low) / MOST_TICKS))
    step = next(unit * m for m in (1, 2, 5, 10) if (high - low) / (unit * m) <= MOST_TICKS)
    if whole:
        step = max(step, 1)
    ticks = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    return (low, high), ticks.clip(low, high)


def _tick(value: float) -> str:
    return number(float(value), 6)


def _legend(styles: Mapping[str, tuple[str, tuple[int, ...]]]) -> Part:
    width = 44 + LETTER * max(map(len, styles), default=0)
    strokes = []
    labels = []
    for row, (name, (hue, dashes)) in enumerate(styles.items()):
        y = (row + 0.5) / len(styles)
        strokes.append(Stroke([(0, y), (30 / width, y)], hue, 2, dashes))
        labels.append(Label((38 / width, y), name, "start"))
    return Part(
        "legend", "", (1, 1), cell=(width, 20 * len(styles)), strokes=strokes, labels=labels
    )
