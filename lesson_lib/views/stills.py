"""Pictures with no controls: charts, grids, images, tables and the library's own source."""

import html
import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.phrases import number
from lesson_lib.views.encode import first_message, to_text
from lesson_lib.views.grids import full_scale, grid
from lesson_lib.views.line_chart import chart_scene
from lesson_lib.views.pictures import black_and_white, heat_map, picture
from lesson_lib.views.scene import Part, Scene
from lesson_lib.views.text import size

MOST_PARTS = 64
LONGEST_GRID, MOST_NUMBERS = 32, 1500  # past either, grids become heat maps


@dataclass(repr=False)
class Still:
    """What a notebook shows, with a plain text that holds its numbers for nbval to compare."""

    text: str
    rich: dict[str, Any] = field(default_factory=dict)
    scene: Scene | None = None

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        if self.scene is None:
            return self.rich | {"text/plain": self.text}, {}
        from lesson_lib.views.canvas import Canvas, output_of  # only a notebook needs widgets

        # A page cannot train networks to redraw their curves, so it lays out this copy for a phone.
        notes = {"chart": first_message(self.scene)} if "chart" in self.scene.parts else {}
        return output_of(Canvas(self.scene, bare=True), self.scene, self.text, **notes)


def show_grids(grids: Mapping[str, ArrayLike]) -> Still:
    """Draw small arrays side by side, each under its title. More than 2 axes give several grids.

    >>> show_grids({"x": [[1, -2], [0.5, 4]]})
    x
        1   −2
      0.5    4
    """
    planes = _planes(grids)
    scale, crowded = full_scale(*planes.values()), sum(map(np.size, planes.values())) > MOST_NUMBERS
    parts = [
        heat_map(title, f"{title} · {size(plane.shape)}", plane, 200, scale)
        if crowded or max(plane.shape) > LONGEST_GRID
        else grid(title, title, plane, scale)
        for title, plane in planes.items()
    ]
    return _still(parts, gap=32)


def show_images(images: Mapping[str, ArrayLike]) -> Still:
    """Draw (H, W) or (H, W, 3) images, with pixels from 0 to 255, side by side at one size."""
    _check_count(len(images))
    parts = []
    for title, image in images.items():
        pixels = as_numbers(image, title)
        if pixels.shape[2:] not in ((), (3,), (4,)) or pixels.ndim < 2 or not pixels.size:
            raise ValueError(f"{title} has shape {pixels.shape}. Use (H, W), or (H, W, 3).")
        parts.append(picture(title, title, pixels, _side(len(images)), (0, 255)))
    return _still(parts, gap=14)


def show_maps(maps: Mapping[str, ArrayLike]) -> Still:
    """Draw feature maps side by side, each from black at 0, or lower, to white at its peak."""
    planes = _planes(maps)
    side = _side(len(planes))
    parts = [
        picture(t, t, plane, side, black_and_white(plane * 1.0)) for t, plane in planes.items()
    ]
    return _still(parts, gap=14)


def show_curves(
    x: ArrayLike, curves: Mapping[str, ArrayLike], xlabel: str, ylabel: str, log_x: bool = False
) -> Still:
    """Plot each named curve against x."""
    x, ys = as_numbers(x, "x"), {name: as_numbers(y, name) for name, y in curves.items()}
    _check_count(len(ys))
    for name, y in ys.items():
        if y.shape != x.shape or y.ndim != 1 or not y.size:
            raise ValueError(f"{name} has shape {y.shape}, and x {x.shape}. Give one y for each x.")
    lines = [f"{name}: {_course_of(y)}" for name, y in ys.items()]
    scene = chart_scene(x, {str(name): y for name, y in ys.items()}, xlabel, ylabel, log_x=log_x)
    return Still("\n".join([f"{ylabel} against {xlabel}", *lines]), scene=scene)


def _course_of(y: Array) -> str:
    """A curve's ends, and its extremes if they are elsewhere."""
    first, last, lowest, highest = map(number, (y.item(0), y.item(-1), y.min(), y.max()))
    extremes = (
        "" if {lowest, highest} <= {first, last, "NaN"} else f", between {lowest} and {highest}"
    )
    return f"from {first} to {last}{extremes}"


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Still:
    """Lay rows out under a header. Floats are rounded to three digits."""
    table = [
        [number(v) if isinstance(v, float | np.floating) else str(v) for v in row]
        for row in (header, *rows)
    ]
    cell = '<{0} style="text-align: left">{1}</{0}>'.format
    body = "".join(
        f"<tr>{''.join(cell('td' if index else 'th', _as_html(text)) for text in row)}</tr>"
        for index, row in enumerate(table)
    )
    return Still("\n".join(map(" | ".join, table)), {"text/html": f"<table>{body}</table>"})


def show_source(*functions: Callable[..., Any]) -> Still:
    """Show functions or classes, highlighted, as they stand in the installed library."""
    sources = [inspect.getsource(getattr(function, "py_func", function)) for function in functions]
    code = "\n\n".join(inspect.cleandoc("\n" + source) + "\n" for source in sources)
    fence = "`" + max(["``", *re.findall("`+", code)], key=len)
    return Still(code, {"text/markdown": f"{fence}python\n{code}{fence}"})


def _as_html(text: str) -> str:
    return html.escape(text).replace("$", "<span>$</span>")  # MathJax pairs no signs across tags


def _planes(arrays: Mapping[str, ArrayLike]) -> dict[str, Array]:
    """Split each array into planes of 2 axes, titled by their index."""
    stacks = {str(title): np.atleast_2d(as_numbers(a, str(title))) for title, a in arrays.items()}
    _check_count(sum(math.prod(stack.shape[:-2]) for stack in stacks.values()))
    if empty := [title for title, stack in stacks.items() if not stack.size]:
        raise ValueError(f"{empty[0]} is empty. Give it at least one cell.")
    return {
        title + (f"[{','.join(map(str, index))}]" if index else ""): stack[index]
        for title, stack in stacks.items()
        for index in np.ndindex(stack.shape[:-2])
    }


def _check_count(count: int) -> None:
    if not 0 < count <= MOST_PARTS:
        raise ValueError(f"that is {count:,} things to draw. Pass from 1 to {MOST_PARTS}.")


def _side(count: int) -> int:
    return min(280, max(584 // count - 14, 96))  # a row that fits a small laptop


def _still(parts: list[Part], gap: float) -> Still:
    scene = Scene([parts], gap=gap)
    return Still(to_text(scene), scene=scene)
