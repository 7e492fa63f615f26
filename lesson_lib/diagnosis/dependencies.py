"""Change one cell at a time: which inputs does an output read, and where does a gradient go?"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.cards import Mistake
from lesson_lib.diagnosis.runs import agree, differences, numbers, run
from lesson_lib.diagnosis.trials import Examination, data_names
from lesson_lib.diagnosis.wrong_poolings import ASSIGNS
from lesson_lib.phrases import fraction, listed

MOST_PROBES = 300
DIVISIBLE = 720_720  # by 1 to 16, so that code which rounds its shares still shows their routes
Probe = Callable[[Array], Any]  # the result, with one argument of the failing input replaced


def probes(exam: Examination, name: str) -> tuple[Probe, Probe]:
    """The code and the right function. The first gives None if its result has another shape."""
    first = exam.first

    def theirs(array: Array) -> Array | None:
        got = exam.ask(first.case | {name: array})
        return got if got is not None and got.shape == first.wanted.shape else None

    return theirs, lambda array: numbers(run(exam.expected, first.case | {name: array}).value)


def responses(probe: Probe, base: Array, step: float) -> Array | None:
    """How the result moves for a step in each cell, shaped (*base.shape, *result.shape)."""
    units = np.eye(base.size).reshape(-1, *base.shape)
    still, *moved = [probe(base), *(probe(base + step * unit) for unit in units)]
    if any(result is None or not np.isfinite(result).all() for result in (still, *moved)):
        return None
    return (np.array(moved) - still).reshape(*base.shape, *still.shape) / step


def is_probeable(exam: Examination, name: str) -> bool:
    first = exam.first
    return first.has_right_shape and first.got.ndim > 0 and first.case[name].size <= MOST_PROBES


def misreading(exam: Examination) -> Iterator[Mistake]:
    """Raise and lower each cell of a constant input, and see which outputs move."""
    first = exam.first
    name = next(iter(data_names(first.case)), "")
    if not name or exam.gradient_name or exam.parts or not is_probeable(exam, name):
        return
    x, (theirs, ours) = first.case[name], probes(exam, name)
    found: Any = [responses(f, np.ones(x.shape), step) for f in (theirs, ours) for step in (8, -8)]
    if any(each is None for each in found):
        return
    for output in map(tuple, np.argwhere(differences(first.wanted, first.got))):
        up, down, right_up, right_down = (each[(..., *output)] for each in found)
        reads, should = abs(up) + abs(down) > 1e-6, abs(right_up) + abs(right_down) > 1e-6
        cell = cell_name("y" if exam.pooling else "result", output)
        if should.any() and (reads != should).any() and ignores_the_rest(theirs, x, reads, output):
            yield wrong_reads(exam, cell, name, reads, should)
        linear = agree(up, down) and agree(right_up, right_down)
        if linear and (reads == should).all() and agree((up * x).sum(), first.got[output]):
            yield wrong_weights(f"Your {cell} takes", name, up, right_up)


def ignores_the_rest(probe: Probe, x: Array, reads: Array, output: tuple[int, ...]) -> bool:
    """A median reads cells that no single change shows, so change all the others at once."""
    results = [probe(np.where(reads, x, other)) for other in (x, abs(x) + 99, -abs(x) - 99)]
    return all(y is not None and agree(results[0][output], y[output]) for y in results)


def wrong_reads(exam: Examination, cell: str, name: str, reads: Array, should: Array) -> Mistake:
    if not reads.any():
        advice = f"Your {cell} does not change with `{name}`. Does your code ever calculate it?"
        return Mistake("An output that depends on nothing", advice)
    axes = exam.axis_names(name, reads.ndim)
    sides = zip(axes, extents(axes, reads), extents(axes, should), strict=True)
    wrong = {axis: (got, wanted) for axis, got, wanted in sides if got != wanted}
    if wrong:
        got, wanted = (" of ".join(side[::-1]) for side in zip(*wrong.values(), strict=True))
        advice = f"Your {cell} depends on {got} of `{name}`. It should depend on {wanted}."
    elif (missed := should & ~reads).any():
        advice = f"Your {cell} does not depend on {cells_named(name, missed)}, and it should."
    else:
        advice = f"Your {cell} depends on {cells_named(name, reads & ~should)}, and it should not."
    for axis in wrong.keys() & {"channel"} or wrong.keys() & {"sample"} if exam.pooling else ():
        return Mistake(f"Mixed {axis}s", f"{advice} Each {axis} is pooled on its own.")
    return Mistake("An output depends on the wrong cells", advice)


def wrong_weights(subject: str, name: str, weights: Array, right: Array) -> Mistake:
    at = tuple(np.argwhere(differences(right, weights))[0])
    used = right != 0
    alike = used.sum() > 1 and np.ptp(weights[used]) + np.ptp(right[used]) < 1e-6
    cells = f"each of its {used.sum()} cells" if alike else cell_name(name, at)
    advice = f"{subject} {cells} with weight {fraction(weights[at])}, not {fraction(right[at])}."
    return Mistake("The wrong weights", advice)


def misrouting(exam: Examination) -> Iterator[Mistake]:
    """Send back a gradient from one output at a time, and see where it lands."""
    first, name = exam.first, exam.gradient_name
    if name is None or not is_probeable(exam, name):
        return
    dy, (theirs, ours) = first.case[name], probes(exam, name)
    idle = theirs(np.zeros(dy.shape))
    if agree(first.got, idle) and first.got.any():
        yield Mistake(f"`{name}` is ignored", f"Your result stays the same when `{name}` is all 0.")
    if idle is not None and idle.any():
        stray = f"Even if `{name}` is all 0, your result is not 0 in {place('dx', idle != 0)}."
        yield Mistake(
            f"A part that does not come from `{name}`", f"{stray} Does it start from zeros?"
        )
    routes, right = (responses(probe, np.zeros(dy.shape), DIVISIBLE) for probe in (theirs, ours))
    if routes is None or right is None:
        return
    yield from wrong_meeting(theirs, dy, right)
    for output in np.ndindex(dy.shape):
        if not agree(right[output], routes[output]):
            yield wrong_route(exam, output, routes[output], right[output])


def wrong_meeting(theirs: Probe, dy: Array, routes: Array) -> Iterator[Mistake]:
    """Follow the right routes, and try other rules than a sum where several meet."""
    weights = routes.reshape(dy.size, -1)
    gradients = dy, *np.random.RandomState(0).randint(1, 99, (6, *dy.shape)) / 4

    def by_rule(rule: Callable[[Array], Any], dy: Array) -> Array:
        arriving = ((dy.ravel() * cell)[cell != 0] for cell in weights.T)
        dx = [rule(shares) if shares.size else 0 for shares in arriving]
        return np.reshape(dx, routes.shape[dy.ndim :])

    meet = "Where several values reach one cell, you keep {}. They should add up."
    rules: list[tuple[Mistake, Any]] = [
        (Mistake(*ASSIGNS), lambda shares: shares[-1]),
        (Mistake("Overlaps are not added", meet.format("only the largest")), np.max),
        (Mistake("Overlaps are averaged", meet.format("their mean")), np.mean),
    ]
    for mistake, rule in rules:
        if all(agree(by_rule(rule, each), theirs(each)) for each in gradients):
            yield mistake


def wrong_route(exam: Examination, output: tuple[int, ...], route: Array, right: Array) -> Mistake:
    name = str(exam.gradient_name)
    source = cell_name(name, output)
    target = "dx" if name == "dy" else "result"
    lands, should = abs(route) > 1e-6, abs(right) > 1e-6
    if (lands == should).all():
        return wrong_weights(f"Your code sends {source} to", target, route, right)
    cure = f"It should reach {place(target, should)}."
    sent = "Gradient" if name == "dy" else "A value"
    if not lands.any():
        return Mistake(f"{sent} is lost", f"In your code, {source} reaches no cell. {cure}")
    advice = f"Your code sends {source} to {place(target, lands)}. {cure}"
    return Mistake(f"{sent} goes to the wrong cells", advice)


def place(array: str, mask: Array) -> str:
    """A few cells by name, or a block of one plane by its rows and columns."""
    is_block = mask.sum() == np.prod([len(np.unique(along)) for along in np.nonzero(mask)])
    if mask.sum() > 2 and is_block and mask.ndim == 2:
        return " of ".join(extents(("row", "column"), mask)[::-1])
    return cells_named(array, mask) if mask.any() else "no cell"


def cell_name(array: str, index: Sequence[int]) -> str:
    return f"`{array}[{','.join(map(str, index))}]`"


def cells_named(array: str, mask: Array) -> str:
    return listed([cell_name(array, index) for index in np.argwhere(mask).tolist()], most=4)


def extents(axes: Sequence[str], mask: Array) -> list[str]:
    """How far a set of cells reaches along each axis: "row 1", "rows 1 to 3", "rows 0 and 2"."""
    texts = []
    for axis, positions in zip(axes, map(np.unique, np.nonzero(mask)), strict=True):
        is_run = np.ptp(positions) == len(positions) - 1 > 0
        words = f"{positions[0]} to {positions[-1]}" if is_run else listed(map(str, positions))
        texts.append(f"{axis}{'s' * (len(positions) > 1)} {words}")
    return texts
