"""Where feature maps come from, and what pooling does to one of them and to a stack."""

from dataclasses import replace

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
SIDE = 176  # pixels on the screen


def filter_scene(feature: str) -> Scene:
    photo = shrink(resnet.crop(load_image("camera"))[..., 0], PHOTO_CELLS)
    edges = _feature_map(photo, FILTERS[feature])
    smaller = pooled(edges)
    scale = np.percentile(edges, 98)
    stages = [
        picture("photo", "photo", photo, SIDE, (0, 255), footer=[size(photo.shape)]),
        grid("filter", "filter", FILTERS[feature], cell=(28, 28), footer=["3×3"]),
        heat_map("x", "feature map", edges, SIDE, scale, footer=[size(edges.shape)]),
        heat_map("y", "max pooled", smaller, SIDE / 2, scale, footer=[size(smaller.shape)]),
    ]
    stages[-1].highlighted = True
    caption = f"The filter finds {bold(feature)}. Pooling keeps them in a smaller map."
    return Scene([Stages(stages)], caption=caption)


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
        _stack("x", "feature maps", maps, SIDE),
        _stack("once", "pooled once", once, SIDE / 2),
        _stack("twice", "pooled twice", twice, SIDE / 4),
    ]
    caption = f"Each map becomes smaller. There are still {bold(f'{len(twice)} channels')}."
    return Scene([Stages(stages)], caption=caption)


def _stack(name: str, title: str, maps: Array, side: float) -> Part:
    """Each channel has a hue of its own, so that it can be followed."""
    cards = [
        heat_map(name, title, plane, side, 1, hue=hue)
        for plane, hue in zip(maps, palette.WINDOWS, strict=True)
    ]
    pixels = np.concatenate([card.image for card in cards if card.image is not None])
    footer = [f"{len(maps)} channels", f"{size(maps.shape[1:])} cells each"]
    return replace(cards[0], image=pixels, depth=len(maps), footer=footer)


def explore_filter() -> Widget:
    """Show a photo, a filter, its feature map, and that map after max pooling."""
    feature = choice("switch", "", list(FILTERS))
    return widget_for(App(lambda: [[feature]], lambda: filter_scene(feature.value)))


def explore_channels() -> Widget:
    """Show a stack of feature maps that becomes smaller, and keeps its depth."""
    return widget_for(App(list, channels_scene))
