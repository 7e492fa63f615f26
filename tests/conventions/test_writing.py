"""A written call computes its spec, or there is no call."""
# ruff: noqa: E501 (one case to a line)

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from lesson_lib import FORMULATIONS, PoolSpec
from lesson_lib.conventions import from_framework, read_layer, to_framework
from lesson_lib.conventions.spellings import spellings
from lesson_lib.conventions.translation import WRITERS, call_for
from lesson_lib.core.geometry import place_windows
from lesson_lib.formulations.properties import PropertyPool
from tests.strategies import TIES, problems

LAST = {"layout": "NHWC"}
NODE = 'onnx.helper.make_node("{}", ["x"], ["y"]{})'.format

TEXTS = [
    (PoolSpec(), "pytorch", "nn.MaxPool2d(2)"),
    (PoolSpec("avg", border="zero", ties="split"), "pytorch", "nn.AvgPool2d(2)"),
    (PoolSpec("avg", 3, 1, "same"), "pytorch", "nn.AvgPool2d(3, stride=1, padding=1, count_include_pad=False)"),
    (PoolSpec("max", 2, 2, "same"), "pytorch", "nn.MaxPool2d(2, ceil_mode=True)"),
    (PoolSpec("avg", 3, ceil_mode=True, divisor="window"), "pytorch", "nn.AvgPool2d(3, ceil_mode=True, divisor_override=9)"),
    (PoolSpec("pnorm", (2, 3), p=4), "pytorch", "nn.LPPool2d(4, (2, 3))"),
    (PoolSpec("avg", output_size=7), "pytorch", "nn.AdaptiveAvgPool2d(7)"),
    (PoolSpec("max", 3, 1, 1, **LAST), "keras", 'keras.layers.MaxPooling2D(3, strides=1, padding="same")'),
    (PoolSpec("avg", output_size=1), "keras", 'keras.layers.GlobalAveragePooling2D(data_format="channels_first", keepdims=True)'),
    (PoolSpec("max", 4, 1, ((0, 2), (1, 3))), "onnx", NODE("MaxPool", ", kernel_shape=[4, 4], pads=[0, 1, 2, 3]")),
    (PoolSpec("max", output_size=1), "onnx", NODE("GlobalMaxPool", "")),
    (PoolSpec("max", 3, 2, ceil_mode=True, **LAST), "flax", "nn.max_pool(x, (3, 3), strides=(2, 2), padding=((0, 1), (0, 1)))"),
    (PoolSpec("avg", 3, 2, "full"), "nntrainer", "pooling=average | pool_size=3,3 | stride=2,2 | padding=2"),
]  # fmt: skip

REFUSALS = [
    (PoolSpec("max", 3, 2, "same"), "pytorch", "unlike 'same'. Pad x with -inf first, and"),
    (
        PoolSpec("max", 3, 1, ((1, 0), (0, 0))),
        "pytorch",
        "-inf first (top 1, bottom 0, left 0, right 0)",
    ),
    (PoolSpec("max", 4, 1, "same"), "pytorch", "first (top 1, bottom 2, left 1, right 2)"),
    (
        PoolSpec("avg", 3, 1, 2),
        "pytorch",
        "at most half the window, not 2. Pad x with zeros first (2 on every side)",
    ),
    (PoolSpec("max", 3, 1, 1, border="zero"), "pytorch", "counts it. Pad x with zeros first"),
    (PoolSpec("avg", dilation=2), "pytorch", "no dilation"),
    (PoolSpec("pnorm", p=3), "pytorch", "x.abs()"),
    (PoolSpec("pnorm", ceil_mode=True), "pytorch", "scales up"),
    (PoolSpec(**LAST), "pytorch", "Transpose x, and use layout='NCHW'"),
    (PoolSpec(ties="split"), "pytorch", "Use ties='first'"),
    (PoolSpec("max", 3, 2, 1), "keras", "'valid' or 'same', not 1"),
    (PoolSpec(output_size=1), "keras", "Use ties='split'"),
    (PoolSpec("avg", 3, 1, "same", divisor="window"), "keras", "real cells only"),
    (PoolSpec("pnorm", p=2.5), "onnx", "integer, not 2.5"),
    (PoolSpec("max", 3, 2, "same", dilation=2), "onnx", "misplaces SAME"),
    (PoolSpec("max", 3, 5, "same"), "onnx", "misplaces SAME"),
    (PoolSpec(output_size=7), "onnx", "no adaptive pooling to output_size=7"),
    (PoolSpec(), "flax", "layout='NHWC'"),
    (PoolSpec("max", 3, 2, "same_lower"), "nntrainer", "no padding='same_lower'"),
    (PoolSpec(), "yarnn", "not a system that to_framework can write for"),
]


