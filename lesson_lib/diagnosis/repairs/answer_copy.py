"""A copy of a learner's answer and its helpers, which can be rebuilt from edited source."""

import ast
import builtins
import inspect
import linecache
from collections.abc import Callable
from copy import deepcopy
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.diagnosis.repairs import allowed
from lesson_lib.diagnosis.repairs.meter import METER, Meter, metered
from lesson_lib.diagnosis.repairs.program import Node
from lesson_lib.diagnosis.watchdog import author

Answer = Callable[..., object]  # a function or a class
BUILTINS = {
    **{name: getattr(builtins, name) for name in allowed.BUILTIN_NAMES},
    "print": lambda *_, **__: None,
    "__build_class__": builtins.__build_class__,  # the statements `class` and `import` need these
    "__import__": builtins.__import__,
}


class NotEditable(Exception):
    """The answer's source cannot be found, or it uses something that is not in allowed.py."""


class Definition(NamedTuple):
    statement: ast.stmt
    lines: list[str]  # of the whole file or code cell


class AnswerCopy:
    def __init__(self, answer: object) -> None:
        code = as_python(answer)
        if not inspect.isfunction(code) and not inspect.isclass(code):
            code = type(code)
        self.meter = Meter()
        self._name = code.__name__.replace("<lambda>", "your_answer")
        self._definitions: dict[str, Definition] = {}  # the answer first, then its helpers
        self._tools: dict[str, object] = {"np": np}  # the modules and functions that it names
        self._data: dict[str, object] = {}  # the other values that it names
        self._add(self._name, code)

        statements = [definition.statement for definition in self._definitions.values()]
        self.source = "".join(f"{ast.unparse(statement)}\n" for statement in reversed(statements))
        tree = ast.parse(self.source)
        defined = {*self._definitions, *self._tools, *self._data, *own_names(tree)}
        if not allowed.is_allowed_source(tree, defined):
            raise NotEditable(self._name)

    def built(self, source: str) -> Answer:
        """Run edited source. It may write to any array or list that it names, so it gets copies."""
        names: dict[str, Any] = self._tools | deepcopy(self._data)
        names |= {"__name__": "edited_answer", "__builtins__": BUILTINS, METER: self.meter}
        self.meter.start_run()
        exec(metered(source), names)
        return names[self._name]

    def line_as_typed(self, tree: ast.Module, node: Node) -> tuple[int, str]:
        """The number and text of the learner's line, for a node in the tree of `source`."""
        for ours, theirs in zip(reversed(tree.body), self._definitions.values(), strict=True):
            for our_node, their_node in zip(
                ast.walk(ours), ast.walk(theirs.statement), strict=False
            ):
                if our_node is node:
                    number = vars(their_node)["lineno"]
                    return number, theirs.lines[number - 1].strip()
        raise NotEditable(self._name)

    def _add(self, name: str, code: object) -> None:
        """Copy one function or class, and then everything that it names."""
        self._definitions[name] = definition_of(name, code)
        statement = self._definitions[name].statement
        function = first_function(code)
        visible = function.__globals__ | closure_of(function)
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        for other in sorted((used & visible.keys()) - own_names(statement)):
            if other in self._definitions:
                continue
            value = visible[other]
            helper = as_python(value)
            if allowed.is_allowed_tool(value):
                self._tools[other] = value
            elif allowed.is_small_data(value):
                self._data[other] = value
            elif inspect.isfunction(helper) and helper.__globals__ is function.__globals__:
                self._add(other, helper)
            else:
                raise NotEditable(other)


def as_python(code: object) -> Any:
    """The function under `numba.njit` or `functools.cache`."""
    return getattr(code, "py_func", None) or getattr(code, "__wrapped__", code)


def own_names(tree: ast.AST) -> set[str]:
    """The variables and parameters to which the code itself gives a value."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def closure_of(function: FunctionType) -> dict[str, object]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def first_function(code: object) -> FunctionType:
    """The function itself, or the first method of a class."""
    for member in [code, *vars(code).values()]:
        if inspect.isfunction(member):
            return member
    raise NotEditable(code)


def definition_of(name: str, code: object) -> Definition:
    """A statement that defines `code` under this name, without decorators or annotations."""
    function = first_function(code)
    compiled = function.__code__
    if author(compiled, function.__globals__) != "user":
        raise NotEditable(name)
    lines = linecache.getlines(compiled.co_filename, function.__globals__)
    nodes = list(ast.walk(ast.parse("".join(lines))))
    found = [node for node in nodes if is_source_of(compiled, node)]
    if inspect.isclass(code):
        classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
        found = [node for node in classes if set(found) & set(node.body)]
    if len(found) != 1:
        raise NotEditable(name)

    node = found[0]
    if isinstance(node, ast.Lambda):
        assignment = ast.Assign([ast.Name(name, ast.Store())], node)
        return Definition(ast.copy_location(assignment, node), lines)
    assert isinstance(node, ast.FunctionDef | ast.ClassDef)
    node.name = name
    node.decorator_list = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            inner.annotation = None
        elif isinstance(inner, ast.FunctionDef):
            inner.returns = None
    return Definition(node, lines)


def is_source_of(compiled: CodeType, node: ast.AST) -> bool:
    """Whether this is a function with the same first line and the same parameters."""
    if not isinstance(node, ast.Lambda | ast.FunctionDef):
        return False
    if isinstance(node, ast.Lambda) != (compiled.co_name == "<lambda>"):
        return False
    decorators = getattr(node, "decorator_list", [])
    first_line = decorators[0].lineno if decorators else node.lineno
    parameters = tuple(arg.arg for arg in node.args.args)
    same_parameters = parameters == compiled.co_varnames[: compiled.co_argcount]
    return first_line == compiled.co_firstlineno and same_parameters
