"""Make someone's pooling callable on NumPy arrays with 4 axes, whatever it takes and returns."""

import re
import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import ismethod, signature
from itertools import product
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array, shape_like, to_nchw
from lesson_lib.diagnosis.runs import Outcome, agree, describe_error, numbers, run

FORMS = {
    "NCHW": "a batch (N, C, H, W)",
    "NHWC": "a batch (N, H, W, C)",
    "CHW": "one image (C, H, W)",
    "HWC": "one image (H, W, C)",
    "HW": "one plane (H, W)",
}
BACKWARD_FORMS = ("x, dy", "dy", "dy, cache", "dy, x")
# These errors say that the code expects other axes or arguments, and not that it has a fault.
WRONG_FORM = re.compile("to unpack|too many indices|array of dimension|tuple index|positional arg")


class NoForm(ValueError):
    """The code fits none of the ways to call it."""


@dataclass(frozen=True)
class BlackBox:
    """Code that is given arrays, or PyTorch tensors, of one type and in one form."""

    code: Any
    own_backward: Callable[..., Any] | None
    form: str
    dtype: str
    tensors: bool
    backward_form: str = ""  # empty for autograd
    copies: dict[tuple[int, ...], Any] = field(default_factory=dict, init=False)

    @property
    def layout(self) -> str:
        return "NHWC" if self.form.endswith("C") else "NCHW"

    def __str__(self) -> str:
        kind = f"{self.dtype} {'tensors' if self.tensors else 'arrays'}"
        backward = f", and `backward({self.backward_form})`" if self.backward_form else ""
        return f"The test called `forward(x)` on {FORMS[self.form]}, as {kind}{backward}."

    def forward(self, x: Array) -> Any:
        forward, _ = self._functions(x.shape)
        return self._in_parts(lambda x: split(self._call(forward, x), x)[0], x)

    def backward(self, x: Array, dy: Array) -> Any:
        """Forward runs first, since a backward pass may rely on what that keeps."""
        forward, backward = self._functions(x.shape)

        def by_autograd(x: Array, dy: Array) -> Any:
            leaf, y = self._followed(forward, x)
            y.backward(self._given(dy))
            return leaf.grad

        def by_hand(x: Array, dy: Array) -> Any:
            cache = split(forward(self._given(x)), x)[1]
            return split(self._call(partial(in_form, cache), x, dy), x)[0]

        def in_form(cache: Any, x: Any, dy: Any) -> Any:
            values = {"x": x, "dy": dy, "cache": cache}
            return backward(*(values[name] for name in self.backward_form.split(", ")))

        return self._in_parts(by_hand if self.backward_form else by_autograd, x, dy)

    def with_backward(self, x: Array, dy: Array, dx: Array) -> "BlackBox | None":
        """Find how to call the backward pass, from one right example. None if there is none."""
        forward, backward = self._functions(x.shape)
        if backward is None:
            part = x[(0,) * (4 - len(self.form))]
            y = self.tensors and run(lambda: self._followed(forward, part)[1], {}).value
            return self if getattr(y, "requires_grad", False) else None
        names = run(lambda: " ".join(signature(backward).parameters), {}).value or ""
        dy_first = re.match("d(?!ata)|grad", names) or not self.own_backward
        forms = BACKWARD_FORMS[1:] + BACKWARD_FORMS[:1] if dy_first else BACKWARD_FORMS
        boxes = [replace(self, backward_form=form) for form in forms]
        tries = [(box, run(box.backward, {"x": x, "dy": dy})) for box in boxes]
        right = (box for box, outcome in tries if agree(dx, outcome.value))
        return next(right, None) or first_that_fits(tries)

    def _functions(self, shape: tuple[int, ...]) -> tuple[Any, Any]:
        """A layer may fix its shape at its first call, so each shape gets a copy of its own."""
        if shape not in self.copies:
            pair = self.code, self.own_backward
            # A plain function may refer to the original layer, so then the two must stay a pair.
            can_copy = self.own_backward is None or all(ismethod(each) for each in pair)
            code, backward = (can_copy and run(lambda: deepcopy(pair), {}).value) or pair
            backward = backward or method(code, "backward", "backward_pass", "backprop")
            self.copies[shape] = method(code, "__call__", "forward", "forward_pass"), backward
        return self.copies[shape]

    def _in_parts(self, function: Callable[..., Any], *arrays: Array) -> Any:
        """Call `function` on each sample or plane, if that is all that the code takes."""
        if arrays[0].ndim == len(self.form):
            return unwrapped(function(*arrays))
        parts = [deepcopy(self._in_parts(function, *part)) for part in zip(*arrays, strict=True)]
        return parts[0] if numbers(parts[0]) is None else np.stack(parts)

    def _followed(self, forward: Callable[..., Any], x: Array) -> tuple[Any, Any]:
        """x and y as tensors, with autograd on even if the caller has turned it off."""
        leaf = self._given(x).requires_grad_()
        with sys.modules["torch"].enable_grad():
            return leaf, split(forward(leaf.clone()), x)[0]

    def _given(self, array: Array) -> Any:
        copy = np.array(array, self.dtype, order="C")
        return sys.modules["torch"].from_numpy(copy) if self.tensors else copy

    def _call(self, function: Callable[..., Any], *arrays: Array) -> Any:
        """The code gets converted copies. Pass on any change that it makes to them."""
        given = [self._given(array) for array in arrays]
        result = function(*given)
        for array, after in zip(arrays, map(unwrapped, given), strict=True):
            if after.shape == array.shape and (after != array.astype(self.dtype)).any():
                array[...] = after
        return result


