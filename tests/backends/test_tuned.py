"""Every tuned kernel is reached, and agrees with `loops` on awkward sizes and values."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lesson_lib import FORMULATIONS, LIMITS, PoolSpec, jit, pool2d
from lesson_lib.backends import numba_backend, payoff
from lesson_lib.backends.tuned import choice
from tests.strategies import pairs

SEPARABLE_MAX, SUMS = "separable separable any", "separable separable spread"
ZEROS, ZERO_MAX = {"border": "zero"}, "padding_win padding_win any"
PIXELS = "average_pixels average_pixels fill"
ANY = {"pool_size": 4, "stride": 1}
CENTRED = {"pool_size": 3, "stride": 1, "padding": "same"}
LARGE = {"pool_size": (16, 12), "stride": 1}
# Settings, (channels, height, width), and the kernels for inference, training and backward.
# Compiling is the cost here, so cases share kernels where they can.
CASES = [
    ("max", {}, (3, 7, 35), "two_by_two two_by_two any"),
    ("max", {"dilation": (3, 2), "stride": (1, 2)}, (1, 9, 69), "two_by_two two_by_two any"),
    ("max", {"layout": "NHWC"}, (19, 5, 7), "two_by_two two_by_two any"),
    ("max", {"pool_size": 3, "stride": 2, "padding": 1}, (2, 9, 37), SEPARABLE_MAX),
    ("max", {"pool_size": (4, 3), "stride": 2, "ceil_mode": True}, (3, 7, 10), SEPARABLE_MAX),
    ("max", {**ANY, "padding": "full", "dilation": (2, 1)}, (1, 9, 17), SEPARABLE_MAX),
    ("max", {**ANY, "padding": "same", "layout": "NHWC"}, (3, 40, 131), SEPARABLE_MAX),
    ("max", {**ANY, "stride": 3, "padding": 2, "layout": "NHWC"}, (17, 8, 7), SEPARABLE_MAX),
    ("max", {**ANY, "stride": (2, 5), "layout": "NHWC"}, (3, 9, 14), SEPARABLE_MAX),
    ("max", {"output_size": (3, 5)}, (2, 7, 13), SEPARABLE_MAX),
    ("max", {**ANY, "padding": 2}, (2, 5, 3), SEPARABLE_MAX),
    ("max", {**ANY, "ties": "split"}, (2, 5, 13), "separable separable any"),
    ("avg", {}, (2, 7, 35), "two_by_two two_by_two spread"),
    ("avg", {"divisor": 3}, (2, 7, 35), SUMS),
    ("avg", {**ANY, "padding": "same", "divisor": "padded"}, (2, 9, 21), SUMS),
    ("avg", {**ANY, "padding": 2, "dilation": (1, 2)}, (1, 40, 131), SUMS),
    ("avg", {**ANY, "stride": 5, "ceil_mode": True, "layout": "NHWC"}, (17, 12, 8), SUMS),
    ("avg", {**ANY, "stride": 2, "padding": 1, "layout": "NHWC"}, (3, 7, 9), SUMS),
    ("avg", {**ANY, "stride": 3, "padding": 3}, (2, 7, 29), SUMS),
    ("avg", {"output_size": (3, 2)}, (2, 7, 12), SUMS),
    ("avg", {"output_size": (3, 5)}, (2, 7, 13), "separable separable any"),
    ("avg", {"output_size": (9, 16)}, (2, 7, 8), "separable separable any"),
    ("avg", {"output_size": 1}, (5, 7, 7), "average_planes average_planes fill"),
    ("avg", {"output_size": 1}, (5, 4, 4), "average_planes average_planes fill"),
    ("avg", {"output_size": 1, "layout": "NHWC"}, (21, 3, 5), PIXELS),
    ("avg", {"output_size": 1, "layout": "NHWC"}, (32, 3, 5), PIXELS),
    ("max", CENTRED, (2, 7, 9), "flat flat any"),
    ("max", CENTRED, (2, 17, 1), "flat flat any"),
    ("max", {**CENTRED, "pool_size": 5}, (2, 2, 8), "flat flat any"),
    ("avg", CENTRED, (2, 7, 9), "flat flat flat"),
    ("avg", {**CENTRED, "divisor": 5}, (2, 1, 19), "flat flat flat"),
    ("max", {**CENTRED, "pool_size": (10, 17)}, (1, 71, 19), "doubling separable any"),
    ("max", {**LARGE, "padding": 9, "layout": "NHWC"}, (3, 17, 13), "doubling separable any"),
    ("max", LARGE, (1, 16, 27), "doubling separable any"),
    ("pnorm", {**ANY, "padding": 1}, (2, 9, 21), SUMS),
    ("pnorm", {**ANY, "stride": 2, "layout": "NHWC"}, (3, 9, 8), SUMS),
    ("max", {**ANY, "padding": 1, **ZEROS}, (2, 5, 13), ZERO_MAX),
    ("max", {**ANY, "padding": 2, "dilation": (1, 2), "layout": "NHWC", **ZEROS},
     (3, 5, 13), ZERO_MAX),
    ("max", {"pool_size": 3, "stride": 2, "padding": ((0, 1), (0, 1)), "ceil_mode": True,
             **ZEROS}, (2, 9, 37), ZERO_MAX),
    ("max", {**CENTRED, **ZEROS}, (2, 7, 9), ZERO_MAX),
    ("max", {"layout": "NHWC"}, (3, 7, 23), SEPARABLE_MAX),
    ("pnorm", {**ANY, "p": 2.5}, (2, 5, 13), "any any any"),
    ("avg", {"output_size": 1}, (2, 47, 49), "average_planes average_planes fill"),
    ("avg", {"output_size": 1, "layout": "NHWC"}, (17, 11, 13), PIXELS),
]  # fmt: skip
TIES = [-3, -2, -1, 0, 0, 1, 2]
EXTREMES = {
    "nan": [*TIES * 9, np.nan],
    "infinite": [*TIES * 5, np.inf, -np.inf],
    "minus_inf": [*[-np.inf] * 9, -1],
    "huge": [1e38, 2e38, 3e38],
}
each_case = pytest.mark.parametrize(
    "case", CASES, ids=lambda case: f"{case[0]}-{case[1]}-{case[2]}"
)


@pytest.fixture(autouse=True)
def ran(monkeypatch):
    """Tune every pooling at its first call, and list the kernels that run."""
    names = []

    def noting(share, name=None):
        def run(function, *arguments):
            names.append(name or function.py_func.__qualname__)
            return share(function, *arguments)

        return run

    monkeypatch.setattr(payoff, "PAYS_FROM", 0)
    for module in (payoff, numba_backend):
        monkeypatch.setattr(module, "TUNED_FROM", 1)
    monkeypatch.setattr(jit, "THREADED_FROM", 1)
    monkeypatch.setattr(choice, "in_parts", noting(jit.in_parts))
    for share in (jit.in_parts, jit.in_threads):
        monkeypatch.setattr(numba_backend, share.__name__, noting(share, "any_window"))
    return names


def problem(case, x_values=TIES, dy_values=TIES, dtype=np.float32):
    mode, settings, (channels, height, width), _ = case
    spec, rng = PoolSpec(mode, **settings), np.random.default_rng(0)
    shape = (3, channels, height, width) if spec.layout == "NCHW" else (3, height, width, channels)
    x, dy = rng.choice(x_values, shape), rng.choice(dy_values, spec.output_shape(shape))
    return spec, x.astype(dtype), dy.astype(dtype)


def assert_agrees(spec, x, dy, tolerance=1e-5):
    ours, theirs = FORMULATIONS["dispatch"](spec), FORMULATIONS["loops"](spec)
    y = theirs.forward(x)
    for found in (pool2d(x, spec), ours.forward(x)):
        assert_allclose(found, y, rtol=tolerance, atol=tolerance * 1e-26, strict=True)
    assert_array_equal(ours.indices, theirs.indices)
    noise = tolerance * np.abs(dy[np.isfinite(dy)]).max()
    assert_allclose(ours.backward(dy), theirs.backward(dy), tolerance, noise, strict=True)


@each_case
def test_the_expected_kernels_do_the_work(case, ran):
    spec, x, dy = problem(case)
    layer = FORMULATIONS["dispatch"](spec)
    calls = lambda: pool2d(x, spec), lambda: layer.forward(x), lambda: layer.backward(dy)
    for call, expected in zip(calls, case[3].split(), strict=True):
        call()
        assert expected in ran[-1]


@each_case
def test_ties_and_negatives(case):
    assert_agrees(*problem(case))


@each_case
@pytest.mark.parametrize("values", ["nan", "infinite", "minus_inf", "huge"])
def test_extreme_inputs(case, values):
    assert_agrees(*problem(case, EXTREMES[values]))


@each_case
@pytest.mark.parametrize("values", ["nan", "infinite"])
def test_a_bad_gradient_reaches_only_its_own_cells(case, values):
    assert_agrees(*problem(case, dy_values=EXTREMES[values]))


@pytest.mark.parametrize(
    ("x_size", "dy_size"), [(1e-25, 1), (1e25, 1), (1e15, 1e-30), (1e-12, 1e30)]
)
def test_the_norm_keeps_its_range(x_size, dy_size):
    spec, x, dy = problem(("pnorm", {**ANY, "padding": 1}, (2, 9, 21), ""))
    assert_agrees(spec, x * x_size, dy * dy_size)


@pytest.mark.parametrize("case", [CASES[n] for n in (0, 3, 12, 26, 33)], ids=str)
def test_one_nan_is_found_wherever_it_is(case):
    spec, x, _ = problem(case)
    x = x[:1, :1]
    for cell in np.ndindex(x.shape):
        spoilt = x.copy()
        spoilt[cell] = np.nan
        assert_array_equal(pool2d(spoilt, spec), FORMULATIONS["loops"](spec).forward(spoilt))


@pytest.mark.parametrize("width", range(15, 50))
def test_every_remainder_of_a_vector(width):
    assert_agrees(*problem(("max", {"pool_size": 3, "stride": 2, "padding": 1}, (1, 5, width), "")))
    assert_agrees(*problem(("avg", {**ANY, "padding": 2}, (1, 5, width), "")))
    assert_agrees(*problem(("max", CENTRED, (1, 3, width), "")))


@pytest.mark.parametrize("size", range(10, 35))
def test_doubling_reaches_every_size(size):
    spec = PoolSpec("max", (size, 44 - size), 1, "same")
    x = np.random.default_rng(0).normal(size=(2, 45, 47)).astype(np.float32)
    assert_array_equal(pool2d(x, spec), FORMULATIONS["loops"](spec).forward(x))


def test_minus_infinity_needs_no_any_window_kernel(ran):
    assert_agrees(*problem(CASES[3], EXTREMES["minus_inf"]))
    assert "any_window" not in ran[:-1]  # the last is backward


@pytest.mark.parametrize("case", [CASES[n] for n in (0, 3, 12, 26, 34)], ids=str)
def test_one_nan_leaves_most_rows_to_the_tuned_kernel(case, monkeypatch):
    spec, x, _ = problem(case)
    x, again = np.concatenate([x] * 100), []
    x.flat[1] = np.nan
    monkeypatch.setattr(numba_backend, "forward_any_window", lambda todo, *_: again.extend(todo[0]))
    pool2d(x, spec)
    assert 0 in again and len(again) < 40


@pytest.mark.parametrize("mode", ["max", "avg", "pnorm"])
@pytest.mark.parametrize("odd", [np.nan, np.inf, 3e38, 1e-25])
def test_a_few_odd_channels_among_many_are_done_again(mode, odd):
    spec, x, dy = problem(
        (mode, {**ANY, "stride": 3, "padding": 2, "layout": "NHWC"}, (17, 8, 7), "")
    )
    x[0, :2, -2:, 5] = x[2, -2:, :2, 16] = odd
    assert_agrees(spec, x, dy)


def test_doubling_passes_a_nan_on_by_itself(ran):
    spec, x, _ = problem(CASES[33], EXTREMES["nan"])
    assert np.isnan(pool2d(x, spec)).any() and ran == ["doubling"]


@pytest.mark.parametrize(
    ("number", "dtype"),
    [(0, "u1"), (3, "u1"), (3, "i8"), (3, "?"), (26, "u1"), (33, "u1"), (33, "i2"), (36, "i1"),
     (36, "u8"), (40, "u1"), (12, "u1"), (22, "u1"), (25, "u1"), (34, "u1")],
)  # fmt: skip
def test_integers_are_tuned_and_keep_their_whole_range(number, dtype, ran):
    ends = np.iinfo("u1" if dtype == "?" else dtype)
    values = np.array([*[ends.min] * 9, 0, 1, ends.max // 2 + 1, ends.max - 1, ends.max], dtype)
    spec, x, dy = problem(CASES[number], values, dtype=dtype)
    assert_agrees(spec, x, np.random.default_rng(0).choice(TIES, dy.shape).astype(float))
    assert "any_window" not in ran[:-1]  # the last is backward


def test_float16_converts_as_in_numpy():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    bits = halves.astype(np.float32).view(np.uint32)
    around_each_tie = [bits + np.uint32(offset) for offset in (0, 0xFFF, 0x1000, 0x1001)]
    small = (np.arange(2**14) * 2.0**-27).astype(np.float32).view(np.uint32)
    anything = np.random.default_rng(0).integers(2**32, size=10**5, dtype=np.uint32)
    singles = np.concatenate([*around_each_tie, small, anything]).view(np.float32)
    for array, dtype in ((halves, np.float32), (singles, np.float16)):
        with np.errstate(all="ignore"):
            found, expected = choice.convert(array, np.dtype(dtype)), array.astype(dtype)
        assert_array_equal(found, expected, strict=True)
        assert_array_equal(np.signbit(found), np.signbit(expected))


@pytest.mark.parametrize("case", [CASES[n] for n in (2, 12)], ids=str)
def test_float16_in_any_order_of_memory(case):
    spec, x, dy = problem(case, dtype=np.float16)
    assert_agrees(spec, np.asfortranarray(x), dy[::-1], tolerance=2e-3)


def test_float64_keeps_its_digits():
    values = np.random.default_rng(0).uniform(1, 2, 99)
    assert_agrees(*problem(CASES[12], values, values, np.float64), tolerance=1e-14)


def test_a_lowered_limit_stops_a_shape_that_pool2d_has_seen(monkeypatch):
    spec, x, _ = problem(CASES[0])
    pool2d(x, spec)
    monkeypatch.setattr(LIMITS, "result_cells", 5)
    with pytest.raises(ValueError, match="result_cells"):
        pool2d(x, spec)


def size_of(width, stride, layout="NCHW", border="skip"):
    """Any rows and any padding. The columns' size and stride pick the kernel, so they are fixed."""
    return st.fixed_dictionaries(
        {
            "pool_size": st.tuples(st.integers(1, 5), st.just(width)),
            "stride": st.tuples(st.integers(1, 3), st.just(stride)),
            "padding": st.sampled_from(["same", "full"]) | st.tuples(pairs(0, 1), pairs(0, 2)),
            "dilation": pairs(1, 2),
            "ceil_mode": st.booleans(),
            "layout": st.just(layout),
            "border": st.just(border),
        }
    )


