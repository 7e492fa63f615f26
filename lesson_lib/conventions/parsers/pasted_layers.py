"""From a layer as people copy it, or as it lives in their program, to its PoolSpec."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate, islice
from typing import Any, TypeVar

from lesson_lib.conventions.parsers import sections
from lesson_lib.conventions.parsers.calls import explain_unknown
from lesson_lib.conventions.parsers.objects import read_object
from lesson_lib.conventions.parsers.python_source import (
    STRING,
    SUMMARY_ROW,
    Candidate,
    find_calls,
    poolings_in_python,
)
from lesson_lib.conventions.system import stating_layout
from lesson_lib.conventions.systems import ALL, caffe, darknet
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.properties import grammar, ini

Item = TypeVar("Item")

LONGEST_PASTE = 100_000  # characters
MOST_POOLINGS = 500
DEEPEST_CONFIG = 200  # brackets; a model inside a model adds three

# What word processors and web pages put in place of plain characters.
TYPOGRAPHY = str.maketrans("“”„‘’−\u00a0\u202f", '"""\'\'-  ', "\ufeff\u200b")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
PROMPT = re.compile(r"^[ \t]*(>>>|\.\.\.:?|In ?\[\d*\]:|Out ?\[\d*\]:|```\w*$)", re.MULTILINE)
MARGIN = re.compile(r"^[ \t]*(\d+([ \t:|]|$)|\+)")  # a line's number, or the + of a diff
COMMENT = re.compile(rf"({STRING})|#.*")
# What PyTorch, TensorFlow and Keras say when a window does not fit its input.
TOO_SMALL = re.compile(
    "Output size is too small|Negative dimension size caused by|"
    "Computed output size would be (zero or )?negative",
    re.IGNORECASE,
)


def read_layer(source: object) -> PoolSpec:
    """Return the spec of one pooling layer: pasted text, a Keras config, or a live layer.

    Text is parsed, and never run. docs/your-own.md lists the forms.

    >>> read_layer("self.pool = nn.MaxPool2d(3, 2, 1)  # halves the size")
    PoolSpec('max', pool_size=3, stride=2, padding=1)
    >>> read_layer("pooling_param { pool: MAX kernel_size: 3 stride: 2 }")
    PoolSpec('max', pool_size=3, stride=2, ceil_mode=True)
    """
    return read_paste(source)[1] if isinstance(source, str) else read_object(source)


def read_paste(source: str) -> tuple[str, PoolSpec]:
    """Return the system that a text belongs to, and its spec."""
    text = tidy(source).lstrip()
    if TOO_SMALL.search(text):
        raise ValueError(
            "this error says that a feature map is smaller than the window. Often, earlier layers "
            "have made it too small. Use a larger input, fewer poolings, or padding. Also check "
            "that the channels are on the right axis. Lesson 2 shows how to compute each size."
        )
    if text.startswith("{"):
        system = "keras" if re.search(r"""["'](class_)?name""", text) else ""
        return system, read_object(parse_config(text))
    candidates = find_layers(text)
    layers = [candidate.read() for candidate in candidates]
    if not layers:
        raise ValueError(_why_none(text))
    if len({spec for _, spec in layers}) > 1:
        raise ValueError(
            f"this text has {len(layers)} pooling layers. Paste one, or give it all to read_model."
        )
    for assumption in {candidate.assumption for candidate in candidates if candidate.assumption}:
        warnings.warn(assumption, stacklevel=3)
    return layers[0]


def tidy(text: str, longest: int = LONGEST_PASTE) -> str:
    """Undo what copying does to code, and drop its comments. Each line keeps its number."""
    if len(text) > longest:
        raise ValueError(
            f"this text has {len(text):,} characters, and the limit is {longest:,}. "
            "Paste only the pooling."
        )
    lines = TERMINAL_COLOUR.sub("", text).translate(TYPOGRAPHY).splitlines()
    if all(MARGIN.match(line) for line in lines if line.strip()):
        lines = [MARGIN.sub("", line) for line in lines]
    text = PROMPT.sub("", "\n".join(lines))
    text = COMMENT.sub(r"\1", text)  # a string stays, even if it holds a #
    return re.sub(r"[ \t]{2,}|\t", " ", text).rstrip()


