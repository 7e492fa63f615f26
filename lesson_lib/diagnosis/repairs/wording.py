"""The sentences about an edit that was found. slips.toml has the advice for each slip."""

import ast
import re
from difflib import unified_diff
from typing import NamedTuple

from lesson_lib.diagnosis.repairs.answer_copy import AnswerCopy
from lesson_lib.diagnosis.repairs.program import Node
from lesson_lib.diagnosis.repairs.search import AppliedEdit, tidied
from lesson_lib.diagnosis.repairs.slips import CodeSlip

LONG_CHAIN = re.compile(r"^.{20,}[)\]](?=\.\w+(\([^.]*\))?$)")  # all before the last method
WORTH_QUOTING = (ast.BinOp, ast.Subscript, ast.Call, ast.Compare, ast.Slice)


class Repair(NamedTuple):
    slip: CodeSlip
    place: str  # the line, by number and as it was typed
    advice: str
    diff: str
    has_second_slip: bool


def described(copy: AnswerCopy, first: AppliedEdit, second: AppliedEdit | None = None) -> Repair:
    edits = first.edit.twins or [first.edit]
    lines = dict(copy.line_as_typed(first.before.tree, edit.node) for edit in edits)
    number, *other_numbers = lines
    sentences = [advice_on(first)]
    sentences += [f"Line {other} has the same mistake." for other in other_numbers]
    if first.edit.twins and not other_numbers:
        sentences.append("The line has this mistake more than once.")
    if second:
        sentences.append(second_mistake(copy, first, second))
    return Repair(
        slip=first.slip,
        place=f"line {number}, “`{as_code(lines[number])}`”",
        advice=" ".join(sentences),
        diff=diff(copy.source, tidied((second or first).after)),
        has_second_slip=second is not None and second.slip is not first.slip,
    )


def advice_on(change: AppliedEdit) -> str:
    """The slip's `says`, with the learner's code in place of each word in braces."""
    edit = change.edit
    words = {letter: quoted(node) for letter, node in edit.words.items()}
    words["bracketed"] = bracketed(edit.node)
    words["where"] = ""
    if "IT" in edit.words:
        words["IT"] = LONG_CHAIN.sub("", words["IT"])
        parent = change.before.parent[edit.words["IT"]]
        if isinstance(parent, WORTH_QUOTING) and len(quoted(parent)) < 40:
            words["where"] = f" in `{quoted(parent)}`"
    return change.slip.says.format(**words)


def second_mistake(copy: AnswerCopy, first: AppliedEdit, second: AppliedEdit) -> str:
    opening = "It happens again" if second.slip is first.slip else "There is a second mistake,"
    line = second.before.source.decode().splitlines()[second.edit.node.lineno - 1]
    if line not in copy.source.splitlines():  # quoting it would give away the first edit
        name = second.slip.name[0].lower() + second.slip.name[1:]
        return f"{opening} in the same line: {'perhaps ' if second.slip.guess else ''}{name}."
    return f"{opening} in “`{as_code(line.strip())}`”. {advice_on(second)}"


def diff(old: str, new: str) -> str:
    lines = unified_diff(old.splitlines(), new.splitlines(), n=1)
    return "\n".join(line for line in lines if not line.endswith("\n"))  # only headings end so


def as_code(text: str) -> str:
    return text.replace("`", "'")


def quoted(node: ast.AST) -> str:
    """Of a loop or an `if`, only the first line."""
    return as_code(ast.unparse(node).splitlines()[0].removesuffix(":"))


def bracketed(node: Node) -> str:
    """Arithmetic, with brackets round the part that Python does first."""
    if not isinstance(node, ast.BinOp):
        return ""

    def side(part: ast.expr) -> ast.expr:
        return ast.Name(f"({quoted(part)})") if isinstance(part, ast.BinOp) else part

    return quoted(ast.BinOp(side(node.left), node.op, side(node.right)))
