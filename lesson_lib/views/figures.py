"""Draw a scene with matplotlib: the still picture in a saved notebook, and files for slides."""

import io
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, FancyArrowPatch, FancyBboxPatch
from matplotlib.patches import Rectangle as Patch
from matplotlib.path import Path

from lesson_lib.core.arrays import Array
from lesson_lib.views import palette
from lesson_lib.views.layout import MARGIN, Layout, Rectangle
from lesson_lib.views.scene import SMALLEST_TEXT, Box, Focus, Part, Scene
from lesson_lib.views.text import bold, without_bold

DPI = 72  # so that a point is one of the scene's pixels
LINE, NOTICE, NARROWEST_CAPTION = 19, 26, 520
LETTER = 6.2  # the least room for one in a cell, as in web/cells.js
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
ROUTE = [Path.MOVETO, Path.LINETO, Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4, Path.LINETO]
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}

Fill = tuple[Array, tuple[float, float, float, float]]  # four corners, and a colour


def draw(
    scene: Scene, focus: Focus | None = None, caption_lines: int = 0, notice: str = ""
) -> Figure:
    """Draw the scene, with one focus lit and its sentences below, and any notice above."""
    layout, focus = Layout(scene), focus or Focus([])
    lines = caption(scene, focus)
    width = max(layout.width, NARROWEST_CAPTION if lines or caption_lines or notice else 1)
    height = layout.height + LINE * max(len(lines), caption_lines) + 4
    top = -NOTICE if notice else 0
    figure = Figure(figsize=(width / DPI, (height - top) / DPI), dpi=DPI)
    axes = figure.add_axes((0, 0, 1, 1))
    if notice:
        axes.add_artist(Patch((0, top), width, NOTICE, fc=palette.COUNT, alpha=0.25))
        _write(axes, MARGIN, top / 2, notice, 13)
    for name, part in scene.parts.items():
        _draw_part(axes, part, layout.frames[name])
    for mark in (*scene.marks, *focus.boxes):
        _draw_mark(axes, layout, mark)
    for points in filter(None, (layout.route(*arrow[:2]) for arrow in focus.arrows)):
        corners = len(points) - (points[-1] == points[-2])  # a line of no length has no direction
        path = Path(points[:corners], ROUTE[:corners])
        look: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 12, "lw": 1.6, "zorder": 4}
        axes.add_artist(FancyArrowPatch(path=path, color=palette.FOCUS, **look))
    for row, line in enumerate(lines):
        weight = "bold" if bold(line) in focus.lines else "normal"
        _write(axes, MARGIN, layout.height + LINE * (row + 0.5), line, 13, weight=weight)
    axes.set(xlim=(0, width), ylim=(height, top), aspect="auto")
    axes.set_axis_off()
    return figure


def to_png(figure: Figure, zoom: float = 1) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=figure.dpi * zoom, metadata={"Software": None})
    return file.getvalue()


def caption(scene: Scene, focus: Focus) -> list[str]:
    letters = int(max(Layout(scene).width, NARROWEST_CAPTION) / 7.4)
    lines = [scene.problem, *focus.lines, *scene.notes]
    return [piece for line in lines for piece in textwrap.wrap(without_bold(line), letters)]


def _draw_part(axes: Axes, part: Part, frame: Rectangle) -> None:
    _write(axes, frame.left, frame.top - 11, part.title, 12, weight="bold")
    corner, extent = np.array(frame[:2]), np.array([part.width, part.height])
    if part.image is not None:
        pixels = part.image[..., [0, 0, 0, 1]] if part.image.shape[2:] == (2,) else part.image
        edges = frame.left, frame.right, frame.bottom, frame.top
        axes.add_artist(Patch(frame[:2], *extent, fc=palette.NEUTRAL, alpha=0.09, zorder=-1))
        sampling = "nearest" if pixels.shape[1] <= part.width else None
        axes.imshow(pixels, "gray", vmin=0, vmax=255, extent=edges, interpolation=sampling)
    for points, hue, thickness, dashes in part.strokes:
        x, y = (corner + extent * points).T
        if thickness:
            axes.plot(x, y, color=hue, lw=thickness, dashes=np.divide(dashes, thickness).tolist())
        else:
            axes.fill(x, y, color=hue, alpha=0.15, lw=0)
    for place, text, align in part.labels:
        x, y = corner + extent * place
        _write(axes, x, y, text, 12, ha=ALIGNMENTS[align])
    if part.texts:
        _draw_cells(axes, part, frame)


