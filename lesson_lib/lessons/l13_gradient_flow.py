"""Lesson 13: what a deep unit sees."""

from collections.abc import Callable, Iterator
from itertools import count, islice, product

import numpy as np

from lesson_lib import PoolSpec, trace
from lesson_lib.core.geometry import Axis
from lesson_lib.exercises.exercise import Case, Function, Mistake
from lesson_lib.exercises.guessing.question import Grid, Number, Slip
from lesson_lib.exercises.imitations import pooled, routed
from lesson_lib.experiments.stack import conv, follow_gradient, receptive_fields
from lesson_lib.phrases import listed

MAX = PoolSpec("max", 2)


def paths_to_each_pixel() -> np.ndarray:
    sum_of_three = PoolSpec("avg", (1, 3), stride=1, divisor=1)
    _, gradients = follow_gradient(np.zeros((1, 5)), [sum_of_three] * 2, unit=(0, 0))
    return gradients[0]


QUESTIONS = [
    Number(
        "small_stack",
        ask="A network has a 3×3 convolution, a 2×2 max pooling with stride 2, and a 5×5 "
        "convolution. Both convolutions have stride 1. How wide is the receptive field of a unit "
        "in the last layer?",
        answer=lambda: receptive_fields([conv(3), MAX, conv(5)], 32)[-1].size,
        unit="pixels",
        slips=[
            Slip(5, "That is the width in pooled cells. Each of them sees several pixels."),
            Slip(8, "That is for stride 1. Here, the pooling has stride 2."),
            Slip(10, "That is the width before the pooling. Also count the 3×3 convolution."),
            Slip(30, "You multiplied the sizes. But a convolution's windows share pixels."),
        ],
        too_low="Each layer adds pixels. Layers after the pooling add twice as many.",
        too_high="Neighbouring windows of a convolution share most of their pixels.",
        explanation="Count only the width, and start at the last layer. The 5×5 convolution reads "
        "5 cells. The pooling makes these 5 cells from 10 cells. The 3×3 convolution makes these "
        "10 cells from 12 pixels, because it needs one more pixel at each end.",
    ),
    Number(
        "vgg_unpooled",
        ask="At the end of block 5, the receptive field is 212 pixels wide. Now remove the five "
        "pooling layers, and keep the thirteen convolutions. How wide is it then?",
        answer=lambda: receptive_fields([conv(3)] * 13, 224)[-1].size,
        unit="pixels",
        slips=[
            Slip(39, "Neighbouring windows overlap, so each layer adds 2 pixels, not 3."),
            Slip(26, "Add 1. The receptive field starts at 1 pixel, not at 0."),
        ],
        too_low="Each convolution still makes the receptive field 2 pixels wider.",
        too_high="The total stride stays 1, so each layer adds only k − 1 pixels.",
        explanation="Each convolution adds 2 pixels: 1 + 13 × 2 = 27. Without downsampling, the "
        "network would need more than 100 such layers to see 212 pixels.",
    ),
    Grid(
        "field_centre",
        ask="Three windows of size 3, with stride 1, cover a row of 5 pixels. For each pixel, "
        "count the windows that contain it.",
        label="counts",
        answer=paths_to_each_pixel,
        slips=[Slip([1] * 5, "The three windows overlap, so some pixels are read more than once.")],
        explanation="The windows cover pixels 0 to 2, 1 to 3, and 2 to 4. So the counts are 1, 2, "
        "3, 2, 1. The centre pixel is in all three windows, so it has the largest effect on "
        "the next layer.",
    ),
]


LAYERS = (2, 2), (3, 1), (3, 2), (2, 3)
Layers = list[tuple[int, int]]  # each one's size and stride
TRAITS_OF_LAYERS: dict[tuple[str, str], Callable[[Layers], bool]] = {
    ("there is one layer", "there are several layers"): lambda layers: len(layers) == 1,
    ("there are more than two layers", "there are one or two layers"): lambda layers: (
        len(layers) > 2
    ),
    ("every stride is 1", "some stride is above 1"): lambda layers: all(
        stride == 1 for _, stride in layers
    ),
    (
        "every stride before the last layer is 1",
        "a stride before the last layer is above 1",
    ): lambda layers: all(stride == 1 for _, stride in layers[:-1]),
    ("some layer's windows overlap", "no windows overlap"): lambda layers: any(
        stride < size for size, stride in layers
    ),
    ("each stride equals its size", "some stride differs from its size"): lambda layers: all(
        stride == size for size, stride in layers
    ),
}


def ignoring_n(trait: Callable[[Layers], bool]) -> Callable[[int, Layers], bool]:
    return lambda n, layers: trait(layers)


def receptive_field(layers: list) -> int:
    field = 1
    jump = 1  # the distance in input cells between neighbouring units
    for size, stride in layers:
        field += (size - 1) * jump
        jump *= stride
    return field


