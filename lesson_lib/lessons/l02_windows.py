"""Lesson 2: window size and stride."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from lesson_lib import PoolSpec, trace
from lesson_lib.core.geometry import Axis
from lesson_lib.diagnosis.runs import numbers
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Number, Option, Slip
from lesson_lib.exercises.inputs import wrong_form
from lesson_lib.phrases import counted, listed


def cells_read(stride: int) -> int:
    height, width = PoolSpec("max", 3, stride).output_shape((112, 112))
    return height * width * 3 * 3


QUESTIONS = [
    Number(
        "width_from_112",
        ask="A feature map is 112 cells wide. You pool it with window size 3 and stride 2. How "
        "wide is the output?",
        answer=lambda: PoolSpec("max", 3, 2).output_shape((112, 112))[1],
        unit="cells",
        slips=[
            Slip(56, "That is half of 112, but the 56th window would go past the edge."),
            Slip(54, "The window moves 54 times. Also count its first position."),
            Slip(37, "That is for stride 3. With stride 2, the windows overlap."),
            Slip(110, "That is for stride 1. Here the window moves by 2 cells."),
        ],
        explanation="The cells are numbered 0 to 111. The windows start at 0, 2, 4, …, 108. That "
        "is 55 windows. The next window needs cells 110, 111 and 112, but there is no cell 112.",
    ),
    Number(
        "nine_by_nine",
        ask="You pool a 9×9 input with 2×2 windows and stride 2. How many of its 81 cells are in "
        "no window?",
        answer=lambda: (trace(np.ones((9, 9)), PoolSpec("avg", 2)).dx == 0).sum(),
        unit="cells",
        slips=[
            Slip(0, "Four windows cover 8 columns, and a fifth window does not fit."),
            Slip(9, "That is the last column. The last row is also in no window."),
            Slip(18, "You counted the corner cell twice: 9 + 9 − 1 = 17."),
            Slip(65, "You counted the cells that do not win. Most of them are in a window."),
        ],
        explanation="**Some cells are never read.** The windows cover 8×8 = 64 cells. The other "
        "17 cells are in the last row and the last column.",
    ),
    Choice(
        "work_at_stride_2",
        ask="A layer pools a large feature map with 3×3 windows. You change its stride from 1 to "
        "2. How does the number of windows change, approximately?",
        answer=lambda: round(cells_read(1) / cells_read(2)),
        options=[
            Option("A quarter as many", 4),
            Option("Half as many", 2, "The stride halves both the height and the width."),
            Option("Exactly as many", 1, "The map is the same, but the windows are further apart."),
            Option("A ninth as many", 9, "That is for stride 3."),
        ],
        explanation="The output has half as many rows and half as many columns. Each window needs "
        "the same work as before, so **the layer does a quarter of the work.**",
    ),
]


def output_length(n: int, size: int, stride: int, dilation: int) -> int:
    span = dilation * (size - 1) + 1
    last_start = n - span
    return last_start // stride + 1


def settings() -> Iterator[Case]:
    for n, size, stride, dilation in product(
        [*range(2, 12), 1, 29], (2, 3, 4, 1), (1, 2, 3, 5), (1, 2, 3)
    ):
        if Axis(n, size, stride, dilation).count > 0:
            yield {"n": n, "size": size, "stride": stride, "dilation": dilation}


def lengths_that_give_7() -> list:
    size = 5
    stride = 3
    shortest = 6 * stride + size
    return list(range(shortest, shortest + stride))


OTHER_COUNT = Mistake("A length that does not give 7", "Where does the seventh window end?")
MISSING = Mistake(
    "Some lengths are missing",
    "Your lengths all give 7, but there are more. Extra cells may be in no window.",
)


def judge_lengths(answer: object) -> dict[str, object]:
    given = numbers(list(answer) if isinstance(answer, set | frozenset) else answer)
    if given is None or not 0 < given.size <= 20 or not set(given.flat) <= set(range(1000)):
        raise wrong_form("a list of 1 to 20 whole numbers, each below 1000", answer)
    lengths = sorted({int(n) for n in given.flat})
    counts = [max(0, Axis(n, 5, 3).count) for n in lengths]
    shown: dict[str, object] = {"input lengths": lengths, "output lengths": counts}
    if set(counts) != {7}:
        n, count = next(pair for pair in zip(lengths, counts, strict=True) if pair[1] != 7)
        advice = f"An input of {n} cells gives {count}. {OTHER_COUNT.advice}"
        raise Wrong(replace(OTHER_COUNT, advice=advice), shown)
    if lengths != [n for n in range(1000) if Axis(n, 5, 3).count == 7]:
        raise Wrong(MISSING, shown)
    return shown


def window_count(n: int, size: int, stride: int, dilation: int) -> int:
    return Axis(n, size, stride, dilation).count


def reads_the_last_cell(n: int, size: int, stride: int, dilation: int) -> bool:
    return Axis(n, size, stride, dilation).slices[-1].stop == n


def window_starts(n: int, size: int, stride: int, dilation: int) -> str:
    axis = Axis(n, size, stride, dilation)
    starts = listed(cells.start for cells in axis.slices)
    return f"a window spans {counted(axis.extent, 'cell')}, with gaps. It can start at {starts}."


EXERCISES = [
    Function(
        solution=output_length,
        explanation="A window can start at any cell from 0 to `n - span`. It can make `last_start "
        "// stride` steps. The `+ 1` counts the first window, at 0.",
        hints=[
            "The first window starts at 0. What is the last possible start?",
            "With its gaps, a window covers `dilation * (size - 1) + 1` cells.",
            "The last possible start is `n - span`. Divide it by the stride, and add 1.",
        ],
        own_work=True,
        traits={
            (
                "the last window ends on the last cell",
                "cells are left over after the last window",
            ): reads_the_last_cell
        },
        cases=settings,
        expected=window_count,
        working=window_starts,
        mistakes=[
            Mistake(
                "An off-by-one size",
                "You counted the steps between windows. There is one more window than steps.",
                lambda *setting: window_count(*setting) - 1,
            ),
            Mistake(
                "The window's size is ignored",
                "`n // stride` counts steps. The whole last window must also fit.",
                lambda n, size, stride, dilation: n // stride,
            ),
            Mistake(
                "One gap too many",
                "A window of `size` cells has `size - 1` gaps. There is none after the last cell.",
                lambda n, size, stride, dilation: Axis(n, size * dilation, stride).count,
            ),
        ],
    ),
    Example(
        solution=lengths_that_give_7,
        explanation="The seventh window starts at cell 6 × 3 = 18, and needs 5 cells. So the "
        "shortest input has 23 cells. With 24 or 25 cells, the extra cells are never read. With 26 "
        "cells, an eighth window fits.",
        hints=[
            "Where does the seventh window start, and where does it end?",
            "That gives the shortest input. How many cells can you add without a new window?",
        ],
        judge=judge_lengths,
        mistakes=[OTHER_COUNT, MISSING],
    ),
]
