"""Poolings that are one step from the right one, for the table of known mistakes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.reference import right_dx, right_y
from lesson_lib.diagnosis.runs import Case
from lesson_lib.diagnosis.wrong_gradients import backward_variants
from lesson_lib.phrases import fraction

ZERO_PADDING = (
    "Zero padding under max",
    "Your padding counts as 0, as with `border='zero'`, and 0 is larger than a negative cell. "
    "Padding must never win, so leave it out of the maximum.",
)
SAME_BUT = "Your code calculates the same pooling, but with"
DIVISORS = {
    "real": "the number of real cells in its window",
    "padded": "the number of cells in its window, padding included",
    "window": "the size of a whole window, even where it reaches past the edge",
}
BORDERS = {
    "edge": "copies of the edge",
    "reflect": "a mirror image of the input",
    "wrap": "cells from the opposite edge, which is what a negative index reads",
}
OTHER_PLACINGS: dict[str, list[object]] = {
    "stride": [1],
    "dilation": [1],
    "ceil_mode": [False, True],
    "padding": [0, "same", "same_lower", "full"],
}
SpecChange = Callable[[PoolSpec], PoolSpec]


def other_poolings(exam: Examination) -> Iterator[Mistake]:
    """The mistakes that this pooling's code could make, each with its imitation."""
    pooling = exam.pooling
    if pooling is None:
        return
    shown = exam.shown
    spec = pooling(*shown.case.values())
    is_backward = exam.gradient_name is not None

    def on_a_case(imitate: Callable[..., object], *values: object) -> object:
        """An imitation here takes x, then dy if this is a backward pass, and then the spec."""
        case: Case = dict(zip(shown.case, values, strict=True))
        x = case["x"] if "x" in case else np.zeros(case["shape"])
        if is_backward:
            return imitate(x, case["dy"], pooling(*values))
        return imitate(x, pooling(*values))

    variants = list(backward_variants(spec) if is_backward else forward_variants(spec, shown.got))
    for name, advice, change in other_settings(spec):
        imitate = partial(changed_dx if is_backward else changed_y, change)
        variants.append(Mistake(name, advice, imitate))
    for variant in variants:
        if variant.imitate:
            yield replace(variant, imitate=partial(on_a_case, variant.imitate))


def changed_y(change: SpecChange, x: Array, spec: PoolSpec) -> Array:
    return right_y(x, change(spec))


def changed_dx(change: SpecChange, x: Array, dy: Array, spec: PoolSpec) -> Array:
    return right_dx(x, dy, change(spec))


def setting(**fields: Any) -> SpecChange:
    return lambda spec: replace(spec, **fields)


def other_settings(spec: PoolSpec) -> Iterator[tuple[str, str, SpecChange]]:
    """Right poolings of a slightly different spec: a name, advice, and that change of the spec."""
    yield *ZERO_PADDING, setting(border="zero")
    split = "Tied cells share the gradient, as with `ties='split'`. The first should get it all."
    yield "Ties are split", split, setting(ties="split")
    whole = "The first tied cell gets all the gradient, as with `ties='first'`. They should share."
    yield "Ties are not split", whole, setting(ties="first")
    if spec.mode == "avg":
        for divisor, what in DIVISORS.items():
            advice = f"You always divide by {what}, as with `divisor={divisor!r}`."
            yield "The wrong divisor", advice, setting(divisor=divisor)
    yield "Another reduction", f"{SAME_BUT} an average of each window.", setting(mode="avg")
    yield "Another reduction", f"{SAME_BUT} a maximum of each window.", setting(mode="max")
    title = "No divisor" if spec.mode == "avg" else "Another reduction"
    yield title, f"{SAME_BUT} a sum of each window.", setting(mode="avg", divisor=1)
    for name, values in OTHER_PLACINGS.items():
        for value in values:
            yield "Other windows", f"{SAME_BUT} `{name}={value!r}`.", setting(**{name: value})
    advice = f"{SAME_BUT} a stride equal to the window's size."
    yield "Other windows", advice, lambda spec: replace(spec, stride=spec.pool_size)


