"""A pooling and its numbers as the end of a web address: mode=avg&pool_size=2,4&x[0,1]=7

site/explorer_figure.py adds the rest of a view. docs/widgets.md lists the keys.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from lesson_lib.core.arrays import Array, Shape
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec, changed_fields, shortest
from lesson_lib.formulations.properties.grammar import spell
from lesson_lib.views.excerpt import LONGEST_SIDE, place_for_drawing
from lesson_lib.widgets.shared.examples import (
    EXAMPLE,
    example_dy,
    example_x,
    small_numbers,
    with_value,
)
from lesson_lib.widgets.shared.inputs import PooledInputs

LONGEST_ADDRESS = 20_000
LARGEST_DY = 4 * LONGEST_SIDE**2
FIELDS = tuple(asdict(PoolSpec()))
WORDS = {"true": True, "false": False, "none": None, "average": "avg"}
TRACKING = re.compile(r"[?&](utm_\w+|\w+clid)=[^&]*")  # what mail and social sites add to a link
TENS = "tens"
GRID_KEY = re.compile(r"(x|dy)(\[.*)?")


class PoolingInAddress(NamedTuple):
    spec: PoolSpec | None  # None if the address names no field
    x: Array
    dy: Array | None  # None if the settings cannot work


def split_address(address: str) -> dict[str, str]:
    """The texts of an address by their keys, which lose their capitals and spaces."""
    if len(address) > LONGEST_ADDRESS:
        raise ValueError(f"it is longer than {LONGEST_ADDRESS:,} characters.")
    address = TRACKING.sub("", address)
    if "=" not in address:  # some programs escape every sign of a link
        address = unquote(address)
    given = {}
    for escaped in address.lstrip("#?").split("&"):
        piece = unquote(escaped)
        if not piece.strip():
            continue
        key, equals, text = piece.partition("=")
        if not equals:
            raise ValueError(f"“{piece[:40]}” has no “=”. Write it like pool_size=3.")
        given["".join(key.lower().split())] = text.strip()
    return given


def is_about_pooling(key: str) -> bool:
    return key in (*FIELDS, "shape") or bool(GRID_KEY.fullmatch(key))


def write_pooling(pooling: PooledInputs) -> list[str]:
    """The pieces for the plane on show. One that is too large to type gives only its spec."""
    x = pooling.inputs.plane
    spec = replace(pooling.settings.spec, layout="NCHW")  # one plane has no channels
    settings: dict[str, object] = {"mode": spec.mode}
    if not spec.output_size:
        for name in ("pool_size", "stride", "padding"):
            settings[name] = shortest(getattr(spec, name))
    settings |= changed_fields(spec)
    settings.pop("layout", None)
    pieces = [f"{name}={spell(value)}" for name, value in settings.items()]
    if max(x.shape) > LONGEST_SIDE:
        return pieces

    if x.shape != np.shape(EXAMPLE):
        pieces.append(f"shape={spell(x.shape)}")
    pieces += _edits("x", x, example_x(*x.shape))
    with suppress(ValueError):  # settings that cannot work have no dy
        _, _, dy = pooling.planes()
        if dy.size <= LARGEST_DY:
            pieces += _dy_pieces(dy)
    return pieces


def read_pooling(given: Mapping[str, str]) -> PoolingInAddress:
    """`given` is from `split_address`, and has only keys that are about the pooling."""
    texts = {key: text.lower() for key, text in given.items()}
    grids = {key: texts.pop(key) for key in given if GRID_KEY.fullmatch(key)}
    shape = _setting(texts.pop("shape", str(len(EXAMPLE))))
    fields = {word("key", key, FIELDS): _setting(text) for key, text in texts.items()}
    try:
        spec = PoolSpec(**fields)
        x = _edited("x", example_x(*_sides(shape)), grids)
    except TypeError as reason:
        raise ValueError(reason) from None

    dy = None
    if any(key.startswith("dy") for key in grids):
        dy = _read_dy(place_for_drawing(spec, x.shape).output_shape, grids)
    else:
        with suppress(ValueError):  # the figure says why the settings cannot work
            dy = small_numbers(place_for_drawing(spec, x.shape).output_shape)
    return PoolingInAddress(spec if fields else None, x, dy)


def read_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"“{text[:40]}” is not a number. Write one like -3 or 1.5.") from None


def write_number(value: float) -> str:
    """Adding 0 turns −0 into 0. A plus sign, as in 1e+20, can become a space in a link."""
    return str(value + 0).removesuffix(".0").replace("+", "")


def _dy_pieces(dy: Array) -> list[str]:
    """An address that does not say dy=tens starts from the small numbers."""
    from_small = _edits("dy", dy, small_numbers(dy.shape))
    if not from_small:
        return []
    from_tens = _edits("dy", dy, example_dy(dy.shape))
    tens_change_nothing = from_tens == from_small  # a large example has small numbers too
    lists_whole_grid = any(piece.startswith("dy=") for piece in from_tens)
    if tens_change_nothing or lists_whole_grid:
        return from_small
    return [f"dy={TENS}", *from_tens]


def _read_dy(shape: Shape, grids: Mapping[str, str]) -> Array:
    if grids.get("dy") == TENS:
        cells = {key: text for key, text in grids.items() if key != "dy"}
        return _edited("dy", example_dy(shape), cells)
    dy = _edited("dy", small_numbers(shape), grids)
    if dy.shape != shape:
        raise ValueError(f"dy has shape {dy.shape}, and y has {shape}.")
    return dy


def _edits(name: str, array: Array, usual: Array) -> list[str]:
    """The cells that differ from the usual ones or, if those are many, the whole grid."""
    cells = np.argwhere(array != usual).tolist()
    if len(cells) > array.size / 4:
        rows = [",".join(map(write_number, row)) for row in array]
        return [f"{name}={';'.join(rows)}"]
    return [f"{name}[{row},{col}]={write_number(array[row, col])}" for row, col in cells]


def _edited(name: str, usual: Array, grids: Mapping[str, str]) -> Array:
    array = _whole_grid(name, grids[name]) if name in grids else usual
    for key, text in grids.items():
        if key.startswith(f"{name}["):
            cell = tuple(map(int, re.findall(r"\d{1,9}", key)))
            if "-" in key or len(cell) != 2 or np.greater_equal(cell, array.shape).any():
                raise ValueError(f"there is no cell {key[:40]}: {name} has shape {array.shape}.")
            array = with_value(array, cell, read_number(text))
    return array


def _whole_grid(name: str, text: str) -> Array:
    rows = [[read_number(cell) for cell in row.split(",")] for row in text.split(";")]
    if len({len(row) for row in rows}) > 1:
        raise ValueError(f"the rows of {name} differ in length.")
    array = np.array(rows)
    if name == "x":
        _sides(array.shape)  # it refuses an x that is too large
    return array


def _sides(shape: Any) -> tuple[int, int]:
    sides = shape if isinstance(shape, tuple) else (shape, shape)
    if any(side not in range(1, LONGEST_SIDE + 1) for side in sides):
        raise ValueError(f"x may have from 1 to {LONGEST_SIDE} rows and columns.")
    return int(sides[0]), int(sides[1])


def _setting(text: str) -> Any:
    """A number, a word, a pair, or four numbers as two pairs. PoolSpec checks them."""
    bare = re.sub(r"""[][()"']""", "", text).rstrip(", ")
    values = [_number_or_word(piece.strip()) for piece in bare.split(",")]
    if len(values) == 4:
        return tuple(values[:2]), tuple(values[2:])
    return values[0] if len(values) == 1 else tuple(values)


def _number_or_word(text: str) -> object:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return float(text)
    return WORDS.get(text, text)
