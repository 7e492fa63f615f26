"""Lesson 11: a compiled kernel, and the bytes that im2col moves."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

import numpy as np

from lesson_lib import PoolSpec, pool2d
from lesson_lib.core.geometry import place_windows
from lesson_lib.diagnosis.runs import agree
from lesson_lib.exercises.exercise import Case, Function, Mistake, Wrong
from lesson_lib.exercises.guessing.question import Choice, Number, Option, Slip
from lesson_lib.exercises.imitations import pooled
from lesson_lib.exercises.inputs import planes_for_max
from lesson_lib.formulations.im2col import matrix_shape
from lesson_lib.jit import HAS_COMPILER

X = np.ones((8, 8), np.float32)
CALLS: list[np.ndarray] = [X, X + 1, np.ones((20, 20), np.float32), X.astype(np.float64)]


def bytes_moved(spec: PoolSpec) -> int:
    return X.nbytes + pool2d(X, spec).nbytes


def calls_that_compile() -> list[int]:
    """Numba's type for a contiguous array is its dtype and its number of axes."""
    types = [(x.dtype, x.ndim) for x in CALLS]
    return [call + 1 for call, kind in enumerate(types) if kind not in types[:call]]


QUESTIONS = [
    Number(
        "limit_with_overlap",
        ask="We change from 2×2 windows at stride 2 to 3×3 windows at stride 1, with padding 1. y "
        "is now as large as x. By what factor does the memory limit increase?",
        answer=lambda: bytes_moved(PoolSpec("max", 3, 1, 1)) / bytes_moved(PoolSpec("max", 2)),
        unit="times",
        within=0.15,
        slips=[
            Slip(9, "Nine windows read each cell, but it comes from memory only once."),
            Slip(4, "y is four times as large, but the limit also counts the bytes of x."),
            Slip(1, "x is the same, but y must be written too, and it is larger."),
            Slip(2, "The first pooling also writes a y, which is a quarter of the size of x."),
        ],
        explanation="In units of the size of x, the bytes increase from 1 + ¼ to 1 + 1. That is "
        "{answer} as many. **The limit counts bytes, and not comparisons.** If a kernel becomes "
        "nine times slower, its own arithmetic is the cause.",
    ),
    Choice(
        "which_calls_wait",
        ask="You call a new Numba function four times: (1) on a float32 array, (2) on other "
        "float32 values, (3) on a larger one, (4) on a float64 array. Which calls must compile it?",
        answer=calls_that_compile,
        options=[
            Option("Calls 1 and 4", [1, 4]),
            Option("Only call 1", [1], "float64 is a different type from float32."),
            Option("Calls 1, 3 and 4", [1, 3, 4], "The size of an array is not part of its type."),
            Option("All four calls", [1, 2, 3, 4], "The machine code is kept, and used again."),
        ],
        explanation="Numba compiles once for each combination of **types**. An array's type "
        "includes its dtype and its number of axes, but not its values or its size. So before you "
        "measure a function, call it once with the same dtype.",
    ),
]


