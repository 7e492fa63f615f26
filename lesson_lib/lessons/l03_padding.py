"""Lesson 3: what happens at the edge."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lesson_lib import PoolSpec, pool2d, trace
from lesson_lib.core.geometry import ceil_div, place_windows
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Grid, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import read_planes
from lesson_lib.phrases import counted

COLD = [[-3, -5, -4, -6, -2]]


def pool_cold(border: str) -> np.ndarray:
    return pool2d(COLD, PoolSpec("max", (1, 3), 1, (0, 1), border=border))


def windows_that_differ() -> int:
    specs = PoolSpec("max", 3, 2, padding=1), PoolSpec("max", 3, 2, ceil_mode=True)
    padded, ceiled = (trace(np.zeros((8, 8)), spec).windows for spec in specs)
    return sum(one.taps != other.taps for one, other in zip(padded, ceiled, strict=True))


QUESTIONS = [
    Grid(
        "padded_row",
        ask="Add one cell of padding at each end of this row. Then max-pool it with window size 3 "
        "and stride 1. A padding cell can never win. What is y?",
        given={"x": COLD},
        answer=lambda: pool_cold("skip"),
        slips=[
            Slip(lambda: pool_cold("zero"), "You padded with zeros, and let a zero win."),
            Slip([-5, -5, -6, -6, -6], "Those are the smallest numbers. −3 is larger than −5."),
            Slip([-2, -3, -4, -2, -2], "Padding does not copy numbers from the other end of x."),
        ],
        explanation="**Max pooling does not pad with zero.** Only real cells can win. The real "
        "cells of the first window are −3 and −5, so its output is −3. y is {answer}.",
    ),
    Choice(
        "same_at_stride_2",
        ask='Max-pool the row 1, 2, 3, 4 with size 3, stride 2 and `padding="same"`. What is the '
        "output?",
        answer=lambda: pool2d([[1, 2, 3, 4]], PoolSpec("max", (1, 3), (1, 2), "same"))[0],
        options=[
            Option("3, 4", [3, 4]),
            Option("2, 4", [2, 4], "That pads both ends, like PyTorch's `padding=1`."),
            Option("2, 3, 4, 4", [2, 3, 4, 4], "The size stays the same only with stride 1."),
            Option("3", [3], "That is `valid`, which adds no padding and never reads the 4."),
        ],
        explanation="There must be 4 / 2 = 2 outputs. The windows are (1, 2, 3) and "
        "(3, 4, padding). So we need one cell of padding, and it goes on the right. The outputs "
        "are 3 and 4.",
    ),
    Choice(
        "padding_or_ceil",
        ask="We pool an 8×8 input with 3×3 windows, stride 2 and padding 1. There are 16 "
        "windows. Now we remove the padding and turn on ceil mode. There are still 16 windows. "
        "Which of them have moved?",
        answer=windows_that_differ,
        options=[
            Option("All sixteen of them", 16),
            Option("None of the sixteen", 0, "The shapes are equal, but the first windows differ."),
            Option("The last row and column", 7, "Padding also moves the first window."),
            Option(
                "The twelve at the edge", 12, "When the first window moves, all others move too."
            ),
        ],
        explanation="**All sixteen windows differ.** In ceil mode, they start at columns 0, 2, 4 "
        "and 6. With padding, they start at −1 (the padding), 1, 3 and 5. If you use the wrong "
        "layer, you get different results and no error message.",
    ),
]


def break_zero_padding() -> np.ndarray:
    return np.array([[-1, -2, 5], [-3, -4, 6]])


NO_POSITIVE = Mistake("No positive number", "Put at least one number above 0 in `x`.")
ZERO_NEVER_WINS = Mistake(
    "The padding never wins",
    "Every window at the edge contains a number that is 0 or more, so the zeros change nothing.",
)


def judge_zero_padding(answer: object) -> dict[str, object]:
    x = read_planes(answer, least=1)
    skip, zero = (pooled(x, PoolSpec("max", 3, 1, 1, border=name)) for name in ("skip", "zero"))
    shown: dict[str, object] = {"x": x, 'border="skip"': skip, 'border="zero"': zero}
    if np.array_equal(skip, zero):
        raise Wrong(ZERO_NEVER_WINS, shown)
    if x.max() <= 0:
        raise Wrong(NO_POSITIVE, shown)
    return shown


def same_padding(n: int, size: int, stride: int) -> tuple:
    count = (n + stride - 1) // stride  # n / stride, rounded up
    needed = (count - 1) * stride + size
    total = max(0, needed - n)
    return total // 2, total - total // 2


def settings() -> Iterator[Case]:
    for n, size, stride in product([*range(2, 10), 1, 23], (2, 3, 4, 5, 1), range(1, 5)):
        yield {"n": n, "size": size, "stride": stride}


def padding_of(n: int, size: int, stride: int) -> tuple[int, int]:
    rows = place_windows(PoolSpec("max", size, stride, "same"), n, n).rows
    return rows.before, rows.after


def total_is_odd(n: int, size: int, stride: int) -> bool:
    before, after = padding_of(n, size, stride)
    return before != after


def needs_padding(n: int, size: int, stride: int) -> bool:
    return padding_of(n, size, stride) != (0, 0)


def equal_sides(n: int, size: int, stride: int) -> tuple[int, int]:
    before, _ = padding_of(n, size, stride)
    return before, before


def cells_needed(n: int, size: int, stride: int) -> str:
    count = ceil_div(n, stride)
    return (
        f"`same` gives {counted(count, 'window')}: `n / stride`, rounded up. From the first cell "
        f"to the last, that covers {(count - 1) * stride + size} cells, and the input has {n}."
    )


EXERCISES = [
    Example(
        solution=break_zero_padding,
        explanation="The windows on the left contain only negative numbers and padding. Zero "
        "padding gives 0 there, although `x` contains no 0. After a ReLU no number is negative, so "
        "this error is hard to notice.",
        hints=[
            "A 0 in the padding wins only if every real cell in the window is negative.",
            "Put only negative numbers in one corner's window. Put the positive number outside it.",
        ],
        judge=judge_zero_padding,
        mistakes=[NO_POSITIVE, ZERO_NEVER_WINS],
    ),
    Function(
        solution=same_padding,
        explanation="Start from the number of windows. Together, they cover `needed` cells. If "
        "the input is shorter than that, padding supplies the missing cells.",
        hints=[
            "There must be `n / stride` windows, rounded up. How many cells do they cover?",
            "They cover `(count - 1) * stride + size` cells. Subtract `n`, and use at least 0.",
            "`total // 2` goes before, and the rest goes after.",
        ],
        parts=("padding before", "padding after"),
        traits={
            ("the total padding is odd", "the total padding is even"): total_is_odd,
            ("padding is needed", "no padding is needed"): needs_padding,
        },
        cases=settings,
        expected=padding_of,
        working=cells_needed,
        mistakes=[
            Mistake(
                "The odd cell is lost",
                "The sides can differ. If the total is odd, the extra cell goes after the input.",
                equal_sides,
            ),
        ],
    ),
]
