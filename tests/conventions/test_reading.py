"""Each system's own arguments and defaults."""
# ruff: noqa: E501 (one case to a line)

import re
from itertools import product

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec, pool1d, pool2d
from lesson_lib.conventions import SYSTEMS, from_framework, read_layer, to_framework
from lesson_lib.conventions.comparison import OurLimit, default_call
from lesson_lib.diagnosis import check_pooling
from lesson_lib.formulations.properties import PropertyPool

LAST = {"layout": "NHWC"}
ND4J = {"kh": 3, "kw": 2, "sy": 2, "sx": 1, "ph": 1}
BOOF = {"HH": 3, "WW": 2, "periodY": 2, "y1": 2, "x0": 1}
BOOF_WINDOW = (3, 2), (2, 1), ((0, 2), (1, 0))

MEANINGS = [
    ("pytorch MaxPool2d", {"kernel_size": 3, "dilation": 2}, PoolSpec("max", 3, dilation=2)),
    ("PyTorch avgpool2d", {"kernel_size": 3, "padding": 1}, PoolSpec("avg", 3, 3, 1, divisor="padded")),
    ("pytorch AvgPool2d", {"kernel_size": 2, "count_include_pad": False}, PoolSpec("avg")),
    ("pytorch AvgPool2d", {"kernel_size": 2, "divisor_override": 3}, PoolSpec("avg", divisor=3)),
    ("pytorch LPPool2d", {"norm_type": 4, "kernel_size": 2}, PoolSpec("pnorm", p=4)),
    ("pytorch AdaptiveMaxPool2d", {"output_size": [1, 7]}, PoolSpec(output_size=(1, 7))),
    ("pytorch MaxPool2d", {"kernel_size": [3], "stride": [], "dilation": [2]}, PoolSpec("max", 3, dilation=2)),
    ("pytorch AvgPool1d", {"kernel_size": (3,), "padding": 1}, PoolSpec("avg", (1, 3), (1, 3), (0, 1), divisor="padded")),
    ("pytorch AdaptiveMaxPool1d", {"output_size": 4}, PoolSpec(output_size=(1, 4))),
    ("keras AvgPool2D", {"trainable": True, "dtype": "float32"}, PoolSpec("avg", **LAST)),
    ("keras MaxPool1D", {"padding": "same"}, PoolSpec("max", (1, 2), (1, 2), "same", **LAST)),
    ("keras GlobalAvgPool1D", {}, PoolSpec("avg", output_size=1, **LAST)),
    ("flax max_pool", {"window_shape": (3,), "strides": (2,), "padding": [(1, 0)]}, PoolSpec("max", (1, 3), (1, 2), (0, (1, 0)), **LAST)),
    ("tf.nn max_pool", {"ksize": [1, 3, 2, 1], "strides": [1, 2, 1, 1], "padding": "SAME"}, PoolSpec("max", (3, 2), (2, 1), "same", **LAST)),
    ("tensorflow max_pool2d", {"ksize": [1, 1, 3, 2], "strides": 2, "padding": [[0, 0], [0, 0], [1, 2], [0, 1]], "data_format": "NCHW"}, PoolSpec("max", (3, 2), 2, ((1, 2), (0, 1)))),
    ("tensorflow avg_pool", {"ksize": [1, 3, 1], "strides": 2, "padding": "VALID"}, PoolSpec("avg", (1, 3), (1, 2), **LAST)),
    ("caffe Pooling", {"pool": "AVE", "kernel_h": 3, "kernel_w": 2, "pad": 1}, PoolSpec("avg", (3, 2), 1, 1, ceil_mode=True, divisor="padded")),
    ("caffe Pooling", {"kernel_size": 3, "stride": 2, "round_mode": "FLOOR"}, PoolSpec("max", 3, 2)),
    ("caffe Pooling", {"pool": 1, "global_pooling": True}, PoolSpec("avg", output_size=1)),
    ("darknet maxpool", {"stride": 2}, PoolSpec("max", 2, 2, ((0, 1), (0, 1)))),
    ("darknet local_avgpool", {"size": 5, "stride_x": 2}, PoolSpec("avg", 5, (1, 2), 2)),
    ("darknet avgpool", {}, PoolSpec("avg", output_size=1)),
    ("keras AveragePooling2D", {"padding": "SAME"}, PoolSpec("avg", 2, 2, "same", **LAST)),
    ("keras MaxPooling2D", {"data_format": "channels_first"}, PoolSpec()),
    ("keras GlobalMaxPooling2D", {}, PoolSpec(output_size=1, ties="split", **LAST)),
    ("onnx MaxPool", {"kernel_shape": [4, 5], "pads": [0, 1, 2, 3]}, PoolSpec("max", (4, 5), 1, ((0, 2), (1, 3)))),
    ("onnx MaxPool", {"kernel_shape": [2, 2], "auto_pad": b"SAME_LOWER", "storage_order": 1}, PoolSpec("max", 2, 1, "same_lower")),
    ("onnx MaxPool", {"kernel_shape": [2, 2], "auto_pad": "VALID", "ceil_mode": 1}, PoolSpec("max", 2, 1, ceil_mode=True)),
    ("onnx AveragePool", {"kernel_shape": [3], "strides": [2], "pads": [1, 2], "dilations": [4]}, PoolSpec("avg", (1, 3), (1, 2), (0, (1, 2)), dilation=(1, 4))),
    ("onnx AveragePool", {"kernel_shape": np.array([2, 2]), "count_include_pad": 1}, PoolSpec("avg", 2, 1, divisor="padded")),
    ("onnx GlobalLpPool", {"p": 3}, PoolSpec("pnorm", output_size=1, p=3)),
    ("flax avg_pool", {"window_shape": (2, 2), "padding": [(0, 1), (1, 0)]}, PoolSpec("avg", 2, 1, ((0, 1), (1, 0)), divisor="window", **LAST)),
    ("ruby-dnn MaxPool2D", {"pool_size": 2, "strides": 1, "padding": True}, PoolSpec("max", 2, 1, "same", border="zero", **LAST)),
    ("yarnn AvgPool2d", {}, PoolSpec("avg")),
    ("deepboof SpatialMaxPooling", BOOF, PoolSpec("max", *BOOF_WINDOW, border="zero")),
    ("deepboof SpatialAveragePooling", BOOF | {"type": "CLIPPED"}, PoolSpec("avg", *BOOF_WINDOW)),
    ("nntrainer pooling2d", {"pooling": "Average", "pool_size": "3, 2"}, PoolSpec("avg", (3, 2), 1)),
    ("nd4j Pooling2D", ND4J | {"type": "AVG"}, PoolSpec("avg", (3, 2), (2, 1), (1, 0), divisor="window")),
    ("nd4j Pooling2D", ND4J | {"type": "PNORM", "extra": 3, "isSameMode": True}, PoolSpec("pnorm", (3, 2), (2, 1), "same", p=3)),
]  # fmt: skip

