"""Draw a scene with matplotlib: the still picture in a saved notebook, and files for slides."""

import io
import textwrap
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from lesson_lib.views import palette
from lesson_lib.views.figure_arrows import draw_arrows
from lesson_lib.views.figure_parts import draw_part
from lesson_lib.views.layout import MARGIN, Layout, Rectangle
from lesson_lib.views.pen import FAINT, Pen, rounded, width_of
from lesson_lib.views.routes import routes
from lesson_lib.views.scene import Box, Focus, Scene
from lesson_lib.views.text import BOLD, without_bold

DPI = 72  # so that a point is one of the scene's pixels
LARGE = 19  # a size of text
SMALL = 12.5  # a size of text
LEADING = 1.55  # a line's height, in multiples of its text's size
NOTICE_HEIGHT = 26
NARROWEST_CAPTION = 440
TITLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "faint": {"color": FAINT},
    "heading": {"weight": "bold"},
    "accent": {"weight": "bold", "color": palette.VALUE},
}


class Line(NamedTuple):
    text: str
    size: float


def draw(
    scene: Scene,
    focus: Focus | None = None,
    caption_height: float = 0,
    notice: str = "",
    travelled: float | None = None,
    figure: Figure | None = None,
) -> Figure:
    """Draw the scene, with one focus lit and its caption below, and any notice above.

    `travelled` is how far the chips are along their paths, from 0 to 1. Without it they rest.
    A `figure` from `blank_figure` is wiped and used again, which is quicker than making one.
    """
    layout = Layout(scene)
    focus = focus or Focus([])
    lines = caption(scene, focus, layout)
    width = max(layout.width, NARROWEST_CAPTION if lines or caption_height or notice else 1)
    bottom = layout.height + max(height_of(lines), caption_height)
    top = -NOTICE_HEIGHT if notice else 0
    figure = figure or blank_figure()
    figure.set_size_inches(width / DPI, (bottom - top) / DPI)
    pen = Pen(figure.axes[0])
    pen.wipe()
    if notice:
        pen.fill_box(Rectangle(-width / 2, top, width, NOTICE_HEIGHT), 0, palette.COUNT, 0.25)
        pen.write((0, top / 2), notice, 12, ha="center")
    _draw_page(pen, layout)
    pen.finish(zorder=-1)
    boxes = [*scene.marks, *focus.boxes]
    for name, part in scene.parts.items():
        draw_part(pen, part, layout.frames[name], boxes)
    pen.finish(zorder=2)
    for box in boxes:
        _draw_frame(pen, layout, box)
    draw_arrows(pen, layout, routes(layout, focus.arrows), travelled)
    pen.finish(zorder=6)
    _draw_caption(
        pen, lines, layout.height - 6, focus.boxes[0].hue if focus.boxes else palette.FOCUS
    )
    pen.axes.set(xlim=(-width / 2, width / 2), ylim=(bottom, top), aspect="auto")
    return figure


def blank_figure() -> Figure:
    figure = Figure(dpi=DPI)
    figure.add_axes((0, 0, 1, 1)).set_axis_off()
    return figure


def to_png(figure: Figure, zoom: float = 1) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=figure.dpi * zoom, metadata={"Software": None})
    return file.getvalue()


def caption(scene: Scene, focus: Focus, layout: Layout) -> list[Line]:
    """The lines below the picture, broken to its width."""
    room = max(layout.width, NARROWEST_CAPTION) - 2 * MARGIN
    large, *others = focus.lines or [scene.caption]
    small = without_bold("\n".join([*others, scene.problem, *scene.notes])).splitlines()
    lines = []
    for text, size in (large, LARGE), *((line, SMALL) for line in small):
        plain_width = size * width_of(without_bold(text))
        letters = len(text) if plain_width < 0.94 * room else int(room / (0.58 * size))
        inside_bold = False
        for piece in textwrap.wrap(text, max(letters, 1)):
            lines.append(Line(BOLD + piece if inside_bold else piece, size))
            inside_bold = lines[-1].text.count(BOLD) % 2 == 1
    return lines


def height_of(lines: list[Line]) -> float:
    return sum(LEADING * line.size for line in lines)


def _draw_caption(pen: Pen, lines: list[Line], top: float, hue: str) -> None:
    for text, size in lines:
        baseline = top + 1.1 * size
        top += LEADING * size
        pieces = [(piece, index % 2 == 1) for index, piece in enumerate(text.split(BOLD))]
        x = -size * sum(width_of(*piece) for piece in pieces) / 2
        for piece, bold in pieces:
            plain = {"color": palette.INK if size == LARGE else FAINT}
            style = {"color": hue, "weight": "bold"} if bold else plain
            pen.write((x, baseline), piece, size, va="baseline", **style)
            x += size * width_of(piece, bold)


def _draw_page(pen: Pen, layout: Layout) -> None:
    for panel in layout.panels:
        pen.fill_box(panel, 12, palette.VALUE, 0.09)
    for place, backward in layout.pointers:
        pen.digits(place, "←" if backward else "→", 15, FAINT)
    for place, (text, style) in layout.texts:
        pen.write(place, text, 12 if style == "faint" else 13, ha="center", **TITLES[style])


def _draw_frame(pen: Pen, layout: Layout, box: Box) -> None:
    looks: dict[str, dict[str, Any]] = {
        "solid": {"ec": box.hue, "lw": 2.6},
        "dashed": {"ec": box.hue, "lw": 1.6, "ls": "--"},
        "cursor": {"ec": palette.INK, "lw": 1.4},
    }
    if not (outline := layout.outline(box)):
        return
    if box.style in looks:
        radius = min(0.25 * min(layout.parts[box.part].cell) + 1, 10)
        frame = PathPatch(rounded(outline, radius), fill=False, zorder=4, **looks[box.style])
        pen.axes.add_artist(frame)
    if box.style == "differs":
        x, y = outline.right - 2, outline.top + 2
        side = min(0.27 * outline.height, 13)
        pen.fill(Path([(x, y), (x, y + side), (x - side, y)]), palette.INK)
