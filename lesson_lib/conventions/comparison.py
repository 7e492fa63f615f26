"""One request, typed into each system with everything else left at that system's defaults."""

from collections.abc import Sequence

from lesson_lib.conventions.obstacles import pads_a_whole_window
from lesson_lib.conventions.system import Arguments, Call, System, choose, parameters_of
from lesson_lib.conventions.systems import ALL
from lesson_lib.core.fields import flag, whole, word
from lesson_lib.core.spec import PoolSpec

WINDOWS = {name: system.window for name, system in ALL.items() if system.window}
SYSTEMS = tuple(WINDOWS)  # the nine that the lessons compare


class OurLimit(ValueError):
    """The system has words for the request. It is lesson_lib that does not compute it."""


def default_call(
    system: str,
    mode: str,
    pool_size: int,
    stride: int | None = None,
    padding: int | str = 0,
    ceil_mode: bool = False,
    *,
    shape: Sequence[int] | None = None,
) -> tuple[str, PoolSpec]:
    """Return what a user of `system` would type, and what it means there. A p-norm has p = 2.

    Unlike `to_framework`, this does not correct for differences: it is there to show them.
    If the system has no words for the request, a ValueError says which are missing. If it has,
    and lesson_lib does not compute them on a plane of `shape` (height, width), that is OurLimit.

    >>> default_call("pytorch", "avg", 3, padding=1)
    ('nn.AvgPool2d(3, padding=1)', PoolSpec('avg', pool_size=3, padding=1, divisor='padded'))
    """
    system = choose(system, SYSTEMS, "a known system")
    own = ALL[system]
    op, arguments = _call_for_mode(system, mode)
    step = None if stride is None else whole("stride", stride)
    arguments = arguments | WINDOWS[system](whole("pool_size", pool_size), step)
    for feature, words in _features(own, padding, ceil_mode).items():
        if words is None:
            raise ValueError(f"{system} has no {feature}.")
        if any(name not in parameters_of(own.ops[op]) for name in words):
            raise ValueError(f"{system}'s {op} has no {feature}.")
        arguments |= words
    spec = own.read(op, arguments)
    if refusal := own.refusal(spec, shape):
        raise ValueError(refusal)
    try:
        if pads_a_whole_window(spec):
            raise ValueError("a window would hold only padding. Use less, or a larger pool.")
        if shape is not None:
            spec.output_shape(shape[-2:])
    except ValueError as error:
        limit = f"{system} accepts this, but lesson_lib does not compute it: {error}"
        raise OurLimit(limit) from None
    return own.source(op, arguments), spec


def _call_for_mode(system: str, mode: str) -> Call:
    """The op that computes `mode`, and any arguments that choose the mode."""
    own = ALL[system]
    mode = word("mode", mode, ("max", "avg", "pnorm"))
    if mode in own.modes:
        return own.modes[mode]
    if mode == "pnorm":
        raise ValueError(f"{system} has no p-norm pooling.")
    max_op, average_op, *_ = own.ops
    return (max_op if mode == "max" else average_op), {}


def _features(own: System, padding: int | str, ceil_mode: bool) -> dict[str, Arguments | None]:
    """Each feature that was asked for, and the system's arguments for it, or None."""
    features = {}
    if isinstance(padding, str):
        word("padding", padding, ["same"], " or a number")
        features["'same' padding"] = own.same
    elif whole("padding", padding, least=0) > 0:
        features["padding by a number"] = own.padding(int(padding)) if own.padding else None
    if flag("ceil_mode", ceil_mode):
        features["ceil mode"] = own.ceil_mode
    return features
