"""ONNX: the stride defaults to 1, and an average does not count the padding."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lesson_lib.conventions.obstacles import lacking, pad_first, pads_a_whole_window
from lesson_lib.conventions.system import Arguments, Call, Size, System, call_text, listed_pair
from lesson_lib.core.fields import NO_PADDING, flag, word
from lesson_lib.core.spec import PoolSpec

AUTO_PADS = {"NOTSET": "valid", "VALID": "valid", "SAME_UPPER": "same", "SAME_LOWER": "same_lower"}


def padding_of(
    pads: Sequence[int] | None, auto_pad: str | bytes, axes: int
) -> str | Sequence[Size]:
    if isinstance(auto_pad, bytes):
        auto_pad = auto_pad.decode()
    auto_pad = word("auto_pad", auto_pad, list(AUTO_PADS))
    if pads is not None and np.shape(pads) != (2 * axes,):
        form = "[top, left, bottom, right]" if axes == 2 else "[before, after]"
        raise ValueError(f"pads={pads!r} does not match kernel_shape. Use {form}.")
    if pads is None or not np.any(pads):
        return AUTO_PADS[auto_pad]
    if auto_pad != "NOTSET":
        raise ValueError(f"pads={pads!r} and auto_pad={auto_pad!r} conflict. Remove one of them.")
    return (pads[0::2], pads[1::2]) if axes == 2 else (0, pads)


def window(
    mode: str,
    kernel_shape: Size,
    strides: Size,
    pads: Sequence[int] | None,
    auto_pad: str | bytes,
    dilations: Size,
    **more: Any,
) -> PoolSpec:
    size = listed_pair("kernel_shape", kernel_shape)
    stride = listed_pair("strides", strides)
    padding = padding_of(pads, auto_pad, axes=1 if np.shape(kernel_shape) == (1,) else 2)
    dilation = listed_pair("dilations", dilations)
    return PoolSpec(mode, size, stride, padding, dilation=dilation, **more)


def max_pool(
    kernel_shape: Size,
    strides: Size = 1,
    pads: Sequence[int] | None = None,
    auto_pad: str | bytes = "NOTSET",
    dilations: Size = 1,
    ceil_mode: int = 0,
    storage_order: int = 0,
) -> PoolSpec:
    flag("storage_order", storage_order)  # it only renumbers ONNX's own indices
    placing = kernel_shape, strides, pads, auto_pad, dilations
    return window("max", *placing, ceil_mode=flag("ceil_mode", ceil_mode))


def average_pool(
    kernel_shape: Size,
    strides: Size = 1,
    pads: Sequence[int] | None = None,
    auto_pad: str | bytes = "NOTSET",
    dilations: Size = 1,
    ceil_mode: int = 0,
    count_include_pad: int = 0,
) -> PoolSpec:
    divisor = "padded" if flag("count_include_pad", count_include_pad) else "real"
    placing = kernel_shape, strides, pads, auto_pad, dilations
    return window("avg", *placing, ceil_mode=flag("ceil_mode", ceil_mode), divisor=divisor)


def lp_pool(
    kernel_shape: Size,
    strides: Size = 1,
    pads: Sequence[int] | None = None,
    auto_pad: str | bytes = "NOTSET",
    dilations: Size = 1,
    ceil_mode: int = 0,
    p: int = 2,
) -> PoolSpec:
    placing = kernel_shape, strides, pads, auto_pad, dilations
    return window("pnorm", *placing, ceil_mode=flag("ceil_mode", ceil_mode), p=p)


def obstacles(spec: PoolSpec) -> Iterator[str]:
    yield from lacking(spec, "NHWC", "adaptive", "ties", "border", "number")
    if spec.divisor == "window":
        yield "Its average never counts ceil_mode's overhang. Pad x with zeros until windows fit."
    if spec.mode == "pnorm" and not (spec.p.is_integer() and spec.p < 2**63):
        yield f"Its p is a 64-bit integer, not {spec.p:g}. Build the norm from Abs, Pow and a sum."
    # The standard allows the last two, but they would not give this result where people run it.
    skips_cells = any(size < step for size, step in zip(spec.pool_size, spec.stride, strict=True))
    has_gaps = skips_cells or spec.dilation != (1, 1)
    if pads_a_whole_window(spec):
        yield pad_first(spec, "ONNX Runtime refuses padding as large as the pool_size")
    elif isinstance(spec.padding, str) and has_gaps:
        yield (
            "ONNX Runtime misplaces SAME windows that are dilated or smaller than their stride. "
            "Give the padding as numbers, for the size of your x."
        )


def refusal(spec: PoolSpec, shape: Sequence[int] | None) -> str | None:
    size = spec.pool_size[0]
    stride = spec.stride[0]
    if pads_a_whole_window(spec):
        return "onnx's runtime refuses padding as large as the window."
    # Where the last window ends before the input does, the runtime pads by a negative amount.
    ends_early = shape is None or any((n - 1) % stride >= size for n in shape[-2:])
    if spec.padding == "same" and size < stride and ends_early:
        return (
            "onnx's runtime refuses or moves 'same' windows that are smaller than their stride, "
            "unless the last one reaches the end of x."
        )
    return None


def write(spec: PoolSpec) -> Call:
    op = {"max": "MaxPool", "avg": "AveragePool", "pnorm": "LpPool"}[spec.mode]
    norm = {"p": int(spec.p)} if spec.mode == "pnorm" else {}
    if spec.output_size is not None:
        return f"Global{op}", norm
    window: Arguments = {"kernel_shape": list(spec.pool_size)}
    window["strides"] = None if spec.stride == (1, 1) else list(spec.stride)
    if isinstance(spec.padding, str):
        window["auto_pad"] = "SAME_UPPER" if spec.padding == "same" else "SAME_LOWER"
    elif spec.padding != NO_PADDING:
        (top, bottom), (left, right) = spec.padding
        window["pads"] = [top, left, bottom, right]
    window["dilations"] = None if spec.dilation == (1, 1) else list(spec.dilation)
    window["ceil_mode"] = int(spec.ceil_mode)
    window |= norm
    if spec.divisor == "padded":
        window["count_include_pad"] = 1
    return op, window


def text(op: str, arguments: Arguments) -> str:
    call = call_text(f'onnx.helper.make_node("{op}", ["x"], ["y"], ', arguments)
    # Earlier opsets infer a shape with a last window that no runtime computes.
    return f"{call}  # needs opset 22" if "ceil_mode" in arguments else call


SYSTEM = System(
    "ONNX",
    {
        "MaxPool": max_pool,
        "AveragePool": average_pool,
        "LpPool": lp_pool,
        "GlobalMaxPool": lambda: PoolSpec("max", output_size=1),
        "GlobalAveragePool": lambda: PoolSpec("avg", output_size=1),
        "GlobalLpPool": lambda p=2: PoolSpec("pnorm", output_size=1, p=p),
    },
    takes_x=True,
    modes={"pnorm": ("LpPool", {})},
    window=lambda k, s: {"kernel_shape": [k, k], "strides": None if s is None else [s, s]},
    padding=lambda p: {"pads": [p, p, p, p]},
    same={"auto_pad": "SAME_UPPER"},
    ceil_mode={"ceil_mode": 1},
    refusal=refusal,
    obstacles=obstacles,
    write=write,
    text=text,
)
