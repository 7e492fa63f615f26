"""Caffe: the stride defaults to 1, and the number of windows is rounded up."""

from lesson_lib.conventions.system import Size, System, refuse_other_mode
from lesson_lib.core.fields import Pair, flag, pair, whole, word
from lesson_lib.core.spec import PoolSpec


def pooling(
    pool: str | int = "MAX",
    kernel_size: Size | None = None,
    stride: Size | None = None,
    pad: Size | None = None,
    kernel_h: int | None = None,
    kernel_w: int | None = None,
    stride_h: int | None = None,
    stride_w: int | None = None,
    pad_h: int | None = None,
    pad_w: int | None = None,
    global_pooling: bool = False,
    round_mode: str | int = "CEIL",
    ceil_mode: bool = True,
) -> PoolSpec:
    refuse_other_mode(pool)
    mode = "max" if caffe_word("pool", pool, ("MAX", "AVE")) == "MAX" else "avg"
    size = caffe_pair("kernel_size", kernel_size, kernel_h, kernel_w)
    step = caffe_pair("stride", stride, stride_h, stride_w) or (1, 1)
    sides = caffe_pair("pad", pad, pad_h, pad_w, least=0) or (0, 0)
    if flag("global_pooling", global_pooling):
        if size or step != (1, 1) or any(sides):
            raise ValueError("global_pooling takes no kernel, stride or pad. Leave them out.")
        return PoolSpec(mode, output_size=1)
    if size is None:
        raise TypeError("Caffe has no default window. Give kernel_size, or global_pooling: true.")
    if sides[0] >= size[0] or sides[1] >= size[1]:
        raise ValueError(f"Caffe refuses a pad of {sides} for a kernel of {size}. Use less.")
    rounds_up = caffe_word("round_mode", round_mode, ("CEIL", "FLOOR")) == "CEIL"
    if not flag("ceil_mode", ceil_mode):  # what some forks have in place of round_mode
        rounds_up = False
    divisor = "padded" if mode == "avg" else "real"
    return PoolSpec(mode, size, step, sides, ceil_mode=rounds_up, divisor=divisor)


def caffe_word(name: str, value: str | int, words: tuple[str, str]) -> str:
    """A protobuf enum can be given by its number."""
    return words[int(value)] if value in (0, 1) else word(name, value, words)


def caffe_pair(
    name: str, both: Size | None, rows: int | None, cols: int | None, least: int = 1
) -> Pair | None:
    stem = name.removesuffix("_size")
    if rows is None and cols is None:
        return None if both is None else pair(name, both, least)
    if both is not None or rows is None or cols is None:
        raise ValueError(f"Caffe takes either {name}, or both {stem}_h and {stem}_w.")
    return whole(f"{stem}_h", rows, least), whole(f"{stem}_w", cols, least)


SYSTEM = System("Caffe", {"Pooling": pooling}, ignored={"engine"})
