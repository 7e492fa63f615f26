"""What a figure shows of ResNet-18's two passes: a few maps from each stage, and the answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.experiments.backpropagation import Forward, Gradients
from lesson_lib.experiments.resnet import Block, Filters, Prediction

DEPTH = 3  # how many maps of each stage are kept
CLASSES_LISTED = 3
CLEAREST_MAP = 62  # of the first layer's maps, the one that shows the cat best
CLEAREST_MIDDLE_MAP = 79


class Group(NamedTuple):
    """Half of the network's blocks."""

    channels: int
    convolutions: int  # without those of the shortcuts
    parameters: int
    reach: int  # one cell of its output depends on this many pooled cells, along each axis


class Answer(NamedTuple):
    middle: Array  # a few maps after the first group
    last: Array  # the maps after the second group that add most to the followed class
    means: Array
    class_map: Array
    listed: list[Prediction]  # the likeliest classes; the followed one keeps a place
    followed: Prediction  # with its probability under the trained pooling, and with no shift
    groups: list[Group]
    classes: int


class Gradient(NamedTuple):
    """Of the followed class's score, at the same maps."""

    maps: Array
    pooled: Array
    middle: Array
    last: Array
    means: Array
    photo: Array | None = None


def few(maps: Array, first: int) -> Array:
    return maps.take(range(first, first + DEPTH), axis=0, mode="wrap")


def parameters_of(filters: Filters) -> int:
    """Each bias stands for the two parameters of a batch norm, which was folded in."""
    return filters.weights.size + 2 * filters.bias.size


def answer_of(kept: Forward, as_trained: Forward, label: int) -> Answer:
    net = kept.net
    labels = np.argsort(-kept.probabilities)[:CLASSES_LISTED].tolist()
    if label not in labels:
        labels[-1] = label
    half = len(net.blocks) // 2
    last = kept.output_of(-1)
    return Answer(
        middle=few(kept.output_of(half - 1), CLEAREST_MIDDLE_MAP),
        last=last[_strongest_channels(kept, label)],
        means=kept.means,
        class_map=np.tensordot(net.head[label], last, axes=1),
        listed=[_prediction(kept, each) for each in labels],
        followed=_prediction(as_trained, label),
        groups=[_group(net.blocks[:half], 0), _group(net.blocks, half)],
        classes=len(net.names),
    )


def gradient_of(kept: Forward, gradients: Gradients, label: int, channel: int) -> Gradient:
    half = len(gradients.blocks) // 2
    return Gradient(
        maps=few(gradients.maps, channel),
        pooled=few(gradients.pooled, channel),
        middle=few(gradients.blocks[half - 1], CLEAREST_MIDDLE_MAP),
        last=gradients.blocks[-1][_strongest_channels(kept, label)],
        means=kept.net.head[label],
        photo=gradients.photo,
    )


def _prediction(kept: Forward, label: int) -> Prediction:
    return Prediction(label, kept.net.names[label], float(kept.probabilities[label]))


def _strongest_channels(kept: Forward, label: int) -> Array:
    return np.argsort(-kept.net.head[label] * kept.means)[:DEPTH]


def _group(blocks: Sequence[Block], first: int) -> Group:
    """Describe `blocks[first:]`. The earlier blocks count only for the reach."""
    reach = 1
    jump = 1  # pooled cells from one cell to the next
    for block in blocks:
        reach += 2 * jump  # a 3×3 convolution reads one more cell on each side
        jump *= block.stride
        reach += 2 * jump
    own = blocks[first:]
    parameters = sum(parameters_of(filters) for block in own for filters in block if filters)
    return Group(len(own[-1].second.bias), 2 * len(own), parameters, reach)
