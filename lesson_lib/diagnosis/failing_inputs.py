"""What the failing inputs have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec, changed_fields
from lesson_lib.diagnosis.reference import right_dx
from lesson_lib.diagnosis.runs import Case, agree
from lesson_lib.diagnosis.trials import REFUSAL, Examination, Trial, data_names

Trait = tuple[str, str, Any]  # how to say that it holds, and that it does not; whether it holds
FEWEST = 3  # inputs on the other side of a line, for the line to mean anything
FEATURES = ("there is padding", "there is dilation", "windows overlap")  # each needs its own code


def pattern(exam: Examination, exact: bool = True) -> str:
    """A sentence on which inputs fail, or "". An `exact` one fits all, or names a feature."""
    first = exam.first
    groups = {
        "On the inputs tried": exam.trials,
        "On the inputs of floats": [t for t in exam.trials if not t.has_integers],
        "On the valid inputs": [t for t in exam.trials if t.expected is not REFUSAL],
    }
    for scope, trials in groups.items():
        found = splits(exam, trials) if first in trials else ()
        score, sentence = max(found, key=lambda scored: scored[0], default=(0, ""))
        if score >= (1 if exact else 1 / 3):
            return f"{scope}, your code is {sentence}."
    return ""


def splits(exam: Examination, trials: list[Trial]) -> Iterator[tuple[float, str]]:
    """Traits that every failure has, alone or two together, scored by how often they fail."""
    failed = np.array([not trial.passed for trial in trials])
    table = [{(yes, no): bool(on) for yes, no, on in traits(exam, trial)} for trial in trials]
    sides: dict[tuple[str, str], Array] = {}
    for yes, no in dict.fromkeys(key for row in table for key in row):
        holds = np.array([row.get((yes, no), False) for row in table])
        sides |= {(yes, no): holds, (no, yes): ~holds}
    shared = {key: has for key, has in sides.items() if has[failed].all() and sum(~has) >= FEWEST}
    for (yes, no), has in shared.items():
        if failed[has].all():
            yield 2, f"right when {no}, and wrong when {yes}"
        elif has.mean() ** failed.sum() < 1e-3:  # unlikely by chance
            yield 1 if yes in FEATURES else failed[has].mean(), f"wrong only when {yes}"
    for (one, has_one), (other, has_other) in combinations(shared.items(), 2):
        if failed[has_one & has_other].all() and failed.sum() >= FEWEST:
            yield 1, f"wrong exactly when {one[0]} and {other[0]}"


def traits(exam: Examination, trial: Trial) -> Iterator[Trait]:
    """Where two traits split the inputs alike, the earlier one is reported."""
    case = trial.case
    for (yes, no), test in exam.traits.items():
        yield yes, no, test(*case.values())
    name = next(iter(data_names(case)), "")
    shape = case.get("shape") or np.shape(case.get(name, 0))
    yield from shape_traits(shape, exam.axis_names(name, len(shape)))
    if exam.pooling:
        yield from window_traits(exam.pooling(*case.values()), shape)
    yield from setting_traits(case)
    for name in data_names(case):
        yield from value_traits(name, case[name])


def shape_traits(shape: tuple[int, ...], axes: Sequence[str]) -> Iterator[Trait]:
    for axis, length in zip(axes, shape, strict=False):
        if axis not in ("row", "column"):
            yield f"there is one {axis}", f"there are several {axis}s", length == 1
    if len(shape) > 1 and axes[-1] == "column":
        height, width = shape[-2:]
        yield "the input is square", "the input is not square", height == width
        yield "the input is wider than tall", "the input is square or tall", width > height
        yield "the input is taller than wide", "the input is square or wide", height > width
        thin = "the input has only one row or column"
        yield thin, "the input has several rows and columns", min(height, width) == 1
        yield "both sides are even", "a side is odd", height % 2 == width % 2 == 0


def window_traits(spec: PoolSpec, shape: tuple[int, ...]) -> Iterator[Trait]:
    windows = place_windows(spec, *shape[-2:])
    reads = np.zeros(shape[-2:], int)
    for _, _, rows, cols in windows:
        reads[rows, cols] += 1
    yield "there is one window", "there are several windows", windows.output_shape == (1, 1)
    yield "windows overlap", "windows do not overlap", reads.max() > 1
    yield "some cells lie in no window", "every cell lies in a window", reads.min() == 0
    for name in "padding", "dilation":
        yield f"there is {name}", f"there is no {name}", name in changed_fields(spec)


def has_ties(exam: Examination, trial: Trial) -> bool:
    """Whether a backward pass must choose between equal maxima."""
    if not exam.pooling or not {"x", "dy"} <= trial.case.keys():
        return False
    spec, x = exam.pooling(*trial.case.values()), trial.case["x"]
    dy = np.random.RandomState(0).rand(*spec.output_shape(x.shape))
    rules = (replace(spec, ties=rule) for rule in ("first", "split"))
    return spec.mode == "max" and not agree(*(right_dx(x, dy, rule) for rule in rules))


def setting_traits(case: Case) -> Iterator[Trait]:
    sizes = {f"`{name}`": value for name, value in case.items() if isinstance(value, int)}
    for name, value in sizes.items():
        yield f"{name} is {value}", f"{name} is not {value}", True
        yield f"{name} is even", f"{name} is odd", value % 2 == 0
    for (one, a), (other, b) in permutations(sizes.items(), 2):
        yield f"{one} equals {other}", f"{one} differs from {other}", a == b
        yield f"{one} is more than {other}", f"{one} is at most {other}", a > b
        yield f"{other} divides {one}", f"{other} does not divide {one}", b and a % b == 0
    for name, value in case.items():
        if isinstance(value, str) and value.isalpha():
            yield f'`{name}` is `"{value}"`', f'`{name}` is not `"{value}"`', True


def value_traits(name: str, array: Array) -> Iterator[Trait]:
    holdings = {
        "-inf": np.isneginf(array),
        "numbers below -1e30": array < -1e30,
        "negative numbers": array < 0,
        "positive numbers": array > 0,
        "zeros": array == 0,
        "fractions": array != np.round(array),
        "equal values": np.unique(array).size < array.size,
    }
    for what, cells in holdings.items():
        yield f"`{name}` holds {what}", f"`{name}` holds no {what}", np.any(cells)
