"""The words beside a picture. Every number in them is read from the trace."""

from collections.abc import Mapping, Sequence

import numpy as np

from lesson_lib.core.geometry import Axis, Windows, ceil_div
from lesson_lib.core.traces import Cell, Edge, Window
from lesson_lib.phrases import counted, listed, number
from lesson_lib.views.excerpt import Excerpt
from lesson_lib.views.text import at, bold, equals, term

MOST_TERMS = 16
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
DIVISORS = {
    "real": "The divisor counts the window's real cells.",
    "padded": "The divisor counts real cells and padding.",
    "window": "The divisor counts every position in the window.",
}


def forward(shown: Excerpt, output: Cell) -> list[str]:
    """Work out one cell of y in numbers. The second line names the cells."""
    spec = shown.spec
    window = shown.window(output)
    y = shown.y.item(output)
    result = _result(y, shown.digits(y))
    values = [tap.value for tap in window.taps if tap.kind == "real"]
    if spec.mode == "avg":
        total = _joined([term(value) for value in values], " + ")
        about = f"{at('y', output)} is the average of its window."
        if not len(values) == len(window.taps) == window.divisor:
            about += " " + DIVISORS.get(str(spec.divisor), "The divisor is fixed.")
        return [f"({total}) / {window.divisor} {result}", about]
    if spec.mode == "pnorm":
        about = f"{at('y', output)} is the {number(spec.p)}-norm of its window."
        return [f"{_norm_of(values, spec.p)} {result}", about]
    rivals = shown.rivals(output)
    won = [tap.cell in window.winners for tap in rivals]
    texts = [number(tap.value, shown.digits(tap.value)) for tap in rivals]
    texts = [bold(text) if winner else text for text, winner in zip(texts, won, strict=True)]
    working = _joined(texts, ", ", keep=won.index(True))
    return [f"max({working}) {result}", _who_won(shown, window)]


def _result(value: float, digits: int = 3) -> str:
    sign, text = equals(value, digits).split(" ")
    return f"{sign} {bold(text)}"


def _norm_of(values: Sequence[float], p: float) -> str:
    if p == 2:
        return f"√({_joined([f'{term(value)}²' for value in values], ' + ')})"
    sizes = [f"|{number(value)}|" for value in values]
    if p == 1:
        return _joined(sizes, " + ")
    power = number(p)
    if not power.isdigit():  # there is no raised decimal point
        return f"({_joined([f'{size}^{power}' for size in sizes], ' + ')})^(1/{power})"
    raised = power.translate(RAISED)
    return f"{raised}√({_joined([size + raised for size in sizes], ' + ')})"


def _who_won(shown: Excerpt, window: Window) -> str:
    best = shown.y.item(window.output)
    edges = shown.edges_from(window.output)
    y = at("y", window.output)
    if len(window.winners) > 1:
        return f"{len(window.winners)} cells tie for {y}, so each is a winner."
    if not edges:
        return f"A zero in the padding wins {y}."
    winner = at("x", edges[0].input)
    if best != best:
        return f"{y} = {winner}, because NaN counts as larger than every number."
    tied = [tap for tap in window.taps if tap.kind == "real" and tap.value == best]
    if len(tied) > 1:
        return f"{y} = {winner}. A tie: it comes first, so it wins."
    return f"{y} = {winner}, the winner."


def returned(shown: Excerpt, output: Cell) -> str:
    """Say where one cell of dy goes, with no index notation."""
    window = shown.window(output)
    edges = shown.edges_from(output)
    start = f"The {bold(number(shown.dy.item(output)))}"
    if not edges:
        return f"{start} reaches no cell."
    if shown.spec.mode == "pnorm":
        return f"{start} is multiplied by each cell's derivative."
    share = bold(number(shown.carried(edges[0])))
    if shown.spec.mode == "avg":
        return f"{start} is split: each cell gets {share}."
    if len(window.winners) > 1:
        return f"{start} is split: each winner gets {share}."
    y = shown.y.item(output)
    return f"{start} goes to the place where the {number(y, shown.digits(y))} was."


def added(shown: Excerpt, output: Cell, received: Mapping[Cell, float]) -> str:
    """The same, for a window that reaches cells which have `received` a gradient already."""
    first, *others = shown.edges_from(output)
    if others:
        return f"The shares of the {bold(number(shown.dy.item(output)))} are added to the cells."
    before = received[first.input]
    share = shown.carried(first)
    total = f"{number(before)} + {bold(term(share))} {equals(before + share)}"
    return f"The same cell won again, so the gradients add: {total}."


def arrived(shown: Excerpt, cell: Cell) -> str:
    """Say what one cell of dx gets, with no index notation."""
    edges = shown.edges_into(cell)
    total = shown.dx.item(cell)
    if not edges:
        return "This cell gets no gradient."
    if len(edges) == 1:
        return f"This cell gets {bold(number(total))} from one window."
    shares = _joined([term(shown.carried(edge)) for edge in edges], " + ", 6)
    return f"{len(edges)} gradients add: {shares} {_result(total)}"


