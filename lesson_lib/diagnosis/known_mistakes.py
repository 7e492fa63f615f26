"""Mistakes that can be imitated. One is named if its imitation gives the code's results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from operator import itemgetter

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.examination import AXES, Examination
from lesson_lib.diagnosis.failing_inputs import has_ties
from lesson_lib.diagnosis.mistakes import Mistake, PartialCause
from lesson_lib.diagnosis.runs import Case
from lesson_lib.diagnosis.trials import data_names
from lesson_lib.diagnosis.wrong_poolings import other_poolings
from lesson_lib.phrases import fraction

ResultChange = Callable[[Array, Case], object]  # from the right result, and its case
ArgumentChange = Callable[[Case], object]  # what the code takes one argument to be
FEWEST_FAILURES = 6  # that an imitation must match, where it explains only some inputs
ALTERED: list[tuple[str, str, Callable[[Array], Array]]] = [
    ("Rows and columns swapped", "the transpose of the right one", lambda y: y.swapaxes(-1, -2)),
    ("Fractions are lost", "the right one cut to integers, as in an integer array", np.trunc),
    ("Fractions are lost", "the right one rounded down, as by `//`", np.floor),
    ("Fractions are lost", "the right one rounded to whole numbers", np.round),
    ("Signs are lost", "the absolute value of the right one", np.abs),
    ("Negative values are lost", "0 wherever it should be negative", lambda y: y.clip(0)),
    ("The sign is wrong", "the negative of the right one", np.negative),
]
MISREAD_LISTS = [
    ("The order is reversed", "takes the items of `{}` in the wrong order", np.s_[::-1]),
    ("Only one item counts", "uses only the first item of `{}`", np.s_[:1]),
    ("Only one item counts", "uses only the last item of `{}`", np.s_[-1:]),
    ("An item is left out", "leaves out the first item of `{}`", np.s_[1:]),
    ("An item is left out", "leaves out the last item of `{}`", np.s_[:-1]),
]


def on_all_inputs(exam: Examination) -> Iterator[Mistake]:
    """First the mistakes that the exercise lists, and then those that any code can make."""
    yield from matching(exam, exam.mistakes, share=0.75)  # a second, rare fault cannot hide one
    yield from matching(exam, other_poolings(exam))
    yield from matching(exam, other_results(exam))
    yield from matching(exam, other_arguments(exam))


def on_some_inputs(exam: Examination) -> Iterator[Mistake]:
    """Code with two slips matches no imitation. Leave out the inputs on which the second shows."""
    shown = exam.shown
    untied = [trial for trial in exam.trials if trial.passed or not has_ties(exam, trial)]
    if shown in untied and len(untied) < len(exam.trials):
        is_all_zeros = shown.got is None or not shown.got.any()  # which ties cannot explain
        remark = "" if is_all_zeros else "Inputs with ties are left out here."
        for mistake in on_all_inputs(replace(exam, trials=untied)):
            yield mistake.with_remark(remark)

    for name, value in shown.case.items():
        if not isinstance(value, int):
            continue
        alike = replace(exam, trials=[trial for trial in exam.trials if trial.case[name] == value])
        if len(alike.failures) >= FEWEST_FAILURES:
            remark = f"That explains your results where `{name}` is {value}, but not all others."
            for mistake in matching(alike, exam.mistakes):
                yield PartialCause(mistake.name, mistake.advice, mistake.imitate, remark)


def matching(exam: Examination, table: Iterable[Mistake], share: float = 1) -> Iterator[Mistake]:
    for mistake in table:
        if mistake.imitate and exam.behaves_like(mistake.imitate, share):
            yield mistake


def other_results(exam: Examination) -> Iterator[Mistake]:
    """The right result, changed in one way."""

    def imitate(change: ResultChange, *values: object) -> object:
        case = dict(zip(exam.shown.case, values, strict=True))
        return change(np.asarray(exam.expected(*values), float), case)

    for name, what, change in result_changes(exam):
        yield Mistake(name, f"Your {exam.result_name} is {what}.", partial(imitate, change))


def result_changes(exam: Examination) -> Iterator[tuple[str, str, ResultChange]]:
    """For each mistake: its name, what the result then is, and how to make that result."""
    shown = exam.shown
    if shown.got is None or shown.wanted is None or shown.got.size == 0:
        return
    constant = shown.got.flat[0]
    what = f"{fraction(constant)} everywhere, whatever the input"
    yield "Always the same", what, lambda y, case: np.full(y.shape, constant)
    for name in shown.case:
        yield "The input is returned", f"`{name}` itself", partial(argument, name)
    for name, what, alter in ALTERED:
        yield name, what, partial(altered, alter)
    for (i, one), (j, other) in combinations(enumerate(exam.parts), 2):
        what = f"in the wrong order: the {one} and the {other} have changed places"
        yield "Two results are swapped", what, partial(swapped, i, j)

    if shown.results and shown.wanted.any():
        largest = abs(shown.wanted).argmax()
        factor = shown.got.flat[largest] / shown.wanted.flat[largest]
        offset = shown.got.flat[largest] - shown.wanted.flat[largest]
        what = f"always {fraction(factor)} times the right one"
        yield "A constant factor", what, lambda y, case: y * factor
        yield "A constant offset", f"always {excess(offset)}", lambda y, case: y + offset
    for name, power in product(sizes_in(shown.case), (1, -1, 2, -2)):
        operation = "times" if power > 0 else "divided by"
        amount = f"the square of {name}" if abs(power) == 2 else name
        what = f"always the right one {operation} {amount}"
        yield "A wrong factor", what, partial(scaled, name, power)


def argument(name: str, y: Array, case: Case) -> object:
    return case[name]


def altered(alter: Callable[[Array], Array], y: Array, case: Case) -> Array:
    return alter(y)


def swapped(i: int, j: int, y: Array, case: Case) -> Array:
    result = y.copy()
    result[..., [i, j]] = y[..., [j, i]]
    return result


def scaled(name: str, power: int, y: Array, case: Case) -> Array:
    return y * float(sizes_in(case)[name]) ** power


def sizes_in(case: Case) -> dict[str, int]:
    """The whole numbers among the arguments, and in `shape`, by how a sentence names them."""
    sizes = {f"`{name}`": value for name, value in case.items() if isinstance(value, int)}
    for axis, length in zip(reversed(AXES), reversed(case.get("shape", ())), strict=False):
        sizes[f"the number of {axis}s"] = length
    return sizes


def excess(difference: float) -> str:
    direction = "large" if difference > 0 else "small"
    return f"{fraction(abs(difference))} too {direction}"


def other_arguments(exam: Examination) -> Iterator[Mistake]:
    """The right result, but for other arguments."""

    def imitate(name: str, change: ArgumentChange, *values: object) -> object:
        case = dict(zip(exam.shown.case, values, strict=True))
        case[name] = change(case)
        return exam.expected(*case.values())

    for name in exam.shown.case:
        for title, what, change in argument_changes(exam, name):
            yield Mistake(title, f"Your code {what}.", partial(imitate, name, change))


def argument_changes(exam: Examination, name: str) -> Iterator[tuple[str, str, ArgumentChange]]:
    """For each mistake: its name, what the code then does, and what it takes `name` to be."""
    case = exam.shown.case
    ignored = f"`{name}` is ignored"
    if isinstance(case[name], int | float | str):
        values_tried = dict.fromkeys(trial.case[name] for trial in [exam.shown, *exam.trials])
        for value in list(values_tried)[:4]:
            yield ignored, f"always gives the result for `{name}={value!r}`", always(value)
        for other in case:
            if isinstance(case[other], int):
                what = f"always gives the result for `{name}={other}`, whatever `{name}` is"
                yield ignored, what, itemgetter(other)
    if name in data_names(case):
        yield ignored, f"treats every cell of `{name}` as 1", lambda case: np.ones_like(case[name])
        yield "Signs are lost", f"ignores the signs in `{name}`", lambda case: abs(case[name])
        what = f"treats the negative cells of `{name}` as 0"
        yield "Negative values are lost", what, lambda case: case[name].clip(0)
        yield "Fractions are lost", f"cuts `{name}` to integers", lambda case: np.trunc(case[name])
    if isinstance(case[name], list):
        for title, what, items in MISREAD_LISTS:
            yield title, what.format(name), partial(some_items, name, items)


def always(value: object) -> ArgumentChange:
    return lambda case: value


def some_items(name: str, items: slice, case: Case) -> object:
    return case[name][items]