def forward_variants(spec: PoolSpec, got: Array | None) -> Iterator[Mistake]:
    """Each `imitate` takes x and the spec. `got` is the code's wrong result."""
    if spec.mode == "max" and got is not None and got.size:
        yield from max_variants(spec, lowest=got.min(), highest=got.max())
    if spec.mode == "pnorm":
        yield from norm_variants(spec.p)
    yield Mistake("Another reduction", f"{SAME_BUT} the median of each window.", medians)
    for mode, what in BORDERS.items():
        advice = f"Your code fills the padding with {what}. It must not."
        yield Mistake("The padding is read", advice, partial(padded, mode=mode))
    yield Mistake(
        "A window at the edge moves inwards",
        "When its start is below 0, your code moves the whole window. Only the start should be "
        "cut to 0: the end stays where it was.",
        moved_inwards,
    )
    yield Mistake(
        "Negative indices wrap around",
        "In Python, row -1 is the last row. Skip every position below 0.",
        wrapped,
    )


def max_variants(spec: PoolSpec, lowest: float, highest: float) -> Iterator[Mistake]:
    yield Mistake(
        f"A maximum that is never below {fraction(lowest)}",
        f"Your result is right, except that it is never below {fraction(lowest)}. That number "
        "takes part in the maximum, and wins when all of a window's cells are lower.",
        lambda x, spec: np.maximum(right_y(x, spec), lowest),
    )
    yield Mistake(
        "The minimum", "You take each window's smallest value.", lambda x, spec: -right_y(-x, spec)
    )
    by_size = "You take the value that is furthest from 0, which may be a negative one."
    yield Mistake("Sizes are compared, not values", by_size, furthest_from_zero)
    if lowest != 0 or spec.border == "zero":  # otherwise ZERO_PADDING has better words
        wins = f"Your padding counts as {fraction(highest)}, and wins over any lower cell."
        yield Mistake("The padding wins", wins, partial(padded, constant_values=highest))


def norm_variants(p: float) -> Iterator[Mistake]:
    def total(x: Array, spec: PoolSpec, divisor: str | int = 1) -> Array:
        return right_y(x, replace(spec, mode="avg", divisor=divisor))

    yield Mistake(
        "The root is missing",
        f"You return each window's sum of powers. Raise it to the power {fraction(1 / p)}.",
        lambda x, spec: total(abs(x) ** p, spec),
    )
    yield Mistake(
        "A mean under the root",
        "You take the root of the mean of the powers. A p-norm takes that of their sum.",
        lambda x, spec: total(abs(x) ** p, spec, "real") ** (1 / p),
    )


def medians(x: Array, spec: PoolSpec) -> Array:
    y = np.zeros(spec.output_shape(x.shape))
    for i, j, rows, cols in place_windows(spec, *x.shape[-2:]):
        y[..., i, j] = np.median(x[..., rows, cols], axis=(-2, -1))
    return y


def furthest_from_zero(x: Array, spec: PoolSpec) -> Array:
    highest = right_y(x, spec)
    lowest = -right_y(-x, spec)
    return np.where(highest >= -lowest, highest, lowest)


def padding_of(x: Array, spec: PoolSpec) -> list[tuple[int, int]]:
    windows = place_windows(spec, *x.shape[-2:])
    return [(axis.before, axis.after) for axis in (windows.rows, windows.cols)]


def pad_planes(x: Array, padding: list[tuple[int, int]], **how: Any) -> Array:
    leading_axes = [(0, 0) for _ in x.shape[:-2]]
    return np.pad(x, leading_axes + padding, **how)


def padded(x: Array, spec: PoolSpec, **how: object) -> Array:
    """Pool x with its padding written out, as `np.pad` writes it."""
    with_padding = pad_planes(x, padding_of(x, spec), **how)
    return right_y(with_padding, replace(spec, padding=((0, 0), (0, 0))))


def moved_inwards(x: Array, spec: PoolSpec) -> Array:
    reduce = np.max if spec.mode == "max" else np.mean
    height, width = spec.pool_size
    y = np.zeros(spec.output_shape(x.shape))
    for i, j, rows, cols in place_windows(spec, *x.shape[-2:]):
        cells = x[..., rows.start : rows.start + height, cols.start : cols.start + width]
        y[..., i, j] = reduce(cells, axis=(-2, -1))
    return y


def wrapped(x: Array, spec: PoolSpec) -> Array:
    (top, bottom), (left, right) = padding_of(x, spec)
    wrapped_before = pad_planes(x, [(top, 0), (left, 0)], mode="wrap")
    return right_y(wrapped_before, replace(spec, padding=((0, bottom), (0, right))))
