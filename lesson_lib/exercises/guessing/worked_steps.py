"""A practice problem's working, one line for each step, read from the trace."""

import math
from collections import defaultdict
from collections.abc import Iterable

from lesson_lib import PoolSpec, trace
from lesson_lib.core.traces import Cell, Trace
from lesson_lib.phrases import answer_number


def size(length: int, spec: PoolSpec) -> str:
    window = spec.pool_size[0]
    stride = spec.stride[0]
    padding = padding_of(spec)
    padded = f"{length} + 2 × {padding}" if padding else f"{length}"
    division = f"({padded} − {window}) / {stride}"
    moves = (length + 2 * padding - window) / stride
    if spec.ceil_mode:
        formula = f"⌈{division}⌉"
        whole_moves = math.ceil(moves)
    else:
        formula = f"⌊{division}⌋"
        whole_moves = math.floor(moves)
    lines = [f"{formula} + 1 = {whole_moves} + 1 = {whole_moves + 1}."]

    starts = window_starts(length, spec)
    if whole_moves + 1 > len(starts):
        lines.append("But the last of those would start past the end of x, so it is dropped.")
    listed = listing(starts) if len(starts) < 8 else f"{listing(starts[:3])}, …, {starts[-1]}"
    lines.append(f"A window starts at: {listed}. The first cell of x is number 0.")
    return "\n".join(lines)


def window_starts(length: int, spec: PoolSpec) -> list[int]:
    """The column at which each window starts, in one row of `length` cells."""
    one_row = PoolSpec(
        "max", (1, spec.pool_size[1]), spec.stride, (0, padding_of(spec)), ceil_mode=spec.ceil_mode
    )
    return [window.taps[0].cell[1] for window in trace([[0] * length], one_row).windows]


def forward(traced: Trace) -> str:
    lines = []
    for window in traced.windows:
        values = [tap.value for tap in window.taps if tap.kind == "real"]
        if traced.spec.mode == "max":
            step = f"max({listing(values)})"
        else:
            step = f"({added(values)}) / {window.divisor}"
        result = answer_number(traced.y[window.output])
        lines.append(f"{at('y', window.output)} = {step} = {result}")
    return "\n".join(lines)


def backward(traced: Trace) -> str:
    lines = []
    for window in traced.windows:
        sent = f"{at('dy', window.output)} = {answer_number(traced.dy[window.output])}"
        if window.winners:
            winner = window.winners[0]
            lines.append(
                f"{sent} goes to the {answer_number(traced.x[winner])} at {at('x', winner)}."
            )
        else:
            share = answer_number(traced.dy[window.output] / window.divisor)
            lines.append(f"{sent} gives {share} to each real cell of its window.")
    return "\n".join(lines + sums(traced))


def sums(traced: Trace) -> list[str]:
    """A line for each cell that more than one window sends to."""
    arrivals = defaultdict(list)
    for output, cell, weight in traced.edges:
        arrivals[cell].append(weight * traced.dy[output])
    lines = [
        f"{at('dx', cell)} = {added(terms)} = {answer_number(traced.dx[cell])}"
        for cell, terms in sorted(arrivals.items())
        if len(terms) > 1
    ]
    if len(arrivals) < traced.x.size:
        lines.append("Every other cell gets 0.")
    return lines


def padding_of(spec: PoolSpec) -> int:
    """Practice pads every side alike."""
    return int(spec.padding[0][0])


def at(array: str, cell: Cell) -> str:
    return f"{array}[{cell[0]}, {cell[1]}]"


def listing(values: Iterable[float]) -> str:
    return ", ".join(map(answer_number, values))


def added(values: Iterable[float]) -> str:
    return " + ".join(map(answer_number, values)).replace("+ −", "− ")
