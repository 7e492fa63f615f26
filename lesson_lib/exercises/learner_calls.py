"""The three things that a learner can ask for."""

from collections import Counter

from lesson_lib.diagnosis.cards import Card, CardItem, Code, Verdict
from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.exercises.judges import judge
from lesson_lib.exercises.source import source_of

HOW_TO_EDIT = "**For your last answer.** Remove the lines marked `-`, and add those marked `+`."
hints_asked: Counter[str] = Counter()
last_edits: dict[str, str] = {}  # for each exercise, the edit that corrects its latest answer


def check(name: str, answer: object) -> Verdict:
    """Judge an answer. The verdict shows itself in a notebook, and is true if the answer passed.

    >>> bool(check("output_length", lambda n, size, stride, dilation: n // stride))
    False
    """
    exercise = EXERCISES.find(name)
    verdict = judge(exercise, answer)
    last_edits[exercise.name] = verdict.edit
    ask_hint = f'`hint("{exercise.name}")`'
    ask_solution = f'`solution("{exercise.name}")`'
    if verdict:
        verdict.parts.append(f"Run {ask_solution} to compare yours with ours.")
    elif verdict.edit:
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
    shown = exercise.hints[: hints_asked[exercise.name]]
    total = len(exercise.hints)
    parts: list[CardItem] = []
    if edit := last_edits.get(exercise.name):
        parts += [HOW_TO_EDIT, Code(edit)]
    for number, text in enumerate(shown, 1):
        parts.append(f"**Hint {number} of {total}.** {text}")
    if len(shown) < total:
        parts.append("Run this again for the next hint.")
    else:
        ask_solution = f'`solution("{exercise.name}")`'
        parts.append(f"That was the last hint. {ask_solution} shows a worked answer.")
    return Card(f"Hints for {exercise.name}", parts)


def solution(name: str) -> Card:
    """Show a worked answer, read from the code that the tests run, and why it works.

    >>> "def max_pool_2x2(" in repr(solution("max_pool_2x2"))
    True
    """
    exercise = EXERCISES.find(name)
    definition = f"{exercise.decorator}\n{source_of(exercise.solution)}".lstrip()
    code = f"{exercise.imports}\n\n\n{definition}".lstrip()
    return Card(f"A solution to {exercise.name}", [Code(code), exercise.explanation])
