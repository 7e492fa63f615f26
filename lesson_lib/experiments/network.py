"""A tiny network in NumPy: convolution, ReLU, a downsampling layer, and a linear layer."""

from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.digits import CANVAS_SIZE
from lesson_lib.formulations import FORMULATIONS

FILTERS = 8
FILTER_SIZE = 5
MAP_SIZE = CANVAS_SIZE - FILTER_SIZE + 1


class Pooling(Protocol):
    """Any layer that works on (batch, channels, height, width) arrays, a learner's included."""

    def forward(self, x: Array, training: bool = True) -> ArrayLike: ...

    def backward(self, dy: Array, /) -> ArrayLike: ...


class Network:
    """Turns (batch, 1, 16, 16) images into (batch, classes) scores, with `pool` in the middle.

    >>> network = Network(PoolSpec("max", 4), classes=10)
    >>> network.forward(np.ones((3, 1, 16, 16))).shape
    (3, 10)
    """

    def __init__(self, pool: PoolSpec | Pooling, classes: int, seed: int = 0) -> None:
        self.pool = FORMULATIONS["dispatch"](pool) if isinstance(pool, PoolSpec) else pool
        blank = np.zeros((1, FILTERS, MAP_SIZE, MAP_SIZE), np.float32)
        features = np.size(self.pool.forward(blank, training=True))
        taps = FILTER_SIZE**2
        random = np.random.default_rng(seed)
        filters = random.standard_normal((FILTERS, taps), np.float32) * (2 / taps) ** 0.5
        self.weights: dict[str, Array] = {
            # Ink is positive, so ReLU would silence a filter that began mostly negative.
            "filters": filters - filters.mean(axis=1, keepdims=True),
            "linear": random.standard_normal((classes, features), np.float32) / features**0.5,
            "bias": np.zeros(classes, np.float32),
        }
        self.gradients: dict[str, Array] = {}

    def forward(self, images: Array) -> Array:
        """Return each image's score for each class, and keep what `backward` needs."""
        self._patches = unfold(images)
        convolved = self.weights["filters"] @ self._patches
        self._maps = np.maximum(convolved, 0).reshape(-1, FILTERS, MAP_SIZE, MAP_SIZE)
        self._pooled = np.asarray(self.pool.forward(self._maps, training=True))
        self._features = self._pooled.reshape(len(images), -1)
        # A matrix product. `@` would start threads here, which are slow on a busy machine.
        scores = np.einsum("kf,nf->nk", self.weights["linear"], self._features)
        return scores + self.weights["bias"]

    def backward(self, d_scores: Array) -> Array:
        """Fill in `gradients`, and return the gradient at the convolution's output."""
        d_features = np.einsum("kf,nk->nf", self.weights["linear"], d_scores)
        d_maps = np.asarray(self.pool.backward(d_features.reshape(self._pooled.shape)))
        if d_maps.shape != self._maps.shape:
            raise ValueError(
                f"backward gave shape {d_maps.shape}. It should give x's, {self._maps.shape}."
            )
        d_convolved = (d_maps * (self._maps > 0)).reshape(-1, FILTERS, MAP_SIZE**2)
        self.gradients = {
            "filters": (d_convolved @ self._patches.mT).sum(axis=0),
            "linear": np.einsum("nk,nf->kf", d_scores, self._features),
            "bias": d_scores.sum(axis=0),
        }
        return d_convolved

    @property
    def size(self) -> int:
        """How many weights there are to learn."""
        return sum(weights.size for weights in self.weights.values())

    def probabilities(self, images: Array) -> Array:
        """Return (batch, classes) probabilities."""
        return softmax(self.forward(images))

    def saliency(self, images: Array) -> Array:
        """Return the gradient of each image's highest score, shaped like the images."""
        scores = self.forward(images)
        chosen = np.eye(scores.shape[1], dtype=scores.dtype)[scores.argmax(axis=1)]
        return fold(self.weights["filters"].T @ self.backward(chosen))


def unfold(images: Array) -> Array:
    """Give every patch a column, so that a convolution is a matrix product: (batch, 25, 144)."""
    if images.shape[1:] != (1, CANVAS_SIZE, CANVAS_SIZE):
        raise ValueError(
            f"the images have shape {images.shape}, and the network reads "
            f"(batch, 1, {CANVAS_SIZE}, {CANVAS_SIZE}). For one image, pass images[i : i + 1]."
        )
    shifted = sliding_window_view(images, (MAP_SIZE, MAP_SIZE), axis=(2, 3))
    return shifted.reshape(len(images), FILTER_SIZE**2, MAP_SIZE**2)


def fold(patches: Array) -> Array:
    """The transpose of `unfold`: add every entry back to the pixel that it came from."""
    images = np.zeros((len(patches), 1, CANVAS_SIZE, CANVAS_SIZE), patches.dtype)
    shifted = patches.reshape(-1, 1, FILTER_SIZE, FILTER_SIZE, MAP_SIZE, MAP_SIZE)
    for row, col in np.ndindex(FILTER_SIZE, FILTER_SIZE):
        images[..., row : row + MAP_SIZE, col : col + MAP_SIZE] += shifted[:, :, row, col]
    return images


def softmax(scores: Array) -> Array:
    """Turn each row of scores into probabilities."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))  # so that exp cannot overflow
    return powers / powers.sum(axis=1, keepdims=True)
