"""Reading source code: to show a solution, and to tell an untouched starter from an attempt."""

import ast
import inspect
from collections.abc import Callable
from textwrap import dedent


def source_of(code: Callable[..., object]) -> str:
    return dedent(inspect.getsource(code)).rstrip()


def is_untouched(answer: object, faulty: Callable[..., object] | None = None) -> bool:
    """Whether the answer is still empty, or still the faulty code that was handed out."""
    if answer is None or answer is ...:
        return True
    if callable(answer) and (inspect.isroutine(answer) or hasattr(answer, "py_func")):
        body = statements(answer)
        return body == [] or (faulty is not None and body == statements(faulty))
    kind = answer if inspect.isclass(answer) else type(answer)
    methods = [member for member in vars(kind).values() if inspect.isfunction(member)]
    return bool(methods) and all(statements(method) == [] for method in methods)


def statements(function: Callable[..., object]) -> list[str] | None:
    """A function's body, less comments, docstring, `pass` and `...`. None if it cannot be read."""
    try:
        definition = ast.parse(source_of(function)).body[0]
    except (OSError, TypeError, SyntaxError):  # built in, typed at a prompt, or part of a line
        return None
    if not isinstance(definition, ast.FunctionDef):
        return None
    return [ast.dump(statement) for statement in definition.body if not is_filler(statement)]


def is_filler(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)
