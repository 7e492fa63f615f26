"""Awkward problems, and a comparison of the `numba` backend with `loops` on them."""

from typing import NamedTuple

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from lesson_lib import FORMULATIONS, PoolSpec, pool2d

TIES = [-3, -2, -1, 0, 0, 1, 2]
EXTREMES = {
    "nan": [*TIES * 9, np.nan],
    "infinite": [*TIES * 5, np.inf, -np.inf],
    "minus_inf": [*[-np.inf] * 9, -1],
    "huge": [1e38, 2e38, 3e38],
}


class Case(NamedTuple):
    mode: str
    settings: dict
    sizes: tuple[int, int, int]  # channels, height, width
    kernels: str = ""  # for inference, training and backward

    def __str__(self):
        return f"{self.mode}-{self.settings}-{self.sizes}"


def problem(case, x_values=TIES, dy_values=TIES, dtype=np.float32):
    spec, rng = PoolSpec(case.mode, **{"layout": "NCHW"} | case.settings), np.random.default_rng(0)
    channels, height, width = case.sizes
    shape = (3, channels, height, width) if spec.layout == "NCHW" else (3, height, width, channels)
    x, dy = rng.choice(x_values, shape), rng.choice(dy_values, spec.output_shape(shape))
    return spec, x.astype(dtype), dy.astype(dtype)


def integer_problem(case, dtype):
    """Its x reaches both ends of the type's range."""
    ends = np.iinfo("u1" if dtype == "?" else dtype)
    values = np.array([*[ends.min] * 9, 0, 1, ends.max // 2 + 1, ends.max - 1, ends.max], dtype)
    spec, x, dy = problem(case, values, dtype=dtype)
    return spec, x, np.random.default_rng(0).choice(TIES, dy.shape).astype(float)


def assert_agrees(spec, x, dy, tolerance=1e-5):
    ours, theirs = FORMULATIONS["dispatch"](spec), FORMULATIONS["loops"](spec)
    y = theirs.forward(x)
    for found in (pool2d(x, spec), ours.forward(x)):
        assert_allclose(found, y, rtol=tolerance, atol=tolerance * 1e-26, strict=True)
    assert_array_equal(ours.indices, theirs.indices)
    noise = tolerance * np.abs(dy[np.isfinite(dy)]).max()
    assert_allclose(ours.backward(dy), theirs.backward(dy), tolerance, noise, strict=True)
