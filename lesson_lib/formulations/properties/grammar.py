"""From key=value strings to a PoolSpec, and back.

The first four keys and their defaults are nntrainer's. The others cover the rest of PoolSpec.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from lesson_lib.core.arrays import warn
from lesson_lib.core.fields import CHECKS, NO_PADDING, PADDINGS, word
from lesson_lib.core.layouts import is_stated
from lesson_lib.core.spec import SLIDING_FIELDS, PoolSpec, changed_fields, clash

Properties = dict[str, Any]

POOLINGS: dict[str, Properties] = {  # the fields of PoolSpec that each word stands for
    "max": {"mode": "max"},
    "average": {"mode": "avg"},
    "global_max": {"mode": "max", "output_size": (1, 1), "ties": "split"},
    "global_average": {"mode": "avg", "output_size": (1, 1)},
    "pnorm": {"mode": "pnorm"},
}
DEFAULTS: Any = {"stride": (1, 1), "padding": NO_PADDING, "dilation": (1, 1), "ceil_mode": False}
DROPPED = r"""[\s\[\]()"']"""
KEYS = ["pooling", *(name for name in CHECKS if name != "mode")]
NUMBERS = r"([+-]?\d{1,99},)*[+-]?\d{1,99},?"
PAIR = "one whole number, or two as height,width"
FORMS = {"pool_size": PAIR, "stride": PAIR, "dilation": PAIR, "output_size": PAIR}
FORMS["padding"] = f"{', '.join(PADDINGS)}, or whole numbers as p, ph,pw or top,bottom,left,right"


def read_property(key: str, value: str) -> Properties:
    """Check one property alone. Letter case, spaces, brackets and quotes mean nothing."""
    name = re.sub(DROPPED, "", key)
    text = re.sub(DROPPED, "", value).lower()
    value = value.strip()
    if name.lower() not in KEYS:
        raise ValueError(f"{name}={value!r} has an unknown key. Use {', '.join(KEYS)}.")
    if "=" in value:
        raise ValueError(f"{name}={value!r} is missing a '|'. Use one between properties.")
    if re.search(rf"\d{DROPPED}+\d", value):  # dropping the gap would turn "2 2" into 22
        raise ValueError(f"{name}={value!r} has a gap between digits. Use commas between numbers.")
    if (name := name.lower()) == "pooling":
        return {name: word(name, text, list(POOLINGS))}
    try:
        return {name: CHECKS[name](_read_value(name, text))}
    except TypeError as error:  # all text is of the right type, and just a wrong value
        raise ValueError(str(error)) from None


def _read_value(key: str, text: str) -> Any:
    """Turn text into what one would pass to PoolSpec."""
    numbers = [int(n) for n in text.split(",") if n] if re.fullmatch(NUMBERS, text) else []
    if key == "ceil_mode":
        return word(key, text, ("true", "false", "1", "0")) in ("true", "1")
    if key == "output_size" and "none" in text and text.count(",") == 1:
        return [None if half == "none" else _read_value(key, half) for half in text.split(",")]
    if key == "padding" and len(numbers) == 4:
        return numbers[:2], numbers[2:]
    if len(numbers) == 1 or (len(numbers) == 2 and key in FORMS):
        return numbers[0] if len(numbers) == 1 else numbers
    if key in FORMS and not (key == "padding" and text in PADDINGS):
        raise ValueError(f"{key}={text!r} is not allowed. Use {FORMS[key]}.")
    with suppress(ValueError):
        return float(text) if key == "p" else text
    return text


def parse(strings: str | Iterable[str]) -> Properties:
    """Split properties at `|` and line ends. `#` starts a comment; the last duplicate wins."""
    properties: Properties = {}
    lone = isinstance(strings, str | bytes) or not isinstance(strings, Iterable)
    for string in [strings] if lone else strings:
        if not isinstance(string, str):
            raise TypeError(f"{string!r} is not a property. Use text, such as 'pool_size=2,2'.")
        for line in string.splitlines():
            for piece in filter(str.strip, line.partition("#")[0].split("|")):
                key, equals, value = piece.partition("=")
                if not equals:
                    raise ValueError(f"{piece.strip()!r} has no '='. Use key=value.")
                properties |= read_property(key, value)
    return properties


def unparse(properties: Properties) -> list[str]:
    return [f"{key}={spell(properties[key])}" for key in KEYS if key in properties]


def spell(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(spell, value))
    return str(value).lower().removesuffix(".0")


def to_spec(properties: Properties) -> PoolSpec:
    """Check the properties against each other."""
    given = dict(properties)
    if (pooling := given.pop("pooling", None)) is None:
        raise ValueError(f"pooling is not set. Set it to one of {', '.join(POOLINGS)}.")
    meaning = POOLINGS[pooling]
    if "output_size" not in meaning | given:
        if "pool_size" not in given:
            raise ValueError(f"pooling={pooling} needs a window. Set one, such as pool_size=2,2.")
        return PoolSpec(**DEFAULTS | meaning | given)
    placer = "pooling" if "output_size" in meaning else "output_size"
    if placer == "pooling" and given.pop("pool_size", None):
        warn(f"pooling={pooling} ignores pool_size.")
    for key in (*SLIDING_FIELDS, "output_size"):
        if key != placer and (value := given.pop(key, None)) not in (None, DEFAULTS.get(key)):
            raise clash(f"{placer}={spell(properties[placer])}", f"{key}={spell(value)}")
    return PoolSpec(**meaning | given)


def from_spec(spec: PoolSpec) -> Properties:
    """Undo `to_spec`."""
    settings = asdict(spec)
    fitting = [name for name, meaning in POOLINGS.items() if meaning.items() <= settings.items()]
    pooling = fitting[-1]  # a global word, if one fits
    keys = set(changed_fields(spec))
    if spec.output_size is None:
        keys |= {"pool_size", "stride"}
    if is_stated(spec.layout):
        keys.add("layout")
    return {"pooling": pooling} | {key: settings[key] for key in keys - POOLINGS[pooling].keys()}