def max_kernel(x: np.ndarray, size: int) -> np.ndarray:
    y = np.empty((x.shape[0] // size, x.shape[1] // size))
    for i in range(y.shape[0]):
        for j in range(y.shape[1]):
            best = x[i * size, j * size]
            for row in range(i * size, (i + 1) * size):
                for col in range(j * size, (j + 1) * size):
                    best = max(best, x[row, col])
            y[i, j] = best
    return y


def kernel_cases() -> Iterator[Case]:
    for size, sides in ((2, [2, 4, 5]), (3, [3, 7]), (4, [9])):
        yield from ({"x": x, "size": size} for x in planes_for_max(sides, infinite=True))


def as_python(kernel: Any, x: np.ndarray, size: int) -> Any:
    """Python names the line of an index out of bounds, where compiled code could crash."""
    return getattr(kernel, "py_func", kernel)(x, size)


NOT_COMPILED = Mistake("Not compiled", "The results are right. Now put `@numba.njit` above it.")
DIFFERS_COMPILED = Mistake(
    "Right in Python, wrong once compiled",
    "Look for a cell of `np.empty` that is never set, or a global that has changed.",
)


def check_compiled(kernel: Any) -> str | None:
    if not HAS_COMPILER:
        return "There is no Numba here, so it ran as Python: install the course to compile it."
    if not hasattr(kernel, "py_func"):
        raise Wrong(NOT_COMPILED)
    for x, size in (case.values() for case in kernel_cases()):
        expected, actual = pooled(x, PoolSpec("max", size)), kernel(x.copy(), size)
        if not agree(expected, actual):
            raise Wrong(DIFFERS_COMPILED, {"x": x, "expected": expected, "compiled": actual})
    return None


def im2col_bytes(shape: tuple, size: int, stride: int, itemsize: int) -> int:
    batch, channels, height, width = shape
    down, across = (height - size) // stride + 1, (width - size) // stride + 1
    rows = batch * channels * down * across
    return rows * size * size * itemsize


def shapes() -> Iterator[Case]:
    for planes, sides in product(
        [(1, 1), (1, 3), (5, 1), (5, 3)], [(4, 4), (4, 9), (9, 4), (9, 9)]
    ):
        for size, stride, itemsize in product((2, 3, 1), (1, 2, 3), (4, 8)):
            yield {"shape": planes + sides, "size": size, "stride": stride, "itemsize": itemsize}


def bytes_of(shape: tuple, size: int, stride: int, itemsize: int) -> int:
    windows = place_windows(PoolSpec("max", size, stride), *shape[2:])
    return prod(matrix_shape(prod(shape[:2]), windows)) * itemsize


def matrix_size(shape: tuple, size: int, stride: int, itemsize: int) -> str:
    down, across = PoolSpec("max", size, stride).output_shape(shape[2:])
    planes = f"{shape[0]} × {shape[1]} planes with {down} × {across} windows each"
    return f"there are {planes}. Each window has {size**2} entries of {itemsize} bytes."


EXERCISES = [
    Function(
        solution=max_kernel,
        imports="import numba" if HAS_COMPILER else "",  # the lesson then has a stand-in
        decorator="@numba.njit",
        explanation="These loops are slow in Python, but fast when compiled. They make no "
        "temporary arrays, and read each cell directly from `x`.",
        hints=[
            "Write plain loops: two over the output's cells, and two over the window's.",
            "Make `y` with `np.empty((x.shape[0] // size, x.shape[1] // size))`.",
            "Start `best` at the window's first cell, then `best = max(best, x[row, col])`.",
        ],
        own_work=True,
        pooling=lambda x, size: PoolSpec("max", size),
        cases=kernel_cases,
        call=as_python,
        expected=lambda x, size: pooled(x, PoolSpec("max", size)),
        last_check=check_compiled,
        mistakes=[NOT_COMPILED, DIFFERS_COMPILED],
    ),
    Function(
        solution=im2col_bytes,
        explanation="The matrix is about (size / stride)² times as large as `x`: the same "
        "size for 2×2 at stride 2, and nearly 9 times for 3×3 at stride 1. All of it is written "
        "and then read again.",
        hints=[
            "The matrix has one row for each window of each channel of each sample.",
            "An axis of `n` cells has `(n - size) // stride + 1` windows.",
            "Each row has `size * size` entries, and each entry takes `itemsize` bytes.",
        ],
        cases=shapes,
        expected=bytes_of,
        working=matrix_size,
        mistakes=[
            Mistake(
                "Too many windows",
                "`n // stride` also counts windows that go past the edge. Only `(n - size) // "
                "stride + 1` fit.",
                lambda shape, size, stride, itemsize: (
                    np.prod(np.floor_divide(shape, [1, 1, stride, stride])) * size**2 * itemsize
                ),
            ),
        ],
    ),
]
