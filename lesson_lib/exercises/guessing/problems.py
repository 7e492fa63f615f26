"""Random problems to do by hand. Topics come in a fixed order, so a worksheet has them all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from lesson_lib import PoolSpec, trace
from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Trace
from lesson_lib.exercises.guessing import worked_steps
from lesson_lib.exercises.guessing.form import Json, question_data
from lesson_lib.exercises.guessing.question import Grid, Number, Question, Slip

PROBLEMS_SENT_AT_ONCE = 18


class Topic(NamedTuple):
    """What a round of problems practises."""

    mode: str
    windows: list[tuple[int, int, int]]  # (size, stride, padding), for 3 to 5 cells a side
    pads_the_width: bool = False  # this and the next are for the problem about y's width
    ceil_mode: bool = False


# The first four have an average, overlap, padding, a tie and ceil mode. The rest combine them.
TOPICS = [
    Topic("max", [(2, 2, 0)]),
    Topic("avg", [(2, 2, 0)]),
    Topic("max", [(2, 1, 0), (3, 1, 0), (3, 2, 0)], pads_the_width=True),
    Topic("max", [(3, 2, 1), (2, 2, 1)], ceil_mode=True),
    Topic("avg", [(2, 1, 0)], pads_the_width=True),
    Topic("avg", [(2, 2, 1)], pads_the_width=True, ceil_mode=True),
]


def size_problem(random: Random, topic: Topic) -> Question:
    while True:
        size = random.randint(2, 5)
        padding = random.randint(1, size // 2) if topic.pads_the_width else 0
        spec = PoolSpec("max", size, random.randint(1, 4), padding, ceil_mode=topic.ceil_mode)
        length = random.randint(6, 12) if topic is TOPICS[0] else random.randint(7, 40)
        moves_are_whole = (length + 2 * padding - size) % spec.stride[0] == 0
        if not (topic.ceil_mode and moves_are_whole):  # then there would be nothing to round
            break

    right = width(spec, length)
    rounded = "down, and ceil mode rounds up" if spec.ceil_mode else "up, and only ceil mode does"
    other_rounding = width(replace(spec, ceil_mode=not spec.ceil_mode), length)
    one_side_padded = width(replace(spec, padding="valid"), length + padding)
    return Number(
        "size",
        ask=f"x is {length} cells wide. Pool it with {describe(spec)}. How wide is y?",
        answer=right,
        slips=[
            Slip(other_rounding, f"That rounds {rounded}."),
            Slip(one_side_padded, "Both sides are padded."),
            Slip(right - 1, "That is one too few. Did you count the window's first position?"),
        ],
        explanation=worked_steps.size(length, spec),
    )


def forward_problem(random: Random, topic: Topic) -> Question:
    while True:
        x, spec = draw_pooling(random, topic)
        traced = trace(x, spec)
        with_zeros = trace(x, replace(spec, border="zero", divisor="padded")).y
        if not worked_steps.padding_of(spec) or (with_zeros != traced.y).any():
            break  # padding has to matter
    return Grid(
        "y",
        ask=task("y", spec),
        given={"x": x},
        answer=traced.y,
        slips=[Slip(with_zeros, "That is what you get if the padding counts as zeros.")],
        explanation=worked_steps.forward(traced),
    )


def backward_problem(random: Random, topic: Topic) -> Question:
    step = 4 if topic.mode == "avg" else 1  # so that every share is a whole number
    gradients = [step * n for n in range(-3, 7) if n != 0]
    while True:
        x, spec = draw_pooling(random, topic)
        dy = draw_grid(random, spec.output_shape(x.shape), gradients)
        traced = trace(x, spec, dy)
        not_added = overwritten(traced)
        ties_shared = trace(x, replace(spec, ties="split"), dy).dx
        if spec.stride < spec.pool_size and (not_added == traced.dx).all():
            continue  # overlap has to matter
        if (
            spec.mode == "max"
            and worked_steps.padding_of(spec)
            and (ties_shared == traced.dx).all()
        ):
            continue  # this is the topic with a tie
        break
    return Grid(
        "dx",
        ask=task("dx", spec),
        given={"x": x, "dy": dy},
        label="dx",
        answer=traced.dx,
        slips=[
            Slip(not_added, "A cell that several windows use gets the sum of them all."),
            Slip(trace(x, spec, traced.y).dx, "You sent y back. The backward pass sends dy."),
            Slip(ties_shared, "Here a tie is not shared."),
        ],
        explanation=worked_steps.backward(traced),
    )


KINDS: dict[str, Callable[[Random, Topic], Question]] = {
    "size": size_problem,
    "y": forward_problem,
    "dx": backward_problem,
}


def deal(kinds: Sequence[str], seed: str, number: int) -> Question:
    """Problem `number`, from 0. A round has one of each kind. Past the last topic, they mix."""
    random = Random(f"{seed} {number}")
    round_number, place = divmod(number, len(kinds))
    topic = TOPICS[round_number] if round_number < len(TOPICS) else random.choice(TOPICS[2:])
    return KINDS[kinds[place]](random, topic)


def dealt_data(kinds: Sequence[str], seed: str, first: int) -> Json:
    """Some problems for form.js, with the arguments by which it can ask for more."""
    numbers = range(first, first + PROBLEMS_SENT_AT_ONCE)
    problems = [question_data(deal(kinds, seed, number)) for number in numbers]
    return {"kinds": kinds, "seed": seed, "first": first, "problems": problems}


def width(spec: PoolSpec, length: int) -> int:
    return spec.output_shape((length, length))[1]


def draw_pooling(random: Random, topic: Topic) -> tuple[Array, PoolSpec]:
    size, stride, padding = random.choice(topic.windows)
    if (size, stride, padding) == (2, 2, 0):
        shape = (4, 4)
    elif (size, stride) == (2, 1):
        shape = random.choice([(3, 3), (3, 4)])
    else:
        shape = random.choice([(4, 5), (3, 5)])
    if padding:  # few values, mostly negative: ties happen, and zero padding would show
        x = draw_grid(random, shape, range(-6, 4))
    else:
        x = np.reshape(random.sample(range(20), shape[0] * shape[1]), shape)
    return x, PoolSpec(topic.mode, size, stride, padding)


def draw_grid(random: Random, shape: tuple[int, ...], values: Sequence[int]) -> Array:
    return np.reshape(random.choices(values, k=shape[0] * shape[1]), shape)


def overwritten(traced: Trace) -> Array:
    dx = np.zeros(traced.x.shape)
    for output, cell, weight in traced.edges:
        dx[cell] = weight * traced.dy[output]
    return dx


def describe(spec: PoolSpec) -> str:
    size = spec.pool_size[0]
    padding = worked_steps.padding_of(spec)
    padded = f"padding {padding} on every side" if padding else "no padding"
    ceil = ", in ceil mode" if spec.ceil_mode else ""
    return f"{size}×{size} windows, stride {spec.stride[0]} and {padded}{ceil}"


def task(wanted: str, spec: PoolSpec) -> str:
    """The question, with each rule on which frameworks differ written out."""
    mode = "average" if spec.mode == "avg" else "max"
    words = f"Calculate {wanted} for **{mode}** pooling with {describe(spec)}."
    if not worked_steps.padding_of(spec):
        return words
    if mode == "average":
        return f"{words} Divide by the number of real cells."
    if wanted == "y":
        return f"{words} Padding never wins."
    return f"{words} Padding never wins. In a tie, the first cell in reading order wins."
