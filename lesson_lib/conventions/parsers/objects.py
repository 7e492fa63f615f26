"""Live layers and configs. Each is known by its class's module, so no framework is imported."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lesson_lib.conventions.system import parameters_of
from lesson_lib.conventions.systems import keras, onnx, pytorch
from lesson_lib.core.spec import PoolSpec

if TYPE_CHECKING:
    from onnx import NodeProto
    from torch.nn import Module

ONNX_FIELDS = {1: "f", 2: "i", 3: "s", 7: "ints"}  # where an attribute of each type is kept


def is_torch_module(source: object) -> bool:
    return any(kind.__module__.startswith("torch.nn") for kind in type(source).__mro__)


def read_object(source: Any) -> PoolSpec:
    spec = getattr(source, "spec", source)
    if isinstance(spec, PoolSpec):
        return spec
    if isinstance(source, Mapping):
        return read_config(source)
    if keras_class := _keras_pooling_class(source):
        return keras.SYSTEM.read(keras_class, source.get_config())
    if is_torch_module(source):  # after Keras, whose layers can be PyTorch modules too
        return read_torch_module(source)
    if hasattr(source, "op_type"):
        return read_onnx_node(source)
    raise TypeError(
        f"a {type(source).__name__} is not a pooling layer. Pass its text, a Keras config or "
        "layer, a PyTorch module or an ONNX node. For a whole model, use read_model."
    )


def _keras_pooling_class(layer: object) -> str | None:
    for kind in type(layer).__mro__:
        package = kind.__module__.partition(".")[0]
        if "keras" in package:
            return kind.__name__ if "Pool" in kind.__name__ else None
    return None


def torch_pooling_class(module: Module) -> type[Module] | None:
    """The pooling class of torch.nn that a module is, or None."""
    for kind in type(module).__mro__:
        if kind.__module__ == "torch.nn.modules.pooling" and "Unpool" not in kind.__name__:
            return kind
    return None


def read_torch_module(module: Module) -> PoolSpec:
    kind = torch_pooling_class(module)
    name = type(module).__name__
    if kind is None:
        raise ValueError(f"{name} is not a pooling module. To look inside it, use read_model.")
    if type(module).forward is not kind.forward:
        raise ValueError(
            f"{name} has a forward of its own, so its settings may not tell what it does. "
            "Probe it with lesson_lib.diagnosis.identify."
        )
    op = pytorch.OPS.get(kind.__name__)
    names = parameters_of(op) if op else ()
    return pytorch.SYSTEM.read(kind.__name__, {key: getattr(module, key, None) for key in names})


def read_onnx_node(node: NodeProto) -> PoolSpec:
    return onnx.SYSTEM.read(node.op_type, onnx_attributes(node))


def onnx_attributes(node: NodeProto) -> dict[str, Any]:
    attributes = {}
    for attribute in node.attribute:
        field = ONNX_FIELDS.get(attribute.type, "s")
        value = getattr(attribute, field)
        attributes[attribute.name] = list(value) if field == "ints" else value
    return attributes


def read_config(config: Mapping[str, Any]) -> PoolSpec:
    """Read a Keras config, with or without its class_name, or a spec that `to_dict` saved."""
    if "mode" in config or "version" in config:
        return PoolSpec.from_dict(config)
    settings = config.get("config", config)
    if not isinstance(settings, Mapping) or "layers" in settings:
        raise ValueError("this config is not one layer's. For a whole model, use read_model.")
    settings = {key: value for key, value in settings.items() if key != "class_name"}
    return keras.SYSTEM.read(config.get("class_name") or _class_by_name(settings), settings)


def _class_by_name(settings: Mapping[str, Any]) -> str:
    """A bare get_config() has no class, but Keras names a layer after it by default."""
    default_name = r"(global_)?(max|average)_pooling\dd(?=(_\d+)?$)"
    if found := re.match(default_name, str(settings.get("name"))):
        return found[0].replace("_", "")
    if settings.keys().isdisjoint({"name", "pool_size", "strides", "data_format", "keepdims"}):
        raise ValueError(
            "this config is not a Keras layer's or a saved PoolSpec, and no other kind is read. "
            "Write its pooling as a PoolSpec: a mean of all positions is "
            "PoolSpec('avg', output_size=1)."
        )
    raise ValueError(
        "this config does not say whether it is a max or an average. "
        'Wrap it: {"class_name": "MaxPooling2D", "config": ...}.'
    )
