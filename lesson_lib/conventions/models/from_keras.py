"""The poolings in a Keras model's JSON, with shapes that it records or that follow from it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lesson_lib.conventions.models import shapes
from lesson_lib.conventions.models.layer import Findings
from lesson_lib.conventions.models.shapes import NO_INPUT, MaybeShape, Shape
from lesson_lib.conventions.parsers.calls import says_pool
from lesson_lib.conventions.parsers.means import global_mean
from lesson_lib.conventions.system import listed_pair
from lesson_lib.conventions.systems.keras import SYSTEM, keras_layout
from lesson_lib.core.spec import PoolSpec

Config = Mapping[str, Any]

KEEPS_SHAPE = re.compile(
    r"InputLayer|Activation|\w*(ReLU|Normalization|Dropout\w*)|ELU|Softmax|Rescaling|Identity"
    r"|GaussianNoise|Random(Flip|Rotation|Zoom|Translation|Contrast|Brightness)|Add|Average"
)


class InboundTensor(NamedTuple):
    """A tensor that a layer takes: one output of one call of another layer."""

    layer: str
    call: int
    output: int
    recorded_shape: Shape | None


def read_keras(model: Config, given: MaybeShape, found: Findings, prefix: str = "") -> MaybeShape:
    """Return the shape at the model's end. A `given` shape overrules those that it records."""
    return _Graph(model, given, found, prefix).read()


class _Graph:
    """The layers of one model. A layer can be called several times, each with its own shape."""

    def __init__(self, model: Config, given: MaybeShape, found: Findings, prefix: str) -> None:
        settings = _settings(model)
        self.layers: list[Config] = settings.get("layers", [model])
        self.by_name = {_name(layer): layer for layer in self.layers}
        self.ends = list(_sources(settings.get("output_layers")))
        self.given = given
        self.found = found
        self.prefix = prefix
        self.uses_records = not (given or found.has_input_shape)
        self.starts: dict[str, MaybeShape] = {}  # the inputs, or each layer of a Sequential
        self.results: dict[tuple[str, int], MaybeShape] = {}
        # Calls are numbered from 0, but from 1 for a nested model.
        self.first_call: dict[str, int] = {}
        inbound = _sources([layer.get("inbound_nodes") for layer in self.layers])
        for source in (*self.ends, *inbound):
            lowest = self.first_call.get(source.layer, source.call)
            self.first_call[source.layer] = min(lowest, source.call)

    def read(self) -> MaybeShape:
        shape = self.given
        for layer in self.layers:
            calls = layer.get("inbound_nodes") or []
            if not calls:
                shape = self._start(layer, shape)
            for call in range(len(calls)):
                shape = self._result(_name(layer), call)
        return self._shape_of(self.ends[0]) if self.ends else shape

    def _start(self, layer: Config, shape: MaybeShape) -> MaybeShape:
        """Follow a layer that names no source, and so takes the `shape` before it."""
        if self.starts and layer["class_name"] == "InputLayer":  # `given` is for the first input
            shape = _recorded(layer) or NO_INPUT
        elif self.uses_records:
            shape = _recorded(layer) or shape
        name = _name(layer)
        self.starts[name] = _through(layer, self.prefix + name, [shape], self.found)
        return self.starts[name]

    def _result(self, name: str, call: int) -> MaybeShape:
        """Follow one call of a layer. It is remembered, so that a pooling is listed only once."""
        if (name, call) not in self.results:
            layer = self.by_name[name]
            inputs = [self._shape_of(source) for source in _sources(layer["inbound_nodes"][call])]
            self.results[name, call] = _through(layer, self.prefix + name, inputs, self.found)
        return self.results[name, call]

    def _shape_of(self, source: InboundTensor) -> MaybeShape:
        if source.layer in self.starts:
            shape = self.starts[source.layer]
        else:
            shape = self._result(source.layer, source.call - self.first_call[source.layer])
        if self.uses_records and source.recorded_shape:
            return source.recorded_shape
        if source.output > 0:  # only a layer's first output is followed
            return shapes.not_followed(self.prefix + source.layer)
        return shape


def _name(layer: Config) -> str:
    return str(layer.get("name") or _settings(layer).get("name") or layer["class_name"])


def _settings(layer: Config) -> Config:
    """In early Keras, a Sequential's config is the bare list of its layers."""
    return {"layers": layer["config"]} if isinstance(layer["config"], list) else layer["config"]


def _sources(call: object) -> Iterator[InboundTensor]:
    """The layers that feed a call, and their shapes. Keras 2 writes [name, node, tensor, ...]."""
    if isinstance(call, Mapping) and "keras_history" in call:
        name, number, output = call["keras_history"]
        yield InboundTensor(name, number, output, tuple(call["shape"]))
    elif isinstance(call, list | tuple) and list(map(type, call[:3])) == [str, int, int]:
        yield InboundTensor(call[0], call[1], call[2], None)
    elif isinstance(call, Mapping):
        yield from _sources(list(call.values()))
    elif isinstance(call, list | tuple):
        for part in call:
            yield from _sources(part)


