"""From failed trials to a mistake, and to the evidence for it. The surest explanation is first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from lesson_lib.diagnosis import dependencies, observations, python_faults
from lesson_lib.diagnosis.cards import CardItem, Code, Grids, Mistake, compared, panels
from lesson_lib.diagnosis.failing_inputs import has_ties, pattern
from lesson_lib.diagnosis.known_mistakes import recognised
from lesson_lib.diagnosis.runs import Outcome, agree, describe_error
from lesson_lib.diagnosis.trials import Examination, Trial
from lesson_lib.diagnosis.watchdog import was_stopped

ONLY_TIES = "Ties are the only fault: your code is right on every input without ties."


def explain(exam: Examination, listed: Sequence[Mistake] = ()) -> Mistake | None:
    """Say what the code does. Afterwards, `exam.first` is the failure that this is about."""
    with np.errstate(all="ignore"):
        untied = replace(exam, trials=[t for t in exam.trials if t.passed or not has_ties(exam, t)])
        if not untied.failures:
            found = next(chain(causes(exam, listed), symptoms(exam)), None)
            return with_remark(found, ONLY_TIES) or Mistake("A tie goes wrong", ONLY_TIES)
        exam.show(untied.first)
        if cause := next(causes(exam, listed), None):
            return cause
        if len(untied.trials) < len(exam.trials) and (cause := next(causes(untied, listed), None)):
            has_numbers = np.any(exam.first.got)  # zeros everywhere have nothing to do with ties
            return with_remark(cause, "Inputs with ties are left out here." if has_numbers else "")
        return next(symptoms(exam), None)


def causes(exam: Examination, listed: Sequence[Mistake]) -> Iterator[Mistake]:
    error = exam.first.outcome.error
    if was_stopped(error):
        yield python_faults.ENDLESS
    yield from python_faults.integer_trouble(exam)
    yield from python_faults.bad_results(exam)
    if error:
        raised = Mistake(f"It raises `{type(error).__name__}`", "The report below has the line.")
        yield with_remark(python_faults.meaning_of(error) or raised, pattern(exam))
    yield from python_faults.unset_cells(exam)
    yield from python_faults.memory_between_calls(exam)
    yield from recognised(exam, listed)
    if isinstance(exam.first.expected, dict):
        yield from causes(one_result(exam), ())


def symptoms(exam: Examination) -> Iterator[Mistake]:
    """These were seen on one input, where no one rule gives all of the code's results."""
    plainest, shared = exam.first, pattern(exam)
    by_shape = {str(python_faults.shapes(t)): t for t in exam.answered[::-1] if not t.passed}
    larger = [trial for trial in exam.failures if trial in by_shape.values()][1:4]
    for trial, looks in [
        (plainest, observations.PLAIN_TO_SEE),
        # In the smallest input every output may depend on every cell, so probe larger ones too.
        *(
            (trial, [dependencies.misreading, dependencies.misrouting])
            for trial in (plainest, *larger)
        ),
        (plainest, observations.LAST_RESORTS),
    ]:
        exam.show(trial)
        yield from (with_remark(seen, shared) for look in looks for seen in look(one_result(exam)))
    if shared := pattern(exam, exact=False):
        yield Mistake("The failures have something in common", "", remark=shared)


def with_remark(mistake: Any, remark: str) -> Any:
    return mistake and replace(mistake, remark=f"{mistake.remark} {remark}".strip())


def one_result(exam: Examination) -> Examination:
    """Of several named results, the first that is wrong."""
    if not isinstance(exam.first.expected, dict):
        return exam
    name = wrong_result(exam.first)
    return exam.about(name, itemgetter(name))


def wrong_result(trial: Trial) -> str:
    expected, actual = trial.expected, trial.outcome.value
    return next(name for name in expected if not agree(expected[name], actual[name]))


def evidence(trial: Trial, author: str, axes: Any = ()) -> list[CardItem]:
    """One input, the expected result and the actual one, side by side."""
    case, expected, done = trial.case, trial.expected, trial.outcome
    settings = {name: value for name, value in case.items() if not isinstance(value, np.ndarray)}
    shown = panels({name: value for name, value in case.items() if name not in settings})
    shown = [p._replace(plane_name=axes[p.title][0]) if p.title in axes else p for p in shown]
    if done.error:
        shown += panels({} if isinstance(expected, dict) else {"expected": expected})
    elif done.changed:
        name = next(iter(done.changed))
        shown = compared(name, case[name], f"{name} after {author}", done.changed[name])
    elif isinstance(expected, dict):
        name = wrong_result(trial)
        shown += compared(f"expected {name}", expected[name], f"{author} gave", done.value[name])
    else:
        shown += compared("expected", expected, f"{author} gave", done.value)
    given = ", ".join(f"`{name}={value!r}`" for name, value in settings.items())
    opening = f"A failing input{f', with {given}' if given else ''}:"
    return [opening, Grids(shown), *output_of(done)]


def output_of(done: Outcome) -> list[CardItem]:
    parts: list[CardItem] = []
    if done.error:
        what = "was stopped" if was_stopped(done.error) else "raised an exception"
        parts += [f"Your code {what}:", Code.clipped(describe_error(done.error))]
    if done.printed:
        parts += ["Your code printed:", Code.clipped(done.printed.rstrip())]
    return parts
