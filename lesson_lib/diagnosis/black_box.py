"""Someone's pooling, made callable on NumPy arrays with 4 axes, whatever it takes and returns."""

import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from inspect import ismethod
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import numbers

Tensor = Any  # an array or a PyTorch tensor. PyTorch need not be installed
Function = Callable[..., Any]
FORMS = {
    "NCHW": "a batch (N, C, H, W)",
    "NHWC": "a batch (N, H, W, C)",
    "CHW": "one image (C, H, W)",
    "HWC": "one image (H, W, C)",
    "HW": "one plane (H, W)",
    "WC": "one signal (L, C)",
    "W": "one signal (L)",
}
FORWARD_NAMES = ("__call__", "forward", "forward_pass")
BACKWARD_NAMES = ("backward", "backward_pass", "backprop")


@dataclass(frozen=True)
class BlackBox:
    """Code that is given arrays, or PyTorch tensors, of one type and in one form."""

    code: object
    own_backward: Function | None
    form: str  # a key of FORMS
    dtype: str
    tensors: bool
    dropped: str = ""  # the axes that y lacks: "HW" for a global pooling that returns (N, C)
    backward_form: str = ""  # such as "dy, cache"; empty for autograd
    _copies: dict[tuple[int, ...], tuple[Any, Any]] = field(default_factory=dict, init=False)

    @property
    def layout(self) -> str:
        return "NHWC" if self.form.endswith("C") else "NCHW"

    @property
    def takes_signals(self) -> bool:
        return "H" not in self.form

    def __str__(self) -> str:
        kind = "tensors" if self.tensors else "arrays"
        text = f"The test called `forward(x)` on {FORMS[self.form]}, as {self.dtype} {kind}"
        if self.backward_form:
            text += f", and `backward({self.backward_form})`"
        return f"{text}."

    def forward(self, x: Array) -> object:
        forward, _ = self.functions(x.shape)

        def on_one_part(x: Array) -> object:
            result = self._call(forward, x)
            y, _ = split(result, x.ndim - len(self.dropped))
            return self._with_all_axes(unwrapped(y))

        return self._in_parts(on_one_part, x)

    def backward(self, x: Array, dy: Array) -> object:
        """Forward runs first, since a backward pass may rely on what that keeps."""
        forward, backward = self.functions(x.shape)

        def by_autograd(x: Array, dy: Array) -> object:
            leaf, y = self.with_autograd(forward, x)
            y.backward(self._given(dy.squeeze(self._dropped_axes)))
            return unwrapped(leaf.grad)

        def by_hand(x: Array, dy: Array) -> object:
            _, cache = split(forward(self._given(x)), x.ndim - len(self.dropped))

            def in_its_form(x: Tensor, dy: Tensor) -> object:
                values = {"x": x, "dy": dy, "cache": cache}
                return backward(*(values[name] for name in self.backward_form.split(", ")))

            dx, _ = split(self._call(in_its_form, x, dy.squeeze(self._dropped_axes)), x.ndim)
            return unwrapped(dx)

        return self._in_parts(by_hand if self.backward_form else by_autograd, x, dy)

    def functions(self, shape: tuple[int, ...]) -> tuple[Function, Any]:
        """The forward pass, and the backward pass or None.

        A layer may fix its shape at its first call, so each shape gets a copy of its own.
        """
        if shape not in self._copies:
            code, backward = self._copied()
            backward = backward or method(code, BACKWARD_NAMES)
            self._copies[shape] = method(code, FORWARD_NAMES), backward
        return self._copies[shape]

    def with_autograd(self, forward: Function, x: Array) -> tuple[Tensor, Tensor]:
        """x and y as tensors, with autograd on even if the caller has turned it off."""
        leaf = self._given(x).requires_grad_()
        with sys.modules["torch"].enable_grad():
            y, _ = split(forward(leaf.clone()), x.ndim - len(self.dropped))
        return leaf, y

    def _copied(self) -> tuple[object, Function | None]:
        originals = (self.code, self.own_backward)
        # A plain function may refer to the original layer, so then neither can be a copy.
        if self.own_backward and not all(ismethod(each) for each in originals):
            return originals
        try:
            return deepcopy(originals)
        except Exception:  # a layer may hold anything, such as an open file
            return originals

    @property
    def _dropped_axes(self) -> tuple[int, ...]:
        return tuple(self.form.index(letter) for letter in self.dropped)

    def _with_all_axes(self, y: object) -> object:
        array = numbers(y) if self.dropped else None
        if array is None or array.ndim != len(self.form) - len(self.dropped):
            return y
        return np.expand_dims(array, self._dropped_axes)

    def _in_parts(self, function: Callable[..., object], *arrays: Array) -> object:
        """Call `function` on each sample, plane or row, if that is all that the code takes."""
        if arrays[0].ndim == len(self.form):
            return function(*arrays)
        # The code may use one array for all its results, so each is copied at once.
        parts: list[Any] = [
            deepcopy(self._in_parts(function, *part)) for part in zip(*arrays, strict=True)
        ]
        return parts[0] if numbers(parts[0]) is None else np.stack(parts)

    def _given(self, array: Array) -> Tensor:
        copy = np.array(array, self.dtype, order="C")
        return sys.modules["torch"].from_numpy(copy) if self.tensors else copy

    def _call(self, function: Function, *arrays: Array) -> object:
        """The code gets converted copies. Pass on any change that it makes to them."""
        given = [self._given(array) for array in arrays]
        result = function(*given)
        for array, after in zip(arrays, map(unwrapped, given), strict=True):
            if after.shape == array.shape and (after != array.astype(self.dtype)).any():
                array[...] = after
        return result


def method(code: object, names: tuple[str, ...]) -> Any:
    """The first of these methods that the code has, or None."""
    return next((getattr(code, name) for name in names if hasattr(code, name)), None)


def split(result: object, ndim: int) -> tuple[Tensor, object]:
    """y, which has `ndim` axes, and what came with it: from (y, cache), (y, indices) or y alone."""
    if isinstance(result, tuple | list) and result and getattr(result[0], "ndim", None) == ndim:
        return result[0], result[-1]
    return result, None


def unwrapped(result: Tensor) -> Tensor:
    return result.detach().cpu().numpy() if hasattr(result, "detach") else result


def in_layout(function: Callable[..., object], layout: str) -> Callable[..., object]:
    """The checker sees (batch, channels, height, width), whatever the code does."""

    def channels_last(*arrays: Array) -> object:
        result = function(*(array.transpose(0, 2, 3, 1) for array in arrays))
        array = numbers(result)
        return array.transpose(0, 3, 1, 2) if array is not None and array.ndim == 4 else result

    return channels_last if layout == "NHWC" else function
