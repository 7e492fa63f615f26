"""A copy of a learner's answer and its helpers, which can be rebuilt from edited source."""

import ast
import inspect
import linecache
from copy import deepcopy
from typing import Any

import numpy as np

from lesson_lib.diagnosis.watchdog import author


class AnswerCopy:
    """Raises LookupError if the source cannot be found."""

    def __init__(self, answer: Any) -> None:
        answer = as_python(answer)
        is_code = inspect.isfunction(answer) or inspect.isclass(answer)
        answer = answer if is_code else type(answer)
        self._name = answer.__name__.replace("<lambda>", "your_answer")
        self._values: dict[str, Any] = {"np": np}  # the other things that the code names
        self._definitions: dict[str, tuple[Any, list[str]]] = {}
        self._add(self._name, answer)
        nodes = [node for node, _ in self._definitions.values()]
        self.source = "".join(f"{ast.unparse(node)}\n" for node in reversed(nodes))

    def built(self, source: str) -> Any:
        """Edited code may write to any array or list that it names, so it gets copies."""
        names = {
            name: value if callable(value) or inspect.ismodule(value) else deepcopy(value)
            for name, value in self._values.items()
        }
        names |= {"__name__": "edited_answer", "print": lambda *_, **__: None}
        exec(compile(source, "<edited answer>", "exec"), names)
        return names[self._name]

    def line_as_typed(self, tree: ast.Module, node: Any) -> tuple[int, str]:
        """The number and text of the learner's line, for a node of `source`."""
        for ours, (theirs, lines) in zip(tree.body[::-1], self._definitions.values(), strict=True):
            for one, other in zip(ast.walk(ours), ast.walk(theirs), strict=False):
                if one is node:
                    number = vars(other)["lineno"]
                    return number, lines[number - 1].strip()
        raise LookupError(node)

    def _add(self, name: str, code: Any) -> None:
        node, _ = self._definitions[name] = definition(name, code)
        function = first_function(code)
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        visible = function.__globals__ | {free: cell.cell_contents for free, cell in cells}
        names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
        own = {n.id for n in names if isinstance(n.ctx, ast.Store)}
        own |= {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
        for used in sorted({n.id for n in names} & visible.keys() - own):
            value = as_python(visible[used])
            if not (inspect.isfunction(value) and value.__globals__ is function.__globals__):
                self._values[used] = value
            elif used not in self._definitions:
                self._add(used, value)


def as_python(code: Any) -> Any:
    """The function under `numba.njit` or `functools.cache`."""
    return getattr(code, "py_func", None) or getattr(code, "__wrapped__", code)


def first_function(code: Any) -> Any:
    members = [code] if inspect.isfunction(code) else vars(code).values()
    for function in filter(inspect.isfunction, members):
        return function
    raise LookupError(code)


def definition(name: str, code: Any) -> tuple[Any, list[str]]:
    """A statement that defines `code` under this name, and the lines of its file or code cell."""
    function = first_function(code)
    compiled = function.__code__
    if author(compiled, function.__globals__) != "user":
        raise LookupError(name)
    lines = linecache.getlines(compiled.co_filename, function.__globals__)
    kind = ast.Lambda if compiled.co_name == "<lambda>" else ast.FunctionDef
    nodes: list[Any] = list(ast.walk(ast.parse("".join(lines))))
    found: list[Any] = [
        node
        for node in nodes
        if isinstance(node, kind)
        and [*getattr(node, "decorator_list", ()), node][0].lineno == compiled.co_firstlineno
        and [arg.arg for arg in node.args.args]
        == list(compiled.co_varnames[: compiled.co_argcount])
    ]
    if inspect.isclass(code):
        found = [n for n in nodes if isinstance(n, ast.ClassDef) and set(found) & set(n.body)]
    if len(found) != 1:
        raise LookupError(name)
    node: Any = found[0]
    if isinstance(node, ast.Lambda):
        return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], node), node), lines
    node.name, node.decorator_list = name, []
    return node, lines
