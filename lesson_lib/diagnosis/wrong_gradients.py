"""Backward passes that are one step from the right one, for the table of known mistakes."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.reference import right_dx, right_y

Choice = Callable[[Array], Array]  # marks the cells of a window that get its gradient

ASSIGNS = (
    "Gradients are assigned, not added",
    "A cell that is in several windows keeps only the last one's share. The shares must add up. "
    "`=` replaces a value, and `dx[cells] += dy` counts a repeated cell only once.",
)
LAST_TIE = (
    "The last tie wins",
    "Of several equal maxima, your code picks the last. The first in reading order should win.",
)
WRONG_CHOICES: list[tuple[str, str, Choice]] = [
    (
        "Full gradient to every tie",
        "Every cell that equals its window's maximum gets the whole gradient, so the total is "
        "too large. Only the first should get it, as `argmax` chooses.",
        lambda window: window == window.max(),
    ),
    (*LAST_TIE, lambda window: first_maximum(window[::-1, ::-1])[::-1, ::-1]),
    (
        "Ties are decided column by column",
        "The first maximum in reading order should win: across a row, and then down.",
        lambda window: first_maximum(window.T).T,
    ),
    (
        "The winner's row and column are swapped",
        "Inside each window, your code uses the winner's row as its column, and its column "
        "as its row.",
        lambda window: first_maximum(window).T,
    ),
    (
        "The minimum wins",
        "The gradient goes to each window's smallest value.",
        lambda window: first_maximum(-window),
    ),
    (
        "Sizes are compared, not values",
        "The gradient goes to the value that is furthest from 0, which may be a negative one.",
        lambda window: first_maximum(abs(window)),
    ),
    (
        "Every cell gets the gradient",
        "That is the backward pass of a sum. Only the winner affects a maximum.",
        lambda window: np.ones(window.shape),
    ),
]


def backward_variants(spec: PoolSpec) -> Iterator[Mistake]:
    """Each `imitate` takes x, dy and the spec."""
    if spec.mode == "avg":
        yield Mistake(*ASSIGNS, overwritten_average)
    if spec.mode != "max":
        return
    yield Mistake(*ASSIGNS, overwritten_winners)
    for name, advice, choose in WRONG_CHOICES:
        yield Mistake(name, advice, partial(routed_by, choose))
    yield Mistake(
        "Each window overwrites those before it",
        "You assign to the whole window, so its zeros erase gradient that overlapping windows "
        "put there. Add with `+=`.",
        partial(routed_by, first_maximum, adds=False),
    )
    for only_first, adds in product((True, False), (False, True)):
        yield Mistake(
            "The winner is looked for in the whole of x",
            "Your code finds a window's maximum by its value, and the same value can also stand "
            "outside that window. Look for it inside the window only.",
            partial(routed_by_value, only_first=only_first, adds=adds),
        )
    yield Mistake(
        "The maximum is sent back",
        "That is unpooling. `x` says where the gradient goes, and `dy` says how much.",
        lambda x, dy, spec: right_dx(x, right_y(x, spec), spec),
    )
    yield Mistake(
        "The gradient is multiplied by the maximum",
        "A maximum has slope 1 in its winner. `x` says where the gradient goes, and not how much.",
        lambda x, dy, spec: right_dx(x, dy * right_y(x, spec), spec),
    )


def first_maximum(window: Array) -> Array:
    marks = np.zeros(window.shape, bool)
    marks.flat[window.argmax()] = True
    return marks


def routed_by(choose: Choice, x: Array, dy: Array, spec: PoolSpec, adds: bool = True) -> Array:
    """Send each window's gradient to the cells that `choose` marks in it."""
    dx = np.zeros(x.shape)
    for plane in np.ndindex(x.shape[:-2]):
        for i, j, rows, cols in place_windows(spec, *x.shape[-2:]):
            shares = choose(x[plane][rows, cols]) * dy[plane][i, j]
            if adds:
                dx[plane][rows, cols] += shares
            else:
                dx[plane][rows, cols] = shares
    return dx


def routed_by_value(x: Array, dy: Array, spec: PoolSpec, only_first: bool, adds: bool) -> Array:
    """Send each window's gradient to where its maximum stands in the whole plane."""
    dx = np.zeros(x.shape)
    for output, maximum in np.ndenumerate(right_y(x, spec)):
        plane = output[:-2]
        cells = x[plane] == maximum
        if only_first:
            cells = first_maximum(cells)
        if adds:
            dx[plane][cells] += dy[output]
        else:
            dx[plane][cells] = dy[output]
    return dx


def overwritten_winners(x: Array, dy: Array, spec: PoolSpec) -> Array:
    dx = np.zeros(x.shape)
    for plane in np.ndindex(x.shape[:-2]):
        for i, j, rows, cols in place_windows(spec, *x.shape[-2:]):
            dx[plane][rows, cols][first_maximum(x[plane][rows, cols])] = dy[plane][i, j]
    return dx


def overwritten_average(x: Array, dy: Array, spec: PoolSpec) -> Array:
    shares = dy / place_windows(spec, *x.shape[-2:]).divisors
    return routed_by(np.ones_like, x, shares, spec, adds=False)
