"""Parts made of pixels: photos, heat maps, and contact sheets of many channels."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.views import palette
from lesson_lib.views.grids import full_scale
from lesson_lib.views.scene import Part

SHARPNESS = 1.5  # pixels sent for each one on the screen
SHADES = 51  # steps of opacity; more would only make the files larger
THINNEST = 24  # a signal of one row stays visible
LARGEST_GROWTH = 1.5  # padding can make a result any number of times larger than its input
SHEET_SIDE = 256
SMALLEST_TILE = 8
LARGEST_TILE = 64
TILE_EDGE = (*palette.rgb(palette.NEUTRAL), 130)
EDGE = 14  # pixels of a map that can show behind another, even in a stack drawn at half size


def shrink(pixels: Array, longest: float) -> Array:
    """Average blocks of the first two axes together, until neither is longer than `longest`."""
    factor = longest / max(pixels.shape[:2])
    if factor >= 1:
        return pixels
    for axis, length in enumerate(pixels.shape[:2]):
        count = max(round(length * factor), 1)
        edges = np.arange(count + 1) * length // count
        sizes = np.diff(edges).reshape(-1, *[1] * (pixels.ndim - axis - 1))
        pixels = np.add.reduceat(pixels, edges[:-1], axis, np.float32) / sizes.astype(np.float32)
    return pixels


def to_scale(side: float, pooled: Shape, original: Shape) -> float:
    """The side at which to draw a pooled picture, if the original is drawn at `side`."""
    return side * min(max(pooled[:2]) / max(original[:2]), LARGEST_GROWTH)


def black_and_white(*arrays: Array) -> tuple[float, float]:
    """The values to draw as black and as white: 0 and 255 for a photo, or else the data's range."""
    if all(array.dtype == np.uint8 for array in arrays):
        return 0, 255
    low = min(float(array.min(initial=0, where=np.isfinite(array))) for array in arrays)
    high = max(float(array.max(initial=low, where=np.isfinite(array))) for array in arrays)
    return low, high if high > low else low + 1


@np.errstate(all="ignore")
def picture(
    name: str, title: str, values: Array, side: float, ends: tuple[float, float], **options: Any
) -> Part:
    """A grey or colour image, `side` pixels on its longer side. `ends` are black and white."""
    black, white = ends
    brightness = values if ends == (0, 255) else (values - black) / (white - black) * 255
    return _part(name, title, values, _bytes(_reduced(brightness, side)), side, options)


@np.errstate(all="ignore")
def heat_map(
    name: str, title: str, values: Array, side: float, scale: float = 0, **options: Any
) -> Part:
    """A feature map or a gradient, shaded as a grid would be: zero is the page's colour."""
    shades = np.nan_to_num(values / (scale or full_scale(values))).clip(-1, 1)
    strengths = _reduced(np.abs(shades), side)  # opposite signs must not cancel
    negative = _reduced(shades, side) < 0
    pixels = _shaded(strengths, negative, options.get("hue", palette.VALUE))
    return _part(name, title, values, pixels, side, options)


def map_stack(
    name: str, title: str, maps: Array, side: float, scale: float = 0, **options: Any
) -> Part:
    """A few (C, H, W) maps, one behind another, with the first in front."""
    parts = [heat_map(name, title, plane, side, scale, **options) for plane in maps]
    front, *behind = [part.image for part in parts if part.image is not None]
    pixels = np.concatenate([front, *(_edges_of(image, side) for image in behind)])
    return replace(parts[0], image=pixels, depth=len(maps))


def _edges_of(image: Array, side: float) -> Array:
    """Clear all but the top and right edges. The rest is hidden, and would only slow a download."""
    rows, cols = (math.ceil(length * min(EDGE / side, 1)) for length in image.shape[:2])
    edges = image.copy()
    edges[rows:, :-cols] = 0
    return edges


def with_dots(part: Part, gradient: Array, scale: float = 0) -> Part:
    """A close-up with a dot on each cell whose gradient is not zero. The picture fades behind."""
    sizes = np.nan_to_num(gradient / (scale or full_scale(gradient))).clip(-1, 1)
    visible = np.sign(sizes) * np.abs(sizes).clip(0.01).round(2)
    return replace(part, dots=visible.ravel().tolist())


def _shaded(strengths: Array, negative: Array, hue: str) -> Array:
    """RGBA pixels: the hue, or that of negative numbers, as opaque as each strength."""
    colours = np.array([[*palette.rgb(hue), 0], [*palette.rgb(palette.NEGATIVE), 0]], np.uint8)
    pixels = colours[negative.view(np.uint8)]
    pixels[..., 3] = _bytes(np.round(strengths * SHADES) * (255 / SHADES))
    return pixels


@np.errstate(all="ignore")
def contact_sheet(name: str, title: str, maps: Array, ends: Array, original: Shape) -> Part:
    """One tile for each of (C, H, W) maps, in reading order. `ends` is (C, 2): each one's range.

    The tiles are to scale with those of maps whose shape is `original`.
    """
    across = math.ceil(math.sqrt(len(maps)))
    down = math.ceil(len(maps) / across)
    full = min(SHEET_SIDE // across, LARGEST_TILE)
    side = max(round(to_scale(full, maps.shape[1:], original)), SMALLEST_TILE)
    shades = shrink(maps.transpose(1, 2, 0), 2 * side) / np.abs(ends).max(axis=1)
    tall, wide = (max(2 * side * length // max(maps.shape[1:]), 8) for length in maps.shape[1:])
    rows = np.arange(tall) * shades.shape[0] // tall
    cols = np.arange(wide) * shades.shape[1] // wide
    shades = np.nan_to_num(shades[rows][:, cols].transpose(2, 0, 1)).clip(-1, 1)
    tiles = np.zeros((down * across, tall + 6, wide + 6, 4), np.uint8)
    tiles[: len(maps), 2:-2, 2:-2] = TILE_EDGE
    tiles[: len(maps), 3:-3, 3:-3] = _shaded(np.abs(shades), shades < 0, palette.VALUE)
    pixels = np.concatenate(np.concatenate(tiles.reshape(down, across, *tiles.shape[1:]), 1), 1)
    cell = wide / 2 + 3, tall / 2 + 3
    return Part(name, title, (down, across), image=pixels, cell=cell, pickable=True, tiled=True)


def _reduced(values: Array, side: float) -> Array:
    """Shrink by a whole factor where that is sharp enough, since halving needs no resampling."""
    longest = max(values.shape[:2])
    return shrink(values, longest / max(round(longest / (SHARPNESS * side)), 1))


def _bytes(brightness: Array) -> Array:
    if brightness.dtype == np.uint8:
        return brightness
    return np.nan_to_num(brightness.clip(0, 255)).round().astype(np.uint8)


def _part(
    name: str, title: str, values: Array, pixels: Array, side: float, options: dict[str, Any]
) -> Part:
    height, width = values.shape[:2]
    pixel = side / max(height, width)
    cell = max(pixel, THINNEST / width), max(pixel, THINNEST / height)
    return Part(name, title, (height, width), image=pixels, cell=cell, **options)
