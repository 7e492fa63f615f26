"""A learner's code as text and as a tree, and an edit of it."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

NOT_VARIABLES = {*dir(builtins), "np", "numpy", "math", "numba"}
Splice = tuple[int, int, str]  # the bytes from one position to another, and what replaces them


class Edit(NamedTuple):
    node: Any  # where the slip is
    splices: Sequence[Splice]
    words: Mapping[str, Any] = {}  # the nodes that its advice may quote
    kind: str = ""  # edits of one kind are also tried together, as for rows and for columns
    twins: Sequence[Any] = ()  # the edits that it is made of, if so


class Program:
    """`source` comes from `ast.unparse`, so each line holds one statement."""

    def __init__(self, source: str) -> None:
        self.source, self.tree = source.encode(), ast.parse(source)
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self.source.split(b"\n"))]
        self.parent: dict[Any, Any] = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        self.nodes: list[Any] = list(editable(self.tree))

    def each(self, *kinds: type) -> list[Any]:
        return [node for node in self.nodes if isinstance(node, kinds)]

    def around(self, node: Any, *kinds: type) -> Iterator[Any]:
        """The nodes of these kinds that hold this one, from the inside out."""
        while node := self.parent.get(node):
            if isinstance(node, kinds):
                yield node

    def span(self, node: Any) -> tuple[int, int]:
        start, end = self._starts[node.lineno], self._starts[node.end_lineno]
        return start + node.col_offset, end + node.end_col_offset

    def text(self, node: Any) -> str:
        return self.source[slice(*self.span(node))].decode()

    def replacing(self, node: Any, text: str) -> Splice:
        return *self.span(node), text

    def inserting(self, line: int, indent: int, *statements: str) -> Splice:
        text = "\n".join(statements).splitlines()
        return self._starts[line], self._starts[line], "".join(f"{' ' * indent}{t}\n" for t in text)

    def moving(self, statements: Sequence[Any], line: int, indent: int) -> list[Splice]:
        """Take out some neighbouring statements, and put them before a line."""
        removal = self._starts[statements[0].lineno], self._starts[statements[-1].end_lineno + 1]
        return [(*removal, ""), self.inserting(line, indent, *map(ast.unparse, statements))]

    def edited(self, edit: Edit) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(edit.splices):
            if start >= done:  # of two edits, one inside the other, the first is made
                pieces += [self.source[done:start], text.encode()]
                done = end
        return b"".join([*pieces, self.source[done:]]).decode()

    def variables(self, node: Any, indexed: bool = True) -> list[str]:
        """The names that have a value at this node, with or without those of arrays and lists."""
        function = [node, *self.around(node, ast.FunctionDef, ast.Lambda)][-1]
        earlier = (n for n in self._bindings if function.lineno <= n.lineno <= node.lineno)
        names = (n.arg if isinstance(n, ast.arg) else n.id for n in earlier)
        return [name for name in dict.fromkeys(names) if indexed or name not in self.indexed]

    @cached_property
    def _bindings(self) -> list[Any]:
        stored = (name for name in self.each(ast.Name) if isinstance(name.ctx, ast.Store))
        return [*(n for n in ast.walk(self.tree) if isinstance(n, ast.arg)), *stored]

    @cached_property
    def indexed(self) -> set[str]:
        holders = (node.value for node in self.each(ast.Subscript, ast.Attribute))
        return {"self", *(holder.id for holder in holders if isinstance(holder, ast.Name))}


def editable(node: ast.AST) -> Iterator[ast.AST]:
    """In reading order, all but messages, imports and a function's heading."""
    is_print = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    if is_print or isinstance(node, ast.Raise | ast.JoinedStr | ast.Import | ast.ImportFrom):
        return
    if hasattr(node, "lineno"):
        yield node
    for child in node.body if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node):
        yield from editable(child)
