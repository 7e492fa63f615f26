"""Lesson 19: a quiz on the whole short path."""

import math

from lesson_lib import PoolSpec, pool2d, trace
from lesson_lib.exercises.guessing.question import Choice, Grid, Number, Option, Slip
from lesson_lib.experiments.stack import conv, receptive_fields

ROW = [[2, 7, 1, 4]]
DY = [[1, 10, 100]]
NEGATIVE = [[-3, -1], [-6, -2]]

QUESTIONS = [
    Choice(
        "quiz_shape",
        ask="A layer has 32 feature maps of 28×28. What is the shape after max pooling with 3×3 "
        "windows, stride 2 and no padding?",
        answer=lambda: PoolSpec("max", 3, 2).output_shape((32, 28, 28)),
        options=[
            Option("32 × 13 × 13", (32, 13, 13)),
            Option("32 × 14 × 14", (32, 14, 14), "That is for padding 1, or for 2×2 windows."),
            Option("16 × 13 × 13", (16, 13, 13), "Pooling does not change the channels."),
            Option("32 × 12 × 12", (32, 12, 12), "Add 1 for the first window."),
        ],
        explanation="⌊(28 − 3) / 2⌋ + 1 = 13, and each channel is pooled separately (lesson 2).",
    ),
    Grid(
        "quiz_padding",
        ask="Max-pool x with 2×2 windows, stride 2 and padding 1, as PyTorch does. What is y?",
        given={"x": NEGATIVE},
        answer=lambda: pool2d(NEGATIVE, PoolSpec("max", 2, 2, 1)),
        slips=[Slip([[0, 0], [0, 0]], "Max pooling pads with −∞, not with 0.")],
        explanation="Each window contains one cell of x and three cells of padding. The padding "
        "never wins, so y equals x (lesson 3).",
    ),
    Grid(
        "quiz_overlap",
        ask="Max-pool this row with windows of 2 cells and stride 1. For this dy, what is dx?",
        given={"x": ROW, "dy": DY},
        label="dx",
        answer=lambda: trace(ROW, PoolSpec("max", (1, 2), 1), DY).dx,
        slips=[Slip([[0, 10, 0, 100]], "The 7 wins two windows. Add both gradients.")],
        explanation="The 7 wins the first two windows, and gets 1 + 10. The 4 wins the last window "
        "(lesson 6).",
    ),
    Number(
        "quiz_global",
        ask="A network ends with 256 feature maps of 10×10, and then global average pooling. How "
        "many numbers are in the output?",
        answer=lambda: math.prod(PoolSpec("avg", output_size=1).output_shape((256, 10, 10))),
        slips=[
            Slip(1, "Each channel gets its own average."),
            Slip(100, "It averages over the height and the width, not over the channels."),
        ],
        explanation="There is one number for each channel, so 256, for any image size (lesson 4).",
    ),
    Number(
        "quiz_receptive_field",
        ask="A network has a 3×3 convolution, then 2×2 pooling with stride 2, then another 3×3 "
        "convolution. Both convolutions have stride 1. How wide is the receptive field of one "
        "output?",
        answer=lambda: receptive_fields([conv(3), PoolSpec("max", 2), conv(3)], 32)[-1].size,
        unit="pixels",
        slips=[Slip(6, "After the pooling, neighbouring cells are 2 pixels apart.")],
        explanation="One output reads 3 pooled cells. Before the pooling, that is 6 cells. The "
        "first convolution reads one more pixel at each end: 6 + 2 = 8 (lesson 13).",
    ),
]
