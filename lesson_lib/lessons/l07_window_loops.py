"""Lesson 7: window loops and virtual padding."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lesson_lib import PoolSpec, trace
from lesson_lib.core.geometry import place_windows
from lesson_lib.diagnosis.wrong_gradients import LAST_TIE
from lesson_lib.exercises.exercise import Case, Function, Mistake
from lesson_lib.exercises.guessing.question import Choice, Grid, Number, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import fillings, planes_for_max

TIED, DY = np.array([[7, 2], [7, 4]]), [[10]]
WITH_NAN = [1, np.nan, 3, 2]


def gradient_to_the_last_winner() -> np.ndarray:
    """The last of a tie is the first when the window is read backward."""
    return np.flip(trace(np.flip(TIED), PoolSpec("max", 2), DY).dx)


def interior_windows() -> int:
    spans = place_windows(PoolSpec("max", 3, 2, 1), 8, 8).rows.spans
    return (spans["inside"] == spans["taps"]).sum() ** 2


QUESTIONS = [
    Grid(
        "greater_or_equal",
        ask="We change `value > best` to `value >= best`. What is dx for this window now?",
        given={"x": TIED, "dy": DY},
        label="dx",
        answer=gradient_to_the_last_winner,
        slips=[
            Slip([10, 0, 0, 0], "That is the result with `>`. Is the second 7 `>=` the first?"),
            Slip([10, 0, 10, 0], "`winner` holds one cell, so a new winner replaces the old."),
            Slip([5, 0, 5, 0], "To split the gradient, the loop would need to count the ties."),
        ],
        explanation="With `>=`, a later cell replaces an equal one, so the last 7 wins. **This one "
        "character decides who wins a tie.** y is 7 in both cases, so a test of y alone would not "
        "find the change.",
    ),
    Choice(
        "without_isnan",
        ask="We remove the test `isnan(value)`. What does the loop return for a window that holds "
        "1, NaN, 3, 2, in that order?",
        answer=lambda: str(max(WITH_NAN)),  # Python's own max is the same loop
        options=[
            Option("It returns 3", "3"),
            Option("It returns NaN", "nan", "NaN > 1 is false, so NaN does not replace the 1."),
            Option("It returns 1", "1", "The NaN does not stop the loop, and 3 > 1 is true."),
            Option("It raises an error", "error", "Comparing with NaN is allowed, and is false."),
        ],
        explanation="Every `>` with a NaN is false, so the NaN is lost. If it came first, nothing "
        "could replace it. **A NaN usually means a bug in an earlier layer**, so `isnan` makes "
        "sure that it always reaches y.",
    ),
    Number(
        "interior_windows",
        ask="We pool an 8×8 input with 3×3 windows, stride 2 and padding 1, so y is 4×4. How many "
        "of the 16 windows are interior?",
        answer=interior_windows,
        unit="windows",
        slips=[Slip(4, "The last window covers rows 5, 6 and 7. Does it include any padding?")],
        too_low="Along each axis, the windows start at -1, 1, 3 and 5. Which include padding?",
        too_high="The first row and the first column of windows include padding.",
        explanation="Only the first row and the first column of windows include padding, so 3 × 3 "
        "are interior. **In a large input, almost all windows are interior.**",
    ),
]


def faulty_winner(window: np.ndarray) -> tuple:
    best, best_row, best_col = np.finfo(float).min, -1, -1
    for row, col in np.ndindex(window.shape):
        if window[row, col] > best:
            best, best_row, best_col = window[row, col], row, col  # type: ignore[assignment]
    return best, best_row, best_col


def find_winner(window: np.ndarray) -> tuple:
    best, best_row, best_col = window[0, 0], 0, 0
    for row, col in np.ndindex(window.shape):
        if window[row, col] > best:
            best, best_row, best_col = window[row, col], row, col
    return best, best_row, best_col


def windows() -> Iterator[Case]:
    for window in [*planes_for_max([2, 3]), *fillings(1, 4), *fillings(4, 4)]:
        yield {"window": window}
        yield {"window": np.where(window > 0, window, -np.inf)}
    yield {"window": np.array([[1.0, 5], [5, 4]])}
    yield {"window": np.array([[-np.inf, -np.inf], [-np.inf, np.finfo(float).min]])}


def winner(window: np.ndarray, tie: int = 0, start: float | None = None) -> tuple:
    """The value, row and column of one of the maxima, or the start if none beats it."""
    traced = trace(window, PoolSpec("max", window.shape, ties="split"))
    if start is not None and traced.y.item() <= start:
        return start, -1, -1
    return traced.y.item(), *traced.windows[0].winners[tie]


def padded_max(x: np.ndarray, size: int, stride: int, padding: int) -> np.ndarray:
    height, width = ((n + 2 * padding - size) // stride + 1 for n in x.shape)
    y = np.empty((height, width))
    for i, j in np.ndindex(y.shape):
        top, left = i * stride - padding, j * stride - padding
        y[i, j] = x[max(top, 0) : top + size, max(left, 0) : left + size].max()
    return y


def padded_cases() -> Iterator[Case]:
    for size, stride, padding in ((2, 2, 1), (3, 1, 1), (3, 2, 1), (4, 3, 2), (2, 1, 0), (2, 4, 1)):
        for x in planes_for_max([2, 5], infinite=True):
            yield {"x": x, "size": size, "stride": stride, "padding": padding}


EXERCISES = [
    Function(
        solution=find_winner,
        faulty=faulty_winner,
        explanation="With a constant starting value, it is possible that no cell is larger. The "
        "first cell of the window always has a real value and a real position, also for integers.",
        hints=[
            "In the failing input, how often is the `if` true?",
            "Starting from `-np.inf` fixes the value. Does it fix the position?",
            "Start from a cell that is certainly in the window.",
        ],
        integers="window",
        parts=("value", "row", "column"),
        traits={
            ("the maximum appears more than once", "the maximum appears once"): lambda window: (
                (window == window.max()).sum() > 1
            ),
            ("the first cell is a maximum", "the first cell is not a maximum"): lambda window: (
                window[0, 0] == window.max()
            ),
            ("every cell is -inf", "some cell is finite"): lambda window: window.max() == -np.inf,
        },
        cases=windows,
        expected=winner,
        mistakes=[
            Mistake(
                "A winner outside the window",
                "When no cell is larger than the starting value, the position stays (-1, -1). The "
                "backward pass would send the gradient there.",
                partial(winner, start=-np.inf),
            ),
            Mistake(*LAST_TIE, partial(winner, tie=-1)),
        ],
    ),
    Function(
        solution=padded_max,
        explanation="Padding only changes where the windows start. If each window is cut to the "
        "part inside `x`, the padding is never read, so it needs no value and no memory.",
        hints=[
            "Along each axis there are `(n + 2 * padding - size) // stride + 1` windows.",
            "Window `i` starts at row `i * stride - padding`, which can be negative.",
            "A negative index counts from the end, so use `max(top, 0) : top + size`. Keep the "
            "original `top` in the stop, or the window would move.",
        ],
        own_work=True,
        integers="x",
        pooling=lambda x, *rest: PoolSpec("max", *rest),
        cases=padded_cases,
        expected=lambda x, *rest: pooled(x, PoolSpec("max", *rest)),
    ),
]
