"""The general kernels agree with `loops`, on long rows and on every kind of run."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from lesson_lib import PoolSpec, pool1d
from lesson_lib.backends.general.runs import runs_for
from lesson_lib.core.geometry import place_windows
from tests.backends.agreement import EXTREMES, TIES, Case, assert_agrees, integer_problem, problem
from tests.strategies import pairs, specs

LAST = {"layout": "NHWC"}
PLACINGS = [
    ({"pool_size": 3, "stride": 2, "padding": 1}, (2, 9, 77)),
    ({"pool_size": 4, "stride": 1, "padding": "full", "dilation": (2, 1)}, (1, 9, 47)),
    ({"dilation": (3, 2), "stride": (1, 2)}, (1, 9, 69)),
    ({"pool_size": 4, "stride": 3, "padding": 2, **LAST}, (37, 8, 7)),
    ({"pool_size": 4, "stride": (2, 5), "ceil_mode": True, **LAST}, (3, 9, 34)),
    ({"pool_size": 4, "stride": 1, "padding": 2, "dilation": (1, 2), **LAST}, (17, 5, 13)),
    ({"pool_size": 4, "stride": 3, "padding": 3}, (2, 7, 29)),
    ({"pool_size": (2, 40), "stride": (1, 35)}, (2, 3, 120)),
    ({"pool_size": (10, 17), "stride": 1, "padding": "same"}, (1, 71, 19)),
    ({"output_size": (3, 5)}, (2, 7, 13)),
    ({"output_size": (9, 16), **LAST}, (2, 7, 8)),
]
RULES = [("max", {}), ("max", {"border": "zero"}), ("max", {"ties": "split"}), ("avg", {})]
CASES = [Case(mode, rule | placing, sizes) for mode, rule in RULES for placing, sizes in PLACINGS]


@pytest.mark.parametrize("dtype", ["f8", pytest.param("f4", marks=pytest.mark.extra)])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_ties_and_extreme_values(case, dtype):
    for values in (TIES, *EXTREMES.values()):
        assert_agrees(*problem(case, values, dtype=dtype))
    for values in ("nan", "infinite"):
        assert_agrees(*problem(case, dy_values=EXTREMES[values], dtype=dtype))


@pytest.mark.long
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "i2", "i8", "u8"])
def test_integers_keep_their_whole_range(dtype):
    for case in CASES:
        if case.mode == "max" or dtype == "u1":
            assert_agrees(*integer_problem(case, dtype))


@pytest.mark.long
@settings(max_examples=1000)
@given(specs(), st.sampled_from([1, 3, 16, 35]), pairs(1, 45), st.sampled_from(["nan", "infinite"]))
def test_any_spec_on_any_shape(spec, channels, sides, values):
    fields = {name: value for name, value in vars(spec).items() if name != "mode"}
    try:
        awkward = problem(Case(spec.mode, fields, (channels, *sides)), EXTREMES[values], dtype="f8")
    except ValueError:
        reject()
    assert_agrees(*awkward)


def test_windows_that_touch_no_padding_are_one_run():
    runs = runs_for(place_windows(PoolSpec("max", 3, 2, 1), 7, 7), 1)
    assert runs.table.tolist() == [[0, 0, 1, 2], [1, 1, 3, 3], [5, 4, 1, 2]]
    assert runs.picks.tolist() == [0, 1, 3, 4]


def test_a_long_stride_does_not_pool_at_every_position():
    spec = PoolSpec("max", (1, 1000))
    assert runs_for(place_windows(spec, 1, 5000), 1).length == 5
    assert pool1d(np.arange(5000.0), spec).tolist() == [999, 1999, 2999, 3999, 4999]
