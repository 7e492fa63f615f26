"""Layers written as settings: Caffe's and ONNX's blocks, Darknet's and nntrainer's sections."""

import re
from collections.abc import Iterator
from typing import Any

from lesson_lib.conventions.systems import darknet

Settings = dict[str, Any]

DARKNET_SHORT_NAMES = {"max": "maxpool", "avg": "avgpool", "conv": "convolutional"}
CAFFE_BLOCK = re.compile(r"\bpooling_param\s*:?\s*\{", re.IGNORECASE)
# Python can have a line that starts with [ or with pooling=, as an INI has.
PYTHON = re.compile(
    r"^ *(def|class|import|from|return) |\.\w*pool\w*\(|Pool\w*[dD]\(", re.MULTILINE
)
ONNX_OP = re.compile(r'\bop_type: "(\w+)"')
HEADING = re.compile(r"^[ \t]*\[([^][\n]*)\]", re.MULTILINE)


def value_of(text: str) -> int | str:
    """A setting as a whole number, a truth value, or else a word without its quotes."""
    text = text.strip().strip("\"'")
    if re.fullmatch(r"[+-]?\d{1,99}", text):
        return int(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def caffe_blocks(text: str) -> Iterator[tuple[str, str]]:
    """Yield the name of each pooling layer, and its text from inside the pooling_param on."""
    for layer in re.split(r"\blayers?\s*:?\s*\{", text, flags=re.IGNORECASE):
        name = re.search(r"""\bname\s*:\s*["']([^"'\n]*)""", layer)
        is_pooling = re.search(r"""\btype\s*:\s*["']?(\w*pool|spp)""", layer, re.IGNORECASE)
        blocks = CAFFE_BLOCK.split(layer)[1:]
        if is_pooling and not blocks:
            blocks = [""]  # so that caffe_fields names it
        for block in blocks:
            yield name[1] if name else "pooling", block


def caffe_fields(text: str) -> Settings:
    block, closed, _ = text.partition("}")
    if not text:
        raise ValueError("it has no pooling_param { ... }, and only that is read.")
    if not closed:
        raise ValueError("pooling_param { is never closed. Paste the whole block.")
    fields = {}
    block = re.sub(r"[,;\s]+", " ", block)
    for piece in re.sub(" ?: ?", ":", block).split():  # each piece is now key:value
        key, _, value = piece.lower().partition(":")
        if not value or key in fields:
            raise ValueError(
                f"cannot read {piece[:40]!r}. Give each field once, as in kernel_size: 3."
            )
        fields[key] = value_of(value)
    return fields


def onnx_nodes(text: str) -> Iterator[tuple[str, Settings]]:
    """Yield each pooling's op and attributes from `print(node)`, which shows them in that order."""
    pieces = ONNX_OP.split(text)
    for op, rest in zip(pieces[1::2], pieces[2::2], strict=True):
        if op.endswith("Pool"):
            attributes = re.split(r"\battribute ?\{", rest)[1:]
            yield op, dict(_onnx_attribute(attribute) for attribute in attributes)


def _onnx_attribute(text: str) -> tuple[str, object]:
    block, closed, _ = text.partition("}")
    name = re.search(r'\bname: "(\w+)"', block)
    values = [value_of(each) for each in re.findall(r"\b(?:ints|[is]): (\S+)", block)]
    if not (closed and name and values):
        raise ValueError("an attribute { ... } is cut short. Paste the whole node.")
    return name[1], values if "ints:" in block else values[0]


def is_darknet(text: str) -> bool:
    kinds = {_darknet_kind(heading) for heading in HEADING.findall(text)}
    if kinds.isdisjoint({"net", *darknet.OPS}):
        return False
    return not is_nntrainer(text) and not PYTHON.search(text)


def is_nntrainer(text: str) -> bool:
    pattern = r"(^|\|)[ \t]*pooling[ \t]*=|^[ \t]*type[ \t]*=[ \t\"']*(neuralnetwork|pooling2d)"
    return bool(re.search(pattern, text, re.IGNORECASE | re.MULTILINE)) and not PYTHON.search(text)


def darknet_sections(text: str) -> Iterator[tuple[str, Settings]]:
    """Yield each section's kind and settings. As in Darknet, the first duplicate key wins."""
    pieces = HEADING.split(re.sub("[#;].*", "", text))
    for heading, body in zip(pieces[1::2], pieces[2::2], strict=True):
        settings: Settings = {}
        # Split before each key as well: a one-line box turns line ends into spaces.
        for line in filter(str.strip, re.split(r"\n|[ \t](?=\w+[ \t]?=)", body)):
            key, equals, value = line.partition("=")
            if not equals:
                raise ValueError(f"cannot read {line.strip()[:40]!r}. Use key=value.")
            settings.setdefault(key.strip().lower(), value_of(value))
        yield _darknet_kind(heading), settings


def _darknet_kind(heading: str) -> str:
    kind = heading.strip().lower()
    return DARKNET_SHORT_NAMES.get(kind, kind)
