"""The three things that a learner can ask for."""

from collections import Counter

from lesson_lib.diagnosis.cards import Card, CardItem, Code, Verdict
from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.exercises.exercise import Example
from lesson_lib.exercises.source import source_of
from lesson_lib.exercises.verdict import judge_example, judge_function, repairs

HOW_TO_EDIT = "**For your last answer.** Remove the lines marked `-`, and add those marked `+`."
hints_asked: Counter[str] = Counter()


def check(name: str, answer: object) -> Verdict:
    """Judge an answer. The verdict shows itself in a notebook, and is true if the answer passed.

    >>> bool(check("output_length", lambda n, size, stride, dilation: n // stride))
    False
    """
    exercise = EXERCISES.find(name)
    judge = judge_example if isinstance(exercise, Example) else judge_function
    repairs.pop(exercise.name, None)
    verdict = judge(exercise, answer)
    ask_hint, ask_solution = (f'`{ask}("{exercise.name}")`' for ask in ("hint", "solution"))
    if verdict:
        verdict.parts.append(f"Run {ask_solution} to compare yours with ours.")
    elif exercise.name in repairs:
        verdict.parts.append(f"Try to correct it. To see how, run {ask_hint} in a new code cell.")
    else:
        verdict.parts.append(f"For help, run {ask_hint} or {ask_solution} in a new code cell.")
    return verdict


def hint(name: str) -> Card:
    """Show the hints so far, and one more with each call. After a check, show its edit too.

    >>> "Hint 1" in repr(hint("max_pool_2x2"))
    True
    """
    exercise = EXERCISES.find(name)
    hints_asked[exercise.name] += 1
    shown, total = exercise.hints[: hints_asked[exercise.name]], len(exercise.hints)
    stages = [f"**Hint {number} of {total}.** {text}" for number, text in enumerate(shown, 1)]
    more = (
        "Run this again for the next hint."
        if len(shown) < total
        else f'That was the last hint. `solution("{exercise.name}")` shows a worked answer.'
    )
    edit: list[CardItem] = []
    if repair := repairs.get(exercise.name):
        edit = [HOW_TO_EDIT, Code(repair.changes)]
    return Card(f"Hints for {exercise.name}", [*edit, *stages, more])


def solution(name: str) -> Card:
    """Show a worked answer, read from the code that the tests run, and why it works.

    >>> "def max_pool_2x2(" in repr(solution("max_pool_2x2"))
    True
    """
    exercise = EXERCISES.find(name)
    definition = f"{exercise.decorator}\n{source_of(exercise.solution)}".lstrip()
    code = f"{exercise.imports}\n\n\n{definition}".lstrip()
    return Card(f"A solution to {exercise.name}", [Code(code), exercise.explanation])
