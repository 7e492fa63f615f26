"""Lesson 6: windows that overlap, and cells that tie."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lesson_lib import PoolSpec, load_image, pool2d, trace
from lesson_lib.core.gradcheck import check_gradient
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Number, Option, Slip
from lesson_lib.exercises.imitations import routed
from lesson_lib.exercises.inputs import gradient, planes_for_max, read_planes
from lesson_lib.formulations.dispatch import DispatchPool

PEAK = [[1, 2, 1], [3, 9, 2], [0, 1, 4]]
DY = [[3, 7], [-1, 2]]
NEGATIVE = np.array([[-3, -1], [-2, -5]])


def ties_are_common() -> list[bool]:
    common = []
    for x in load_image("camera"), np.random.default_rng(0).random((100, 100)):
        maxima = pool2d(x, PoolSpec("max", 2)).repeat(2, axis=0).repeat(2, axis=1)
        tied = pool2d(x == maxima, PoolSpec("avg", 2, divisor=1)) > 1
        common.append(tied.mean() > 0.1)
    return common


def gradient_before_relu(ties: str) -> np.ndarray:
    dx = trace(np.maximum(NEGATIVE, 0), PoolSpec("max", 2, ties=ties), [[8]]).dx
    return np.where(NEGATIVE > 0, dx, 0).ravel()


QUESTIONS = [
    Number(
        "a_peak_in_four_windows",
        ask="With 2×2 windows and stride 1, the 9 wins all four windows. What is its gradient?",
        given={"x": PEAK, "dy": DY},
        answer=lambda: trace(PEAK, PoolSpec("max", 2, 1), DY).dx[1, 1],
        slips=[
            Slip(2, "That is only the last window. If the 9 changes, all four outputs change."),
            Slip(3, "That is only the first window. If the 9 changes, all four outputs change."),
            Slip(7, "The forward pass takes a maximum, but the backward pass does not."),
            Slip(11 / 4, "Do not divide. Each output changes as much as the 9 does."),
            Slip(13, "The −1 is negative: when that output increases, the loss decreases."),
        ],
        explanation="**Add the gradients:** 3 + 7 − 1 + 2 = {answer}. If the 9 increases, all "
        "four outputs increase. Each output has its own effect on the loss.",
    ),
    Choice(
        "ties_in_a_photo",
        ask="The pixels of a photo are whole numbers from 0 to 255. In a grid of noise, each cell "
        "is a random number such as 0.348172. In which input are ties common?",
        answer=ties_are_common,
        options=[
            Option("Only in the photo", [True, False]),
            Option("Only in the noise", [False, True], "Two random numbers are rarely equal."),
            Option("In both inputs", [True, True], "Noise has very many possible values."),
            Option("In neither input", [False, False], "In a blue sky, many pixels are equal."),
        ],
        explanation="**Ties are common in photos.** There are only 256 possible values, and "
        "neighbouring pixels are similar. In noise, ties are very rare.",
    ),
    Choice(
        "ties_after_relu",
        ask="These four numbers go through a ReLU, and then through 2×2 max pooling. dy is 8. "
        "After the backward pass of both layers, what are their gradients?",
        given={"before the ReLU": NEGATIVE},
        answer=lambda: [gradient_before_relu("first"), gradient_before_relu("split")],
        options=[
            Option("0, 0, 0, 0 with both `first` and `split`", [[0] * 4] * 2),
            Option(
                "8, 0, 0, 0 with `first`, and 2, 2, 2, 2 with `split`",
                [[8, 0, 0, 0], [2, 2, 2, 2]],
                "That is the dx of the pooling. It must still pass through the ReLU.",
            ),
            Option(
                "0, 8, 0, 0 with both `first` and `split`",
                [[0, 8, 0, 0]] * 2,
                "The −1 is the largest, but the pooling receives four zeros from the ReLU.",
            ),
        ],
        explanation="The ReLU gives four zeros, which is a tie. The two rules divide the 8 "
        "differently. But all four inputs were negative, so **the ReLU gives each of them the "
        "gradient 0.**",
    ),
]


max_spec = partial(PoolSpec, "max")


def faulty_backward(x: np.ndarray, dy: np.ndarray, size: int, stride: int) -> np.ndarray:
    dx = np.zeros(x.shape)
    for i, j in np.ndindex(dy.shape):
        top = i * stride
        left = j * stride
        window = x[top : top + size, left : left + size]
        row, col = divmod(window.argmax(), size)
        dx[top + row, left + col] = dy[i, j]
    return dx


def overlapping_backward(x: np.ndarray, dy: np.ndarray, size: int, stride: int) -> np.ndarray:
    dx = np.zeros(x.shape)
    for i, j in np.ndindex(dy.shape):
        top = i * stride
        left = j * stride
        window = x[top : top + size, left : left + size]
        row, col = divmod(window.argmax(), size)
        dx[top + row, left + col] += dy[i, j]  # a cell can win several windows
    return dx


def overlaps() -> Iterator[Case]:
    for size, stride, sides in ((2, 1, [2, 3, 4]), (3, 2, [3, 5, 6]), (2, 3, [2, 5]), (3, 1, [5])):
        for x in planes_for_max(sides):
            dy = gradient(x.shape, max_spec(size, stride))
            yield {"x": x, "dy": dy, "size": size, "stride": stride}


def fail_gradient_check() -> np.ndarray:
    return np.array([[7, 7], [1, 2]])


NO_KINK = Mistake(
    "The gradient check passes",
    "Every window has one winner, and a very small change does not replace it. For a tie, two "
    "equal cells must be in the same window, and be its maximum.",
)


def judge_kink(answer: object) -> dict[str, object]:
    x = read_planes(answer)
    spec = max_spec(2)
    result = check_gradient(DispatchPool(spec, "numpy"), x, np.ones(spec.output_shape(x.shape)))
    shown: dict[str, object] = {
        "x": x,
        "dx by backward": result.analytic,
        "dx by measuring": result.numerical.round(4),
    }
    if result.passed:
        raise Wrong(NO_KINK, shown)
    return shown


EXERCISES = [
    Function(
        solution=overlapping_backward,
        faulty=faulty_backward,
        explanation="A cell that wins several windows affects several outputs, and we add those "
        "effects (the chain rule). Without overlap, `=` and `+=` give the same result. So a test "
        "with size 2 and stride 2 cannot find this bug.",
        hints=[
            "In the failing input, how many windows does the marked cell win?",
            "Follow that cell of `dx` through the loop. What happens to its first gradient?",
        ],
        own_work=True,
        integers="x",
        pooling=lambda x, dy, size, stride: max_spec(size, stride),
        cases=overlaps,
        expected=lambda x, dy, size, stride: routed(x, dy, max_spec(size, stride)),
    ),
    Example(
        solution=fail_gradient_check,
        explanation="If one 7 increases, the maximum increases. If it decreases, the other 7 "
        "wins. The check averages these slopes, 1 and 0, and gets 0.5. The backward pass gives 1 "
        "and 0. Neither is wrong, because the maximum has no slope at a tie.",
        hints=[
            "The check increases and decreases each cell. When do the two slopes differ?",
            "Find a window in which a very small change gives a different winner.",
        ],
        judge=judge_kink,
        mistakes=[NO_KINK],
    ),
]
