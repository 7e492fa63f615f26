"""ND4J 0.9: there is no default stride, and padding is made of real zeros."""

from lesson_lib.conventions.system import (
    ZERO_PADDED,
    Arguments,
    System,
    call_text,
    refuse_other_mode,
    wholes,
)
from lesson_lib.core.fields import flag, word
from lesson_lib.core.spec import PoolSpec


def pooling2d(
    kh: int,
    kw: int,
    sy: int,
    sx: int,
    type: str,
    ph: int = 0,
    pw: int = 0,
    isSameMode: bool = False,
    extra: float | None = None,
) -> PoolSpec:
    refuse_other_mode(type)
    mode = word("type", type, ("MAX", "AVG", "PNORM")).lower()
    if mode == "pnorm" and extra is None:
        raise TypeError("type='PNORM' has no exponent. Pass it as extra, such as extra=2.")
    more = {"p": extra} if mode == "pnorm" else ZERO_PADDED[mode]
    padding = "same" if flag("isSameMode", isSameMode) else wholes(0, ph=ph, pw=pw)
    size = wholes(1, kh=kh, kw=kw)
    stride = wholes(1, sy=sy, sx=sx)
    return PoolSpec(mode, size, stride, padding, **more)


def window(k: int, s: int | None) -> Arguments:
    if s is None:
        raise ValueError("nd4j has no default stride.")
    return {"kh": k, "kw": k, "sy": s, "sx": s}


SYSTEM = System(
    "ND4J",
    {"Pooling2D": pooling2d},
    modes={
        "max": ("Pooling2D", {"type": "MAX"}),
        "avg": ("Pooling2D", {"type": "AVG"}),
        "pnorm": ("Pooling2D", {"type": "PNORM", "extra": 2}),
    },
    window=window,
    padding=lambda p: {"ph": p, "pw": p},
    same={"isSameMode": True},
    text=lambda op, arguments: call_text(f"{op}(", arguments).replace("True", "true"),
)
