"""Keras: the stride defaults to the window, and padding is 'valid' or 'same'."""

from collections.abc import Iterator
from functools import partial

from lesson_lib.conventions.obstacles import (
    counts_real_cells,
    global_max_splits,
    lacking,
    pad_first,
)
from lesson_lib.conventions.system import Call, Op, Size, System, call_text, for_signals
from lesson_lib.core.fields import NO_PADDING, pair, word
from lesson_lib.core.spec import PoolSpec, shortest


def keras_layout(data_format: str | None) -> str:
    given = "channels_last" if data_format is None else data_format
    layouts = {"channels_last": "NHWC", "channels_first": "NCHW"}
    return layouts[word("data_format", given, list(layouts))]


def pooling(
    mode: str,
    /,
    pool_size: Size = 2,
    strides: Size | None = None,
    padding: str = "valid",
    data_format: str | None = None,
) -> PoolSpec:
    stride = pool_size if strides is None else pair("strides", strides)
    padding = word("padding", padding, ("valid", "same"))
    return PoolSpec(mode, pool_size, stride, padding, layout=keras_layout(data_format))


def global_pooling(
    mode: str, /, data_format: str | None = None, keepdims: bool = False
) -> PoolSpec:
    ties = "split" if mode == "max" else "first"
    return PoolSpec(mode, output_size=1, ties=ties, layout=keras_layout(data_format))


def adaptive_pooling(mode: str, /, output_size: Size, data_format: str | None = None) -> PoolSpec:
    return PoolSpec(mode, output_size=output_size, layout=keras_layout(data_format))


def obstacles(spec: PoolSpec) -> Iterator[str]:
    yield from lacking(spec, "pnorm", "dilation", "ceil_mode")
    if spec.output_size not in (None, (1, 1)):
        yield "Only recent versions have AdaptiveMaxPooling2D and AdaptiveAveragePooling2D."
    yield from global_max_splits(spec)
    yield from counts_real_cells(spec)
    if spec.padding not in (NO_PADDING, "same"):
        yield pad_first(spec, f"Its padding is 'valid' or 'same', not {shortest(spec.padding)!r}")


def write(spec: PoolSpec) -> Call:
    op = "MaxPooling2D" if spec.mode == "max" else "AveragePooling2D"
    layout = {"data_format": "channels_first" if spec.layout == "NCHW" else None}
    if spec.output_size is not None:
        return f"Global{op}", layout | {"keepdims": True}
    stride = None if spec.stride == spec.pool_size else shortest(spec.stride)
    window = {"pool_size": shortest(spec.pool_size), "strides": stride}
    padding = "same" if spec.padding == "same" else "valid"
    return op, window | {"padding": padding} | layout


OPS: dict[str, Op] = {
    "MaxPooling2D": partial(pooling, "max"),
    "AveragePooling2D": partial(pooling, "avg"),
    "GlobalMaxPooling2D": partial(global_pooling, "max"),
    "GlobalAveragePooling2D": partial(global_pooling, "avg"),
    "AdaptiveMaxPooling2D": partial(adaptive_pooling, "max"),
    "AdaptiveAveragePooling2D": partial(adaptive_pooling, "avg"),
}
OPS |= {name.replace("2D", "1D"): for_signals(op) for name, op in OPS.items()}
OPS |= {name.replace("Pooling", "Pool").replace("Average", "Avg"): OPS[name] for name in OPS}
SYSTEM = System(
    "Keras",
    OPS,
    ignored={"name", "trainable", "dtype", "autocast", "input_shape", "batch_input_shape"},
    prefixes=("keras", "layers", "ops"),
    functions={"max_pool": "MaxPooling2D", "average_pool": "AveragePooling2D"},
    window=lambda k, s: {"pool_size": k, "strides": s},
    same={"padding": "same"},
    layout="NHWC",
    obstacles=obstacles,
    write=write,
    text=lambda op, arguments: call_text(f"keras.layers.{op}(", arguments),
)
