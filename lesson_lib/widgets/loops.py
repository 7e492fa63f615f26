"""explore_loops: step through the library's window loops, run as plain Python under a tracer."""

import ast
import inspect
import sys
from collections.abc import Callable, Collection
from functools import cache
from types import FrameType, FunctionType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell, taps_in
from lesson_lib.formulations.loops import border_max, interior_max
from lesson_lib.phrases import number
from lesson_lib.views import sentences
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import Excerpt, all_of
from lesson_lib.views.grids import listing
from lesson_lib.views.scene import Change, Focus, Scene, box, merge, starting_from
from lesson_lib.views.text import at, bold
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.spec_controls import SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

KERNELS: dict[str, Any] = {"interior": interior_max, "border": border_max}
MOST_TAPS = 1000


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
    diagram = Diagram(shown, backward=False, cell=26)
    kinds = {
        output: "interior" if all(tap.kind == "real" for tap in window.taps) else "border"
        for output, window in zip(shown.touching, map(shown.window, shown.touching), strict=True)
    }
    code = {
        kind: listing(
            kind, f"{kernel.__name__}, for {kind} windows", [*source_of(kernel).lines.values()]
        )
        for kind, kernel in KERNELS.items()
    }
    y = diagram.y_grid()

    def explain(part: str, cell: Cell) -> Focus | None:
        if part != "y":
            return diagram.explain(part, cell)
        kind = kinds[cell]
        loop = box(kind, (0, 0), code[kind].cells()[-1], "dashed")
        line = f"This is {'an' if kind == 'interior' else 'a'} {kind} window."
        return merge(Focus([line], [loop]), diagram.output_focus(cell)._replace(arrows=[]))

    def steps() -> list[Focus]:
        each = (_steps(diagram, cell, kind, y.refill(cell)) for cell, kind in kinds.items())
        return starting_from(y.blanks(), [step for window in each for step in window])

    interior = list(kinds.values()).count("interior")
    note = f"Interior windows: {interior}. Border windows: {len(kinds) - interior}."
    rows = [[diagram.x_grid("input x", winners=False), y], [code["interior"]], [code["border"]]]
    return diagram.scene(rows, notes=[note], marks=[], explain=explain, steps=steps, gap=24)


@cache
def source_of(kernel: Any) -> Source:
    """Find each line's role from the variables that it uses, and refuse a kernel that lacks one."""
    lines, first = inspect.getsourcelines(_python(kernel))
    function: Any = ast.increment_lineno(ast.parse("".join(lines)), first - 1).body[0]
    roles = {}
    for node in ast.walk(function):
        if isinstance(node, ast.Return):
            roles[node.lineno] = "return"
        elif isinstance(node, ast.If) and "best" in _names(node.test):
            roles[node.lineno] = "compare"
        elif isinstance(node, ast.Assign) and (set_ := {"best", "value"} & _names(node.targets[0])):
            roles[node.lineno] = "keep" if "best" in set_ else "read"
    if len(set(roles.values())) < 4 or not {"row", "col", "winner"} <= _names(function):
        raise RuntimeError(
            f"the stepper cannot follow {kernel.__name__}. It needs lines that set value, compare "
            "it with best, set best and winner, and return, in loops over row and col."
        )
    body = range(function.body[bool(ast.get_docstring(function))].lineno, first + len(lines))
    return Source({line: lines[line - first][4:].rstrip() for line in body}, roles)


def _names(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}


def _steps(diagram: Diagram, output: Cell, kind: str, result: Change) -> list[Focus]:
    shown, kernel = diagram.shown, KERNELS[kind]
    arguments = [shown.x, shown.placed.rows.spans[output[0]], shown.placed.cols.spans[output[1]]]
    if kind == "border":
        arguments.append(shown.spec.border == "zero")
    (lines, roles), steps = source_of(kernel), []
    for line, state in _run_traced(_as_python(kernel), arguments):
        if not (role := roles.get(line)):
            continue
        boxes = [*diagram.window(output), box("y", output), box(kind, (list(lines).index(line), 0))]
        boxes.append(box("x", (int(state["winner"][0]), int(state["winner"][1])), style="winner"))
        best = bold(f"best = {_written(shown, state['best'])}")
        if role == "return":
            said = [f"Return {best}.", *sentences.forward(shown, output)]
            steps.append(Focus(said, boxes, changes=[result]))
        elif "value" not in state:
            steps.append(Focus([f"Start with the first cell that can win: {best}."], boxes))
        else:
            cell = int(state["row"]), int(state["col"])
            said = [_say(role, shown, cell, state, best)]
            steps.append(Focus(said, [*boxes, box("x", cell, style="dashed")]))
    return steps


def _say(role: str, shown: Excerpt, cell: Cell, state: dict[str, Any], best: str) -> str:
    value = _written(shown, state["value"])
    if role == "keep":
        return f"It is the largest so far: {best}."
    padding = f"Row {number(cell[0])}, column {number(cell[1])} is padding"
    if role == "read":
        return (
            f"Read {at('x', cell)} = {value}."
            if shown.shows(cell)
            else f"{padding}: nothing is read."
        )
    if not shown.shows(cell) and shown.spec.border == "skip":
        return "Padding cannot win, so it is skipped."
    tie = " An equal value does not replace it." if state["value"] == state["best"] else ""
    return f"Compare {value} with {best}.{tie}"


def _written(shown: Excerpt, value: float) -> str:
    return number(float(value), shown.digits(value))


def _python(function: Any) -> Any:
    return getattr(function, "py_func", function)


def _as_python(kernel: Any) -> FunctionType:
    """The kernel's own code, calling the plain Python versions of any other kernels."""
    names = {name: _python(value) for name, value in _python(kernel).__globals__.items()}
    return FunctionType(_python(kernel).__code__, names)


def _run_traced(function: Callable[..., Any], arguments: list[Any]) -> list[tuple[int, dict]]:
    """Call `function`, and return each line that it ran with the variables just after."""
    lines, states = [], []

    def on_event(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code is not function.__code__:
            return None
        if event != "call":
            lines.append(frame.f_lineno)
            states.append(dict(frame.f_locals))
        return on_event

    before = sys.gettrace()
    sys.settrace(on_event)
    try:
        with np.errstate(all="ignore"):
            function(*arguments)
    finally:
        sys.settrace(before)
    return list(zip(lines, states[1:], strict=False))


def explore_loops(
    x: ArrayLike = EXAMPLE,
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = ("pool_size", "stride", "padding", "border", "presets"),
) -> Widget:
    """Step through the library's max loops on a small x, with the current line lit."""
    settings = SpecControls(spec or PoolSpec("max", 3, 2, 1), controls)
    return widget_for(pooling_app(x, settings, lambda x, spec, _: loops_scene(x, spec)))
