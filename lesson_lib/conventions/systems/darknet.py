"""Darknet: the stride defaults to 1, the window to the stride, and padding is a total."""

from functools import partial

from lesson_lib.conventions.system import Op, System
from lesson_lib.core.fields import CHANNELS_CURE, whole
from lesson_lib.core.spec import PoolSpec


def pool(
    mode: str,
    /,
    size: int | None = None,
    stride: int = 1,
    padding: int | None = None,
    stride_x: int | None = None,
    stride_y: int | None = None,
    maxpool_depth: int = 0,
    antialiasing: int = 0,
) -> PoolSpec:
    if maxpool_depth:
        raise ValueError(
            f"maxpool_depth pools over channels, and a PoolSpec does not. {CHANNELS_CURE}"
        )
    if antialiasing:
        raise ValueError("antialiasing adds a blur. Leave it out to see the plain pooling.")
    stride = whole("stride", stride)
    size = stride if size is None else whole("size", size)
    total = size - 1 if padding is None else whole("padding", padding, least=0)  # for both ends
    sides = total // 2, total - total // 2
    steps = [stride if step is None else step for step in (stride_y, stride_x)]
    return PoolSpec(mode, size, steps, (sides, sides))


OPS: dict[str, Op] = {
    "maxpool": partial(pool, "max"),
    "local_avgpool": partial(pool, "avg"),
    "avgpool": lambda: PoolSpec("avg", output_size=1),
}
SYSTEM = System("Darknet", OPS, ignored={"pad", "out_channels"})  # pad is for its convolutions
