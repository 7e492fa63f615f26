"""DeepBoof: the stride (its period) defaults to 1, and padding to real zeros."""

from functools import partial

from lesson_lib.conventions.system import ZERO_PADDED, System, wholes
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec


def pool(
    mode: str,
    /,
    HH: int,
    WW: int,
    periodY: int = 1,
    periodX: int = 1,
    y0: int = 0,
    y1: int = 0,
    x0: int = 0,
    x1: int = 0,
    type: str = "ZERO",
) -> PoolSpec:
    kinds = ("ZERO", "CLIPPED", "MAX_NEGATIVE") if mode == "max" else ("ZERO", "CLIPPED")
    border = ZERO_PADDED[mode] if word("type", type, kinds) == "ZERO" else {}
    size = wholes(1, HH=HH, WW=WW)
    stride = wholes(1, periodY=periodY, periodX=periodX)
    padding = wholes(0, y0=y0, y1=y1), wholes(0, x0=x0, x1=x1)
    return PoolSpec(mode, size, stride, padding, **border)


SYSTEM = System(
    "DeepBoof",
    {"SpatialMaxPooling": partial(pool, "max"), "SpatialAveragePooling": partial(pool, "avg")},
    window=lambda k, s: {"HH": k, "WW": k, "periodY": s, "periodX": s},
    padding=lambda p: {"y0": p, "y1": p, "x0": p, "x1": p},
)
