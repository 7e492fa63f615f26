"""What lights up in the four columns: for a window, for a cell, and at each step."""

from lesson_lib.core.traces import Cell
from lesson_lib.phrases import number
from lesson_lib.views import sentences
from lesson_lib.views.palette import window_hue
from lesson_lib.views.scene import Arrow, Box, Change, Focus, box, starting_from
from lesson_lib.views.text import bold
from lesson_lib.widgets.formulations_columns import FourColumns
from lesson_lib.widgets.kernel_tracer import running_winners


def explain(four: FourColumns, part: str, cell: Cell) -> Focus | None:
    if part in ("y", "dy"):
        return window_focus(four, cell)
    if part == "matrix":
        return window_focus(four, four.matrix.outputs[cell[0]])
    if part in ("x", "dx") and four.shown.shows(cell):
        return cell_focus(four, part, cell)
    return None


def window_focus(four: FourColumns, output: Cell) -> Focus:
    shown = four.shown
    y = shown.y.item(output)
    dy = bold(number(shown.dy.item(output)))
    reached = len(shown.edges_from(output))
    if reached == 0:
        backward = f"send the {dy} to no cell"
    elif reached == 1:
        backward = f"send the {dy} back to the same cell"
    else:
        backward = f"send the {dy} back to the same {reached} cells"
    caption = f"All four give {bold(number(y, shown.digits(y)))}, and {backward}."
    boxes = [*_window_boxes(four, output), *_kept_boxes(four, output), _solid("dy", output)]
    boxes += four.diagram.lit_window(output, "dx")
    arrows = [*four.diagram.output_focus(output).arrows, four.hand_over(), four.set_up()]
    return Focus([caption, _what_is_kept(four, output)], boxes, arrows)


def cell_focus(four: FourColumns, part: str, cell: Cell) -> Focus:
    """A cell of x, each copy of it, and what each layer kept for the windows that read it."""
    boxes = [box(name, cell) for name in ("x", "plane", "dx")]
    boxes += [box("matrix", entry) for entry in four.matrix.copies_of(cell)]
    for kept in four.kept.values():
        if "x" in kept.parts:
            boxes.append(box(kept.parts["x"].name, cell))
        if per_window := kept.per_window:
            boxes += [box(per_window.name, output) for output in four.shown.readers(cell)]
    if part == "x":
        lines = sentences.read_by(four.shown, cell)
    else:
        lines = [sentences.arrived(four.shown, cell), sentences.backward(four.shown, cell)]
    return Focus(lines, boxes, [four.hand_over(), four.set_up()])


def steps(four: FourColumns) -> list[Focus]:
    """Every window forward, a cell at a time; then every window backward."""
    diagram = four.diagram
    results = [diagram.y_grid(), diagram.dx_grid(), four.rows]
    results += [part for kept in four.kept.values() if (part := kept.per_window)]
    forward = []
    for output in four.matrix.outputs:
        forward += [*_reading_steps(four, output), _keeping_step(four, output)]
    backward = []
    for output, running in diagram.running_dx().items():
        backward += _backward_steps(four, output, running)
    empty = [blank for part in results for blank in part.blanks()]
    real = [blank for blank in four.plane.blanks("0") if four.shown.shows((blank.row, blank.col))]
    zeros = [*real, *four.rows.blanks("0"), *diagram.dx_grid().blanks("0")]
    return starting_from(empty, forward) + starting_from(zeros, backward)


def _reading_steps(four: FourColumns, output: Cell) -> list[Focus]:
    shown = four.shown
    hue = window_hue(*output)
    taps = {tap.cell: tap for tap in shown.window(output).taps}
    winners = running_winners(shown, output) if shown.spec.mode == "max" else {}
    frames = [*four.diagram.window(output), *four.diagram.window(output, "plane")]
    frames.append(four.matrix.row("matrix", output))
    each = []
    for cell in filter(shown.shows, taps):
        value = number(taps[cell].value, shown.digits(taps[cell].value))
        boxes = [*frames, box("plane", cell, style="dashed", hue=hue)]
        loops = "loops adds it to a running sum."
        if cell in winners:
            best = taps[winners[cell]].value
            loops = f"The running maximum is {bold(number(best, shown.digits(best)))}."
            boxes.append(box("plane", winners[cell], style="winner", hue=hue))
        entry = four.matrix.entry_of(output, cell)
        lines = [
            f"Read the {value}. {loops}",
            f"im2col copies it into row {entry[0]}. dispatch leaves the work to {four.backend}. "
            "properties follows the settings that its strings gave.",
        ]
        copy = Arrow(box("x", cell), box("matrix", entry), value, hue)
        filled = four.rows.refill(entry)._replace(level=0)
        each.append(Focus(lines, boxes, [copy, four.hand_over(), four.set_up()], [filled]))
    return each


