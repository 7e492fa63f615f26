"""The tests that an edited answer must pass."""

import ast
import sys
from functools import partial
from types import FrameType
from typing import Any

from lesson_lib.diagnosis.runs import Case, numbers, pictures_hidden, run
from lesson_lib.diagnosis.trials import Trial, on_stained_memory
from lesson_lib.diagnosis.watchdog import was_stopped
from lesson_lib.exercises.exercise import Example, Function
from lesson_lib.exercises.repairs.answer_copy import as_python
from lesson_lib.exercises.repairs.rules import inside
from lesson_lib.exercises.repairs.search import SLIPS, Repair, Test, find_repair
from lesson_lib.exercises.source import source_of

EDIT_SECONDS = 0.02  # for one call of edited code, which may well never end


def repair_of_function(exercise: Function, answer: Any, failures: list[Trial]) -> Repair | None:
    def passes(case: Case, expected: Any, edited: Any) -> bool:
        call = partial(on_stained_memory, partial(exercise.call, edited), expected)
        return Trial(case, expected, run(call, case, EDIT_SECONDS)).passed

    def keeps_right_steps(edited: Any) -> bool:
        """A variable that already holds what one of the solution's does is not the fault."""
        return right_steps <= set(steps_of(edited, sample).values())

    cases = [case for case, _ in exercise.answer_key]
    sample = cases[:: len(cases) // 7 + 1]
    with pictures_hidden():
        ours, theirs = (steps_of(as_python(code), sample) for code in (exercise.solution, answer))
    loops = inside(ast.parse(source_of(exercise.solution)), ast.For)  # they may run in any order
    in_loops = {name.id for loop in loops for name in inside(loop, ast.Name)}
    right_steps = {ours[name] for name in ours.keys() - in_loops} & set(theirs.values())
    failed: dict[int, Test] = {
        id(trial.case): partial(passes, trial.case, trial.expected) for trial in failures
    }
    passed: list[Test] = [
        partial(passes, *key) for key in exercise.answer_key if id(key[0]) not in failed
    ]
    # Endless code may hold an endless or huge sequence, which a pattern could hand to NumPy.
    endless = was_stopped(failures[0].outcome.error)
    slips = [slip for slip in SLIPS if slip.rule or not endless]
    return find_repair(answer, list(failed.values()), passed, keeps_right_steps, slips)


def repair_of_example(exercise: Example, answer: Any) -> Repair | None:
    """Almost any other number gives another example, so only slips in the Python are tried."""

    def passes(edited: Any) -> bool:
        return not run(lambda: exercise.judge(edited()), {}, 10 * EDIT_SECONDS).error

    return find_repair(answer, [passes], [], slips=[slip for slip in SLIPS if slip.of_python])


def steps_of(function: Any, cases: list[Case]) -> dict[str, tuple[bytes, ...]]:
    """For each of a function's variables, the numbers that it holds at the end of each case."""
    ends: list[dict[str, bytes]] = []

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame.f_code is getattr(function, "__code__", None):
            arrays = {n: numbers(v) for n, v in frame.f_locals.items() if not isinstance(v, range)}
            ends.append({name: a.round(6).tobytes() for name, a in arrays.items() if a is not None})

    previous = sys.getprofile()
    sys.setprofile(note)
    try:
        finished = all(not run(function, case, 10 * EDIT_SECONDS).error for case in cases)
    finally:
        sys.setprofile(previous)
    names = ends[-1] if finished and ends else {}
    return {name: tuple(end.get(name, b"") for end in ends) for name in names}
