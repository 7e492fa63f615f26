"""When no cause is found: what can be seen in the wrong results."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from lesson_lib.core.geometry import place_windows
from lesson_lib.diagnosis.cards import Mistake
from lesson_lib.diagnosis.dependencies import cells_named, extents
from lesson_lib.diagnosis.known_mistakes import excess, sizes_in
from lesson_lib.diagnosis.runs import agree, differences
from lesson_lib.diagnosis.trials import Examination, Trial, data_names
from lesson_lib.phrases import counted, fraction, listed


def wrong_shape(exam: Examination) -> Iterator[Mistake]:
    first = exam.first
    got, wanted = first.got, first.wanted
    if got is None or wanted is None or first.has_right_shape:
        return

    def always_right_after(change: Any) -> bool:
        results = [(trial.wanted, trial.got) for trial in exam.answered]
        return all(
            np.ndim(y) == got.ndim and agree(right, change(y, right)) for right, y in results
        )

    if got.ndim != wanted.ndim:
        have, need = (f"has shape {a.shape}" if a.ndim else "is one number" for a in (got, wanted))
        same = always_right_after(lambda y, right: y.size == right.size and y.reshape(right.shape))
        advice = f"Your result {have}, and the right one {need}."
        yield Mistake("The wrong number of axes", advice + " The numbers are right." * same)
        return
    for order in permutations(range(got.ndim)) if not exam.parts else ():
        if always_right_after(lambda y, _, order=order: y.transpose(order)):
            advice = f"The numbers are right, and your result needs `.transpose{order}`."
            yield Mistake("The axes are in another order", advice)
    axes = ["item"] * got.ndim if exam.parts else exam.axis_names("result", got.ndim)
    lengths = zip(axes, got.shape, wanted.shape, strict=True)
    wrong = [f"{counted(n, axis)} in place of {m}" for axis, n, m in lengths if n != m]
    advice = f"Here your result has {listed(wrong)}."
    if exam.gradient_name == "dy":
        advice += " `dx` has the shape of `x`, with 0 in any cell that no window reads."
    elif exam.pooling and not (spec := exam.pooling(*first.case.values())).output_size:
        windows = place_windows(spec, *first.case["x"].shape[-2:])
        rows, cols = (
            listed(range(-a.before, a.count * a.stride - a.before, a.stride))
            for a in (windows.rows, windows.cols)
        )
        advice += f" The windows start at these rows of `x`: {rows}, and at these columns: {cols}."
    yield Mistake("The wrong shape", advice)


def wrong_words(exam: Examination) -> Iterator[Mistake]:
    """For a result that is one of a few words: which is taken for which."""
    if not isinstance(exam.first.expected, str):
        return
    words = list(dict.fromkeys(trial.expected for trial in exam.trials))
    if not any(agree(word, exam.first.outcome.value) for word in words):
        yield Mistake("Not one of the answers", f"The possible ones are {listed(words)}.")
    mix_ups = []
    for word, other in permutations(words, 2):
        said = [agree(other, t.outcome.value) for t in exam.answered if t.expected == word]
        mix_ups += [f"{other} for {'every' if all(said) else 'some'} {word} output"] * any(said)
    yield Mistake("Answers are confused", f"Your code says {listed(mix_ups)}.")


def not_finite(exam: Examination) -> Iterator[Mistake]:
    first = exam.first
    if first.has_right_shape and first.got.ndim:
        broken = differences(first.wanted, first.got) & ~np.isfinite(first.got)
        name, cause = "Infinity", "a start value that no cell replaces, or from a division by 0"
        if np.isnan(first.got).any():
            name, cause = "NaN", "0 / 0, from the mean of an empty slice, or from infinity times 0"
        if broken.any():
            advice = f"It is in {cells_named('result', broken)}. It can come from {cause}."
            yield Mistake(f"{name} in the result", advice)


def unused_settings(exam: Examination) -> Iterator[Mistake]:
    """Among inputs that differ in one setting, the right result changes and the code's never."""
    if data_names(exam.first.case) or not all(trial.has_right_shape for trial in exam.trials):
        return
    unused = []
    for name in settings_of(exam.first):
        groups: dict[str, list[Trial]] = {}
        for trial in exam.trials:
            groups.setdefault(repr(settings_of(trial) | {name: None}), []).append(trial)
        pairs = [(group[0], other) for group in groups.values() for other in group[1:]]
        matters = sum(not agree(one.wanted, other.wanted) for one, other in pairs)
        unused += [name] * (matters > 2 and all(agree(one.got, other.got) for one, other in pairs))
    if unused:
        advice = f"The right result depends on {listed(unused)}, and yours does not."
        yield Mistake("A setting is ignored", advice)


