"""Count the work of edited code in steps, and stop it before it makes anything large.

No clock is read, so an answer gets the same verdict on a slow computer as on a fast one.
"""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from types import CodeType
from typing import Any, TypeVar

import numpy as np

from lesson_lib.diagnosis.repairs import sizes
from lesson_lib.diagnosis.repairs.allowed import MOST_CELLS
from lesson_lib.diagnosis.trials import STAIN
from lesson_lib.diagnosis.watchdog import Stopped

METER = "__meter__"  # the name by which edited code reaches its meter
STEPS_PER_RUN = 8000  # a step is one call, one pass of a loop, or 100 cells made
CELLS_PER_STEP = 100
# The operators that can make something large from small operands, each with its estimate.
GROWING_OPERATORS: dict[type[ast.operator], tuple[str, Callable[[object, object], int]]] = {
    ast.Mult: ("mul", sizes.of_repetition),
    ast.Pow: ("pow", sizes.of_power),
    ast.LShift: ("lshift", sizes.of_shift),
}
# The kinds of node that can have something to rewrite inside them.
BRANCHES = {
    *ast.stmt.__subclasses__(),
    *ast.expr.__subclasses__(),
    *(ast.comprehension, ast.keyword, ast.arguments, ast.ExceptHandler),
} - {ast.Name, ast.Constant}
Value = TypeVar("Value")


class Meter:
    """Edited code does its loops, calls and multiplications through these methods."""

    def __init__(self) -> None:
        self.steps = 0  # of all runs together
        self._limit = STEPS_PER_RUN

    def start_run(self) -> None:
        self._limit = self.steps + STEPS_PER_RUN

    def count(self, cells: float = 0) -> None:
        """Count one step, which makes or holds this many cells."""
        if cells > MOST_CELLS:
            raise Stopped("too large")
        self.steps += 1
        if cells > CELLS_PER_STEP:
            self.steps += int(cells) // CELLS_PER_STEP
        if self.steps > self._limit:
            raise Stopped("too many steps")

    def counted(self, value: Value) -> Value:
        self.count(sizes.cells_in(value))
        return value

    def each(self, items: Iterable[Value]) -> Iterator[Value]:
        for item in items:
            self.count()
            yield item

    def operate(self, name: str, left: object, right: object) -> object:
        """Apply the function of this name in `operator`, such as "mul" or "imul"."""
        if cells := ESTIMATES[name](left, right):
            self.count(cells)
        return getattr(operator, name)(left, right)

    def call(self, function: Callable[..., object], /, *values: object, **named: object) -> object:
        name = getattr(function, "__name__", "")
        for value in values:
            if isinstance(value, list):  # it may have grown by `append`
                self.counted(value)
        if name in sizes.CELLS_MADE_BY:
            self.count(cells_made(function, *values, **named))
        result = self.counted(function(*values, **named))
        if name in ("empty", "empty_like", "ndarray") and isinstance(result, np.ndarray):
            result.fill(STAIN if result.dtype == float else 77)  # the same on every run
        return self.each(result) if isinstance(result, Iterator) else result


ESTIMATES = {
    prefix + name: estimate for name, estimate in GROWING_OPERATORS.values() for prefix in ("", "i")
}


def cells_made(function: Callable[..., object], /, *values: object, **named: object) -> float:
    if getattr(function, "__module__", None) == "edited_answer":  # a helper with the same name
        return 0
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ndarray):  # `x.repeat(2)` is `np.repeat(x, 2)`
        values = (owner, *values)
    return sizes.CELLS_MADE_BY[function.__name__](*values, **named)


def metered(source: str) -> CodeType:
    """Compile code so that its work goes through the meter called METER."""
    return compile(with_meter(ast.parse(source)), "<edited answer>", "exec")


def with_meter(node: Any) -> Any:
    """Rewrite a tree in place. `ast.NodeTransformer` takes twice as long, for every edit."""
    for field, child in vars(node).items():
        if type(child) is list:
            child[:] = [with_meter(item) if type(item) in BRANCHES else item for item in child]
        elif type(child) in BRANCHES:
            setattr(node, field, with_meter(child))
    rewrite = REWRITES.get(type(node))
    return rewrite(node) if rewrite else node


def meter_call(method: str, at: ast.expr, *arguments: ast.expr) -> ast.Call:
    """The tree of `METER.method(*arguments)`, on the line of `at`."""
    place: dict[str, Any] = {"lineno": at.lineno, "col_offset": 0}
    meter = ast.Name(METER, ast.Load(), **place)
    return ast.Call(ast.Attribute(meter, method, ast.Load(), **place), list(arguments), [], **place)


def metered_loop(loop: ast.For | ast.comprehension) -> ast.AST:
    loop.iter = meter_call("each", loop.iter, loop.iter)
    return loop


def metered_while(loop: ast.While) -> ast.AST:
    loop.test = meter_call("counted", loop.test, loop.test)
    return loop


def metered_call(call: ast.Call) -> ast.AST:
    through_meter = meter_call("call", call, call.func, *call.args)
    through_meter.keywords = call.keywords
    return through_meter


def metered_assignment(statement: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> ast.AST:
    """A value can double in each pass of a loop, as in `rows = rows + rows`."""
    if statement.value:
        statement.value = meter_call("counted", statement.value, statement.value)
    return statement


def metered_operation(operation: ast.BinOp) -> ast.AST:
    if type(operation.op) not in GROWING_OPERATORS:
        return operation
    name, _ = GROWING_OPERATORS[type(operation.op)]
    return operate_call(name, operation.left, operation.right)


def metered_update(update: ast.AugAssign) -> ast.AST:
    """`a *= b` becomes `a = operator.imul(a, b)`, through the meter."""
    update.value = meter_call("counted", update.value, update.value)
    if type(update.op) not in GROWING_OPERATORS:
        return update
    name, _ = GROWING_OPERATORS[type(update.op)]
    old_value = copy(update.target)
    old_value.ctx = ast.Load()
    new_value = operate_call(f"i{name}", old_value, update.value)
    return ast.copy_location(ast.Assign([update.target], new_value), update)


def operate_call(name: str, left: ast.expr, right: ast.expr) -> ast.Call:
    return meter_call("operate", left, ast.copy_location(ast.Constant(name), left), left, right)


REWRITES: dict[type, Callable[[Any], ast.AST]] = {
    ast.For: metered_loop,
    ast.comprehension: metered_loop,
    ast.While: metered_while,
    ast.Call: metered_call,
    ast.Assign: metered_assignment,
    ast.AnnAssign: metered_assignment,
    ast.NamedExpr: metered_assignment,
    ast.BinOp: metered_operation,
    ast.AugAssign: metered_update,
}
