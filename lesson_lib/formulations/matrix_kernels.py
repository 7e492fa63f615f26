"""The kernels of the im2col formulation. A `matrix` is (planes, windows, taps).

Only the first three know about images. The others see rows of numbers.
"""

from math import isnan

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.rules import add_to_norm, norm_share, power
from lesson_lib.jit import kernel


@kernel
def copy_windows(x: Array, matrix: Array, tap_rows: Array, tap_cols: Array) -> None:
    """Copy each window of x into its own row of the matrix.

    x[n] is one plane, and matrix[n] is its matrix. Window (i, j) reads the
    rows tap_rows[i] and the columns tap_cols[j]. -1 is outside x.
    """
    zero = x.dtype.type(0)
    for n in range(len(x)):
        for i, rows in enumerate(tap_rows):
            for j, cols in enumerate(tap_cols):
                window = i * len(tap_cols) + j
                tap = 0
                for row in rows:
                    for col in cols:
                        inside = row >= 0 and col >= 0
                        matrix[n, window, tap] = x[n, row, col] if inside else zero
                        tap += 1


@kernel
def add_windows(x: Array, matrix: Array, tap_rows: Array, tap_cols: Array) -> None:
    """Add each row of the matrix to the window of x that it was copied from."""
    for n in range(len(x)):
        for i, rows in enumerate(tap_rows):
            for j, cols in enumerate(tap_cols):
                window = i * len(tap_cols) + j
                tap = 0
                for row in rows:
                    for col in cols:
                        if row >= 0 and col >= 0:
                            x[n, row, col] += matrix[n, window, tap]
                        tap += 1


@kernel
def mark_competing(competing: Array, row_competes: Array, col_competes: Array) -> None:
    """Mark the entries of one plane's matrix whose row of x and column of x both compete."""
    for i, rows in enumerate(row_competes):
        for j, cols in enumerate(col_competes):
            window = i * len(col_competes) + j
            tap = 0
            for row in rows:
                for col in cols:
                    competing[window, tap] = row and col
                    tap += 1


@kernel
def row_max(matrix: Array, y: Array, winners: Array, competing: Array) -> None:
    """Find the max and the argmax of each row, among the entries that are competing."""
    for n, window in np.ndindex(y.shape):
        argmax = 0
        while not competing[window, argmax]:  # start from the first entry that may win
            argmax += 1
        best = matrix[n, window, argmax]
        for tap in range(matrix.shape[2]):
            value = matrix[n, window, tap]
            if competing[window, tap] and (value > best or isnan(value)):
                best, argmax = value, tap
        y[n, window], winners[n, window] = best, argmax


@kernel
def place_at_winner(dy: Array, d_matrix: Array, winners: Array) -> None:
    """Put each output's gradient at the entry that won its row. The rest stay 0."""
    for n, window in np.ndindex(dy.shape):
        d_matrix[n, window, winners[n, window]] = dy[n, window]


@kernel
def spread_over_ties(
    dy: Array, d_matrix: Array, winners: Array, matrix: Array, competing: Array
) -> None:
    for n, window in np.ndindex(dy.shape):
        row = matrix[n, window]
        winner = winners[n, window]
        ties = 0
        for tap, value in enumerate(row):
            if competing[window, tap] and value == row[winner]:
                ties += 1
        share = dy[n, window] / max(ties, 1)  # a winning NaN does not equal itself
        for tap, value in enumerate(row):
            if tap == winner or (competing[window, tap] and value == row[winner]):
                d_matrix[n, window, tap] = share


@kernel
def row_average(matrix: Array, y: Array, divisors: Array) -> None:
    for n, window in np.ndindex(y.shape):
        total = np.float64(0)
        for tap in range(matrix.shape[2]):
            total += matrix[n, window, tap]
        y[n, window] = total / divisors[window]


@kernel
def spread_evenly(dy: Array, d_matrix: Array, divisors: Array) -> None:
    for n, window in np.ndindex(dy.shape):
        d_matrix[n, window] = dy[n, window] / divisors[window]


@kernel
def row_norm(matrix: Array, y: Array, p: float) -> None:
    for n, window in np.ndindex(y.shape):
        peak = total = 0.0
        for value in matrix[n, window]:
            peak, total = add_to_norm(peak, total, value, p)
        y[n, window] = peak * power(total, 1 / p)


@kernel
def spread_by_size(dy: Array, d_matrix: Array, matrix: Array, p: float) -> None:
    for n, window in np.ndindex(dy.shape):
        peak = total = 0.0
        for value in matrix[n, window]:
            peak, total = add_to_norm(peak, total, value, p)
        scale = dy[n, window] * power(total, 1 / p - 1)
        for tap, value in enumerate(matrix[n, window]):
            d_matrix[n, window, tap] = norm_share(value, peak, p, scale)
