"""Pictures with no controls: charts, grids, images, tables and the library's own source."""

import html
import inspect
import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.layouts import looks_like_photo
from lesson_lib.core.spec import PoolSpec
from lesson_lib.phrases import number
from lesson_lib.views.column_matrix import ColumnMatrix
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.encode import first_message, to_text
from lesson_lib.views.excerpt import Excerpt, all_of
from lesson_lib.views.grids import full_scale, grid
from lesson_lib.views.line_chart import chart_scene
from lesson_lib.views.pictures import black_and_white, heat_map, picture
from lesson_lib.views.scene import Part, Scene
from lesson_lib.views.text import size
from lesson_lib.views.tints import tint_inputs, tint_outputs

MOST_PARTS = 64
LONGEST_GRID = 32  # past this or the next, grids become heat maps
MOST_NUMBERS = 1500


@dataclass(repr=False)
class Still:
    """What a notebook shows, with a plain text that holds its numbers for nbval to compare."""

    text: str
    rich: dict[str, str] = field(default_factory=dict)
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


def still_of(scene: Scene) -> Still:
    return Still(to_text(scene), scene=scene)


def show_grids(
    grids: Mapping[str, ArrayLike],
    colour_by: tuple[ArrayLike, PoolSpec] | None = None,
    matrices: Collection[str] = (),
) -> Still:
    """Draw small arrays side by side, each under its title. More than 2 axes give several grids.

    With `colour_by=(x, spec)`, grids with the shape of x or y get the colours of those windows.
    `matrices` has the titles of those that are column matrices instead, with a row for each window.

    >>> show_grids({"x": [[1, -2], [0.5, 4]]})
    x
        1   −2
      0.5    4
    """
    planes = _planes(grids)
    scale = full_scale(*planes.values())
    crowded = sum(plane.size for plane in planes.values()) > MOST_NUMBERS
    parts = []
    for title, plane in planes.items():
        if crowded or max(plane.shape) > LONGEST_GRID:
            parts.append(heat_map(title, f"{title}, {size(plane.shape)}", plane, 200, scale))
        else:
            parts.append(grid(title, title, plane, scale))
    if colour_by:
        parts = _coloured(parts, *colour_by, matrices)
    return still_of(Scene([parts], gap=32))


def _coloured(
    parts: list[Part], x: ArrayLike, spec: PoolSpec, matrices: Collection[str]
) -> list[Part]:
    x = as_numbers(x, "x")
    if x.ndim != 2:
        raise ValueError(f"the x in colour_by has shape {x.shape}. Give one plane, with 2 axes.")
    if unknown := set(matrices) - {part.name for part in parts}:
        raise ValueError(f"matrices names “{min(unknown)}”, but no grid has that title.")
    shown = all_of(x, spec)
    return [
        _in_row_colours(part, shown) if part.name in matrices else _in_window_colours(part, shown)
        for part in parts
    ]


def _in_row_colours(part: Part, shown: Excerpt) -> Part:
    matrix = ColumnMatrix(Diagram(shown)).values(part.name, part.title)
    if part.shape != matrix.shape:
        raise ValueError(
            f"{part.title} is {size(part.shape)}, but the column matrix is {size(matrix.shape)}."
        )
    return replace(part, hues=matrix.hues, levels=matrix.levels, hatched=matrix.hatched)


def _in_window_colours(part: Part, shown: Excerpt) -> Part:
    if part.shape == shown.x.shape:
        return tint_inputs(part, shown, winners=True)
    if part.shape == shown.y.shape:
        return tint_outputs(part, shown)
    return part


def show_images(images: Mapping[str, ArrayLike]) -> Still:
    """Draw (H, W) or (H, W, 3) images, with pixels from 0 to 255, side by side at one size."""
    _check_count(len(images))
    parts = []
    for title, image in images.items():
        pixels = as_numbers(image, title)
        if pixels.shape[2:] not in ((), (3,), (4,)) or pixels.ndim < 2 or not pixels.size:
            raise ValueError(f"{title} has shape {pixels.shape}. Use (H, W), or (H, W, 3).")
        parts.append(picture(title, title, pixels, _side(len(images)), (0, 255)))
    return still_of(Scene([parts], gap=14))


