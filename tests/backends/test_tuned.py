"""Every tuned kernel is reached, and agrees with `loops` on awkward sizes and values."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lesson_lib import FORMULATIONS, LIMITS, PoolSpec, jit, pool2d
from lesson_lib.backends.general import calls as general
from lesson_lib.backends.tuned import choice, halves, plan
from tests.backends.agreement import EXTREMES, Case, assert_agrees, integer_problem, problem
from tests.strategies import pairs

pytestmark = pytest.mark.extra
long = pytest.mark.long

TWO_BY_TWO, FLAT_MAX = "two_by_two two_by_two general", "flat flat general"
SEPARABLE_MAX, SUMS = "separable separable general", "separable separable spread"
PLANES, PIXELS = "average_planes average_planes fill", "average_pixels average_pixels fill"
ZEROS, LAST = {"border": "zero"}, {"layout": "NHWC"}
ANY = {"pool_size": 4, "stride": 1}
CENTRED = {"pool_size": 3, "stride": 1, "padding": "same"}
LARGE = {"pool_size": (16, 12), "stride": 1}

MAX_2 = Case("max", {}, (3, 7, 35), TWO_BY_TWO)
MAX_2_LAST = Case("max", LAST, (19, 5, 7), TWO_BY_TWO)
RESNET = Case("max", {"pool_size": 3, "stride": 2, "padding": 1}, (2, 9, 37), SEPARABLE_MAX)
AVERAGE_2 = Case("avg", {}, (2, 7, 35), "two_by_two two_by_two spread")
GLOBAL = Case("avg", {"output_size": 1}, (5, 7, 7), PLANES)
GLOBAL_LAST = Case("avg", {"output_size": 1, **LAST}, (32, 3, 5), PIXELS)
INCEPTION = Case("max", CENTRED, (2, 7, 9), FLAT_MAX)
LARGE_MAX = Case("max", LARGE, (1, 16, 27), SEPARABLE_MAX)
NORM = Case("pnorm", {**ANY, "padding": 1}, (2, 9, 21), SUMS)
ZERO_MAX = Case("max", {**ANY, "padding": 1, **ZEROS}, (2, 5, 13), SEPARABLE_MAX)
ZERO_FLAT = Case("max", {**CENTRED, **ZEROS}, (2, 7, 9), FLAT_MAX)

# Compiling is the cost here, so each kernel has one case that does not wait for the long steps.
USUAL = [MAX_2, RESNET, AVERAGE_2, GLOBAL, GLOBAL_LAST, INCEPTION, ZERO_FLAT]
OTHERS = [
    MAX_2_LAST, LARGE_MAX, NORM, ZERO_MAX,
    Case("max", {"stride": (1, 2)}, (1, 9, 69), TWO_BY_TWO),
    Case("max", {"pool_size": (4, 3), "stride": 2, "ceil_mode": True}, (3, 7, 10), SEPARABLE_MAX),
    Case("max", {**ANY, "padding": "full"}, (1, 9, 17), SEPARABLE_MAX),
    Case("max", {**ANY, "padding": "same", **LAST}, (3, 40, 131), SEPARABLE_MAX),
    Case("max", {**ANY, "stride": (3, 2), "padding": 2, **LAST}, (17, 8, 7), SEPARABLE_MAX),
    Case("max", {**ANY, "padding": 2}, (2, 5, 3), SEPARABLE_MAX),
    Case("max", {**ANY, "ties": "split"}, (2, 5, 13), SEPARABLE_MAX),
    Case("avg", {"divisor": 3}, (2, 7, 35), SUMS),
    Case("avg", {**ANY, "padding": "same", "divisor": "padded"}, (2, 9, 21), SUMS),
    Case("avg", {**ANY, "padding": 2}, (1, 40, 131), SUMS),
    Case("avg", {**ANY, "stride": (5, 2), "ceil_mode": True, **LAST}, (17, 12, 9), SUMS),
    Case("avg", {**ANY, "stride": 2, "padding": 1, **LAST}, (3, 7, 9), SUMS),
    Case("avg", {**ANY, "stride": (3, 2), "padding": 3}, (2, 7, 29), SUMS),
    Case("avg", {"output_size": 1}, (5, 4, 4), PLANES),
    Case("avg", {"pool_size": 7}, (5, 7, 7), PLANES),
    Case("avg", {"output_size": 1}, (2, 47, 49), PLANES),
    Case("avg", {"output_size": 1}, (2, 25, 41), PLANES),
    Case("avg", {"output_size": 1, **LAST}, (21, 3, 5), PIXELS),
    Case("avg", {"output_size": 1, **LAST}, (17, 11, 13), PIXELS),
    Case("max", CENTRED, (2, 17, 1), FLAT_MAX),
    Case("max", {**CENTRED, "pool_size": 5}, (2, 2, 8), FLAT_MAX),
    Case("max", {**CENTRED, "pool_size": 13}, (2, 19, 19), FLAT_MAX),
    Case("avg", CENTRED, (2, 7, 9), "flat flat flat"),
    Case("avg", {**CENTRED, "divisor": 5}, (2, 1, 19), "flat flat flat"),
    Case("max", {**CENTRED, "pool_size": (10, 17)}, (1, 71, 19), SEPARABLE_MAX),
    Case("max", {**LARGE, "padding": 9, **LAST}, (3, 17, 13), SEPARABLE_MAX),
    Case("pnorm", {**ANY, "stride": 2, **LAST}, (3, 9, 8), SUMS),
    Case("max", {**ANY, "padding": 2, **LAST, **ZEROS}, (3, 5, 13), SEPARABLE_MAX),
    Case("max", {"pool_size": 3, "stride": 2, "padding": ((0, 1), (0, 1)), "ceil_mode": True,
                 **ZEROS}, (2, 9, 37), SEPARABLE_MAX),
    Case("max", LAST, (3, 7, 23), SEPARABLE_MAX),
    Case("pnorm", {**ANY, "p": 2.5}, (2, 5, 13), "general general general"),
]  # fmt: skip


def on_cases(*cases):
    marked = [pytest.param(case, marks=() if case in USUAL else long) for case in cases]
    return pytest.mark.parametrize("case", marked, ids=str)


each_case = on_cases(*USUAL, *OTHERS)


@pytest.fixture(autouse=True)
def ran(monkeypatch):
    """Treat every input as large, and list the kernels that run."""
    names = []

    def noting(share, name=None):
        def run(function, *arguments, **options):
            if function.py_func.__name__ != "let_padding_win":  # it follows any kernel
                names.append(name or function.py_func.__qualname__)
            return share(function, *arguments, **options)

        return run

    monkeypatch.setattr(plan, "MANY_CELLS", 1)
    monkeypatch.setattr(halves, "CONVERTED_FROM", 1)
    monkeypatch.setattr(jit, "CELLS_PER_THREAD", 1)
    monkeypatch.setattr(choice, "in_parts", noting(jit.in_parts))
    monkeypatch.setattr(general, "in_threads", noting(jit.in_threads, "general"))
    return names


@each_case
def test_the_expected_kernels_do_the_work(case, ran):
    spec, x, dy = problem(case)
    layer = FORMULATIONS["dispatch"](spec)
    calls = lambda: pool2d(x, spec), lambda: layer.forward(x), lambda: layer.backward(dy)
    for call, expected in zip(calls, case.kernels.split(), strict=True):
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


@long
@pytest.mark.parametrize(
    ("x_size", "dy_size"), [(1e-25, 1), (1e25, 1), (1e15, 1e-30), (1e-12, 1e30)]
)
def test_the_norm_keeps_its_range(x_size, dy_size):
    spec, x, dy = problem(NORM)
    assert_agrees(spec, x * x_size, dy * dy_size)


@on_cases(MAX_2, RESNET, AVERAGE_2, INCEPTION, LARGE_MAX)
def test_one_nan_is_found_wherever_it_is(case):
    spec, x, _ = problem(case)
    x = x[:1, :1]
    for cell in np.ndindex(x.shape):
        spoilt = x.copy()
        spoilt[cell] = np.nan
        assert_array_equal(pool2d(spoilt, spec), FORMULATIONS["loops"](spec).forward(spoilt))


@long
@pytest.mark.parametrize("width", range(15, 50))
def test_every_remainder_of_a_vector(width):
    assert_agrees(*problem(Case("max", {"pool_size": 3, "stride": 2, "padding": 1}, (1, 5, width))))
    assert_agrees(*problem(Case("avg", {**ANY, "padding": 2}, (1, 5, width))))
    assert_agrees(*problem(Case("max", CENTRED, (1, 3, width))))


@long
@pytest.mark.parametrize("size", range(10, 35))
def test_large_windows_of_every_size(size):
    spec = PoolSpec("max", (size, 44 - size), 1, "same")
    x = np.random.default_rng(0).normal(size=(2, 45, 47)).astype(np.float32)
    assert_array_equal(pool2d(x, spec), FORMULATIONS["loops"](spec).forward(x))


def test_minus_infinity_needs_no_general_kernel(ran):
    assert_agrees(*problem(RESNET, EXTREMES["minus_inf"]))
    assert "general" not in ran[:-1]  # the last is backward


@on_cases(MAX_2, RESNET, AVERAGE_2, INCEPTION, NORM)
def test_one_nan_leaves_most_rows_to_the_tuned_kernel(case, monkeypatch):
    spec, x, _ = problem(case)
    x, again = np.concatenate([x] * 100), []
    x.flat[1] = np.nan
    monkeypatch.setattr(general, "forward", lambda todo, *_: again.extend(todo))
    pool2d(x, spec)
    assert 0 in again and len(again) < 40


@long
@pytest.mark.parametrize("mode", ["max", "avg", "pnorm"])
@pytest.mark.parametrize("odd", [np.nan, np.inf, 3e38, 1e-25])
def test_a_few_odd_channels_among_many_are_done_again(mode, odd):
    spec, x, dy = problem(Case(mode, {**ANY, "stride": (3, 2), "padding": 2, **LAST}, (17, 8, 7)))
    x[0, :2, -2:, 5] = x[2, -2:, :2, 16] = odd
    assert_agrees(spec, x, dy)


@long
@pytest.mark.parametrize(
    ("case", "dtype"),
    [(MAX_2, "u1"), (RESNET, "u1"), (RESNET, "i8"), (RESNET, "?"), (INCEPTION, "u1"),
     (LARGE_MAX, "u1"), (LARGE_MAX, "i2"), (ZERO_MAX, "i1"), (ZERO_MAX, "u8"), (ZERO_FLAT, "u1"),
     (AVERAGE_2, "u1"), (GLOBAL, "u1"), (GLOBAL_LAST, "u1"), (NORM, "u1")],
    ids=str,
)  # fmt: skip
def test_integers_are_tuned_and_keep_their_whole_range(case, dtype, ran):
    assert_agrees(*integer_problem(case, dtype))
    assert "general" not in ran[:-1]  # the last is backward


def test_float16_converts_as_in_numpy():
    every_half = np.arange(2**16, dtype=np.uint16).view(np.float16)
    bits = every_half.astype(np.float32).view(np.uint32)
    around_each_tie = [bits + np.uint32(offset) for offset in (0, 0xFFF, 0x1000, 0x1001)]
    small = (np.arange(2**14) * 2.0**-27).astype(np.float32).view(np.uint32)
    anything = np.random.default_rng(0).integers(2**32, size=10**5, dtype=np.uint32)
    singles = np.concatenate([*around_each_tie, small, anything]).view(np.float32)
    for array, dtype in ((every_half, np.float32), (singles, np.float16)):
        with np.errstate(all="ignore"):
            found, expected = halves.convert(array, np.dtype(dtype)), array.astype(dtype)
        assert_array_equal(found, expected, strict=True)
        assert_array_equal(np.signbit(found), np.signbit(expected))


@on_cases(MAX_2_LAST, AVERAGE_2)
def test_float16_in_any_order_of_memory(case):
    spec, x, dy = problem(case, dtype=np.float16)
    assert_agrees(spec, np.asfortranarray(x), dy[::-1], tolerance=2e-3)


@long
def test_float64_keeps_its_digits():
    values = np.random.default_rng(0).uniform(1, 2, 99)
    assert_agrees(*problem(AVERAGE_2, values, values, np.float64), tolerance=1e-14)


def test_a_lowered_limit_stops_a_shape_that_pool2d_has_seen(monkeypatch):
    spec, x, _ = problem(MAX_2)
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
            "ceil_mode": st.booleans(),
            "layout": st.just(layout),
            "border": st.just(border),
        }
    )


def large_window(sizes):
    return {"pool_size": sizes, "stride": 1, "padding": "same"}


LAYOUTS = st.sampled_from(["NCHW", "NHWC"])
# The kernel, the mode, the settings that reach it, and the least height and width.
FAMILIES = [
    ("two_by_two", "max", st.fixed_dictionaries({"layout": LAYOUTS}), 2),
    ("separable", "max", size_of(3, 2) | size_of(4, 1, "NHWC"), 1),
    ("separable", "max", size_of(3, 2, **ZEROS) | size_of(4, 1, "NHWC", **ZEROS), 1),
    ("spread", "avg", size_of(4, 1) | size_of(4, 2, "NHWC"), 1),
    ("divide", "pnorm", size_of(4, 1), 1),
    ("flat", "max", st.just(CENTRED), 1),
    ("separable", "max", pairs(10, 16).map(large_window), 16),
    ("planes", "avg", st.just({"output_size": 1}), 1),
    ("pixels", "avg", st.just({"output_size": 1, "layout": "NHWC"}), 1),
]


@long
@pytest.mark.parametrize(("kernel", "mode", "choices", "least"), FAMILIES)
def test_a_kernel_agrees_on_any_shape(kernel, mode, choices, least, ran):
    @settings(max_examples=40)
    @given(choices, st.sampled_from([1, 2, 3, 16, 17, 32]), pairs(least, 50))
    def agrees(chosen, channels, sides):
        try:
            spec, x, dy = problem(Case(mode, chosen, (channels, *sides)))
        except ValueError:
            reject()
        assert_agrees(spec, x, dy)

    agrees()
    assert sum(kernel in name for name in ran) >= 8


@pytest.mark.parametrize(
    ("shape", "layout", "kernel"),
    [
        ((1, 64, 64, 16), "NHWC", "average_pixels"),
        ((1, 300, 300, 3), "NHWC", "general"),
        ((1, 2, 256, 256), "NCHW", "average_planes"),
    ],
)
def test_a_long_float32_sum_keeps_its_digits(shape, layout, kernel, ran):
    y = pool2d(np.full(shape, 0.1, np.float32), PoolSpec("avg", output_size=1, layout=layout))
    assert y.dtype == np.float32
    assert_allclose(y, 0.1, rtol=1e-6)  # one float32 total would be 4e-5 away, or more
    assert ran == [kernel]
