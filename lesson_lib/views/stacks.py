"""Feature maps drawn one behind another, to show their channels, height and width."""

from collections.abc import Mapping

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.layouts import looks_like_photo
from lesson_lib.phrases import counted
from lesson_lib.views.pictures import map_stack
from lesson_lib.views.scene import Scene
from lesson_lib.views.stills import Still, still_of
from lesson_lib.views.text import size

SIDE = 168  # of the largest map, in pixels
MOST_CHANNELS = 8


def show_stacks(stacks: Mapping[str, Array]) -> Still:
    """Draw (C, H, W) arrays side by side, at one scale, each with its first channel in front."""
    stacks = {title: _channels_first(title, maps) for title, maps in stacks.items()}
    longest = max(max(maps.shape[1:]) for maps in stacks.values())
    parts = []
    for title, maps in stacks.items():
        side = SIDE * max(maps.shape[1:]) / longest
        footer = [counted(len(maps), "channel"), f"each {size(maps.shape[1:])}"]
        parts.append(map_stack(title, title, maps, side, footer=footer))
    return still_of(Scene([parts], gap=14))


def _channels_first(title: str, maps: Array) -> Array:
    if maps.ndim == 3 and looks_like_photo(maps.shape):
        return np.moveaxis(maps, -1, 0)
    if maps.ndim != 3 or len(maps) > MOST_CHANNELS:
        raise ValueError(f"{title} is {size(maps.shape)}. Use (C, H, W), C ≤ {MOST_CHANNELS}.")
    return maps
