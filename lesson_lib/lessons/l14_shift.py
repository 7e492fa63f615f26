"""Lesson 14: shifts and blurs, on circular signals."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

from lesson_lib import PoolSpec, load_image
from lesson_lib.diagnosis.runs import numbers
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Grid, Number, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import fillings, wrong_form
from lesson_lib.experiments.blur import circular_pool, shift_change
from lesson_lib.experiments.stack import receptive_fields

STRIPES = np.array([0, 0, 1, 1, 0, 0, 1, 1])


def average_against_max() -> float:
    """The ratio of their mean changes, to the nearest half."""
    average, maximum = (shift_change(load_image("camera"), way, 1) for way in ("average", "max"))
    return round(2 * abs(average).mean() / abs(maximum).mean()) / 2


QUESTIONS = [
    Grid(
        "shifted_stripes",
        ask="With size 2 and stride 2, max pooling turns this circular signal into 0, 1, 0, 1. "
        "Shift the signal one cell to the right. What is the output now?",
        given={"x": STRIPES},
        answer=lambda: circular_pool(np.roll(STRIPES, 1), "max"),
        slips=[
            Slip([0, 1, 0, 1], "The output changes. First write the shifted signal."),
            Slip([1, 0, 1, 0], "That is the output after a shift of two cells."),
            Slip([0, 1, 1, 1], "The signal is circular: the last 1 moves to the first cell."),
        ],
        explanation="Now every window contains a 1, so the output is 1, 1, 1, 1. The input still "
        "has stripes, but **the stripes have disappeared from the output.**",
        evidence=lambda: {"shifted x": np.roll(STRIPES, 1)},
    ),
    Number(
        "safe_shifts",
        ask="A network has five pooling layers, each with stride 2. You want its last feature map "
        "to move by exactly one cell. By how many pixels must you shift the photo?",
        answer=lambda: receptive_fields([PoolSpec("max", 2)] * 5, 224)[-1].stride,
        unit="pixels",
        slips=[
            Slip(2, "That is for one layer. Each of the five layers halves the shift."),
            Slip(10, "You added the strides. Multiply them, as in lesson 13."),
        ],
        explanation="Each layer halves the shift, so you need 2 × 2 × 2 × 2 × 2 = 32 pixels. That "
        "is the total stride. Any smaller shift can change the pattern in the last feature map.",
    ),
    Choice(
        "average_on_a_photo",
        ask="Shift a photo by one pixel, and pool it with 2×2 windows. Compared with max pooling, "
        "how much does the output of average pooling change?",
        answer=average_against_max,
        options=[
            Option("It changes about as much", 1),
            Option(
                "It changes about half as much",
                0.5,
                "An average is a blur, but it is only two cells wide. Many small details remain.",
            ),
            Option(
                "It changes very little",
                0,
                "The mean of the whole photo is the same, but half of each window is new.",
            ),
            Option(
                "It changes about twice as much",
                2,
                "More of its outputs change, but at an edge they change less than a max does.",
            ),
        ],
        explanation="They change about equally, because both subsample with stride 2.",
    ),
]


def worst_signal() -> list:
    return [0, 1, 0, 0, 0, 1, 0, 0]


SOME_STAY = Mistake(
    "Some outputs stay the same",
    "An output changes only if its window loses its only 1, or gets its first. A 1 in the first "
    "cell of a window is still in that window after the shift. Which 1s move to another window?",
)


def judge_signal(answer: object) -> dict[str, object]:
    signal = numbers(answer)
    if signal is None or signal.shape not in ((8,), (1, 8)) or not set(signal.flat) <= {0, 1}:
        raise wrong_form("a list of 8 numbers, each 0 or 1", answer)
    signal = signal.reshape(8)
    shifted = np.roll(signal, 1)
    before = slide(signal, "max")[::2]
    after = slide(shifted, "max")[::2]
    shown: dict[str, object] = {
        "signal, and shifted": [signal, shifted],
        "each pools to": [before, after],
    }
    if (before == after).any():
        raise Wrong(SOME_STAY, shown)
    return shown


def max_blur_pool(signal: np.ndarray) -> np.ndarray:
    peaks = np.maximum(signal, np.roll(signal, -1))
    blurred = (np.roll(peaks, 1) + 2 * peaks + np.roll(peaks, -1)) / 4
    return blurred[::2]


def signals() -> Iterator[Case]:
    for n in 4, 6, 8, 12, 18:
        yield from ({"signal": signal} for signal in fillings(n))


def slide(signal: np.ndarray, mode: str) -> np.ndarray:
    """Pool each cell with the next one round the circle."""
    return pooled(np.pad(signal, (0, 1), "wrap")[None], PoolSpec(mode, (1, 2), 1))[0]


def blur(signal: np.ndarray) -> np.ndarray:
    """Two averages of two make 1-2-1, and the roll centres it."""
    return np.roll(slide(slide(signal, "avg"), "avg"), 1)


def weighted(*weights: float) -> Callable[[np.ndarray], np.ndarray]:
    """A blur of a circular signal. The first weight is for each cell's left neighbour."""

    def blur(cells: np.ndarray) -> np.ndarray:
        total = np.zeros(cells.shape)
        for place, weight in enumerate(weights):
            total += weight * np.roll(cells, 1 - place)
        return total / sum(weights)

    return blur


