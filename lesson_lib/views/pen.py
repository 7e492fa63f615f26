"""Shapes and text for matplotlib, in a scene's pixels. Many shapes become one quick artist."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path

from lesson_lib.core.arrays import Array
from lesson_lib.views import palette
from lesson_lib.views.layout import Rectangle
from lesson_lib.views.scene import Point

SHAPES_KEPT = 2048  # the frames of a GIF have almost the same ones
FAINT = "#667"
CORNER = [Path.LINETO, Path.CURVE3, Path.CURVE3]
ROUNDED = np.array([Path.MOVETO, *CORNER[1:], *CORNER * 3, Path.CLOSEPOLY], Path.code_type)


class Pen:
    """Collects shapes, which `finish` draws in the order that they came."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self._paths: list[Path] = []
        self._colours: list[tuple[float, float, float, float]] = []

    def wipe(self) -> None:
        axes = self.axes
        for artist in [*axes.collections, *axes.images, *axes.lines, *axes.patches, *axes.texts]:
            artist.remove()

    def fill(self, path: Path, colour: str, opacity: float = 1) -> None:
        self._paths.append(path)
        self._colours.append(to_rgba(colour, opacity))

    def fill_box(self, box: Rectangle, radius: float, colour: str, opacity: float = 1) -> None:
        self.fill(rounded(box, radius), colour, opacity)

    def disc(self, centre: Point, radius: float, colour: str) -> None:
        self.fill(Path.circle(centre, radius), colour)

    def digits(self, at: Point, text: str, size: float, colour: str, bold: bool = False) -> None:
        """Centred text as a shape, since a grid has too many numbers for an artist each."""
        if text.strip():
            self.fill(_placed(at, text, size, bold), colour)

    def write(self, at: Point, text: str, size: float, **style: Any) -> None:
        options = {"color": palette.INK, "va": "center_baseline", "zorder": 5} | style
        self.axes.text(*at, text, options, fontsize=size, parse_math=False)

    def finish(self, zorder: float) -> None:
        shapes = PathCollection(self._paths, facecolors=self._colours, lw=0, zorder=zorder)
        self.axes.add_collection(shapes, autolim=False)
        self._paths = []
        self._colours = []


@lru_cache(maxsize=SHAPES_KEPT)
def rounded(box: Rectangle, radius: float, flat_top: bool = False) -> Path:
    low = min(radius, box.width / 2, box.height if flat_top else box.height / 2)
    shape = _rounded_at_origin(box.width, box.height, 0 if flat_top else low, low)
    return Path(shape + box[:2], ROUNDED)


@lru_cache(maxsize=256)
def _rounded_at_origin(width: float, height: float, high: float, low: float) -> Array:
    """`high` and `low` are the radii of the upper and the lower corners."""
    top_left = [(0, high), (0, 0), (high, 0)]
    top_right = [(width - high, 0), (width, 0), (width, high)]
    bottom_right = [(width, height - low), (width, height), (width - low, height)]
    bottom_left = [(low, height), (0, height), (0, height - low)]
    return np.array([*top_left, *top_right, *bottom_right, *bottom_left, (0, high)])


@lru_cache(maxsize=SHAPES_KEPT)
def width_of(text: str, bold: bool = False) -> float:
    """In multiples of the font's size."""
    return text_to_path.get_text_width_height_descent(text, _font(bold), ismath=False)[0] / 100


@lru_cache(maxsize=SHAPES_KEPT)
def _placed(at: Point, text: str, size: float, bold: bool) -> Path:
    letters = _letters(text, bold)
    return Path(np.multiply(letters.vertices, size) + at, letters.codes)


@lru_cache(maxsize=SHAPES_KEPT)
def _letters(text: str, bold: bool) -> Path:
    """The outlines of a text of size 1, around its centre."""
    path = TextPath((0, 0), text.replace("$", r"\$"), prop=_font(bold))
    centre = width_of(text, bold) / 2, -0.36
    return Path(np.multiply(path.vertices, (0.01, -0.01)) - centre, path.codes)


def _font(bold: bool) -> FontProperties:
    return FontProperties(size=100, weight="bold" if bold else "normal")
