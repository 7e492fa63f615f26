"""Edits that no pattern can write. Most of them move a statement. slips.toml names each."""

import ast
from collections.abc import Iterator
from itertools import combinations, pairwise, permutations, product

from lesson_lib.diagnosis.repairs.program import (
    Edit,
    Node,
    Program,
    Splice,
    inside,
    is_number,
    line_after,
)

LOOPS: tuple[type[ast.stmt], ...] = (ast.For, ast.While)
BLOCKS: tuple[type[ast.stmt], ...] = (*LOOPS, ast.If)
INDENT = 4
TAKE_AN_AXIS = ("max", "amax", "argmax", "sum", "mean", "repeat", "stack", "swapaxes")
AXES_TO_TRY = [*range(-1, 5), None, *combinations(range(6), 2)]


def tails(program: Program) -> Iterator[list[ast.stmt]]:
    """Each statement, with those that follow it in its block."""
    for block in program.each(ast.FunctionDef, *BLOCKS):
        for part in ("body", "orelse"):
            statements = getattr(block, part, [])
            for start in range(len(statements)):
                yield statements[start:]


def assignments_before_loops(program: Program) -> Iterator[tuple[ast.Assign, ast.stmt]]:
    for assignment, loop in product(program.each(ast.Assign), program.each(*LOOPS)):
        if assignment.lineno < loop.lineno:
            yield assignment, loop


def assigned_in(node: ast.AST) -> list[ast.Name]:
    return [name for name in inside(node, ast.Name) if isinstance(name.ctx, ast.Store)]


def dedented(program: Program) -> Iterator[Edit]:
    """Move the last statements of a block to after that block."""
    for tail in reversed(list(tails(program))):
        for block in program.around(tail[0], *BLOCKS):
            splices = program.moving(tail, line_after(block), block.col_offset)
            yield Edit(tail[0], splices, {"block": block})


def indented(program: Program) -> Iterator[Edit]:
    """Move up to three statements into the end of a block before them."""
    for before, *after in tails(program):
        for block in inside(before, *BLOCKS):
            for count in range(1, min(3, len(after)) + 1):
                splices = program.moving(
                    after[:count], line_after(block), block.col_offset + INDENT
                )
                yield Edit(after[0], splices, {"block": block})


def moved_in(program: Program) -> Iterator[Edit]:
    """Make an assignment the first statement of a later loop."""
    for assignment, loop in assignments_before_loops(program):
        splices = program.moving([assignment], loop.lineno + 1, loop.col_offset + INDENT)
        yield Edit(assignment, splices, {"block": loop}, kind=str(loop.lineno))


def moved_out(program: Program) -> Iterator[Edit]:
    """Move an assignment to before a loop that holds it."""
    for assignment in program.each(ast.Assign):
        for loop in program.around(assignment, *LOOPS):
            splices = program.moving([assignment], loop.lineno, loop.col_offset)
            yield Edit(assignment, splices, {"block": loop}, kind=str(loop.lineno))


def advanced(program: Program) -> Iterator[Edit]:
    """End a loop with a statement such as `k += 1`, for a number that the loop never changes."""
    for assignment, loop in assignments_before_loops(program):
        changed = {name.id for name in assigned_in(loop)}
        steps = ["+= 1"]
        for variable in program.number_variables(loop):
            steps += [f"+= {variable}", f"*= {variable}"]
        for counter, step in product(assigned_in(assignment), steps):
            if counter.id not in changed and counter.id not in program.indexed:
                statement = f"{counter.id} {step}"
                splice = program.inserting(line_after(loop), loop.col_offset + INDENT, statement)
                yield Edit(assignment, [splice], {"name": counter, "block": loop})


def updated(program: Program) -> Iterator[Edit]:
    """Add `best = value` under `if value > best`."""
    for branch in program.each(ast.If):
        if not isinstance(branch.test, ast.Compare):
            continue
        for best, value in permutations([branch.test.left, *branch.test.comparators], 2):
            if isinstance(best, ast.Name):
                update = f"{best.id} = {program.text(value)}"
                splice = program.inserting(branch.lineno + 1, branch.col_offset + INDENT, update)
                yield Edit(branch, [splice], {"name": best})


def both_loops_ended(program: Program) -> Iterator[Edit]:
    """Make a `break` end the next loop around it too."""
    for stop in program.each(ast.Break):
        loops = list(program.around(stop, *LOOPS))
        if len(loops) >= 2:
            inner, outer = loops[:2]
            ending = ("else:", "    continue", "break")
            splice = program.inserting(line_after(inner), inner.col_offset, *ending)
            yield Edit(stop, [splice], {"block": outer})


def kept(program: Program) -> Iterator[Edit]:
    """Turn `f(x)` into `x = f(x)`."""
    for statement in program.each(ast.Expr):
        for name in inside(statement, ast.Name):
            if name.id in program.variables(statement):
                splice = program.replacing(statement, f"{name.id} = {program.text(statement)}")
                yield Edit(statement, [splice], {"name": name})


