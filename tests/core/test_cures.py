"""A refusal names a cure, and the cure gives the right value."""

import re

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool1d, pool2d

MAX = PoolSpec("max", 2)


def refusal(*phrases):
    return pytest.raises(ValueError, match=".*".join(map(re.escape, phrases)))


def test_min_pooling():
    with refusal("-pool2d(-x, spec)", "uint8", "~pool2d(~x, spec)"):
        PoolSpec(" Min ")
    x = np.array([[0, 200], [40, 90]], np.uint8)
    assert (~pool2d(~x, MAX)).item() == 0
    assert (-pool2d(-x.astype(float), MAX)).item() == 0
    assert (~pool2d(~np.array([[-128, 5], [3, 4]], np.int8), MAX)).item() == -128


def test_sum_pooling():
    with refusal("PoolSpec('avg', 2, divisor=1)"):
        PoolSpec("sum")
    assert pool2d([[1, 2], [3, 4]], PoolSpec("avg", 2, divisor=1)).item() == 10


def test_pooling_a_volume():
    with refusal("pool each frame, then pool along the depth"):
        pool2d(np.ones((1, 1, 4, 4, 4)), MAX)
    with refusal("pool each frame, then pool along the depth"):
        PoolSpec("max", (2, 2, 2))
    volume = np.random.default_rng(0).normal(size=(4, 4, 4))
    pooled = pool1d(np.moveaxis(pool2d(volume, MAX), 0, -1), MAX)
    assert np.array_equal(np.moveaxis(pooled, -1, 0), volume.reshape([2] * 6).max(axis=(1, 3, 5)))


def test_pooling_over_channels():
    with refusal("over channels, move that axis to the end, and use pool1d"):
        PoolSpec("max", (2, 1, 1))
    maps = np.random.default_rng(0).normal(size=(2, 3, 3))
    assert np.array_equal(pool1d(np.moveaxis(maps, 0, -1), MAX)[..., 0], maps.max(axis=0))


def test_pooling_that_skips_missing_cells():
    x, mean = np.ma.masked_equal([[2, 99], [4, 6]], 99), PoolSpec("avg", 2)
    with refusal("x.astype(float).filled(-np.inf)", "x.filled(0)", "pooled ~x.mask"):
        pool2d(x, mean)
    assert pool2d(x.astype(float).filled(-np.inf), MAX).item() == 6
    assert (pool2d(x.filled(0), mean) / pool2d(~x.mask, mean)).item() == 4


def test_a_signal_that_is_shorter_than_its_window():
    signals = np.ones((2, 9, 16))
    with refusal("(2, 9, 16) is a signal of length 9", "spans 12", "pool_size <= 9") as caught:
        pool1d(signals, PoolSpec("max", 12, layout="NHWC"))
    assert "layout" not in str(caught.value)
    assert pool1d(signals, PoolSpec("max", 9, layout="NHWC")).shape == (2, 1, 16)
