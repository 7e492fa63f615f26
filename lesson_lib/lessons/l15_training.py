"""Lesson 15: a backward pass to train with, and a task that pooling makes impossible."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lesson_lib import PoolSpec
from lesson_lib.diagnosis.reference import hard_maxima
from lesson_lib.diagnosis.runs import agree
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Option
from lesson_lib.exercises.imitations import pooled, routed
from lesson_lib.exercises.inputs import fillings, gradient, read_planes
from lesson_lib.experiments.digits import Question, which_digit
from lesson_lib.experiments.training import compare, final_accuracies

CLEAR_DIFFERENCE = 0.07  # more than the seeds usually differ by
GLOBAL_MAX = PoolSpec("max", output_size=1)
NO_POOLING = PoolSpec("max", 1)


def winner(question: Question, **pools: PoolSpec) -> str:
    finals = final_accuracies(compare(pools, question, seeds=[0]))
    second, first = sorted(finals, key=lambda name: finals[name].item())
    return first if finals[first] - finals[second] > CLEAR_DIFFERENCE else "neither"


def max_against_stride(question: Question, size: int) -> str:
    return winner(question, max=PoolSpec("max", size), stride=PoolSpec("max", 1, stride=size))


QUESTIONS = [
    Choice(
        "best_at_digits",
        ask="A digit can be at 81 positions, but we train with each handwritten sample at only "
        "two. Global max ignores the position. With no pooling, the network has separate weights "
        "for each position. Which network is more accurate on the test set?",
        answer=lambda: winner(which_digit, global_max=GLOBAL_MAX, no_pooling=NO_POOLING),
        options=[
            Option("Global max", "global_max"),
            Option(
                "No pooling",
                "no_pooling",
                "It is better on the training set. But it must learn each digit at each position.",
            ),
            Option(
                "They are about equal",
                "neither",
                "Only global max can use what it learned at one position at all the others.",
            ),
        ],
        explanation="The label does not depend on the position. Global max already ignores the "
        "position, so its network does not have to learn that. Below, we repeat this experiment.",
    ),
    Choice(
        "stride_of_two",
        ask="The lines of a digit are only one or two pixels wide. 2×2 max pooling uses the "
        "filters' results at every position. A convolution with stride 2 skips three of every "
        "four positions. Which network is more accurate on the test set?",
        answer=lambda: max_against_stride(which_digit, 2),
        options=[
            Option("The one with max pooling", "max"),
            Option(
                "The one with the stride",
                "stride",
                "It has no extra parameters here, and it misses a feature at a skipped position.",
            ),
            Option(
                "They are about equal",
                "neither",
                "In deep networks they often are. Here, a thin line can be at a skipped position.",
            ),
        ],
        explanation="After a shift of one pixel, the strided filters read different patterns. So "
        "their network must learn four versions of each digit: for even and odd rows and columns.",
    ),
    Choice(
        "odd_column",
        ask="The new task is to say whether the digit starts in an odd column. So a shift of one "
        "column must change the answer. Which is more accurate: 4×4 max pooling, or a stride of 4?",
        answer=lambda: max_against_stride(lambda digit, row, column: column % 2, 4),
        options=[
            Option("The stride", "stride"),
            Option(
                "Max pooling",
                "max",
                "It reads more cells. But after a shift of one pixel, many outputs are the same.",
            ),
            Option(
                "They are about equal",
                "neither",
                "They were equal on the last task. Here, an approximate position does not help.",
            ),
        ],
        explanation="A shift of one pixel changes the output of the stride a lot. That was bad for "
        "classification, but this task needs it.",
    ),
]


max_spec = partial(PoolSpec, "max")


def batch_backward(x: np.ndarray, dy: np.ndarray, size: int) -> np.ndarray:
    blocks = x.reshape(*dy.shape[:3], size, dy.shape[3], size).swapaxes(3, 4)
    windows = blocks.reshape(*dy.shape, size * size)
    won = np.arange(size * size) == windows.argmax(axis=-1, keepdims=True)
    d_windows = won * dy[..., None]
    return d_windows.reshape(blocks.shape).swapaxes(3, 4).reshape(x.shape)


def batches() -> Iterator[Case]:
    outputs = (1, 1, 1, 1), (1, 1, 1, 2), (1, 1, 2, 1), (1, 2, 1, 1), (2, 1, 2, 2), (2, 3, 2, 3)
    for size in 2, 3, 4:
        for batch, channels, down, across in outputs[: 6 if size == 2 else 5]:
            for x in fillings(batch, channels, down * size, across * size):
                yield {"x": x, "dy": gradient(x.shape, max_spec(size)), "size": size}
    for x in hard_maxima(1, 2, 2, 4, infinite=False):
        yield {"x": x, "dy": gradient(x.shape, max_spec(2)), "size": 2}


def left_as_windows(x: np.ndarray, dy: np.ndarray, size: int) -> np.ndarray:
    blocks = routed(x, dy, max_spec(size)).reshape(*dy.shape[:3], size, dy.shape[3], size)
    return blocks.swapaxes(3, 4).reshape(x.shape)


def pooling_hurts() -> tuple:
    vertical_line = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]])
    moved_right = np.roll(vertical_line, 1, axis=1)
    return vertical_line, moved_right


MAX_TELLS = Mistake("The maxima differ", "Each window needs the same maximum in both images.")
AVERAGE_TELLS = Mistake("The averages differ", "Each window needs the same sum in both images.")
STRIDE_FAILS = Mistake(
    "The stride gives the same output for both images",
    "It keeps the top left cell of each window. At least one of these cells must differ.",
)


def judge_task(answer: object) -> dict[str, object]:
    images = read_planes(answer, count=2, even=True)
    specs = {"max": max_spec(2), "average": PoolSpec("avg", 2), "stride": max_spec(1, 2)}
    outputs = {name: pooled(images, spec) for name, spec in specs.items()}
    shown: dict[str, object] = {"the two images": images, **outputs}
    if not agree(*outputs["max"]):
        raise Wrong(MAX_TELLS, shown)
    if not agree(*outputs["average"]):
        raise Wrong(AVERAGE_TELLS, shown)
    if agree(*outputs["stride"]):
        raise Wrong(STRIDE_FAILS, shown)
    return shown


EXERCISES = [
    Function(
        solution=batch_backward,
        explanation="The windows do not overlap, so a reshape of `x` separates them. `argmax` "
        "chooses one winner in each window, even in a tie. The last line restores the shape.",
        hints=[
            "Reshape `x` to `(N, C, H // size, size, W // size, size)`, and swap axes 3 and 4. The "
            "last two axes are now one window.",
            "Join those two axes. `np.arange(size * size) == windows.argmax(-1, keepdims=True)` "
            "is true at each winner.",
            "Multiply that by `dy[..., None]`. Then reverse the join, the swap and the reshape.",
        ],
        own_work=True,
        integers="x",
        pooling=lambda x, dy, size: max_spec(size),
        cases=batches,
        expected=lambda x, dy, size: routed(x, dy, max_spec(size)),
        mistakes=[
            Mistake(
                "The axes are not swapped back",
                "Your cells are still grouped by window. Swap the axes again before you reshape.",
                left_as_windows,
            ),
        ],
    ),
    Example(
        solution=pooling_hurts,
        explanation="The line moves by one column, but stays in the same windows. After pooling, "
        "both images give the same numbers. So no later layer can distinguish them.",
        hints=[
            "Neither a maximum nor an average depends on the order of a window's cells.",
            "Draw a line. Then move it by one cell, so that it stays in the same windows.",
        ],
        judge=judge_task,
        mistakes=[MAX_TELLS, AVERAGE_TELLS, STRIDE_FAILS],
    ),
]
