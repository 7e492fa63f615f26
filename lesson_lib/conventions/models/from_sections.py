"""The poolings of an nntrainer INI or a Darknet cfg. Shapes follow from the layers before."""

import re
from collections.abc import Mapping
from functools import partial

from lesson_lib.conventions.models import shapes
from lesson_lib.conventions.models.layer import Findings
from lesson_lib.conventions.models.shapes import MaybeShape, Shape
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


def read_nntrainer(text: str, file_name: str, given: MaybeShape, found: Findings) -> None:
    sections, shape, results = read_sections(text, file_name), given, dict[str, MaybeShape]()
    batch = next((one["batch_size"] for one in sections.values() if "batch_size" in one), None)
    for name, section in sections.items():
        if name.lower() in NOT_LAYERS:
            continue
        sources = re.findall(r"""([^\s,"'(]+)(?:\(\d+\))?""", section.get("input_layers", ""))
        inputs = [results.get(each.lower(), shapes.not_followed(each)) for each in sources]
        inputs = inputs or [shape]
        if "input_shape" in section and not sources:
            inputs = [given or _declared(section["input_shape"], batch)]
        kind = str(value_of(section.get("type", ""))).lower()
        shape = shapes.followed(name, partial(_nntrainer_shape, kind, section, inputs))
        if "pool" in kind or "pooling" in section:
            with found.reading(name):
                if kind != "pooling2d":
                    raise ValueError(f"its type is {kind!r}. Only type = pooling2d is read.")
                own = (f"{key}={section[key]}" for key in section if key not in GRAPH_KEYS)
                spec = stating_layout(PropertyPool(own).spec)
                shape = found.add(name, "nntrainer", spec, inputs[0])
        shape = shapes.not_followed(name) if value_of(section.get("flatten", "")) else shape
        results[name.lower()] = shape


def _declared(text: str, batch: str | None) -> Shape:
    """nntrainer writes channels:height:width, and fills in ones from the front."""
    lengths = [1, 1, *map(int, re.findall(r"\d+", text.split(",")[0]))]
    return int(value_of(batch)) if batch else None, *lengths[-3:]


def _nntrainer_shape(
    kind: str, section: Mapping[str, str], inputs: list[MaybeShape]
) -> MaybeShape | None:
    is_plain = {"kernel_size", "filters"} <= set(section) and "dilation" not in section
    if kind == "conv2d" and is_plain:
        windows = nntrainer.pooling2d(
            "max", *map(section.get, ("kernel_size", "stride", "padding"))
        )
        return shapes.shape_after(windows, inputs[0], channels=int(value_of(section["filters"])))
    if kind == "concat" and "axis" in section:
        return shapes.joined(inputs, int(value_of(section["axis"])))
    return inputs[0] if kind in KEEPS_SHAPE else None


def read_darknet(text: str, shape: MaybeShape, found: Findings) -> None:
    """Name each layer by its number, as Darknet does."""
    results: list[MaybeShape] = []
    for kind, settings in darknet_sections(text):
        if kind in ("net", "network"):
            lengths = [settings.get(key) for key in ("channels", "height", "width")]
            shape = (None, *lengths) if all(lengths) and not shape else shape
            continue
        name, before = f"{kind} {len(results)}", shape
        shape = shapes.followed(name, partial(_darknet_shape, kind, settings, before, results))
        if "pool" in kind:
            with found.reading(name):
                shape = found.add(name, "darknet", darknet.SYSTEM.read(kind, settings), before)
        results.append(shape)


def _darknet_shape(
    kind: str, settings: Settings, shape: MaybeShape, earlier: list[MaybeShape]
) -> MaybeShape | None:
    if kind == "route":
        numbers = map(int, re.findall(r"-?\d+", str(settings["layers"])))
        shape = shapes.joined([earlier[number] for number in numbers], axis=1)
        groups = whole("groups", settings.get("groups", 1))  # it passes on one group of channels
        return shape and (shape[0], (shape[1] or 0) // groups or None, *shape[2:])
    if not shape or kind in KEEPS_SHAPE:
        return shape
    if kind == "convolutional" and not {"dilation", "stride_x", "stride_y"} & settings.keys():
        size = settings.get("size", 1)
        padding = size // 2 if settings.get("pad") else settings.get("padding", 0)
        windows = PoolSpec("avg", size, settings.get("stride", 1), padding)
        return shapes.shape_after(windows, shape, channels=settings.get("filters", 1))
    if kind == "upsample":
        stride = whole("stride", settings.get("stride", 2))
        return *shape[:2], *(length and length * stride for length in shape[2:])
    if kind == "crop":
        return *shape[:2], *(
            whole(key, settings.get(key, 1)) for key in ("crop_height", "crop_width")
        )
    return None
