"""Text as people paste it."""
# ruff: noqa: E501 (one case to a line)

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from lesson_lib import PoolSpec
from lesson_lib.conventions import SYSTEMS, read_layer, read_model, to_framework
from lesson_lib.conventions.comparison import default_call

RESNET = PoolSpec("max", 3, 2, 1)
SAME = PoolSpec("max", 3, 2, "same", layout="NHWC")
CAFFE = PoolSpec("max", 3, 2, ceil_mode=True)
DARKNET = PoolSpec("max", 2, 2, ((0, 1), (0, 1)))
CONFIG = {"name": "max_pooling2d_1", "trainable": True, "dtype": {"class_name": "DTypePolicy"}, "pool_size": (3, 3), "padding": "same", "strides": (2, 2), "data_format": "channels_last"}  # fmt: skip
PRINTED_NODE = """input: "x"
output: "y"
op_type: "MaxPool"
attribute {\n  name: "auto_pad"\n  s: "SAME_UPPER"\n  type: STRING\n}
attribute {\n  name: "kernel_shape"\n  ints: 3\n  ints: 3\n  type: INTS\n}
attribute {\n  name: "strides"\n  ints: 2\n  ints: 2\n  type: INTS\n}
"""

PASTES = [
    ("nn.MaxPool2d(3, 2, 1)", RESNET),
    ("maxpool2d (3,2,1)", RESNET),
    ("\x1b[1;32mMaxPool2d\x1b[0m(3, 2, 1)", RESNET),
    ("        self.pool = torch.nn.MaxPool2d(kernel_size=3, stride=2, padding=1),  # it's not AvgPool2d(2", RESNET),
    (">>> m = nn.MaxPool2d(\r\n...     3,  # size\r\n...     stride=2, padding=1,\r\n... )\r\n>>> m(x)", RESNET),
    ("In [7]: nn.MaxPool2d(3,\n   ...:     2, 1)", RESNET),
    ("\ufeff```python\nnn.MaxPool2d(3,\u00a02, 1)\n```", RESNET),
    ("  (maxpool): MaxPool2d(kernel_size=3, stride=2, padding=1, dilation=1, ceil_mode=False)", RESNET),
    ("x = F.max_pool2d(F.relu(self.conv1(x)), 3, 2, 1)", RESNET),
    ("return torch.max_pool2d(input=x, kernel_size=[3], stride=[2], padding=[1])", RESNET),
    ("nn.Sequential(nn.Conv2d(c, d, 3), nn.MaxPool2d(3, 2, 1), nn.ReLU())", RESNET),
    ("F.max_pool2d(x, 3, 2, 0, 1, True)", CAFFE),
    ("nn.MaxPool2d(3, 2, 0, 1, True)", PoolSpec("max", 3, 2)),  # here the fifth is return_indices
    ("F.adaptive_avg_pool2d(x, (1, 1))", PoolSpec("avg", output_size=1)),
    ("F.lp_pool1d(x, 2, 3)", PoolSpec("pnorm", (1, 3))),
    ("LPPool2d(norm_type=inf, kernel_size=2, stride=None, ceil_mode=False)", PoolSpec("pnorm", p=1e30)),
    ("nn.LPPool2d(math.inf, 2)", PoolSpec("pnorm", p=1e30)),
    ("x = layers.MaxPooling2D((3, 3), strides=2, padding=“same”, name=name + '_pool')(x)", SAME),
    ("model.add(tf.keras.layers.MaxPool2D(3, 2, ‘same’))", SAME),
    ("MaxPool2D(3, 2, 'same')", SAME),
    ("keras.ops.max_pool(x, 3, padding='same')", replace(SAME, stride=3)),
    ("layers.MaxPool1D(3)", PoolSpec("max", (1, 3), layout="NHWC")),
    ("layers.GlobalAveragePooling2D()(x)", PoolSpec("avg", output_size=1, layout="NHWC")),
    ("tf.nn.max_pool(h, ksize=[1, 3, 3, 1], strides=[1, 2, 2, 1], padding='SAME', name='pool1')", SAME),
    ("nn.max_pool(h, [1, 3, 3, 1], [1, 2, 2, 1], 'SAME')", SAME),
    ("tf.nn.max_pool2d(h, 3, 2, 'SAME')", SAME),
    ("tf.nn.avg_pool(h, 3, 2, 'SAME')", replace(SAME, mode="avg")),
    ("nn.avg_pool(h, (3, 3), (2, 2), 'SAME')", replace(SAME, mode="avg", divisor="window")),
    ("helper.make_node('MaxPool', inputs=[a], outputs=['y'], name='p', kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])", RESNET),
    ("op.MaxPool(x, kernel_shape=[3, 3])", PoolSpec("max", 3, 1)),
    ("%9 = MaxPool[ceil_mode = 0, kernel_shape = [3, 3], pads = [1, 1, 1, 1], strides = [2, 2]](%8)", RESNET),
    ("%9 : Float(1, 8, 4, 4) = onnx::GlobalAveragePool(%8), scope: Net/AdaptiveAvgPool2d[pool]", PoolSpec("avg", output_size=1)),
    ('   y = MaxPool <auto_pad: string = "SAME_UPPER", kernel_shape: ints = [3, 3], strides: ints = [2, 2]> (x)\n', replace(SAME, layout="NCHW")),  # from onnx.printer
    (PRINTED_NODE, replace(SAME, layout="NCHW")),
    ("torch.ops.aten.max_pool2d.default(relu, [3, 3], [2, 2], [1, 1])", RESNET),
    ("nn.MaxPool2d(2 * 1 + 1, 2, padding=(3 - 1) // 2)", RESNET),
    (" 9\tpool = nn.MaxPool2d(3,\n10\t    2, 1)", RESNET),
    ("+ pool = nn.MaxPool2d(3,\n+     stride=2, padding=1)", RESNET),
    ("pool = functools.partial(nnx.max_pool, window_shape=(3, 3), strides=(2, 2), padding='SAME')", SAME),
    ("import mlx.nn as mnn\nfrom torch import nn\nnn.MaxPool2d(3, 2, 1)", RESNET),
    ("pooling_param { kernel_size: 3 stride: 2 pad: 1 ceil_mode: false }", RESNET),
    ("MaxPooling2D(3, 2, 'same')\n max_pooling2d (MaxPooling2D)  (None, 9, 9, 32)  0", SAME),
    (repr(SAME), SAME),
    (json.dumps(SAME.to_dict()), SAME),
    (CONFIG, SAME),
    (repr(CONFIG), SAME),
    ({"class_name": "AveragePooling2D", "config": CONFIG}, replace(SAME, mode="avg")),
    (json.dumps({"module": "keras.layers", "class_name": "MaxPooling2D", "config": CONFIG}, indent=2) + ",", SAME),
    ("pooling_param { pool: MAX kernel_size: 3 stride: 2 }", CAFFE),
    ('layer {\r\n  name: "pool1"\r\n  type: "Pooling"\r\n  pooling_param {\r\n    pool : MAX  # or AVE\r\n    kernel_size: 3, stride: 2\r\n    engine: CAFFE\r\n  }\r\n}', CAFFE),
    ("pool: MAX\nkernel_size: 3\nstride: 2", CAFFE),
    ("def max_pool(x):\n    return tf.nn.max_pool(x, 3, 2, 'SAME')", SAME),
    ("[maxpool]\nsize=2\nstride=2", DARKNET),
    ("[MaxPool] size = 2 stride = 2", DARKNET),
    ("[max]\r\n; size=3\r\nstride=2  # halve\r\nstride=3\r\n\r\n[convolutional]\r\nsize=3", DARKNET),
    ("[maxpool]\nType = pooling2d\ninput_layers = conv\npooling = max\npool_size = 3,3 ; big\nstride=2,2\npadding=1", RESNET),
    ("from torch.nn import Conv2d, MaxPool2d as Shrink\nShrink(3, 2, 1)", RESNET),
    ("from keras.layers import (\n  MaxPool2D as MP,\n)\nMP(3, 2, 'same')", SAME),
    ("import torch.nn.functional as fn\nfn.max_pool2d(h, 3, 2, 1)", RESNET),
    ("h.max_pool2d(kernel_size=3, stride=2, padding=1)", RESNET),
    ("nn.LPPool2d(1, 2)", PoolSpec("avg", divisor=1)),
]  # fmt: skip

