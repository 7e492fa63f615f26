"""Test a max pooling in the `(out, cache)` style. `check_pooling` explains what is wrong."""

import numpy as np

from lesson_lib.assignment.answers import (
    Answer,
    NotPassed,
    attempt,
    fault,
    name_of,
    pair_from,
    result_of,
    run_answer,
)
from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis import check_pooling
from lesson_lib.diagnosis.call_forms import WRONG_FORM
from lesson_lib.diagnosis.cards import FAILED, SIGNS
from lesson_lib.diagnosis.hard_inputs import with_gradient
from lesson_lib.diagnosis.reference import fillings, right_dx, right_y
from lesson_lib.diagnosis.runs import Outcome, agree

BATCH_SHAPE = (2, 3, 6, 7)
VERY_LOW = -1e300


def require_pooling(forward: Answer, backward: Answer | None = None, **settings: int) -> None:
    """Test `forward(x, size, stride)` or `forward(x, size, stride, padding)`, on hard inputs.

    Name the settings in that order. If `backward(dout, cache)` is given, it is tested too.
    """
    padding = settings.get("padding", 0)
    spec = PoolSpec("max", settings["size"], settings["stride"], padding, layout="NCHW")
    x, other_x, *_ = fillings(*BATCH_SHAPE)
    dout = with_gradient(x, spec)["dy"]

    # These calls come first, as `check_pooling` accepts anybody's code, in many forms.
    outcome = call_in_our_form(forward, x.copy(), *settings.values())
    if not outcome.error:
        _, cache = pair_from(forward, outcome.value)
        if backward:
            call_in_our_form(backward, dout.copy(), cache)
    require_verdict(forward, backward, spec, settings)

    out, _ = pair_from(forward, result_of(forward, outcome))
    if not agree(right_y(x, spec), out):
        raise fault(forward, "Wrong for a batch", "x and out must have the axes (N, C, H, W).")
    if backward:
        _, cache = forward(x.copy(), *settings.values())
        forward(other_x, *settings.values())
        if not agree(right_dx(x, dout, spec), run_answer(backward, dout, cache)):
            advice = (
                "The test called forward twice, and then backward with the first cache. "
                "Put all that backward needs in the cache, and use no global variable."
            )
            raise fault(backward, "It does not use its cache", advice)


def call_in_our_form(answer: Answer, *arguments: object) -> Outcome:
    """After some exceptions `check_pooling` would try other arguments, so those are raised here."""
    outcome, _ = attempt(answer, *arguments)
    if outcome.error and WRONG_FORM.search(str(outcome.error)):
        result_of(answer, outcome)
    return outcome


def require_verdict(
    forward: Answer, backward: Answer | None, spec: PoolSpec, settings: dict[str, int]
) -> None:
    def with_settings(x: Array) -> object:
        # The assignment promises finite inputs, so that students may pad with minus infinity.
        if np.isneginf(x).all():
            out, cache = forward(np.full(x.shape, VERY_LOW), *settings.values())
            return np.where(np.equal(out, VERY_LOW), -np.inf, out), cache
        return forward(x, *settings.values())

    verdict = check_pooling(with_settings, spec, backward)
    if not verdict:
        names = " and ".join(name_of(answer) for answer in (forward, backward) if answer)
        given = ", ".join(f"{name}={value}" for name, value in settings.items())
        verdict.title = f"{SIGNS[FAILED]} {names}, with {given}: {FAILED}"
        raise NotPassed(verdict)
