"""Where feature maps come from, and what pooling does to one of them and to a stack."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.experiments import resnet
from lesson_lib.experiments.stored_results import first_maps
from lesson_lib.files.images import load_image
from lesson_lib.views import palette
from lesson_lib.views.grids import grid
from lesson_lib.views.pictures import heat_map, picture, shrink
from lesson_lib.views.scene import Part, Scene, Stages
from lesson_lib.views.text import bold, size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import choice
from lesson_lib.widgets.shared.widget import Widget, widget_for
from lesson_lib.widgets.tour.pooling import pooled

VERTICAL = np.array([[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]])
FILTERS = {"vertical edges": VERTICAL, "horizontal edges": VERTICAL.T}
PHOTO_CELLS = 96
CHANNELS = [33, 62, 29, 63]  # four of ResNet's first maps that look different
SIDE = 176  # pixels on the screen, like the next two
CELL = 3
CARD_STEP = 20
SHADES = 15  # steps of opacity; more would only make the page larger


def filter_scene(feature: str) -> Scene:
    photo = shrink(resnet.crop(load_image("camera"))[..., 0], PHOTO_CELLS)
    edges = _feature_map(photo, FILTERS[feature])
    smaller = pooled(edges)
    scale = np.percentile(edges, 98)
    stages = [
        picture("photo", "photo", photo, SIDE, (0, 255), footer=[size(photo.shape)]),
        grid("filter", "filter", FILTERS[feature], cell=(28, 28), footer=["3×3", "dark to bright"]),
        heat_map("x", "feature map", edges, SIDE, scale, footer=[size(edges.shape)]),
        heat_map("y", "max pooled", smaller, SIDE / 2, scale, footer=[size(smaller.shape)]),
    ]
    stages[-1].highlighted = True
    caption = f"The filter finds {feature}. Pooling keeps them in a smaller map."
    note = "An edge from bright to dark gives a negative number, which the network changes to 0."
    return Scene([Stages(stages)], caption=caption, notes=[note])


def _feature_map(photo: Array, weights: Array) -> Array:
    """A convolution and a ReLU. The photo's border is repeated, or it would look like an edge."""
    filters = resnet.Filters(weights[np.newaxis, np.newaxis], np.zeros(1))
    padded = np.pad(photo, 1, mode="edge")
    return resnet.relu(resnet.convolve(padded[np.newaxis], filters))[0, 1:-1, 1:-1]


def channels_scene() -> Scene:
    maps = pooled(first_maps("chelsea")[CHANNELS])
    maps = maps / maps.max(axis=(1, 2), keepdims=True)
    once = pooled(maps)
    twice = pooled(once)
    stages = [
        _stack("x", "feature maps", maps),
        _stack("once", "pooled once", once),
        _stack("twice", "pooled twice", twice),
    ]
    caption = (
        f"Each map is one channel. The maps shrink, but there are still {bold(str(len(twice)))}."
    )
    return Scene([Stages(stages)], caption=caption)


def _stack(name: str, title: str, maps: Array) -> Part:
    """One picture of cards, far enough apart to be counted. Each has a hue of its own."""
    side = CELL * maps.shape[-1]
    reach = CARD_STEP * (len(maps) - 1)
    pixels = np.zeros((side + reach, side + reach, 4), np.uint8)
    for channel in reversed(range(len(maps))):
        top = reach - CARD_STEP * channel
        left = CARD_STEP * channel
        pixels[top : top + side, left : left + side] = _card(maps[channel], channel)
    footer = [f"{len(maps)} channels", f"each {size(maps.shape[1:])}"]
    cell = len(pixels), len(pixels)
    return Part(name, title, (1, 1), image=pixels, cell=cell, tiled=True, footer=footer)


def _card(plane: Array, channel: int) -> Array:
    """RGBA pixels for a map from 0 to 1, with a solid border."""
    opacity = np.round(plane * SHADES).repeat(CELL, axis=0).repeat(CELL, axis=1) * (255 / SHADES)
    opacity = np.pad(opacity[2:-2, 2:-2], 2, constant_values=255)
    colour = np.full((*opacity.shape, 3), palette.rgb(palette.WINDOWS[channel]))
    return np.dstack([colour, opacity])


def explore_filter() -> Widget:
    """Show a photo, a filter, its feature map, and that map after max pooling."""
    feature = choice("switch", "", list(FILTERS))
    return widget_for(App(lambda: [[feature]], lambda: filter_scene(feature.value)))


def explore_channels() -> Widget:
    """Show a stack of feature maps that becomes smaller, and keeps its depth."""
    return widget_for(App(list, channels_scene))
