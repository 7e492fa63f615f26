"""Flattening beside global average pooling, with the weights of the layer that follows."""

from dataclasses import dataclass, field

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.scene import Column, Label, Part, Point, Scene, Stroke
from lesson_lib.views.text import bold
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.widget import Widget, widget_for
from lesson_lib.widgets.tour.pooling import pooled

MAPS = np.array([[[4, 6, 5], [7, 9, 6], [2, 5, 1]], [[0, 1, 3], [2, 4, 1], [3, 2, 2]]])
CLASSES = ["cat", "dog", "bird"]
CELL = 18  # pixels, like all the lengths here
WIDTH = MAPS.size * CELL
HEIGHT = 220
LIST_TOP = 92
CLASSES_TOP = 196


@dataclass
class Sketch:
    """Strokes and labels that are placed in pixels."""

    strokes: list[Stroke] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def line(self, start: Point, end: Point, hue: str, dashes: tuple[float, ...] = ()) -> None:
        self.strokes.append(Stroke([_fractions(start), _fractions(end)], hue, 1, dashes))

    def tile(self, middle: float, top: float, text: str, hue: str, width: float = CELL) -> None:
        left = middle - width / 2 + 1
        right = middle + width / 2 - 1
        bottom = top + CELL - 2
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.strokes.append(Stroke([_fractions(corner) for corner in corners], hue, 0))
        self.labels.append(Label(_fractions((middle, (top + bottom) / 2)), text))


def heads_scene() -> Scene:
    flattened = MAPS.reshape(len(MAPS), -1)
    means = pooled(MAPS, "avg", window=MAPS.shape[-1]).reshape(len(MAPS), 1)
    sides = [_head("flattening", flattened), _head("global average pooling", means)]
    caption = f"Each line is one {bold('parameter')}. A global average needs far fewer."
    return Scene([sides], caption=caption)


def _head(title: str, lists: Array) -> Column:
    """`lists` has one row for each map: the numbers that it gives to the next layer."""
    sketch = Sketch()
    class_middles = [WIDTH * (index + 1) / (len(CLASSES) + 1) for index in range(len(CLASSES))]
    for channel, numbers in enumerate(lists.tolist()):
        hue = palette.WINDOWS[channel]
        centre = WIDTH * (channel + 0.5) / len(MAPS)
        _draw_map(sketch, MAPS[channel], centre, hue, len(numbers))
        for place, value in enumerate(numbers):
            middle = centre + CELL * (place - (len(numbers) - 1) / 2)
            sketch.tile(middle, LIST_TOP, number(value), hue)
            for end in class_middles:
                sketch.line((middle, LIST_TOP + CELL), (end, CLASSES_TOP - 2), hue)
    for middle, name in zip(class_middles, CLASSES, strict=True):
        sketch.tile(middle, CLASSES_TOP, name, palette.NEUTRAL, width=3 * CELL)
    count = lists.size * len(CLASSES)
    footer = [f"{count} parameters", f"{lists.size} numbers × {len(CLASSES)} classes"]
    part = Part(
        title, "", (1, 1), strokes=sketch.strokes, labels=sketch.labels, cell=(WIDTH, HEIGHT)
    )
    return Column(title, [part], subtitle=f"of {len(MAPS)} feature maps", footer=footer)


def _draw_map(sketch: Sketch, plane: Array, centre: float, hue: str, listed: int) -> None:
    """A feature map, and a funnel from it to its `listed` cells of the list."""
    side = len(plane)
    for (row, col), value in np.ndenumerate(plane):
        sketch.tile(centre + CELL * (col - (side - 1) / 2), CELL * row, number(value), hue)
    for sign in (-1, 1):
        start = centre + sign * side * CELL / 2, side * CELL
        end = centre + sign * listed * CELL / 2, LIST_TOP - 2
        sketch.line(start, end, palette.NEUTRAL, dashes=(2, 3))


def _fractions(point: Point) -> Point:
    return round(point[0] / WIDTH, 3), round(point[1] / HEIGHT, 3)


def compare_heads() -> Widget:
    """Show a fully connected layer after flattening, and after global average pooling."""
    return widget_for(App(list, heads_scene))
