"""Faults that are not in the arithmetic: what the code raises, returns, changes or remembers."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lesson_lib.diagnosis.cell_names import cells_named
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake, Symptom
from lesson_lib.diagnosis.runs import agree, passed_through
from lesson_lib.diagnosis.trials import REFUSAL, STAIN, data_names
from lesson_lib.diagnosis.watchdog import was_stopped

MEANINGS = tomllib.loads(Path(__file__).with_name("exceptions.toml").read_text(encoding="utf-8"))
ENDLESS = Mistake(
    "It does not finish",
    "Your code was stopped, and the report below says where. Check that every loop can end.",
)
NO_RETURN = Mistake(
    "Nothing returned",
    "Your function gave `None`. On this input, it reached no `return` with a value.",
)


def endless_code(exam: Examination) -> Iterator[Mistake]:
    if was_stopped(exam.shown.outcome.error):
        yield ENDLESS


def integer_trouble(exam: Examination) -> Iterator[Mistake]:
    """The input holds integers, and the same numbers pass as floats."""
    shown = exam.shown
    if not shown.has_integers:
        return
    floats = {name: shown.case[name].astype(float) for name in data_names(shown.case)}
    if exam.attempt(shown.case | floats, shown.expected).passed:
        yield Mistake(
            "Right for floats, wrong for integers",
            "This input is an array of integers, and your code is right on the same numbers as "
            "floats. An array made from it, by `np.zeros_like`, `np.pad` or `.copy()`, holds "
            "integers too, so it cannot hold fractions or infinity. Use `np.zeros(shape)` or "
            "`.astype(float)`.",
        )


def changed_input(exam: Examination) -> Iterator[Mistake]:
    outcome = exam.shown.outcome
    if outcome.changed and not outcome.error:
        name = next(iter(outcome.changed))
        yield Mistake(
            "Changing the input",
            f"Your code writes to `{name}`, which the caller still needs. Write into a new array "
            "or a copy. A slice or a reshape shares the same cells, and a function such as "
            "`np.maximum` writes to its third argument.",
        )


def raised_exception(exam: Examination) -> Iterator[Mistake]:
    error = exam.shown.outcome.error
    if error is None:
        return
    kind = type(error).__name__
    if exam.shown.expected is REFUSAL:
        yield Mistake("The wrong exception", f"Bad input needs a `ValueError`, not `{kind}`.")
    elif meaning := meaning_of(error):
        yield Symptom(meaning.name, meaning.advice)
    else:
        yield Symptom(f"It raises `{kind}`", "The report below has the line.")


def meaning_of(error: BaseException) -> Mistake | None:
    """The error in plain words, if exceptions.toml knows it."""
    if was_stopped(error):
        return ENDLESS
    message = f"{type(error).__name__}: {error}"
    is_from_numba = "numba" in type(error).__module__
    for name, meaning in MEANINGS.items():
        if is_from_numba and not meaning.get("of_numba"):
            continue
        if found := re.search(meaning["message"], message):
            return Mistake(name, meaning["says"].format(*found.groups()))
    authors = [written_by for _, _, written_by in passed_through(error)]
    if "user" in authors and authors[-1] == "lesson_lib":
        return Mistake("The library refuses a call", "Its message, below, says what it needs.")
    return None


def unusable_result(exam: Examination) -> Iterator[Mistake]:
    shown = exam.shown
    value = shown.outcome.value
    if isinstance(value, BaseException):
        yield Mistake("An exception is returned", "Write `raise` in place of `return`.")
    elif shown.expected is REFUSAL:
        advice = "Your code returns for the input below. It should raise a `ValueError` there."
        yield Mistake("Bad input is accepted", advice)
    elif value is None:
        yield NO_RETURN
    elif shown.wanted is not None and shown.got is None:
        yield Mistake("Not numbers", f"Your result is {kind_of(value)}. It should be numbers.")


def kind_of(value: object) -> str:
    container = type(value).__name__
    if not isinstance(value, list | tuple):
        return f"of type `{container}`"
    kinds = sorted({type(item).__name__ for item in value})
    if set(kinds) <= {"list", "tuple", "ndarray"}:
        return f"a {container} whose rows differ in length, or hold something else"
    items = " and ".join(f"`{kind}`" for kind in kinds)
    return f"a {container} of {items}"


def unset_cells(exam: Examination) -> Iterator[Mistake]:
    got = exam.shown.got
    if got is None or got.ndim == 0:
        return
    unset = np.isclose(got, STAIN, rtol=0.99)  # the code may have divided the stain
    if unset.any():
        yield Mistake(
            "Cells that are never set",
            f"What was in memory before is still in {cells_named('result', unset)}. `np.empty` "
            "does not clear an array: set every cell, or start from `np.zeros`.",
        )


def memory_between_calls(exam: Examination) -> Iterator[Mistake]:
    """Run the failing input again: after itself, and after others of its shape."""
    shown = exam.shown
    if shown.got is None or np.isnan(shown.got).any():
        return
    once = exam.ask(shown.case)
    twice = exam.ask(shown.case)
    repeats = [once, twice]
    alike = [trial for trial in exam.trials if trial.input_shapes == shown.input_shapes]
    for other in alike[:3]:
        exam.ask(other.case)
        repeats.append(exam.ask(shown.case))
    if exam.stopped or all(agree(shown.got, repeat) for repeat in repeats):
        return

    if once is not None and twice is not None and once.shape == twice.shape:
        growth = twice - once
        if growth.any() and agree(shown.wanted, growth):
            yield Mistake(
                "The result is never cleared",
                "Each call adds the right result to that of the call before. Start from zeros.",
            )
    yield Mistake(
        "One input, several results",
        "Your code gave different results for the same input. It draws random numbers, or keeps "
        "something from earlier calls, such as an array that is never cleared.",
    )