REFUSALS = [
    ("x.max_pool2d((3, 3), 2)", "may be a tensor's method"),
    ("h = h.relu().avg_pool2d(k, 2)", "may be a tensor's method"),
    ("F.max_pool2d(3, 2)", "with x first"),
    ("nn.LPPool2d(3, 2)", "as after a ReLU, use PoolSpec('pnorm', pool_size=2, p=3"),
    ("F.lp_pool1d(x, 2.5, 2)", "it is not a norm"),
    ("nn.LPPool2d(2, 2, ceil_mode=True)", "scales up a last window"),
    ("from mindspore.nn import MaxPool2d as Shrink\nShrink(2)", "mindspore has its own defaults"),
    ("nn.MinPool2d(2)", "negate twice"),
    ("sum_pool(x, 2)", "divisor=1"),
    ("pooling_param { pool: SUM kernel_size: 2 }", "divisor=1"),
    ("tf.nn.max_pool(x, [1, 1, 1, 2], 1, 'VALID')", "To pool over channels"),
    ('{"pooling_mode_mean_tokens": true}', "not a Keras layer's"),
    ("RuntimeError: Given input size: (4x1x6). Calculated output size: (4x0x3). Output size is too small", "smaller than the window"),
    ("MaxPooling2D.call().\nNegative dimension size caused by subtracting 2 from 1 for '{{node", "smaller than the window"),
    ("ValueError: Computed output size would be negative. Received:", "smaller than the window"),
    ("", "no pooling layer in this text"),
    ("nn.Conv2d(3, 8, 3)", "no pooling layer in this text"),
    ("# nn.MaxPool2d(2)", "no pooling layer in this text"),
    ("nn.MaxPool2d(k, stride=2)", "k is not a plain value"),
    ("F.avg_pool2d(x, (2, x.size(3)))", "x.size(3) is not a plain value"),
    ("nn.MaxPool2d(**options)", "through * or **"),
    ("nn.MaxPool2d(3, stride=2", "never closed"),
    ("nn.MaxPool2d(3 stride=2)", "not valid Python"),
    ("nn.MaxPool2d(3, kernel_size=2)", "kernel_size is given twice"),
    ("nn.MaxPool2d(3, stride=2, stride=1)", "stride is given twice"),
    ("nn.AdaptiveAvgPool2d(7, 7)", "takes only output_size"),
    ("nn.MaxPool2d(3, strides=2)", "nearest is 'stride'"),
    ("nn.MaxPol2d(2)", "Did you mean MaxPool2d?"),
    ("nn.MaxUnpool2d(2)", "not a pooling op that lesson_lib reads"),
    ("nn.AvgPool2D(3, padding=1)", "Paddle's or Gluon's spelling"),
    ("F.max_pooling_2d(h, 3)", "Chainer's or TFLearn's spelling"),
    ("net = max_pool_2d(net, 2)", "Chainer's or TFLearn's spelling"),
    ("layers.max_pool2d(net, [3, 3])", "TF-Slim's or MindSpore's spelling"),
    ("nn.SpatialMaxPooling(3, 3, 2, 2, 1, 1)", "Lua Torch's spelling"),
    ("import mlx.nn as nn\nnn.MaxPool2d(2)", "mlx has its own defaults"),
    ("from mindspore.nn import MaxPool2d, ReLU\nMaxPool2d(2)", "mindspore has its own defaults"),
    ("│ max_pooling2d (MaxPooling2D)    │ (None, 9, 9, 32)     │  0 │", "summary shows no window"),
    ("max_pooling2d_1 (MaxPooling2 (None, 9, 9, 32)   0", "summary shows no window"),
    ("│    └─MaxPool2d: 2-3     [1, 64, 56, 56]     --", "summary shows no window"),
    (PRINTED_NODE[:-12], "cut short"),
    ("nn.LPPool2d(float('-inf'), 2)", "p=-inf"),
    ("nn.MaxPool2d(3 // 0)", "3 // 0 is not a plain value"),
    ("nn.MaxPool2d([2] * 999999999999)", "is not a plain value"),
    ("h = max_pool(h, 2)", "many libraries have a max_pool"),
    ("nn.MaxPool2d(2), nn.FractionalMaxPool2d(2)", "at random"),
    ("MaxPool2d(2)\n" * 501, "over 500 poolings"),
    ("x = self.maxpool(x)", "made elsewhere"),
    ("nn.MaxPool3d(2)", "use two 2-D poolings"),
    ("layers.GlobalAveragePooling3D()", "use two 2-D poolings"),
    ("tf.nn.avg_pool3d(x, 2, 2, 'SAME')", "use two 2-D poolings"),
    ("mindspore.nn.MaxPool2d(2)", "mindspore has its own defaults"),
    ("nn.MaxPool2d(2)\nnn.AvgPool2d(2)", "has 2 pooling layers"),
    ("pooling_param { kernel_size 3 }", "cannot read 'kernel_size'"),
    ("pooling_param { kernel_size: 3", "never closed"),
    ("[maxpool]\nsize 2", "cannot read 'size 2'"),
    ('{"class_name": "MaxPooling2D", "config": {', "neither whole JSON nor a plain dict"),
    (CONFIG | {"name": "pool1"}, "whether it is a max or an average"),
    ({"class_name": "Sequential", "config": {"layers": []}}, "use read_model"),
    (b"\x80\x04K\x01.", "not a pooling layer"),
    ("x" * 100_001, "the limit is 100,000"),
    ("nn.MaxPool2d(" + "(" * 5000, "nest over 60 deep"),
    ("nn.MaxPool2d(" + "-" * 4900 + "2)", "nn.MaxPool2d"),
    ("nn.MaxPool2d(" + "1+" * 2000 + "2)", "nn.MaxPool2d"),
    ('{"a":' * 19_000, "nested too deeply"),
    ('{"config":' * 201 + "1" + "}" * 201, "over 200 brackets"),
    ('{"name": "' + "[" * 300 + '"}', "a max or an average"),
]  # fmt: skip


