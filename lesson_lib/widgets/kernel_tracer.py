"""Run the library's max loops as plain Python, and note their variables after each line."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.traces import Cell
from lesson_lib.formulations.loops import border_max, interior_max
from lesson_lib.views.excerpt import Excerpt

KERNELS: dict[str, Callable[..., object]] = {"interior": interior_max, "border": border_max}


class Moment(NamedTuple):
    """A line that has just run, and the kernel's variables."""

    line: int
    variables: dict[str, Any]

    @property
    def tap(self) -> Cell:
        return int(self.variables["row"]), int(self.variables["col"])

    @property
    def winner(self) -> Cell:
        row, col = self.variables["winner"]
        return int(row), int(col)


def kind_of(shown: Excerpt, output: Cell) -> str:
    """Which of KERNELS pools this window."""
    is_inside = all(tap.kind == "real" for tap in shown.window(output).taps)
    return "interior" if is_inside else "border"


def moments(shown: Excerpt, output: Cell) -> list[Moment]:
    kind = kind_of(shown, output)
    arguments = [shown.x, shown.placed.rows.spans[output[0]], shown.placed.cols.spans[output[1]]]
    if kind == "border":
        arguments.append(shown.spec.border == "zero")
    return _run_traced(KERNELS[kind], arguments)


def running_winners(shown: Excerpt, output: Cell) -> dict[Cell, Cell]:
    """The best cell so far, after each tap that the loop visits."""
    winners = {}
    for moment in moments(shown, output):
        if "col" in moment.variables:
            winners[moment.tap] = moment.winner
    return winners


def _run_traced(function: Callable[..., object], arguments: list[object]) -> list[Moment]:
    lines = []
    states = []  # each is from just before its line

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
    return [Moment(line, after) for line, after in zip(lines, states[1:], strict=False)]