def sent_back(shown: Excerpt, output: Cell) -> str:
    """Say where one cell of dy goes."""
    window = shown.window(output)
    edges = shown.edges_from(output)
    dy = shown.dy.item(output)
    start = f"{at('dy', output)} {equals(dy)}"
    if shown.spec.mode == "avg":
        share = f"{term(dy)} / {window.divisor} {equals(edges[0].weight * dy)}"
        return f"{start} is divided among {counted(len(edges), 'cell')}: each gets {share}."
    if not edges:
        why = "the padding won" if shown.spec.mode == "max" else "the window is all zeros"
        return f"{start} is lost: {why}."
    if shown.spec.mode == "pnorm":
        top = max(edges, key=lambda edge: abs(edge.weight))
        share = (
            f"{at('x', top.input)} gets {term(top.weight)} × {term(dy)} {equals(top.weight * dy)}"
        )
        return f"{start} is multiplied by each cell's derivative: {share}."
    if len(window.winners) > 1:
        lost = " The padding's part is lost." if len(edges) < len(window.winners) else ""
        share = f"{term(dy)} / {len(window.winners)} {equals(edges[0].weight * dy)}"
        return f"{start} is split: each winner gets {share}.{lost}"
    return f"{start} goes to {at('dx', edges[0].input)}."


def read_by(shown: Excerpt, cell: Cell) -> list[str]:
    """Say which windows read one cell of x. The second line names the cells."""
    readers = shown.readers(cell)
    value = shown.x.item(cell)
    start = f"This {bold(number(value, shown.digits(value)))}"
    if not readers:
        return [f"{start} is in no window.", f"{at('x', cell)} is never read."]
    line = f"{start} is in {counted(len(readers), 'window')}"
    if shown.spec.mode == "max":
        line += f", and wins {len(shown.edges_into(cell)) or 'none'}"
    outputs = listed(at("y", output) for output in readers)
    return [f"{line}.", f"{at('x', cell)} is read by {outputs}."]


def backward(shown: Excerpt, cell: Cell) -> str:
    """Work out one cell of dx, term by term."""
    edges = shown.edges_into(cell)
    start = at("dx", cell)
    if not edges:
        why = "it won no window" if shown.spec.mode == "max" else "the derivative at a zero is 0"
        return f"{start} = 0: {why if shown.readers(cell) else 'no window reads it'}."
    names = _joined([_weighted(shown, edge, at("dy", edge.output)) for edge in edges], " + ", 6)
    shares = _joined([term(shown.carried(edge)) for edge in edges], " + ", 6)
    working = f" = {shares}" if len(edges) > 1 else ""
    return f"{start} = {names}{working} {equals(shown.dx.item(cell))}"


def _weighted(shown: Excerpt, edge: Edge, dy: str) -> str:
    if edge.weight == 1:
        return dy
    if shown.spec.mode == "pnorm":
        return f"{term(edge.weight)}·{dy}"
    return f"{dy}/{round(1 / edge.weight)}"


@np.errstate(all="ignore")
def gradient_totals(shown: Excerpt) -> str:
    sums = f"Σ dy {equals(shown.dy.sum())}, Σ dx {equals(shown.dx.sum(dtype=float))}"
    return f"{sums}; dx is nonzero in {np.count_nonzero(shown.dx):,} of {shown.dx.size:,} cells."


def size_formulas(placed: Windows) -> list[str]:
    down, across = _size_formula(placed.rows), _size_formula(placed.cols)
    return [f"size = {down}"] if down == across else [f"rows = {down}", f"columns = {across}"]


def _size_formula(axis: Axis) -> str:
    if axis.bins is not None:
        widths = " or ".join(map(str, np.unique(axis.spans["taps"])))
        return f"{counted(axis.bins, 'bin')} over {axis.length} cells, {widths} wide"
    padding = f" + {axis.before} + {axis.after}" if axis.before or axis.after else ""
    room = f"({axis.length}{padding} − {axis.extent}) / {axis.stride}"
    span = f" (dilated, a window spans {axis.extent})" if axis.extent != axis.size else ""
    if not axis.ceil_mode:
        return f"⌊{room}⌋ + 1 = {axis.count}{span}"
    if axis.count == ceil_div(axis.padded_length - axis.extent, axis.stride):
        return f"⌈{room}⌉ + 1 − 1 = {axis.count}{span}: the last window would start after the input"
    return f"⌈{room}⌉ + 1 = {axis.count}{span}"


def _joined(terms: Sequence[str], joint: str, most: int = MOST_TERMS, keep: int = 0) -> str:
    """Join the terms. A long list keeps its first few, its last, and the one at `keep`."""
    if len(terms) <= most:
        return joint.join(terms)
    pieces = []
    kept = sorted({*range(most - 3), keep, len(terms) - 1})
    for index in kept:
        if index > 0 and index - 1 not in kept:
            pieces.append("…")
        pieces.append(terms[index])
    return joint.join(pieces)