def settings_of(trial: Trial) -> dict[str, Any]:
    return {f"`{k}`": value for k, value in trial.case.items() if k != "shape"} | sizes_in(
        trial.case
    )


def wrong_parts(exam: Examination) -> Iterator[Mistake]:
    """For a result such as (start, stop): some of its parts are always right."""
    if not exam.parts or not all(trial.has_right_shape for trial in exam.failures):
        return
    each = [
        exam.about(name, partial(np.take, indices=i, axis=-1)) for i, name in enumerate(exam.parts)
    ]
    wrong = [one for one in each if one.failures]
    floor = wrong[0].first.got.min()
    if wrong[0].behaves_like(lambda *case: np.maximum(wrong[0].expected(*case), floor)):
        advice = f"Your {wrong[0].result_name} is right, except where it should be lower than that."
        yield Mistake(f"Never below {fraction(floor)}", f"{advice} What value does it start from?")
    if right := [one.result_name for one in each if not one.failures]:
        advice = f"Your {listed(right)} {'are' if right[1:] else 'is'} always right."
        more = [seen.advice for seen in small_errors(wrong[0])][:1]
        title = f"The wrong {listed(one.result_name for one in wrong)}"
        yield Mistake(title, " ".join([advice, *more]))


def small_errors(exam: Examination) -> Iterator[Mistake]:
    """For a formula of a few settings."""
    first, failures, subject = exam.first, exam.failures, f"your {exam.result_name}"
    if data_names(first.case) or not all(trial.has_right_shape for trial in failures):
        return
    errors = np.concatenate([(t.got - t.wanted)[differences(t.wanted, t.got)] for t in failures])
    if np.all(first.wanted % 1 == 0) and np.any(first.got % 1 > 0):
        yield Mistake("Not a whole number", f"Here {subject} has a fraction.")
    if np.ptp(errors) < 1e-9:
        title = "Off by one" if abs(errors[0]) == 1 else "Off by a constant"
        yield Mistake(title, f"Where it is wrong, {subject} is {excess(errors[0])}.")


def wrong_values(exam: Examination) -> Iterator[Mistake]:
    first = exam.first
    if not first.has_right_shape or not first.got.ndim or exam.parts:
        return
    got, wanted = first.got, first.wanted
    if got.size > 1 and agree(np.sort(wanted, None), np.sort(got, None)):
        yield Mistake("The right numbers in the wrong places", "Here only their order differs.")
    ratios = got[wanted != 0] / wanted[wanted != 0]
    if ratios.size > 1 and ratios[0] and agree(wanted * ratios[0], got):
        advice = f"Here every cell is {fraction(ratios[0])} times what it should be."
        # Any one number is some factor of another, so equal cells show only a simple factor.
        if len(set(wanted[wanted != 0])) > 1 or 0 in (ratios[0] % 1, 1 / ratios[0] % 1):
            yield Mistake("A wrong factor", advice)
    if got.ndim == 1 and not data_names(first.case) and got.any():  # a row of weights
        have, need = (extents(["cell"], cells != 0)[0] for cells in (got, wanted))
        if have != need:
            yield Mistake("The wrong cells", f"Your result covers {have}. It should cover {need}.")
        yield Mistake(
            "The wrong weights", "Your result covers the right cells, but their values are wrong."
        )
    for name in data_names(first.case)[:1]:
        in_range = [is_within(t.wanted, t.case[name]) for t in exam.trials]
        if all(in_range) and not is_within(got, first.case[name]):
            advice = f"A maximum or a weighted mean of cells of `{name}` stays in that range."
            yield Mistake("A result outside the range of the input", advice)


def is_within(result: Any, x: Any) -> bool:
    return x.min() - 1e-6 <= result.min() and result.max() <= x.max() + 1e-6


def wrong_edge(exam: Examination) -> Iterator[Mistake]:
    """All the wrong cells, on every input, lie along the edge of the result."""
    if exam.parts or not all(trial.has_right_shape and trial.got.ndim for trial in exam.trials):
        return
    rests: dict[str, Any] = {"first cell": np.s_[1:], "last cell": np.s_[:-1]}
    rests = {"border": np.s_[..., 1:-1, 1:-1]} if exam.first.got.ndim > 1 else rests
    for edge, rest in rests.items():
        enough = sum(trial.got[rest].size > 0 for trial in exam.failures) > 2
        if enough and all(agree(trial.wanted[rest], trial.got[rest]) for trial in exam.trials):
            advice = f"Apart from its {edge}, your result is right on every input."
            yield Mistake("Wrong only at the edge", advice)


PLAIN_TO_SEE = [wrong_words, wrong_shape, not_finite, unused_settings, wrong_parts, small_errors]
LAST_RESORTS = [wrong_edge, wrong_values]