# The ways to take each step. The right one is first, and needs no words.
PEAKS = {
    "": lambda cells: slide(cells, "max"),
    "no maximum": lambda cells: cells,
    "the larger of each cell and the one before it": lambda cells: np.roll(slide(cells, "max"), 1),
    "an average in place of the maximum": lambda cells: slide(cells, "avg"),
    "a minimum in place of the maximum": lambda cells: -slide(-cells, "max"),
    "a last cell that is not compared with the first": lambda cells: np.append(
        slide(cells, "max")[:-1], cells[-1]
    ),
    "a maximum of three cells": lambda cells: np.roll(slide(slide(cells, "max"), "max"), 1),
}
BLURS = {
    "": blur,
    "no blur": lambda cells: cells,
    "a blur with equal weights, 1, 1, 1": weighted(1, 1, 1),
    "a blur of the cell and the next alone": weighted(0, 1, 1),
    "a blur of the cell and the one before it alone": weighted(1, 1),
    "a blur that sees 0 beyond each end": lambda cells: np.convolve(cells, [1, 2, 1], "same") / 4,
    "a blur that repeats the cell at each end": lambda cells: blur(np.pad(cells, 1, "edge"))[1:-1],
}
STRIDES = {
    "": lambda cells: cells[::2],
    "cells 1, 3, 5 kept (or a blur centred on the next cell)": lambda cells: cells[1::2],
    "every cell kept": lambda cells: cells,
}


def in_steps(words: tuple[str, ...], signal: np.ndarray) -> np.ndarray:
    return STRIDES[words[2]](BLURS[words[1]](PEAKS[words[0]](signal)))


def other_steps() -> Iterator[Mistake]:
    """Every wrong way through the three steps, those with the fewest slips first."""
    for words in sorted(product(STRIDES, BLURS, PEAKS), key=lambda words: -words.count(""))[1:]:
        advice = (
            f"Your results are those of the three steps with {', and '.join(filter(None, words))}."
        )
        yield Mistake("A step differs", advice, partial(in_steps, words[::-1]))


EXERCISES = [
    Example(
        solution=worst_signal,
        explanation="Each 1 is at the end of its window, and the next window has only zeros. The "
        "shift moves the 1 into that window, so 1, 0, 1, 0 becomes 0, 1, 0, 1.",
        hints=[
            "An output changes from 1 to 0 when the only 1 leaves its window, and no 1 enters.",
            "Put a 1 in the last cell of a window, and only zeros in the next window.",
        ],
        judge=judge_signal,
        mistakes=[SOME_STAY],
    ),
    Function(
        solution=max_blur_pool,
        explanation="The max at stride 1 is equivariant, but subsampling is not. So the blur "
        "comes just before subsampling. It mixes each removed cell into its neighbours.",
        hints=[
            "`np.roll(signal, -1)` replaces each cell with its right neighbour.",
            "`np.maximum` gives the first step. For the blur, roll left and roll right.",
            "Divide the blur by 4, the sum of its weights. Then take `[::2]`.",
        ],
        own_work=True,
        integers="signal",
        cases=signals,
        expected=lambda signal: blur(slide(signal, "max"))[::2],
        mistakes=[
            Mistake(
                "The blur comes after the stride",
                "The removed cells are already lost. Blur first, and then take `[::2]`.",
                lambda signal: blur(slide(signal, "max")[::2]),
            ),
            Mistake(
                "The blur comes before the max",
                "The blur reduces the large values that the max should find. Take the max first.",
                lambda signal: slide(blur(signal), "max")[::2],
            ),
            *other_steps(),
        ],
    ),
]