def raised(program: Program) -> Iterator[Edit]:
    """Raise an exception that is only made, or returned."""
    for statement in program.each(ast.Expr, ast.Return):
        text = program.text(statement).removeprefix("return ")
        if "Error" in text:
            yield Edit(statement, [program.replacing(statement, f"raise {text}")], kind="raise")


def reading_a_copy(program: Program) -> Iterator[Edit]:
    """Where a loop writes to an array, let it read from a copy that is made before the loop."""
    for write in program.each(ast.Assign):
        array = getattr(write.targets[0], "value", None)
        if not isinstance(array, ast.Name):
            continue
        for loop in program.around(write, *LOOPS):
            reads = [name for name in inside(loop, ast.Name) if name.id == array.id]
            splices = [program.replacing(name, "old_values") for name in reads if name is not array]
            copy = f"old_values = {array.id}.copy()"
            splices.append(program.inserting(loop.lineno, loop.col_offset, copy))
            yield Edit(write, splices, {"name": array})


def removed(program: Program) -> Iterator[Edit]:
    for statement, *_ in tails(program):
        yield Edit(statement, [program.replacing(statement, "pass")])


def always_true(program: Program) -> Iterator[Edit]:
    for branch in program.each(ast.If):
        if not branch.orelse:
            splice = program.replacing(branch.test, "True")
            yield Edit(branch.test, [splice], {"IT": branch.test})


def postponed(program: Program) -> Iterator[Edit]:
    """Move a statement to after the next one."""
    for first, *after in tails(program):
        if after:
            yield Edit(first, program.moving([first], line_after(after[0]), first.col_offset))


def swapping(program: Program, one: Node, other: Node) -> list[Splice]:
    return [
        program.replacing(one, program.text(other)),
        program.replacing(other, program.text(one)),
    ]


def exchanged(program: Program) -> Iterator[Edit]:
    """Swap the ranges of two loops, the values of two assignments, or two results."""
    ranges = [loop.iter for loop in program.each(ast.For)]
    values = [statement.value for statement in program.each(ast.Assign)]
    results = [statement.value for statement in program.each(ast.Return) if statement.value]
    for one, other in [*pairwise(ranges), *pairwise(values), *combinations(results, 2)]:
        yield Edit(one, swapping(program, one, other), {"IT": one, "other": other})


def turned_inside_out(program: Program) -> Iterator[Edit]:
    """Swap a loop with the loop directly inside it."""
    for outer, inner in pairwise(program.each(ast.For)):
        if inner is outer.body[0]:
            targets = swapping(program, outer.target, inner.target)
            yield Edit(outer, targets + swapping(program, outer.iter, inner.iter))


def reordered(program: Program) -> Iterator[Edit]:
    """Any two items change places. The axes of a `transpose` take any order."""
    for node in program.nodes:
        if not isinstance(node, ast.Tuple | ast.List | ast.Call):
            continue
        items = node.args if isinstance(node, ast.Call) else node.elts
        parent = program.parent[node]
        words = {"IT": parent if isinstance(parent, ast.Subscript) else node}
        for (i, one), (j, other) in combinations(enumerate(items[:6]), 2):
            yield Edit(node, swapping(program, one, other), words, kind=f"{i} {j}")
        if len(items) < 6 and all(map(is_number, items)):
            for order in permutations(map(program.text, items)):
                yield Edit(node, list(map(program.replacing, items, order)), words)


def other_axes(program: Program) -> Iterator[Edit]:
    for call in program.each(ast.Call):
        axis = axis_of(call)
        if axis is None:
            continue
        numbers = axis.elts if isinstance(axis, ast.Tuple | ast.List) else [axis]
        if all(map(is_number, numbers)):
            for other in AXES_TO_TRY:
                splice = program.replacing(axis, str(other))
                yield Edit(call, [splice], {"IT": call}, kind=str(other))


def axis_of(call: ast.Call) -> ast.expr | None:
    """The argument `axis=`, or else the last argument of a function that takes an axis there."""
    for keyword in call.keywords:
        if keyword.arg == "axis":
            return keyword.value
    if call.args and isinstance(call.func, ast.Attribute) and call.func.attr in TAKE_AN_AXIS:
        return call.args[-1]
    return None


def scaled_indices(program: Program) -> Iterator[Edit]:
    """Scale every loop variable in one pair of square brackets, as in `x[i : i + 2, j : j + 2]`."""
    counters = {name.id for loop in program.each(ast.For) for name in inside(loop.target, ast.Name)}
    for node in program.each(ast.Subscript):
        names = [name for name in inside(node.slice, ast.Name) if name.id in counters]
        if not names:
            continue
        for sign, factor in product(["*", "//"], ["2", *program.number_variables(node)]):
            splices = [program.replacing(name, f"({name.id} {sign} {factor})") for name in names]
            yield Edit(node, splices, {"IT": names[0]})
