"""yarnn: the stride defaults to the window, and there is no padding."""

from functools import partial

from lesson_lib.conventions.system import Size, System
from lesson_lib.core.fields import pair
from lesson_lib.core.spec import PoolSpec


def pool2d(mode: str, /, pool: Size = (2, 2), strides: Size | None = None) -> PoolSpec:
    return PoolSpec(mode, pair("pool", pool), strides)


SYSTEM = System(
    "yarnn",
    {"MaxPool2d": partial(pool2d, "max"), "AvgPool2d": partial(pool2d, "avg")},
    # A name with a module, such as nn.MaxPool2d, is PyTorch's, whatever its arguments.
    evidence=lambda name, _: -1 if "." in name else 0,
    window=lambda k, s: {"pool": (k, k), "strides": None if s is None else (s, s)},
)
