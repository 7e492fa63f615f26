"""compare_specs: two poolings of one input, with the cells that differ lit."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, Shape, as_numbers
from lesson_lib.core.spec import PoolSpec, with_layout_for
from lesson_lib.core.traces import Cell
from lesson_lib.phrases import counted, number
from lesson_lib.views import loupe, palette, sentences
from lesson_lib.views.diagram import Diagram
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
from lesson_lib.views.scene import Box, Focus, Part, Scene, box, merge
from lesson_lib.views.text import bold, size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, names
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

SUFFIXES = (" A", " B")
CELL = 28


def comparison_scene(
    x: Array, sides: Sequence[tuple[str, PoolSpec]], backward: bool, centre: Centre = (0.5, 0.5)
) -> Scene:
    """`sides` is two (label, spec) pairs. The gradients are for a dy of ones."""
    small = all([_fits(x, *side) for side in sides])  # noqa: C419 (either side may refuse)
    first, second = excerpts = [
        all_of(x, spec) if small else around(centre, x, spec, *both_passes(x, spec, None))
        for _, spec in sides
    ]
    diagrams = {
        label: Diagram(shown, backward=False, suffix=suffix, cell=CELL)
        for (label, _), shown, suffix in zip(_told_apart(sides), excerpts, SUFFIXES, strict=True)
    }
    unequal = {"y": differences(first.y, second.y)}
    notes = [_verdict(first.y, second.y, unequal["y"].sum())]
    if backward:
        unequal["dx"] = differences(first.dx, second.dx)
        count = unequal["dx"].sum()
        notes.append(f"dx differs in {counted(count, 'cell')}." if count else "dx is the same.")
    rows, marks = [], []
    for label, diagram in diagrams.items():
        results = [diagram.y_grid("" if small else "y in the frame")]
        results += [diagram.dx_grid("dx, if dy = 1")] * backward
        for part, cells in zip(results, unequal.values(), strict=True):
            marks += [box(part.name, cell, style="differs") for cell in part.cells() if cells[cell]]
        rows.append(
            [diagram.x_grid(f"{label}: {'input x' if small else 'x in the frame'}"), *results]
        )
    a = next(iter(diagrams.values()))
    start = next(
        (mark[:3] for mark in marks if (mark.part, mark.style) == (a.y, "differs")), a.middle
    )
    scene = Scene(rows, notes=notes, marks=marks, start=start, gap=34)
    scene.explain = lambda part, cell: _explain(diagrams, part[:-2], cell)
    return scene if small else _under_maps(scene, first, second, backward)


def differences(first: Array, second: Array) -> Array:
    """True where two planes disagree, and where only one of them has a cell."""
    shared = np.minimum(first.shape, second.shape)
    unequal = np.ones(np.maximum(first.shape, second.shape), bool)
    corner = np.s_[: shared[0], : shared[1]]
    unequal[corner] = ~np.isclose(first[corner], second[corner], rtol=1e-9, atol=0, equal_nan=True)
    return unequal


def _fits(x: Array, label: str, spec: PoolSpec) -> bool:
    try:
        return fits_as_numbers(x, spec)
    except ValueError as reason:
        raise ValueError(f"in {label}, {reason}") from None


def _told_apart(sides: Sequence[tuple[str, PoolSpec]]) -> Sequence[tuple[str, PoolSpec]]:
    (label, first), (other, second) = sides
    return (label, first), (f"{other} again" if other == label else other, second)


def _explain(diagrams: dict[str, Diagram], grid: str, cell: Cell) -> Focus | None:
    """What each side says of the same cell of x, y or dx."""
    focuses = [_explain_side(diagram, grid, cell) for diagram in diagrams.values()]
    if not any(focuses):
        return None
    headed = (
        merge(Focus([bold(label)]), focus or Focus(["This cell is not shown here."]))
        for label, focus in zip(diagrams, focuses, strict=True)
    )
    return merge(*headed)


def _explain_side(diagram: Diagram, grid: str, cell: Cell) -> Focus | None:
    focus = diagram.explain(diagram.y if grid == "y" else diagram.x, cell)
    if focus and grid == "dx":
        lines = [sentences.backward(diagram.shown, cell)]
        return Focus(lines, [*focus.boxes, box(diagram.dx, cell)])
    return focus


@np.errstate(invalid="ignore")
def _under_maps(scene: Scene, a: Excerpt, b: Excerpt, backward: bool) -> Scene:
    """Put pictures of both results, and of their difference, above the two loupes."""
    shape = a.x.shape
    framed = [
        (loupe.value_map("x", a.x, shape), a.inputs),
        (loupe.value_map("A: y", a.y, shape, b.y), a.outputs),
        (loupe.value_map("B: y", b.y, shape, a.y), b.outputs),
    ]
    notes = [*scene.notes]
    if a.y.shape == b.y.shape:
        gap = np.subtract(a.y, b.y, dtype=float)
        framed.append((_difference("y", gap, shape), a.outputs))
        most = number(np.abs(gap).max())
        notes.append(f"A − B is orange if positive, and pink if negative. max |A − B| = {most}.")
    rows = [[part for part, _ in framed]]
    if backward:
        gradients = [loupe.signed_map("A: dx", a.dx, shape), loupe.signed_map("B: dx", b.dx, shape)]
        rows.append([*gradients, _difference("dx", a.dx - b.dx, shape)])
        framed += [(part, a.inputs) for part in rows[1]]
    marks: list[Box] = [frame for part, block in framed for frame in loupe.frames(part, block)]
    return replace(
        scene,
        rows=[*rows, *scene.rows],
        marks=[*marks, *scene.marks],
        notes=notes,
        hint=loupe.HINT,
        gap=24,
    )


def _difference(name: str, gap: Array, x_shape: Shape) -> Part:
    part = loupe.signed_map(f"{name} gap", gap, x_shape, palette.COUNT)
    return replace(part, title=f"{name}: A − B")


def _verdict(first: Array, second: Array, count: int) -> str:
    if first.shape != second.shape:
        return f"The shapes of y differ: {size(first.shape)} and {size(second.shape)}."
    if count:
        return f"y has the same shape, but differs in {counted(count, 'cell')}."
    return "y is the same."


def compare_specs(
    x: ArrayLike,
    first: PoolSpec,
    second: PoolSpec,
    *,
    controls: Collection[str] = (*BASIC, "more"),
    panels: Collection[str] = ("backward",),
) -> Widget:
    """Pool x two ways, and light the cells that differ. `panels` takes "backward"."""
    shape = as_numbers(x, "x").shape
    first, second = with_layout_for(first, shape), with_layout_for(second, shape)
    if first.layout != second.layout:
        raise ValueError("the two specs read x in different layouts. Give them the same one.")
    inputs, backward = Inputs(x, lambda: first.layout), bool(names("panels", panels, ["backward"]))
    sides = {"A": SpecControls(first, controls), "B": SpecControls(second, controls)}
    labels = {name: Control("label", name) for name in sides}
    for side in sides.values():
        side.layout.enabled = False
    if inputs.plane.size >= COMPILED_FROM:
        warm_up("loops")

    def bars() -> list[list[Control]]:
        rows = []
        for name, side in sides.items():
            main, *more = side.bars()
            rows += [[labels[name], *main], *more] if main else []
        return [*rows, inputs.controls("presets" in side.shown)]

    def scene() -> Scene:
        named = [(name, side.spec) for name, side in sides.items()]
        return comparison_scene(inputs.plane, named, backward, inputs.centre)

    return widget_for(
        App(bars, scene, inputs=inputs, specs=lambda: [one.spec for one in sides.values()])
    )
