"""Lesson 5: where the gradient goes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lesson_lib import PoolSpec, pool2d, trace, unpool
from lesson_lib.exercises.exercise import Case, Function, Mistake
from lesson_lib.exercises.guessing.question import Choice, Grid, Number, Option, Slip
from lesson_lib.exercises.imitations import routed
from lesson_lib.exercises.inputs import gradient, planes_for_max

WINDOW = np.array([[1, 3], [6, 4]])
DY = [[10]]


def pool_and_unpool() -> np.ndarray:
    return unpool(pool2d(WINDOW, PoolSpec("max", 2)), [[WINDOW.argmax()]], WINDOW.shape).ravel()


QUESTIONS = [
    Grid(
        "one_window_backward",
        ask="This is the top left window. Its output has a gradient of 10. What is the gradient of "
        "each cell? Ask yourself: if a cell increases a little, does the maximum change?",
        given={"x": WINDOW, "dy": DY},
        label="dx",
        answer=lambda: trace(WINDOW, PoolSpec("max", 2), DY).dx,
        slips=[
            Slip([2.5] * 4, "That is for an average. If the 1 becomes 1.001, the max is still 6."),
            Slip([10] * 4, "If the 4 becomes 4.001, the max is still 6. The loss is the same."),
            Slip([0] * 4, "If the 6 increases, the output increases. So its gradient is not 0."),
            Slip([0, 0, 60, 0], "You chose the correct cell. But do not multiply dy by 6."),
            Slip([0, 0, 1, 0], "That is the change in y. The loss changes 10 times as much."),
            Slip([0, 0, 6, 0], "You chose the correct cell. But its gradient is 10, not 6."),
        ],
        explanation="If the 6 increases by 0.001, the output also increases by 0.001. So the 6 has "
        "the same gradient as the output: 10. A small change to another cell does not change the "
        "output, so the other gradients are 0.",
    ),
    Number(
        "the_six_under_average",
        ask="Here are the same window and the same dy, but now with average pooling. What is the "
        "gradient of the 6?",
        given={"x": WINDOW, "dy": DY},
        answer=lambda: trace(WINDOW, PoolSpec("avg", 2), DY).dx[1, 0],
        within=0.05,
        slips=[
            Slip(10, "If the 6 increases by 1, the average increases by only 0.25."),
            Slip(10 * 6 / WINDOW.sum(), "The 1 affects the average as much as the 6 does."),
            Slip(10 * 6 / 4, "The value of a cell does not affect its gradient."),
            Slip(1 / 4, "That is the change in y. The loss changes 10 times as much."),
        ],
        explanation="If any cell increases by 1, the average increases by ¼. So every cell gets ¼ "
        "of dy, which is {answer}.",
    ),
    Choice(
        "there_and_back",
        ask="Max-pool this window, and then unpool it. What are its four numbers, row by row?",
        given={"x": WINDOW},
        answer=pool_and_unpool,
        options=[
            Option("0, 0, 6, 0", [0, 0, 6, 0]),
            Option("1, 3, 6, 4", [1, 3, 6, 4], "The layer did not store the 1, the 3 or the 4."),
            Option("6, 6, 6, 6", [6, 6, 6, 6], "Only the stored position gets the 6."),
            Option("6, 0, 0, 0", [6, 0, 0, 0], "The 6 returns to its stored position."),
        ],
        explanation="The 6 returns to its position, and the other cells become 0. **Unpooling does "
        "not give x again**, because the 1, 3 and 4 are lost.",
    ),
]


max_spec = partial(PoolSpec, "max")


def max_backward(x: np.ndarray, dy: np.ndarray, size: int) -> np.ndarray:
    dx = np.zeros(x.shape)
    for i, j in np.ndindex(dy.shape):
        top = i * size
        left = j * size
        window = x[top : top + size, left : left + size]
        row, col = np.unravel_index(window.argmax(), window.shape)
        dx[top + row, left + col] += dy[i, j]
    return dx


def max_cases() -> Iterator[Case]:
    for size, sides in ((2, [2, 4, 5]), (3, [3, 8]), (4, [9])):
        for x in planes_for_max(sides):
            yield {"x": x, "dy": gradient(x.shape, max_spec(size)), "size": size}


def in_first_window(x: np.ndarray, dy: np.ndarray, size: int) -> np.ndarray:
    dx = np.zeros(x.shape)
    for (row, col), share in np.ndenumerate(routed(x, dy, max_spec(size))):
        dx[row % size, col % size] += share
    return dx


def average_backward(dy: np.ndarray, shape: tuple, size: int) -> np.ndarray:
    dx = np.zeros(shape)
    for i, j in np.ndindex(dy.shape):
        top = i * size
        left = j * size
        dx[top : top + size, left : left + size] += dy[i, j] / size**2
    return dx


def average_cases() -> Iterator[Case]:
    for shape in np.ndindex(8, 8):
        for size in range(2, min(*shape, 5) + 1):
            yield {"dy": gradient(shape, max_spec(size)), "shape": shape, "size": size}


def spread(dy: np.ndarray, shape: tuple, size: int) -> np.ndarray:
    return routed(np.zeros(shape), dy, PoolSpec("avg", size))


EXERCISES = [
    Function(
        solution=max_backward,
        explanation="Only the winner affects the output, so it gets the whole gradient. `argmax` "
        "gives a position inside the window, so add the position of the window.",
        hints=[
            "Start with `np.zeros(x.shape)`, and loop over the cells of `dy`.",
            "Take the window, as in the forward pass. `window.argmax()` counts its cells row by "
            "row, and gives the first maximum.",
            "`divmod(window.argmax(), size)` is the winner's row and column inside the window.",
        ],
        own_work=True,
        integers="x",
        pooling=lambda x, dy, size: max_spec(size),
        cases=max_cases,
        expected=lambda x, dy, size: routed(x, dy, max_spec(size)),
        mistakes=[
            Mistake(
                "The window's corner is missing",
                "`argmax` gives a position inside the window, so all your gradients go to the "
                "first window. Add `i * size` to the row, and `j * size` to the column.",
                in_first_window,
            ),
        ],
    ),
    Function(
        solution=average_backward,
        explanation="Each cell has the weight `1 / (size * size)` in the average. So the backward "
        "pass needs only the shape of `x`.",
        hints=[
            "Increase one cell by 1. How much does the average of its window change?",
            "Start from `np.zeros(shape)`, and add `dy[i, j] / (size * size)` to each window.",
        ],
        own_work=True,
        integers="dy",
        pooling=lambda dy, shape, size: PoolSpec("avg", size),
        cases=average_cases,
        expected=spread,
    ),
]