REFUSALS = [
    ("pytorh MaxPool2d", {}, "nearest is 'pytorch'"),
    ("keras AveragePoolng2D", {}, "nearest is 'AveragePooling2D'"),
    ("mxnet Pooling", {}, "not a known system. Use one of: pytorch"),
    ("pytorch MaxPool3d", {"kernel_size": 2}, "use two 2-D poolings"),
    ("pytorch MaxPool1d", {"kernel_size": (2, 2)}, "too many numbers for a 1-D op"),
    ("flax max_pool", {"window_shape": (2, 2, 2)}, "use two 2-D poolings"),
    ("tensorflow max_pool", {"ksize": [1, 2, 2, 2, 1]}, "use two 2-D poolings"),
    ("tensorflow max_pool", {"ksize": [1, 1, 2, 2]}, "across the samples or channels of NHWC"),
    ("caffe Pooling", {"kernel_size": 2, "pad_h": 1}, "either pad, or both pad_h and pad_w"),
    ("caffe Pooling", {"kernel_size": 2, "pad": 2}, "Caffe refuses a pad"),
    ("caffe Pooling", {"kernel_size": 2, "global_pooling": True}, "takes no kernel"),
    ("caffe Pooling", {"kernel_size": 2, "pool": "STOCHASTIC"}, "Use 'MAX', 'AVE'"),
    ("darknet maxpool", {"size": 2, "maxpool_depth": 1}, "To pool over channels"),
    ("keras MaxPooling2D", {"stride": 2}, "nearest is 'strides'"),
    ("keras MaxPooling2D", {"padding": 1}, "padding=1 is not allowed. Use 'valid', 'same'"),
    ("pytorch AvgPool2d", {"kernel_size": 2, "dilation": 2}, "'dilation' is not an argument"),
    ("pytorch MaxPool2d", {}, "no default for kernel_size"),
    ("pytorch MaxPool2d", {"kernel_size": 0}, "kernel_size=0 is out of range"),
    ("pytorch MaxPool2d", {"kernel_size": 3, "padding": 2}, "more than half of kernel_size=3"),
    ("onnx GlobalMaxPool", {"p": 2}, "takes none"),
    (
        "onnx MaxPool",
        {"kernel_shape": [2, 2, 2]},
        "kernel_shape=[2, 2, 2] has three axes. lesson_lib pools only",
    ),
    ("onnx MaxPool", {"kernel_shape": [2, 2], "pads": [1, 1]}, "[top, left, bottom, right]"),
    ("onnx MaxPool", {"kernel_shape": [2], "pads": [1, 1], "auto_pad": "VALID"}, "conflict"),
    ("flax max_pool", {"window_shape": (3, 3), "padding": (0, 1)}, "not Flax's form"),
    ("ruby-dnn MaxPool2D", {"pool_size": 2, "padding": True}, "only at stride 1"),
    ("deepboof SpatialAveragePooling", BOOF | {"type": "MAX_NEGATIVE"}, "Use 'ZERO', 'CLIPPED'."),
    ("nntrainer pooling2d", {"pooling": "pnorm", "pool_size": "2"}, "pooling='pnorm' is not"),
    ("nd4j Pooling2D", ND4J | {"type": "PNORM"}, "extra=2"),
]


