"""`identify` recovers a spec from behaviour, or says how far it got."""

import random

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec
from lesson_lib.core.arrays import shape_like
from lesson_lib.diagnosis import identify
from lesson_lib.diagnosis.reference import output_shape, right_y


def random_spec(seed):
    rng = random.Random(seed)

    def pair(low, high):
        return rng.randint(low, high), rng.randint(low, high)

    while True:
        sliding = {
            "pool_size": pair(1, 5),
            "stride": rng.choice([None, pair(1, 4)]),
            "padding": rng.choice(
                [0, "same", "same_lower", "full", pair(0, 2), (pair(0, 2), pair(0, 2))]
            ),
            "dilation": rng.choice([1, 1, pair(1, 3)]),
            "ceil_mode": rng.random() < 0.4,
        }
        spec = PoolSpec(
            rng.choice(["max", "avg", "pnorm"]),
            **({"output_size": pair(1, 8)} if rng.random() < 0.15 else sliding),
            border=rng.choice(["skip", "zero"]),
            divisor=rng.choice(["real", "padded", "window", 1, 7]),
            p=rng.choice([1, 2, 2.5, 7]),
            layout=rng.choice(["NCHW", "NHWC"]),
        )
        if any(output_shape((n, n), spec) for n in range(20, 24)):
            return spec


def assert_same_behaviour(spec, found, seed=0, tries=8):
    rng = np.random.default_rng(seed)
    for size in rng.integers(1, 34, (tries, 2)).tolist():
        if output_shape(size, spec):
            x = rng.normal(-1, 1, shape_like((2, 2, *size), 4, spec.layout))
            np.testing.assert_allclose(
                right_y(x, found), right_y(x, spec), err_msg=f"{spec} {found}"
            )


@pytest.mark.extra
@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 200), marks=pytest.mark.long)])
def test_random_specs_are_recovered(seeds):
    for seed in seeds:
        spec = random_spec(seed)
        assert_same_behaviour(spec, identify(FORMULATIONS["loops"](spec)), seed)


@pytest.mark.parametrize(
    "spec",
    [
        PoolSpec("max", 3, 2, 1),
        PoolSpec("max", 3, 2, ceil_mode=True),
        PoolSpec("max", 3, 2, "same", border="zero", layout="NHWC"),
        PoolSpec("avg", 3, 2, 1, ceil_mode=True, divisor="padded"),
        PoolSpec("max", 5, 4, 1, ceil_mode=True, border="zero"),
        PoolSpec("pnorm", 2, p=2.5),
        PoolSpec("avg", output_size=1),
        PoolSpec("max", 13, 1, 6),
        PoolSpec("avg", 32),
    ],
    ids=repr,
)
def test_a_usual_spec_comes_back_as_it_was_written(spec):
    assert identify(lambda x: right_y(x.astype(np.float32), spec)) == spec


def by_reshape(x):
    n, c, h, w = x.shape
    return x.reshape(n, c, h // 5, 5, w // 5, 5).max(axis=(3, 5))


def fussy(x):
    assert x.dtype == np.float32
    y = right_y(x, PoolSpec("max", 5))
    x[:] = 0
    return y, "indices"


def in_three_dimensions(x):
    _, _, _, _, _ = x.shape


def test_the_cure_for_a_minimum_works():
    def forward(x):
        return -right_y(-x, PoolSpec("max", 3))

    assert identify(lambda x: -forward(-x)) == PoolSpec("max", 3)


@pytest.mark.parametrize("forward", [by_reshape, fussy])
def test_code_may_be_particular_about_its_input(forward):
    assert identify(forward) == PoolSpec("max", 5)


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        (lambda x: 1 / 0, "ZeroDivisionError"),
        (lambda x: x.ravel()[:0], "not an array with 4 axes"),
        (lambda x: x.max(axis=1, keepdims=True), "NCHW, it combines channels.*use pool1d"),
        (lambda x: x.max(axis=1), "NCHW, it combines channels"),
        (in_three_dimensions, "5 axes.*two 2-D poolings"),
        (lambda x: x * np.random.default_rng().random(x.shape), "two different results"),
        (lambda x: right_y(x, PoolSpec()) ** 2, r"size \(2, 2\) and stride \(2, 2\).*no maximum"),
        (lambda x: right_y(x, PoolSpec())[:, ::-1], "at first, but not on 1 × 3 planes"),
        (lambda x: -right_y(-x, PoolSpec()), r"as under a minimum.*-forward\(-x\)"),
        (lambda x: x[:, ::-1, ::-1, ::-1], "no sliding window"),
    ],
)
def test_a_refusal_says_how_far_it_got(forward, words):
    with pytest.raises(ValueError, match=words):
        identify(forward)


def test_the_search_ends_once_it_has_seen_whole_windows():
    sides = []

    def never_negative(x):
        sides.append(max(x.shape))
        return right_y(x, PoolSpec()).clip(0)

    with pytest.raises(ValueError, match="Give check_pooling"):
        identify(never_negative)
    assert max(sides) < 48


def test_windows_that_change_with_the_size_are_reported_for_one_size():
    def misordered(x):
        n, c, h, w = x.shape
        return x.reshape(n, c, 2, h // 2, 2, w // 2).max(axis=(2, 4))

    with pytest.raises(ValueError, match=r"At 12×12 .* size \(2, 2\), dilation \(6, 6\)"):
        identify(misordered)


@pytest.mark.extra
@pytest.mark.parametrize("spec", [PoolSpec("max", 8, 14, 5), PoolSpec("avg", 12, 12, 6)], ids=repr)
def test_clipped_windows_are_not_taken_for_small_ones(spec):
    assert_same_behaviour(spec, identify(lambda x: right_y(x, spec)))
