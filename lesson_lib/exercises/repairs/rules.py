"""Edits that no pattern can write. Most of them move a statement. slips.toml names each."""

import ast
from collections.abc import Iterator
from itertools import combinations, islice, pairwise, permutations, product
from typing import Any

from lesson_lib.exercises.repairs.patterns import is_number
from lesson_lib.exercises.repairs.program import Edit, Program

LOOPS = (ast.For, ast.While)
BLOCKS = (*LOOPS, ast.If)
INDENT = 4
TAKE_AN_AXIS = ("max", "amax", "argmax", "sum", "mean", "repeat", "stack", "swapaxes")


def tails(program: Program) -> Iterator[list[Any]]:
    """Each statement, with those that follow it in its block."""
    for block in program.each(ast.FunctionDef, *BLOCKS):
        for body in block.body, getattr(block, "orelse", []):
            yield from (body[start:] for start in range(len(body)))


def inside(node: Any, *kinds: type) -> list[Any]:
    return [inner for inner in ast.walk(node) if isinstance(inner, kinds)]


def dedented(program: Program) -> Iterator[Edit]:
    for tail in reversed(list(tails(program))):
        for block in program.around(tail[0], *BLOCKS):
            splices = program.moving(tail, block.end_lineno + 1, block.col_offset)
            yield Edit(tail[0], splices, {"block": block})


def indented(program: Program) -> Iterator[Edit]:
    for before, *after in tails(program):
        for block, count in product(inside(before, *BLOCKS), range(1, len(after[:3]) + 1)):
            splices = program.moving(after[:count], block.end_lineno + 1, block.col_offset + INDENT)
            yield Edit(after[0], splices, {"block": block})


def moved_in(program: Program) -> Iterator[Edit]:
    for start, loop in product(program.each(ast.Assign), program.each(*LOOPS)):
        if start.lineno < loop.lineno:
            splices = program.moving([start], loop.lineno + 1, loop.col_offset + INDENT)
            yield Edit(start, splices, {"block": loop}, kind=str(loop.lineno))


def moved_out(program: Program) -> Iterator[Edit]:
    for start in program.each(ast.Assign):
        for loop in program.around(start, *LOOPS):
            splices = program.moving([start], loop.lineno, loop.col_offset)
            yield Edit(start, splices, {"block": loop}, kind=str(loop.lineno))


def advanced(program: Program) -> Iterator[Edit]:
    for start, loop in product(program.each(ast.Assign), program.each(*LOOPS)):
        changed = {name.id for name in inside(loop, ast.Name) if isinstance(name.ctx, ast.Store)}
        for name in inside(start, ast.Name) if start.lineno < loop.lineno else ():
            if isinstance(name.ctx, ast.Store) and name.id not in changed | program.indexed:
                steps = [
                    "+= 1",
                    *(f"{o}= {v}" for v in program.variables(loop, False) for o in "+*"),
                ]
                for step in steps:
                    end = loop.end_lineno + 1, loop.col_offset + INDENT
                    splice = program.inserting(*end, f"{name.id} {step}")
                    yield Edit(start, [splice], {"name": name, "block": loop})


def updated(program: Program) -> Iterator[Edit]:
    for branch in program.each(ast.If):
        sides = (
            [branch.test.left, *branch.test.comparators]
            if isinstance(branch.test, ast.Compare)
            else []
        )
        for best, value in permutations(sides, 2):
            update = f"{program.text(best)} = {program.text(value)}"
            splice = program.inserting(branch.lineno + 1, branch.col_offset + INDENT, update)
            yield from [Edit(branch, [splice], {"name": best})] * isinstance(best, ast.Name)


def both_loops_ended(program: Program) -> Iterator[Edit]:
    for stop in program.each(ast.Break):
        for inner, outer in islice(pairwise(program.around(stop, *LOOPS)), 1):
            after = inner.end_lineno + 1, inner.col_offset
            splice = program.inserting(*after, "else:", "    continue", "break")
            yield Edit(stop, [splice], {"block": outer})


