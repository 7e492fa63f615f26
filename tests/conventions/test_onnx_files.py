"""ONNX's nodes, models and files."""
# ruff: noqa: E501 (one case to a line)

import sys
from pathlib import Path

import onnx
import pytest
from onnx.helper import make_node, make_opsetid, make_tensor

from lesson_lib import PoolSpec
from lesson_lib.conventions import read_layer, read_model
from lesson_lib.conventions.models import open_model, remarks
from tests.conventions.onnx_models import model_of
from tests.conventions.test_models import shapes
from tests.conventions.test_pasting import PRINTED_NODE

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"
COUNTS = {"bvlc_alexnet": 3, "densenet121": 5, "inception_v1": 14, "inception_v2": 13, "resnet50": 2, "shufflenet": 5, "squeezenet": 4, "vgg19": 5, "zfnet512": 3}  # fmt: skip
HALVE = {"kernel_shape": [2, 2], "strides": [2, 2]}


@pytest.mark.parametrize(("network", "count"), COUNTS.items())
def test_a_real_network_has_the_shapes_that_onnx_infers(network, count):
    path = LIGHT / f"light_{network}.onnx"
    graph = onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True).graph
    inferred = {one.name: tuple(dim.dim_value for dim in one.type.tensor_type.shape.dim) for one in graph.value_info}  # fmt: skip
    expected = [(inferred[node.input[0]], inferred[node.output[0]]) for node in graph.node if "Pool" in node.op_type]  # fmt: skip
    assert list(shapes(read_model(path)).values()) == expected
    assert len(expected) == count


def test_open_lengths_stay_open_until_an_input_shape_is_given():
    nodes = [
        make_node("MaxPool", ["x"], ["a"], **HALVE),
        make_node("GlobalAveragePool", ["a"], ["y"]),
    ]
    model = model_of(nodes, ("batch", 3, "height", 9))
    before = model.SerializeToString()
    assert shapes(read_model(model)) == {
        "a": ((None, 3, None, 9), (None, 3, None, 4)),
        "y": ((None, 3, None, 4), (None, 3, 1, 1)),
    }
    assert read_model(model, (2, 3, 6, 6))["a"].output_shape == (2, 3, 3, 3)
    assert model.SerializeToString() == before
    assert read_model(model_of(nodes, None))["a"].input_shape is None
    with pytest.raises(ValueError, match="Count the batch too"):
        read_model(model, (3, 6, 6))


def test_an_old_opset_does_not_add_a_ceil_mode_window():
    first = make_node("MaxPool", ["x"], ["a"], pads=[1] * 4, ceil_mode=1, **HALVE)
    nodes = [first, make_node("Relu", ["a"], ["b"]), make_node("MaxPool", ["b"], ["y"], **HALVE)]
    assert shapes(read_model(model_of(nodes, (1, 1, 5, 5), opset=17))) == {
        "a": ((1, 1, 5, 5), (1, 1, 3, 3)),
        "y": ((1, 1, 3, 3), (1, 1, 1, 1)),
    }


def test_a_signal_is_one_row_and_a_volume_is_named():
    node = make_node("MaxPool", ["x"], ["y"], kernel_shape=[2], strides=[2])
    (layer,) = read_model(model_of([node], (1, 4, 9))).values()
    assert (layer.plane, layer.output_shape) == ((1, 9), (1, 4, 4))
    assert remarks(layer)[0] == "No window reads the last step (8)."
    with pytest.warns(match="Not listed: y: .*use two 2-D poolings"):
        read_model(model_of([make_node("GlobalMaxPool", ["x"], ["y"])], (1, 1, 4, 4, 4)))


def test_an_onnx_file_opens_without_its_weights(tmp_path):
    nodes = [make_node("Conv", ["x", "w"], ["a"]), make_node("MaxPool", ["a"], ["y"], **HALVE)]
    model = model_of(nodes, (1, 1, 8, 8))
    model.graph.initializer.append(
        onnx.helper.make_tensor("w", 1, (5, 1, 3, 3), bytes(180), raw=True)
    )
    onnx.save(
        model, tmp_path / "m.onnx", save_as_external_data=True, location="w", size_threshold=0
    )
    (tmp_path / "w").unlink()
    assert read_model(tmp_path / "m.onnx")["y"].input_shape == (1, 5, 6, 6)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(ValueError, match="needs the onnx package"):
        read_model(LIGHT / "light_vgg19.onnx")


def with_contrib_op(op):
    nodes = [make_node("MaxPool", ["x"], ["a"], **HALVE), make_node(op, ["a"], ["b"], domain="com.microsoft")]  # fmt: skip
    model = model_of([*nodes, make_node("Relu", ["b"], ["r"]), make_node("GlobalMaxPool", ["r"], ["y"])], (1, 1, 8, 8))  # fmt: skip
    model.opset_import.append(make_opsetid("com.microsoft", 1))
    return model


def test_a_node_is_read_live_and_printed():
    node = make_node(
        "MaxPool", ["x"], ["y"], kernel_shape=[3, 3], strides=[2, 2], auto_pad="SAME_UPPER"
    )
    assert (
        read_layer(node)
        == read_layer(str(node))
        == read_layer(PRINTED_NODE)
        == PoolSpec("max", 3, 2, "same")
    )


@pytest.mark.parametrize("length", [0, 999])
def test_a_file_that_is_cut_short_gets_a_plain_message(tmp_path, length):
    (tmp_path / "cut.onnx").write_bytes((LIGHT / "light_vgg19.onnx").read_bytes()[:length])
    with pytest.raises(ValueError, match=r"^cut\.onnx: .*damaged or incomplete"):
        read_model(tmp_path / "cut.onnx")


def test_an_unreadable_pooling_is_named_and_the_rest_are_listed():
    with pytest.warns(UserWarning) as caught:
        assert list(read_model(with_contrib_op("QLinearGlobalAveragePool"))) == ["a", "y"]
    (warning,) = caught
    assert str(warning.message).startswith(
        "Not listed: b: lesson_lib cannot read the op QLinearGlobalAveragePool"
    )


def test_an_unknown_shape_has_its_reason():
    no_input = model_of([make_node("GlobalMaxPool", ["x"], ["y"])], None)
    for model, why in (
        (with_contrib_op("Gelu"), "no shape for b (Gelu)"),
        (no_input, "does not state its input's shape"),
    ):
        layer = open_model(model, None).layers["y"]
        assert layer.output_shape is None and why in layer.note


def test_a_mean_over_both_axes_is_a_global_average():
    axes = make_node(
        "Constant", [], ["axes"], value=make_tensor("", onnx.TensorProto.INT64, [2], [-1, -2])
    )
    new = model_of([axes, make_node("ReduceMean", ["x", "axes"], ["y"])], (1, 3, 8, 8))
    assert read_model(new)["y"].spec == PoolSpec("avg", output_size=1)
    for axes, expected in ([2, 3], {"y": ((1, 3, 8, 8), (1, 3))}), ([1], {}):
        old = model_of(
            [make_node("ReduceMean", ["x"], ["y"], axes=axes, keepdims=0)], (1, 3, 8, 8), opset=17
        )
        assert shapes(read_model(old)) == expected