def method(code: Any, *names: str) -> Any:
    return next((getattr(code, name) for name in names if hasattr(code, name)), None)


def split(result: Any, x: Array) -> tuple[Any, Any]:
    """y, and what came with it, out of (y, cache), (y, indices) or y alone."""
    if isinstance(result, tuple | list) and result and getattr(result[0], "ndim", 0) == x.ndim:
        return result[0], result[-1]
    return result, None


def unwrapped(result: Any) -> Any:
    return result.detach().cpu().numpy() if hasattr(result, "detach") else result


def adapt(
    forward: Any, backward: Callable[..., Any] | None, sizes: Sequence[tuple[int, int]], layout: str
) -> BlackBox:
    """Find the form with the most axes in which the code keeps samples and channels."""
    if isinstance(forward, type) or not method(forward, "__call__", "forward", "forward_pass"):
        raise TypeError(f"forward={forward!r} is not a function or a layer. Pass one: forward(x).")
    if backward is not None and not callable(backward):
        raise TypeError(f"backward={backward!r} is not a function. Pass one: backward(x, dy).")
    torch = sys.modules.get("torch")  # whoever has PyTorch code has imported it
    if torch and isinstance(forward, torch.nn.Module):
        as_tensors = [True]
    else:
        as_tensors = [False, True] if torch else [False]
    forms = sorted(FORMS, key=lambda form: (-len(form), not layout.endswith(form)))
    kinds = product(forms, as_tensors, ("float64", "float32"))
    boxes = [BlackBox(forward, backward, form, dtype, tensors) for form, tensors, dtype in kinds]

    def attempt(box: BlackBox, shape: tuple[int, ...]) -> Outcome:
        return run(box.forward, {"x": np.ones(shape_like(shape, 4, box.layout))})

    for planes, size, box in product([(2, 3), (1, 1)], sizes, boxes):
        y = numbers(attempt(box, (*planes, *size)).value)
        if y is not None and y.ndim == 4 and y.size and to_nchw(y, box.layout).shape[:2] == planes:
            return box
    return first_that_fits([(box, attempt(box, (1, 1, *sizes[0]))) for box in boxes])


def first_that_fits(tries: list[tuple[BlackBox, Outcome]]) -> BlackBox:
    """The first form that gives a result, or else the first whose error is not about the form."""

    def doubt(tried: tuple[BlackBox, Outcome]) -> int:
        """An empty result or a failed reshape often comes from the wrong form too."""
        error, y = tried[1].error, numbers(tried[1].value)
        return 1 + ("reshape" in str(error)) if error else 2 * (y is not None and y.size == 0)

    errors: dict[str, str] = {}
    for box, outcome in sorted(tries, key=doubt):
        if outcome.error is None or not WRONG_FORM.search(str(outcome.error)):
            return box
        call = f"backward({box.backward_form})" if box.backward_form else "forward(x)"
        errors.setdefault(f"{call} on {FORMS[box.form]}", describe_error(outcome.error))
    forms = "\n".join(f"- {call}: {error}" for call, error in errors.items())
    raise NoForm(f"the code could not be called in any of these forms:\n{forms}")


def in_layout(function: Callable[..., Any], layout: str) -> Callable[..., Any]:
    """The checker sees (batch, channels, height, width), whatever the code does."""

    def channels_last(*arrays: Array) -> Any:
        result = function(*(array.transpose(0, 2, 3, 1) for array in arrays))
        array = numbers(result)
        return array.transpose(0, 3, 1, 2) if array is not None and array.ndim == 4 else result

    return channels_last if layout == "NHWC" else function
