"""How much of a photo one 3×3 filter sees, after more and more poolings."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.experiments import resnet
from lesson_lib.files.images import load_image
from lesson_lib.phrases import counted
from lesson_lib.views import palette
from lesson_lib.views.pictures import heat_map, picture, shrink
from lesson_lib.views.scene import Arrow, Box, Focus, Part, Scene, Stroke
from lesson_lib.views.text import bold, size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.rulings import rulings
from lesson_lib.widgets.shared.widget import Widget, widget_for

PHOTO_CELLS = 32
EYE = 13, 9
FILTER = 3
MOST_POOLINGS = 3
SIDE = 150  # pixels on the screen
MAP_CELL = 9
WHITE = "#fff"
UNSEEN = 100  # the opacity, of 255, of what the filter does not see


def receptive_field_scene() -> Scene:
    photo = shrink(resnet.crop(load_image("chelsea")), PHOTO_CELLS).round().astype(np.uint8)
    photos = []
    maps = []
    boxes = []
    arrows = []
    for poolings in range(1, MOST_POOLINGS + 1):
        step = 2**poolings  # pixels for each cell of the pooled map
        top, left = (pixel // step - FILTER // 2 for pixel in EYE)
        window = _square(f"pooled {poolings}", top, left, FILTER)
        field = _square(f"photo {poolings}", top * step, left * step, FILTER * step)
        title = f"sees {size([FILTER * step] * 2)} pixels"
        photos.append(_framed(title, _faded_outside(photo, field), field))
        maps.append(_map(PHOTO_CELLS // step, window))
        maps[-1].footer = [
            f"after {counted(poolings, 'pooling')}",
            f"a map of {size(maps[-1].shape)}",
        ]
        boxes.append(field)
        arrows.append(Arrow(field, window))
    caption = f"After each pooling, the same {bold('3×3 filter')} sees more of the photo."
    return Scene(
        [photos, maps],
        caption=caption,
        notes=[f"The photo has {size(photo.shape[:2])} pixels. Each pooling halves the map."],
        marks=boxes,
        start=(boxes[0].part, 0, 0),
        explain=lambda part, cell: Focus([], arrows=arrows),
        gap=16,
    )


def _square(part: str, top: int, left: int, side: int) -> Box:
    return Box(part, top, left, top + side - 1, left + side - 1)


def _map(cells: int, window: Box) -> Part:
    """An empty map, on which the filter's cells are filled."""
    filled = np.zeros((cells, cells))
    filled[window.top : window.bottom + 1, window.left : window.right + 1] = 0.8
    lines = rulings(cells, 0.5)
    return heat_map(window.part, "", filled, MAP_CELL * cells, 1, hue=palette.FOCUS, strokes=lines)


def _faded_outside(pixels: Array, seen: Box) -> Array:
    opacity = np.full(pixels.shape[:2], UNSEEN, np.uint8)
    opacity[seen.top : seen.bottom + 1, seen.left : seen.right + 1] = 255
    return np.dstack([pixels, opacity])


def _framed(title: str, pixels: Array, seen: Box) -> Part:
    """A picture with lines that cut the frame into the filter's nine cells."""
    xs = np.linspace(seen.left, seen.right + 1, FILTER + 1) / len(pixels)
    ys = np.linspace(seen.top, seen.bottom + 1, FILTER + 1) / len(pixels)
    strokes = []
    for index in range(1, FILTER):
        strokes.append(Stroke([(xs[index], ys[0]), (xs[index], ys[-1])], WHITE, 1))
        strokes.append(Stroke([(xs[0], ys[index]), (xs[-1], ys[index])], WHITE, 1))
    return picture(seen.part, title, pixels, SIDE, (0, 255), strokes=strokes)


def compare_receptive_fields() -> Widget:
    """Show the receptive field of a 3×3 filter after 1, 2 and 3 poolings."""
    return widget_for(App(list, receptive_field_scene))
