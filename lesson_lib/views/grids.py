"""Parts made of text: grids of numbers, and listings."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.scene import CELL, SMALLEST_TEXT, Part
from lesson_lib.views.text import ems, value_of

INSET = 7  # pixels of a cell's width that stay clear of digits, for the gap between cells
# Cells grow to hold their numbers, but only so far.
WIDEST_CELL = 96
WIDEST_GRID = 660
SMALL_CELL = 22
LETTER = 7.3  # the width of one, in pixels


def full_scale(*arrays: ArrayLike) -> float:
    """The size that gets the strongest fill: the largest finite one."""
    sizes = (np.abs(np.asarray(array, float)) for array in arrays)
    return float(max(size.max(initial=0, where=np.isfinite(size)) for size in sizes)) or 1.0


def levels(values: ArrayLike, scale: float) -> Array:
    with np.errstate(over="ignore"):
        return np.nan_to_num(np.asarray(values, float) / scale).clip(-1, 1).round(2)


def room_for(text: str) -> float:
    return SMALLEST_TEXT * ems(text) + INSET


def fitted(value: float, width: float, digits: int = 3) -> str:
    """Write a number for a cell of `width`, rounding harder if that makes it fit."""
    texts = (number(value, fewer) for fewer in range(digits, 0, -1))
    return next((text for text in texts if room_for(text) <= width), number(value, digits))


def grid(
    name: str,
    title: str,
    values: ArrayLike,
    scale: float = 0,
    *,
    cell: tuple[float, float] = (CELL, CELL),
    contested: Mapping[float, int] | None = None,
    **options: Any,
) -> Part:
    """A grid of numbers, shaded by their size against `scale`, or against their largest.

    `contested` gives the digits of those values that rounding would turn into a false tie.
    """
    cells = np.atleast_2d(values)
    flat = cells.ravel().tolist()
    widest = min(WIDEST_CELL, WIDEST_GRID / cells.shape[1])
    digits = 3 if cell[1] > SMALL_CELL else 2
    written = {value: fitted(value, max(widest, cell[0]), digits) for value in set(flat)}
    for value, more_digits in (contested or {}).items():
        if value in written:
            written[value] = number(value, more_digits)
    fitting = [text for text in written.values() if room_for(text) <= widest]
    longest = max(fitting, key=ems, default="0")
    width = math.ceil(max(cell[0], room_for(longest)))
    part = Part(
        name,
        title,
        (len(cells), cells.shape[1]),
        texts=[written[value] for value in flat],
        levels=levels(cells, scale or full_scale(cells)).ravel().tolist(),
        cell=(width, cell[1]),
        font=max(int(min(0.46 * min(cell), 15, (width - INSET) / ems(longest))), SMALLEST_TEXT),
        **options,
    )
    if part.editable:
        rounded = {value for value, text in written.items() if value_of(text) != value}
        part.exact = {at: str(cells.flat[at]) for at, value in enumerate(flat) if value in rounded}
    return part


def line_up(upper: Part, lower: Part) -> None:
    """Give two grids cells of one width."""
    width = max(upper.cell[0], lower.cell[0])
    for part in upper, lower:
        part.cell = width, part.cell[1]


def boxes(
    name: str, title: str, words: Sequence[str], chosen: str = "", hue: str = palette.FOCUS
) -> Part:
    """A row of labelled boxes. The one that reads `chosen` is solid, and the others are plain."""
    return Part(
        name,
        title,
        (1, len(words)),
        texts=[*words],
        levels=[1 if word == chosen else 0 for word in words],
        hues=[hue if word == chosen else palette.PLAIN for word in words],
        cell=(LETTER * max(map(len, words)) + 18, CELL),
    )


def listing(name: str, title: str, lines: Sequence[str], style: str = "code", **more: Any) -> Part:
    """Lines of code or text, one to a row."""
    cell = LETTER * max(map(len, lines)) + 14, 18 if style == "code" else 24
    contents: dict[str, Any] = {"texts": [*lines], "levels": [0] * len(lines), "cell": cell}
    return Part(name, title, (len(lines), 1), style=style, **contents | more)
