"""Faults that are not in the arithmetic: what the code raises, returns, changes or remembers."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lesson_lib.diagnosis.cards import Mistake
from lesson_lib.diagnosis.dependencies import cells_named
from lesson_lib.diagnosis.runs import agree, passed_through
from lesson_lib.diagnosis.trials import REFUSAL, STAIN, Examination, Trial, data_names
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


def meaning_of(error: Any) -> Mistake | None:
    if was_stopped(error):
        return ENDLESS
    message = f"{type(error).__name__}: {error}"
    message = message.partition(":")[0] if "numba" in type(error).__module__ else message
    for name, meaning in MEANINGS.items():
        if found := re.search(meaning["message"], message):
            return Mistake(name, meaning["says"].format(*found.groups()))
    authors = [written_by for *_, written_by in passed_through(error)]
    if "user" in authors and authors[-1] == "lesson_lib":
        return Mistake("The library refuses a call", "Its message, below, says what it needs.")
    return None


def bad_results(exam: Examination) -> Iterator[Mistake]:
    first = exam.first
    value, error = first.outcome.value, first.outcome.error
    if first.outcome.changed and not error:
        yield Mistake(
            "Changing the input",
            f"Your code writes to `{next(iter(first.outcome.changed))}`, which the caller still "
            "needs. Write into a new array or a copy. A slice or a reshape shares the same cells, "
            "and a function such as `np.maximum` writes to its third argument.",
        )
    if error and first.expected is REFUSAL:
        raised = type(error).__name__
        yield Mistake("The wrong exception", f"Bad input needs a `ValueError`, not `{raised}`.")
    if error:
        return
    if value is None and first.expected is not REFUSAL:
        yield NO_RETURN
    if isinstance(value, BaseException):
        yield Mistake("An exception is returned", "Write `raise` in place of `return`.")
    if first.expected is REFUSAL:
        advice = "Your code returns for the input below. It should raise a `ValueError` there."
        yield Mistake("Bad input is accepted", advice)
    if first.wanted is not None and first.got is None:
        yield Mistake("Not numbers", f"Your result is {kind_of(value)}. It should be numbers.")


def kind_of(value: object) -> str:
    if not isinstance(value, list | tuple):
        return f"of type `{type(value).__name__}`"
    kinds = sorted({type(item).__name__ for item in value})
    if set(kinds) <= {"list", "tuple", "ndarray"}:
        return f"a {type(value).__name__} whose rows differ in length, or hold something else"
    return f"a {type(value).__name__} of `{'` and `'.join(kinds)}`"


def unset_cells(exam: Examination) -> Iterator[Mistake]:
    got = exam.first.got
    if got is not None and got.ndim and (unset := np.isclose(got, STAIN, rtol=0.99)).any():
        yield Mistake(
            "Cells that are never set",
            f"What was in memory before is still in {cells_named('result', unset)}. `np.empty` "
            "does not clear an array: set every cell, or start from `np.zeros`.",
        )


def memory_between_calls(exam: Examination) -> Iterator[Mistake]:
    """Run the failing input again: after itself, and after others of its shape."""
    first = exam.first
    if first.got is None:
        return
    results: list[Any] = [exam.ask(first.case), exam.ask(first.case)]
    once, twice = results
    for other in [trial for trial in exam.trials if shapes(trial) == shapes(first)][:3]:
        exam.ask(other.case)
        results.append(exam.ask(first.case))
    if exam.stopped or np.isnan(first.got).any() or all(agree(first.got, y) for y in results):
        return
    comparable = once is not None and np.shape(twice) == once.shape and np.any(first.wanted)
    if comparable and agree(first.wanted, twice - once):
        yield Mistake(
            "The result is never cleared",
            "Each call adds the right result to that of the call before. Start from zeros.",
        )
    yield Mistake(
        "One input, several results",
        "Your code gave different results for the same input. It draws random numbers, or keeps "
        "something from earlier calls, such as an array that is never cleared.",
    )


def shapes(trial: Trial) -> list[tuple[int, ...]]:
    return [trial.case[name].shape for name in data_names(trial.case)]


def integer_trouble(exam: Examination) -> Iterator[Mistake]:
    """The same numbers pass as floats."""
    first = exam.first
    floats = {name: first.case[name].astype(float) for name in data_names(first.case)}
    if first.has_integers and exam.attempt(first.case | floats, first.expected).passed:
        yield Mistake(
            "Right for floats, wrong for integers",
            "This input is an array of integers, and your code is right on the same numbers as "
            "floats. An array made from it, by `np.zeros_like`, `np.pad` or `.copy()`, holds "
            "integers too, so it cannot hold fractions or infinity. Use `np.zeros(shape)` or "
            "`.astype(float)`.",
        )