def _draw_cells(axes: Axes, part: Part, frame: Rectangle) -> None:
    wide, tall = part.cell
    fills: list[Fill] = []
    for position, (text, level) in enumerate(zip(part.texts, part.levels, strict=True)):
        row, col = divmod(position, part.shape[1])
        x, y = frame.left + col * wide, frame.top + row * tall
        fills += _fills(part, level, x, y)
        if kind := part.hatched.get(position):
            hatch = "///" if kind == "padding" else ".."
            axes.add_artist(Patch((x, y), wide, tall, fill=False, hatch=hatch, ec="0.8", lw=0))
        if part.style in ("code", "text", "bar"):
            family = "monospace" if part.style == "code" else "sans-serif"
            _write(axes, x + 6, y + tall / 2, text, 12, family=family)
        elif text:
            text = "…" if len(text) * LETTER > wide else text
            points = SMALLEST_TEXT if kind else part.font
            faint = "0.42" if kind or text == "0" else palette.INK
            _write(axes, x + wide / 2, y + tall / 2, text, points, ha="center", color=faint)
    corners, colours = zip(*fills, strict=True)
    axes.add_collection(PolyCollection(corners, facecolors=colours, lw=0, zorder=0))


def _fills(part: Part, level: float, x: float, y: float) -> tuple[Fill, Fill]:
    inset = 0 if part.style == "code" else 1
    x, y, wide, tall = x + inset, y + inset, part.cell[0] - 2 * inset, part.cell[1] - 2 * inset
    ground = SQUARE * (wide, tall) + (x, y), to_rgba(palette.NEUTRAL, 0.12)
    strength = abs(level)
    if part.style == "bar":
        wide, strength = wide * strength, 1
    elif part.style == "column":
        y, tall, strength = y + tall * (1 - strength), tall * strength, 1
    colour = to_rgba(palette.NEGATIVE if level < 0 else part.hue, strength * palette.STRONGEST)
    return ground, (SQUARE * (wide, tall) + (x, y), colour)


def _draw_mark(axes: Axes, layout: Layout, mark: Box) -> None:
    if not (outline := layout.outline(mark)):
        return
    x, y, wide, tall = *outline[:2], outline.right - outline.left, outline.bottom - outline.top
    if mark.style == "pale":
        return
    if mark.style == "winner":
        part = layout.parts[mark.part]
        look: dict[str, Any] = {"fill": False, "ec": palette.INK, "lw": 1.2}
        text = part.texts[part.position(mark.top, mark.left) or 0]
        if 0 < len(text) < 3:  # a cell that a step has yet to fill gets no ring
            axes.add_artist(Ellipse((x + wide / 2, y + tall / 2), wide - 3, tall - 3, **look))
        elif text:  # a circle would touch a long number
            corner, shape = (x + 1.5, y + 1.5), "round,pad=0,rounding_size=5"
            axes.add_artist(FancyBboxPatch(corner, wide - 3, tall - 3, shape, **look))
        return
    looks: dict[str, dict[str, Any]] = {
        "solid": {"fill": False, "ec": palette.FOCUS, "lw": 2.6},
        "dashed": {"fill": False, "ec": palette.FOCUS, "lw": 1.6, "ls": "--"},
        "cursor": {"fill": False, "ec": palette.INK, "lw": 1.2},
        "differs": {"fc": to_rgba(palette.COUNT, 0.45), "ec": palette.COUNT, "lw": 1.5},
    }
    axes.add_artist(Patch((x, y), wide, tall, **looks[mark.style]))
    if mark.style == "differs":
        axes.fill([x, x + 8, x], [y, y, y + 8], color=palette.INK, lw=0)


def _write(axes: Axes, x: float, y: float, text: str, points: float, **style: str) -> None:
    options = {"color": palette.INK, "va": "center_baseline"} | style
    axes.text(x, y, text, options, fontsize=points, parse_math=False)