def parse_config(text: str) -> Any:
    """Read JSON, or a dict as Python prints it."""
    brackets = re.findall(r"[][{}]", re.sub(STRING, "", text))
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
    if max(depths, default=0) > DEEPEST_CONFIG:  # json's own limit depends on Python's version
        raise ValueError(f"this config is nested too deeply: over {DEEPEST_CONFIG} brackets.")
    try:
        try:
            return json.loads(text.removesuffix(","))
        except json.JSONDecodeError as error:
            reason = f"{error.msg.removesuffix(' at')} at line {error.lineno}"
        return ast.literal_eval(text.removesuffix(",")[:LONGEST_PASTE])
    except (RecursionError, MemoryError):
        raise ValueError("this config is nested too deeply to read.") from None
    except (SyntaxError, ValueError, TypeError):
        raise ValueError(f"this is neither whole JSON nor a plain dict ({reason}).") from None


def find_layers(text: str, whole_model: bool = False) -> list[Candidate]:
    """The poolings in tidy text, whichever notation it has."""
    if re.match(r"\s*pool ?: ?(MAX|AVE)", text, re.IGNORECASE):  # the inside of Caffe's block
        text = f"pooling_param {{{text}}}"
    if sections.CAFFE_BLOCK.search(text):
        return within_limit(_in_caffe(text))
    if sections.is_darknet(text):
        poolings = (each for each in sections.darknet_sections(text) if each[0] in darknet.OPS)
        return within_limit(_candidates("darknet", poolings))
    if sections.ONNX_OP.search(text):
        return within_limit(_candidates("onnx", sections.onnx_nodes(text)))
    calls = within_limit(poolings_in_python(text, whole_model))
    if not calls and sections.is_nntrainer(text):
        return within_limit(_in_properties(text))
    return calls


def within_limit(poolings: Iterable[Item]) -> list[Item]:
    """List the poolings of a text, or refuse it as soon as there are too many."""
    listed = list(islice(poolings, MOST_POOLINGS + 1))
    if len(listed) > MOST_POOLINGS:
        raise ValueError(f"this text has over {MOST_POOLINGS} poolings. Use a part of it.")
    return listed


def _candidates(system: str, ops: Iterable[tuple[str, sections.Settings]]) -> Iterator[Candidate]:
    def read(op: str, settings: Mapping[str, object]) -> tuple[str, PoolSpec]:
        return system, ALL[system].read(op, settings)

    for op, settings in ops:
        yield Candidate(op, partial(read, op, settings))


def _in_caffe(text: str) -> Iterator[Candidate]:
    def read(block: str) -> tuple[str, PoolSpec]:
        return "caffe", caffe.SYSTEM.read("Pooling", sections.caffe_fields(block))

    for name, block in sections.caffe_blocks(text):
        yield Candidate(name, partial(read, block))


def _in_properties(text: str) -> Iterator[Candidate]:
    def read(section: str) -> tuple[str, PoolSpec]:
        properties = []
        for setting in re.split(r"[|\n]", re.sub(";.*", "", section)):
            key = setting.partition("=")[0].strip().lower()
            if key not in ini.GRAPH_KEYS:
                properties.append(setting)
        return "nntrainer", stating_layout(grammar.to_spec(grammar.parse(properties)))

    bodies = sections.HEADING.split(text)[::2]  # the other pieces are the headings
    for section in bodies:
        if sections.is_nntrainer(section) and "neuralnetwork" not in section.lower():
            yield Candidate("pooling2d", partial(read, section))


def _why_none(text: str) -> str:
    if SUMMARY_ROW.search(text):
        return (
            "a model's summary shows no window, stride or padding. "
            "Paste the line that makes the layer, or give the model to read_model."
        )
    for name, _, _ in find_calls(text):
        if re.search("poo?l", name, re.IGNORECASE):  # also if it is misspelled
            return explain_unknown(name)
    form = " in a form that can be read" if "pool" in text.lower() else ""
    return (
        f"there is no pooling layer in this text{form}. Paste a call such as nn.MaxPool2d(2), a "
        "Keras config, Caffe's pooling_param { ... }, Darknet's [maxpool] or nntrainer's "
        "properties."
    )
