"""A model's poolings, their shapes, and the remarks on them."""
# ruff: noqa: E501 (one case to a line)

import json
import re
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose

from lesson_lib import FORMULATIONS, PoolSpec
from lesson_lib.conventions import read_layer, read_model
from lesson_lib.conventions.models import ModelLayer, remarks
from tests.strategies import TIES, problems


def shapes(layers):
    return {name: (layer.input_shape, layer.output_shape) for name, layer in layers.items()}


def keras(kind, name, inbound=None, **config):
    return {"class_name": kind, "config": {"name": name, **config}, "inbound_nodes": inbound or []}


SEQUENTIAL = keras("Sequential", "net", layers=[
    keras("InputLayer", "input", batch_shape=[None, 28, 28, 1]),
    keras("Conv2D", "conv", filters=8, kernel_size=[3, 3], strides=[1, 1], padding="valid"),
    keras("Sequential", "block", layers=[keras("MaxPooling2D", "pool", pool_size=[2, 2])]),
    keras("GlobalAveragePooling2D", "head"),
    keras("Lambda", "mystery"),
    keras("MaxPooling1D", "late"),
])  # fmt: skip


def test_keras_shapes_follow_through_known_layers_only(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(SEQUENTIAL), encoding="utf-16")
    with zipfile.ZipFile(tmp_path / "model.keras", "w") as archive:
        archive.writestr("config.json", json.dumps(SEQUENTIAL))
    for source in (SEQUENTIAL, f"```json\n{json.dumps(SEQUENTIAL)}\n```", *tmp_path.iterdir()):
        assert shapes(read_model(source)) == {
            "block/pool": ((None, 26, 26, 8), (None, 13, 13, 8)),
            "head": ((None, 13, 13, 8), (None, 8)),
            "late": (None, None),
        }
    with pytest.warns(match="cannot compute the shape after layer mystery"):
        assert read_model(SEQUENTIAL, (1, 12, 12, 1))["head"].input_shape == (1, 5, 5, 8)


def test_keras_2_branches_are_followed_by_name():
    model = keras("Functional", "net", layers=[
        keras("InputLayer", "x", batch_input_shape=[None, 8, 8, 3]),
        keras("MaxPooling2D", "a", [[["x", 0, 0, {}]]]),
        keras("AveragePooling2D", "b", [[["x", 0, 0, {}]]]),
        keras("Concatenate", "both", [[["a", 0, 0, {}], ["b", 0, 0, {}]]], axis=-1),
        keras("MaxPooling2D", "c", [[["both", 0, 0, {}]]]),
    ])  # fmt: skip
    inputs = [layer.input_shape for layer in read_model(model).values()]
    assert inputs == [(None, 8, 8, 3), (None, 8, 8, 3), (None, 4, 4, 6)]


INI = """[Model]\nType = NeuralNetwork\nbatch_size = 4\n[in]\nType = input\nInput_Shape = 1:12:10
[conv]\nType = conv2d\nkernel_size = 3,3\nfilters = 6
[p1]\nType = pooling2d\npooling = max\npool_size = 2,2\nstride = 2,2
[p2]\nType = pooling2d\ninput_layers = In\npooling = global_average\n"""


def test_nntrainer_shapes_follow_its_input_layers(tmp_path):
    (tmp_path / "net.ini").write_text(INI)
    expected = {"p1": ((4, 6, 10, 8), (4, 6, 5, 4)), "p2": ((4, 1, 12, 10), (4, 1, 1, 1))}
    assert shapes(read_model(tmp_path / "net.ini")) == shapes(read_model(INI)) == expected


def test_darknet_shapes_follow_its_routes():
    text = "[net]\nwidth=13\nheight=13\nchannels=3\n[convolutional]\nfilters=8\nsize=3\npad=1\n[maxpool]\nsize=2\n[route]\nlayers=-1, 0\n[avgpool]"
    assert shapes(read_model(text)) == {
        "maxpool 1": ((None, 8, 13, 13), (None, 8, 13, 13)),
        "avgpool 3": ((None, 16, 13, 13), (None, 16, 1, 1)),
    }


def test_a_darknet_file_may_route_a_group_and_have_comments_in_any_encoding(tmp_path):
    text = "# café\n[convolutional]\nfilters=8\n[route]\nlayers=-1\ngroups=2\n[maxpool]\nstride=2"
    (tmp_path / "tiny.cfg").write_text(text, encoding="latin-1")
    (layer,) = read_model(tmp_path / "tiny.cfg", (1, 3, 6, 6)).values()
    assert layer.output_shape == (1, 4, 3, 3)


def test_an_early_sequential_is_a_bare_list_of_layers():
    pool = {"class_name": "MaxPooling1D", "config": {"batch_input_shape": [None, 20, 2]}}
    inner = {"class_name": "Sequential", "config": [pool]}
    (layer,) = read_model({"class_name": "Sequential", "config": [inner]}).values()
    assert layer.output_shape == (None, 10, 2)


def test_printed_models_and_prototxt_give_names_and_no_shapes():
    printed = "Net(\n  (a): MaxPool2d(kernel_size=2)\n  (b): Block(\n    (a): MaxPool2d(kernel_size=3)\n  )\n)"
    assert shapes(read_model(printed)) == {"a": (None, None), "a (2)": (None, None)}
    prototxt = (
        'name: "Net"\nlayer { name: "c" }\nlayer { name: "p" pooling_param { kernel_size: 2 } }'
    )
    assert list(read_model(prototxt)) == ["p"]


