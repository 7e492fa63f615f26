"""Lesson 4: averages and adaptive bins."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lesson_lib import PoolSpec, pool2d, trace
from lesson_lib.core.geometry import Axis
from lesson_lib.exercises.exercise import Case, Function, Mistake
from lesson_lib.exercises.guessing.question import Choice, Number, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import fillings, planes
from lesson_lib.phrases import listed


def positive_in_16() -> int:
    noise = np.random.default_rng(0).normal(size=(400, 400))
    return round(16 * (pool2d(noise, PoolSpec("max", 2)) > 0).mean())


def order_matters(mode: str) -> bool:
    x = np.random.default_rng(0).normal(size=(20, 20))
    spec = PoolSpec(mode, 2)
    return not np.allclose(pool2d(np.maximum(x, 0), spec), np.maximum(pool2d(x, spec), 0))


def bin_widths() -> list[int]:
    bins = trace(np.zeros((1, 5)), PoolSpec("avg", output_size=(1, 3))).windows
    return [len(window.taps) for window in bins]


QUESTIONS = [
    Number(
        "pooled_noise",
        ask="Half of the cells in this noise are positive, and half are negative. You use max "
        "pooling with 2×2 windows. Look at 16 outputs. About how many of them are positive?",
        answer=positive_in_16,
        slips=[
            Slip(8, "That is the answer for average pooling. A max needs only one positive cell.")
        ],
        too_low="A maximum is negative only if all four cells are negative. How likely is that?",
        too_high="Sometimes all four cells of a window are negative.",
        explanation="An output is negative only if all four cells are negative. The probability of "
        "that is ½ × ½ × ½ × ½ = 1/16. So about 15 of 16 are positive. **Max pooling turns noise "
        "into mostly positive numbers.** Average pooling brings the noise closer to 0.",
    ),
    Choice(
        "relu_first_or_last",
        ask="A ReLU replaces negative numbers with 0. You can apply it before or after pooling. "
        "For which kind of pooling can the order change the result?",
        answer=lambda: [order_matters("max"), order_matters("avg")],
        options=[
            Option("Only for average", [False, True]),
            Option(
                "Only for max pooling", [True, False], "After a ReLU, the winner is still largest."
            ),
            Option("For both kinds", [True, True], "For max, try both orders with −6 and 2."),
            Option("For neither kind", [False, False], "Try both orders with −6 and 2."),
        ],
        explanation="**Max gives the same result in both orders.** If the winner is positive, both "
        "orders give the winner. If it is not, both give 0.\n\n**The average can differ.** With "
        "the ReLU first, negative numbers become 0 before we take the average. So the average can "
        "be larger.",
    ),
    Choice(
        "three_bins",
        ask="Adaptive pooling turns a row of 5 cells into 3 outputs. How many cells are in each "
        "of the three bins?",
        answer=bin_widths,
        options=[
            Option("2, 3 and 2", [2, 3, 2]),
            Option("2, 2 and 1", [2, 2, 1], "That is size 2 and stride 2, in ceil mode."),
            Option(
                "3, 3 and 3", [3, 3, 3], "That is size 3 and stride 1. Bins can differ in size."
            ),
            Option(
                "2, 1 and 2", [2, 1, 2], "The middle part also covers a piece of each neighbour."
            ),
        ],
        explanation="Each part is 5/3 cells long. The bins take cells 0 to 1, cells 1 to 3, and "
        "cells 3 to 4: that is 2, 3 and 2 cells. **The windows of adaptive pooling can have "
        "different sizes, and they can overlap.**",
    ),
]


def border_average(x: np.ndarray, divisor: str) -> np.ndarray:
    y = np.empty(x.shape)
    for i, j in np.ndindex(x.shape):
        real = x[max(i - 1, 0) : i + 2, max(j - 1, 0) : j + 2]
        y[i, j] = real.sum() / (real.size if divisor == "real" else 9)
    return y


def average(x: np.ndarray, divisor: str | int) -> np.ndarray:
    return pooled(x, PoolSpec("avg", 3, 1, 1, divisor=divisor))


def with_repeated_edge(x: np.ndarray, divisor: str) -> np.ndarray:
    padded = np.pad(x, 1, mode="edge" if divisor == "real" else "constant")
    return pooled(padded, PoolSpec("avg", 3, 1))


def borders() -> Iterator[Case]:
    thin = [*fillings(1, 5), *fillings(6, 1)]  # no cell has a neighbour on both sides
    for x, name in product([*planes([2, 3, 6]), *thin], ("real", "padded")):
        yield {"x": x, "divisor": name}


def over_nonzeros(x: np.ndarray, divisor: str) -> np.ndarray:
    return average(x, 1) / (average(x != 0, 1) if divisor == "real" else 9)


def bin_edges(n: int, bins: int) -> list:
    edges = []
    for i in range(bins):
        start = i * n // bins
        stop = ((i + 1) * n + bins - 1) // bins  # (i + 1) * n / bins, rounded up
        edges.append((start, stop))
    return edges


def settings() -> Iterator[Case]:
    for n in [*range(2, 12), 1]:
        yield from ({"n": n, "bins": bins} for bins in range(1, n + 3))
    for n, bins in (29, 7), (30, 22), (15, 11), (25, 11), (2, 98):  # n / bins * i drifts off a cell
        yield {"n": n, "bins": bins}


def by_float_width(n: int, bins: int) -> list:
    return [(np.floor(i * (n / bins)), np.ceil((i + 1) * (n / bins))) for i in range(bins)]


def edges_of(n: int, bins: int) -> np.ndarray:
    return np.array([(cells.start, cells.stop) for cells in Axis(n, bins=bins).slices])


def exact_edges(n: int, bins: int) -> str:
    edges = listed(f"{i * n / bins:.3g}" for i in range(bins + 1))
    return f"the exact edges are at {edges}. A bin takes every cell that it covers, even partly."


EXERCISES = [
    Function(
        solution=border_average,
        explanation="Zeros add nothing to a sum, so both averages use the sum of the real cells. "
        "Only the divisor differs, and only at the edge.",
        hints=[
            "The window of output `(i, j)` is centred on `x[i, j]`. Padding adds 0 to its sum.",
            "Its real rows are `max(i - 1, 0) : i + 2`. A slice may stop after the end, but a "
            "start of -1 would mean the last row.",
            'Divide by the `.size` of that slice for `"real"`, and by 9 for `"padded"`.',
        ],
        own_work=True,
        integers="x",
        pooling=lambda x, divisor: PoolSpec("avg", 3, 1, 1, divisor=divisor),
        cases=borders,
        expected=average,
        mistakes=[
            Mistake(
                "Zeros are taken as padding",
                "A 0 in `x` is a real cell. Count cells by their position, not by their value.",
                over_nonzeros,
            ),
            Mistake(
                "The edge cells are repeated",
                "Your padding holds copies of the edge cells, so these count more than once. For "
                '`"real"`, add each real cell once, and divide by the number of real cells.',
                with_repeated_edge,
            ),
        ],
    ),
    Function(
        solution=bin_edges,
        explanation="Each part is `n / bins` cells long. We round its start down and its stop up. "
        "So no bin is empty, and bins can differ in size and share a cell.",
        hints=[
            "Before rounding, bin `i` goes from `i * n / bins` to `(i + 1) * n / bins`.",
            "Round the start down and the stop up. `math.ceil` rounds up.",
        ],
        parts=("start", "stop"),
        cases=settings,
        expected=edges_of,
        working=exact_edges,
        mistakes=[
            Mistake(
                "One size for every bin",
                "The bins can differ in size. For each bin, multiply first and divide last.",
                lambda n, bins: [(i * (n // bins), (i + 1) * (n // bins)) for i in range(bins)],
            ),
            Mistake(
                "A float that is not quite whole",
                "`n / bins` has a rounding error, so a multiple of it can be slightly above or "
                "below a whole number. Multiply first, and divide last.",
                by_float_width,
            ),
            Mistake(
                "An off-by-one stop",
                "As in a slice, the stop is the index after the last cell of the bin.",
                lambda n, bins: edges_of(n, bins) - [0, 1],
            ),
        ],
    ),
]