def large_window(sizes):
    return {"pool_size": sizes, "stride": 1, "padding": "same"}


LAYOUTS = st.sampled_from(["NCHW", "NHWC"])
# For each kernel: the mode, the settings that reach it, and the least height and width.
FAMILIES = {
    "two_by_two": ("max", st.fixed_dictionaries({"layout": LAYOUTS}), 2),
    "separable_0": ("max", size_of(3, 2) | size_of(4, 1, "NHWC"), 1),
    "padding_win": ("max", size_of(3, 2, **ZEROS) | size_of(4, 1, "NHWC", **ZEROS), 1),
    "spread": ("avg", size_of(4, 1) | size_of(4, 2, "NHWC"), 1),
    "divide": ("pnorm", size_of(4, 1), 1),
    "separable": ("avg", st.fixed_dictionaries({"output_size": pairs(2, 20)}), 1),
    "flat": ("max", st.just(CENTRED), 1),
    "doubling": ("max", pairs(10, 16).map(large_window), 16),
    "planes": ("avg", st.just({"output_size": 1}), 1),
    "pixels": ("avg", st.just({"output_size": 1, "layout": "NHWC"}), 1),
}


@pytest.mark.parametrize("kernel", FAMILIES)
def test_a_kernel_agrees_on_any_shape(kernel, ran):
    mode, choices, least = FAMILIES[kernel]

    @settings(max_examples=40)
    @given(choices, st.sampled_from([1, 2, 3, 16, 17, 32]), pairs(least, 50))
    def agrees(chosen, channels, sides):
        try:
            spec, x, dy = problem((mode, chosen, (channels, *sides), ""))
        except ValueError:
            reject()
        assert_agrees(spec, x, dy)

    agrees()
    assert sum(kernel in name for name in ran) >= 8


@pytest.mark.parametrize(
    ("shape", "layout"),
    [((1, 64, 64, 16), "NHWC"), ((1, 300, 300, 3), "NHWC"), ((1, 2, 256, 256), "NCHW")],
)
def test_a_long_float32_sum_keeps_its_digits(shape, layout, ran):
    y = pool2d(np.full(shape, 0.1, np.float32), PoolSpec("avg", output_size=1, layout=layout))
    assert y.dtype == np.float32
    assert_allclose(y, 0.1, rtol=1e-6)  # one float32 total would be 4e-5 away, or more
    assert "any_window" not in ran
