"""The explorer's state as the end of a web address: mode=avg&pool_size=2,4&x[0,1]=7

docs/widgets.md lists the keys.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec, changed_fields, shortest
from lesson_lib.experiments.resnet import AS_TRAINED
from lesson_lib.files.images import BUNDLED
from lesson_lib.formulations.properties.grammar import spell
from lesson_lib.views.excerpt import LONGEST_SIDE, place_for_drawing
from lesson_lib.views.scene import Spot
from lesson_lib.widgets.shared.examples import (
    EXAMPLE,
    PHOTOS,
    example_dy,
    example_x,
    with_value,
)
from lesson_lib.widgets.shared.inputs import PooledInputs

LONGEST_ADDRESS = 20_000
FIELDS = tuple(asdict(PoolSpec()))
WORDS = {"true": True, "false": False, "none": None, "average": "avg"}
TRACKING = re.compile(r"[?&](utm_\w+|\w+clid)=[^&]*")  # what mail and social sites add to a link


class State(NamedTuple):
    spec: PoolSpec
    x: Array
    dy: Array | None
    photo: str | None
    network: str | None
    gradient: bool
    enlarge: bool
    shift: int
    cell: Spot | None


def to_address(pooling: PooledInputs) -> str:
    """The address of the plane on show. One that is too large to type gives only its spec."""
    x, spec = pooling.inputs.plane, replace(pooling.settings.spec, layout="NCHW")  # for one plane
    shown = () if spec.output_size else ("pool_size", "stride", "padding")
    settings = {"mode": spec.mode} | {name: shortest(getattr(spec, name)) for name in shown}
    pieces = [f"{name}={spell(value)}" for name, value in (settings | changed_fields(spec)).items()]
    if max(x.shape) <= LONGEST_SIDE:
        pieces += [f"shape={spell(x.shape)}"] * (x.shape != np.shape(EXAMPLE))
        pieces += _edits("x", x, example_x(*x.shape))
        with suppress(ValueError):  # settings that cannot work have no dy
            if (dy := pooling.planes()[2]).size <= 4 * LONGEST_SIDE**2:
                pieces += _edits("dy", dy, example_dy(dy.shape))
    return "&".join(pieces)


def read_address(address: str) -> State:
    if len(address) > LONGEST_ADDRESS:
        raise ValueError(f"it is longer than {LONGEST_ADDRESS:,} characters.")
    given = {}
    for piece in filter(str.strip, unquote(TRACKING.sub("", address)).lstrip("#?").split("&")):
        key, equals, text = piece.partition("=")
        if not equals:
            raise ValueError(f"“{piece[:40]}” has no “=”. Write it like pool_size=3.")
        given["".join(key.lower().split())] = text.strip().lower()
    cells = {key: given.pop(key) for key in list(given) if re.fullmatch(r"(x|dy)(\[.*)?", key)}
    shape = _setting(given.pop("shape", str(len(EXAMPLE))))
    photo, network = _photo("photo", given, [*PHOTOS.values()]), _photo("network", given, BUNDLED)
    gradient, enlarge = (
        word(key, given.pop(key, str(usual)), ["true", "false"]) == "true"
        for key, usual in (("gradient", not network), ("enlarge", False))
    )
    shift = word("shift", given.pop("shift", "0"), [*map(str, range(17))])
    view = photo, network, gradient, enlarge, int(shift), _spot(given.pop("cell", ""))
    try:
        spec = PoolSpec(**{word("key", key, FIELDS): _setting(text) for key, text in given.items()})
        spec = AS_TRAINED if network and not given else spec
        x = _edited("x", example_x(*_sides(shape)), cells)
    except TypeError as reason:
        raise ValueError(reason) from None
    if not any(key.startswith("dy") for key in cells):
        return State(spec, x, None, *view)
    usual = example_dy(place_for_drawing(spec, x.shape).output_shape)
    if (dy := _edited("dy", usual, cells)).shape != usual.shape:
        raise ValueError(f"dy has shape {dy.shape}, and y has {usual.shape}.")
    return State(spec, x, dy, *view)


def _photo(key: str, given: dict[str, str], bundled: Sequence[str]) -> str | None:
    name = given.pop(key, None)
    return name if name is None or re.fullmatch(r"upload\d+", name) else word(key, name, bundled)


def _spot(text: str) -> Spot | None:
    found = re.fullmatch(r"(d?[xy])\[(\d{1,9}), *(\d{1,9})]", text)
    if text and not found:
        raise ValueError(f"“{text[:40]}” is not a cell. Write it like cell=y[0,1].")
    return (found[1], int(found[2]), int(found[3])) if found else None


def _edits(name: str, array: Array, usual: Array) -> list[str]:
    def written(value: Any) -> str:
        return str(value + 0).removesuffix(".0").replace("+", "")

    cells = np.argwhere(array != usual).tolist()
    if len(cells) > array.size / 4:
        return [f"{name}={';'.join(','.join(map(written, row)) for row in array)}"]
    return [f"{name}[{row},{col}]={written(array[row, col])}" for row, col in cells]


def _edited(name: str, array: Array, cells: dict[str, str]) -> Array:
    if name in cells:
        rows = [[_number(text) for text in row.split(",")] for row in cells[name].split(";")]
        if len(set(map(len, rows))) > 1:
            raise ValueError(f"the rows of {name} differ in length.")
        array = np.array(rows)
        if name == "x":
            _sides(array.shape)
    for key, text in cells.items():
        if key.startswith(f"{name}["):
            cell = tuple(map(int, re.findall(r"\d{1,9}", key)))
            if "-" in key or len(cell) != 2 or np.greater_equal(cell, array.shape).any():
                raise ValueError(f"there is no cell {key[:40]}: {name} has shape {array.shape}.")
            array = with_value(array, cell, _number(text))
    return array


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"“{text[:40]}” is not a number. Write one like -3 or 1.5.") from None


def _sides(shape: Any) -> tuple[int, int]:
    sides = shape if isinstance(shape, tuple) else (shape, shape)
    if any(side not in range(1, LONGEST_SIDE + 1) for side in sides):
        raise ValueError(f"x may have from 1 to {LONGEST_SIDE} rows and columns.")
    return int(sides[0]), int(sides[1])


def _setting(text: str) -> Any:
    """A number, a word, a pair, or four numbers as two pairs. PoolSpec checks them."""
    values: list[Any] = []
    for piece in re.sub(r"""[][()"']""", "", text).rstrip(", ").split(","):
        value: Any = WORDS.get(piece.strip(), piece.strip())
        for kind in (float, int):
            with suppress(ValueError):
                value = kind(piece)
        values.append(value)
    if len(values) == 4:
        return tuple(values[:2]), tuple(values[2:])
    return values[0] if len(values) == 1 else tuple(values)
