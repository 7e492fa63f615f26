"""The lower part of a verdict: a failing input, and what the code did with it."""

from collections.abc import Mapping, Sequence

import numpy as np

from lesson_lib.diagnosis.cards import CardItem, Code
from lesson_lib.diagnosis.panels import Grids, Panel, compared, panel
from lesson_lib.diagnosis.runs import Outcome, describe_error
from lesson_lib.diagnosis.trials import Trial
from lesson_lib.diagnosis.watchdog import was_stopped


def evidence(trial: Trial, author: str, axes: Mapping[str, Sequence[str]]) -> list[CardItem]:
    """One input, the expected result and the actual one, side by side."""
    settings = []
    arrays = []
    for name, value in trial.case.items():
        if not isinstance(value, np.ndarray):
            settings.append(f"`{name}={value!r}`")
        elif name in axes:
            arrays.append(panel(name, value)._replace(plane_name=axes[name][0]))
        else:
            arrays.append(panel(name, value))

    outcome = trial.outcome
    if outcome.changed and not outcome.error:
        name, after = next(iter(outcome.changed.items()))
        shown = compared(name, trial.case[name], f"{name} after {author}", after)
    else:
        shown = arrays + result_panels(trial, author)
    opening = f"A failing input, with {', '.join(settings)}:" if settings else "A failing input:"
    return [opening, Grids(shown), *output_of(outcome)]


def result_panels(trial: Trial, author: str) -> list[Panel]:
    expected, actual = trial.expected, trial.outcome.value
    if trial.outcome.error:
        return [] if isinstance(expected, dict) else [panel("expected", expected)]
    if isinstance(expected, dict) and isinstance(actual, dict):
        name = trial.wrong_result
        return compared(f"expected {name}", expected[name], f"{author} gave", actual[name])
    return compared("expected", expected, f"{author} gave", actual)


def output_of(outcome: Outcome) -> list[CardItem]:
    """What the code raised, and what it printed."""
    parts: list[CardItem] = []
    if outcome.error:
        what = "was stopped" if was_stopped(outcome.error) else "raised an exception"
        parts += [f"Your code {what}:", Code.clipped(describe_error(outcome.error))]
    if outcome.printed:
        parts += ["Your code printed:", Code.clipped(outcome.printed.rstrip())]
    return parts
