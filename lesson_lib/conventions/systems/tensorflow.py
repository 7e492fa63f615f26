"""tf.nn: the stride defaults to 1, and lists may count the batch and the channels."""

import ast
from collections.abc import Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from lesson_lib.conventions.system import NO_VOLUMES, Size, System
from lesson_lib.core.arrays import VOLUME_CURE
from lesson_lib.core.fields import CHANNELS_CURE, Pair, pair, word
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.dispatch import one_row

Item = TypeVar("Item")


def pool(
    mode: str,
    usual_format: str | None,
    /,
    ksize: Size,
    strides: Size | None = None,
    padding: str | Sequence[Size] = "VALID",
    data_format: str | None = None,
) -> PoolSpec:
    # tf.nn.max_pool takes the number of axes from x. Without x, the lists have to tell.
    strides = 1 if strides is None else strides
    lengths = {np.size(ksize), np.size(strides)}
    axes = data_format or usual_format or ("NWC" if 3 in lengths else "NHWC")
    if 5 in lengths or "D" in str(axes):
        raise ValueError(NO_VOLUMES)
    axes = word("data_format", axes, ("NHWC", "NCHW", "NWC", "NCW"))
    size = tf_pair("ksize", ksize, axes)
    stride = tf_pair("strides", strides, axes)
    if isinstance(padding, str) or mode == "avg":
        padding = word("padding", padding, ("VALID", "SAME"))
    elif np.shape(padding) == (4, 2):
        padding = tf_pooled_axes("padding", np.asarray(padding).tolist(), axes, idle=[0, 0])
    else:
        raise ValueError(f"padding={padding!r} is not allowed. Use 'VALID', 'SAME' or four pairs.")
    spec = PoolSpec(mode, size, stride, padding, layout="NHWC" if axes[-1] == "C" else "NCHW")
    return spec if "H" in axes else one_row(spec)


def tf_pair(name: str, value: Size, axes: str) -> Pair:
    """A list has one number, one for each pooled axis, or one for every axis of x."""
    numbers = np.ravel(value).tolist()
    if len(numbers) == len(axes):
        numbers = tf_pooled_axes(name, numbers, axes, idle=1)
    if len(numbers) not in (1, len(axes) - 2):
        raise ValueError(f"{name}={value!r} does not fit {axes}. Use one number for each axis.")
    return pair(name, (numbers[0], numbers[-1]))


def tf_pooled_axes(name: str, values: list[Item], axes: str, idle: Item) -> list[Item]:
    """Keep the values for H and W. Those for N and C must be `idle`, which pools nothing."""
    if values[0] != idle or values[axes.index("C")] != idle:
        raise ValueError(
            f"{name}={values} reaches across the samples or channels of {axes}, or pools a volume. "
            f"Use {idle} for N and C. {CHANNELS_CURE} {VOLUME_CURE}"
        )
    return [value for axis, value in zip(axes, values, strict=True) if axis in "HW"]


def looks_like_tf(name: str, call: ast.Call) -> bool:
    """Only tf.nn has ksize, lists that count the batch and channels, or a word for 2d's padding."""
    if "_" not in name.rpartition(".")[2]:
        return False  # a class, and tf.nn has only functions
    if any(keyword.arg == "ksize" for keyword in call.keywords):
        return True
    for value in (*call.args, *(keyword.value for keyword in call.keywords)):
        if isinstance(value, ast.List | ast.Tuple) and len(value.elts) > 3:
            return True
        if isinstance(value, ast.Constant) and isinstance(value.value, str) and name.endswith("d"):
            return True
    return False


OPS = {
    f"{mode}_pool{ending}": partial(pool, mode, usual_format)
    for ending, usual_format in {"": None, "2d": "NHWC", "1d": "NWC"}.items()
    for mode in ("max", "avg")
}
SYSTEM = System(
    "TensorFlow", OPS, ignored={"name"}, prefixes=("tf", "tensorflow"), evidence=looks_like_tf
)
