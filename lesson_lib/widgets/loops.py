"""explore_loops: step through the library's window loops, line by line."""

import ast
import inspect
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell, taps_in
from lesson_lib.phrases import number
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import Excerpt, all_of
from lesson_lib.views.grids import listing
from lesson_lib.views.palette import window_hue
from lesson_lib.views.scene import Change, Focus, Scene, box, merge, starting_from
from lesson_lib.views.text import at, bold
from lesson_lib.widgets.kernel_tracer import KERNELS, Moment, kind_of, moments
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.spec_controls import SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

MOST_TAPS = 1000
CAPTIONS = {"interior": "This is an interior window.", "border": "This is a border window."}


class Source(NamedTuple):
    """A kernel's body by line number, and what each line that is worth a step does."""

    lines: dict[int, str]
    roles: dict[int, str]  # "read", "compare", "keep" or "return"


def loops_scene(x: Array, spec: PoolSpec) -> Scene:
    if spec.mode != "max":
        raise ValueError(f"this view shows only the max loops, not {spec.mode!r}.")
    shown = all_of(x.astype(float), spec)
    if taps_in(shown.placed) > MOST_TAPS:
        raise ValueError(
            f"these windows read more than {MOST_TAPS} cells, which is too many steps."
        )
    diagram = Diagram(shown, backward=False, cell=28)
    kinds = {output: kind_of(shown, output) for output in shown.touching}
    code = {
        kind: listing(kind, kernel.__name__, [*source_of(kernel).lines.values()])
        for kind, kernel in KERNELS.items()
    }
    y = diagram.y_grid("output y")

    def explain(part: str, cell: Cell) -> Focus | None:
        if part != "y":
            return diagram.explain(part, cell)
        kind = kinds[cell]
        loop = box(kind, (0, 0), code[kind].cells()[-1], hue=window_hue(*cell))
        return merge(Focus([CAPTIONS[kind]], [loop]), diagram.output_focus(cell))

    def steps() -> list[Focus]:
        each = [step for cell in kinds for step in _steps(diagram, cell, y.refill(cell))]
        return starting_from(y.blanks(), each)

    interior = list(kinds.values()).count("interior")
    note = f"Interior windows: {interior}. Border windows: {len(kinds) - interior}."
    rows = [[diagram.x_grid("input x", winners=False), y], [code["interior"]], [code["border"]]]
    return diagram.scene(rows, notes=[note], explain=explain, steps=steps)


@cache
def source_of(kernel: Callable[..., object]) -> Source:
    """Find each line's role from the variables that it uses, and refuse a kernel that lacks one."""
    lines, first = inspect.getsourcelines(kernel)
    function = ast.increment_lineno(ast.parse("".join(lines)), first - 1).body[0]
    assert isinstance(function, ast.FunctionDef)
    statements = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    roles = {node.lineno: role for node in statements if (role := _role_of(node))}
    if len(set(roles.values())) < 4 or not {"row", "col", "winner"} <= _names(function):
        raise RuntimeError(
            f"the stepper cannot follow {kernel.__name__}. It needs lines that set value, compare "
            "it with best, set best and winner, and return, in loops over row and col."
        )
    code = function.body[1:] if ast.get_docstring(function) else function.body
    numbers = range(code[0].lineno, first + len(lines))
    return Source({line: lines[line - first][4:].rstrip() for line in numbers}, roles)


def _role_of(node: ast.stmt) -> str | None:
    if isinstance(node, ast.Return):
        return "return"
    if isinstance(node, ast.If) and "best" in _names(node.test):
        return "compare"
    if isinstance(node, ast.Assign) and "best" in _names(node.targets[0]):
        return "keep"
    if isinstance(node, ast.Assign) and "value" in _names(node.targets[0]):
        return "read"
    return None


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _steps(diagram: Diagram, output: Cell, result: Change) -> list[Focus]:
    shown = diagram.shown
    kind = kind_of(shown, output)
    lines, roles = source_of(KERNELS[kind])
    hue = window_hue(*output)
    steps = []
    for moment in moments(shown, output):
        if not (role := roles.get(moment.line)):
            continue
        boxes = [
            *diagram.window(output),
            box("y", output, hue=hue),
            box(kind, (list(lines).index(moment.line), 0), hue=hue),
            box("x", moment.winner, style="winner", hue=hue),
        ]
        best = bold(f"best = {_written(shown, moment.variables['best'])}")
        if role == "return":
            done = diagram.forward_focus(output)
            steps.append(Focus([f"Return {best}.", *done.lines], boxes, done.arrows, [result]))
        elif "value" not in moment.variables:
            steps.append(Focus([f"Start with the first cell that can win: {best}."], boxes))
        else:
            tap = box("x", moment.tap, style="dashed", hue=hue)
            steps.append(Focus([_say(role, shown, moment, best)], [*boxes, tap]))
    return steps


def _say(role: str, shown: Excerpt, moment: Moment, best: str) -> str:
    cell = moment.tap
    value = moment.variables["value"]
    if role == "keep":
        return f"It is the largest so far: {best}."
    if role == "read" and shown.shows(cell):
        return f"Read {at('x', cell)} = {_written(shown, value)}."
    if role == "read":
        return f"Row {number(cell[0])}, column {number(cell[1])} is padding: nothing is read."
    if not shown.shows(cell) and shown.spec.border == "skip":
        return "Padding cannot win, so it is skipped."
    tie = " An equal value does not replace it." if value == moment.variables["best"] else ""
    return f"Compare {_written(shown, value)} with {best}.{tie}"


def _written(shown: Excerpt, value: float) -> str:
    return number(float(value), shown.digits(value))


def explore_loops(
    x: ArrayLike = EXAMPLE,
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = ("pool_size", "stride", "padding", "border", "presets"),
) -> Widget:
    """Step through the library's max loops on a small x, with the current line lit."""
    settings = SpecControls(spec or PoolSpec("max", 3, 2, 1), controls)
    return widget_for(pooling_app(x, settings, lambda x, spec, _: loops_scene(x, spec)))
