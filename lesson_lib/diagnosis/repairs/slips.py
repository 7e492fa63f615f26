"""The table in slips.toml, and the edits that one of its entries gives for a program."""

import ast
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lesson_lib.diagnosis.repairs import rules
from lesson_lib.diagnosis.repairs.patterns import edits_by
from lesson_lib.diagnosis.repairs.program import Edit, Node, Program


@dataclass(frozen=True)
class CodeSlip:
    """A small mistake in code, with the edits that undo it. slips.toml explains the fields."""

    name: str
    says: str
    edits: Sequence[str] = ()
    rule: str = ""
    general: bool = False
    guess: bool = False
    alone: bool = False  # no second edit may follow this one
    of_python: bool = False


TABLE = tomllib.loads(Path(__file__).with_name("slips.toml").read_text(encoding="utf-8"))
SLIPS = [CodeSlip(name, **fields) for name, fields in TABLE.items()]


def edits_for(slip: CodeSlip, program: Program) -> Iterator[Edit]:
    """Each edit alone. Then several together, since a slip in the rows is often in the columns."""
    edits = list(getattr(rules, slip.rule)(program)) if slip.rule else []
    for notation in slip.edits:
        edits += edits_by(notation, program)
    # Of two equal slices, the later is the one that was copied and not changed, so it goes first.
    yield from sorted(edits, key=lambda edit: is_repeated_later(edit.node, program))

    groups = defaultdict(list)
    for edit in edits:
        if edit.kind:
            for likeness in enumerate(likenesses(edit.node, program)):
                groups[edit.kind, likeness].append(edit)
    for twins in groups.values():
        lines = {twin.node.lineno for twin in twins}
        # With more lines, a general edit can pass by renaming the rows to columns.
        if len(twins) > 1 and (len(lines) <= 2 or not slip.general):
            yield together(twins)


def likenesses(node: Node, program: Program) -> list[object]:
    """Ways in which two pieces of code can look alike, from the strictest to the loosest."""
    text = program.text(node)
    parent = program.parent[node]
    around = program.text(parent) if isinstance(parent, ast.expr) else ""
    position = list(ast.iter_child_nodes(parent)).index(node)
    setting = (without_words(around), position)
    return [(text, node.lineno), (text, setting), setting, text, without_words(text), "any code"]


def without_words(code: str) -> str:
    """Only the signs, so that `x[i + 1]` and `y[j + 2]` look alike."""
    return re.sub(r"\w+", "", code)


def is_repeated_later(node: Node, program: Program) -> bool:
    """Whether the node is part of something like `x[::2]` that is written again further on."""
    around = program.around(node, ast.Subscript)
    subscript = node if isinstance(node, ast.Subscript) else next(around, None)
    if subscript is None:
        return False
    start, end = program.span(subscript)
    text = program.text(subscript)
    if program.source.find(program.source[start:end], end) < 0:  # a quick test comes first
        return False
    later = (other for other in program.each(ast.Subscript) if program.span(other)[0] > start)
    return any(program.text(other) == text for other in later)


def together(twins: Sequence[Edit]) -> Edit:
    if len(twins) == 1:
        return twins[0]
    splices = [splice for twin in twins for splice in twin.splices]
    return twins[0]._replace(splices=splices, twins=twins)
