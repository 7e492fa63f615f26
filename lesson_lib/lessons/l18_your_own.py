"Lesson 18: port a layer, and write a test for a port."

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from lesson_lib import PoolSpec, pool1d, pool2d
from lesson_lib.conventions import from_framework, read_layer
from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import agree
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Grid, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import planes, read_planes

SIXES = np.full(6, 6)
NEGATIVES = np.array([-3, -1, -4, -2])
CAFFE = "pooling_param { pool: AVE kernel_size: 3 stride: 2 pad: 1 }"
INPUTS = {
    "one window": np.array([[1, 5], [3, 4]]),
    "constant": np.full((4, 4), -3),
    "chequered": np.indices((4, 4)).sum(axis=0) % 2,
}


def quick_pool(x: Array) -> Array:
    height, width = x.shape
    return x.reshape(2, height // 2, 2, width // 2).max(axis=(0, 2))


def exposing_input() -> str:
    (name,) = (
        name
        for name, x in INPUTS.items()
        if not np.array_equal(quick_pool(x), pool2d(x, PoolSpec("max", 2)))
    )
    return name


QUESTIONS = [
    Grid(
        "caffe_average",
        ask="Caffe averages this row with `kernel_size: 3 stride: 2 pad: 1`. It rounds up, so "
        "there are four windows. What is y?",
        given={"x": SIXES[None]},
        answer=lambda: pool1d(SIXES, read_layer(CAFFE)),
        slips=[
            Slip([6, 6, 6, 6], "Keras and ONNX count only the real cells. Caffe counts padding."),
            Slip(
                [4, 6, 6, 2],
                "The last window covers a 6, one cell of padding, and a position beyond the "
                "padding. Caffe does not count that position.",
            ),
            Slip([4, 6, 6, 4], "The two ends differ. How many real cells are in the last window?"),
        ],
        explanation="The first window holds one cell of padding and two sixes: 12 / 3. The last "
        "holds a 6, one cell of padding, and a position that is not counted: 6 / 2.\n\n"
        "**A constant input gives two different edges.** This is `divisor='padded'`.",
    ),
    Grid(
        "darknet_maximum",
        ask="Darknet's `[maxpool]` with `size=2` and `stride=1` turns these four cells into four "
        "outputs. What are they?",
        given={"x": NEGATIVES[None]},
        answer=lambda: pool1d(NEGATIVES, read_layer("[maxpool]\nsize=2\nstride=1")),
        slips=[
            Slip([-1, -1, -2, 0], "The windows are right, but Darknet's padding never wins."),
            Slip([-3, -1, -1, -2], "That puts the padding before x. Darknet puts it after."),
            Slip([0, -1, -1, -2], "The padding goes after x, and it does not count as a zero."),
        ],
        explanation="There is one cell of padding, and it goes after x. So the last window holds "
        "only the -2.\n\n"
        "A port that pads with zeros gives 0 there. Darknet's networks often use a leaky ReLU, "
        "which keeps negative numbers, so this difference matters.",
    ),
    Choice(
        "quick_pool_test",
        ask="`quick_pool` takes each maximum over the wrong cells. Which input shows this bug?",
        answer=exposing_input,
        options=[
            Option("A 4×4 chessboard of zeros and ones", "chequered"),
            Option(
                "A 2×2 of four different numbers",
                "one window",
                "A 2×2 input has only four cells, so it cannot use the wrong ones.",
            ),
            Option(
                "A 4×4 filled with -3",
                "constant",
                "If all cells are equal, any four of them have the same maximum.",
            ),
        ],
        explanation="The axes in the reshape are in the wrong order. Each output reads one cell "
        "from each quarter of x, and not four neighbours. On the chessboard, those four cells are "
        "equal.",
        evidence=lambda: {
            "x": INPUTS["chequered"],
            "quick_pool": quick_pool(INPUTS["chequered"]),
            "max pooling": pool2d(INPUTS["chequered"], PoolSpec("max", 2)),
        },
    ),
]


def darknet_maxpool(x: np.ndarray, size: int, stride: int) -> np.ndarray:
    before = (size - 1) // 2
    padded = np.pad(x.astype(float), (before, size - 1 - before), constant_values=-np.inf)
    rows = range(0, x.shape[0], stride)
    cols = range(0, x.shape[1], stride)
    return np.array([[padded[i : i + size, j : j + size].max() for j in cols] for i in rows])


def darknet_cases() -> Iterator[Case]:
    for x, (size, stride) in product(planes([4, 5]), [(2, 1), (2, 2), (3, 2), (4, 1), (2, 3)]):
        yield {"x": x, "size": size, "stride": stride}


def in_darknet(size: int, stride: int) -> PoolSpec:
    return from_framework("darknet", "maxpool", size=size, stride=stride)


def but_with(changes: Callable[[int], dict[str, Any]]) -> Callable[..., np.ndarray]:
    """Darknet's pooling, with the changes for that size."""
    return lambda x, size, stride: pooled(x, replace(in_darknet(size, stride), **changes(size)))


def one_input_four_faults() -> np.ndarray:
    return -0.5 - np.array([[5, 4, 3, 2], [8, 7, 6, 1]])


STEM = PoolSpec("max", 3, stride=2, padding=1)
PORTS = {
    "A": lambda x: pooled(x, replace(STEM, border="zero")),
    "B": lambda x: pooled(x, replace(STEM, padding="same")),
    "C": lambda x: pooled(x, STEM)[:, : (len(x) + 1) // 2],
    "D": lambda x: np.trunc(pooled(x, STEM)),
}
ESCAPES = {
    "A": Mistake(
        "Port A passes your test",
        "A zero in the padding changes y only if it wins. What must a border window hold?",
    ),
    "B": Mistake(
        "Port B passes your test",
        "For an odd length, `same` also pads by one at each end. For an even length, its windows "
        "start one cell later. That changes y only if it changes a winner.",
    ),
    "C": Mistake(
        "Port C passes your test",
        "Its y never has more columns than rows. The correct y must be wider than it is tall.",
    ),
    "D": Mistake("Port D passes your test", "An array of integers does not change whole numbers."),
}


def judge_test_input(value: object) -> dict[str, np.ndarray]:
    x = read_planes(value)
    shown = {"x": x, "the right y": pooled(x, STEM)}
    for name, port in PORTS.items():
        if agree(port(x), shown["the right y"]):
            raise Wrong(ESCAPES[name], shown)
    return shown | {f"port {name}": port(x) for name, port in PORTS.items()}


EXERCISES = [
    Function(
        solution=darknet_maxpool,
        explanation="With `size - 1` cells of padding in total, every window that starts at a "
        "multiple of the stride fits. So y has ceil(n / stride) cells for any window size. Padding "
        "with minus infinity never wins.",
        hints=[
            "Pad first, then pool as in lesson 2. For size 4, one cell goes before and two after.",
            "`np.pad(x, (before, after), constant_values=...)` pads both axes. Which value can "
            "never win? An array of integers cannot hold it.",
            "In the padded array, windows start at `range(0, n, stride)`, where n is x's length.",
        ],
        cases=darknet_cases,
        integers="x",
        own_work=True,
        pooling=lambda x, size, stride: in_darknet(size, stride),
        expected=but_with(lambda size: {}),
        mistakes=[
            Mistake(
                "The extra cell is before x",
                "Round down for the cells before x: `(size - 1) // 2`. The rest go after it.",
                but_with(lambda size: {"padding": [(size // 2, (size - 1) // 2)] * 2}),
            ),
            Mistake(
                "No padding",
                "By default, Darknet adds `size - 1` cells to each axis.",
                but_with(lambda size: {"padding": 0}),
            ),
            Mistake(
                "Both ends are padded by half the window",
                "That is one cell too many for an even size. The total is `size - 1`.",
                but_with(lambda size: {"padding": size // 2}),
            ),
            Mistake(
                "All the padding is after x",
                "Half of it, rounded down, goes before x. For size 3, that is one cell.",
                but_with(lambda size: {"padding": [(0, size - 1)] * 2}),
            ),
            Mistake(
                "This is Keras's same padding",
                "The shapes are equal, but `same` pads only as much as this x needs. Darknet "
                "always adds `(size - 1) // 2` cells before x.",
                but_with(lambda size: {"padding": "same"}),
            ),
        ],
    ),
    Example(
        solution=one_input_four_faults,
        explanation="This array is negative, has fractions, is wider than it is tall, and has an "
        "even width. It finds more bugs than many random square arrays of positive numbers.",
        hints=[
            "Consider one bug at a time. Each needs one property of x, and x can have all four.",
            "A needs negative numbers, and D needs fractions. B and C need the right shape.",
            "Try 2 rows and 4 columns, with values that rise from left to right.",
        ],
        judge=judge_test_input,
        mistakes=list(ESCAPES.values()),
    ),
]
