"""Edits written as "pattern -> replacement". slips.toml describes the notation."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product

from lesson_lib.diagnosis.repairs.program import NOT_VARIABLES, Edit, Node, Program, is_number

LETTER = re.compile(r"\b(IT|REST|[A-EKLRT-X])\b")
CHOICE = re.compile(r"\{(.*?)\}")
ASSIGNMENT = re.compile(r" (\W|//)?(?<![<>=!])= ")  # `=` or `+=`, but not `==` or `<=`
TERM_PLUS_ONE = re.compile(
    r"\((?:(?P<rest>.+) (?P<term>[+-] \d+)|(?P<only>-?\d+))\) (?P<one>[+-] 1)"
)
HOLDS_A_VALUE = (
    *(ast.Slice, ast.Call, ast.keyword, ast.Tuple, ast.List, ast.Subscript, ast.IfExp),
    *(ast.Assign, ast.AugAssign, ast.Return, ast.Lambda, ast.ListComp),
)
ARITHMETIC = (ast.Name, ast.BinOp, ast.UnaryOp, ast.Call, ast.Subscript, ast.Attribute)


def edits_by(notation: str, program: Program) -> Iterator[Edit]:
    """Every edit of the program that one entry of `edits` in slips.toml describes."""
    for node, (pattern, replacements) in product(program.nodes, expanded(notation)):
        is_assigned = isinstance(getattr(node, "ctx", None), ast.Store)
        if isinstance(pattern, ast.Name) and is_assigned:
            continue
        match = Match(program, {"IT": node})
        if not match.fits(pattern, node):
            continue
        texts = match.texts()
        for replacement in replacements:
            for name in variables_for(replacement, node, program):
                if name == program.text(node):
                    continue
                text = filled(replacement, texts | {"U": name, "V": name, "W": name})
                splice = program.replacing(node, in_brackets(node, text))
                yield Edit(node, [splice], match.letters, kind=replacement + name)


@cache
def expanded(notation: str) -> list[tuple[ast.AST, list[str]]]:
    """Each pattern that the choices in braces give, as a tree, with its replacements."""
    options = [choice.split("|") for choice in CHOICE.findall(notation)]
    template = CHOICE.sub("{}", notation)
    found: dict[str, list[str]] = {}
    for choices in product(*options):
        text = template.format(*choices)
        for number, choice in enumerate(choices, 1):
            text = text.replace(f"${number}", choice)
        pattern, replacement = text.split(" -> ")
        replacements = found.setdefault(pattern, [])
        if replacement != pattern:
            replacements.append(replacement)
    return [(parsed(pattern), replacements) for pattern, replacements in found.items()]


def parsed(pattern: str) -> ast.AST:
    if ASSIGNMENT.search(pattern):
        return ast.parse(pattern).body[0]
    subscript = ast.parse(f"_[{pattern}]", mode="eval").body  # a slice cannot stand alone
    assert isinstance(subscript, ast.Subscript)
    return subscript.slice


@dataclass
class Match:
    """One comparison of a pattern with code. It notes what each letter stands for."""

    program: Program
    letters: dict[str, Node]
    rest: list[Node] = field(default_factory=list)  # the arguments that REST stands for

    def fits(self, pattern: object, node: object) -> bool:
        """Both are nodes, lists of nodes, or plain values such as the text of a name."""
        if isinstance(pattern, ast.Name) and pattern.id.isupper():
            if not isinstance(node, ast.expr):
                return False
            self.letters[pattern.id] = node
            return fits_letter(pattern.id, node, self.program.parent[node])
        if type(pattern) is not type(node):
            return False
        if isinstance(pattern, list) and isinstance(node, list):
            return len(pattern) == len(node) and all(map(self.fits, pattern, node))
        if isinstance(pattern, ast.Call) and isinstance(node, ast.Call) and ends_in_rest(pattern):
            named = pattern.args[:-1]
            self.rest = [*node.args[len(named) :], *node.keywords]
            return self.fits(named, node.args[: len(named)]) and self.fits(pattern.func, node.func)
        if isinstance(pattern, ast.AST):
            names = (name for name in pattern._fields if name != "ctx")
            return all(self.fits(getattr(pattern, name), getattr(node, name)) for name in names)
        return pattern == node

    def texts(self) -> dict[str, str]:
        """The code to put in place of each letter."""
        text = self.program.text
        texts = {letter: in_brackets(node, text(node)) for letter, node in self.letters.items()}
        return texts | {"REST": ", ".join(map(text, self.rest))}


def ends_in_rest(call: ast.Call) -> bool:
    return bool(call.args) and getattr(call.args[-1], "id", "") == "REST"


def fits_letter(letter: str, node: ast.expr, parent: ast.AST) -> bool:
    match letter:
        case "X":
            return isinstance(node, ast.Name) and node.id not in NOT_VARIABLES
        case "K":
            return is_number(node) and not isinstance(parent, ast.UnaryOp)
        case "L":
            return node is getattr(parent, "iter", None)
        case "R":
            return isinstance(parent, ast.Return)
        case "T":
            return isinstance(parent, ast.BinOp | ast.Compare) and isinstance(node, ARITHMETIC)
        case "E":
            return is_whole_value(node, parent)
    return True


def is_whole_value(node: ast.expr, parent: ast.AST) -> bool:
    if isinstance(parent, ast.Subscript) and (node is parent.value or is_number(node)):
        return False  # `shape[0 + 1]` and `(dx + 1)[i]` are no slips that people make
    if node is getattr(parent, "func", None) or node is getattr(parent, "test", None):
        return False
    return isinstance(parent, HOLDS_A_VALUE) and (isinstance(node, ARITHMETIC) or is_number(node))


def variables_for(replacement: str, node: Node, program: Program) -> list[str]:
    """The names that U, V or W stands for in turn. One empty name if there is no such letter."""
    letters = LETTER.findall(replacement)
    if "U" in letters:
        return program.variables(node)
    if "W" in letters and program.text(node) in program.indexed:
        return [name for name in program.variables(node) if name in program.indexed]
    if "V" in letters or "W" in letters:
        return program.number_variables(node)
    return [""]


def filled(replacement: str, texts: dict[str, str]) -> str:
    text = LETTER.sub(lambda letter: texts[letter[0]], replacement)
    return with_numbers_added(text.replace("(, ", "("))  # REST may be empty


def with_numbers_added(text: str) -> str:
    """Write `i + 2` in place of `(i + 1) + 1`."""
    found = TERM_PLUS_ONE.fullmatch(text)
    if not found:
        return text
    terms = [found["term"] or found["only"], found["one"]]
    total = sum(int(term.replace(" ", "")) for term in terms)
    return f"{found['rest']} {total:+}" if found["rest"] else str(total)


def in_brackets(node: Node, text: str) -> str:
    """Text that stands for this node, in round brackets if Python allows them there."""
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    if any(isinstance(part, ast.stmt | ast.Slice | ast.Starred) for part in parts):
        return text
    return f"({text})"