def _keeping_step(four: FourColumns, output: Cell) -> Focus:
    y = four.diagram.y_grid()
    changes = [y.refill(output), *four.matrix.fill_row(four.rows, output)]
    changes += [part.refill(output) for kept in four.kept.values() if (part := kept.per_window)]
    lines = [sentences.forward(four.shown, output)[0], _what_is_kept(four, output)]
    boxes = [*_window_boxes(four, output), *_kept_boxes(four, output)]
    arrows = [*four.diagram.forward_focus(output).arrows, four.hand_over(), four.set_up()]
    return Focus(lines, boxes, arrows, changes)


def _backward_steps(four: FourColumns, output: Cell, running: list[Change]) -> list[Focus]:
    """First each formulation finds where the gradient goes. Then it arrives in dx."""
    diagram = four.diagram
    hue = window_hue(*output)
    dy = number(four.shown.dy.item(output))
    edges = four.shown.edges_from(output)
    row = four.matrix.row("matrix", output)
    boxes = [_solid("dy", output), *diagram.window(output, "plane"), row]
    boxes += _kept_boxes(four, output)
    arrows = [four.hand_over(dy)._replace(hue=hue)]
    fold = Arrow(row, diagram.hull(output, "dx"), hue=hue)
    if len(four.shown.window(output).winners) == len(edges) == 1:
        cell = edges[0].input
        entry = box("matrix", four.matrix.entry_of(output, cell))
        fold = Arrow(entry, box("dx", cell), dy, hue)
        arrows.append(Arrow(box("loops winners", output), box("plane", cell), dy, hue))
        arrows.append(Arrow(box("im2col winners", output), entry, dy, hue))
    changes = [change._replace(part="plane") for change in running]
    changes += four.matrix.fill_row(four.matrix.gradients("matrix", ""), output)
    lines = [f"Backward: where must the {bold(dy)} go?", _how_it_is_found(four)]
    finding = Focus(lines, boxes, arrows, changes)

    lines = [
        sentences.returned(four.shown, output),
        "im2col adds its row to the window that the row came from. The others add straight to dx.",
    ]
    return [finding, Focus(lines, [*boxes, *diagram.lit_window(output, "dx")], [fold], running)]


def _window_boxes(four: FourColumns, output: Cell) -> list[Box]:
    hue = window_hue(*output)
    frames = four.diagram.window(output, "plane")
    tints = [frame._replace(style="pale") for frame in frames if frame.style == "solid"]
    won = [box("plane", cell, None, "winner", hue) for cell in four.shown.window(output).winners]
    ends = [*four.diagram.lit_window(output, "x"), _solid("y", output)]
    return [*ends, *frames, *tints, *won, four.matrix.row("matrix", output)]


def _kept_boxes(four: FourColumns, output: Cell) -> list[Box]:
    return [lit for kept in four.kept.values() for lit in kept.lit(output)]


def _solid(part: str, output: Cell) -> Box:
    return box(part, output, style="winner", hue=window_hue(*output))


def _what_is_kept(four: FourColumns, output: Cell) -> str:
    """Read one window's numbers from the grids of what the layers kept."""
    if four.shown.spec.mode != "max":
        return "This pooling has no winner to keep."
    place, column, index = (
        part.refill(output).text
        for name in ("loops", "im2col", "properties")
        if (part := four.kept[name].per_window)
    )
    is_padded = four.plane.shape != four.shown.x.shape
    plane = "the padded plane" if is_padded else "x"
    line = f"The winner is {place} of {plane}, counting row by row from 0."
    if is_padded and four.shown.edges_from(output):
        line += f" In x, it is {index}."
    return f"{line} In the matrix, it is in {column}."


def _how_it_is_found(four: FourColumns) -> str:
    if four.shown.spec.mode != "max":
        return "There is no winner, so each one visits the whole window again."
    if four.shown.spec.ties == "split":
        return "Each one searches the window again, for the cells that tie."
    if "winners" in four.kept["dispatch"].arrays:
        return "All four read the winner that they kept."
    return "numpy searches its copy of x again. The other three read the winner that they kept."
