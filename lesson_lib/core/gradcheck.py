"""Check a backward pass against the slope that a small change of each input gives."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers, as_shaped
from lesson_lib.core.limits import check_limit


class Differentiable(Protocol):
    def forward(self, x: Array, /) -> ArrayLike: ...

    def backward(self, dy: Array, /) -> ArrayLike: ...


class GradientCheck(NamedTuple):
    """The verdict, which is also the truth value, and the two gradients behind it."""

    passed: bool
    largest_error: float
    analytic: Array
    numerical: Array

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.passed:
            return "gradient check passed"
        return f"gradient check failed: the gradients differ by up to {self.largest_error:.3g}"


class _FailedAtTies(GradientCheck):
    def __repr__(self) -> str:
        return (
            f"{super().__repr__()}, but only at cells where x has a tie or another kink. There is "
            "no slope there, so a correct layer can fail. Add a little noise to x."
        )


def numerical_gradient(
    forward: Callable[[Array], ArrayLike], x: ArrayLike, dy: ArrayLike, step: float = 1e-6
) -> Array:
    """Estimate the gradient of (forward(x) * dy).sum(), shaped like x, by central differences.

    >>> numerical_gradient(np.square, [3.0, -1.0], dy=[1, 10]).round(3)
    array([  6., -20.])
    """
    return _nudge_cells(forward, as_numbers(x, "x").astype(float), dy, step)[0]


def _nudge_cells(forward: Callable[..., ArrayLike], x: Array, dy: ArrayLike, step: float) -> Array:
    """Return three arrays like x: the slope, its rounding error, and how far its sides differ."""
    check_limit("gradient_cells", x.size, "changing each cell of x", "Check a corner of x")
    y = np.array(forward(x.copy()), float)
    results = np.empty((3, *x.shape))
    dy = as_shaped(dy, "dy", y.shape)
    for cell in np.ndindex(x.shape):
        nudge = np.zeros(x.shape)
        spacing = np.spacing(abs(x[cell]))
        nudge[cell] = size = np.fmax(step, 1e5 * spacing)  # a large x would round a small one away
        up, down = np.array(forward(x + nudge), float), np.array(forward(x - nudge), float)
        rounding = np.where(up != down, 16 * np.fmax(np.spacing(abs(y)), spacing), 0)
        changes = (up - down) * dy, rounding * abs(dy), abs((up + down - 2 * y) * dy)
        results[:, *cell] = [change.sum() / (2 * size) for change in changes]
    return results


def check_gradient(
    layer: Differentiable, x: ArrayLike, dy: ArrayLike | None = None, step: float = 1e-6
) -> GradientCheck:
    """Compare `layer.backward` with `numerical_gradient`. dy defaults to seeded random numbers.

    Max has no slope at a tie, so there a correct layer can fail, and the result says so.

    >>> from lesson_lib import FORMULATIONS, PoolSpec
    >>> check_gradient(FORMULATIONS["loops"](PoolSpec("max", 2)), [[1, 5], [3, 4]])
    gradient check passed
    """
    x = as_numbers(x, "x").astype(float)
    if dy is None:
        dy = np.random.default_rng(0).normal(size=np.shape(layer.forward(x)))
    dy = as_numbers(dy, "dy").astype(float)
    numerical, rounding, kink = _nudge_cells(layer.forward, x, dy, step)
    layer.forward(x)  # the layer still remembers a nudged x
    analytic = np.asarray(layer.backward(dy))
    if analytic.shape != x.shape:
        raise ValueError(f"backward gave shape {analytic.shape}. It should give x's, {x.shape}.")
    errors = abs(analytic - numerical)
    tolerance = 1e-6 + 1e-4 * abs(numerical) + rounding
    wrong = ~(errors <= tolerance)
    verdict = _FailedAtTies if wrong.any() and (kink > tolerance)[wrong].all() else GradientCheck
    return verdict(not wrong.any(), float(errors.max(initial=0)), analytic, numerical)
