"""A scene as a file for slides."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import GifImagePlugin, Image, ImageChops

from lesson_lib.files.safe_write import write_whole
from lesson_lib.views.figures import DPI, blank_figure, caption, draw, height_of
from lesson_lib.views.layout import Layout
from lesson_lib.views.scene import Change, Focus, Scene, Spot, box, merge

MOST_STEPS = 300
FEW_STEPS = 9  # with no more than these, a GIF also shows each value on its way
TRAVEL = (0.1, 0.25, 0.4, 0.5, 0.65, 0.8, 0.95)  # how far along its path, in each frame
STEP_MILLISECONDS = 1000
TRAVEL_MILLISECONDS = 110
GIF_ZOOM = 2
LARGEST_GIF = (1500, 900)
UNCHANGED = 255  # the transparent colour of a GIF's palette


class Frame(NamedTuple):
    scene: Scene
    focus: Focus
    travelled: float | None = None


def save(
    scene: Scene,
    path: Path,
    lit: Spot | None = None,
    step: int | None = None,
    scenes: Callable[[], list[Scene]] | None = None,
) -> None:
    """Write a PNG or SVG of one step or with one cell lit, or a GIF of the steps or `scenes`."""
    kind = path.suffix.lower()
    if kind not in (".png", ".svg", ".gif"):
        raise ValueError(f"cannot save {path.name!r}. End the name with .png, .svg or .gif.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {str(path.parent)!r}. Make it first.")
    if kind == ".gif":
        write_whole(path, _gif_of_scenes(scenes()) if scenes else _gif_of_steps(scene))
        return
    focus = _lit(scene, lit)
    if scene.steps and step is not None:
        steps = scene.steps()[: step + 1]
        scene = _unfinished(scene)
        focus = steps[-1]
        _apply(scene, [change for one in steps for change in one.changes])
    file = io.BytesIO()
    draw(scene, focus).savefig(file, format=kind[1:], dpi=3 * DPI)
    write_whole(path, file.getvalue())


def animation(scene: Scene, steps: Sequence[Focus]) -> Iterator[Frame]:
    """The frames of these steps. They share one scene, which changes as they are taken."""
    scene = _unfinished(scene)
    for step in steps:
        if len(steps) <= FEW_STEPS and any(arrow.text for arrow in step.arrows):
            _apply(scene, _before_arrival(step))
            for travelled in TRAVEL:
                yield Frame(scene, step, travelled)
        _apply(scene, step.changes)
        yield Frame(scene, step)


def _lit(scene: Scene, spot: Spot | None) -> Focus:
    if spot and scene.shows(spot):
        return merge(scene.focus_at(spot), Focus([], [box(spot[0], spot[1:], style="cursor")]))
    return scene.focus_at(scene.start) if scene.start else Focus([])


def _unfinished(scene: Scene) -> Scene:
    """A copy for steps to change. The notes are about the finished picture, so they go."""
    return replace(scene, rows=deepcopy(scene.rows), notes=())


def _apply(scene: Scene, changes: Iterable[Change]) -> None:
    parts = scene.parts
    for change in changes:
        part = parts.get(change.part)
        if part is None or (position := part.position(change.row, change.col)) is None:
            continue
        part.texts[position] = change.text
        part.levels[position] = change.level
        if part.hues:
            part.hues[position] = change.hue


def _before_arrival(step: Focus) -> list[Change]:
    """A step's changes, except the last one of each cell that a chip is travelling to."""
    last = {change[:3]: index for index, change in enumerate(step.changes)}
    targets = [arrow.target for arrow in step.arrows if arrow.text]
    waiting = {index for spot, index in last.items() if any(one.holds(spot) for one in targets)}
    return [change for index, change in enumerate(step.changes) if index not in waiting]


def _gif_of_steps(scene: Scene) -> bytes:
    if scene.steps is None:
        raise ValueError(
            "this picture has no steps to play, so it makes no GIF. Save a .png or .svg."
        )
    if len(steps := scene.steps()) > MOST_STEPS:
        raise ValueError(
            f"this view has {len(steps)} steps, and a GIF takes {MOST_STEPS}. "
            "Save a .png, or use a smaller input."
        )
    plain = replace(scene, notes=())
    layout = Layout(scene)
    tallest = max(height_of(caption(plain, step, layout)) for step in steps)
    return _gif(animation(scene, steps), tallest, layout)


def _gif_of_scenes(scenes: list[Scene]) -> bytes:
    frames = [Frame(scene, _lit(scene, None)) for scene in scenes]
    layouts = [Layout(scene) for scene in scenes]
    captions = map(caption, scenes, (frame.focus for frame in frames), layouts)
    return _gif(frames, max(map(height_of, captions)), layouts[0])


def _gif(frames: Iterable[Frame], caption_height: float, first: Layout) -> bytes:
    """Write each frame as it is drawn, and only the pixels that have changed.

    Pillow's `save` would hold every frame in memory until the end.
    """
    fitting = min(LARGEST_GIF[0] / first.width, LARGEST_GIF[1] / first.height)
    figure = blank_figure()
    figure.set_dpi(DPI * min(max(fitting, 1), GIF_ZOOM))
    file = io.BytesIO()
    previous = None
    for scene, focus, travelled in frames:
        picture = _pixels(draw(scene, focus, caption_height, travelled=travelled, figure=figure))
        if previous is None:
            piece = picture.quantize(UNCHANGED)
            corner = (0, 0)
            file.writelines(GifImagePlugin.getheader(piece.copy(), info={"loop": 0})[0])
        else:
            picture = _on_page(picture, previous.size)
            piece, corner = _changes(previous, picture)
        duration = STEP_MILLISECONDS if travelled is None else TRAVEL_MILLISECONDS
        options = {"duration": duration, "transparency": UNCHANGED, "include_color_table": True}
        file.writelines(GifImagePlugin.getdata(piece, corner, **options))
        previous = picture
    return file.getvalue() + b";"  # which ends a GIF


def _changes(before: Image.Image, after: Image.Image) -> tuple[Image.Image, tuple[int, int]]:
    """The piece of `after` that differs, transparent where it does not, and its top left corner."""
    left, top, right, bottom = ImageChops.difference(before, after).getbbox() or (0, 0, 1, 1)
    old, new = (np.asarray(one)[top:bottom, left:right] for one in (before, after))
    differs = old != new
    changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
    places = np.full(changed.shape, UNCHANGED, np.uint8)
    colours: list[int] = []
    if changed.any():
        reduced = Image.fromarray(new[changed][np.newaxis]).quantize(UNCHANGED)
        places[changed] = np.asarray(reduced)[0]
        colours = reduced.getpalette() or []
    piece = Image.fromarray(places)
    piece.putpalette(bytes(colours).ljust(3 * 256, b"\0"))
    return piece, (left, top)


def _pixels(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGB", size, pixels, "raw", "RGBX")


def _on_page(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    if picture.size == size:
        return picture
    page = Image.new("RGB", size, "white")
    picture.thumbnail(size)
    page.paste(picture, ((size[0] - picture.width) // 2, 0))
    return page
