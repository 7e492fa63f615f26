"""Lesson 17: softmax pooling, and a mean over tokens."""

from collections.abc import Callable, Iterator

import numpy as np

from lesson_lib import PoolSpec, pool2d
from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import agree
from lesson_lib.exercises.exercise import Case, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Number, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import fillings, planes
from lesson_lib.experiments.network import softmax
from lesson_lib.phrases import fraction, listed

BEFORE = np.array([[0, 0], [0, 4]])
AFTER = np.array([[1, 0], [0, 4]])


def nearest_filter() -> Array:
    """The least-squares weights, to the nearest twentieth."""
    windows = np.random.default_rng(0).normal(size=(20_000, 2, 2))
    inputs = np.c_[windows.reshape(-1, 4), np.ones(len(windows))]
    fit, *_ = np.linalg.lstsq(inputs, pool2d(windows, PoolSpec("max", 2)).ravel())
    return np.round(20 * fit[:4]) / 20


def layers_of_pairs(cells: int) -> int:
    row = np.zeros((1, cells))
    layers = 0
    while row.size > 1:
        row = pool2d(row, PoolSpec("max", (1, 2), ceil_mode=True))
        layers += 1
    return layers


def softmax_pooled(window: Array) -> float:
    return (softmax(window.reshape(1, -1)) @ window.ravel()).item()


QUESTIONS = [
    Choice(
        "nearest_filter",
        ask="The input is Gaussian noise, so each cell of a 2×2 window wins equally often. Which "
        "filter, with a bias, is closest to max pooling? Think: if all four cells increase by 1, "
        "how much does the max increase?",
        answer=nearest_filter,
        options=[
            Option("¼ on every cell", [0.25] * 4),
            Option(
                "1 on one cell, and 0 on the others",
                [1, 0, 0, 0],
                "A max chooses its cell again in each window. The weights of a filter are fixed.",
            ),
            Option(
                "1 on every cell",
                [1] * 4,
                "If all four cells increase by 1, the max increases by 1, but this sum by 4.",
            ),
            Option(
                "0 on every cell",
                [0] * 4,
                "Then the output is always the bias. But the max increases when the cells do.",
            ),
        ],
        explanation="The four weights must be equal, and they must add up to 1. So the best "
        "filter is average pooling. The bias is added because a max is larger than an average.",
    ),
    Number(
        "duel_rounds",
        ask="One ReLU layer can compare many pairs of numbers at the same time. It keeps the "
        "larger number of each pair. How many layers do you need for the max of a 3×3 window?",
        answer=lambda: layers_of_pairs(9),
        unit="layers",
        slips=[
            Slip(8, "You need 8 comparisons, but one layer can make several of them."),
            Slip(2, "Two layers would be enough if each comparison took three numbers, not two."),
            Slip(3, "Three layers are enough for 8 numbers, but this window has 9."),
        ],
        explanation="Each layer halves the count of numbers, rounded up: 9, 5, 3, 2, 1. One max "
        "pooling layer gives the same result with no weights.",
    ),
    Choice(
        "softmax_nudge",
        ask="One cell of this window increases from 0 to 1. What happens to the output of softmax "
        "pooling, with β = 1? Use e⁰ = 1, e¹ ≈ 3 and e⁴ ≈ 55.",
        given={"before": BEFORE, "after": AFTER},
        answer=lambda: np.sign(softmax_pooled(AFTER) - softmax_pooled(BEFORE)),
        options=[
            Option("It decreases", -1),
            Option("It increases", 1, "An average would increase. Here, the weights change too."),
            Option("It stays the same", 0, "A max would not change. Here, all cells have weights."),
        ],
        explanation="Before, y ≈ 4 × 55 / 58. After, y ≈ (1 × 3 + 4 × 55) / 60. The small cell "
        "gets more weight, so the 4 gets less. A larger input can therefore give a smaller output. "
        "That never happens with max or average pooling.",
        evidence=lambda: {"y before": softmax_pooled(BEFORE), "y after": softmax_pooled(AFTER)},
    ),
]


def softmax_pool(x: np.ndarray, beta: float) -> np.ndarray:
    windows = np.stack([x[::2, ::2], x[::2, 1::2], x[1::2, ::2], x[1::2, 1::2]])
    scores = beta * windows
    powers = np.exp(scores - scores.max(axis=0))
    return (powers * windows).sum(axis=0) / powers.sum(axis=0)


def planes_and_betas() -> Iterator[Case]:
    for x in planes([2, 4]):
        yield from ({"x": x, "beta": beta} for beta in (1, 0, 0.5, -2))


