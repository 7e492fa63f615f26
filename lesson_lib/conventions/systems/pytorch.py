"""PyTorch: the stride defaults to the window, and an average counts the padding."""

import re
from collections.abc import Iterator
from math import inf
from typing import Any

import numpy as np

from lesson_lib.conventions.obstacles import lacking, pad_first
from lesson_lib.conventions.system import (
    Call,
    Op,
    Size,
    System,
    call_text,
    for_signals,
    stating_layout,
)
from lesson_lib.core.fields import NO_PADDING, Pair, flag, pair, whole
from lesson_lib.core.spec import PoolSpec, shortest

# A spec's p is finite. At this one, a norm equals the largest magnitude to the last bit.
INFINITE_P = 1e30


class DiffersOnNegatives(ValueError):
    """A layer that equals `spec` only where x has no negative value."""

    def __init__(self, spec: PoolSpec) -> None:
        super().__init__(
            f"LPPool takes no absolute value, so with norm_type={spec.p:g} it is not a norm, and a "
            "negative cell can give NaN. "
            f"If x has no negative value, as after a ReLU, use {spec!r}."
        )
        self.spec = stating_layout(spec)


def torch_pair(name: str, value: Size, least: int = 1) -> Pair:
    """A list of one number stands for both axes."""
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return pair(name, value, least)


def window(
    mode: str, kernel_size: Size, stride: Size | None, padding: Size, **more: Any
) -> PoolSpec:
    size = torch_pair("kernel_size", kernel_size)
    sides = torch_pair("padding", padding, least=0)
    stride = size if stride is None or np.size(stride) == 0 else torch_pair("stride", stride)
    most = size[0] // 2, size[1] // 2
    if sides[0] > most[0] or sides[1] > most[1]:
        raise ValueError(
            f"padding={padding} is more than half of kernel_size={kernel_size}, which PyTorch "
            f"refuses. Use at most {most}."
        )
    return PoolSpec(mode, size, stride, sides, **more)


def max_pool(
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size = 0,
    dilation: Size = 1,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> PoolSpec:
    dilation = torch_pair("dilation", dilation)
    return window("max", kernel_size, stride, padding, dilation=dilation, ceil_mode=ceil_mode)


def avg_pool(
    kernel_size: Size,
    stride: Size | None = None,
    padding: Size = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> PoolSpec:
    divisor: str | int = "padded" if flag("count_include_pad", count_include_pad) else "real"
    if divisor_override is not None:
        divisor = whole("divisor_override", divisor_override)
    return window("avg", kernel_size, stride, padding, ceil_mode=ceil_mode, divisor=divisor)


def lp_pool(
    norm_type: float, kernel_size: Size, stride: Size | None = None, ceil_mode: bool = False
) -> PoolSpec:
    """PyTorch computes (mean of x ** p, times the window's size) ** (1 / p)."""
    if norm_type == inf:
        return window("pnorm", kernel_size, stride, 0, ceil_mode=ceil_mode, p=INFINITE_P)
    spec = window("pnorm", kernel_size, stride, 0, ceil_mode=ceil_mode, p=norm_type)
    steps = zip(spec.pool_size, spec.stride, strict=True)
    if spec.ceil_mode and any(size > 1 and step > 1 for size, step in steps):
        raise ValueError(
            "with ceil_mode, LPPool scales up a last window that is cut off, which no PoolSpec "
            "does. Leave out ceil_mode to get every other window."
        )
    if spec.p == 1:  # a sum, which is an average that divides by 1
        return window("avg", kernel_size, stride, 0, ceil_mode=ceil_mode, divisor=1)
    if spec.p % 2 != 0:
        raise DiffersOnNegatives(spec)
    return spec


def adaptive_max_pool(output_size: Size, return_indices: bool = False) -> PoolSpec:
    return PoolSpec("max", output_size=output_size)


def obstacles(spec: PoolSpec) -> Iterator[str]:
    yield from lacking(spec, "NHWC", "ties", "border")
    if spec.mode != "max":
        yield from lacking(spec, "dilation")
    if spec.output_size is not None:
        yield from lacking(spec, "number")
    if spec.mode == "pnorm":
        yield from lp_pool_obstacles(spec)
    elif isinstance(spec.padding, str):
        yield pad_first(spec, f"It pads both ends by one fixed number, unlike {spec.padding!r}")
    elif any(before != after for before, after in spec.padding):
        yield pad_first(spec, f"It pads both ends of an axis equally, not as {spec.padding}")
    elif any(sides[0] > k // 2 for sides, k in zip(spec.padding, spec.pool_size, strict=True)):
        yield pad_first(spec, f"It pads by at most half the window, not {shortest(spec.padding)}")


def lp_pool_obstacles(spec: PoolSpec) -> Iterator[str]:
    if spec.output_size is not None:
        yield "It has no adaptive p-norm. Compute a pool_size from the size of x."
    if spec.padding != NO_PADDING:
        yield pad_first(spec, "LPPool2d has no padding")
    if spec.ceil_mode:
        yield "LPPool2d scales up a window that ceil_mode cuts off. Pad x with zeros instead."
    if spec.p % 2 != 0:
        yield (
            f"LPPool2d takes no absolute value, so it is a norm only for even p, not {spec.p:g}. "
            "Apply it to x.abs()."
        )


def write(spec: PoolSpec) -> Call:
    if spec.output_size is not None:
        return f"Adaptive{spec.mode.title()}Pool2d", {"output_size": shortest(spec.output_size)}
    stride = None if spec.stride == spec.pool_size else shortest(spec.stride)
    window = {"kernel_size": shortest(spec.pool_size), "stride": stride}
    if spec.mode == "pnorm":
        norm_type = inf if spec.p >= INFINITE_P else int(spec.p)
        return "LPPool2d", {"norm_type": norm_type} | window
    window |= {"padding": shortest(spec.padding), "ceil_mode": spec.ceil_mode}
    if spec.mode == "max":
        return "MaxPool2d", window | {"dilation": shortest(spec.dilation)}
    if spec.divisor == "window" and spec.ceil_mode:
        return "AvgPool2d", window | {"divisor_override": spec.pool_size[0] * spec.pool_size[1]}
    if isinstance(spec.divisor, int):
        return "AvgPool2d", window | {"divisor_override": spec.divisor}
    counts_padding = spec.divisor != "real" or spec.padding == NO_PADDING
    return "AvgPool2d", window | {"count_include_pad": counts_padding}


OPS: dict[str, Op] = {
    "MaxPool2d": max_pool,
    "AvgPool2d": avg_pool,
    "LPPool2d": lp_pool,
    "AdaptiveMaxPool2d": adaptive_max_pool,
    "AdaptiveAvgPool2d": lambda output_size: PoolSpec("avg", output_size=output_size),
}
OPS |= {name.replace("2d", "1d"): for_signals(op) for name, op in OPS.items()}
SYSTEM = System(
    "PyTorch",
    OPS,
    prefixes=("torch", "F"),
    # MaxPool2d's function is max_pool2d.
    functions={re.sub(r"\B(?=[A-Z][a-z])", "_", op).lower(): op for op in OPS},
    modes={"pnorm": ("LPPool2d", {"norm_type": 2})},
    window=lambda k, s: {"kernel_size": k, "stride": s},
    padding=lambda p: {"padding": p},
    ceil_mode={"ceil_mode": True},
    obstacles=obstacles,
    write=write,
    text=lambda op, arguments: call_text(f"nn.{op}(", arguments),
)
