"""Random problems to do by hand. They start plain, and gain overlap, then padding and ties."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from random import Random

import numpy as np

from lesson_lib import PoolSpec, trace
from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Trace
from lesson_lib.exercises.guessing import worked_steps
from lesson_lib.exercises.guessing.question import Grid, Number, Question, Slip

# For each level: the (size, stride, padding) that suit a grid of 3 to 5 cells a side.
LEVELS = [[(2, 2, 0)], [(2, 1, 0), (3, 1, 0), (3, 2, 0)], [(3, 2, 1), (2, 2, 1)]]
ROUNDS_IN_A_LEVEL = 2


def size_problem(random: Random, level: int) -> Question:
    size, stride = random.randint(2, 5), random.randint(1, 4)
    length = random.randint(7, 40) if level else random.randint(6, 12)
    padding = random.randint(1, size // 2) if level == 2 else 0
    spec = PoolSpec("max", size, stride, padding, ceil_mode=level == 2 and random.random() < 0.4)

    def width(spec: PoolSpec, length: int = length) -> int:
        return spec.output_shape((length, length))[1]

    rounded = "down, and ceil mode rounds up" if spec.ceil_mode else "up, and only ceil mode does"
    return Number(
        "size",
        ask=f"x is {length} cells wide. Pool it with {describe(spec)}. How wide is y?",
        answer=lambda: width(spec),
        slips=[
            Slip(width(replace(spec, ceil_mode=not spec.ceil_mode)), f"That rounds {rounded}."),
            Slip(width(replace(spec, padding="valid"), length + padding), "Both sides are padded."),
            Slip(width(spec) - 1, "One short. Did you count the window that never moved?"),
        ],
        explanation=worked_steps.size(length, spec),
    )


def forward_problem(random: Random, level: int) -> Question:
    x, spec = draw_pooling(random, level)
    traced = trace(x, spec)
    zeros = replace(spec, border="zero", divisor="padded")
    return Grid(
        "y",
        ask=task("y", spec),
        given={"x": x},
        answer=lambda: traced.y,
        slips=[Slip(trace(x, zeros).y, "That is what you get if the padding counts as zeros.")],
        explanation=worked_steps.forward(traced),
    )


def backward_problem(random: Random, level: int) -> Question:
    x, spec = draw_pooling(random, level)
    step = 4 if spec.mode == "avg" else 1  # so that every share is a whole number
    dy = draw_grid(random, spec.output_shape(x.shape), [step * n for n in range(-3, 7) if n])
    traced = trace(x, spec, dy)
    return Grid(
        "dx",
        ask=task("dx", spec),
        given={"x": x, "dy": dy},
        label="dx",
        answer=lambda: traced.dx,
        slips=[
            Slip(overwritten(traced), "A cell that several windows use gets the sum of them all."),
            Slip(trace(x, spec, traced.y).dx, "You sent y back. It is dy that travels."),
            Slip(trace(x, replace(spec, ties="split"), dy).dx, "Here a tie is not shared."),
        ],
        explanation=worked_steps.backward(traced),
    )


KINDS: dict[str, Callable[[Random, int], Question]] = {
    "size": size_problem,
    "y": forward_problem,
    "dx": backward_problem,
}


def deal(kinds: Sequence[str], seed: int | None) -> Iterator[Question]:
    """One problem of each kind in turn, without end. Past the last level, the levels mix."""
    random = Random(seed)
    for round_ in count():
        level = round_ // ROUNDS_IN_A_LEVEL
        for kind in kinds:
            yield KINDS[kind](random, level if level < len(LEVELS) else random.choice([1, 2]))


def draw_pooling(random: Random, level: int) -> tuple[Array, PoolSpec]:
    size, stride, padding = random.choice(LEVELS[level])
    mode = "avg" if level and size == 2 and random.random() < 0.5 else "max"
    shapes = [(3, 3), (3, 4)] if (size, stride) == (2, 1) else [(4, 5), (3, 5)]
    shape = random.choice(shapes) if level else (4, 4)
    if level == 2:  # few values, mostly negative: ties happen, and zero padding would show
        x = draw_grid(random, shape, range(-6, 4))
    else:
        x = np.reshape(random.sample(range(20), shape[0] * shape[1]), shape)
    return x, PoolSpec(mode, size, stride, padding)


def draw_grid(random: Random, shape: tuple[int, ...], values: Sequence[int]) -> Array:
    return np.reshape(random.choices(values, k=shape[0] * shape[1]), shape)


def overwritten(traced: Trace) -> Array:
    dx = np.zeros(traced.x.shape)
    for output, cell, weight in traced.edges:
        dx[cell] = weight * traced.dy[output]
    return dx


def describe(spec: PoolSpec) -> str:
    size, padding = spec.pool_size[0], worked_steps.padding_of(spec)
    padded = f"padding {padding} on every side" if padding else "no padding"
    ceil = ", in ceil mode" if spec.ceil_mode else ""
    return f"{size}×{size} windows, stride {spec.stride[0]} and {padded}{ceil}"


def task(wanted: str, spec: PoolSpec) -> str:
    """The question, with each rule on which frameworks differ spelled out."""
    mode = "average" if spec.mode == "avg" else "max"
    words = f"Work out {wanted} for **{mode}** pooling with {describe(spec)}."
    if worked_steps.padding_of(spec) and mode == "average":
        words += " Divide by the number of real cells."
    if worked_steps.padding_of(spec) and mode == "max":
        words += " Padding never wins."
        words += " In a tie, the first cell in reading order does." if wanted == "dx" else ""
    return words
