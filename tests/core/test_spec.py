"""What PoolSpec accepts, refuses and saves."""

import json
import pickle
import re
from dataclasses import FrozenInstanceError, fields
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lesson_lib import PoolSpec
from tests.strategies import specs

FIELDS = [field.name for field in fields(PoolSpec)]


def test_spellings_of_one_pooling_are_equal_and_hash_alike():
    spellings = {
        PoolSpec("max", 3, padding=1),
        PoolSpec(" MAX ", [3, 3], (3, 3), [[1, 1], [1, 1]], layout="nchw"),
        PoolSpec("max", np.array([3, 3]), np.uint8(3), (1, np.int64(1)), ceil_mode=np.False_),
    }
    assert len(spellings) == 1
    assert PoolSpec(padding="Valid") == PoolSpec()


def test_a_pair_of_paddings_means_rows_then_columns():
    assert PoolSpec(padding=(1, 0)).padding == ((1, 1), (0, 0))


def test_a_spec_cannot_be_changed():
    with pytest.raises(FrozenInstanceError):
        PoolSpec().stride = (1, 1)


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"mode": "mean"}, ValueError, "mode='mean' is not allowed. Use 'max', 'avg', 'pnorm'."),
        ({"pool_size": 0}, ValueError, "pool_size=0 is out of range. Use a whole number from 1"),
        ({"pool_size": 2.0}, TypeError, "pool_size=2.0 is not an integer"),
        ({"pool_size": True}, TypeError, "pool_size=True is not an integer"),
        ({"stride": (1, 2, 3)}, ValueError, "stride=(1, 2, 3) is not a pair"),
        ({"padding": -1}, ValueError, "padding=-1 is out of range. Use a whole number from 0"),
        ({"padding": "half"}, ValueError, "'same_lower', 'full' or numbers."),
        ({"ceil_mode": "no"}, TypeError, "ceil_mode='no' is not a truth value"),
        ({"divisor": 0}, ValueError, "divisor=0 is out of range"),
        ({"p": 0.5}, ValueError, "p=0.5 does not give a norm"),
        ({"p": np.inf}, ValueError, "p=inf does not give a norm"),
        ({"p": np.nan}, ValueError, "p=nan does not give a norm"),
        ({"output_size": 2, "stride": 3}, ValueError, "so stride=3 has no meaning"),
        ({"pool_size": 10**6, "dilation": 10**6}, ValueError, "Use a smaller window or dilation"),
    ],
)
def test_a_bad_field_is_named_with_its_cure(settings, error, message):
    with pytest.raises(error, match=re.escape(message)):
        PoolSpec(**settings)


@given(specs())
def test_every_spec_survives_json_pickle_and_repr(spec):
    assert PoolSpec.from_dict(json.loads(json.dumps(spec.to_dict()))) == spec
    assert pickle.loads(pickle.dumps(spec)) == spec
    assert eval(repr(spec)) == spec


def test_specs_saved_in_format_1_still_load_and_save_alike():
    saved = json.loads((Path(__file__).parents[1] / "samples/spec_v1.json").read_text())
    meant = [
        PoolSpec(
            "avg", (3, 2), (2, 1), ((1, 2), (0, 1)),
            dilation=(1, 2), ceil_mode=True, divisor=5, layout="NHWC",
        ),
        PoolSpec("max", 3, padding="same_lower", border="zero", ties="split", layout="NCHW"),
        PoolSpec("pnorm", output_size=(7, 1), divisor="padded", p=2.5, layout="NCHW"),
    ]  # fmt: skip
    assert [PoolSpec.from_dict(each) for each in saved] == meant
    assert [spec.to_dict() for spec in meant] == saved


def test_a_saved_spec_may_leave_fields_out():
    assert PoolSpec.from_dict({"pool_size": 3}) == PoolSpec("max", 3, 3)


@pytest.mark.parametrize(
    ("saved", "message"),
    [({"version": 2}, "version 2"), ({"kernel": 3}, "'kernel'.*'pool_size'"), ("{}", "to_dict")],
)
def test_a_dict_from_elsewhere_is_refused(saved, message):
    with pytest.raises((ValueError, TypeError), match=message):
        PoolSpec.from_dict(saved)


WORDS = st.sampled_from(["max", "Avg", "same", "FULL", "zero", "window", "split", "nhwc"])
NUMPY = st.sampled_from([np.int8(3), np.float16(2), np.True_, np.array(2), np.ones((2, 2), int)])
SCALARS = st.integers(0, 4) | st.integers() | st.floats() | st.fractions() | st.complex_numbers()
SCALARS |= WORDS | NUMPY | st.none() | st.booleans() | st.text() | st.binary() | st.decimals()
ANYTHING = SCALARS | st.lists(SCALARS | st.tuples(SCALARS, SCALARS), max_size=3)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(FIELDS), ANYTHING, min_size=1, max_size=2))
def test_arbitrary_fields_give_a_sound_spec_or_a_clear_error(settings):
    try:
        spec = PoolSpec(**settings)
        assert {PoolSpec.from_dict(json.loads(json.dumps(spec.to_dict())))} == {spec}
        assert min(spec.output_shape((5, 6))) >= 1
    except (ValueError, TypeError) as error:
        assert re.search(r"\. (Use|Leave) ", str(error))
