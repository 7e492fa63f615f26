"""Lesson 12: the same pooling in different systems."""

from collections.abc import Iterator

import numpy as np

from lesson_lib import pool2d, trace
from lesson_lib.conventions import from_framework
from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import agree
from lesson_lib.exercises.exercise import Case, Example, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Grid, Number, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import fillings, wrong_form

ROW = np.array([[1, 2, 3, 4]])
TIED = np.array([[0, 7], [7, 7]])


def ported_row() -> Array:
    call = {"kernel_size": (1, 3), "stride": 2, "padding": (0, 1)}
    return pool2d(ROW, from_framework("pytorch", "MaxPool2d", **call))


def averages_differ() -> Array:
    keras = from_framework("keras", "AveragePooling2D", pool_size=3, strides=1, padding="same")
    pytorch = from_framework("pytorch", "AvgPool2d", kernel_size=3, stride=1, padding=1)
    return ~np.isclose(pool2d(np.ones((7, 7)), keras), pool2d(np.ones((7, 7)), pytorch))


QUESTIONS = [
    Grid(
        "ported_padding",
        ask="With window size 3, stride 2 and `same`, Keras's max pooling of this row gives 3, 4. "
        "What does PyTorch give with `padding=1`?",
        given={"x": ROW},
        answer=ported_row,
        slips=[
            Slip([3, 4], "That is Keras's result. Where does PyTorch's first window start?"),
            Slip([1, 4], "The first window holds one cell of padding and two real cells."),
            Slip([2, 3], "The second window starts at the 2, and holds three cells."),
        ],
        explanation="PyTorch's first window holds the padding, the 1 and the 2. Keras pads only "
        "after this row, so its first window holds 1, 2 and 3. **Every window moves by one cell.**",
    ),
    Number(
        "ported_average",
        ask="A 7×7 feature map of positive numbers is averaged with 3×3 windows, stride 1 and "
        "padding 1. In how many of the 49 outputs do Keras and PyTorch differ?",
        answer=lambda: averages_differ().sum(),
        unit="outputs",
        slips=[
            Slip(0, "Their sums are equal, but their divisors are not."),
            Slip(4, "A window on an edge also includes padding, not only a corner window."),
            Slip(28, "Four sides of 7 cells count each corner twice."),
            Slip(49, "For a window without padding, both divide by 9."),
        ],
        too_low="Every window that holds any padding has two different divisors.",
        too_high="Only a window that holds some padding has two different divisors.",
        explanation="The interior is equal, and all the border cells differ. In a large image they "
        "are a small part of y, so a test of the mean error may pass. In this small feature map "
        "they are about half of the cells.",
        evidence=lambda: {"1 where they differ": averages_differ().astype(int)},
    ),
    Grid(
        "ported_ties",
        ask="For this x, `MaxPooling2D` and `GlobalMaxPooling2D` both give 7. With a dy of 1, what "
        "is dx for `GlobalMaxPooling2D`, which splits ties?",
        given={"x": TIED},
        label="dx",
        answer=lambda: trace(TIED, from_framework("keras", "GlobalMaxPooling2D")).dx,
        slips=[
            Slip([0, 1, 0, 0], "That is the result of `MaxPooling2D`, where the first 7 gets all."),
            Slip([0, 1, 1, 1], "The sum of dx must equal dy, which is 1."),
            Slip([0.25] * 4, "That is the gradient of an average. The 0 is not a maximum."),
        ],
        explanation="Each 7 gets a third. Global pooling uses TensorFlow's general `max` "
        "operation, which splits ties. `MaxPooling2D` has its own code, which does not.",
    ),
]


KERAS = from_framework("keras", "AveragePooling2D", pool_size=3, strides=2, padding="same")
IMAGE = np.arange(1.0, 31).reshape(6, 5)
SYSTEMS = {
    "pytorch": from_framework("pytorch", "AvgPool2d", kernel_size=3, padding=1),
    "keras": from_framework("keras", "AveragePooling2D", pool_size=3, padding="same"),
    "onnx": from_framework("onnx", "AveragePool", kernel_shape=[3, 3], pads=[1, 1, 1, 1]),
    "flax": from_framework("flax", "avg_pool", window_shape=(3, 3), padding="SAME"),
}


def keras_to_pytorch() -> dict:
    return {
        "kernel_size": 3,
        "stride": 2,
        "padding": (0, 1),
        "ceil_mode": True,
        "count_include_pad": False,
    }


