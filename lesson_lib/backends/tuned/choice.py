"""Select the tuned kernels that fit, and run them, the most specialised first.

Arrays are (samples, height, width, channels). A runner returns which rows of its result are
spoilt, as an array of (samples, rows): reductions.py says when they are.
"""

from collections.abc import Callable, Iterator

import numpy as np

from lesson_lib.backends.tuned import halves
from lesson_lib.backends.tuned.doubling import doubling
from lesson_lib.backends.tuned.flat import flat
from lesson_lib.backends.tuned.reductions import NORM
from lesson_lib.backends.tuned.separable import separable
from lesson_lib.backends.tuned.simd import LANES
from lesson_lib.backends.tuned.spreading import divide, spread
from lesson_lib.backends.tuned.tuning import Tuning, tuning_for
from lesson_lib.backends.tuned.two_by_two import two_by_two
from lesson_lib.backends.tuned.whole_planes import average_pixels, average_planes, fill
from lesson_lib.backends.tuned.zero_border import let_padding_win
from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows
from lesson_lib.jit import SCALAR_COST, in_parts, in_threads

NO_WINNERS, STORED = np.empty(0, np.int32), {"e": np.uint16, "f": np.float32}
Runner = Callable[..., Array]


def forward(x: Array, y: Array, winners: Array, windows: Windows) -> Array | None:
    """Fill y, and `winners` unless it is empty. Return the spoilt rows, or None if nothing fits."""
    if not (tuning := tuning_for(windows, x.shape[3], x.dtype)):
        return None
    spoilt = _run_until_sound(select_forward(tuning, winners.size > 0), x, y, winners, tuning)
    if len(tuning.edge):
        results = y.reshape(len(y), -1), winners.reshape(len(y), -1)
        in_parts(let_padding_win, len(y), y.size, *results, tuning.edge)
    return spoilt


def backward(dy: Array, dx: Array, x: Array, y: Array, windows: Windows) -> Array | None:
    """Fill dx for a p-norm, or an average, which reads neither x nor y. A max has no tuned one."""
    tuning = tuning_for(windows, dx.shape[3], dx.dtype)
    return _run_until_sound(select_backward(tuning), dy, dx, (x, y), tuning) if tuning else None


def convert(array: Array, dtype: np.dtype) -> Array:
    """`astype`, but quick between float16 and float32."""
    types = array.dtype.char + dtype.char
    if types not in ("ef", "fe") or not halves.has_instruction():
        return array.astype(dtype, copy=False)
    result = np.empty(array.shape, dtype)
    in_threads(halves.convert, [a.ravel().view(STORED[a.dtype.char]) for a in (array, result)])
    return result


def select_forward(tuning: Tuning, training: bool) -> Iterator[Runner]:
    """The first is nearly always the only one to run."""
    if tuning.fits_whole_planes:
        yield _average_whole
    if tuning.fits_flat:
        yield _flat  # it gives up at an infinity, which the next can take
    if tuning.fits_doubling and not training:
        yield _doubling
    elif tuning.fits_two_by_two:
        yield _two_by_two
    else:
        yield _separable


def select_backward(tuning: Tuning) -> Iterator[Runner]:
    if tuning.fits_whole_planes:
        yield _fill
    elif tuning.fits_flat:
        yield lambda dy, dx, *_: _flat(dy, dx, NO_WINNERS, tuning, backward=True)
    if tuning.fits_spread:
        yield _spread


def _run_until_sound(runners: Iterator[Runner], *arguments: object) -> Array | None:
    spoilt = None
    for run in runners:
        if np.count_nonzero(spoilt := run(*arguments)) * SCALAR_COST < spoilt.size:
            break  # so few rows are quicker to do again
    return spoilt


def _by_rows(kernel: Callable, source: Array, result: Array, *rest: object) -> Array:
    spoilt, cells = np.zeros(result.shape[:2], bool), max(source.size, result.size)
    in_parts(kernel, spoilt.size, cells, source.ravel(), result.ravel(), spoilt.ravel(), *rest)
    return spoilt


def _doubling(x: Array, y: Array, _: Array, tuning: Tuning) -> Array:
    shared = tuning.rows.spans, tuning.row, tuning.cols.size, tuning.padding
    in_parts(doubling, len(y) * y.shape[1], x.size, x.ravel(), y.ravel(), *shared)
    return np.zeros(y.shape[:2], bool)


def _two_by_two(x: Array, y: Array, winners: Array, tuning: Tuning) -> Array:
    kernel = two_by_two(tuning.mode, tuning.pattern[0], winners.size > 0)
    return _by_rows(kernel, x, y, tuning.rows.spans, tuning.blocks, tuning.row, winners.ravel())


def _separable(x: Array, y: Array, winners: Array, tuning: Tuning) -> Array:
    constants = tuning.mode, tuning.size, *tuning.pattern, tuning.row.x < LANES, winners.size > 0
    shared = tuning.rows.spans, tuning.blocks, tuning.row, winners.ravel(), tuning.row_divisors
    return _by_rows(separable(*constants), x, y, *shared, tuning.padding)


def _flat(x: Array, y: Array, winners: Array, tuning: Tuning, backward: bool = False) -> Array:
    kernel = flat(tuning.mode, tuning.cols.size, backward or winners.size > 0)
    spoilt, shared = np.zeros(y.shape[:2], bool), (winners.ravel(), tuning.plane_divisors)
    in_parts(kernel, len(x), x.size, x.ravel(), y.ravel(), spoilt, *shared)
    return spoilt


def _average_whole(x: Array, y: Array, _: Array, tuning: Tuning) -> Array:
    kernel = average_planes if tuning.channels == 1 else average_pixels
    return _by_rows(kernel, x, y, tuning.first_divisor)


def _fill(dy: Array, dx: Array, _: object, tuning: Tuning) -> Array:
    in_parts(fill, len(dx), dx.size, dy.ravel(), dx.ravel(), tuning.channels, tuning.first_divisor)
    return np.zeros(dx.shape[:2], bool)


def _spread(dy: Array, dx: Array, kept: tuple[Array, Array], tuning: Tuning) -> Array:
    (x, y), shares = kept, np.empty_like(dy) if tuning.mode == NORM else dy
    if tuning.mode == NORM:
        in_parts(divide, dy.size, dy.size, dy.ravel(), y.ravel(), shares.ravel())
    narrow = tuning.spills or tuning.row.x < LANES
    kernel = spread(tuning.mode, tuning.size, *tuning.pattern, narrow)
    return _by_rows(kernel, shares, dx, x.ravel(), tuning.blocks, tuning.row, *tuning.spreading)
