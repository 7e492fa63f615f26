"""The path to a verdict on wrong code: run the cases, ask the explainers, and write the card.

To find where a verdict's sentence comes from, start from `EXPLAINERS`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from lesson_lib.diagnosis import (
    dependencies,
    failing_inputs,
    known_mistakes,
    observations,
    other_specs,
    python_faults,
    routes,
)
from lesson_lib.diagnosis.cards import FAILED, Verdict
from lesson_lib.diagnosis.evidence import evidence
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake, PartialCause, Symptom
from lesson_lib.diagnosis.repairs import faulty_lines
from lesson_lib.diagnosis.runs import Case
from lesson_lib.diagnosis.watchdog import was_stopped

# An explainer yields the mistakes that it can show to be in the code, and often there are none.
# The first mistake that any of them yields is the verdict's, so the surest come first.
EXPLAINERS: list[Callable[[Examination], Iterator[Mistake]]] = [
    # Causes
    faulty_lines.found_by_an_edit,  # its sentences are in repairs/slips.toml
    other_specs.another_spec,
    python_faults.endless_code,
    python_faults.integer_trouble,
    python_faults.changed_input,
    python_faults.raised_exception,  # its sentences are in exceptions.toml
    python_faults.unusable_result,
    python_faults.unset_cells,
    python_faults.memory_between_calls,
    known_mistakes.on_all_inputs,  # also those that the exercise lists, in lessons/
    known_mistakes.on_some_inputs,
    # Symptoms, for when no cause is found
    observations.wrong_words,
    observations.wrong_shape,
    observations.not_finite,
    observations.unused_settings,
    observations.wrong_parts,
    observations.small_errors,
    dependencies.wrong_dependence,
    routes.wrong_routes,
    observations.wrong_edge,
    observations.wrong_values,
    failing_inputs.something_in_common,
]
ONLY_TIES = "Ties are the only fault: your code is right on every input without ties."


def run_cases(exam: Examination, answer_key: Iterable[tuple[Case, object]]) -> Examination:
    """Step 1. Run the code on each case, until it is stopped or has used all its time."""
    trials = []
    for case, expected in answer_key:
        trial = exam.attempt(case, expected)
        if was_stopped(trial.outcome.error):
            return replace(exam, trials=[trial])  # too few ran to explain an earlier failure
        trials.append(trial)
        if exam.stopped:
            break
    return replace(exam, trials=trials)


@np.errstate(all="ignore")
def explain(exam: Examination) -> Mistake | None:
    """Step 2. Say what the code does wrong. The mistake's `case` is an input that shows it."""
    # Ties can hide another fault, so the explanation is about an input without them if one fails.
    untied = (trial for trial in exam.failures if not failing_inputs.has_ties(exam, trial))
    plainest_untied = next(untied, None)
    exam = exam.showing(plainest_untied or exam.failures[0]).about_the_wrong_result()

    found = (mistake for explainer in EXPLAINERS for mistake in explainer(exam))
    mistake = next(found, None)
    if isinstance(mistake, faulty_lines.FaultyLine):
        # An exception needs no words here, since the card shows it whole.
        effects = (later for later in found if not isinstance(later, PartialCause))
        effect = None if exam.shown.outcome.error else next(effects, None)
        mistake = faulty_lines.with_effect(mistake, effect, exam.lists(effect))
    else:
        mistake = with_remarks(mistake, exam, only_ties=plainest_untied is None)
    if mistake is None:
        return None
    return replace(mistake, case=mistake.case or exam.shown.case)


def with_remarks(mistake: Mistake | None, exam: Examination, only_ties: bool) -> Mistake | None:
    """Add which inputs fail, and how the right result comes about, where no cause was found."""
    if isinstance(mistake, Symptom):
        mistake = mistake.with_remark(failing_inputs.pattern(exam))
    if only_ties:
        mistake = (mistake or Mistake("A tie goes wrong", "")).with_remark(ONLY_TIES)
    is_imitated = mistake is not None and mistake.imitate is not None
    if exam.working and exam.shown.outcome.value is not None and not is_imitated:
        mistake = mistake or Mistake("A different result", "")
        case = mistake.case or exam.shown.case
        mistake = mistake.with_remark(f"For the input below, {exam.working(*case.values())}")
    return mistake


def failing_verdict(name: str, exam: Examination, author: str) -> Verdict:
    """Step 3. Write the card: the explanation, and then the input that it is about."""
    mistake = explain(exam)
    trial = exam.trial_of(mistake.case) if mistake and mistake.case else exam.shown
    exam.show_pictures(trial)
    return Verdict(FAILED, name, evidence(trial, author, exam.axes), mistake)
