"""Lesson 1: what pooling keeps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lesson_lib import PoolSpec, pool2d, trace
from lesson_lib.diagnosis.cell_names import cells_named
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Grid, Number, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import planes, planes_for_max, read_planes

X = np.array([[1, 3, 2, 0], [6, 4, 9, 5], [7, 2, 1, 4], [0, 3, 2, 1]])
MAX = PoolSpec("max", 2)
RED = 255, 0, 0
GREEN = 0, 255, 0
BLACK = 0, 0, 0

QUESTIONS = [
    Grid(
        "first_pooling",
        ask="Cut x into four 2×2 windows, and keep the largest number of each. What is y?",
        given={"x": X},
        answer=lambda: pool2d(X, MAX),
        slips=[
            Slip(X.max(axis=1), "Those are the maxima of the rows. A window is a 2×2 square."),
            Slip(
                lambda: pool2d(X, PoolSpec("max", 2, stride=1))[:2, :2],
                "You moved the window by one cell. It moves by two cells.",
            ),
            Slip(
                lambda: pool2d(X, MAX).T, "The numbers are correct, but two are in the wrong cell."
            ),
        ],
        explanation="The top left window contains 1, 3, 6 and 4, so its output is 6. This 6 goes "
        "in the top left cell of y. The other three windows work in the same way.",
    ),
    Number(
        "nudge_one_cell",
        ask="Choose one cell of x, add 0.5 to it, and pool again. Try this for each of the 16 "
        "cells. For how many cells does y change?",
        given={"x": X},
        answer=lambda: np.count_nonzero(trace(X, MAX).dx),
        unit="cells",
        slips=[
            Slip(16, "That is the answer for average pooling. A max uses only the largest number."),
            Slip(1, "The 9 is the largest of all, but each window has its own maximum."),
            Slip(0, "If you add 0.5 to the 6, the maximum of its window becomes 6.5."),
        ],
        explanation="Four cells, one in each window. **Only the largest number in each window "
        "affects y.**",
    ),
    Choice(
        "pooled_colour",
        ask="A colour photo has three channels: red, green and blue. One window has a red pixel "
        "(255, 0, 0), a green pixel (0, 255, 0) and two black pixels (0, 0, 0). Which colour does "
        "max pooling give?",
        answer=lambda: pool2d([[RED, GREEN], [BLACK, BLACK]], PoolSpec(layout="NHWC")).ravel(),
        options=[
            Option("Bright yellow", (255, 255, 0)),
            Option("Bright red", RED, "Pooling does not choose one whole pixel."),
            Option("Bright green", GREEN, "Green looks brighter, but red also has a 255."),
            Option("Dark yellow", (64, 64, 0), "That is the average of the four pixels."),
        ],
        explanation="Max pooling takes the largest red, the largest green and the largest blue "
        "separately. The result is (255, 255, 0). This is yellow, although no pixel was yellow. "
        "**Pooling works on each channel separately.**",
    ),
]


def max_pool_2x2(x: np.ndarray) -> np.ndarray:
    height, width = x.shape
    y = np.empty((height // 2, width // 2))
    for i in range(height // 2):
        for j in range(width // 2):
            y[i, j] = x[2 * i : 2 * i + 2, 2 * j : 2 * j + 2].max()
    return y


def even_planes() -> Iterator[Case]:
    yield from ({"x": x} for x in planes_for_max([2, 4, 6], infinite=True))
    yield from ({"x": x} for x in planes([12]))


def two_inputs_one_output() -> tuple:
    first = np.array([[9, 1], [2, 3]])
    second = np.array([[0, 0], [0, 9]])
    return first, second


SHARED_CELL = Mistake(
    "The inputs share a cell",
    "Every cell must differ: the maximum needs another position, and the smaller cells must "
    "change too.",
)
OUTPUTS_DIFFER = Mistake("The outputs differ", "Each window needs the same maximum in both inputs.")


def judge_two_inputs(answer: object) -> dict[str, object]:
    first, second = read_planes(answer, count=2, even=True)
    outputs = pooled(first, MAX), pooled(second, MAX)
    shown: dict[str, object] = {
        "first": first,
        "pools to": outputs[0],
        "second": second,
        "which pools to": outputs[1],
    }
    if not np.array_equal(*outputs):
        raise Wrong(OUTPUTS_DIFFER, shown)
    if (first == second).any():
        equal = cells_named("second", first == second)
        raise Wrong(replace(SHARED_CELL, remark=f"Equal to the cell of `first`: {equal}."), shown)
    return shown


EXERCISES = [
    Function(
        solution=max_pool_2x2,
        explanation="The window of output `(i, j)` starts at row `2 * i` and column `2 * j`. "
        "Without loops: `x.reshape(height // 2, 2, width // 2, 2).max(axis=(1, 3))`.",
        hints=[
            "First make the output. It has half as many rows and columns as `x`.",
            "Loop over the output's cells. Cell `(i, j)` reads rows `2 * i` and `2 * i + 1`.",
            "The window is `x[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]`. Take its `.max()`.",
        ],
        own_work=True,
        integers="x",
        pooling=lambda x: MAX,
        cases=even_planes,
        expected=lambda x: pooled(x, MAX),
        mistakes=[
            Mistake(
                "Four in a row is not a window",
                "`reshape` takes the cells row by row. A window has two cells from one row, and "
                "two from the next.",
                lambda x: x.reshape(len(x) // 2, -1, 4).max(axis=2),
            ),
        ],
    ),
    Example(
        solution=two_inputs_one_output,
        explanation="Both give 9. Max pooling loses the three smaller numbers and the position of "
        "the largest number. So you cannot compute the input from the output.",
        hints=[
            "One window is enough: make both arrays 2×2.",
            "Put the same largest number in both arrays, in different corners.",
        ],
        judge=judge_two_inputs,
        mistakes=[SHARED_CELL, OUTPUTS_DIFFER],
    ),
]
