"""ruby-dnn: the stride defaults to the window, and padding is made of real zeros."""

from functools import partial

from lesson_lib.conventions.system import ZERO_PADDED, Size, System, call_text
from lesson_lib.core.fields import flag
from lesson_lib.core.spec import PoolSpec


def pool(
    mode: str, /, pool_size: Size, strides: Size | None = None, padding: bool = False
) -> PoolSpec:
    named = "same" if flag("padding", padding) else "valid"
    spec = PoolSpec(mode, pool_size, strides, named, layout="NHWC", **ZERO_PADDED[mode])
    if named == "same" and spec.stride != (1, 1):
        raise ValueError(f"ruby-dnn pads only at stride 1, not {spec.stride}. Use strides=1.")
    return spec


SYSTEM = System(
    "ruby-dnn",
    {"MaxPool2D": partial(pool, "max"), "AvgPool2D": partial(pool, "avg")},
    prefixes=("new",),
    window=lambda k, s: {"pool_size": k, "strides": s},
    same={"padding": True},
    text=lambda op, arguments: call_text(f"{op}.new(", arguments, ": ").replace("True", "true"),
)
