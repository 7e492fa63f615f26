"""Mistakes that can be imitated. One is named if its imitation gives the code's results."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, product
from operator import itemgetter
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.cards import Mistake
from lesson_lib.diagnosis.runs import Case
from lesson_lib.diagnosis.trials import AXES, Examination, data_names
from lesson_lib.diagnosis.wrong_poolings import other_poolings
from lesson_lib.phrases import fraction

ALTERED: list[tuple[str, str, Callable[[Any], Any]]] = [
    ("Rows and columns swapped", "the transpose of the right one", lambda y: y.swapaxes(-1, -2)),
    ("Fractions are lost", "the right one cut to integers, as in an integer array", np.trunc),
    ("Fractions are lost", "the right one rounded down, as by `//`", np.floor),
    ("Fractions are lost", "the right one rounded to whole numbers", np.round),
    ("Signs are lost", "the absolute value of the right one", np.abs),
    ("Negative values are lost", "0 wherever it should be negative", lambda y: y.clip(0)),
    ("The sign is wrong", "the negative of the right one", np.negative),
]


def recognised(exam: Examination, listed: Sequence[Mistake] = ()) -> Iterator[Mistake]:
    """One table: the mistakes that an exercise lists, and then those that any code can make."""
    for mistake in listed:  # a second, rare fault does not hide one of these
        if mistake.imitate and exam.behaves_like(mistake.imitate, share=0.75):
            yield mistake
    table: Any = (*other_poolings(exam), *other_results(exam), *other_arguments(exam))
    yield from (mistake for mistake in table if exam.behaves_like(mistake.imitate))


def other_pooling(exam: Examination) -> Iterator[Mistake]:
    table: Any = other_poolings(exam)
    return (mistake for mistake in table if exam.behaves_like(mistake.imitate))


def other_results(exam: Examination) -> Iterator[Mistake]:
    """The right result, changed in one way."""
    first = exam.first
    if first.got is None or first.wanted is None or not first.got.size:
        return

    def mistake(name: str, what: str, change: Callable[..., Any]) -> Mistake:
        def imitate(*arguments: Any) -> Any:
            case = dict(zip(first.case, arguments, strict=True))
            return change(np.asarray(exam.expected(*arguments), float), case)

        return Mistake(name, f"Your {exam.result_name} is {what}.", imitate)

    only = first.got.flat[0]
    what = f"{fraction(only)} everywhere, whatever the input"
    yield mistake("Always the same", what, lambda y, _: np.full(y.shape, only))
    for name in first.case:
        yield mistake("The input is returned", f"`{name}` itself", lambda _, c, n=name: c[n])
    for name, what, change in ALTERED:
        yield mistake(name, what, lambda y, _, change=change: change(y))
    for (i, one), (j, other) in combinations(enumerate(exam.parts), 2):
        order = [{i: j, j: i}.get(at, at) for at in range(len(exam.parts))]
        what = f"in the wrong order: the {one} and the {other} have changed places"
        yield mistake("Two results are swapped", what, lambda y, _, to=order: y[..., to])
    if first.has_right_shape and first.wanted.any():
        at = abs(first.wanted).argmax()
        got, wanted = first.got.flat[at], first.wanted.flat[at]
        what = f"always {fraction(got / wanted)} times the right one"
        yield mistake("A constant factor", what, lambda y, _: y * (got / wanted))
        yield mistake(
            "A constant offset", f"always {excess(got - wanted)}", lambda y, _: y + got - wanted
        )
    for name, power in product(sizes_in(first.case), (1, -1, 2, -2)):
        factor = f"the square of {name}" if abs(power) == 2 else name
        what = f"always the right one {'times' if power > 0 else 'divided by'} {factor}"
        yield mistake("A wrong factor", what, partial(scaled, name, power))


def scaled(name: str, power: int, y: Array, case: Case) -> Array:
    return y * float(sizes_in(case)[name]) ** power


def sizes_in(case: Case) -> dict[str, int]:
    sizes = {f"`{name}`": value for name, value in case.items() if isinstance(value, int)}
    shape = case.get("shape", ())
    return sizes | {f"the number of {a}s": n for a, n in zip(AXES[::-1], shape[::-1], strict=False)}


def excess(difference: float) -> str:
    return f"{fraction(abs(difference))} too {'large' if difference > 0 else 'small'}"


def other_arguments(exam: Examination) -> Iterator[Mistake]:
    """The right result, but for other arguments."""

    def imitate(name: str, change: Callable[[Case], Any], *arguments: Any) -> Any:
        case = dict(zip(exam.first.case, arguments, strict=True))
        return exam.expected(*(case | {name: change(case)}).values())

    for name in exam.first.case:
        for title, what, change in misreadings(exam, name):
            yield Mistake(title, f"Your code {what}.", partial(imitate, name, change))


def misreadings(exam: Examination, name: str) -> Iterator[tuple[str, str, Any]]:
    case, ignored = exam.first.case, f"`{name}` is ignored"
    if isinstance(case[name], int | float | str):
        for value in list(dict.fromkeys(trial.case[name] for trial in exam.trials))[:4]:
            yield ignored, f"always gives the result for `{name}={value!r}`", lambda _, v=value: v
        for other in (other for other in case if isinstance(case[other], int)):
            what = f"always gives the result for `{name}={other}`, whatever `{name}` is"
            yield ignored, what, itemgetter(other)
    if name in data_names(case):
        yield ignored, f"treats every cell of `{name}` as 1", lambda c: np.ones_like(c[name])
        yield "Signs are lost", f"ignores the signs in `{name}`", lambda c: abs(c[name])
        what = f"treats the negative cells of `{name}` as 0"
        yield "Negative values are lost", what, lambda c: c[name].clip(0)
        yield "Fractions are lost", f"cuts `{name}` to integers", lambda c: np.trunc(c[name])
    if isinstance(case[name], list):
        for title, what, items in [
            ("The order is reversed", "takes the items of {} in the wrong order", np.s_[::-1]),
            ("Only one item counts", "uses only the first item of {}", np.s_[:1]),
            ("Only one item counts", "uses only the last item of {}", np.s_[-1:]),
            ("An item is left out", "leaves out the first item of {}", np.s_[1:]),
            ("An item is left out", "leaves out the last item of {}", np.s_[:-1]),
        ]:
            yield title, what.format(f"`{name}`"), lambda c, items=items: c[name][items]
