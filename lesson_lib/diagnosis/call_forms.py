"""Find out, by trying, how someone's forward and backward passes are to be called."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from inspect import signature
from itertools import product

import numpy as np

from lesson_lib.core.arrays import VOLUME_CURE, Array, shape_like, to_nchw
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.black_box import FORMS, FORWARD_NAMES, BlackBox, Function, method
from lesson_lib.diagnosis.reference import output_shape
from lesson_lib.diagnosis.runs import Outcome, agree, describe_error, numbers, run
from lesson_lib.formulations.dispatch import one_row

Size = tuple[int, int]  # of a plane
BACKWARD_FORMS = ("x, dy", "dy", "dy, cache", "dy, x")
# These errors say that the code expects other axes or arguments, and not that it has a fault.
WRONG_FORM = re.compile("to unpack|too many indices|array of dimension|tuple index|positional arg")
NAME_OF_A_GRADIENT = re.compile("d(?!ata)|grad")


class NoForm(ValueError):
    """The code fits none of the ways to call it."""


def adapt(
    forward: object, backward: Function | None, sizes: Sequence[Size], spec: PoolSpec | None = None
) -> BlackBox:
    """Find the form with the most axes in which the code keeps samples and channels apart."""
    if isinstance(forward, type) or not method(forward, FORWARD_NAMES):
        raise TypeError(f"forward={forward!r} is not a function or a layer. Pass one: forward(x).")
    if backward is not None and not callable(backward):
        raise TypeError(f"backward={backward!r} is not a function. Pass one: backward(x, dy).")
    boxes = list(possible_boxes(forward, backward, spec))
    is_one_dimensional = spec is not None and spec == one_row(spec)

    # Code for a signal often runs on an image too, and then pools the wrong axis.
    if spec and is_one_dimensional and (box := with_right_shape(boxes, sizes, spec)):
        return box
    for_images = [box for box in boxes if not box.takes_signals]
    usual = boxes if spec is None or is_one_dimensional else for_images
    for planes, size, box in product([(2, 3), (1, 1)], sizes, usual):
        shape = result_shape(box, (*planes, *size))
        if shape and shape[:2] == planes:
            return box
    # `pool1d` takes a square spec too, and uses its settings for the columns.
    for_signals = [box for box in boxes if box.takes_signals]
    if spec and (box := with_right_shape(for_signals, sizes, one_row(spec))):
        return box
    whole = [box for box in usual if not box.dropped]
    return first_that_fits([(box, on_ones(box, (1, 1, *sizes[0]))) for box in whole])


def possible_boxes(
    forward: object, backward: Function | None, spec: PoolSpec | None
) -> Iterator[BlackBox]:
    """Every way to call the code: images before signals, many axes before few."""
    torch = sys.modules.get("torch")  # whoever has PyTorch code has imported it
    if torch and isinstance(forward, torch.nn.Module):
        as_tensors = [True]
    else:
        as_tensors = [False, True] if torch else [False]
    layout = spec.layout if spec else "NCHW"
    forms = sorted(FORMS, key=lambda form: (-len(form), "H" not in form, not layout.endswith(form)))
    may_be_global = spec is None or spec.output_size == (1, 1)
    for form in forms:
        plane_axes = "HW" if "H" in form else "W"
        drops = ["", plane_axes] if may_be_global else [""]
        if may_be_global and len(form) == 3 and spec:
            drops.append("W")  # signals as (N, C, L) or (N, L, C), which become (N, C)
        for dropped, tensors, dtype in product(drops, as_tensors, ("float64", "float32")):
            yield BlackBox(forward, backward, form, dtype, tensors, dropped)


def on_ones(box: BlackBox, nchw: tuple[int, ...]) -> Outcome:
    return run(box.forward, {"x": np.ones(shape_like(nchw, 4, box.layout))})


def result_shape(box: BlackBox, nchw: tuple[int, ...]) -> tuple[int, ...] | None:
    """The shape of the code's y, with channels first. None unless it has 4 axes and some cells."""
    y = numbers(on_ones(box, nchw).value)
    if y is None or y.ndim != 4 or y.size == 0:
        return None
    return to_nchw(y, box.layout).shape


def with_right_shape(
    boxes: list[BlackBox], sizes: Sequence[Size], spec: PoolSpec
) -> BlackBox | None:
    """The first box whose y has the shape that a 1-D spec gives."""
    for box, (height, width) in product(boxes, sizes[:4]):
        shape = (2, 3, 1 if is_for_one_row(box) else height, width)
        wanted = output_shape(shape, replace(spec, layout="NCHW"))
        if wanted and result_shape(box, shape) == wanted:
            return box
    return None


def is_for_one_row(box: BlackBox) -> bool:
    return box.takes_signals or box.dropped == "W"


def with_backward(box: BlackBox, x: Array, dy: Array, dx: Array) -> BlackBox | None:
    """Find how to call the backward pass, from one right example. None if there is none."""
    forward, backward = box.functions(x.shape)
    if backward is None:
        return box if box.tensors and has_autograd(box, forward, x) else None
    parameters = run(lambda: " ".join(signature(backward).parameters), {}).value or ""
    forms = list(BACKWARD_FORMS)
    if NAME_OF_A_GRADIENT.match(str(parameters)) or not box.own_backward:
        forms.sort(key=lambda form: not form.startswith("dy"))
    tries = []
    for form in forms:
        candidate = replace(box, backward_form=form)
        outcome = run(candidate.backward, {"x": x, "dy": dy})
        if agree(dx, outcome.value):
            return candidate
        tries.append((candidate, outcome))
    return first_that_fits(tries)


def has_autograd(box: BlackBox, forward: Function, x: Array) -> bool:
    while x.ndim > len(box.form):
        x = x[0]
    y = run(lambda: box.with_autograd(forward, x)[1], {}).value
    return getattr(y, "requires_grad", False)


def first_that_fits(tries: list[tuple[BlackBox, Outcome]]) -> BlackBox:
    """The first form that gives a result, or else the first whose error is not about the form."""
    errors: dict[str, str] = {}
    for box, outcome in sorted(tries, key=lambda tried: doubt(tried[1])):
        if outcome.error is None or not WRONG_FORM.search(str(outcome.error)):
            return box
        call = f"backward({box.backward_form})" if box.backward_form else "forward(x)"
        errors.setdefault(f"{call} on {FORMS[box.form]}", describe_error(outcome.error))
    lines = [f"- {call}: {error}" for call, error in errors.items()]
    if any("expected 5" in error for error in errors.values()):
        lines.append(f"It seems to take 5 axes, and only 2-D poolings can be tested. {VOLUME_CURE}")
    raise NoForm("\n".join(["the code could not be called in any of these forms:", *lines]))


def doubt(outcome: Outcome) -> int:
    """How likely it is that this outcome comes from the wrong form, from 0 to 2."""
    if outcome.error:
        return 2 if "reshape" in str(outcome.error) else 1
    y = numbers(outcome.value)
    is_empty = y is not None and y.size == 0
    return 2 if is_empty else 0