def _recorded(layer: Config) -> Shape | None:
    """The shape of a layer's input, if the layer was saved with it."""
    settings = _settings(layer)
    built = layer.get("build_config") or {}
    shape = (
        settings.get("batch_shape") or settings.get("batch_input_shape") or built.get("input_shape")
    )
    if shape and all(isinstance(length, int | None) for length in shape):
        return tuple(shape)
    return None


def _through(layer: Config, name: str, inputs: list[MaybeShape], found: Findings) -> MaybeShape:
    """Return the shape after a layer, and list the layer if it is a pooling."""
    kind = layer["class_name"]
    settings = _settings(layer)
    shape = inputs[0]
    if "layers" in settings:
        return read_keras(layer, shape, found, f"{name}/")
    if kind == "TimeDistributed":
        return _through_each_frame(settings["layer"], name, shape, found)
    if kind == "Mean" and (not shape or len(shape) == 4):  # from keras.ops
        mean = global_mean(settings.get("axis"), "NHWC")
        if mean:
            return found.add(name, "keras", mean, shape, drops_axes=not settings.get("keepdims"))
    # A layer that wraps a function says what it does only in its name.
    wraps_a_function = "Lambda" in kind or "OpLayer" in kind
    if not says_pool(_name(layer) if wraps_a_function else kind):
        return shapes.followed(name, lambda: _other_shape(kind, settings, inputs))
    with found.reading(name):
        return _add_pooling(kind, settings, name, shape, found)
    return shapes.not_followed(name)  # the pooling was refused


def _through_each_frame(layer: Config, name: str, shape: MaybeShape, found: Findings) -> MaybeShape:
    if not shape:
        _through(layer, name, [shape], found)
        return shape
    batch, frames, *frame = shape
    after = _through(layer, name, [(batch, *frame)], found)
    return (batch, frames, *after[1:]) if after else after


def _add_pooling(
    kind: str, settings: Config, name: str, shape: MaybeShape, found: Findings
) -> MaybeShape:
    if shape and re.fullmatch("(Adaptive)?(Max|Average)Pool", kind):  # from keras.ops
        kind += f"ing{len(shape) - 2}D"
    if kind not in SYSTEM.ops and not kind.endswith("3D"):
        raise ValueError(f"lesson_lib cannot read a pooling of the class {kind}.")
    spec = SYSTEM.read(kind, settings)
    drops_axes = kind.startswith("Global") and not settings.get("keepdims")
    return found.add(name, "keras", spec, shape, kind.endswith("1D"), drops_axes)


def _other_shape(kind: str, settings: Config, inputs: list[MaybeShape]) -> MaybeShape | None:
    """Follow a shape through the common layers."""
    shape = inputs[0]
    if kind == "Concatenate":
        return shapes.joined(inputs, settings.get("axis", -1))
    if not shape or KEEPS_SHAPE.fullmatch(kind):
        return shape
    if re.fullmatch("(Separable|Depthwise)?Conv[12]D", kind):
        return _convolved(settings, shape, is_signal=kind.endswith("1D"))
    if kind == "ZeroPadding2D":
        return _padded(settings, shape)
    if kind == "Embedding":
        return *shape, settings["output_dim"]
    if kind == "Dense":
        return *shape[:-1], settings["units"]
    return None


def _padded(settings: Config, shape: Shape) -> Shape:
    axes = (1, 2) if keras_layout(settings.get("data_format")) == "NHWC" else (2, 3)
    if len(shape) != 4:
        raise ValueError(f"the input {shape} does not have 4 axes. Count the batch too.")
    padded = list(shape)
    for axis, sides in zip(axes, settings["padding"], strict=True):
        if length := shape[axis]:
            padded[axis] = length + sum(sides)
    return tuple(padded)


def _convolved(settings: Config, shape: Shape, is_signal: bool) -> MaybeShape:
    size = listed_pair("kernel_size", settings.get("kernel_size", 1))
    stride = listed_pair("strides", settings.get("strides", 1))
    dilation = listed_pair("dilation_rate", settings.get("dilation_rate", 1))
    padding = "valid" if settings.get("padding", "valid") == "valid" else "same"  # or causal
    layout = keras_layout(settings.get("data_format"))
    windows = PoolSpec("avg", size, stride, padding, dilation=dilation, layout=layout)
    channels = shape[shapes.channel_axis(layout)] or 0
    filters = settings.get("filters") or channels * settings.get("depth_multiplier", 1)
    return shapes.shape_after(windows, shape, is_signal, filters)
