"""Checks that turn the many ways to write a setting into one."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any

import numpy as np

from lesson_lib.core.arrays import VOLUME_CURE
from lesson_lib.core.layouts import is_stated

Pair = tuple[int, int]
Bins = tuple[int | None, int | None]  # None keeps the length of that axis
Padding = tuple[Pair, Pair] | str

LARGEST = 10**9  # keeps every position in a padded plane inside int64
NO_PADDING = ((0, 0), (0, 0))
PADDINGS = ("valid", "same", "same_lower", "full")
OTHER_MODES = {  # poolings that are one step away from a mode
    "min": (
        "Use a max, and negate twice: -pool2d(-x, spec). For integers, such as a photo's uint8, "
        "use ~pool2d(~x, spec), because -x can wrap around."
    ),
    "sum": "Use an average that divides by 1: PoolSpec('avg', 2, divisor=1).",
}
CHANNELS_CURE = "To pool over channels, move that axis to the end, and use pool1d."


def word(name: str, value: object, allowed: Sequence[str], also: str = "") -> str:
    """Return the allowed word that `value` spells, in any letter case."""
    for candidate in allowed:
        if isinstance(value, str) and value.strip().lower() == candidate.lower():
            return candidate
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name}={value!r} is not allowed. Use {', '.join(map(repr, allowed))}{also}.")


def mode(value: object) -> str:
    if isinstance(value, str) and (cure := OTHER_MODES.get(value.strip().lower())):
        raise ValueError(f"mode={value!r} is not allowed. {cure}")
    return word("mode", value, ("max", "avg", "pnorm"))


def layout(value: object) -> str:
    if isinstance(value, str) and not is_stated(value):
        return value
    return word("layout", value, ("NCHW", "NHWC"))


def whole(name: str, value: object, least: int = 1) -> int:
    cure = f"Use a whole number from {least} to {LARGEST:,}."
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name}={value!r} is not an integer. {cure}")
    if not least <= int(value) <= LARGEST:
        raise ValueError(f"{name}={value} is out of range. {cure}")
    return int(value)


def two(name: str, value: Any) -> tuple[Any, Any]:
    """Return both halves of a pair; a lone value stands for both."""
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        cure = "Use one number, or two with rows first."
        if len(value) == 3:
            cure += f" {VOLUME_CURE} {CHANNELS_CURE}"
        raise ValueError(f"{name}={value!r} is not a pair. {cure}")
    return value[0], value[1]


def pair(name: str, value: object, least: int = 1) -> Pair:
    first, second = two(name, value)
    return whole(name, first, least), whole(name, second, least)


def output_size(value: object) -> Bins | None:
    if value is None:
        return None
    rows, cols = (n if n is None else whole("output_size", n) for n in two("output_size", value))
    return rows, cols


def padding(value: object) -> Padding:
    if isinstance(value, str):
        name = word("padding", value, PADDINGS, " or numbers")
        return NO_PADDING if name == "valid" else name
    rows, cols = two("padding", value)
    return pair("padding", rows, least=0), pair("padding", cols, least=0)


def divisor(value: object) -> str | int:
    if isinstance(value, Real):
        return whole("divisor", value)
    return word("divisor", value, ("real", "padded", "window"), " or a positive integer")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name}={value!r} is not a truth value. Use True or False.")
    return bool(value)


def exponent(value: Any) -> float:
    cure = "Use a finite number, at least 1."
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"p={value!r} is not a number. {cure}")
    value = value.item() if isinstance(value, np.generic) else value
    if not 1 <= value <= sys.float_info.max:
        raise ValueError(f"p={value} does not give a norm. {cure}")
    return float(value)


CHECKS: dict[str, Callable[[Any], Any]] = {  # for each field of a PoolSpec
    "mode": mode,
    "pool_size": partial(pair, "pool_size"),
    "stride": partial(pair, "stride"),
    "padding": padding,
    "dilation": partial(pair, "dilation"),
    "ceil_mode": partial(flag, "ceil_mode"),
    "output_size": output_size,
    "border": partial(word, "border", allowed=("skip", "zero")),
    "divisor": divisor,
    "ties": partial(word, "ties", allowed=("first", "split")),
    "p": exponent,
    "layout": layout,
}
