"""The explainer for code that is a right pooling, but of another spec."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from lesson_lib.core.arrays import shape_like
from lesson_lib.core.spec import PoolSpec, shortest
from lesson_lib.diagnosis.black_box import in_layout
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.identification import SIDES, identify_box
from lesson_lib.diagnosis.known_mistakes import matching
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.reference import output_shape, right_y
from lesson_lib.diagnosis.runs import agree, run
from lesson_lib.diagnosis.wrong_poolings import other_poolings
from lesson_lib.phrases import listed


def another_spec(exam: Examination) -> Iterator[Mistake]:
    if exam.box is None or exam.pooling is None or exam.shown.outcome.changed:
        return
    if known := next(matching(exam, other_poolings(exam)), None):
        yield known  # it has better words than a list of fields
    spec = replace(exam.pooling(*exam.shown.case.values()), layout=exam.box.layout)
    longest = max(max(trial.case["x"].shape[2:]) for trial in exam.trials)
    try:
        found = identify_box(exam.box, [side for side in SIDES if side <= max(24, 2 * longest)])
    except ValueError:
        return
    if not explains_the_failures(found, spec, exam):
        return
    names = differing_fields(spec, found, longest)
    if spec.output_size != found.output_size or len(names) > 3:
        yield Mistake("Another pooling", f"Your code behaves as `{found!r}`.")
    else:
        changes = listed(f"`{name}={shortest(getattr(found, name))!r}`" for name in names)
        yield Mistake("Another pooling", f"This is the same pooling with {changes}.")


def explains_the_failures(found: PoolSpec, spec: PoolSpec, exam: Examination) -> bool:
    """Whether `found` gives the code's result wherever it fits, and some of those are wrong."""
    imitate = in_layout(partial(right_y, spec=found), spec.layout)
    fitting = []
    for trial in exam.answered:
        if output_shape(shape_like(trial.case["x"].shape, 4, spec.layout), found):
            fitting.append(trial)
    if found.layout == spec.layout and all(trial.passed for trial in fitting):
        return False
    return all(agree(imitate(trial.case["x"]), trial.got) for trial in fitting)


def differing_fields(spec: PoolSpec, found: PoolSpec, longest: int) -> list[str]:
    """The fields in which `found` must differ from `spec` to behave as it does."""
    inputs = []
    for side in range(1, longest + 12):
        shape = shape_like((1, 1, side, side + side % 2), 4, found.layout)
        if output_shape(shape, found):
            inputs.append(-np.random.RandomState(0).rand(*shape))  # negative, so zero padding shows
    results = [right_y(x, found) for x in inputs]

    def behaves_the_same(other: PoolSpec) -> bool:
        others = (run(partial(right_y, x, other), {}).value for x in inputs)
        return all(map(agree, results, others))

    needed = []
    for name, value in vars(spec).items():
        if value == getattr(found, name):
            continue
        nearer = run(partial(replace, found, **{name: value}), {}).value  # None if it is refused
        if name != "layout" and isinstance(nearer, PoolSpec) and behaves_the_same(nearer):
            found = nearer
        else:
            needed.append(name)
    return needed
