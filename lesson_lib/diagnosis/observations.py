"""When no cause is found: what can be seen in the wrong results."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, permutations
from types import EllipsisType

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Axis, place_windows
from lesson_lib.diagnosis.cell_names import cells_named, extents
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.known_mistakes import excess, sizes_in
from lesson_lib.diagnosis.mistakes import Symptom
from lesson_lib.diagnosis.runs import Case, agree, differences
from lesson_lib.diagnosis.trials import Results, data_names, results_of
from lesson_lib.phrases import counted, fraction, listed


def wrong_words(exam: Examination) -> Iterator[Symptom]:
    """For a result that is one of a few words: which is taken for which."""
    if not isinstance(exam.shown.expected, str):
        return
    words = list(dict.fromkeys(str(trial.expected) for trial in exam.trials))
    if not any(agree(word, exam.shown.outcome.value) for word in words):
        yield Symptom("Not one of the answers", f"The possible ones are {listed(words)}.")

    how_often = {}
    for right, said in permutations(words, 2):
        answers = [trial.outcome.value for trial in exam.answered if trial.expected == right]
        says_it = [agree(said, answer) for answer in answers]
        if any(says_it):
            how_often[right, said] = "every" if all(says_it) else "some"
    both_ways = [
        (a, b) for a, b in combinations(words, 2) if (a, b) in how_often and (b, a) in how_often
    ]
    is_by_chance = set(how_often.values()) == {"some"}
    if is_by_chance and 2 * len(both_ways) == len(how_often):
        pairs = ", or ".join(f"{one} from {other}" for one, other in both_ways)
        advice = f"Your code cannot tell {pairs}. Look at the test that should separate them."
    else:
        mix_ups = [f"{said} for {often} {word} output" for (word, said), often in how_often.items()]
        advice = f"Your code says {listed(mix_ups)}."
    yield Symptom("Answers are confused", advice)


def wrong_shape(exam: Examination) -> Iterator[Symptom]:
    got, wanted = exam.shown.got, exam.shown.wanted
    if got is None or wanted is None or got.shape == wanted.shape:
        return
    if got.ndim != wanted.ndim:
        advice = f"Your result {shape_words(got)}, and the right one {shape_words(wanted)}."
        if always_right_after(exam, np.ravel, np.ravel):
            advice += " The numbers are right."
        yield Symptom("The wrong number of axes", advice)
        return
    if not exam.parts:
        for order in permutations(range(got.ndim)):
            if always_right_after(exam, partial(np.transpose, axes=order)):
                advice = f"The numbers are right, and your result needs `.transpose{order}`."
                yield Symptom("The axes are in another order", advice)

    axes = ["item" for _ in got.shape] if exam.parts else exam.axis_names("result", got.ndim)
    wrong = [
        f"{counted(length, axis)} in place of {right_length}"
        for axis, length, right_length in zip(axes, got.shape, wanted.shape, strict=True)
        if length != right_length
    ]
    yield Symptom("The wrong shape", f"Here your result has {listed(wrong)}.{shape_advice(exam)}")


def shape_words(array: Array) -> str:
    return f"has shape {array.shape}" if array.ndim else "is one number"


def always_right_after(
    exam: Examination,
    change_theirs: Callable[[Array], Array],
    change_ours: Callable[[Array], Array] = np.asarray,
) -> bool:
    """Whether the two results agree on every input, once each is changed."""
    for trial in exam.answered:
        if trial.got is None or trial.wanted is None or exam.shown.got is None:
            return False
        if trial.got.ndim != exam.shown.got.ndim:
            return False
        if not agree(change_ours(trial.wanted), change_theirs(trial.got)):
            return False
    return True


def shape_advice(exam: Examination) -> str:
    if exam.gradient_name == "dy":
        return " `dx` has the shape of `x`, with 0 in any cell that no window reads."
    case = exam.shown.case
    spec = exam.pooling(*case.values()) if exam.pooling else None
    if spec is None or spec.output_size:
        return ""
    windows = place_windows(spec, *case["x"].shape[-2:])
    rows, cols = starts(windows.rows), starts(windows.cols)
    return f" The windows start at these rows of `x`: {rows}, and at these columns: {cols}."


def starts(axis: Axis) -> str:
    return listed(i * axis.stride - axis.before for i in range(axis.count))


def not_finite(exam: Examination) -> Iterator[Symptom]:
    if exam.shown.results is None:
        return
    got, wanted = exam.shown.results
    broken = differences(wanted, got) & ~np.isfinite(got)
    if got.ndim == 0 or not broken.any():
        return
    if np.isnan(got).any():
        name = "NaN"
        cause = "0 / 0, from the mean of an empty slice, or from infinity times 0"
    else:
        name = "Infinity"
        cause = "a start value that no cell replaces, or from a division by 0"
    advice = f"It is in {cells_named('result', broken)}. It can come from {cause}."
    yield Symptom(f"{name} in the result", advice)


def unused_settings(exam: Examination) -> Iterator[Symptom]:
    """For a formula of a few settings: some of them never change its result."""
    if data_names(exam.shown.case) or not results_of(exam.trials):
        return
    unused = [name for name in settings_of(exam.shown.case) if is_unused(exam, name)]
    if unused:
        advice = f"The right result depends on {listed(unused)}, and yours does not."
        yield Symptom("A setting is ignored", advice)


def is_unused(exam: Examination, name: str) -> bool:
    """Whether a change of this setting alone moves the right result, and never the code's."""
    groups = defaultdict(list)
    for trial in exam.trials:
        other_settings = settings_of(trial.case) | {name: None}
        groups[repr(other_settings)].append(trial)
    right_result_changes = 0
    for first, *others in groups.values():
        for other in others:
            if not agree(first.got, other.got):
                return False
            if not agree(first.wanted, other.wanted):
                right_result_changes += 1
    return right_result_changes > 2


