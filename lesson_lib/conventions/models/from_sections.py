"""The poolings of an nntrainer INI or a Darknet cfg. Shapes follow from the layers before."""

import re
from collections.abc import Mapping
from functools import partial

from lesson_lib.conventions.models import shapes
from lesson_lib.conventions.models.layer import Findings
from lesson_lib.conventions.models.shapes import MaybeShape, Shape
from lesson_lib.conventions.parsers.pasted_layers import within_limit
from lesson_lib.conventions.parsers.sections import Settings, darknet_sections, value_of
from lesson_lib.conventions.system import stating_layout
from lesson_lib.conventions.systems import darknet, nntrainer
from lesson_lib.core.fields import whole
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.properties import PropertyPool
from lesson_lib.formulations.properties.ini import GRAPH_KEYS, read_sections

KEEPS_SHAPE = {
    "input", "output", "multiout", "identity", "activation", "addition", "dropout",
    "batch_normalization", "layer_normalization", "shortcut", "batchnorm", "yolo",
}  # fmt: skip
NOT_LAYERS = {"model", "optimizer", "learningratescheduler", "dataset", "train_set", "valid_set"}
SOURCE_NAME = re.compile(r"""([^\s,"'(]+)(?:\(\d+\))?""")  # conv1 or split(0), in input_layers


def read_nntrainer(text: str, file_name: str, given: MaybeShape, found: Findings) -> None:
    sections = read_sections(text, file_name)
    within_limit(section for section in sections.values() if _is_pooling(section))
    batch = next((one["batch_size"] for one in sections.values() if "batch_size" in one), None)
    results: dict[str, MaybeShape] = {}  # the shape after each layer, by its name in lower case
    shape = given
    for name, section in sections.items():
        if name.lower() in NOT_LAYERS:
            continue
        if sources := SOURCE_NAME.findall(section.get("input_layers", "")):
            inputs = [results.get(each.lower(), shapes.not_followed(each)) for each in sources]
        elif "input_shape" in section:
            inputs = [given or _declared(section["input_shape"], batch)]
        else:
            inputs = [shape]  # the result of the layer before
        shape = shapes.followed(name, partial(_nntrainer_shape, section, inputs))
        if _is_pooling(section):
            with found.reading(name):
                shape = found.add(name, "nntrainer", _nntrainer_spec(section), inputs[0])
        if value_of(section.get("flatten", "")):
            shape = shapes.not_followed(name)
        results[name.lower()] = shape


def _kind(section: Mapping[str, str]) -> str:
    return str(value_of(section.get("type", ""))).lower()


def _is_pooling(section: Mapping[str, str]) -> bool:
    return "pool" in _kind(section) or "pooling" in section


def _nntrainer_spec(section: Mapping[str, str]) -> PoolSpec:
    if _kind(section) != "pooling2d":
        raise ValueError(f"its type is {_kind(section)!r}. Only type = pooling2d is read.")
    properties = [f"{key}={value}" for key, value in section.items() if key not in GRAPH_KEYS]
    return stating_layout(PropertyPool(properties).spec)


def _declared(text: str, batch: str | None) -> Shape:
    """nntrainer writes channels:height:width, and fills in ones from the front."""
    first_input = text.split(",")[0]
    lengths = [1, 1, *map(int, re.findall(r"\d+", first_input))]
    batch_size = int(value_of(batch)) if batch else None
    return batch_size, *lengths[-3:]


def _nntrainer_shape(section: Mapping[str, str], inputs: list[MaybeShape]) -> MaybeShape | None:
    kind = _kind(section)
    is_plain = {"kernel_size", "filters"} <= set(section) and "dilation" not in section
    if kind == "conv2d" and is_plain:
        windows = nntrainer.pooling2d(
            "max", section["kernel_size"], section.get("stride"), section.get("padding")
        )
        return shapes.shape_after(windows, inputs[0], channels=int(value_of(section["filters"])))
    if kind == "concat" and "axis" in section:
        return shapes.joined(inputs, int(value_of(section["axis"])))
    return inputs[0] if kind in KEEPS_SHAPE else None


def read_darknet(text: str, shape: MaybeShape, found: Findings) -> None:
    """Name each layer by its number, as Darknet does."""
    sections = list(darknet_sections(text))
    within_limit(kind for kind, _ in sections if "pool" in kind)
    results: list[MaybeShape] = []
    for kind, settings in sections:
        if kind in ("net", "network"):
            lengths = [settings.get(key) for key in ("channels", "height", "width")]
            if all(lengths) and not shape:
                shape = (None, *lengths)
            continue
        name = f"{kind} {len(results)}"
        before = shape
        shape = shapes.followed(name, partial(_darknet_shape, kind, settings, before, results))
        if "pool" in kind:
            with found.reading(name):
                shape = found.add(name, "darknet", darknet.SYSTEM.read(kind, settings), before)
        results.append(shape)


def _darknet_shape(
    kind: str, settings: Settings, shape: MaybeShape, earlier: list[MaybeShape]
) -> MaybeShape | None:
    if kind == "route":
        return _routed(settings, earlier)
    if not shape or kind in KEEPS_SHAPE:
        return shape
    if kind == "convolutional" and not {"dilation", "stride_x", "stride_y"} & settings.keys():
        size = settings.get("size", 1)
        padding = size // 2 if settings.get("pad") else settings.get("padding", 0)
        windows = PoolSpec("avg", size, settings.get("stride", 1), padding)
        return shapes.shape_after(windows, shape, channels=settings.get("filters", 1))
    if kind == "upsample":
        stride = whole("stride", settings.get("stride", 2))
        return *shape[:2], *(length * stride if length else None for length in shape[2:])
    if kind == "crop":
        height = whole("crop_height", settings.get("crop_height", 1))
        width = whole("crop_width", settings.get("crop_width", 1))
        return *shape[:2], height, width
    return None


def _routed(settings: Settings, earlier: list[MaybeShape]) -> MaybeShape:
    """A route joins the channels of earlier layers, and passes on one group of them."""
    numbers = map(int, re.findall(r"-?\d+", str(settings["layers"])))
    shape = shapes.joined([earlier[number] for number in numbers], axis=1)
    groups = whole("groups", settings.get("groups", 1))
    if not shape:
        return shape
    batch, channels, *plane = shape
    return batch, (channels // groups if channels else None), *plane
