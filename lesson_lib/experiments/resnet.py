"""A trained ResNet-18, in NumPy. assets/README.md has the credits."""

import sys
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, Shape, as_numbers
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.experiments.network import softmax
from lesson_lib.experiments.photo_crop import crop
from lesson_lib.files.bundled import ASSETS
from lesson_lib.formulations.dispatch import pool2d

MEAN = np.array([0.485, 0.456, 0.406])  # of red, green and blue, over ImageNet
DEVIATION = np.array([0.229, 0.224, 0.225])
AS_TRAINED = PoolSpec("max", 3, stride=2, padding=1)
GLOBAL_AVERAGE = PoolSpec("avg", output_size=1)
IN_BROWSER = sys.platform == "emscripten"


class Filters(NamedTuple):
    """A convolution's parameters, with the batch norm after it folded in."""

    weights: Array  # (output channels, input channels, size, size)
    bias: Array  # (output channels,)


class Block(NamedTuple):
    """Two 3×3 convolutions, whose result is added to their input."""

    first: Filters
    second: Filters
    shortcut: Filters | None  # 1×1; only a block that halves the maps has one

    @property
    def stride(self) -> int:
        return 2 if self.shortcut else 1

    def forward(self, x: Array) -> Array:
        _, _, y = self.activations(x)
        return y

    def activations(self, x: Array) -> tuple[Array, Array, Array]:
        """Return x, and the result of each ReLU."""
        hidden = relu(convolve(x, self.first, self.stride))
        skipped = convolve(x, self.shortcut, self.stride) if self.shortcut else x
        return x, hidden, relu(convolve(hidden, self.second) + skipped)

    def backward(self, dy: Array, x: Array, hidden: Array, y: Array) -> Array:
        """Return dx. A ReLU passes the gradient only where its result was positive."""
        dy = dy * (y > 0)
        d_hidden = convolve_backward(dy, self.second, hidden.shape) * (hidden > 0)
        dx = convolve_backward(d_hidden, self.first, x.shape, self.stride)
        if self.shortcut:
            return dx + convolve_backward(dy, self.shortcut, x.shape, self.stride)
        return dx + dy


class Prediction(NamedTuple):
    label: int
    name: str
    probability: float

    def __repr__(self) -> str:
        return f"{self.name}, {self.probability:.0%}"


@dataclass(frozen=True, repr=False, eq=False)
class ResNet:
    """Names what a prepared photo shows. `pretrained.load_resnet` makes one."""

    stem: Filters
    blocks: list[Block]
    head: Array  # (classes, channels)
    bias: Array  # (classes,)
    names: list[str]

    def features(self, x: ArrayLike, pool: PoolSpec = AS_TRAINED) -> Array:
        """Return the last feature maps: (512, 7, 7) for an x of (3, 224, 224)."""
        maps = relu(convolve(_as_input(x), self.stem, stride=2))
        maps = pool2d(maps, _channels_first(pool))
        for block in self.blocks:
            maps = block.forward(maps)
        return maps

    def scores(self, x: ArrayLike, pool: PoolSpec = AS_TRAINED) -> Array:
        """Return one score for each of the 1,000 classes."""
        means = pool2d(self.features(x, pool), GLOBAL_AVERAGE)
        return self.head @ means.ravel() + self.bias

    def probabilities(self, x: ArrayLike, pool: PoolSpec = AS_TRAINED) -> Array:
        """Return the softmax of the scores."""
        return softmax(self.scores(x, pool)[np.newaxis])[0]

    def classify(self, x: ArrayLike, pool: PoolSpec = AS_TRAINED) -> list[Prediction]:
        """Return the three likeliest classes, the likeliest first."""
        chances = self.probabilities(x, pool)
        best = np.argsort(-chances)[:3].tolist()
        return [Prediction(label, self.names[label], float(chances[label])) for label in best]

    def class_map(self, x: ArrayLike, label: int) -> Array:
        """Return what each place adds to one class's score: its class activation map."""
        return np.tensordot(self.head[label], self.features(x), axes=1)

    def __repr__(self) -> str:
        return f"ResNet-18, trained on {len(self.names):,} classes"


def prepare(image: ArrayLike, shift: int = 0) -> Array:
    """Turn a grey or colour photo, from 0 to 255, into the network's (3, 224, 224) input.

    The network sees the square that `crop(image, shift)` gives. The result is float64, so
    that the figures which a lesson rounds come out the same on every processor.
    """
    normalised = (crop(image, shift) / 255 - MEAN) / DEVIATION
    return np.ascontiguousarray(normalised.transpose(2, 0, 1))


def convolve(x: Array, filters: Filters, stride: int = 1) -> Array:
    """Slide the filters over (channels, height, width), padded with zeros by half their size."""
    count, _, _, size = filters.weights.shape
    padded = np.pad(x, [(0, 0), (size // 2, size // 2), (size // 2, size // 2)])
    windows = sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]
    sums = _product(filters.weights.reshape(count, -1), windows.transpose(0, 3, 4, 1, 2))
    return sums + filters.bias[:, np.newaxis, np.newaxis]


def convolve_backward(dy: Array, filters: Filters, x_shape: Shape, stride: int = 1) -> Array:
    """Return dx: each cell of dy, times its filter, is added to the cells of its window."""
    channels, height, width = x_shape
    count, _, _, size = filters.weights.shape
    shares = _product(filters.weights.reshape(count, -1).T, dy)
    shares = shares.reshape(channels, size, size, *dy.shape[1:])
    dx = np.zeros((channels, height + size, width + size), shares.dtype)
    for i, j in np.ndindex(size, size):
        dx[:, i : i + height : stride, j : j + width : stride] += shares[:, i, j]
    padding = size // 2
    return dx[:, padding : padding + height, padding : padding + width]


def _product(matrix: Array, planes: Array) -> Array:
    """Each row of the matrix is a weighted sum of the planes, which are the last two axes."""
    height, width = planes.shape[-2:]
    if not IN_BROWSER:
        return (matrix @ planes.reshape(-1, height * width)).reshape(-1, height, width)
    # There NumPy has no BLAS, and `@` is several times slower than einsum on float32 rows.
    cells = np.ascontiguousarray(np.moveaxis(planes, (-2, -1), (0, 1)), np.float32)
    sums = np.einsum("mk,nk->mn", np.ascontiguousarray(matrix), cells.reshape(height * width, -1))
    return sums.reshape(-1, height, width)


def relu(x: Array) -> Array:
    return np.maximum(x, 0)


def first_filters() -> Filters:
    """The first layer's 64 filters of 3×7×7. They come with the course, and need no download."""
    with np.load(ASSETS / "resnet18_first_layer.npz") as saved:
        return Filters(saved["weights"], saved["bias"])


def first_layer(prepared: ArrayLike) -> Array:
    """Return the 64 feature maps that the network's max pooling reads, after their ReLU.

    >>> from lesson_lib import load_image
    >>> first_layer(prepare(load_image("chelsea"))).shape
    (64, 112, 112)
    """
    return relu(convolve(_as_input(prepared), first_filters(), stride=2))


def _as_input(prepared: ArrayLike) -> Array:
    x = as_numbers(prepared, "the input")
    if x.ndim != 3 or len(x) != 3:
        raise ValueError(
            f"the input has shape {x.shape}, and the network reads (3, H, W). "
            "Pass resnet.prepare(photo)."
        )
    return x


def _channels_first(pool: PoolSpec) -> PoolSpec:
    """A spec from the photo widget has channels last, and still names a pooling of the maps."""
    return replace(check_spec(pool), layout="NCHW")
