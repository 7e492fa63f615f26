"""Edits written as "pattern -> replacement". slips.toml describes the notation."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

from lesson_lib.exercises.repairs.program import NOT_VARIABLES, Edit, Program

LETTER = re.compile(r"\b(IT|REST|[A-EKLRT-X])\b")
HOLDS_A_VALUE: Any = (
    ast.Slice,
    ast.Call,
    ast.keyword,
    ast.Tuple,
    ast.List,
    ast.Subscript,
    ast.IfExp,
)
HOLDS_A_VALUE += (ast.Assign, ast.AugAssign, ast.Return, ast.Lambda, ast.ListComp)
ARITHMETIC = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute)


@cache
def expanded(notation: str) -> list[tuple[Any, list[str]]]:
    """Each pattern as a tree, with its replacements."""
    pieces = re.split(r"\{(.*?)\}", notation)
    found: dict[str, list[str]] = {}
    for choices in product(*(piece.split("|") for piece in pieces[1::2])):
        text = "".join(map("".join, zip(pieces[::2], [*choices, ""], strict=True)))
        for number, choice in enumerate(choices, 1):
            text = text.replace(f"${number}", choice)
        pattern, replacement = text.split(" -> ")
        found.setdefault(pattern, []).extend([replacement] * (replacement != pattern))
    return [(parsed(pattern), replacements) for pattern, replacements in found.items()]


def parsed(pattern: str) -> Any:
    if re.search(r" (\W|//)?(?<![<>=!])= ", pattern):
        return ast.parse(pattern).body[0]
    subscript: Any = ast.parse(f"_[{pattern}]", mode="eval").body  # a slice cannot stand alone
    return subscript.slice


def edits_by(notation: str, program: Program) -> Iterator[Edit]:
    for node, (pattern, replacements) in product(program.nodes, expanded(notation)):
        bound = {"IT": node}
        if isinstance(pattern, ast.Name) and isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        if not matches(pattern, node, bound, program):
            continue
        texts = {letter: operand(found, program) for letter, found in bound.items()}
        for replacement in replacements:
            for name in variables_for(replacement, node, program):
                text = filled(replacement, texts | dict.fromkeys("UVW", name))
                text = f"({text})" if takes_brackets(node) else text
                if name != program.text(node):
                    yield Edit(node, [program.replacing(node, text)], bound, replacement + name)


def variables_for(replacement: str, node: Any, program: Program) -> list[str]:
    if not (letter := re.search(r"\b[UVW]\b", replacement)):
        return [""]
    if letter[0] == "U":
        return program.variables(node)
    indexed = letter[0] == "W" and node.id in program.indexed
    return [name for name in program.variables(node) if (name in program.indexed) == indexed]


def filled(replacement: str, texts: dict[str, str]) -> str:
    text = LETTER.sub(lambda letter: texts[letter[0]], replacement).replace("(, ", "(")
    if not (found := re.fullmatch(r"\((?:(.+) ([+-] \d+)|(-?\d+))\) ([+-] 1)", text)):
        return text
    total = sum(int(term.replace(" ", "")) for term in found.groups()[1:] if term)
    return f"{found[1]} {total:+}" if found[1] else str(total)  # `i + 2`, and not `i + 1 + 1`


def takes_brackets(node: Any) -> bool:
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    return not any(isinstance(part, ast.stmt | ast.Slice | ast.Starred) for part in parts)


def operand(found: Any, program: Program) -> str:
    if isinstance(found, list):
        return ", ".join(map(program.text, found))
    return f"({program.text(found)})" if takes_brackets(found) else program.text(found)


def matches(pattern: Any, node: Any, bound: dict[str, Any], program: Program) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id.isupper():
        bound[pattern.id] = node
        return isinstance(node, ast.expr) and fits(pattern.id, node, program)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(matches(*pair, bound, program) for pair in pairs)
    if not isinstance(pattern, ast.AST):
        return pattern == node
    fields = [field for field in pattern._fields if field != "ctx"]
    if isinstance(pattern, ast.Call) and "REST" in [getattr(a, "id", "") for a in pattern.args]:
        named = len(pattern.args) - 1
        bound["REST"], fields = node.args[named:] + node.keywords, ["func"]
        if not matches(pattern.args[:named], node.args[:named], bound, program):
            return False
    return all(matches(getattr(pattern, f), getattr(node, f), bound, program) for f in fields)


def fits(letter: str, node: Any, program: Program) -> bool:
    if letter in "ABCD":
        return True
    parent = program.parent[node]
    if letter == "X":
        return isinstance(node, ast.Name) and node.id not in NOT_VARIABLES
    if letter == "K":
        return is_number(node) and not isinstance(parent, ast.UnaryOp)
    if letter == "L":
        return node is getattr(parent, "iter", None)
    if letter == "R":
        return isinstance(parent, ast.Return)
    if letter == "T":
        return isinstance(parent, ast.BinOp | ast.Compare) and isinstance(node, ARITHMETIC)
    if isinstance(parent, ast.Subscript) and (node is parent.value or is_number(node)):
        return False  # `shape[0 + 1]` and `(dx + 1)[i]` are no slips that people make
    not_values = getattr(parent, "func", None), getattr(parent, "test", None)
    is_whole = isinstance(parent, HOLDS_A_VALUE) and node not in not_values
    return is_whole and (isinstance(node, ARITHMETIC) or is_number(node))


def is_number(node: Any) -> bool:
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)
