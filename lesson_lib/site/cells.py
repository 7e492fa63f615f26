"""What a page needs to know of a code cell: what it calls, what only draws, and what it needs."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

MAKES_WIDGET = re.compile(r"explore(_\w+)?|compare_\w+|predict|practise")
DRAWS = re.compile(rf"show_\w+|display|check|{MAKES_WIDGET.pattern}")
QUESTION_KINDS = {"Number", "Grid", "Choice"}  # the code of a question shows its answer
DEFINITIONS = ast.FunctionDef, ast.ClassDef
IMPORTS = ast.Import, ast.ImportFrom


def statements(source: str) -> list[ast.stmt]:
    with suppress(SyntaxError):  # such as IPython's %time
        return ast.parse(source).body
    return []


def calls(source: str) -> set[str]:
    """The functions that a cell calls by a bare name, outside its own definitions."""
    own = (each for each in statements(source) if not isinstance(each, DEFINITIONS))
    return {_called(node) for statement in own for node in ast.walk(statement)} - {""}


def hidden_lines(source: str, tags: Sequence[str]) -> set[int]:
    """The lines, counted from 0, that a page shows only when it is asked for all the code."""
    lines = source.split("\n")
    every_line = set(range(len(lines)))
    body = statements(source)
    defines = any(isinstance(statement, DEFINITIONS) for statement in body)
    makes_widget = any(MAKES_WIDGET.fullmatch(name) for name in calls(source))
    if "show-code" in tags:
        return set()
    if "hide-code" in tags or (makes_widget and not defines):
        return every_line

    hidden: set[int] = set()
    for statement in _drawing(body):
        hidden.update(range(statement.lineno - 1, statement.end_lineno or 0))
    shown = [number for number in sorted(every_line - hidden) if lines[number].strip()]
    if not shown:
        return every_line
    before_and_after = {number for number in every_line if not shown[0] <= number <= shown[-1]}
    return hidden | before_and_after


def script(earlier: Sequence[str], source: str) -> list[str]:
    """Code that redraws a cell: the earlier statements that it depends on, and then the cell.

    So a figure waits for no slow cell that it does not use. The page supplies `display`.
    """
    before = [each for cell in earlier for each in statements(cell) if not _needs_ipython(each)]
    body = [each for each in statements(source) if not _needs_ipython(each)]
    setup = [ast.unparse(statement) for statement in _needed_by(body, before)]
    lines = [ast.unparse(statement) for statement in body]
    if body and isinstance(body[-1], ast.Expr):
        lines[-1] = f"display({lines[-1]})"
    return ["\n".join(setup), "\n".join(lines)]


def _needed_by(body: list[ast.stmt], before: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of `before` that set or alter a name which `body` uses, even indirectly."""
    modules: set[str] = set()
    for statement in before:
        if isinstance(statement, IMPORTS):
            modules |= _bound(statement)
    # A call such as np.zeros() alters nothing.
    affected = {each: _bound(each) | (_changed(each) - modules) for each in before}
    names = _names(body)
    needed: set[ast.stmt] = set()
    while more := [each for each in before if each not in needed and affected[each] & names]:
        needed.update(more)
        names |= _names(more)
    return [statement for statement in before if statement in needed]


def _called(node: ast.AST) -> str:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _drawing(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that only import, assert or draw. A block counts if all of it does."""
    for statement in body:
        if isinstance(statement, ast.If | ast.With):
            inside = list(_drawing(statement.body))
            has_else = isinstance(statement, ast.If) and statement.orelse
            if inside == statement.body and not has_else:
                yield statement
            else:
                yield from inside
        elif (
            isinstance(statement, (*IMPORTS, ast.Assert))
            or _is_a_call_that_draws(statement)
            or _makes_a_question(statement)
        ):
            yield statement


def _makes_a_question(statement: ast.stmt) -> bool:
    return any(_called(node) in QUESTION_KINDS for node in ast.walk(statement))


def _is_a_call_that_draws(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and bool(DRAWS.fullmatch(_called(statement.value)))


def _needs_ipython(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "IPython.display"


def _names(nodes: Sequence[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def _bound(node: ast.AST) -> set[str]:
    """The names that a statement gives a value to."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return {node.id}
    if isinstance(node, ast.comprehension):  # its variable is its own
        return set()
    return {name for part in ast.iter_child_nodes(node) for name in _bound(part)}


def _changed(statement: ast.stmt) -> set[str]:
    """The names whose objects it may alter: by assigning to a part, or by calling a method."""
    if isinstance(statement, DEFINITIONS):
        return set()
    owners = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            owners.append(node.value)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute | ast.Subscript):
            owners.append(node.func.value)
    return _names(owners)
