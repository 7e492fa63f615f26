"""Send back a gradient from one output at a time, to see where it lands."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.cell_names import cell_name, region_named
from lesson_lib.diagnosis.dependencies import (
    Index,
    Probe,
    code_probe,
    failures_to_probe,
    responses,
    right_probe,
    wrong_weights,
)
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake, Symptom
from lesson_lib.diagnosis.runs import agree
from lesson_lib.diagnosis.trials import Trial
from lesson_lib.diagnosis.wrong_gradients import ASSIGNS

DIVISIBLE = 720_720  # by 1 to 16, so that code which rounds its shares still shows their routes
KEEPS = "Where several values reach one cell, you keep {}. They should add up."
# What code may do, in place of a sum, with the values that reach one cell.
WRONG_MEETINGS: list[tuple[Symptom, Callable[[Array], float]]] = [
    (Symptom(*ASSIGNS), lambda shares: shares[-1]),
    (Symptom("Overlaps are not added", KEEPS.format("only the largest")), np.max),
    (Symptom("Overlaps are averaged", KEEPS.format("their mean")), np.mean),
]


def wrong_routes(exam: Examination) -> Iterator[Mistake]:
    """A backward pass sends a gradient to the wrong cells, or does not add what meets."""
    name = exam.gradient_name
    if name is None:
        return
    for trial in failures_to_probe(exam, name):
        for mistake in wrong_routes_in(exam, trial, name):
            yield replace(mistake, case=trial.case)


def wrong_routes_in(exam: Examination, trial: Trial, name: str) -> Iterator[Mistake]:
    dy = trial.case[name]
    code = code_probe(exam, trial, name)
    zeros = np.zeros(dy.shape)
    from_zeros = code(zeros)
    if from_zeros is not None and from_zeros.any():
        if agree(trial.got, from_zeros):
            advice = f"Your result stays the same when `{name}` is all 0."
            yield Symptom(f"`{name}` is ignored", advice)
        where = region_named("dx", from_zeros != 0)
        yield Symptom(
            f"A part that does not come from `{name}`",
            f"Even if `{name}` is all 0, your result is not 0 in {where}. "
            "Does it start from zeros?",
        )

    routes = responses(code, zeros, DIVISIBLE)
    right_routes = responses(right_probe(exam, trial, name), zeros, DIVISIBLE)
    if routes is None or right_routes is None:
        return
    yield from wrong_meetings(code, dy, right_routes)
    for output in np.ndindex(dy.shape):
        if not agree(right_routes[output], routes[output]):
            yield wrong_route(name, output, routes[output], right_routes[output])


def wrong_meetings(code: Probe, dy: Array, routes: Array) -> Iterator[Mistake]:
    """Follow the right routes, and try other rules than a sum where several meet."""
    more_gradients = np.random.RandomState(0).randint(1, 99, (6, *dy.shape)) / 4
    for mistake, rule in WRONG_MEETINGS:
        gradients = [dy, *more_gradients]
        if all(agree(routed(each, routes, rule), code(each)) for each in gradients):
            yield mistake


def routed(dy: Array, routes: Array, rule: Callable[[Array], float]) -> Array:
    """dx, if `rule` combines the shares that reach each cell."""
    dx = np.zeros(routes.shape[dy.ndim :])
    for cell in np.ndindex(dx.shape):
        weights = routes[..., *cell]
        shares = (dy * weights)[weights != 0]
        if shares.size:
            dx[cell] = rule(shares)
    return dx


def wrong_route(name: str, output: Index, route: Array, right: Array) -> Mistake:
    source = cell_name(name, output)
    target = "dx" if name == "dy" else "result"
    lands = abs(route) > 1e-6
    should = abs(right) > 1e-6
    if (lands == should).all():
        return wrong_weights(f"Your code sends {source} to", target, route, right)
    cure = f"It should reach {region_named(target, should)}."
    sent = "Gradient" if name == "dy" else "A value"
    if not lands.any():
        return Symptom(f"{sent} is lost", f"In your code, {source} reaches no cell. {cure}")
    advice = f"Your code sends {source} to {region_named(target, lands)}. {cure}"
    return Symptom(f"{sent} goes to the wrong cells", advice)