def by_window(x: np.ndarray, beta: float) -> np.ndarray:
    windows = x.reshape(len(x) // 2, 2, -1, 2).swapaxes(1, 2).reshape(len(x) // 2, -1, 4)
    totals = np.logaddexp.reduce(beta * windows, axis=-1, keepdims=True)
    return (np.exp(beta * windows - totals) * windows).sum(axis=-1)


LARGE_SCORES = Mistake(
    "Large scores give a wrong result",
    "First subtract the highest score of each window. Without that, `np.exp` overflows above 709, "
    "and a limit on the scores makes different scores equal.",
)
NEGATIVE_BETA = Mistake(
    "A large negative beta gives a wrong result",
    "The lowest cell then has the highest score. Multiply by `beta` before you subtract the max.",
)
LOW_WINDOW = Mistake(
    "A window of low scores gives a wrong result",
    "`np.exp` gives 0 for all its cells, so you divide 0 by 0. Subtract that window's own max.",
)
EXTREMES = [
    (LARGE_SCORES, [[1.0, 2], [3, 4]], 1000),
    (NEGATIVE_BETA, [[1.0, 2], [3, 4]], -1000),
    (LOW_WINDOW, [[1.0, 2, -7, -8], [3, 4, -5, -6]], 1000),
    (LARGE_SCORES, [[900.0, 901], [-900, 902]], 1),
]


def try_extremes(answer: Callable[[np.ndarray, float], np.ndarray]) -> str:
    for mistake, x, beta in EXTREMES:
        with np.errstate(all="ignore"):
            expected = by_window(np.array(x), beta)
            y = answer(np.array(x), beta)
        if not agree(expected, y):
            raise Wrong(mistake, {"x": x, "beta": beta, "expected": expected, "your code gave": y})
    return "It is also correct for scores above 1,000."


def masked_mean(tokens: np.ndarray, mask: np.ndarray) -> np.ndarray:
    sums = (tokens * mask[:, :, None]).sum(axis=1)
    return sums / mask.sum(axis=1, keepdims=True)


def padded_batches() -> Iterator[Case]:
    masks = (
        [[1, 1, 0]],
        [[0, 1, 1]],
        [[1, 0], [1, 1]],
        [[1, 1, 1], [1, 0, 0]],
        [[1, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]],
    )
    for mask in map(np.array, masks):
        for channels in 1, 2, 3:
            yield from ({"tokens": x, "mask": mask} for x in fillings(*mask.shape, channels))


def real_tokens(tokens: np.ndarray, mask: np.ndarray, reduce: Callable = np.mean) -> np.ndarray:
    return np.array([reduce(x[real == 1], axis=0) for x, real in zip(tokens, mask, strict=True)])


def first_window(x: np.ndarray, beta: float) -> str:
    cells = x[:2, :2].ravel()
    weights = listed(f"{weight:.3f}" for weight in softmax(beta * cells[None])[0])
    return f"`y[0, 0]` is the mean of {listed(map(fraction, cells))}, weighted by {weights}."


EXERCISES = [
    Function(
        solution=softmax_pool,
        explanation="After the subtraction, the highest score of each window is 0. So the largest "
        "result of `np.exp` is exactly 1. The sum cannot overflow, and it cannot be 0.",
        hints=[
            "The scores of one window are `beta * window`. The weights are `np.exp(scores)`, "
            "divided by their sum. Multiply each cell by its weight, and add the results.",
            "Before `np.exp`, subtract that window's highest score. With a negative `beta`, the "
            "highest score belongs to the lowest cell.",
        ],
        cases=planes_and_betas,
        expected=by_window,
        working=first_window,
        integers="x",
        last_check=try_extremes,
        mistakes=[
            LARGE_SCORES,
            NEGATIVE_BETA,
            LOW_WINDOW,
            Mistake(
                "The scores are averaged",
                "Use the scores only for the weights. Then multiply the weights by the cells.",
                lambda x, beta: beta * softmax_pool(x, beta),
            ),
            Mistake(
                "The shifted scores are averaged",
                "You multiply the weights by the scores, after subtracting the highest. Use the "
                "scores only for the weights. Then multiply the weights by the cells of `x`.",
                lambda x, beta: beta * softmax_pool(x, beta) - pooled(beta * x, PoolSpec("max", 2)),
            ),
        ],
    ),
    Function(
        solution=masked_mean,
        explanation="The mask is used twice. Multiplying by it removes the padding from the sum. "
        "Its own sum is the divisor of each sentence.",
        hints=[
            "`mask[:, :, None]` has three axes, like `tokens`. Multiply them, and sum over axis 1.",
            "Divide each sentence by its own count, `mask.sum(axis=1, keepdims=True)`.",
        ],
        cases=padded_batches,
        expected=real_tokens,
        axes={"tokens": ("sentence", "token", "channel"), "result": ("sentence", "channel")},
        integers="tokens",
        mistakes=[
            Mistake(
                "The mask is ignored",
                "The padding contains numbers too. They must not be in the mean.",
                lambda tokens, mask: tokens.mean(axis=1),
            ),
            Mistake(
                "The wrong divisor",
                "You divide by the padded length, so more padding gives a smaller vector. Divide "
                "by the number of real tokens.",
                lambda tokens, mask: real_tokens(tokens, mask, np.sum) / mask.shape[1],
            ),
            Mistake(
                "The padding is in the sum",
                "The divisor is right. Multiply the tokens by the mask before you add them.",
                lambda tokens, mask: tokens.sum(axis=1) / mask.sum(axis=1, keepdims=True),
            ),
            Mistake(
                "One count for the whole batch",
                "Each sentence has its own number of real tokens. Sum the mask over axis 1 only.",
                lambda tokens, mask: real_tokens(tokens, mask, np.sum) / mask.sum(),
            ),
            Mistake(
                "The padding is assumed to be at the end",
                "It can also be at the start. Use the mask itself, and not only its sum.",
                lambda tokens, mask: real_tokens(tokens, np.sort(mask)[:, ::-1]),
            ),
        ],
    ),
]
