"""From a layer as people copy it, or as it lives in their program, to its PoolSpec."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from lesson_lib.conventions.parsers import calls, sections
from lesson_lib.conventions.parsers.objects import read_object
from lesson_lib.conventions.system import stating_layout
from lesson_lib.conventions.systems import ALL, darknet
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.properties import grammar, ini

LONGEST_PASTE = 100_000  # characters
MOST_CALLS = 500

# What word processors and web pages put in place of plain characters.
TYPOGRAPHY = str.maketrans("“”„‘’−\u00a0\u202f", '"""\'\'-  ', "\ufeff\u200b")
PROMPT = re.compile(r"^[ \t]*(>>>|\.\.\.:?|In ?\[\d*\]:|Out ?\[\d*\]:|```\w*$)", re.MULTILINE)
MARGIN = re.compile(r"^[ \t]*(\d+([ \t:|]|$)|\+)")  # a line's number, or the + of a diff
COMMENT = re.compile(rf"({calls.STRING})|#.*")
PRINTED_LABEL = re.compile(r"\(([\w-]+)\): (\d+ x )?$")
ASSIGNED_LABEL = re.compile(r"\b(\w+) ?= ?$")
# A pooling in Keras's summary(), torchinfo or torchsummary. It can look like a call.
SUMMARY_ROW = re.compile(
    r"(?<![\w)])\((Global)?(Max|Average)Pool\w*([)…]| \(None)|Pool\dd(: \d+)?-\d+ \["
)
# Two notations that are a call in all but their brackets.
PARTIAL = re.compile(r"\b(?:functools\.)?partial\((\s*)([\w.]+),")
ONNX_LINE = re.compile(
    r"\b((?:Global)?(?:Max|Average|Lp)Pool) ?(?:[\[<]([^()\n]{0,500})[\]>] ?)?\([^()=]*\)"
)
# A call that is probably a pooling, although it is no op that can be read.
OTHER_POOLING = re.compile(
    r"(?i)(?!self\.)[\w.]*((max|avg|average|lp|roi|blur)_?pool|\.pooling$|nn\.pool$)"
)


class Candidate(NamedTuple):
    """A pooling in a text. `read` gives its system and its spec, or raises."""

    name: str
    read: Callable[[], tuple[str, PoolSpec]]
    line: int = 0  # in Python


def read_layer(source: Any) -> PoolSpec:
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
    if text.startswith("{"):
        config = parse_config(text)
        return "keras" if re.search(r"""["'](class_)?name""", text) else "", read_object(config)
    layers = [candidate.read() for candidate in find_layers(text)]
    if len({spec for _, spec in layers}) > 1:
        raise ValueError(
            f"this text has {len(layers)} pooling layers. Paste one, or give it all to read_model."
        )
    if not layers:
        raise ValueError(_why_none(text))
    return layers[0]


def tidy(text: str, longest: int = LONGEST_PASTE) -> str:
    """Undo what copying does to code, and drop its comments. Each line keeps its number."""
    if len(text) > longest:
        raise ValueError(
            f"this text has {len(text):,} characters, and the limit is {longest:,}. "
            "Paste only the pooling."
        )
    lines = text.translate(TYPOGRAPHY).splitlines()
    if all(MARGIN.match(line) for line in lines if line.strip()):
        lines = [MARGIN.sub("", line) for line in lines]
    text = COMMENT.sub(lambda found: found[1] or "", PROMPT.sub("", "\n".join(lines)))
    return re.sub(r"[ \t]+", " ", text).rstrip()


def parse_config(text: str) -> Any:
    """Read JSON, or a dict as Python prints it."""
    try:
        try:
            return json.loads(text.removesuffix(","))
        except json.JSONDecodeError as error:
            reason = f"{error.msg} at line {error.lineno}"
        return ast.literal_eval(text.removesuffix(",")[:LONGEST_PASTE])
    except (RecursionError, MemoryError):
        raise ValueError("this config is nested too deeply to read.") from None
    except (SyntaxError, ValueError, TypeError):
        raise ValueError(f"this is neither whole JSON nor a plain dict ({reason}).") from None


