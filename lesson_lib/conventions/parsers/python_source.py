"""Find the poolings in a piece of Python, or in what `print(model)` shows. Nothing is run."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from lesson_lib.conventions.parsers.calls import is_pooling, op_of, read_call
from lesson_lib.conventions.parsers.means import mean_reader
from lesson_lib.core.spec import PoolSpec

DEEPEST = 60  # brackets inside brackets

STRING = r""""[^"\n]*"|'[^'\n]*'"""
# A string, the name and opening bracket of a call, or any other bracket.
TOKEN = re.compile(rf"{STRING}|(?P<name>(?<![\w.])(?<!def )(?<!class )[\w.]+) ?\(|[][(){{}}]")
IMPORT = re.compile(r"^ ?(?:from ([\w.]+) )?import (\([^()]*\)|.*)", re.MULTILINE)
DEFINED_NAME = re.compile(r"\b(?:def |class |(?=\w+ ?=))(\w+)")
PRINTED_LABEL = re.compile(r"\(([\w-]+)\): (\d+ x )?$")
ASSIGNED_LABEL = re.compile(r"\b(\w+) ?= ?$")
PRINTED_AVERAGE = re.compile(r"AvgPool[12]d\(kernel_size=[^=]*, stride=[^=]*, padding=[^=]*\)")
# A pooling in Keras's summary(), torchinfo or torchsummary. It can look like a call.
SUMMARY_ROW = re.compile(
    r"(?<![\w)])\((Global)?(Max|Average)Pool\w*([)…]| \(None)|Pool\dd(: \d+)?-\d+ \["
)
# Two notations that are a call in all but their brackets.
PARTIAL = re.compile(r"\b(?:functools\.)?partial\((\s*)([\w.]+),")
ONNX_LINE = re.compile(
    r"\b((?:Global)?(?:Max|Average|Lp)Pool) ?(?:[\[<]([^()\n]{0,500})[\]>] ?)?\([^()=]*\)"
)
# Names of pooling ops that cannot be read: BlurPool2d or roi_pool, but not net_with_max_pool.
OTHER_CLASS = re.compile(r"(?=[A-Z])\w*(Max|Min|Sum|Avg|Average|L[Pp]|R[Oo][Ii]|Blur)Pool\w*")
OTHER_FUNCTION = re.compile(
    r"((global|adaptive|fractional|quantized|masked|ps)_?)?(max|min|sum|avg|average|lp|roi|blur)_?pool\w*"
)


class Candidate(NamedTuple):
    """A pooling in a text."""

    name: str
    read: Callable[[], tuple[str, PoolSpec]]  # gives its system and its spec, or raises
    line: int = 0  # only in Python
    assumption: str = ""  # about settings that the text cannot show


def poolings_in_python(text: str, whole_model: bool) -> Iterator[Candidate]:
    """For a `whole_model`, also yield global means, and poolings that `read` will refuse."""
    text = _as_calls(SUMMARY_ROW.sub("", text))
    imported = imported_names(text)
    defined = set(DEFINED_NAME.findall(text))  # their poolings are found where they are defined
    for written, start, end in find_calls(text):
        arguments = text[start + len(written) : end]
        name = _original_name(written, imported)
        mean = mean_reader(name, arguments) if whole_model else None
        is_other = whole_model and name not in defined and _sounds_like_pooling(name)
        if not (mean or is_other or is_pooling(name, arguments)):
            continue
        before = text[max(0, start - 80) : start]
        label = PRINTED_LABEL.search(before) or ASSIGNED_LABEL.search(before)
        yield Candidate(
            name=label[1] if label else op_of(name),
            read=mean or partial(read_call, name, arguments, imported),
            line=text.count("\n", 0, start) + 1,
            assumption=_assumption(text[start:end], before),
        )


def find_calls(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the dotted name of each call, and its start and end, in the order that they run."""
    opened: list[re.Match[str]] = []
    for token in TOKEN.finditer(text):
        if token[0][-1] in "([{":
            opened.append(token)
            if len(opened) > DEEPEST:
                raise ValueError(f"brackets nest over {DEEPEST} deep here. Paste only the layer.")
        elif token[0] in ")]}" and opened:
            opening = opened.pop()
            if opening["name"]:
                yield opening["name"], opening.start(), token.end()
    for opening in opened:
        if opening["name"] and is_pooling(opening["name"]):
            raise ValueError(f"{opening[0]} is never closed. Paste the whole call.")


def imported_names(text: str) -> dict[str, str]:
    """Each name that the text imports, with its full name, as in {"nn": "torch.nn"}."""
    imported = {}
    for module, names in IMPORT.findall(text):
        for name, alias in re.findall(r"([\w.]+)(?: as (\w+))?", names):
            imported[alias or name] = f"{module}.{name}" if module else name
    return imported


def _original_name(written: str, imported: dict[str, str]) -> str:
    """The full name of a class or function that was imported under another name."""
    full_name = imported.get(written, written)
    return written if op_of(full_name) == written else full_name


def _sounds_like_pooling(name: str) -> bool:
    if name.startswith("self."):
        return False
    op = op_of(name)
    is_named_so = OTHER_CLASS.fullmatch(op) or OTHER_FUNCTION.fullmatch(op)
    return bool(is_named_so) or name.lower().endswith((".pooling", "nn.pool"))


def _assumption(call: str, before: str) -> str:
    """PyTorch prints an average with only three of its settings. Source code is complete."""
    if not PRINTED_AVERAGE.fullmatch(call) or ASSIGNED_LABEL.search(before):
        return ""
    return (
        f"print(model) hides {call.partition('(')[0]}'s ceil_mode, count_include_pad and "
        "divisor_override, so their defaults are assumed. Pass the module to be sure."
    )


def _as_calls(text: str) -> str:
    """Rewrite partial(op, ...), and the MaxPool[...](%x) or MaxPool <...> (x) that ONNX prints."""

    def onnx_call(line: re.Match[str]) -> str:
        without_types = re.sub(r": [a-z]+ =", "=", line[2] or "")
        return f"{line[1]}({without_types})"

    text = PARTIAL.sub(r"\2(\1", text)
    return ONNX_LINE.sub(onnx_call, text)
