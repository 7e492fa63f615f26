"""Judge an answer to an exercise. diagnosis/verdict.py explains one that gives wrong results."""

from collections.abc import Callable
from functools import partial

from lesson_lib.diagnosis.cards import FAILED, PASSED, WAITING, CardItem, Code, Verdict
from lesson_lib.diagnosis.evidence import evidence, output_of
from lesson_lib.diagnosis.examination import CHECK_SECONDS, Examination, Submission
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.panels import Grids, panels
from lesson_lib.diagnosis.python_faults import NO_RETURN, meaning_of
from lesson_lib.diagnosis.repairs import faulty_lines
from lesson_lib.diagnosis.runs import Outcome, pictures_hidden, run
from lesson_lib.diagnosis.verdict import failing_verdict, run_cases
from lesson_lib.diagnosis.watchdog import CALL_SECONDS
from lesson_lib.exercises.exercise import Example, Exercise, Function, Wrong
from lesson_lib.exercises.own_work import is_borrowed
from lesson_lib.exercises.source import is_untouched

NOT_CALLABLE = Mistake(
    "Not a function", "Pass the function itself, with no brackets after its name."
)
BORROWED = Mistake(
    "That is the library's answer",
    "The results are right, but `lesson_lib` calculated them, and that is not the exercise. Write "
    "it yourself, with NumPy and plain Python.",
)


def judge(exercise: Exercise, answer: object) -> Verdict:
    if isinstance(exercise, Example):
        return judge_example(exercise, answer)
    assert isinstance(exercise, Function)
    return judge_function(exercise, answer)


def judge_function(exercise: Function, answer: object) -> Verdict:
    if is_untouched(answer, exercise.faulty):
        return verdict_on_starter(exercise)
    if not callable(answer) and not hasattr(answer, "forward"):
        return Verdict(FAILED, exercise.name, [], NOT_CALLABLE)
    exam = examine(exercise, answer)
    if exam.failures:
        return failing_verdict(exercise.name, exam, "your code")
    return verdict_on_right_results(exercise, answer, exam)


def examine(exercise: Function, answer: object) -> Examination:
    exam = Examination(
        function=partial(exercise.call, answer),
        expected=exercise.expected,
        call_seconds=CALL_SECONDS,
        pooling=exercise.pooling,
        mistakes=exercise.mistakes,
        working=exercise.working,
        traits=exercise.traits,
        parts=exercise.parts,
        axes=exercise.axes,
        submission=Submission(answer, exercise.solution, exercise.call, exercise.answer_key),
    )
    return run_cases(exam, exercise.answer_key)


def verdict_on_starter(exercise: Function) -> Verdict:
    if exercise.faulty is None:
        return Verdict(WAITING, exercise.name, [])
    failure = examine(exercise, exercise.faulty).shown
    parts = ["The given code still has its bug.", *evidence(failure, "this code", {})]
    return Verdict(WAITING, exercise.name, parts)


def verdict_on_right_results(exercise: Function, answer: object, exam: Examination) -> Verdict:
    """The answer passes, unless it is too slow, is the library's, or fails the last check."""
    if exam.stopped:
        advice = (
            f"A check stops after {CHECK_SECONDS} seconds. By then, your code had given the right "
            f"result on {len(exam.trials)} of {len(exercise.answer_key)} inputs. Remove anything "
            "that waits or draws, and check again."
        )
        return Verdict(FAILED, exercise.name, [], Mistake("Too slow to check", advice))
    if exercise.own_work and all(is_borrowed(trial) for trial in exam.trials):
        return Verdict(FAILED, exercise.name, [], BORROWED)

    praise = f"It gave the right result on {len(exam.trials)} inputs."
    if exercise.last_check:
        with pictures_hidden():
            last = run(partial(exercise.last_check, answer), {}, CALL_SECONDS)
        if last.error:
            return verdict_on_error(exercise.name, last)
        if last.value:
            praise += f" {last.value}"
    exam.show_pictures(exam.trials[0])
    return Verdict(PASSED, exercise.name, [praise, *output_of(exam.trials[0].outcome)])


def judge_example(exercise: Example, answer: object) -> Verdict:
    """The answer is the example itself, or a function that returns it."""
    if is_untouched(answer):
        return Verdict(WAITING, exercise.name, [])
    make_example: Callable[[], object] = answer if callable(answer) else lambda: answer
    made = run(make_example, {}, CALL_SECONDS)
    if made.error:
        return verdict_on_error(exercise.name, made)
    if made.value is None:
        return Verdict(FAILED, exercise.name, output_of(made), NO_RETURN)
    try:
        proof = exercise.judge(made.value)
    except Wrong as wrong:
        mistake = wrong.mistake
        if line := faulty_lines.found_in_an_example(answer, exercise.judge):
            mistake = faulty_lines.with_effect(line, mistake, is_listed=True)
        return Verdict(FAILED, exercise.name, reasons_for(wrong) + output_of(made), mistake)
    return Verdict(PASSED, exercise.name, [Grids(panels(proof))])


def verdict_on_error(name: str, failed: Outcome) -> Verdict:
    assert failed.error is not None
    if isinstance(failed.error, Wrong):
        return Verdict(FAILED, name, reasons_for(failed.error), failed.error.mistake)
    return Verdict(FAILED, name, output_of(failed), meaning_of(failed.error))


def reasons_for(wrong: Wrong) -> list[CardItem]:
    parts: list[CardItem] = []
    if wrong.evidence:
        parts.append(Grids(panels(wrong.evidence)))
    if wrong.__cause__:
        parts.append(Code.clipped(str(wrong.__cause__)))
    return parts
