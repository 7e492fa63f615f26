"""The explainer that names a line: the one in which an edit makes every input pass."""

import ast
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from textwrap import dedent
from types import FrameType
from typing import TYPE_CHECKING

import numpy as np

from lesson_lib.diagnosis.examination import Examination, Submission
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.repairs.answer_copy import Answer, AnswerCopy, NotEditable
from lesson_lib.diagnosis.repairs.meter import Meter
from lesson_lib.diagnosis.repairs.program import inside
from lesson_lib.diagnosis.repairs.search import Search, Test
from lesson_lib.diagnosis.repairs.slips import SLIPS
from lesson_lib.diagnosis.repairs.wording import Repair, described
from lesson_lib.diagnosis.runs import Case, numbers, run
from lesson_lib.diagnosis.trials import Trial, data_names
from lesson_lib.diagnosis.watchdog import was_stopped

if TYPE_CHECKING:
    from _typeshed import TraceFunction

History = tuple[bytes, ...]  # the numbers that one variable holds at the end of each case


@dataclass(frozen=True, kw_only=True)
class FaultyLine(Mistake):
    repair: Repair


def found_by_an_edit(exam: Examination) -> Iterator[FaultyLine]:
    exam = exam.whole or exam  # an edit must correct every part of the result
    if exam.submission is None or (copy := copy_of(exam.submission.answer)) is None:
        return
    call = exam.submission.call

    def test_of(case: Case, expected: object) -> Test:
        def passes(edited: Answer) -> bool:
            copy.meter.start_run()
            return Trial(case, expected, run(partial(call, edited), case)).passed

        return passes

    failures = [exam.shown, *(trial for trial in exam.failures if trial is not exam.shown)]
    failed = [test_of(trial.case, trial.expected) for trial in failures]
    passed = [test_of(trial.case, trial.expected) for trial in exam.trials if trial.passed]
    slips = SLIPS
    if was_stopped(exam.shown.outcome.error):
        # Only this one input was tried, and most edits would use all their steps on it.
        passed = [test_of(*entry) for entry in exam.submission.answer_key]
        slips = [slip for slip in SLIPS if slip.rule]

    with warnings.catch_warnings(action="ignore"):  # an edit can cause a SyntaxWarning
        search = Search(copy, slips, failed, passed, keeps_right_variables(copy, exam.submission))
        case = exam.shown.case
        changes = search.changes(failed[0], slips)
        if not changes and (flat := flattened(case)):
            # Two slips may both show in every input. A slip about places cannot show in this one.
            case = flat
            specific = [slip for slip in slips if not slip.general]
            changes = search.changes(test_of(case, exam.expected(*case.values())), specific)
    if changes:
        yield faulty_line(described(copy, *changes), case)


def found_in_an_example(answer: object, judge: Callable[[object], object]) -> FaultyLine | None:
    """Almost any other number gives another example, so only slips in the Python are tried."""
    copy = copy_of(answer)
    if copy is None:
        return None

    def passes(edited: Answer) -> bool:
        copy.meter.start_run()
        return run(lambda: judge(edited()), {}).error is None

    slips = [slip for slip in SLIPS if slip.of_python]
    changes = Search(copy, slips, [passes]).changes(passes, slips)
    return faulty_line(described(copy, *changes), None) if changes else None


def copy_of(answer: object) -> AnswerCopy | None:
    try:
        return AnswerCopy(answer)
    except (NotEditable, SyntaxError, ValueError):  # a cell with a % command is not Python
        return None


def flattened(case: Case) -> Case | None:
    """The case with 1 in every cell of its input. None unless it has exactly one such input."""
    names = data_names(case)
    if len(names) != 1:
        return None
    return case | {names[0]: np.ones_like(case[names[0]])}


def faulty_line(repair: Repair, case: Case | None) -> FaultyLine:
    name = repair.slip.name
    advice = repair.advice
    if repair.slip.guess:
        name = f"Perhaps {name.lower()}"
        advice = f"A small change there improves the results. For example: {advice}"
    advice = f"Look at {repair.place}. {advice}"
    return FaultyLine(name, advice, case=case, edit=repair.diff, repair=repair)


def with_effect(line: FaultyLine, effect: Mistake | None, is_listed: bool) -> Mistake:
    """Join a faulty line to its effect, which is what the next explainer saw in the results.

    A general slip, such as a wrong sign, says less than its effect does. An effect that the
    exercise lists has the best words of all.
    """
    if effect is None or not effect.advice or line.repair.has_second_slip:
        return line  # with two slips, the effect may be that of the other one
    is_general = line.repair.slip.general
    if is_listed and is_general:
        remark = f"You can correct this in {line.repair.place}."
        return replace(effect, remark=remark, edit=line.edit)
    if is_listed or is_general:
        with_its_input = replace(line, case=effect.case)
        return with_its_input.with_remark(f"The effect: **{effect.name}.** {effect.advice}")
    return line


def keeps_right_variables(copy: AnswerCopy, submission: Submission) -> Test:
    """A variable that already holds what one of the solution's does is not the fault.

    The test that this returns fails an edit that changes such a variable.
    """
    cases = [case for case, _ in submission.answer_key]
    sample = cases[:: len(cases) // 7 + 1]
    solution = ast.parse(dedent(inspect.getsource(submission.solution)))
    loops = inside(solution, ast.For)  # a right answer may run them in any order
    in_loops = {name.id for loop in loops for name in inside(loop, ast.Name)}
    ours = histories(submission.solution, sample, copy.meter)
    outside_loops = {history for name, history in ours.items() if name not in in_loops}

    def right_ones(answer: Answer) -> set[History]:
        return outside_loops & set(histories(answer, sample, copy.meter).values())

    original = run(partial(copy.built, copy.source), {}).value
    already_right = right_ones(original) if callable(original) else set()
    return lambda edited: not already_right or already_right <= right_ones(edited)


def histories(function: Answer, cases: list[Case], meter: Meter) -> dict[str, History]:
    """The history of each of a function's variables. There are none if it raises."""
    ends: list[dict[str, bytes]] = []

    def note_variables(frame: FrameType, event: str, value: object) -> "TraceFunction | None":
        if frame.f_code is not getattr(function, "__code__", None):
            return None
        frame.f_trace_lines = False
        if event == "return":
            ends.append(numbers_in(frame))
        return note_variables

    previous = sys.gettrace()
    sys.settrace(note_variables)
    try:
        for case in cases:
            meter.start_run()
            if run(function, case).error:
                return {}
    finally:
        sys.settrace(previous)
    names = ends[-1] if ends else {}
    return {name: tuple(end.get(name, b"") for end in ends) for name in names}


def numbers_in(frame: FrameType) -> dict[str, bytes]:
    found = {}
    for name, value in frame.f_locals.items():
        array = None if isinstance(value, range) else numbers(value)
        if array is not None:
            found[name] = array.round(6).tobytes()
    return found