@pytest.mark.parametrize(("spec", "system", "text"), TEXTS)
def test_the_call_is_what_a_person_would_write(spec, system, text):
    assert to_framework(spec, system) == text


@pytest.mark.parametrize(("spec", "system", "message"), REFUSALS)
def test_a_refusal_gives_the_reason_and_the_cure(spec, system, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        to_framework(spec, system)


def test_every_obstacle_is_listed():
    with pytest.raises(ValueError, match=r"(?s)channels last.*p-norm.*dilation"):
        to_framework(PoolSpec("pnorm", dilation=2), "flax")


@pytest.mark.parametrize("examples", [20, pytest.param(150, marks=pytest.mark.long)])
def test_a_written_call_reads_back_as_the_same_pooling(examples):
    @settings(max_examples=examples)
    @given(problems(palettes=[TIES]))
    def holds(problem):
        spec, x, dy = problem
        for system, ties in product(WRITERS, ("first", "split")):
            ours = FORMULATIONS["dispatch"](replace(spec, ties=ties), backend="numpy")
            try:
                op, arguments = call_for(ours.spec, system)
            except ValueError as error:
                assert "has no single call" in str(error)
                continue
            theirs = FORMULATIONS["dispatch"](
                from_framework(system, op, **arguments), backend="numpy"
            )
            assert_allclose(theirs.forward(x), ours.forward(x))
            assert_allclose(theirs.backward(dy), ours.backward(dy))
            assert read_layer(to_framework(ours.spec, system)) == theirs.spec
            if system == "nntrainer":
                assert PropertyPool(to_framework(ours.spec, system)).spec == theirs.spec

    holds()


def windows_along_a_row(spec, length):
    """Each window's cells, and its divisor or whether a zero competes; None if x is refused."""
    try:
        placed = place_windows(spec, 1, length)
    except ValueError:
        return None
    with_padding = place_windows(replace(spec, divisor="padded"), 1, length).divisors
    without = place_windows(replace(spec, divisor="real"), 1, length).divisors
    zeros = (with_padding > without) & (spec.border == "zero")
    extra = placed.divisors[0] if spec.mode == "avg" else zeros
    return [list(range(length)[cells]) for cells in placed.cols.slices], np.ravel(extra).tolist()


@pytest.mark.parametrize("ceil_mode", [False, True])
@pytest.mark.parametrize(
    "counting",
    [{"mode": "max", "border": "zero"}]
    + [{"mode": "avg", "divisor": divisor} for divisor in ("real", "padded", "window", 3)],
)
@pytest.mark.extra
def test_other_spellings_place_the_same_windows_on_every_length(counting, ceil_mode):
    paddings = ["same", "same_lower", "full", 0, (0, 1), (0, (0, 1)), (0, (1, 0)), (0, (0, 2))]
    for size, stride, padding in product((1, 2, 3), (1, 2, 3), paddings):
        spec = PoolSpec(
            pool_size=(1, size), stride=stride, padding=padding, ceil_mode=ceil_mode, **counting
        )
        for other, length in product(set(spellings(spec)) - {spec}, range(1, 7)):
            assert windows_along_a_row(other, length) == windows_along_a_row(spec, length), other
