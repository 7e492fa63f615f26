"""Between float16 and float32 in one instruction, since NumPy's conversion outlasts the pooling."""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from lesson_lib.core.arrays import Array
from lesson_lib.jit import in_threads, kernel

CONVERTED_FROM = 2**18  # cells; NumPy converts fewer in under a millisecond
STORED_AS = {"e": np.uint16, "f": np.float32}


@cache
def has_instruction() -> bool:
    """Without it, LLVM would call a helper function that Numba does not supply."""
    system, _, features = cpu_target.target_context.codegen().magic_tuple()
    return system.startswith(("aarch64", "arm64")) or "+f16c" in features


@intrinsic
def other_width(_: Any, number: Any) -> Any:
    """Numba has no float16, so a uint16 holds its bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if number == types.uint16:
            return builder.fpext(builder.bitcast(values[0], ir.HalfType()), ir.FloatType())
        return builder.bitcast(builder.fptrunc(values[0], ir.HalfType()), ir.IntType(16))

    return (types.float32 if number == types.uint16 else types.uint16)(number), emit


@kernel
def convert_cells(source: Array, result: Array) -> None:
    for at in range(len(source)):
        result[at] = other_width(source[at])


def convert(array: Array, dtype: np.dtype) -> Array:
    """`astype`, but quick between float16 and float32."""
    is_large = array.size >= CONVERTED_FROM
    if not (is_large and {array.dtype.char, dtype.char} == {"e", "f"} and has_instruction()):
        return array.astype(dtype, copy=False)
    result = np.empty(array.shape, dtype)
    stored = [each.ravel().view(STORED_AS[each.dtype.char]) for each in (array, result)]
    in_threads(convert_cells, stored)
    return result
