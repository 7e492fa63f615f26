"""A scene as a file for slides."""

import io
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from PIL import Image

from lesson_lib.files.safe_write import write_whole
from lesson_lib.views.figures import DPI, caption, draw, to_png
from lesson_lib.views.scene import Focus, Scene, Spot, box, merge

MOST_FRAMES = 300

Frame = tuple[Scene, Focus]


def save(
    scene: Scene,
    path: Path,
    lit: Spot | None = None,
    step: int | None = None,
    scenes: Callable[[], list[Scene]] | None = None,
) -> None:
    """Write a PNG or SVG of one step or with one cell lit, or a GIF of the steps or `scenes`."""
    kind, file = path.suffix.lower(), io.BytesIO()
    if kind not in (".png", ".svg", ".gif"):
        raise ValueError(f"cannot save {path.name!r}. End the name with .png, .svg or .gif.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {str(path.parent)!r}. Make it first.")
    if kind == ".gif":
        frames = [(one, Focus([])) for one in scenes()] if scenes else _animation(scene)
        tallest = max(len(caption(*frame)) for frame in frames)
        pictures = [Image.open(io.BytesIO(to_png(draw(*frame, tallest), 1.5))) for frame in frames]
        size = max(one.width for one in pictures), max(one.height for one in pictures)
        first, *rest = (_paletted(picture, size) for picture in pictures)
        first.save(file, "GIF", save_all=True, append_images=rest, duration=800, loop=0)
    else:
        steps = scene.steps()[: step + 1] if scene.steps and step is not None else ()
        frame = _after(scene, steps) if steps else (scene, _lit(scene, lit))
        draw(*frame).savefig(file, format=kind[1:], dpi=3 * DPI)
    write_whole(path, file.getvalue())


def _lit(scene: Scene, spot: Spot | None) -> Focus:
    if spot and scene.shows(spot):
        return merge(scene.focus_at(spot), Focus([], [box(spot[0], spot[1:], style="cursor")]))
    return scene.focus_at(scene.start) if scene.start else Focus([])


def _animation(scene: Scene) -> list[Frame]:
    if scene.steps is None:
        raise ValueError(
            "this picture has no steps to play, so it makes no GIF. Save a .png or .svg."
        )
    if len(steps := scene.steps()) > MOST_FRAMES:
        raise ValueError(
            f"this view has {len(steps)} steps, and a GIF takes {MOST_FRAMES}. "
            "Save a .png, or use a smaller input."
        )
    return [_after(scene, steps[: count + 1]) for count in range(len(steps))]


def _after(scene: Scene, steps: Sequence[Focus]) -> Frame:
    """The picture as these steps leave it. The notes are about the finished one, so they go."""
    frame = replace(scene, rows=deepcopy(scene.rows), notes=())
    parts = frame.parts
    for name, row, col, text, level, _ in (change for step in steps for change in step.changes):
        if (position := parts[name].position(row, col)) is not None:
            parts[name].texts[position], parts[name].levels[position] = text, level
    return frame, steps[-1]


def _paletted(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Left to itself, Pillow picks a coarse palette, in which an empty cell is white."""
    page = Image.new("RGB", size, "white")
    page.paste(picture)
    return page.quantize()
