"""What each file of systems/ says about its system, and the helpers that they share."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, wraps
from inspect import Parameter, signature
from math import inf
from typing import Any

import numpy as np

from lesson_lib.core.arrays import VOLUME_CURE
from lesson_lib.core.fields import OTHER_MODES, Pair, pair, whole
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.dispatch import one_row

Size = int | Sequence[int]  # one number, or one for each axis
Op = Callable[..., PoolSpec]
Arguments = dict[str, Any]
Call = tuple[str, Arguments]  # an op and its arguments, as `from_framework` takes them

NO_VOLUMES = f"lesson_lib pools only images and signals. {VOLUME_CURE}"
OTHER_NAMES = {"tf": "tensorflow", "tf.nn": "tensorflow", "pooling_param": "Pooling"}
BY_POSITION = ("norm_type", "kernel_size", "output_size", "pool_size", "window_shape", "pool")
# What it means, for each mode, to pad with real zeros.
ZERO_PADDED: dict[str, Arguments] = {"max": {"border": "zero"}, "avg": {"divisor": "window"}}


@cache
def parameters_of(op: Op) -> Mapping[str, Parameter]:
    return signature(op).parameters


def cure_for_mode(name: object) -> str | None:
    """What to do instead, if `name` asks for a min or a sum, as MIN or SumPool2d do."""
    asked = re.match("(?:global|adaptive)?_?(min|sum)($|_?pool)", str(name).lower())
    return OTHER_MODES[asked[1]] if asked else None


def refuse_other_mode(name: object) -> None:
    if cure := cure_for_mode(name):
        raise ValueError(f"{name!r} is not a pooling that lesson_lib reads. {cure}")


def call_text(opening: str, arguments: Arguments, equals: str = "=") -> str:
    """Finish a call that starts with `opening`, such as `nn.MaxPool2d(` or `max_pool(x, `."""
    texts = []
    for name, value in arguments.items():
        text = 'float("inf")' if value == inf else repr(value).replace("'", '"')
        texts.append(text if name in BY_POSITION else name + equals + text)
    return (opening + ", ".join(texts)).removesuffix(", ") + ")"


@dataclass(frozen=True)
class System:
    title: str
    ops: Mapping[str, Op]  # the max first, then the average
    ignored: Collection[str] = ()  # arguments that change nothing about the pooling

    # How to recognise its calls in Python, where two systems share the name of an op.
    prefixes: Collection[str] = ()
    functions: Mapping[str, str] = field(default_factory=dict)  # other names for its ops
    evidence: Callable[[str, ast.Call], int] = lambda name, call: 0  # below 0 if against
    takes_x: bool = False  # even a call in capitals takes x first

    # How its users ask for a mode, a window and padding. None where it has no such words.
    modes: Mapping[str, Call] = field(default_factory=dict)  # beyond the first two ops
    window: Callable[[int, int | None], Arguments] | None = None
    padding: Callable[[int], Arguments] | None = None
    same: Arguments | None = None
    ceil_mode: Arguments | None = None
    refusal: Callable[[PoolSpec, Sequence[int] | None], str | None] = lambda spec, shape: None

    # How to write a spec. `write` may assume that there are no obstacles.
    layout: str = "NCHW"
    obstacles: Callable[[PoolSpec], Iterator[str]] = lambda spec: iter(())
    write: Callable[[PoolSpec], Call] | None = None
    text: Callable[[str, Arguments], str] = lambda op, arguments: call_text(f"{op}(", arguments)

    def read(self, op: str, arguments: Mapping[str, object]) -> PoolSpec:
        """What a call means. The arguments may come from a file, and be anything."""
        if re.search(r"pool(ing)?3d", str(op), re.IGNORECASE):
            raise ValueError(f"{op} pools a volume. {NO_VOLUMES}")
        refuse_other_mode(op)
        op = choose(op, self.ops, f"a pooling op of {self.title}")
        parameters = parameters_of(self.ops[op])
        named = {
            choose(name, parameters, f"an argument of {self.title}'s {op}"): value
            for name, value in arguments.items()
            if str(name).lower() not in self.ignored
        }
        given = {name: value for name, value in named.items() if value is not None}
        for name, parameter in parameters.items():
            if parameter.default is parameter.empty and name not in given:
                raise TypeError(f"{self.title}'s {op} has no default for {name}. Pass {name}=...")
        return stating_layout(self.ops[op](**given))

    def source(self, op: str, arguments: Arguments) -> str:
        """Write the call out, without the arguments that are None or only repeat a default."""
        parameters = parameters_of(self.ops[op])
        kept = {
            name: value
            for name, value in arguments.items()
            if value is not None and (name in BY_POSITION or value != parameters[name].default)
        }
        return self.text(op, kept)


def stating_layout(spec: PoolSpec) -> PoolSpec:
    """Another system's layout is known, even where it is the one that a PoolSpec assumes."""
    return replace(spec, layout=str(spec.layout))


def choose(name: object, allowed: Collection[str], kind: str) -> str:
    """Return the allowed name that `name` spells in any letter case, or list the choices."""
    spellings = {other: each for other, each in OTHER_NAMES.items() if each in allowed}
    spellings |= {each.lower(): each for each in allowed}
    spelled = str(name).strip().lower()
    if spelled in spellings:
        return spellings[spelled]
    if not allowed:
        raise ValueError(f"{name!r} is not {kind}, which takes none. Leave it out.")
    near = misspelled(spelled, allowed)
    advice = f"The nearest is {near!r}, out of" if near else "Use one of"
    raise ValueError(f"{name!r} is not {kind}. {advice}: {', '.join(allowed)}.")


def misspelled(name: str, allowed: Collection[str], alike: float = 0.78) -> str | None:
    """The allowed name that differs only by a typing error, if there is one."""
    spellings = {each.lower(): each for each in reversed(list(allowed))}
    near = get_close_matches(name.lower(), spellings, n=1, cutoff=alike)
    return spellings[near[0]] if near else None


def wholes(least: int, **named: object) -> list[int]:
    return [whole(name, value, least) for name, value in named.items()]


def listed_pair(name: str, value: Size) -> Pair:
    """Read one number for each pooled axis. A lone axis is read as a single row."""
    if np.shape(value) == (3,):
        raise ValueError(f"{name}={value!r} has three axes. {NO_VOLUMES}")
    if np.shape(value) == (1,):
        return pair(name, [1, *np.ravel(value).tolist()])
    return pair(name, value)


def for_signals(op: Op) -> Op:
    """Make the 1-D op that takes the same arguments as a 2-D one."""

    @wraps(op)
    def along_one_axis(**arguments: Any) -> PoolSpec:
        for name, value in arguments.items():
            if np.size(value) > 1:
                raise ValueError(f"{name}={value!r} has too many numbers for a 1-D op. Use one.")
            arguments[name] = value[0] if np.shape(value) == (1,) else value
        return one_row(op(**arguments))

    return along_one_axis