def short(value):
    return str(value)[:40]


@pytest.mark.parametrize(("source", "spec"), PASTES, ids=short)
def test_a_paste_is_read_in_its_own_system(source, spec):
    assert read_layer(source) == spec


@pytest.mark.parametrize(("source", "message"), REFUSALS, ids=short)
def test_a_refusal_names_the_cause(source, message):
    with pytest.raises((ValueError, TypeError), match=re.escape(message)):
        read_layer(source)


def test_nothing_is_run(tmp_path):
    with pytest.raises(ValueError, match="nothing is run"):
        read_layer(f"nn.MaxPool2d(open({str(tmp_path / 'made')!r}, 'w'))")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("label", ["(pool): ", "", ">>> net.pool\n"])
@pytest.mark.parametrize("read", [read_layer, read_model])
def test_a_printed_average_warns_of_what_the_print_hides(read, label):
    with pytest.warns(UserWarning, match="hides AvgPool2d's ceil_mode"):
        read(f"{label}AvgPool2d(kernel_size=2, stride=2, padding=0)")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("start", ["nn.", "pool = "])
def test_an_average_in_source_code_hides_nothing(start):
    assert read_layer(f"{start}AvgPool2d(kernel_size=2, stride=2, padding=0)").mode == "avg"


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_calls_of_the_systems_view_read_back(system):
    text, spec = default_call(system, "avg", 3, 2)
    assert read_layer(text) == spec


def test_an_infinite_norm_is_written_as_it_was_read():
    text = 'nn.LPPool2d(float("inf"), 2)'
    assert to_framework(read_layer(text), "pytorch") == text


def test_reading_text_imports_no_framework():
    script = (
        "import sys; from lesson_lib.conventions import read_layer; read_layer('MaxPool2d(2)');"
        "print(*{'torch', 'keras', 'onnx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""
