"""The rules about single numbers that every formulation shares. Each one has its own loops."""

from typing import Any

import numpy as np

from lesson_lib.core.axes import Span
from lesson_lib.core.spec import PoolSpec
from lesson_lib.jit import inlined


def needs_x(spec: PoolSpec) -> bool:
    """Whether the gradient depends on the values in a window, and not only on its winner."""
    return spec.mode == "pnorm" or (spec.mode == "max" and spec.ties == "split")


@inlined
def padding_cells(rows: Span, cols: Span) -> Any:
    return rows.padded * cols.padded - rows.inside * cols.inside


@inlined
def padding_wins(best: Any, row: Any, rows: Span, cols: Span) -> Any:
    """Whether zero padding beats a window's best real cell, which lies in `row`."""
    ends_an_earlier_row = (row > rows.first) & (cols.padded > cols.inside)
    comes_first = (rows.start < 0) | (cols.start < 0) | ends_an_earlier_row
    return (padding_cells(rows, cols) > 0) & ((best < 0) | ((best == 0) & comes_first))


@inlined
def power(base: float, p: float) -> float:
    """base ** p, which is slow, with faster special cases for the 2-norm."""
    if p == 0.5 or p == -0.5:
        return np.sqrt(base) if p > 0 else 1 / np.sqrt(base)
    if p == 2:
        return base * base
    return base if p == 1 else base**p


@inlined
def relative_size(value: float, peak: float) -> float:
    """|value| / peak, which is at most 1. The peak itself gives 1, even if it is 0 or inf."""
    return np.float64(1) if abs(value) == peak else np.float64(abs(value)) / peak


@inlined
def add_to_norm(peak: float, total: float, value: float, p: float) -> tuple[float, float]:
    """Add one value to a p-norm, starting from (0, 0). The norm is peak * total ** (1 / p).

    The peak is the largest |value| so far. Summing powers of |value| / peak cannot overflow.
    This reads each value once. formulations/loops.py has the plainer form, which reads it twice.
    """
    if abs(value) > peak:
        return np.float64(abs(value)), 1 + total * power(relative_size(peak, abs(value)), p)
    return peak, total + power(relative_size(value, peak), p)


@inlined
def norm_share(value: float, peak: float, p: float, scale: Any) -> float:
    """A cell's part of a norm's gradient, where scale is dy * total ** (1 / p - 1)."""
    return 0.0 if value == 0 else np.sign(value) * power(relative_size(value, peak), p - 1) * scale