DAMAGED = [
    ("large.onnx", b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "git lfs pull"),
    ("cut.json", b'{"class_name": "Sequential", "con', "neither whole JSON"),
    ("odd.json", b'{"class_name": "Sequential", "config": {"layers": [3]}}', "damaged or incomplete"),
    ("other.json", b'{"rows": []}', "is not a model"),
    ("cut.keras", b"PK", "damaged or incomplete"),
    ("weights.pth", b"\x80\x04K\x01.", "it is a pickle"),
    ("photo.png", b"\x89PNG", "neither an ONNX model nor UTF-8 text"),
    ("summary.txt", b"max_pooling2d (MaxPooling2D)  (None, 9, 9, 32)  0", "summary shows no windows"),
    ("notes.txt", b"hello", "names no pooling"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "content", "message"), DAMAGED, ids=[each[0] for each in DAMAGED])
def test_a_damaged_file_gets_a_plain_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"^{name}: .*{re.escape(message)}"):
        read_model(tmp_path / name)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_no_damaged_byte_of_an_archive_leaks_another_kind_of_error(tmp_path, method):
    path, refused = tmp_path / "m.keras", 0
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("config.json", json.dumps(keras("MaxPooling2D", "p")))
    whole = path.read_bytes()
    for at, byte in enumerate(whole):
        path.write_bytes(whole[:at] + bytes([byte ^ 0x5B]) + whole[at + 1 :])
        try:
            assert list(read_model(path)) == ["p"]
        except ValueError as error:
            assert str(error).startswith("m.keras: it is damaged")
            refused += 1
    assert refused > len(whole) / 2


def said(spec, size, system="pytorch"):
    shape = size and (1, 1, size, size)
    return "\n".join(remarks(ModelLayer(spec, shape, None, system)))


REMARKS = [
    (PoolSpec("max", 3, 2), 8, "No window reads the last row (7) or the last column (7).\nWindows overlap: up to 4"),
    (PoolSpec("max", 2, 3), 6, "No window reads rows 2, 5 or columns 2, 5."),
    (PoolSpec("max", 1, 2), 56, "No window reads 28 of the 56 rows"),
    (PoolSpec("max", 3, 2), None, "Windows overlap"),
    (PoolSpec("max", 3, 2, "same"), 8, "asymmetric: 0 at the top and 1 at the bottom"),
    (PoolSpec("max", 3, 2, 1), 8, "In Keras: no single call matches, and padding='same' gives the right shape from shifted windows"),
    (PoolSpec("max", 3, 2, 1), 7, 'In Keras: at this size, but not at every size, it is keras.layers.MaxPooling2D(3, strides=2, padding="same")'),
    (PoolSpec("avg", 3, 1, 1, divisor="padded"), 8, "count_include_pad=1"),
    (PoolSpec("max", 3, 2, 1), 8, "(1 on every side), and pool with no padding."),
    (PoolSpec("avg", 3, 1, 1, ceil_mode=True, divisor="padded"), 8, "pads=[1, 1, 1, 1], count_include_pad=1)"),
    (PoolSpec("max", 2, 2, ceil_mode=True), 7, "ceil_mode=1"),
    (PoolSpec("max", 2, 2, ceil_mode=True), None, "ceil_mode=1"),
    (PoolSpec("max", 2, 2, ceil_mode=True), 1, "ceil_mode=1"),
    (PoolSpec("avg", output_size=7), 14, "In Flax: at this size, but not at every size, it is nn.avg_pool(x, (2, 2), strides=(2, 2))"),
    (PoolSpec("avg", output_size=7), 13, "In ONNX: no single call matches"),
]  # fmt: skip


@pytest.mark.parametrize(("spec", "size", "remark"), REMARKS)
def test_what_is_worth_knowing_is_said(spec, size, remark):
    assert remark in said(spec, size)


def test_a_plain_pooling_gets_no_remark():
    assert said(PoolSpec(), 8, "onnx") == said(PoolSpec("avg", output_size=1), 7) == ""
    assert said(PoolSpec(), 8) == "In ONNX and Flax: give the stride, or it is 1."


@pytest.mark.parametrize(
    ("spec", "size"),
    [
        (PoolSpec("avg", divisor="padded"), None),
        (PoolSpec("max", 3, 1, 1, ceil_mode=True), None),
        (PoolSpec("max", 2, 2, ((0, 1), (0, 1))), 8),
    ],
)
def test_a_port_does_not_need_a_setting_that_changes_no_number(spec, size):
    assert "needs" not in said(spec, size, "caffe")


def in_numpy(x, spec):
    return FORMULATIONS["dispatch"](spec, backend="numpy").forward(x)


@pytest.mark.parametrize("examples", [10, pytest.param(60, marks=pytest.mark.long)])
def test_a_call_that_a_remark_offers_gives_the_same_y(examples):
    @settings(max_examples=examples)
    @given(problems(palettes=[TIES]))
    def holds(problem):
        spec, x, _ = problem
        for remark in remarks(ModelLayer(spec, x.shape, None, "caffe")):
            if call := re.search(r"it (?:needs|is) (\w+\..*)", remark):
                offered = replace(read_layer(call[1]), layout=spec.layout)
                assert_allclose(in_numpy(x, offered), in_numpy(x, spec), err_msg=remark)

    holds()
