"""ResNet-18's two passes, with everything that the layers compute on the way.

`Forward` and `Backward` do one block at each step, so that a view can answer a slider between
the steps. The functions `forward` and `backward` do a whole pass at once.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.network import softmax
from lesson_lib.experiments.photo_crop import SIDE
from lesson_lib.experiments.resnet import GLOBAL_AVERAGE, ResNet, convolve_backward
from lesson_lib.formulations.dispatch import DispatchPool


class Forward:
    """A forward pass from the first layer's maps. The NumPy backend has nothing to compile."""

    def __init__(self, net: ResNet, maps: Array, pool: PoolSpec) -> None:
        self.net = net
        self.maps = maps
        self.pool = replace(pool, layout="NCHW")
        self.average = DispatchPool(GLOBAL_AVERAGE, "numpy")
        self.activations: list[tuple[Array, Array, Array]] = []  # of each block so far
        self.means: Array = np.empty(0)

    @property
    def done(self) -> bool:
        return len(self.activations) == len(self.net.blocks)

    def step(self) -> None:
        index = len(self.activations)
        if index == 0:
            x = DispatchPool(self.pool, "numpy").forward(self.maps, training=False)
        else:
            x = self.output_of(index - 1)
        x, hidden, y = self.net.blocks[index].activations(x)
        if index == len(self.net.blocks) - 1:
            self.means = self.average.forward(y).ravel()
        self.activations.append((x, hidden, y))

    def output_of(self, block: int) -> Array:
        _, _, y = self.activations[block]
        return y

    @cached_property
    def pooling(self) -> DispatchPool:
        """The first pooling, ready to go backward. An answer does not wait for its winners."""
        layer = DispatchPool(self.pool, "numpy")
        layer.forward(self.maps)
        return layer

    @cached_property
    def probabilities(self) -> Array:
        scores = self.net.head @ self.means + self.net.bias
        return softmax(scores[np.newaxis])[0]


class Gradients(NamedTuple):
    """Of one class's score."""

    pooled: Array
    maps: Array
    photo: Array
    blocks: list[Array]  # at the output of each block


class Backward:
    """The work of `backward`, in steps."""

    def __init__(self, kept: Forward, label: int) -> None:
        self.kept = kept
        self.result: Gradients | None = None
        self._gradient = through_head(kept, label)
        self._at_blocks: list[Array] = []

    @property
    def done(self) -> bool:
        return self.result is not None

    def step(self) -> None:
        blocks_left = len(self.kept.net.blocks) - len(self._at_blocks)
        if blocks_left:
            earlier = through_block(self.kept, blocks_left - 1, self._gradient)
            self._at_blocks.insert(0, self._gradient)
            self._gradient = earlier
        else:
            at_maps, at_photo = through_stem(self.kept, self._gradient)
            self.result = Gradients(self._gradient, at_maps, at_photo, self._at_blocks)


def forward(net: ResNet, maps: Array, pool: PoolSpec) -> Forward:
    kept = Forward(net, maps, pool)
    while not kept.done:
        kept.step()
    return kept


def backward(kept: Forward, label: int) -> Gradients:
    """Follow the gradient of one class's score, from the head to the photo."""
    gradient = through_head(kept, label)
    at_blocks: list[Array] = []
    for index in reversed(range(len(kept.net.blocks))):
        at_blocks.insert(0, gradient)
        gradient = through_block(kept, index, gradient)
    at_maps, at_photo = through_stem(kept, gradient)
    return Gradients(gradient, at_maps, at_photo, at_blocks)


def through_head(kept: Forward, label: int) -> Array:
    """The gradient of a mean is its weight. The global average shares it among the cells."""
    at_means = kept.net.head[label].reshape(-1, 1, 1)
    return kept.average.backward(at_means)


def through_block(kept: Forward, index: int, gradient: Array) -> Array:
    x, hidden, y = kept.activations[index]
    return kept.net.blocks[index].backward(gradient, x, hidden, y)


def through_stem(kept: Forward, gradient: Array) -> tuple[Array, Array]:
    """Go back through the pooling, the ReLU and the first convolution."""
    at_maps = kept.pooling.backward(gradient)
    before_relu = at_maps * (kept.maps > 0)
    at_photo = convolve_backward(before_relu, kept.net.stem, (3, SIDE, SIDE), stride=2)
    return at_maps, at_photo