def stacks() -> Iterator[Case]:
    for depth in 1, 2, 3:
        yield from ({"layers": list(layers)} for layers in product(LAYERS, repeat=depth))
    yield {"layers": [(5, 2), (1, 2), (4, 1), (2, 2)]}


def followed_back(n: int, layers: list, mode: str = "avg", outputs: int | None = 1) -> np.ndarray:
    """The gradient that a signal of n cells gets from the first few outputs of a stack."""
    if not layers:
        dy = np.zeros(n)
        dy[:outputs] = 1
        return dy
    size, stride = layers[0]
    x = np.zeros((1, n))
    spec = PoolSpec(mode, (1, size), (1, stride))
    dy = followed_back(pooled(x, spec).size, layers[1:], mode, outputs)
    return routed(x, dy[None], spec)[0]


def field_of(layers: list) -> int:
    """The shortest input that leaves the last layer one output."""

    def outputs(n: int) -> int:
        for size, stride in layers:
            n = Axis(n, size, stride).count
        return n

    return next(n for n in count(1) if outputs(n) > 0)


def first_unit_gradient(n: int, layers: list) -> np.ndarray:
    x = np.zeros((1, n))
    inputs = []
    specs = [PoolSpec("avg", (1, size), (1, stride)) for size, stride in layers]
    for spec in specs:
        inputs.append(x)
        x = trace(x, spec).y
    dy = np.zeros(x.shape)
    dy[0, 0] = 1
    for x, spec in zip(inputs[::-1], specs[::-1], strict=True):
        dy = trace(x, spec, dy).dx
    return dy[0]


def signals() -> Iterator[Case]:
    for case in [*islice(stacks(), 4), *islice(stacks(), 5, None, 5)]:
        yield from ({"n": field_of(case["layers"]) + spare} | case for spare in (2, 7, 0))


def fields_by_layer(layers: list) -> str:
    fields = listed(field_of(layers[: depth + 1]) for depth in range(len(layers)))
    return (
        f"the field after each layer is {fields}. A layer adds `size - 1` steps to the field, and "
        "the strides of the layers before it set the length of a step."
    )


def shares_by_layer(n: int, layers: list) -> str:
    return (
        f"the result has all {n} cells, and {field_of(layers)} of them get a gradient. Start from "
        "the last layer. Each unit shares its gradient equally among the cells of its window, and "
        "shares that reach the same cell add up."
    )


EXERCISES = [
    Function(
        solution=receptive_field,
        explanation="A window of `size` units adds `size - 1` times the total stride, `jump`. The "
        "stride of a layer multiplies `jump`, so it affects only later layers.",
        hints=[
            "Keep two numbers: the width of the field, and the total stride, `jump`. Both start "
            "at 1.",
            "Each layer adds `(size - 1) * jump` to the field. Then multiply `jump` by its stride.",
        ],
        traits=TRAITS_OF_LAYERS,
        cases=stacks,
        expected=field_of,
        working=fields_by_layer,
        mistakes=[
            Mistake(
                "Strides are ignored",
                "After a stride of 2, each extra unit adds twice as many input cells.",
                lambda layers: field_of([(size, 1) for size, _ in layers]),
            ),
            Mistake(
                "The stride counts too early",
                "The stride of a layer affects later layers. It does not widen its own window.",
                lambda layers: field_of(
                    [step for size, stride in layers for step in ((1, stride), (size, 1))]
                ),
            ),
        ],
    ),
    Function(
        solution=first_unit_gradient,
        imports="from lesson_lib import trace",
        explanation="The gradient covers the receptive field. With overlap, the centre gets a "
        "larger gradient. If the stride is larger than the window size, some cells get 0.",
        hints=[
            'Make the input one row, `np.zeros((1, n))`. A layer is then `PoolSpec("avg", (1, '
            "size), (1, stride))`.",
            "Go forward first, and keep each layer's input. `trace(x, spec).y` is its output.",
            "Set `dy` to 1 at the first output and 0 elsewhere. Going back, "
            "`trace(x, spec, dy).dx` is the `dy` of the layer before.",
        ],
        traits={words: ignoring_n(trait) for words, trait in TRAITS_OF_LAYERS.items()},
        cases=signals,
        expected=followed_back,
        working=shares_by_layer,
        mistakes=[
            Mistake(
                "Every output sends gradient",
                "Follow one unit only: `dy` is 1 at the first output, and 0 at the others.",
                lambda n, layers: followed_back(n, layers, outputs=None),
            ),
            Mistake(
                "Max in place of average",
                'Max sends the gradient to one cell. Use the mode `"avg"`.',
                lambda n, layers: followed_back(n, layers, "max"),
            ),
        ],
    ),
]