@pytest.mark.parametrize(("call", "arguments", "spec"), MEANINGS)
def test_a_call_means_what_it_does_in_its_own_system(call, arguments, spec):
    assert from_framework(*call.split(), **arguments) == spec


@pytest.mark.parametrize(("call", "arguments", "message"), REFUSALS)
def test_a_wrong_call_is_told_what_would_work(call, arguments, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        from_framework(*call.split(), **arguments)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_an_infinite_norm_is_the_largest_magnitude(dtype):
    spec = from_framework("pytorch", "LPPool2d", norm_type=np.inf, kernel_size=2)
    x = np.array([[3, -4, 0, 0, 7, 7], [3.999, 1, 0, 0, 7, -7]], dtype)
    assert pool2d(x, spec).tolist() == [[4, 0, 7]]


@pytest.mark.parametrize("bins", [(None, 2), (3, None), (None, None)])
def test_none_keeps_the_length_of_an_axis_at_any_size(bins):
    spec = from_framework("pytorch", "AdaptiveAvgPool2d", output_size=bins)
    for shape, layer in product([(4, 6), (9, 5)], FORMULATIONS.values()):
        x = np.arange(np.prod(shape)).reshape(shape) % 7
        fixed = PoolSpec("avg", output_size=(bins[0] or shape[0], bins[1] or shape[1]))
        assert layer(spec).forward(x) == pytest.approx(pool2d(x, fixed))
    for saved in (repr(spec), spec.to_dict(), to_framework(spec, "pytorch")):
        assert read_layer(saved) == spec
    assert PropertyPool(FORMULATIONS["properties"](spec).export()).spec == spec
    assert check_pooling(lambda x: pool2d(x, spec), spec)


def test_a_1d_op_leaves_the_channels_apart():
    spec = from_framework("pytorch", "MaxPool1d", kernel_size=2)
    x = [[1, 5, 2, 0], [9, 9, 9, 9]]
    assert pool1d(x, spec).tolist() == pool2d(x, spec).tolist() == [[5, 2], [9, 9]]


def test_caffe_rounds_up_and_divides_by_the_window_clipped_to_its_padding():
    for n, k, s, pad in product(range(4, 9), (2, 3, 4), (1, 2, 3), (0, 1)):
        x = np.arange(n) ** 2
        starts = [i * s - pad for i in range(-(-(n + 2 * pad - k) // s) + 1)]
        windows = [(start, min(start + k, n + pad)) for start in starts if start < n]
        expected = [x[max(start, 0) : end].sum() / (end - start) for start, end in windows]
        spec = from_framework("caffe", "Pooling", pool="AVE", kernel_size=k, stride=s, pad=pad)
        assert pool1d(x, spec) == pytest.approx(expected)


def test_darknet_pads_by_a_total_and_starts_half_of_it_early():
    for n, k, s, given in product(range(5, 9), (2, 3, 5), (1, 2, 3), (None, 0, 1)):
        x, total = -(np.arange(n) * 7 % 5), k - 1 if given is None else given
        starts = [i * s - total // 2 for i in range((n + total - k) // s + 1)]
        spec = from_framework("darknet", "maxpool", size=k, stride=s, padding=given)
        assert pool1d(x, spec).tolist() == [x[max(i, 0) : i + k].max() for i in starts]


def test_our_limits_are_not_blamed_on_the_system():
    with pytest.raises(OurLimit, match=r"flax accepts this.*only padding"):
        default_call("flax", "max", 2, padding=2)
    with pytest.raises(OurLimit, match="4x4 window does not fit a 3x3 input"):
        default_call("flax", "max", 4, shape=(3, 3))


def corners(x, *request):
    """The last output of each system that has words for the request."""
    answers = {}
    for system in SYSTEMS:
        try:
            answers[system] = pool2d(np.array(x, float), default_call(system, *request)[1])[-1, -1]
        except ValueError as error:
            assert str(error).startswith(system)
    return answers


def test_default_calls_show_the_default_strides():
    assert corners([[1, 4, 9]] * 2, "max", 2) == (
        dict.fromkeys(["pytorch", "keras", "ruby-dnn", "yarnn"], 4)
        | dict.fromkeys(["onnx", "flax", "deepboof", "nntrainer"], 9)
    )


def test_default_calls_show_the_divisors():
    assert corners([[8]], "avg", 2, 1, "same") == (
        dict.fromkeys(["keras", "onnx", "nntrainer"], 8)
        | dict.fromkeys(["flax", "ruby-dnn", "nd4j"], 2)
    )


def test_default_calls_show_the_borders():
    assert corners([[-5]], "max", 3, 1, 1) == (
        dict.fromkeys(["pytorch", "onnx", "flax", "nntrainer"], -5) | {"deepboof": 0, "nd4j": 0}
    )


def test_few_systems_have_a_norm_or_a_ceil_mode():
    assert corners([[1, 1], [1, -1]], "pnorm", 2, 2) == {"pytorch": 2, "onnx": 2, "nd4j": 2}
    assert corners([[1, 2, 7]] * 2, "max", 2, 2, 0, True) == {"pytorch": 7, "onnx": 7}


def test_a_default_call_reads_like_its_language():
    assert default_call("pytorch", "max", 3, 2, 1)[0] == "nn.MaxPool2d(3, stride=2, padding=1)"
    ruby = "AvgPool2D.new(2, strides: 1, padding: true)"
    assert default_call("ruby-dnn", "avg", 2, 1, "same")[0] == ruby


def test_an_odd_power_is_translated_only_for_an_x_without_negatives():
    with pytest.warns(match="If x has no negative value"):
        spec = from_framework("pytorch", "LPPool2d", norm_type=3, kernel_size=2)
    assert spec == PoolSpec("pnorm", p=3)