REFUSED = Mistake(
    "PyTorch would refuse this",
    "Use only the arguments of `AvgPool2d`, whose `padding` is a number or a pair.",
)
OTHER_SHAPE = Mistake(
    "The shapes differ",
    "Compute what `same` adds before and after each axis. `padding=(rows, columns)` adds to both "
    "ends, and only `ceil_mode=True` lets a last window pass the far end.",
)
OTHER_WINDOWS = Mistake(
    "The same shape from different windows",
    "Compute what `same` adds before each axis. That differs for 6 rows and for 5 columns.",
)
OTHER_DIVISOR = Mistake("The wrong divisor", "The windows are right. Keras counts only real cells.")


def judge_port(arguments: object) -> dict[str, np.ndarray]:
    if not isinstance(arguments, dict):
        raise wrong_form('a dict of arguments, such as `{"kernel_size": 3}`', arguments)
    try:
        ported = trace(IMAGE, from_framework("pytorch", "AvgPool2d", **arguments))
    except (TypeError, ValueError) as error:
        raise Wrong(REFUSED) from error
    original = trace(IMAGE, KERAS)
    shown = {"x": IMAGE, "Keras": original.y, "your PyTorch": ported.y}
    if ported.y.shape != original.y.shape:
        raise Wrong(OTHER_SHAPE, shown)
    if not agree(original.jacobian > 0, ported.jacobian > 0):
        raise Wrong(OTHER_WINDOWS, shown)
    if not agree(original.jacobian, ported.jacobian):
        raise Wrong(OTHER_DIVISOR, shown)
    return shown


def name_the_system(x: np.ndarray, y: np.ndarray) -> str:
    counts_padding = not np.isclose(y[0, 0], x[:2, :2].mean())
    if y.shape == x.shape:  # the stride was 1
        return "flax" if counts_padding else "onnx"
    return "pytorch" if counts_padding else "keras"


def outputs() -> Iterator[Case]:
    # On sides of 4 and 7, `same` pads by one cell at stride 3 as well as at stride 1.
    for shape in (4, 4), (4, 7), (7, 4), (7, 7), (10, 13):
        ramp = np.arange(1.0, np.prod(shape) + 1).reshape(shape)
        for x in np.full(shape, 9.0), ramp, ramp[::-1] / 10, next(fillings(*shape)) ** 2:
            yield from ({"x": x, "y": pooled(x, spec)} for spec in SYSTEMS.values())


def system_of(x: np.ndarray, y: np.ndarray) -> str:
    return next(name for name, spec in SYSTEMS.items() if agree(pooled(x, spec), y))


def clues(x: np.ndarray, y: np.ndarray) -> str:
    stride = 1 if y.shape == x.shape else 3
    total = x[:2, :2].sum()
    first = f"the sum of the 4 real cells in its window, divided by {total / y[0, 0]:.0f}"
    return f"the shapes show a stride of {stride}, and `y[0, 0]` is {first}."


EXERCISES = [
    Example(
        solution=keras_to_pytorch,
        explanation="`same` pads the 5 columns by (1, 1), which PyTorch can do, and the 6 rows by "
        "(0, 1), which it cannot. Ceil mode lets the last window go past the bottom edge instead. "
        "This port is correct only for an even height and an odd width.",
        hints=[
            "Compute the padding of `same` for 6 rows, and for 5 columns. PyTorch's `padding` can "
            "be a pair: (rows, columns).",
            "PyTorch pads both ends equally. Which argument adds a window only at the end?",
            "By default, PyTorch counts the padding in an average.",
        ],
        judge=judge_port,
        mistakes=[REFUSED, OTHER_SHAPE, OTHER_WINDOWS, OTHER_DIVISOR],
    ),
    Function(
        solution=name_the_system,
        explanation="The four systems differ in two defaults. The shape of `y` shows the stride. A "
        "corner of `y` shows the divisor, because only 4 of its window's 9 cells are real.",
        hints=[
            "Two of the systems default to a stride of 1, and two to the window's size.",
            "The first window holds the four cells `x[:2, :2]`. Was their sum divided by 4 or 9?",
            "PyTorch and Keras have a stride of 3 here. PyTorch and Flax count the padding.",
        ],
        integers="x",
        cases=outputs,
        expected=system_of,
        working=clues,
    ),
]
