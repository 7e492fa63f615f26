"""How kernels are compiled, and how their work is shared between threads.

Without Numba, or with NUMBA_DISABLE_JIT=1, a kernel is the plain Python that it looks like.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

import numpy as np

from lesson_lib.core.arrays import Array

try:
    import numba.extending

    from lesson_lib.core.machine_code import MachineCodeCache

    HAS_COMPILER = not numba.config.DISABLE_JIT
except ImportError:
    HAS_COMPILER = False

Function = TypeVar("Function", bound=Callable[..., Any])

THREADS = numba.config.NUMBA_NUM_THREADS if HAS_COMPILER else 1
CELLS_PER_THREAD = 2**18  # for fewer, waking a thread costs more than it saves
SCALAR_COST = 16  # a cell takes about this many times as long in a kernel without vectors
# Division by zero gives inf, as in NumPy. C never calls a kernel, so its wrapper is not compiled.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code on disk."""
    if not HAS_COMPILER:
        return _uncompiled(function)
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # a read-only install, with nowhere to write the cache
        compiled._cache = MachineCodeCache(function)
    return compiled


def inlined(function: Function) -> Function:
    """Compile `function` into each kernel that calls it, so that the call costs nothing.

    It may not make arrays, and in return does not count references to those it is given.
    Called from Python, it is plain Python.
    """
    if HAS_COMPILER:
        numba.extending.register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function)
    return function


def _uncompiled(function: Any) -> Any:
    """Like compiled code, make NaN and inf without a warning, and offer the source as `py_func`."""
    function.py_func = function
    return np.errstate(all="ignore")(function)


def in_threads(
    function: Callable[..., None], arrays: Sequence[Array], *shared: object, cost: int = 0
) -> None:
    """Call `function(*arrays, *shared)`, giving each thread a part of the arrays' first axis.

    `cost` is the work, in cells of a vectorised kernel. The default suits one without vectors.
    """

    def run(first: int, stop: int) -> None:
        function(*(array[first:stop] for array in arrays), *shared)

    cost = cost or SCALAR_COST * max(array.size for array in arrays)
    if cost < 2 * CELLS_PER_THREAD:
        function(*arrays, *shared)
    else:
        in_parts(run, len(arrays[0]), cost)


def copy_in_threads(array: Array) -> Array:
    copy = np.empty_like(array)
    in_parts(lambda a, b: np.copyto(copy[a:b], array[a:b]), len(array), array.size)
    return copy


def in_parts(function: Callable[..., Any], count: int, cells: int, *shared: object) -> list[Any]:
    """Split range(count) between threads, which each call `function(first, stop, *shared)`.

    Kernels release the GIL, so Python's own threads run them side by side. Numba's thread pools
    would abort the process after a fork, or when two callers arrive at once.
    """
    parts = min(count, THREADS, cells // CELLS_PER_THREAD)
    if parts < 2:
        return [function(0, count, *shared)]
    head_start = count * CELLS_PER_THREAD // (2 * cells)  # the caller works while the others wake
    stops = [head_start + (count - head_start) * part // parts for part in range(1, parts + 1)]
    mine, *others = pairwise([0, *stops])
    jobs = _start_workers(os.getpid())
    replies = SimpleQueue[Any]()
    for part in others:
        jobs.put((replies, function, *part, *shared))
    results = [function(*mine, *shared), *(replies.get() for _ in others)]
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


@cache
def _start_workers(process: int) -> SimpleQueue[Any]:
    """Start threads once in each process, since a forked child inherits none.

    A job costs about a third as long on a bare queue as in a ThreadPoolExecutor.
    """
    jobs = SimpleQueue[Any]()

    def answer(replies: SimpleQueue[Any], function: Callable[..., Any], *arguments: Any) -> None:
        try:
            replies.put(function(*arguments))
        except Exception as error:
            replies.put(error)

    def serve() -> None:
        while True:
            answer(*jobs.get())

    for _ in range(THREADS - 1):
        Thread(target=serve, daemon=True).start()
    return jobs
