"""What the failing inputs have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec, changed_fields
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.reference import right_dx
from lesson_lib.diagnosis.runs import Case, agree
from lesson_lib.diagnosis.trials import REFUSAL, Trial, data_names

Trait = tuple[str, str, object]  # how to say that it holds, and that it does not; whether it holds
FEWEST = 3  # inputs without a trait, for that trait to mean anything
FEATURES = ("there is padding", "there is dilation", "windows overlap")  # each needs its own code


class Pattern(NamedTuple):
    """A way to tell the failing inputs from the others."""

    score: float  # 1 or more if it is exact. Otherwise the share of its inputs that fail
    words: str


def something_in_common(exam: Examination) -> Iterator[Mistake]:
    if sentence := pattern(exam, lowest_score=1 / 3):
        yield Mistake("The failures have something in common", "", remark=sentence)


def pattern(exam: Examination, lowest_score: float = 1) -> str:
    """A sentence on which inputs fail, or "" if no pattern is good enough."""
    groups = {
        "On the inputs tried": list(exam.trials),
        "On the inputs of floats": [trial for trial in exam.trials if not trial.has_integers],
        "On the valid inputs": [trial for trial in exam.trials if trial.expected is not REFUSAL],
    }
    if len(exam.trials) - len(exam.failures) < FEWEST:
        return ""
    traits_of = {trial: list(traits(exam, trial)) for trial in exam.trials}
    for scope, trials in groups.items():
        if exam.shown in trials:
            failed = np.array([not trial.passed for trial in trials])
            found = patterns(failed, [traits_of[trial] for trial in trials])
            best = max(found, key=lambda each: each.score, default=None)
            if best and best.score >= lowest_score:
                return f"{scope}, your code is {best.words}."
    return ""


def patterns(failed: Array, traits_of_each: list[list[Trait]]) -> Iterator[Pattern]:
    """Traits that every failure has, alone or two together."""
    shared = {}
    for words, has_it in trait_masks(traits_of_each).items():
        if has_it[failed].all() and np.count_nonzero(~has_it) >= FEWEST:
            shared[words] = has_it

    for (yes, no), has_it in shared.items():
        by_chance = has_it.mean() ** failed.sum()  # that all the failures have the trait
        if failed[has_it].all():
            yield Pattern(2, f"right when {no}, and wrong when {yes}")
        elif by_chance < 1e-3:
            score = 1 if yes in FEATURES else failed[has_it].mean()
            yield Pattern(score, f"wrong only when {yes}")
    for one, other in combinations(shared, 2):
        has_both = shared[one] & shared[other]
        if failed[has_both].all() and failed.sum() >= FEWEST:
            yield Pattern(1, f"wrong exactly when {one[0]} and {other[0]}")


def trait_masks(traits_of_each: list[list[Trait]]) -> dict[tuple[str, str], Array]:
    """For each trait, and for its opposite, which of the inputs have it."""
    count = len(traits_of_each)
    masks = {}
    for number, its_traits in enumerate(traits_of_each):
        for yes, no, holds in its_traits:
            if (yes, no) not in masks:
                masks[yes, no] = np.zeros(count, bool)
                masks[no, yes] = np.ones(count, bool)
            masks[yes, no][number] = holds
            masks[no, yes][number] = not holds
    return masks


def traits(exam: Examination, trial: Trial) -> Iterator[Trait]:
    """Where two traits split the inputs alike, the earlier one is reported."""
    case = trial.case
    for (yes, no), test in exam.traits.items():
        yield yes, no, test(*case.values())
    main_array = next(iter(data_names(case)), "")
    shape = case.get("shape") or np.shape(case.get(main_array, 0))
    yield from shape_traits(shape, exam.axis_names(main_array, len(shape)))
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
        yield "both sides are even", "a side is odd", height % 2 == 0 and width % 2 == 0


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
    spec = exam.pooling(*trial.case.values())
    x = trial.case["x"]
    all_differ = np.unique(x).size == x.size and spec.border == "skip"
    if spec.mode != "max" or all_differ:
        return False
    dy = np.random.RandomState(0).rand(*spec.output_shape(x.shape))
    to_the_first = right_dx(x, dy, replace(spec, ties="first"))
    shared_out = right_dx(x, dy, replace(spec, ties="split"))
    return not agree(to_the_first, shared_out)


def setting_traits(case: Case) -> Iterator[Trait]:
    sizes = {f"`{name}`": value for name, value in case.items() if isinstance(value, int)}
    for name, value in sizes.items():
        yield f"{name} is {value}", f"{name} is not {value}", True
        yield f"{name} is even", f"{name} is odd", value % 2 == 0
    for (one, a), (other, b) in permutations(sizes.items(), 2):
        yield f"{one} equals {other}", f"{one} differs from {other}", a == b
        yield f"{one} is more than {other}", f"{one} is at most {other}", a > b
        yield f"{other} divides {one}", f"{other} does not divide {one}", b != 0 and a % b == 0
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
