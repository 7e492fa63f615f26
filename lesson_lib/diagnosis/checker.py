"""`check_pooling`: test someone's pooling against a spec. verdict.py explains a failure."""

from dataclasses import replace
from functools import partial

import numpy as np

from lesson_lib.core.arrays import from_nchw
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.diagnosis import hard_inputs
from lesson_lib.diagnosis.black_box import BlackBox, Function, in_layout
from lesson_lib.diagnosis.call_forms import NoForm, Size, adapt, is_for_one_row, with_backward
from lesson_lib.diagnosis.cards import PASSED, WAITING, Code, Verdict
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.reference import right_dx, right_y
from lesson_lib.diagnosis.runs import Case
from lesson_lib.diagnosis.trials import Trial
from lesson_lib.diagnosis.verdict import failing_verdict, run_cases
from lesson_lib.formulations.dispatch import one_row
from lesson_lib.phrases import listed

MOST_SHRINKS = 40


def check_pooling(forward: object, spec: PoolSpec, backward: Function | None = None) -> Verdict:
    """Test `forward(x)`, and `backward(x, dy)` or `backward(dy, cache)`, against a spec.

    `forward` takes a batch in the spec's layout, one image, one plane or one signal, and may
    return a cache after y. It may be a PyTorch module, or a layer with the methods `forward` and
    `backward`. The verdict is true if the code passed. If not, its `mistake` says what it does.

    >>> verdict = check_pooling(lambda x: x[:, :, ::2, ::2], PoolSpec("max", 1, stride=2))
    >>> bool(verdict), verdict.mistake
    (True, None)
    """
    name = repr(check_spec(spec))
    channels_first = replace(spec, layout="NCHW")  # as the checker sees every array
    sizes = hard_inputs.plane_sizes(channels_first)
    try:
        box = adapt(forward, backward, sizes[::-1], spec)
        if len(box.form) == 4:
            box = replace(box, form=spec.layout)  # code for a batch must have the spec's layout
        if is_for_one_row(box):
            channels_first = one_row(channels_first)
            sizes = [(1, width) for width in sorted({width for _, width in sizes})]
        return verdict_on(name, box, channels_first, sizes)
    except NoForm as error:
        advice = "If your code needs more arguments, give them with `functools.partial`."
        return Verdict(WAITING, name, [Code(str(error))], Mistake("Not tested", advice))


def verdict_on(name: str, box: BlackBox, spec: PoolSpec, sizes: list[Size]) -> Verdict:
    forward = examine_forward(box, spec, sizes)
    right_part = forward
    remark = f"Forward gave the right result on {len(forward.trials)} inputs."
    if forward.failures:
        forward = with_smallest_failure(forward, spec)
        # Code for only some sizes, such as even ones, has its backward pass tested on those.
        accepted = sizes_accepted(forward, sizes)
        if accepted:
            right_part = examine_forward(box, spec, accepted)
        if right_part.failures:
            return failed(name, "forward", forward, box, "")
        right_at = listed(f"{height}×{width}" for height, width in accepted)
        _, _, height, width = forward.shown.case["x"].shape
        remark = f"Forward is right at the sizes {right_at}, but it fails at {height}×{width}."

    cases = [hard_inputs.with_gradient(trial.case["x"], spec) for trial in right_part.trials]
    if box_with_backward := find_backward(box, spec, cases):
        box = box_with_backward
        backward = examine_backward(box, spec, cases)
        if backward.failures:
            if not forward.failures:  # otherwise a smaller input may have a size that is refused
                backward = with_smallest_failure(backward, spec)
            return failed(name, "backward", backward, box, remark)
        remark += " Backward is right at those sizes." if forward.failures else " So did backward."
    else:
        remark += " No backward pass was given."
    if forward.failures:
        return failed(name, "forward", forward, box, remark)
    return Verdict(PASSED, name, [remark, str(box)])


def examine_forward(box: BlackBox, spec: PoolSpec, sizes: list[Size]) -> Examination:
    exam = Examination(
        function=in_layout(box.forward, box.layout),
        expected=partial(right_y, spec=spec),
        pooling=lambda x: spec,
        box=box,
    )
    inputs = hard_inputs.inputs_for(spec, sizes)
    return run_cases(exam, [({"x": x}, right_y(x, spec)) for x in inputs])


def examine_backward(box: BlackBox, spec: PoolSpec, cases: list[Case]) -> Examination:
    exam = Examination(
        function=in_layout(box.backward, box.layout),
        expected=partial(right_dx, spec=spec),
        pooling=lambda x, dy: spec,
    )
    return run_cases(exam, [(case, right_dx(case["x"], case["dy"], spec)) for case in cases])


def sizes_accepted(forward: Examination, sizes: list[Size]) -> list[Size]:
    """The sizes at which the code never raises. There are none if it also gives wrong results."""
    if not all(trial.outcome.error for trial in forward.failures):
        return []
    refused = {trial.case["x"].shape[2:] for trial in forward.failures}
    return [size for size in sizes if size not in refused]


def find_backward(box: BlackBox, spec: PoolSpec, cases: list[Case]) -> BlackBox | None:
    most_varied = max(cases, key=lambda case: len(np.unique(case["x"])))
    x, dy = most_varied["x"], most_varied["dy"]
    example = [
        from_nchw(each, 4, box.layout, each.dtype) for each in (x, dy, right_dx(x, dy, spec))
    ]
    return with_backward(box, *example)


def with_smallest_failure(exam: Examination, spec: PoolSpec) -> Examination:
    """Cut slices off the first failure, for as long as it fails in the same way."""
    smallest = exam.shown
    for _ in range(MOST_SHRINKS):
        smaller = smaller_failure(exam, smallest, spec)
        if smaller is None:
            break
        smallest = smaller
    if smallest is exam.shown:
        return exam
    return replace(exam, trials=[smallest, *exam.trials])


def smaller_failure(exam: Examination, failure: Trial, spec: PoolSpec) -> Trial | None:
    for x in hard_inputs.smaller_inputs(failure.case["x"], spec):
        case = hard_inputs.with_gradient(x, spec) if "dy" in failure.case else {"x": x}
        trial = exam.trial_of(case)
        if way_of_failing(trial) == way_of_failing(failure):
            return trial
    return None


def way_of_failing(trial: Trial) -> tuple[object, ...]:
    has_right_shape = trial.results is not None
    has_nan = trial.got is not None and np.isnan(trial.got).any()
    return trial.passed, type(trial.outcome.error), has_right_shape, has_nan


def failed(name: str, half: str, exam: Examination, box: BlackBox, remark: str) -> Verdict:
    verdict = failing_verdict(name, exam, f"your {half}")
    closing = f"{remark} {box}".strip()
    if box.layout == "NHWC":
        closing += " The arrays are shown here with channels first."
    verdict.parts.append(closing)
    return verdict
