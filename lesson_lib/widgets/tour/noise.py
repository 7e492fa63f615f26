"""What max pooling and average pooling do to noise."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.views import palette
from lesson_lib.views.pictures import heat_map
from lesson_lib.views.scene import Column, Label, Part, Scene, Stroke
from lesson_lib.views.text import bold
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.widget import Widget, widget_for
from lesson_lib.widgets.tour.pooling import pooled

CELLS = 48
LARGEST = 3  # the size of noise that gets the strongest colour, and ends the histogram
BINS = 12
TALLEST = 0.4  # the share of the cells that fills a histogram's height
AXIS = 0.8  # how far down a histogram its axis is; the labels are below it
SIDE = 100  # pixels on the screen; three fit across a phone


def noise_scene() -> Scene:
    noise = np.random.RandomState(0).standard_normal((CELLS, CELLS))  # the same in every NumPy
    columns = [
        _column("x", "noise", noise),
        _column("max", "max pooled", pooled(noise, "max")),
        _column("average", "average pooled", pooled(noise, "avg")),
    ]
    caption = f"{bold('Max')} raises the mean. {bold('Average')} makes the noise weaker."
    note = "The windows are 2×2. The bars count cells, and the spread is the standard deviation."
    return Scene([columns], caption=caption, notes=[note], gap=12)


def _column(name: str, title: str, values: Array) -> Column:
    parts = [heat_map(name, "", values, SIDE, LARGEST), _histogram(f"{name} counts", values)]
    footer = [f"mean {values.mean():z.1f}", f"spread {values.std():.1f}"]
    return Column(title, parts, footer=footer)


def _histogram(name: str, values: Array) -> Part:
    counts, edges = np.histogram(values.clip(-LARGEST, LARGEST), BINS, (-LARGEST, LARGEST))
    strokes = []
    for index, count in enumerate(counts.tolist()):
        left = round((index + 0.12) / BINS, 3)
        right = round((index + 0.88) / BINS, 3)
        top = round(AXIS * (1 - count / values.size / TALLEST), 3)
        hue = palette.NEGATIVE if edges[index] < 0 else palette.VALUE
        bar = [(left, AXIS), (left, top), (right, top), (right, AXIS)]
        strokes += [Stroke(bar, hue, 0), Stroke(bar, hue, 1.5)]  # its fill, and its outline
    strokes.append(Stroke([(0, AXIS), (1, AXIS)], palette.NEUTRAL, 1))
    strokes.append(Stroke([(0.5, 0), (0.5, AXIS)], palette.NEUTRAL, 1, dashes=(3, 3)))
    labels = [
        Label((0, 0.92), f"−{LARGEST}", "start"),
        Label((0.5, 0.92), "0"),
        Label((1, 0.92), f"{LARGEST}", "end"),
    ]
    return Part(name, "", (1, 1), strokes=strokes, labels=labels, cell=(SIDE, 80))


def compare_noise() -> Widget:
    """Show random noise beside its max pooling and its average pooling."""
    return widget_for(App(list, noise_scene))
