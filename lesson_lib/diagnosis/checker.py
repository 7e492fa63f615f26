"""Test someone's pooling against a spec, on the inputs where poolings go wrong."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array, from_nchw, shape_like
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec, check_spec, shortest
from lesson_lib.diagnosis.call_forms import BlackBox, NoForm, adapt, in_layout
from lesson_lib.diagnosis.cards import FAILED, PASSED, WAITING, CardItem, Code, Mistake, Verdict
from lesson_lib.diagnosis.explainers import evidence, explain
from lesson_lib.diagnosis.identification import SIDES, identify_box
from lesson_lib.diagnosis.known_mistakes import other_pooling
from lesson_lib.diagnosis.reference import fillings, hard_maxima, output_shape, right_dx, right_y
from lesson_lib.diagnosis.runs import Case, agree, run
from lesson_lib.diagnosis.trials import Examination, Trial
from lesson_lib.phrases import listed

LONGEST_SIDE = 256
MOST_SHRINKS = 40


def check_pooling(
    forward: Any, spec: PoolSpec, backward: Callable[..., Any] | None = None
) -> Verdict:
    """Test `forward(x)`, and `backward(x, dy)` or `backward(dy, cache)`, against a spec.

    `forward` takes a batch in the spec's layout, one image or one plane, and may return a cache
    after y. It may be a PyTorch module, or a layer with the methods `forward` and `backward`.
    The verdict is true if the code passed. If not, its `mistake` says what the code does.

    >>> verdict = check_pooling(lambda x: x[:, :, ::2, ::2], PoolSpec("max", 1, stride=2))
    >>> bool(verdict), verdict.mistake
    (True, None)
    """
    try:
        return checked(forward, check_spec(spec), backward)
    except NoForm as error:
        advice = "If your code needs more arguments, give them with `functools.partial`."
        return Verdict(WAITING, repr(spec), [Code(str(error))], Mistake("Not tested", advice))


def checked(forward: Any, spec: PoolSpec, backward: Callable[..., Any] | None) -> Verdict:
    planar, name = replace(spec, layout="NCHW"), repr(spec)
    sizes = plane_sizes(planar)
    box = adapt(forward, backward, sizes[::-1], spec.layout)
    layout = spec.layout if len(box.form) == 4 else box.layout
    box = replace(box, form=layout) if len(box.form) == 4 else box

    def forward_on(sizes: list[tuple[int, int]]) -> Examination:
        cases = [{"x": x} for x in inputs_for(planar, sizes)]
        return examine(in_layout(box.forward, layout), right_y, planar, cases)

    exam = passing = forward_on(sizes)
    remark = f"Forward gave the right result on {len(exam.trials)} inputs."
    # Code that is only for some sizes, such as even ones, has its backward pass tested on those.
    if exam.failures and all(trial.outcome.error for trial in exam.failures):
        refused = {trial.case["x"].shape[2:] for trial in exam.failures}
        if sizes := [size for size in sizes if size not in refused]:
            passing, right_at = forward_on(sizes), listed([f"{h}×{w}" for h, w in sizes])
            wrong_at = "×".join(map(str, exam.first.case["x"].shape[2:]))
            remark = f"Forward is right at the sizes {right_at}, but it fails at {wrong_at}."
    if passing.failures:
        remark = ""
    elif tested := examine_backward(box, planar, passing, shrinks=not exam.failures):
        box, backward_exam = tested
        if backward_exam.failures:
            return failed(name, "backward", backward_exam, None, box, remark)
        remark += " Backward is right at those sizes." if exam.failures else " So did backward."
    else:
        remark += " No backward pass was given."
    if exam.failures:
        found = another_spec(box, replace(spec, layout=layout), exam)
        return failed(name, "forward", exam, found, box, remark)
    return Verdict(PASSED, name, [remark, str(box)])


def examine_backward(
    box: BlackBox, spec: PoolSpec, forward: Examination, shrinks: bool
) -> tuple[BlackBox, Examination] | None:
    cases = [with_gradient(trial.case["x"], spec) for trial in forward.trials]
    x, dy = max(cases, key=lambda case: len(np.unique(case["x"]))).values()
    example = (
        from_nchw(each, 4, box.layout, each.dtype) for each in (x, dy, right_dx(x, dy, spec))
    )
    if found := box.with_backward(*example):
        return found, examine(in_layout(found.backward, box.layout), right_dx, spec, cases, shrinks)
    return None


def plane_sizes(spec: PoolSpec) -> list[tuple[int, int]]:
    """Square and not, odd and even, from one window to several, with and without leftovers."""
    if spec.output_size:
        bins = (count or 2 for count in spec.output_size)  # None suits any length
        rows, cols = ([m, m + 1, 2 * m, 2 * m + 1, 3 * m + 2, max(1, m - 1)] for m in bins)
    else:
        rows, cols = (
            lengths(*axis) for axis in zip(spec.pool_size, spec.stride, spec.dilation, strict=True)
        )
    if max(*rows, *cols) > LONGEST_SIDE:
        raise ValueError(
            f"testing {spec!r} needs inputs of {max(rows)}×{max(cols)}, and the limit is "
            f"{LONGEST_SIDE} a side. Test the same code with smaller windows."
        )
    wanted = {*zip(rows, cols, strict=True), *zip(rows, cols[1:] + cols[:1], strict=True)}
    wanted |= {(n, n) for n in (max(rows[0], cols[0]) + more for more in range(3))}
    wanted |= {(rows[2], cols[0]), (2, 2), (1, cols[2]), (rows[2], 1)}
    sizes = sorted((size for size in wanted if holds_a_window(spec, size)), key=np.prod)
    if not sizes:
        spec.output_shape((rows[-1], cols[-1]))  # raises, and says why
    return sizes


def lengths(size: int, stride: int, dilation: int) -> list[int]:
    extent = dilation * (size - 1) + 1
    whole_strides = (-(-extent // stride) + 1) * stride
    return [
        extent,
        extent + 1,
        extent + stride,
        whole_strides,
        extent + 2 * stride,
        whole_strides + stride + 1,
    ]


def holds_a_window(spec: PoolSpec, size: tuple[int, ...]) -> bool:
    """Ceil mode allows an input that is smaller than one window, but few libraries do."""
    if min(size) < 1 or output_shape(size, spec) is None:
        return False
    windows = place_windows(spec, *size)
    return all(axis.padded_length >= axis.extent for axis in (windows.rows, windows.cols))


def inputs_for(spec: PoolSpec, sizes: list[tuple[int, int]]) -> Iterator[Array]:
    """Single planes, then several, then the extremes: the plainest failure is the one shown."""
    bins = [count or 1 for count in spec.output_size or (1, 1)]
    # More bins than cells is a rare use, where a fault may show only as an empty window.
    for size in sorted(sizes, key=lambda size: size[0] < bins[0] or size[1] < bins[1]):
        yield from fillings(1, 1, *size)
    few = sizes[len(sizes) // 2], sizes[-1]
    for planes, size in product([(1, 2), (2, 1), (2, 3)], few):
        yield from islice(fillings(*planes, *size), 0, None, 2)
    for size in few if spec.mode == "max" else ():
        yield from hard_maxima(1, 1, *size)


def with_gradient(x: Array, spec: PoolSpec) -> Case:
    """Neighbouring cells of dy differ, so that each can be followed to where it lands."""
    shape = spec.output_shape(x.shape)
    steps = np.arange(np.prod(shape)).reshape(shape)
    return {"x": x, "dy": np.where(steps % 5 == 4, -0.5, 1.0) * (steps % 23 + 1)}


def examine(
    function: Callable[..., Any],
    right: Callable[..., Array],
    spec: PoolSpec,
    cases: list[Case],
    shrinks: bool = True,
) -> Examination:
    exam = Examination(function, lambda *arrays: right(*arrays, spec), pooling=lambda *_: spec)
    exam.try_all((case, exam.expected(*case.values())) for case in cases)
    if shrinks and exam.failures and (small := shrunk(exam, spec)) is not exam.first:
        exam.trials.insert(0, small)
    return exam


def shrunk(exam: Examination, spec: PoolSpec) -> Trial:
    """Cut slices off the first failure, for as long as it fails in the same way."""

    def manner(trial: Trial) -> tuple[Any, ...]:
        right_shape = np.shape(trial.got) == trial.wanted.shape
        has_nan = trial.got is not None and np.isnan(trial.got).any()
        return trial.passed, type(trial.outcome.error), right_shape, has_nan

    best = exam.first
    for _ in range(MOST_SHRINKS):
        cases = (
            with_gradient(x, spec) if "dy" in best.case else {"x": x} for x in cuts(best, spec)
        )
        trials = (exam.attempt(case, exam.expected(*case.values())) for case in cases)
        if (smaller := next((t for t in trials if manner(t) == manner(best)), None)) is None:
            break
        best = smaller
    return best


def cuts(trial: Trial, spec: PoolSpec) -> Iterator[Array]:
    x = trial.case["x"]
    for axis, length in enumerate(x.shape):
        least = 1 if axis < 2 else 2  # a single row makes a poor picture of a window
        for keep in sorted(n for n in {length // 2, length - 2, length - 1} if n >= least):
            for start in 0, length - keep:
                cut = x.take(range(start, start + keep), axis)
                if holds_a_window(spec, cut.shape[2:]):
                    yield cut


def failed(
    name: str, half: str, exam: Examination, found: Mistake | None, box: BlackBox, remark: str
) -> Verdict:
    mistake = found or explain(exam)  # first, since it chooses the failure to show
    order = " The arrays are shown here with channels first." * (box.layout == "NHWC")
    parts: list[CardItem] = [
        *evidence(exam.first, f"your {half}"),
        f"{remark} {box}{order}".strip(),
    ]
    return Verdict(FAILED, name, parts, mistake)


def another_spec(box: BlackBox, spec: PoolSpec, exam: Examination) -> Mistake | None:
    if exam.first.outcome.changed or any(other_pooling(exam)):
        return None  # `explain` has better words for these
    longest = max(max(trial.case["x"].shape[2:]) for trial in exam.trials)
    try:
        found = identify_box(box, [side for side in SIDES if side <= max(24, 2 * longest)])
    except ValueError:
        return None
    predict = in_layout(lambda x: right_y(x, found), spec.layout)
    answered = [
        trial
        for trial in exam.answered
        if output_shape(shape_like(trial.case["x"].shape, 4, spec.layout), found)
    ]
    if not all(agree(predict(trial.case["x"]), trial.got) for trial in answered):
        return None
    if found.layout == spec.layout and all(trial.passed for trial in answered):
        return None
    changes = [
        f"`{name}={shortest(getattr(found, name))!r}`" for name in differing(spec, found, longest)
    ]
    if spec.output_size != found.output_size or len(changes) > 3:
        return Mistake("Another pooling", f"Your code behaves as `{found!r}`.")
    return Mistake("Another pooling", f"This is the same pooling with {listed(changes)}.")


def differing(spec: PoolSpec, found: PoolSpec, longest: int) -> list[str]:
    """The fields in which `found` must differ from `spec` to behave as it does."""
    sizes = [(n, n + n % 2) for n in range(1, longest + 12)]
    shapes = (shape_like((1, 1, *size), 4, found.layout) for size in sizes)
    inputs = [
        -np.random.RandomState(0).rand(*shape) for shape in shapes if output_shape(shape, found)
    ]
    results = [right_y(x, found) for x in inputs]
    needed = []
    for name, value in vars(spec).items():
        nearer = run(partial(replace, found, **{name: value}), {}).value
        outcomes = (run(partial(right_y, x, nearer), {}).value for x in inputs)
        if nearer == found or (name != "layout" and all(map(agree, results, outcomes))):
            found = nearer
        else:
            needed.append(name)
    return needed
