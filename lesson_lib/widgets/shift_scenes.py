"""explore_shift's scenes: a signal or a photo under three poolings, or a grid under one."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.blur import METHODS, circular_pool, shift_change
from lesson_lib.phrases import counted, number
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.grids import full_scale, grid
from lesson_lib.views.pictures import black_and_white, heat_map, picture
from lesson_lib.views.scene import Box, Column, Part, Scene, box
from lesson_lib.views.text import bold

LONGEST_SIGNAL = 32
STRIDE = 2
SIDE = 150  # pixels on the screen
BAR = 26, 34
CONTRAST = 3  # most changes are far smaller than the largest, and would be too pale to see


def shift_scene(x: Array, shift: int) -> Scene:
    """x is a signal of one row, or one channel of a photo. Both wrap around."""
    if len(x) == 1 and x.size > LONGEST_SIGNAL:
        raise ValueError(f"this signal has {x.size} cells. Use at most {LONGEST_SIGNAL}.")
    if x.shape[1] % STRIDE:
        raise ValueError(
            f"x has {x.shape[1]} columns, and windows of 2 on a circle need an even number. "
            "Drop the last column: x[:, :-1]."
        )
    return _signal_scene(x, shift) if len(x) == 1 else _photo_scene(x, shift)


def _signal_scene(x: Array, shift: int) -> Scene:
    """A frame on each side shows how far the input and each output have moved."""
    before = _signal_parts(x, " before")
    after = _signal_parts(np.roll(x, shift, axis=1), "")
    marks = [box(part.name, (0, 0)) for part in before]
    marks.append(box("x", (0, shift % x.size)))
    for part, method in zip(after[1:], METHODS, strict=True):
        change = np.abs(shift_change(x, method, shift))
        changed = ~np.isclose(change, 0)
        if changed.any():
            part.title = f"{method}: change {number(change.mean())}"
            marks += _flags(method, changed)
        else:
            part.title = f"{method}: only moved" if shift >= STRIDE else f"{method}: the same"
            marks.append(box(method, (0, shift // STRIDE % change.size)))
    columns = [Column("before", before), Column(f"moved right by {shift}", after)]
    return Scene([columns], caption=_caption(x, shift), marks=marks, gap=24)


def _signal_parts(x: Array, suffix: str) -> list[Part]:
    scale = full_scale(x)
    signal = grid(f"x{suffix}", "input", x, scale, cell=BAR, style="column", editable=not suffix)
    cell = STRIDE * signal.cell[0], BAR[1]  # each output is under the two cells that it pools
    parts = [signal]
    for method in METHODS:
        y = circular_pool(x, method)
        parts.append(grid(method + suffix, method, y, scale, cell=cell, style="column"))
    return parts


def _photo_scene(x: Array, shift: int) -> Scene:
    moved = np.roll(x, shift, axis=1)
    ends = black_and_white(x)
    by_whole_strides = np.roll(x, shift - shift % STRIDE, axis=1)
    own_change = np.abs(moved.astype(float) - by_whole_strides)
    photo = picture("x", "", moved, SIDE, ends)
    columns = [_column(f"moved right by {shift}", photo, own_change, full_scale(own_change))]
    changes = {method: np.abs(shift_change(x, method, shift)) for method in METHODS}
    scale = full_scale(*changes.values())
    for method, change in changes.items():
        pooled = picture(method, "", circular_pool(moved, method), SIDE, ends)
        columns.append(_column(method, pooled, change, scale))
    return Scene([columns], caption=_caption(x, shift), gap=16)


def _column(title: str, shown: Part, change: Array, scale: float) -> Column:
    name = f"{shown.name} change"
    where = heat_map(name, "its change", change, SIDE, scale / CONTRAST, hue=palette.FOCUS)
    return Column(title, [shown, where], footer=[f"mean change {number(change.mean())}"])


def _caption(x: Array, shift: int) -> str:
    if shift == 0:
        return "The input has not moved yet."
    moves = f"The input moves by {counted(shift, 'cell')}."
    changed = [method for method in METHODS if not np.allclose(shift_change(x, method, shift), 0)]
    if len(changed) == len(METHODS):
        return f"{moves} Every output {bold('changes')}."
    if changed:
        return f"{moves} The pattern {bold('changes')} under {' and '.join(changed)}."
    return f"{moves} Each output {bold('only moves')}, by {counted(shift // STRIDE, 'cell')}."


def one_pooling_scene(x: Array, spec: PoolSpec, shift: int) -> Scene:
    """A small x as numbers, with the outputs marked that the shift has changed."""
    before = all_of(x, spec)
    after = all_of(np.roll(x, shift, axis=1), spec)
    diagram = Diagram(after, backward=False)
    changed = _flags("y", ~np.isclose(before.y, after.y, rtol=0, atol=0, equal_nan=True))
    return diagram.scene(
        [[diagram.x_grid(f"x, moved right by {shift}"), diagram.y_grid()]],
        marks=[*diagram.winners, *changed],
        caption=f"The shift changes {len(changed)} of {counted(after.y.size, 'output')}.",
        start=None,
        steps=None,
    )


def _flags(part: str, changed: Array) -> list[Box]:
    return [box(part, (row, col), style="differs") for row, col in np.argwhere(changed).tolist()]
