"""compare_specs: two poolings of one input, side by side."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.spec import PoolSpec, with_layout_for
from lesson_lib.phrases import counted, number
from lesson_lib.views import loupe, palette
from lesson_lib.views.excerpt import (
    COMPILED_FROM,
    Centre,
    Excerpt,
    all_of,
    around,
    both_passes,
    fits_as_numbers,
    warm_up,
)
from lesson_lib.views.scene import CELL, Box, Scene, box
from lesson_lib.views.sides import Sides, side_names
from lesson_lib.views.text import size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, names
from lesson_lib.widgets.shared.examples import example_dy
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

LOUPE_SIDE = 6  # two loupes share the room of one


def comparison_scene(
    x: Array, pair: Sequence[tuple[str, PoolSpec]], backward: bool, centre: Centre = (0.5, 0.5)
) -> Scene:
    """`pair` is two (name, spec) pairs."""
    (name, _), (other, _) = pair
    titles = name, f"{other} again" if other == name else other
    fitting = [_fits(x, *side) for side in pair]  # either side may refuse
    if all(fitting):
        shown = [all_of(x, spec, example_dy(spec.output_shape(x.shape))) for _, spec in pair]
        return _as_numbers(Sides(titles, shown, CELL), backward, whole=True)
    shown = [around(centre, x, spec, *both_passes(x, spec, None), LOUPE_SIDE) for _, spec in pair]
    grids = _as_numbers(Sides(titles, shown, loupe.CELL), backward=False, whole=False)
    return _under_maps(grids, titles, shown, backward)


def differences(first: Array, second: Array) -> Array:
    """True where two planes disagree, and where only one of them has a cell."""
    shared = np.minimum(first.shape, second.shape)
    unequal = np.ones(np.maximum(first.shape, second.shape), bool)
    corner = np.s_[: shared[0], : shared[1]]
    unequal[corner] = ~np.isclose(first[corner], second[corner], rtol=1e-9, atol=0, equal_nan=True)
    return unequal


def _fits(x: Array, name: str, spec: PoolSpec) -> bool:
    try:
        return fits_as_numbers(x, spec)
    except ValueError as reason:
        raise ValueError(f"with {name}, {reason}") from None


def _as_numbers(sides: Sides, backward: bool, whole: bool) -> Scene:
    left, right = sides.diagrams
    first, second = left.shown, right.shown
    scene = Scene(sides.rows(backward, "" if whole else " in the frame"), explain=sides.explain)
    for part in scene.parts.values():
        part.editable = part.editable and part.name.startswith("x")
    if whole and first.y.shape == second.y.shape:
        scene.steps = lambda: sides.steps(backward)
    _, row, col = left.middle
    if first.spec.mode == second.spec.mode:  # two modes would flag almost every cell
        unequal = differences(first.y, second.y)
        flags = _flags(scene, [left.y, right.y], unequal)
        notes = [_verdict(first.y, second.y, unequal.sum())]
        if flags:
            row, col = flags[0].top, flags[0].left
        if backward:
            unequal = differences(first.dx, second.dx)
            flags += _flags(scene, [left.dx, right.dx], unequal)
            count = unequal.sum()
            notes.append(f"dx differs in {counted(count, 'cell')}." if count else "dx is the same.")
        if flags:
            notes.append("Cells that differ have a marked corner.")
        scene.marks = flags
        scene.notes = [" ".join(notes)]
    starts = [(one.dy if backward else one.y, row, col) for one in sides.diagrams]
    scene.start = next(filter(scene.shows, starts))
    return scene


def _flags(scene: Scene, parts: list[str], unequal: Array) -> list[Box]:
    return [
        box(name, cell, style="differs")
        for name in parts
        for cell in scene.parts[name].cells()
        if unequal[cell]
    ]


def _verdict(first: Array, second: Array, count: int) -> str:
    if first.shape != second.shape:
        return f"The shapes of y differ: {size(first.shape)} and {size(second.shape)}."
    if count:
        return f"y has the same shape, but differs in {counted(count, 'cell')}."
    return "y is the same."


@np.errstate(invalid="ignore")
def _under_maps(
    grids: Scene, titles: tuple[str, str], shown: list[Excerpt], backward: bool
) -> Scene:
    """Put pictures of both results, and of their difference, above the grids."""
    first, second = shown
    shape = first.x.shape
    framed = [(loupe.value_map("x", first.x, shape), first.inputs)]
    for title, one in zip(titles, shown, strict=True):
        framed.append(
            (loupe.value_map(f"{title}: y", one.y, shape, first.x, first.y, second.y), one.outputs)
        )
    notes = [*grids.notes]
    if first.y.shape == second.y.shape:
        gap = np.subtract(first.y, second.y, dtype=float)
        difference = loupe.signed_map("difference", gap, shape, palette.COUNT)
        framed.append((difference, first.outputs))
        notes.append(
            f"The difference is orange where “{titles[0]}” is larger, and purple where it is "
            f"smaller. It is at most {number(np.abs(gap).max())}."
        )
    rows = [[part for part, _ in framed], *grids.rows]
    if backward:
        names = [f"{title}: dx" for title in titles]
        rows.append(loupe.gradient_close_ups(dict(zip(names, shown, strict=True))))
        notes.append(f"{loupe.DOTS} Here dy is 1 everywhere.")
    frames = [frame for part, block in framed for frame in loupe.frames(part, block)]
    marks = [*frames, *grids.marks]
    return replace(grids, rows=rows, marks=marks, notes=notes, hint=loupe.HINT, gap=30)


def compare_specs(
    x: ArrayLike,
    first: PoolSpec,
    second: PoolSpec,
    *,
    controls: Collection[str] = (*BASIC, "more"),
    panels: Collection[str] = ("backward",),
    play: bool = False,
) -> Widget:
    """Pool x two ways, side by side, and name each side by what differs.

    `panels` takes "backward". With `play`, the steps repeat until the reader uses the figure.
    """
    shape = as_numbers(x, "x").shape
    first, second = with_layout_for(first, shape), with_layout_for(second, shape)
    if first.layout != second.layout:
        raise ValueError("the two specs read x in different layouts. Give them the same one.")
    inputs = Inputs(x, lambda: first.layout)
    backward = "backward" in names("panels", panels, ["backward"])
    sides = [SpecControls(first, controls), SpecControls(second, controls)]
    labels = [Control("label", "first pooling"), Control("label", "second pooling")]
    for side in sides:
        side.layout.enabled = False
    if inputs.plane.size >= COMPILED_FROM:
        warm_up("loops")

    def bars() -> list[list[Control]]:
        rows = []
        for label, side in zip(labels, sides, strict=True):
            main, *more = side.bars()
            if main:
                rows += [[label, *main], *more]
        return [*rows, inputs.controls("presets" in sides[0].shown)]

    def specs() -> list[PoolSpec]:
        return [side.spec for side in sides]

    def scene() -> Scene:
        pair = list(zip(side_names(*specs()), specs(), strict=True))
        return comparison_scene(inputs.plane, pair, backward, inputs.centre)

    return widget_for(App(bars, scene, inputs=inputs, specs=specs, autoplay=play))
