"""explore_coverage: how often each cell is read, and how often it gets gradient."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.phrases import counted
from lesson_lib.views import palette, sentences
from lesson_lib.views.diagram import Diagram, change
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.grids import full_scale
from lesson_lib.views.scene import Focus, Part, Scene, box, merge, starting_from
from lesson_lib.views.text import at
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.controls import names
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for


def coverage_scene(x: Array, spec: PoolSpec, wins: bool) -> Scene:
    shown = all_of(x, spec)
    diagram = Diagram(shown, backward=False)
    cells = list(np.ndindex(x.shape))
    reads = np.reshape([len(shown.readers(cell)) for cell in cells], x.shape)
    scale = max(full_scale(reads), 3)
    counts = [diagram.like_x("reads", "times read", reads, scale, palette.COUNT)]
    notes = [
        *sentences.size_formulas(shown.placed),
        f"Cells in no window: {(reads == 0).sum()}. In one window: {(reads == 1).sum()}. "
        f"In several windows: {(reads > 1).sum()}.",
    ]
    last_counts = reads
    if wins:
        received = np.reshape([len(shown.edges_into(cell)) for cell in cells], x.shape)
        title = "windows won" if spec.mode == "max" else "gradients received"
        counts.append(diagram.like_x("wins", title, received, scale, palette.GRADIENT))
        notes.append(f"Cells with a gradient: {(received > 0).sum()}.")
        last_counts = received

    def explain(part: str, cell: Cell) -> Focus | None:
        if (focus := diagram.explain(part, cell)) is None:
            return None
        for count in counts:
            echo = diagram.window(cell, count.name) if part == "y" else [box(count.name, cell)]
            focus = merge(focus, Focus([], echo))
        return focus

    start = diagram.middle
    if last_counts.max() > 1 and spec.mode == "max" and spec.dilation == (1, 1):
        row, col = cells[last_counts.argmax()]  # start on the cell with the highest count
        start = "x", row, col
    grids = [diagram.x_grid(winners=wins), diagram.y_grid()]
    return diagram.scene(
        [grids, counts] if wins else [grids + counts],
        start=start,
        notes=notes,
        marks=diagram.winners if wins else [],
        explain=explain,
        steps=lambda: _tally(diagram, counts[0], scale),
    )


def _tally(diagram: Diagram, counts: Part, scale: float) -> list[Focus]:
    """Each window in turn adds one to the cells that it reads."""
    reads = np.zeros(counts.shape, int)
    y = diagram.y_grid()
    steps = []
    for output in y.cells():
        cells = [tap.cell for tap in diagram.shown.window(output).taps if tap.kind == "real"]
        for cell in cells:
            reads[cell] += 1
        changes = [change(counts, cell, reads.item(cell), scale) for cell in cells]
        line = f"The window of {at('y', output)} reads {counted(len(cells), 'cell')}."
        boxes = [*diagram.window(output), *diagram.window(output, "reads"), box("y", output)]
        steps.append(Focus([line], boxes, changes=[*changes, y.refill(output)]))
    return starting_from(y.blanks() + counts.blanks("0"), steps)


def explore_coverage(
    x: ArrayLike = EXAMPLE,
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = (*BASIC, "presets", "more"),
    panels: Collection[str] = ("wins",),
) -> Widget:
    """Count how often each cell of a small x is read and, with the "wins" panel, gets gradient."""
    settings = SpecControls(spec or PoolSpec(), controls)
    wins = "wins" in names("panels", panels, ["wins"])
    return widget_for(pooling_app(x, settings, lambda x, spec, _: coverage_scene(x, spec, wins)))
