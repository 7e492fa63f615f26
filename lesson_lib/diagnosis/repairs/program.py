"""A learner's code as text and as a tree, and an edit of it."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar

NOT_VARIABLES = {*dir(builtins), "np", "numpy", "math", "numba"}
Node = ast.expr | ast.stmt | ast.keyword | ast.arg | ast.excepthandler  # those with a position
Kind = TypeVar("Kind", bound=ast.AST)


class Splice(NamedTuple):
    """Text that replaces the bytes of the source from `start` to `end`."""

    start: int
    end: int
    text: str


class Edit(NamedTuple):
    node: Node  # where the slip is
    splices: Sequence[Splice]
    words: Mapping[str, Node] = {}  # the nodes that its advice may quote
    kind: str = ""  # edits of one kind are also tried together, as for rows and for columns
    twins: Sequence["Edit"] = ()  # the edits that it is made of, if so


class Program:
    """`source` comes from `ast.unparse`, so each line holds one statement."""

    def __init__(self, source: str) -> None:
        self.source = source.encode()  # `ast` counts columns in bytes
        self.tree = ast.parse(source)
        self.nodes = list(editable(self.tree))
        self.parent = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        lengths = [len(line) + 1 for line in self.source.split(b"\n")]
        self._line_starts = dict(enumerate(accumulate(lengths, initial=0), 1))

    def each(self, *kinds: type[Kind]) -> list[Kind]:
        return [node for node in self.nodes if isinstance(node, kinds)]

    def around(self, node: ast.AST, *kinds: type[Kind]) -> Iterator[Kind]:
        """The nodes of these kinds that hold this one, from the inside out."""
        while node in self.parent:
            node = self.parent[node]
            if isinstance(node, kinds):
                yield node

    def span(self, node: Node) -> tuple[int, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._line_starts[node.lineno] + node.col_offset
        end = self._line_starts[node.end_lineno] + node.end_col_offset
        return start, end

    def text(self, node: Node) -> str:
        start, end = self.span(node)
        return self.source[start:end].decode()

    def replacing(self, node: Node, text: str) -> Splice:
        return Splice(*self.span(node), text)

    def inserting(self, line: int, indent: int, *statements: str) -> Splice:
        """Put new statements before a line."""
        new_lines = "\n".join(statements).splitlines()
        text = "".join(f"{' ' * indent}{new_line}\n" for new_line in new_lines)
        return Splice(self._line_starts[line], self._line_starts[line], text)

    def moving(self, statements: Sequence[ast.stmt], line: int, indent: int) -> list[Splice]:
        """Take out some neighbouring statements, and put them before a line."""
        start = self._line_starts[statements[0].lineno]
        end = self._line_starts[line_after(statements[-1])]
        return [Splice(start, end, ""), self.inserting(line, indent, *map(ast.unparse, statements))]

    def edited(self, edit: Edit) -> str:
        pieces = []
        done = 0
        for start, end, text in sorted(edit.splices):
            if start >= done:  # of two edits, one inside the other, the first is made
                pieces += [self.source[done:start], text.encode()]
                done = end
        return b"".join([*pieces, self.source[done:]]).decode()

    def variables(self, node: Node) -> list[str]:
        """The names that have a value at this node."""
        functions = list(self.around(node, ast.FunctionDef, ast.Lambda))
        first_line = vars(functions[-1])["lineno"] if functions else node.lineno
        names = (name for line, name in self._bindings if first_line <= line <= node.lineno)
        return list(dict.fromkeys(names))

    def number_variables(self, node: Node) -> list[str]:
        """Those of the variables that are never indexed, and so are likely to hold one number."""
        return [name for name in self.variables(node) if name not in self.indexed]

    @cached_property
    def _bindings(self) -> list[tuple[int, str]]:
        """The line and name of each parameter, and then of each assignment."""
        parameters = inside(self.tree, ast.arg)
        stored = [name for name in self.each(ast.Name) if isinstance(name.ctx, ast.Store)]
        return [
            *((parameter.lineno, parameter.arg) for parameter in parameters),
            *((name.lineno, name.id) for name in stored),
        ]

    @cached_property
    def indexed(self) -> set[str]:
        """The names that stand before square brackets or a dot."""
        holders = [
            node.value for node in self.nodes if isinstance(node, ast.Subscript | ast.Attribute)
        ]
        return {"self", *(holder.id for holder in holders if isinstance(holder, ast.Name))}


def editable(node: ast.AST) -> Iterator[Node]:
    """In reading order, all but messages, imports and a function's heading."""
    is_print = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    if is_print or isinstance(node, ast.Raise | ast.JoinedStr | ast.Import | ast.ImportFrom):
        return
    if isinstance(node, Node):
        yield node
    children = node.body if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node)
    for child in children:
        yield from editable(child)


def inside(node: ast.AST, *kinds: type[Kind]) -> list[Kind]:
    return [inner for inner in ast.walk(node) if isinstance(inner, kinds)]


def line_after(statement: ast.stmt) -> int:
    assert statement.end_lineno is not None
    return statement.end_lineno + 1


def is_number(node: ast.AST) -> bool:
    """Whether this is a number, written out, with or without a sign."""
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)