def show_maps(maps: Mapping[str, ArrayLike]) -> Still:
    """Draw feature maps side by side. Zero has no colour, and each map has a scale of its own.

    A colour photo among them is drawn as a photo.
    """
    pictures = _planes(maps, keep_photos=True)
    side = _side(len(pictures))
    parts = []
    for title, values in pictures.items():
        if values.ndim == 3:
            parts.append(picture(title, title, values, side, black_and_white(values)))
        else:
            parts.append(heat_map(title, title, values, side))
    return still_of(Scene([parts], gap=14))


def show_curves(
    x: ArrayLike, curves: Mapping[str, ArrayLike], xlabel: str, ylabel: str, log_x: bool = False
) -> Still:
    """Plot each named curve against x."""
    x = as_numbers(x, "x")
    ys = {name: as_numbers(y, name) for name, y in curves.items()}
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
    ends = f"from {first} to {last}"
    if {lowest, highest} <= {first, last, "NaN"}:
        return ends
    return f"{ends}, between {lowest} and {highest}"


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Still:
    """Lay rows out under a header. Floats are rounded to three digits."""
    table = [
        [number(v) if isinstance(v, float | np.floating) else str(v) for v in row]
        for row in (header, *rows)
    ]
    body = _html_row("th", table[0]) + "".join(_html_row("td", row) for row in table[1:])
    text = "\n".join(" | ".join(row) for row in table)
    return Still(text, {"text/html": f"<table>{body}</table>"})


def show_source(*functions: Callable[..., object]) -> Still:
    """Show functions or classes, highlighted, as they stand in the installed library."""
    sources = [inspect.getsource(getattr(function, "py_func", function)) for function in functions]
    code = "\n\n".join(inspect.cleandoc("\n" + source) + "\n" for source in sources)
    fence = "`" + max(["``", *re.findall("`+", code)], key=len)
    return Still(code, {"text/markdown": f"{fence}python\n{code}{fence}"})


def _html_row(tag: str, texts: Sequence[str]) -> str:
    cells = (f'<{tag} style="text-align: left">{_as_html(text)}</{tag}>' for text in texts)
    return f"<tr>{''.join(cells)}</tr>"


def _as_html(text: str) -> str:
    return html.escape(text).replace("$", "<span>$</span>")  # MathJax pairs no signs across tags


def _planes(arrays: Mapping[str, ArrayLike], keep_photos: bool = False) -> dict[str, Array]:
    """Split each array into planes of 2 axes, titled by their index. A photo's are its colours."""
    planes: dict[str, Array] = {}
    for name, array in arrays.items():
        title = str(name)
        stack = np.atleast_2d(as_numbers(array, title))
        if not stack.size:
            raise ValueError(f"{title} is empty. Give it at least one cell.")
        plane_axes = 2
        if looks_like_photo(stack.shape):
            if keep_photos and stack.shape[-1] > 1:
                plane_axes = 3
            else:
                stack = np.moveaxis(stack, -1, -3)
        leading = stack.shape[:-plane_axes]
        _check_count(len(planes) + math.prod(leading))
        for index in np.ndindex(leading):
            place = ",".join(map(str, index))
            planes[f"{title}[{place}]" if index else title] = stack[index]
    _check_count(len(planes))
    return planes


def _check_count(count: int) -> None:
    if not 0 < count <= MOST_PARTS:
        raise ValueError(f"that is {count:,} things to draw. Pass from 1 to {MOST_PARTS}.")


def _side(count: int) -> int:
    """Two or three pictures then share a line, even on a phone."""
    return 220 if count <= 2 else 136
