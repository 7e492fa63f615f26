"""Run the tuned kernel that fits, if any. Arrays are (samples, height, width, channels)."""

from collections.abc import Callable

import numpy as np

from lesson_lib.backends.tuned.flat import flat
from lesson_lib.backends.tuned.plan import Plan, plan_for
from lesson_lib.backends.tuned.reductions import AVERAGE
from lesson_lib.backends.tuned.separable import separable
from lesson_lib.backends.tuned.simd import LANES
from lesson_lib.backends.tuned.sum_backward import divide, spread
from lesson_lib.backends.tuned.two_by_two import two_by_two
from lesson_lib.backends.tuned.whole_planes import average_pixels, average_planes, fill
from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows
from lesson_lib.jit import in_parts


def forward(x: Array, y: Array, winners: Array, windows: Windows) -> Array | None:
    """Fill y, and `winners` unless it is empty. Return the spoilt rows, or None if nothing fits."""
    if not (plan := plan_for(x, y, windows)):
        return None
    training = winners.size > 0
    if plan.fits_whole_planes:
        kernel = average_planes if plan.channels == 1 else average_pixels
        return _by_rows(kernel, x, y, plan.only_divisor)
    if plan.fits_flat:
        return _by_planes(flat(plan.mode, plan.cols.size, training), x, y, winners, plan)
    shared = plan.rows.spans, plan.blocks, plan.row, winners.ravel()
    if plan.fits_two_by_two:
        return _by_rows(two_by_two(plan.mode, plan.pattern[0], training), x, y, *shared)
    kernel = separable(plan.mode, plan.size, *plan.pattern, plan.row.x < LANES, training)
    return _by_rows(kernel, x, y, *shared, plan.row_divisors, plan.padding)


def backward(dy: Array, dx: Array, x: Array, y: Array, windows: Windows) -> bool:
    """Try to fill dx, and say whether that worked. Only a p-norm reads x and y."""
    if windows.spec.mode == "max" or not (plan := plan_for(dx, dy, windows)):
        return False
    if plan.fits_whole_planes:
        in_parts(fill, len(dx), dx.size, dy.ravel(), dx.ravel(), plan.channels, plan.only_divisor)
        return True
    if plan.fits_flat:
        kernel = flat(plan.mode, plan.cols.size, True)
        return not _by_planes(kernel, dy, dx, np.empty(0, np.int32), plan).any()
    if plan.mode == AVERAGE:
        x = shares = dy  # the kernel takes an x of dy's type
    else:
        shares = np.empty_like(dy)
        in_parts(divide, dy.size, dy.size, dy.ravel(), y.ravel(), shares.ravel())
    kernel = spread(plan.mode, plan.size, *plan.pattern, plan.spills or plan.row.x < LANES)
    shared = x.ravel(), plan.blocks, plan.row, *plan.backward_tables
    return not _by_rows(kernel, shares, dx, *shared).any()


def _by_rows(kernel: Callable, source: Array, result: Array, *rest: object) -> Array:
    spoilt = np.zeros(result.shape[:2], bool)
    cells = source.size + result.size
    in_parts(kernel, spoilt.size, cells, source.ravel(), result.ravel(), spoilt.ravel(), *rest)
    return spoilt


def _by_planes(kernel: Callable, x: Array, y: Array, winners: Array, plan: Plan) -> Array:
    spoilt = np.zeros(y.shape[:2], bool)
    arrays = x.ravel(), y.ravel(), spoilt, winners.ravel(), plan.plane_divisors
    in_parts(kernel, len(x), x.size + y.size, *arrays)
    return spoilt
