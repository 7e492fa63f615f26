"""Flax: the stride defaults to 1, and an average counts the padding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lesson_lib.conventions.obstacles import lacking
from lesson_lib.conventions.system import Arguments, Call, Size, System, call_text, listed_pair
from lesson_lib.core.fields import NO_PADDING, flag, word
from lesson_lib.core.spec import PoolSpec


def max_pool(
    window_shape: Size, strides: Size | None = None, padding: str | Sequence[Size] = "VALID"
) -> PoolSpec:
    if isinstance(padding, str):
        padding = word("padding", padding, ("VALID", "SAME", "SAME_LOWER"), " or pairs")
    elif not isinstance(padding, list | tuple | np.ndarray) or not all(map(np.ndim, padding)):
        raise ValueError(
            f"padding={padding!r} is not Flax's form. "
            "Use 'VALID', 'SAME' or ((top, bottom), (left, right))."
        )
    if not isinstance(padding, str) and len(padding) == 1 and np.shape(window_shape) == (1,):
        padding = 0, padding[0]
    size = listed_pair("window_shape", window_shape)
    stride = listed_pair("strides", 1 if strides is None else strides)
    return PoolSpec("max", size, stride, padding, layout="NHWC")


def avg_pool(
    window_shape: Size,
    strides: Size | None = None,
    padding: str | Sequence[Size] = "VALID",
    count_include_pad: bool = True,
) -> PoolSpec:
    divisor = "window" if flag("count_include_pad", count_include_pad) else "real"
    return replace(max_pool(window_shape, strides, padding), mode="avg", divisor=divisor)


def obstacles(spec: PoolSpec) -> Iterator[str]:
    yield from lacking(spec, "NCHW", "pnorm", "adaptive", "dilation", "ceil_mode")
    yield from lacking(spec, "ties", "border", "number")
    if spec.output_size == (1, 1):
        yield "It has no global pooling. Use the size of x as the pool_size."


def write(spec: PoolSpec) -> Call:
    window: Arguments = {"window_shape": spec.pool_size}
    window["strides"] = None if spec.stride == (1, 1) else spec.stride
    if spec.padding != NO_PADDING:
        window["padding"] = spec.padding.upper() if isinstance(spec.padding, str) else spec.padding
        if spec.mode == "avg":
            window["count_include_pad"] = spec.divisor != "real"
    return f"{spec.mode}_pool", window


SYSTEM = System(
    "Flax",
    {"max_pool": max_pool, "avg_pool": avg_pool},
    prefixes=("flax",),
    window=lambda k, s: {"window_shape": (k, k), "strides": None if s is None else (s, s)},
    padding=lambda p: {"padding": ((p, p), (p, p))},
    same={"padding": "SAME"},
    layout="NHWC",
    obstacles=obstacles,
    write=write,
    text=lambda op, arguments: call_text(f"nn.{op}(x, ", arguments),
)