def settings_of(case: Case) -> dict[str, object]:
    arguments = {f"`{name}`": value for name, value in case.items() if name != "shape"}
    return arguments | sizes_in(case)


def wrong_parts(exam: Examination) -> Iterator[Symptom]:
    """For a result such as (start, stop): some of its parts are always right."""
    if not exam.parts or not results_of(exam.failures):
        return
    parts = [
        exam.about(name, partial(np.take, indices=i, axis=-1)) for i, name in enumerate(exam.parts)
    ]
    wrong_names = [part.result_name for part in parts if part.failures]
    right_names = [part.result_name for part in parts if not part.failures]
    wrong = next(part for part in parts if part.failures)

    floor = np.min(np.asarray(wrong.shown.got))
    if wrong.behaves_like(lambda *values: np.maximum(np.asarray(wrong.expected(*values)), floor)):
        advice = f"Your {wrong.result_name} is right, except where it should be lower than that."
        yield Symptom(f"Never below {fraction(floor)}", f"{advice} What value does it start from?")
    if right_names:
        verb = "is" if len(right_names) == 1 else "are"
        advice = f"Your {listed(right_names)} {verb} always right."
        if detail := next(small_errors(wrong), None):
            advice += f" {detail.advice}"
        yield Symptom(f"The wrong {listed(wrong_names)}", advice)


def small_errors(exam: Examination) -> Iterator[Symptom]:
    """For a formula of a few settings: it has a fraction, or is always wrong by one amount."""
    failures = results_of(exam.failures)
    if data_names(exam.shown.case) or not failures or exam.shown.results is None:
        return
    subject = f"your {exam.result_name}"
    got, wanted = exam.shown.results
    if np.all(wanted % 1 == 0) and np.any(got % 1 > 0):
        yield Symptom("Not a whole number", f"Here {subject} has a fraction.")
    errors = np.concatenate([(got - wanted)[differences(wanted, got)] for got, wanted in failures])
    if np.ptp(errors) < 1e-9:
        title = "Off by one" if abs(errors[0]) == 1 else "Off by a constant"
        yield Symptom(title, f"Where it is wrong, {subject} is {excess(errors[0])}.")


def wrong_edge(exam: Examination) -> Iterator[Symptom]:
    """All the wrong cells, on every input, lie along the edge of the result."""
    everything = results_of(exam.trials)
    if exam.parts or not everything or everything[0].got.ndim == 0:
        return
    all_but: dict[str, tuple[slice | EllipsisType, ...]]
    if everything[0].got.ndim == 1:
        all_but = {"first cell": np.index_exp[1:], "last cell": np.index_exp[:-1]}
    else:
        all_but = {"border": np.index_exp[..., 1:-1, 1:-1]}
    for edge, rest in all_but.items():
        large_enough = [got for got, _ in results_of(exam.failures) if got[rest].size]
        rest_is_right = all(agree(wanted[rest], got[rest]) for got, wanted in everything)
        if len(large_enough) > 2 and rest_is_right:
            advice = f"Apart from its {edge}, your result is right on every input."
            yield Symptom("Wrong only at the edge", advice)


def wrong_values(exam: Examination) -> Iterator[Symptom]:
    """What the one result that is shown has in common with the right one."""
    results = exam.shown.results
    if results is None or results.got.ndim == 0 or exam.parts:
        return
    got, wanted = results
    if got.size > 1 and agree(np.sort(wanted, None), np.sort(got, None)):
        yield Symptom("The right numbers in the wrong places", "Here only their order differs.")
    if factor := common_factor(results):
        advice = f"Here every cell is {fraction(factor)} times what it should be."
        yield Symptom("A wrong factor", advice)

    names = data_names(exam.shown.case)
    if names:
        name = names[0]
        should_stay = all(is_within(trial.wanted, trial.case[name]) for trial in exam.trials)
        if should_stay and not is_within(got, exam.shown.case[name]):
            advice = f"A maximum or a weighted mean of cells of `{name}` stays in that range."
            yield Symptom("A result outside the range of the input", advice)
    elif got.ndim == 1 and got.any():  # a row of weights
        (covered,) = extents(["cell"], got != 0)
        (to_cover,) = extents(["cell"], wanted != 0)
        if covered == to_cover:
            advice = "Your result covers the right cells, but their values are wrong."
            yield Symptom("The wrong weights", advice)
        else:
            advice = f"Your result covers {covered}. It should cover {to_cover}."
            yield Symptom("The wrong cells", advice)


def common_factor(results: Results) -> float | None:
    got, wanted = results
    ratios = got[wanted != 0] / wanted[wanted != 0]
    if ratios.size < 2 or ratios[0] == 0 or not agree(wanted * ratios[0], got):
        return None
    factor = float(ratios[0])
    # Any one number is some factor of another, so equal cells can show only a simple factor.
    cells_differ = len(np.unique(wanted[wanted != 0])) > 1
    is_simple = factor.is_integer() or (1 / factor).is_integer()
    return factor if cells_differ or is_simple else None


def is_within(result: Array | None, x: Array) -> bool:
    return result is not None and x.min() - 1e-6 <= result.min() and result.max() <= x.max() + 1e-6
