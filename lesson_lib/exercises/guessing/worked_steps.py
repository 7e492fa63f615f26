"""A practice problem's working, one line for each step, read from the trace."""

from collections import defaultdict
from collections.abc import Iterable

from lesson_lib import PoolSpec, trace
from lesson_lib.core.traces import Cell, Trace
from lesson_lib.exercises.guessing.entries import write_number


def size(length: int, spec: PoolSpec) -> str:
    window, stride, padding = spec.pool_size[0], spec.stride[0], padding_of(spec)
    one_row = PoolSpec("max", (1, window), stride, (0, padding), ceil_mode=spec.ceil_mode)
    starts = [found.taps[0].cell[1] for found in trace([[0] * length], one_row).windows]
    room = f"({length}{f' + 2 × {padding}' if padding else ''} − {window}) / {stride}"
    steps = (length + 2 * padding - window) / stride
    formula, whole = (f"⌈{room}⌉", -(-steps // 1)) if spec.ceil_mode else (f"⌊{room}⌋", steps // 1)
    lines = [f"{formula} + 1 = {whole:g} + 1 = {whole + 1:g}."]
    if whole + 1 > len(starts):
        lines.append("But the last of those would start past the end of x, so it is dropped.")
    listed = listing(starts) if len(starts) < 8 else f"{listing(starts[:3])}, …, {starts[-1]}"
    return "\n".join([*lines, f"A window starts at: {listed}. The first cell of x is number 0."])


def forward(traced: Trace) -> str:
    lines = []
    for window in traced.windows:
        values = [tap.value for tap in window.taps if tap.kind == "real"]
        is_max = traced.spec.mode == "max"
        step = f"max({listing(values)})" if is_max else f"({added(values)}) / {window.divisor}"
        lines.append(f"{at('y', window.output)} = {step} = {write_number(traced.y[window.output])}")
    return "\n".join(lines)


def backward(traced: Trace) -> str:
    lines = []
    for window in traced.windows:
        sent = f"{at('dy', window.output)} = {write_number(traced.dy[window.output])}"
        if window.winners:
            winner = window.winners[0]
            lines.append(
                f"{sent} goes to the {write_number(traced.x[winner])} at {at('x', winner)}."
            )
        else:
            share = write_number(traced.dy[window.output] / window.divisor)
            lines.append(f"{sent} gives {share} to each real cell of its window.")
    return "\n".join(lines + sums(traced))


def sums(traced: Trace) -> list[str]:
    """A line for each cell that more than one window sends to."""
    arrivals = defaultdict(list)
    for output, cell, weight in traced.edges:
        arrivals[cell].append(weight * traced.dy[output])
    lines = [
        f"{at('dx', cell)} = {added(terms)} = {write_number(traced.dx[cell])}"
        for cell, terms in sorted(arrivals.items())
        if len(terms) > 1
    ]
    return lines + (["Every other cell gets 0."] if len(arrivals) < traced.x.size else [])


def padding_of(spec: PoolSpec) -> int:
    """Practice pads every side alike."""
    return int(spec.padding[0][0])


def at(array: str, cell: Cell) -> str:
    return f"{array}[{cell[0]}, {cell[1]}]"


def listing(values: Iterable[float]) -> str:
    return ", ".join(map(write_number, values))


def added(values: Iterable[float]) -> str:
    return " + ".join(map(write_number, values)).replace("+ −", "− ")
