"""A scene as JSON for the browser, and as plain text for nbval and terminals."""

import base64
import json
import struct
import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from lesson_lib.core.arrays import Shape
from lesson_lib.views import palette
from lesson_lib.views.scene import Box, Column, Focus, Part, Row, Scene, Spot, Stages
from lesson_lib.views.text import without_bold

NOT_PLAIN = ("rows", "explain", "steps")  # the other fields of a scene are sent as they are
PNG_COLOURS = {(): 0, (2,): 4, (3,): 2, (4,): 6}  # by the shape of one pixel
INDEXED = 3
PALETTE = {
    "negative": palette.NEGATIVE,
    "gradient": palette.GRADIENT,
    "focus": palette.FOCUS,
    "strongest": palette.STRONGEST,
    "pale": palette.PALE,
}


def first_message(scene: Scene, cursor: Spot | None = None, **more: object) -> str:
    """The finished picture, with the sentences of only those cells that may be lit right now."""
    lit = (scene.source_of(spot) for spot in (scene.start, cursor) if spot and scene.shows(spot))
    message = {
        "parts": [_part(part) for part in scene.parts.values()],
        "rows": [_row(row) for row in scene.rows],
        "palette": PALETTE,
        "focuses": _focuses(scene, lit),
        "plays": scene.steps is not None,
    }
    plain = {name: value for name, value in vars(scene).items() if name not in NOT_PLAIN}
    return _to_json(plain | message | more)


def images(scene: Scene) -> dict[int, str]:
    """The pixels that the first message leaves out, as addresses, by the place of their part."""
    return {
        index: _data_url(part.image.tobytes(), part.image.shape)
        for index, part in enumerate(scene.parts.values())
        if part.image is not None
    }


def second_message(scene: Scene, **more: object) -> str:
    """Every cell's sentences, and the steps. With these, pointing and playing need no Python."""
    grids = (part for part in scene.parts.values() if part.texts)
    spots = {scene.source_of((part.name, *cell)) for part in grids for cell in part.cells()}
    if scene.start and scene.shows(scene.start):
        spots.add(scene.source_of(scene.start))
    steps = [_focus(step) for step in scene.steps()] if scene.steps else []
    return _to_json({"focuses": _focuses(scene, sorted(spots)), "steps": steps} | more)


def to_text(scene: Scene) -> str:
    lines = [line for row in scene.rows for item in row for line in _lines(item)]
    lines += [scene.caption, *scene.notes, scene.problem]
    return without_bold("\n".join(line for line in lines if line))


def _lines(item: Part | Column) -> list[str]:
    if isinstance(item, Part):
        return [item.title, *_rows(item), *item.footer]
    inside = [line for part in item.parts for line in _lines(part)]
    return [item.title, item.subtitle, *inside, *item.footer]


def _part(part: Part) -> dict[str, object]:
    """Empty fields are left out, and web/message.js puts them back. Pixels travel apart."""
    pixels = None if part.image is None else part.image.shape
    levels = [level if level % 1 else int(level) for level in part.levels]  # 0 is shorter than 0.0
    fields = vars(part) | {"image": None, "pixels": pixels, "levels": levels}
    return {name: value for name, value in fields.items() if value}


def _row(row: Row) -> dict[str, object]:
    items = [
        item.name if isinstance(item, Part) else vars(item) | {"parts": _names(item)}
        for item in row
    ]
    if isinstance(row, Stages):
        return {"items": items, "flow": "backward" if row.backward else "forward"}
    return {"items": items}


def _names(column: Column) -> list[str]:
    return [part.name for part in column.parts]


def _focuses(scene: Scene, spots: Iterable[Spot]) -> dict[str, object]:
    explained = ((spot, scene.explain(spot[0], spot[1:])) for spot in spots)
    return {",".join(map(str, spot)): _focus(focus) for spot, focus in explained if focus}


def _focus(focus: Focus) -> tuple[object, ...]:
    """In the order in which web/message.js reads it."""
    arrows = [
        (_place(arrow.source), _place(arrow.target), arrow.text, arrow.hue, arrow.share)
        for arrow in focus.arrows
    ]
    return focus.lines, focus.boxes, arrows, focus.changes


def _place(end: Box) -> tuple[str, int, int, int, int]:
    """The ends of an arrow need no style or hue, and a large grid has thousands of them."""
    return end.part, end.top, end.left, end.bottom, end.right


def _to_json(message: dict[str, object]) -> str:
    return json.dumps(message, separators=(",", ":"), ensure_ascii=False, check_circular=False)


def _rows(part: Part) -> list[str]:
    if part.image is not None:
        is_map = part.image.shape[2:] == (4,)  # whose levels are its opacities
        return [f"  mean level {(part.image[..., 3] if is_map else part.image).mean():.0f}"]
    if part.style in ("code", "text", "bar") or not part.texts:
        return [f"  {line}" for line in part.texts]
    texts = [text or "·" for text in part.texts]
    width = part.shape[1]
    column = max(map(len, texts)) + 2
    rows = (texts[start : start + width] for start in range(0, len(texts), width))
    return ["".join(text.rjust(column) for text in row) for row in rows]


@lru_cache(maxsize=16)  # most pictures outlast a move of a slider
def _data_url(pixels: bytes, shape: Shape) -> str:
    """A PNG, written by hand because a browser's Python has no Pillow."""
    colour_type = PNG_COLOURS[shape[2:]]
    tables: list[bytes] = []
    if shape[2:] == (4,) and (indexed := _indexed(pixels)):
        pixels, tables = indexed
        colour_type = INDEXED
    length = len(pixels) // shape[0]
    rows = b"".join(b"\0" + pixels[at : at + length] for at in range(0, len(pixels), length))
    header = struct.pack(">2I5B", shape[1], shape[0], 8, colour_type, 0, 0, 0)
    png = b"\x89PNG\r\n\x1a\n"
    for chunk in (b"IHDR" + header, *tables, b"IDAT" + zlib.compress(rows, 1), b"IEND"):
        png += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _indexed(rgba: bytes) -> tuple[bytes, list[bytes]] | None:
    """A map has few colours, so each pixel can be one byte: its place in a table of them."""
    pixels = np.frombuffer(rgba, np.uint32)
    colours = np.unique(pixels)
    if len(colours) > 256:
        return None
    table = colours.view(np.uint8).reshape(-1, 4)
    places = np.searchsorted(colours, pixels).astype(np.uint8)
    return places.tobytes(), [b"PLTE" + table[:, :3].tobytes(), b"tRNS" + table[:, 3].tobytes()]
