"""A model gives the poolings that can be read, names the others, and says why a shape is unknown."""
# ruff: noqa: E501 (one case to a line)

import json

import pytest

from lesson_lib import PoolSpec
from lesson_lib.conventions import read_model
from lesson_lib.conventions.models import open_model
from lesson_lib.widgets import explore_model
from tests.conventions.test_models import keras


def sequential(*layers):
    return keras("Sequential", "net", layers=list(layers))


def notebook(*cells):
    cells = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": cells})


GOOD = keras("MaxPooling2D", "a")
PARTLY_READ = [
    ("\n# a net\na = nn.MaxPool2d(2)\nb = nn.MaxPool2d(k)\nc = nn.AvgPool2d(3)", "a c", "b (line 4): k is not a plain value"),
    ("a = partial(\n nn.MaxPool2d, 2)\nb = nn.MaxPool3d(2)", "a", "b (line 3): MaxPool3d pools a volume"),
    ("a = nn.MaxPool2d(2)\nb = nn.FractionalMaxPool2d(2)", "a", "b (line 2): nn.FractionalMaxPool2d places"),
    ("maxpool = nn.MaxPool2d(2)\nmaxpool(x), self.avgpool(x), mp.Pool(4)\ntf.nn.pool(x, [2], 'MAX')", "maxpool", "pool (line 3): tf.nn.pool is not"),
    ("b = slim.max_pool2d(x, 2)\n", "", "b (line 1): slim has its own defaults"),
    (notebook(("markdown", "nn.AvgPool2d(5)"), ("code", "%pip install x\na = nn.MaxPool2d(2)"), ("code", "\nb = nn.MaxPool2d(k)")), "a", "b (code cell 2, line 2)"),
    (sequential(keras("MaxPooling3D", "b"), GOOD), "a", "b: MaxPooling3D pools a volume"),
    (sequential(keras("BlurPool", "b"), GOOD), "a", "b: lesson_lib cannot read a pooling of the class BlurPool"),
    (sequential(keras("TFOpLambda", "tf.nn.max_pool"), GOOD), "a", "tf.nn.max_pool: lesson_lib cannot read"),
    ("[maxpool]\nmaxpool_depth=1\n[avgpool]", "avgpool 1", "maxpool 0: maxpool_depth"),
    ("[b]\ntype=pooling2d\npooling=min\n[a]\ntype=pooling2d\npooling=global_max", "a", "b: pooling='min'"),
    ('layer { name: "b" type: "ROIPooling" roi_pooling_param { pooled_w: 7 } }\nlayer { name: "a" pooling_param { kernel_size: 2 } }', "a", "b: it has no pooling_param"),
]  # fmt: skip


@pytest.mark.parametrize(("source", "listed", "note"), PARTLY_READ, ids=[each[2] for each in PARTLY_READ])  # fmt: skip
def test_one_unreadable_pooling_is_named_and_the_rest_are_listed(source, listed, note):
    with pytest.warns(UserWarning) as caught:
        assert " ".join(read_model(source)) == listed
    (warning,) = caught
    assert str(warning.message).startswith(f"Not listed: {note}")


def test_the_widget_shows_what_is_not_listed():
    shown = repr(explore_model("a = nn.MaxPool2d(2)\nb = nn.MaxPool2d(k)"))
    assert "Not listed: b (line 2)" in shown and "Some shapes are unknown" in shown
    with pytest.raises(ValueError, match="use two 2-D poolings"):
        explore_model("nn.MaxPool3d(2)")


UNKNOWN = [
    ("[maxpool]", None, "does not state its input's shape"),
    ("[maxpool]\nsize=3\npadding=0", (1, 1, 2, 2), "at layer maxpool 0, a 3x3 window does not fit"),
    ("[reorg]\n[dropout]\n[maxpool]", (1, 1, 8, 8), "the shape after layer reorg 0"),
    ("[convolutional]\nsize=9\n[maxpool]", (1, 1, 8, 8), "at layer convolutional 0, a 9x9 window"),
    ("pooling_param { kernel_size: 2 }", (1, 1, 8, 8), "an input shape is not used"),
    (sequential(keras("Lambda", "f"), sequential(keras("InputLayer", "x", batch_shape=[None, 4, 4, 1]), GOOD)), (1, 8, 8, 1), "after layer f"),
]  # fmt: skip


