"""From an answer to a verdict. The diagnosis package explains the failures."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lesson_lib.core.traces import Trace
from lesson_lib.diagnosis.cards import (
    FAILED,
    PASSED,
    WAITING,
    CardItem,
    Code,
    Grids,
    Mistake,
    Verdict,
    panels,
)
from lesson_lib.diagnosis.explainers import evidence, explain, output_of, with_remark
from lesson_lib.diagnosis.python_faults import NO_RETURN, meaning_of
from lesson_lib.diagnosis.runs import Outcome, agree, numbers, pictures_hidden, run
from lesson_lib.diagnosis.trials import CHECK_SECONDS, REFUSAL, Examination, Trial
from lesson_lib.diagnosis.watchdog import CALL_SECONDS, was_stopped
from lesson_lib.exercises.exercise import Function, Wrong
from lesson_lib.exercises.repairs.acceptance import repair_of_example, repair_of_function
from lesson_lib.exercises.repairs.search import Repair
from lesson_lib.exercises.source import is_untouched

NOT_CALLABLE = Mistake(
    "Not a function", "Pass the function itself, with no brackets after its name."
)
BORROWED = Mistake(
    "That is the library's answer",
    "The results are right, but `lesson_lib` calculated them, and that is not the exercise. Write "
    "it yourself, with NumPy and plain Python.",
)
repairs: dict[str, Repair] = {}  # of each exercise's latest answer, for `hint`


def judge_function(exercise: Any, answer: Any) -> Verdict:
    untouched = is_untouched(answer, exercise.faulty)
    if untouched and exercise.faulty is None:
        return Verdict(WAITING, exercise.name, [])
    answer = exercise.faulty if untouched else answer
    if not callable(answer) and not hasattr(answer, "forward"):
        return Verdict(FAILED, exercise.name, [], NOT_CALLABLE)
    exam = examine(exercise, answer)
    if exam.failures and untouched:
        parts = ["The given code still has its bug.", *evidence(exam.first, "this code")]
        return Verdict(WAITING, exercise.name, parts)
    if exam.failures:
        return verdict_on_failure(exercise, answer, exam)
    if exam.stopped:
        advice = (
            f"A check stops after {CHECK_SECONDS} seconds. By then, your code had given the right "
            f"result on {len(exam.trials)} of {len(exercise.answer_key)} inputs. Remove anything "
            "that waits or draws, and check again."
        )
        return Verdict(FAILED, exercise.name, [], Mistake("Too slow to check", advice))
    if exercise.own_work and all(map(is_borrowed, exam.trials)):
        return Verdict(FAILED, exercise.name, [], BORROWED)
    with pictures_hidden():
        last = run(partial(exercise.finally_check or (lambda _: None), answer), {}, CALL_SECONDS)
    if last.error:
        return verdict_on_error(exercise.name, last)
    passed = f"It gave the right result on {len(exam.trials)} inputs. {last.value or ''}"
    return Verdict(PASSED, exercise.name, [passed.strip(), *shown_once(exam, exam.trials[0])])


def verdict_on_failure(exercise: Function, answer: Any, exam: Examination) -> Verdict:
    mistake = explain(exam, exercise.mistakes)
    imitations = [known.imitate for known in exercise.mistakes if known.imitate]
    is_listed = mistake is not None and mistake.imitate in imitations
    has_result = exam.first.outcome.value is not None
    if repair := repair_of_function(exercise, answer, exam.failures):
        seen = None if exam.first.outcome.error else mistake  # an exception is shown in full
        repairs[exercise.name], mistake = repair, located(repair, seen, is_listed)
    elif exercise.working and has_result and not (mistake and mistake.imitate):
        working = f"For the input below, {exercise.working(*exam.first.case.values())}"
        mistake = with_remark(mistake or Mistake("A different result", ""), working)
    shown_once(exam, exam.first)
    return Verdict(FAILED, exercise.name, evidence(exam.first, "your code", exercise.axes), mistake)


def located(repair: Repair, seen: Mistake | None, is_listed: bool) -> Mistake:
    """A general slip, such as a wrong sign, says less than what was seen in the results."""
    if seen and is_listed and repair.slip.general:
        return replace(seen, remark=f"You can correct this in {repair.place}.")
    mistake = Mistake(repair.slip.name, f"Look at {repair.place}. {repair.advice}")
    if repair.slip.guess:
        proven = f"Look at {repair.place}. A small change there improves the results."
        mistake = Mistake(
            f"Perhaps {repair.slip.name.lower()}", f"{proven} For example: {repair.advice}"
        )
    if seen and seen.advice and (is_listed or repair.slip.general):
        return with_remark(mistake, f"The effect: {replace(seen, remark='')}")
    return mistake


def shown_once(exam: Examination, trial: Trial) -> list[CardItem]:
    """Run one input again, and this time let the code show its pictures."""
    return [] if exam.stopped else output_of(run(exam.function, trial.case, CALL_SECONDS))


def examine(exercise: Function, answer: Any) -> Examination:
    helps = exercise.pooling, exercise.traits, exercise.parts, exercise.axes
    exam = Examination(partial(exercise.call, answer), exercise.expected, *helps, CALL_SECONDS)
    exam.try_all(exercise.answer_key)
    if was_stopped(exam.trials[-1].outcome.error):
        exam.trials = exam.trials[-1:]  # too few were tried to explain any earlier failure
    return exam


def is_borrowed(trial: Trial) -> bool:
    """Whether a call or two to the library gave the whole result. More make a construction."""
    results = trial.expected.values() if isinstance(trial.expected, dict) else [trial.expected]
    calls = [list(arrays_in(value)) for name, value in trial.outcome.borrowed if name != "unpool"]
    lent = [array for arrays in calls for array in arrays]
    return trial.expected is REFUSAL or (
        sum(map(bool, calls)) <= 2 * len(results)
        and all(any(holds(array, result) for array in lent) for result in results)
    )


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, Trace):
        yield from (value.y, value.dx)
    elif (array := numbers(value)) is not None:
        yield array
    elif isinstance(value, tuple) and isinstance(value[0], np.ndarray):  # a backend's y and kept
        yield value[0]


def holds(lent: np.ndarray, result: Any) -> bool:
    """The same numbers in any shape, or a shape that has the one number wanted."""
    return agree(np.ravel(result), lent.ravel()) or (np.ndim(result) == 0 and result in lent)


def judge_example(exercise: Any, answer: Any) -> Verdict:
    """The answer is the example itself, or a function that returns it."""
    if is_untouched(answer):
        return Verdict(WAITING, exercise.name, [])
    made = run(answer if callable(answer) else lambda: answer, {}, CALL_SECONDS)
    if made.error:
        return verdict_on_error(exercise.name, made)
    if made.value is None:
        return Verdict(FAILED, exercise.name, output_of(made), NO_RETURN)
    try:
        shown = exercise.judge(made.value)
    except Wrong as wrong:
        if repair := repair_of_example(exercise, answer):
            repairs[exercise.name], wrong.mistake = repair, located(repair, wrong.mistake, True)
        return verdict_on_wrong(exercise.name, wrong, output_of(made))
    return Verdict(PASSED, exercise.name, [Grids(panels(shown))])


def verdict_on_error(name: str, failed: Outcome) -> Verdict:
    if isinstance(failed.error, Wrong):
        return verdict_on_wrong(name, failed.error, [])
    return Verdict(FAILED, name, output_of(failed), meaning_of(failed.error))


def verdict_on_wrong(name: str, wrong: Wrong, output: list[CardItem]) -> Verdict:
    shown: list[CardItem] = [Grids(panels(wrong.evidence))] if wrong.evidence else []
    reason: list[CardItem] = [Code.clipped(str(wrong.__cause__))] if wrong.__cause__ else []
    return Verdict(FAILED, name, shown + reason + output, wrong.mistake)
