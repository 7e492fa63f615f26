"""Time a pooling in this process, between two yardsticks: pure Python, and memory itself."""

import math
import statistics
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers, result_type
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.pure_python import PythonPool
from lesson_lib.formulations.dispatch import DispatchPool
from lesson_lib.formulations.layer import Layer
from lesson_lib.jit import HAS_COMPILER, in_parts, kernel

__all__ = ["best_time", "memory_limit", "peak_memory"]

Call = Callable[[], Any]
YARDSTICKS: dict[str, Callable[..., Layer]] = {
    "python": PythonPool,
    "numpy": partial(DispatchPool, backend="numpy"),
}
NUMBA_STAND_IN = SimpleNamespace(njit=lambda function=None, **_: function or (lambda later: later))


def can_compile() -> bool:
    """Let a lesson's cell time compiled code if there is a compiler, and otherwise say why not."""
    if not HAS_COMPILER:
        print("This code needs Numba: install the course on your computer to run it.")
    return HAS_COMPILER


def best_time(function: Callable[..., Any], *arguments: Any, seconds: float = 0.1) -> float:
    """Return the seconds that `function(*arguments)` takes, spending about `seconds` to find out.

    The first call compiles what a long run would use, and is not counted. Noise only ever adds
    time, so the answer is the lowest of three bursts.

    >>> best_time(time.sleep, 0.002, seconds=0.01) > 0.001
    True
    """
    call = partial(function, *arguments)
    call()
    return min(burst(call, seconds / 3) for _ in range(3))


def burst(call: Call, seconds: float) -> float:
    """Repeat `call` for about `seconds`, and return its median time."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times) or statistics.mean(times)  # a browser's clock is coarse


def peak_memory(function: Callable[..., Any], *arguments: Any) -> int:
    """Return the most bytes that `function(*arguments)` holds at once, its results included.

    >>> peak_memory(np.ones, 1_000_000) // 1_000_000
    8
    """
    function(*arguments)  # compiling takes memory too
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        function(*arguments)
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already_tracing:
            tracemalloc.stop()


def run_layer(layer: Layer, x: Array, dy: Array | None) -> list[Array]:
    """Return [y], or [y, dx] if there is a dy."""
    y = layer.forward(x, training=dy is not None)
    return [y] if dy is None else [y, layer.backward(dy)]


def memory_limit(x: ArrayLike, spec: PoolSpec) -> float:
    """Return the seconds it takes just to read x and write y, which any forward pass must do.

    >>> memory_limit(np.ones((64, 64)), PoolSpec("max", 2)) > 0
    True
    """
    x = np.ascontiguousarray(as_numbers(x, "x"))
    y_bytes = math.prod(spec.output_shape(x.shape)) * result_type(x.dtype, spec.mode).itemsize
    return best_time(move_bytes, x, y_bytes)


def move_bytes(source: Array, result_bytes: int) -> Array:
    """Read all of `source` and fill a new array, in threads, with as little work as can be."""
    words = np.frombuffer(source, np.int64, source.nbytes // 8)
    result = np.empty(result_bytes // 8, np.int64)
    if not HAS_COMPILER:
        result[:] = np.bitwise_xor.reduce(words)
        return result
    steps = max(len(words), len(result)) // 512 + 1
    in_parts(read_and_write, steps, source.size + len(result), steps, words, result)
    return result


@kernel
def read_and_write(first: int, stop: int, steps: int, source: Array, result: Array) -> int:
    reads = len(source) // steps + 1
    writes = len(result) // steps + 1
    mixed = 0
    for step in range(first, stop):
        for at in range(step * reads, min((step + 1) * reads, len(source))):
            mixed ^= source[np.uintp(at)]
        for at in range(step * writes, min((step + 1) * writes, len(result))):
            result[np.uintp(at)] = mixed
    return mixed