@pytest.mark.parametrize(("source", "shape", "why"), UNKNOWN, ids=[each[2] for each in UNKNOWN])
def test_an_unknown_shape_has_its_reason(source, shape, why):
    *_, layer = open_model(source, shape).layers.values()
    assert layer.output_shape is None and why in layer.note


def test_darknet_shapes_follow_a_crop_and_an_upsampling():
    text = "[crop]\ncrop_height=6\ncrop_width=4\n[upsample]\nstride=3\n[maxpool]\nstride=2"
    assert read_model(text, (1, 3, 8, 8))["maxpool 2"].output_shape == (1, 3, 9, 6)


@pytest.mark.parametrize("line", ["pooling=None,", "[net])", "pooling_params = 2"])
def test_python_is_not_taken_for_another_format(line):
    source = f"y = layers.MaxPooling2D(3)(x)\nbuild(\n  [x, y],\n  {line}\n)"
    assert [one.spec for one in read_model(source).values()] == [PoolSpec("max", 3, layout="NHWC")]


def test_names_that_look_numbered_do_not_hide_a_layer():
    names = "p", "p (2)", "p"
    model = sequential(*(keras("MaxPooling2D", name, pool_size=k) for k, name in enumerate(names, 1)))  # fmt: skip
    sizes = {name: layer.spec.pool_size[0] for name, layer in read_model(model).items()}
    assert sizes == {"p": 1, "p (2)": 2, "p (3)": 3}


@pytest.mark.parametrize("nested", [False, True])
def test_each_call_of_a_shared_keras_2_layer_has_its_own_shape(nested):
    first = int(nested)  # the call that built a nested model is not saved
    calls = [[["x", 0, 0, {}]], [["between", 0, 0, {}]]]
    model = keras("Functional", "net", layers=[
        keras("InputLayer", "x", batch_input_shape=[None, 32, 32, 3]),
        keras("Sequential", "shared", calls, layers=[GOOD]) if nested else keras("MaxPooling2D", "shared", calls),
        keras("MaxPooling2D", "between", [[["shared", first, 0, {}]]]),
        keras("MaxPooling2D", "early", [[["shared", first, 0, {}]]]),
        keras("MaxPooling2D", "late", [[["shared", first + 1, 0, {}]]]),
    ])  # fmt: skip
    assert [layer.input_shape[1] for layer in read_model(model).values()] == [32, 16, 8, 16, 4]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("line", ["net_without_max_pool.summary()", "model_max_pool(x)", "max_pool_net.fit(x)", "x.mean((0, 1))", "torch.mean(torch.ones((2, 3)))", "np.mean(x, (2, 3))"])  # fmt: skip
def test_a_call_that_is_no_pooling_is_neither_listed_nor_named(line):
    assert list(read_model(f"a = layers.MaxPooling2D(2)\n{line}")) == ["a"]


@pytest.mark.parametrize(
    ("call", "layout"),
    [
        ("x.mean((2, 3))", "NCHW"),
        ("self.body(x).mean(dim=[-2, -1], keepdim=True)", "NCHW"),
        ("tf.reduce_mean(x, axis=[1, 2])", "NHWC"),
        ("jnp.mean(x, axis=(1, 2))", "NHWC"),
    ],
)
def test_a_mean_over_both_axes_in_source_is_a_global_average(call, layout):
    (layer,) = read_model(call).values()
    assert layer.spec == PoolSpec("avg", output_size=1, layout=layout)


def test_a_mean_over_both_axes_in_keras_is_a_global_average():
    model = sequential(keras("Mean", "head", axis=[1, 2], keepdims=False))
    assert read_model(model, (1, 8, 8, 3))["head"].output_shape == (1, 3)


@pytest.mark.parametrize(
    ("name", "layer"),
    [
        ("net.ini", "[p{}]\ntype=pooling2d\npooling=global_max\n"),
        ("net.cfg", "[maxpool]\n"),
        ("net.prototxt", "layer {{ pooling_param {{ kernel_size: 2 }} }}\n"),
    ],
)
def test_every_kind_of_text_has_the_limit_of_500_poolings(tmp_path, name, layer):
    (tmp_path / name).write_text("".join(map(layer.format, range(500))))
    assert len(read_model(tmp_path / name)) == 500
    (tmp_path / name).write_text("".join(map(layer.format, range(501))))
    with pytest.raises(ValueError, match="over 500 poolings"):
        read_model(tmp_path / name)
