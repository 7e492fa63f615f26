"""A digit that slides to the right, and its pooled map."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.phrases import counted
from lesson_lib.views import palette
from lesson_lib.views.scene import Box, Change, Focus, Part, Scene
from lesson_lib.views.text import bold
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.rulings import rulings
from lesson_lib.widgets.shared.widget import Widget, widget_for
from lesson_lib.widgets.tour.pooling import pooled

PIXELS = 15
WINDOW = 3
CELL = 16  # pixels on the screen
FOUR = [Box("x", 1, 1, 7, 1), Box("x", 7, 1, 7, 9), Box("x", 1, 9, 13, 9)]  # its strokes


def digit(shift: int) -> Array:
    ink = np.zeros((PIXELS, PIXELS), int)
    for stroke in FOUR:
        ink[stroke.top : stroke.bottom + 1, stroke.left : stroke.right + 1] = 1
    return np.roll(ink, shift, axis=1)


def digit_scene() -> Scene:
    """At rest, the digit has moved by one pixel. Each step moves it by one more, from 0."""
    return Scene(
        [_parts(1)],
        caption=_caption(1),
        marks=[stroke._replace(style="dashed", hue=palette.FOCUS) for stroke in FOUR],
        notes=["The dashed lines show where the digit started. A larger move changes the map."],
        steps=_steps,
    )


def _parts(shift: int) -> list[Part]:
    x = digit(shift)
    y = pooled(x, window=WINDOW)
    return [
        _ruled("x", f"a digit, with {WINDOW}×{WINDOW} windows", x, CELL),
        _ruled("y", "max pooled", y, 2 * CELL),
    ]


def _ruled(name: str, title: str, ink: Array, cell: float) -> Part:
    return Part(
        name,
        title,
        ink.shape,
        texts=[""] * ink.size,
        levels=ink.ravel().tolist(),
        strokes=rulings(PIXELS // WINDOW, 1.5),
        cell=(cell, cell),
    )


def _caption(shift: int) -> str:
    if shift == 0:
        return "The digit starts here."
    before = pooled(digit(0), window=WINDOW)
    after = pooled(digit(shift), window=WINDOW)
    if np.array_equal(after, before):
        effect = "stays the same"
    elif np.array_equal(after, np.roll(before, 1, axis=1)):
        effect = "moves by 1 cell"
    else:
        effect = "changes"
    return f"The digit moves by {counted(shift, 'pixel')}. The pooled map {bold(effect)}."


def _steps() -> list[Focus]:
    steps = []
    shown = _parts(1)
    for shift in range(WINDOW + 1):
        wanted = _parts(shift)
        changes = []
        for old, new in zip(shown, wanted, strict=True):
            for cell, was, level in zip(new.cells(), old.levels, new.levels, strict=True):
                if level != was:
                    changes.append(Change(new.name, *cell, "", level))
        steps.append(Focus([_caption(shift)], changes=changes))
        shown = wanted
    return steps


def explore_digit() -> Widget:
    """Slide a digit to the right, one pixel at a time, beside its max pooled map."""
    return widget_for(App(list, digit_scene, autoplay=True))