def kept(program: Program) -> Iterator[Edit]:
    for statement in program.each(ast.Expr):
        for name in inside(statement, ast.Name):
            if name.id in program.variables(statement):
                splice = program.replacing(statement, f"{name.id} = {program.text(statement)}")
                yield Edit(statement, [splice], {"name": name})


def raised(program: Program) -> Iterator[Edit]:
    for statement in program.each(ast.Expr, ast.Return):
        if "Error" in (text := program.text(statement).removeprefix("return ")):
            yield Edit(statement, [program.replacing(statement, f"raise {text}")], kind="raise")


def reading_a_copy(program: Program) -> Iterator[Edit]:
    for write in program.each(ast.Assign):
        target = getattr(write.targets[0], "value", None)
        for loop in program.around(write, *LOOPS) if isinstance(target, ast.Name) else ():
            array: Any = target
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
            yield Edit(branch.test, [program.replacing(branch.test, "True")])


def postponed(program: Program) -> Iterator[Edit]:
    for first, *after in tails(program):
        for second in after[:1]:
            yield Edit(first, program.moving([first], second.end_lineno + 1, first.col_offset))


def swapping(program: Program, one: Any, other: Any) -> list[Any]:
    return [program.replacing(a, program.text(b)) for a, b in ((one, other), (other, one))]


def exchanged(program: Program) -> Iterator[Edit]:
    ranges = [loop.iter for loop in program.each(ast.For)]
    values = [statement.value for statement in program.each(ast.Assign)]
    results = [statement.value for statement in program.each(ast.Return) if statement.value]
    for one, other in [*pairwise(ranges), *pairwise(values), *combinations(results, 2)]:
        yield Edit(one, swapping(program, one, other), {"IT": one, "other": other})


def turned_inside_out(program: Program) -> Iterator[Edit]:
    for outer, inner in pairwise(program.each(ast.For)):
        if inner is outer.body[0]:
            targets = swapping(program, outer.target, inner.target)
            yield Edit(outer, targets + swapping(program, outer.iter, inner.iter))


def reordered(program: Program) -> Iterator[Edit]:
    """Any two items change places. The axes of a `transpose` take any order."""
    for node in program.each(ast.Tuple, ast.List, ast.Call):
        items = node.args if isinstance(node, ast.Call) else node.elts
        words = {
            "IT": parent if isinstance(parent := program.parent[node], ast.Subscript) else node
        }
        for (i, one), (j, other) in combinations(enumerate(items[:6]), 2):
            yield Edit(node, swapping(program, one, other), words, kind=f"{i} {j}")
        if len(items) < 6 and all(map(is_number, items)):
            for order in permutations(map(program.text, items)):
                yield Edit(node, list(map(program.replacing, items, order)), words)


def other_axes(program: Program) -> Iterator[Edit]:
    for call in program.each(ast.Call):
        given = [keyword.value for keyword in call.keywords if keyword.arg == "axis"]
        for axis in given or call.args[-1:] * (getattr(call.func, "attr", "") in TAKE_AN_AXIS):
            if all(map(is_number, getattr(axis, "elts", [axis]))):
                for other in [*range(-1, 5), None, *combinations(range(6), 2)]:
                    splice = program.replacing(axis, str(other))
                    yield Edit(call, [splice], {"IT": call}, kind=str(other))


def scaled_indices(program: Program) -> Iterator[Edit]:
    """Every loop variable in one pair of square brackets, as in `x[i : i + 2, j : j + 2]`."""
    counters = {name.id for loop in program.each(ast.For) for name in inside(loop.target, ast.Name)}
    for node in program.each(ast.Subscript):
        names = [name for name in inside(node.slice, ast.Name) if name.id in counters]
        for sign, factor in product(
            ["*", "//"], [2, *program.variables(node, False)] * bool(names)
        ):
            splices = [program.replacing(name, f"({name.id} {sign} {factor})") for name in names]
            yield Edit(node, splices, {"IT": names[0]})