def find_layers(text: str, others: bool = False) -> list[Candidate]:
    """The poolings in tidy text. With `others`, also the calls that only look like poolings."""

    def op(name: str, system: str, op: str, settings: Callable[[], Any]) -> Candidate:
        return Candidate(name, lambda: (system, ALL[system].read(op, settings())))

    if re.match(r"\s*pool ?: ?(MAX|AVE)", text, re.IGNORECASE):  # the inside of Caffe's block
        text = f"pooling_param {{{text}}}"
    if re.search(r"pooling_param\s*:?\s*\{", text, re.IGNORECASE):
        blocks = sections.caffe_blocks(text)
        return [
            op(name, "caffe", "Pooling", partial(sections.caffe_fields, block))
            for name, block in blocks
        ]
    if sections.is_darknet(text):
        layers = sections.darknet_sections(text)
        return [op(kind, "darknet", kind, own.copy) for kind, own in layers if kind in darknet.OPS]
    if sections.ONNX_OP.search(text):
        return [op(kind, "onnx", kind, own.copy) for kind, own in sections.onnx_nodes(text)]
    if len(found := list(islice(_in_python(text, others), MOST_CALLS + 1))) > MOST_CALLS:
        raise ValueError(f"this text has over {MOST_CALLS} poolings. Paste a part of it.")
    return found or list(_in_properties(text) if sections.is_nntrainer(text) else ())


def _in_python(text: str, others: bool) -> Iterator[Candidate]:
    text, imported = _as_calls(SUMMARY_ROW.sub("", text)), calls.unread_imports(text)
    defined = set(re.findall(r"\b(?:def |class |(?=\w+ ?=))(\w+)", text))  # read at the definition
    for name, start, end in calls.find_calls(text):
        is_other = others and OTHER_POOLING.match(name) and name not in defined
        if is_other or calls.is_pooling(name, text[start:end]):
            before = text[max(0, start - 80) : start]
            printed = PRINTED_LABEL.search(before)
            if printed and name.startswith("AvgPool"):
                warnings.warn(
                    f"print(model) hides {name}'s ceil_mode, count_include_pad and "
                    "divisor_override, so their defaults are assumed. Pass the module to be sure.",
                    stacklevel=2,
                )
            label = printed or ASSIGNED_LABEL.search(before)
            read = partial(calls.read_call, name, text[start:end], imported)
            line = text.count("\n", 0, start) + 1
            yield Candidate(label[1] if label else calls.op_of(name), read, line)


def _as_calls(text: str) -> str:
    """Rewrite partial(op, ...), and the MaxPool[...](%x) or MaxPool <...> (x) that ONNX prints."""

    def onnx_call(line: re.Match[str]) -> str:
        return f"{line[1]}({re.sub(r': [a-z]+ =', '=', line[2] or '')})"  # without the types

    return ONNX_LINE.sub(onnx_call, PARTIAL.sub(r"\2(\1", text))


def _in_properties(text: str) -> Iterator[Candidate]:
    def read(own: list[str]) -> tuple[str, PoolSpec]:
        return "nntrainer", stating_layout(grammar.to_spec(grammar.parse(own)))

    for section in filter(sections.is_nntrainer, sections.HEADING.split(text)[::2]):
        pieces = re.split(r"[|\n]", re.sub(";.*", "", section))
        own = [one for one in pieces if one.split("=")[0].strip().lower() not in ini.GRAPH_KEYS]
        if "neuralnetwork" not in section.lower():
            yield Candidate("pooling2d", partial(read, own))


def _why_none(text: str) -> str:
    if SUMMARY_ROW.search(text):
        return (
            "a model's summary shows no window, stride or padding. "
            "Paste the line that makes the layer, or give the model to read_model."
        )
    for name, _, _ in calls.find_calls(text):
        if "pol" in name.lower().replace("oo", "o"):
            return calls.explain_unknown(name)
    form = " in a form that can be read" if "pool" in text.lower() else ""
    return (
        f"there is no pooling layer in this text{form}. Paste a call such as nn.MaxPool2d(2), a "
        "Keras config, Caffe's pooling_param { ... }, Darknet's [maxpool] or nntrainer's "
        "properties."
    )
