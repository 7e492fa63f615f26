"""The poolings of an ONNX model, with shapes from the onnx package's inference."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING

from lesson_lib.conventions.models.layer import Findings
from lesson_lib.conventions.models.shapes import NO_INPUT, MaybeShape, Shape, Unknown
from lesson_lib.conventions.parsers.calls import says_pool
from lesson_lib.conventions.parsers.means import global_mean
from lesson_lib.conventions.parsers.objects import onnx_attributes, read_onnx_node
from lesson_lib.conventions.system import NO_VOLUMES
from lesson_lib.conventions.systems.onnx import SYSTEM

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto


def read_onnx_file(path: Path, input_shape: MaybeShape, found: Findings) -> None:
    try:
        import onnx
    except ImportError:
        raise ValueError(
            "reading an ONNX file needs the onnx package, which is not installed here. "
            'In the project\'s folder, run `uv sync --extra onnx` or `pip install ".[onnx]"`.'
        ) from None
    model = onnx.load(path, format="protobuf", load_external_data=False)
    if not model.graph.node:
        raise ValueError("it is damaged or incomplete. Export it again.")
    _read_and_change(model, input_shape, found)


def read_onnx(model: ModelProto, input_shape: MaybeShape, found: Findings) -> None:
    _read_and_change(deepcopy(model), input_shape, found)


def _read_and_change(model: ModelProto, input_shape: MaybeShape, found: Findings) -> None:
    from onnx.inliner import inline_local_functions

    _drop_weights(model.graph)
    if model.functions:
        model = inline_local_functions(model)
    if input_shape:
        _set_input(model.graph, input_shape)
    shapes = {_first_input(model.graph).name: NO_INPUT} | _inferred_shapes(model)
    constants = _constants(model.graph)
    for node in _nodes(model.graph):
        name = node.name or node.output[0]
        unknown = _why_unknown(node, name, shapes)
        for output in node.output:
            shapes.setdefault(output, unknown)
        if node.op_type == "ReduceMean":
            _add_mean(node, name, shapes.get(node.input[0], unknown), constants, found)
        elif says_pool(node.op_type):
            with found.reading(name):
                after = _add(node, name, shapes.get(node.input[0]) or unknown, found)
                if after and all(after[2:]) and shapes[node.output[0]] != after:
                    # Before opset 22, inference counts a ceil-mode window that no runtime computes.
                    shapes |= _shapes_from(model, node, after)


def _why_unknown(node: NodeProto, name: str, shapes: dict[str, MaybeShape]) -> Unknown:
    """The reason to give if a node's result has no shape: an input's reason, or else the node."""
    for source in node.input:
        shape = shapes.get(source)
        if isinstance(shape, Unknown):
            return shape
    return Unknown(f"ONNX's shape inference gives no shape for {name} ({node.op_type}).")


def _add(node: NodeProto, name: str, shape: MaybeShape, found: Findings) -> MaybeShape:
    if node.op_type not in SYSTEM.ops or node.domain not in ("", "ai.onnx"):
        raise ValueError(f"lesson_lib cannot read the op {node.op_type}.")
    axes = len(shape) if shape else 0
    if axes > 4:
        raise ValueError(NO_VOLUMES)
    is_signal = axes == 3 or len(onnx_attributes(node).get("kernel_shape", ())) == 1
    return found.add(name, "onnx", read_onnx_node(node), shape, is_signal)


def _add_mean(
    node: NodeProto,
    name: str,
    shape: MaybeShape,
    constants: dict[str, TensorProto],
    found: Findings,
) -> None:
    """PyTorch exports a global average as a ReduceMean. From opset 18, its axes are an input."""
    from onnx.numpy_helper import to_array

    attributes = onnx_attributes(node)
    axes = attributes.get("axes")
    if len(node.input) > 1 and node.input[1] in constants:
        axes = to_array(constants[node.input[1]]).tolist()
    spec = global_mean(axes, "NCHW")
    if spec and (not shape or len(shape) == 4):
        found.add(name, "onnx", spec, shape, drops_axes=attributes.get("keepdims") == 0)


def _constants(graph: GraphProto) -> dict[str, TensorProto]:
    """The tensors whose values are in the model's own file, by name."""
    tensors = {tensor.name: tensor for tensor in graph.initializer if not tensor.external_data}
    for node in graph.node:
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            tensors[node.output[0]] = node.attribute[0].t
    return tensors


def _nodes(graph: GraphProto) -> Iterator[NodeProto]:
    """In order, with those of branches and loop bodies."""
    for node in graph.node:
        yield node
        for body in _bodies(node):
            yield from _nodes(body)


def _bodies(node: NodeProto) -> list[GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _drop_weights(graph: GraphProto) -> None:
    """Inference would copy them. A tensor with one axis stays, since it may hold a shape."""
    for tensor in graph.initializer:
        if len(tensor.dims) > 1:
            tensor.ClearField("raw_data")


def _first_input(graph: GraphProto) -> ValueInfoProto:
    weights = {tensor.name for tensor in graph.initializer}
    return next(value for value in graph.input if value.name not in weights)


def _set_input(graph: GraphProto, shape: Shape) -> None:
    from onnx.helper import make_tensor_type_proto

    first = _first_input(graph)
    tensor = first.type.tensor_type
    if tensor.HasField("shape") and len(tensor.shape.dim) != len(shape):
        raise ValueError(
            f"input_shape={shape} has {len(shape)} axes, and the model's input has "
            f"{len(tensor.shape.dim)}. Count the batch too."
        )
    first.type.CopyFrom(make_tensor_type_proto(tensor.elem_type, shape))
    _forget_shapes(graph)


def _forget_shapes(graph: GraphProto) -> None:
    del graph.value_info[:]
    for value in graph.output:
        value.type.tensor_type.ClearField("shape")


def _shapes_from(model: ModelProto, node: NodeProto, shape: Shape) -> dict[str, MaybeShape]:
    """Infer again, with the result of one node as an input of known shape."""
    from onnx import TensorProto
    from onnx.helper import make_tensor_value_info

    result = node.output[0]
    node.output[0] += " (replaced)"
    model.graph.input.append(make_tensor_value_info(result, TensorProto.FLOAT, shape))
    _forget_shapes(model.graph)
    return _inferred_shapes(model)


def _inferred_shapes(model: ModelProto) -> dict[str, MaybeShape]:
    from onnx.shape_inference import infer_shapes

    main_graph = infer_shapes(model, data_prop=True).graph
    bodies = [body for node in _nodes(main_graph) for body in _bodies(node)]
    shapes: dict[str, MaybeShape] = {}
    for graph in (main_graph, *bodies):
        for value in (*graph.output, *graph.value_info, *graph.input):
            tensor = value.type.tensor_type
            if tensor.HasField("shape"):
                lengths = [dim.dim_value for dim in tensor.shape.dim]
                shapes[value.name] = tuple(length if length > 0 else None for length in lengths)
    return shapes
