"""The three reductions on vectors. `mode` is a constant, so its tests vanish when compiled.

They take the shortest way, which is wrong for a NaN under max and for sums that leave the type's
range. So each kernel also adds what it sees to a `checksum`, which ends as NaN if any of that
happened. It then marks those rows as `spoilt`, and the general kernels do them again.
"""

from typing import Any

import numpy as np

from lesson_lib.backends.tuned.simd import root, where
from lesson_lib.jit import inlined

MAX, AVERAGE, NORM = range(3)  # the norm has p = 2
SHORT_SUM = 64  # terms; a float32 total loses digits as it grows, so longer ones use float64
TINY = 1e-30  # float32 starts to lose digits not far below


@inlined
def term(mode: int, value: Any) -> Any:
    """For the norm, a square. One that underflowed becomes inf, which the checksum will catch."""
    square = value * value
    return where((square > TINY) | (value == 0), square, np.inf) if mode == NORM else value


@inlined
def combine(mode: int, total: Any, value: Any) -> Any:
    return where(value > total, value, total) if mode == MAX else total + value


@inlined
def finish(mode: int, total: Any, divisor: Any) -> Any:
    return total if mode == MAX else total / divisor if mode == AVERAGE else root(total)
