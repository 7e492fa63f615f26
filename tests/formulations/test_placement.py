"""Where windows land, against a search that uses no span and none of the library's size formulas.

The layers and the trace share their spans, so their agreement cannot show a misplaced window.
"""

from fractions import Fraction
from itertools import count, product

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from lesson_lib import PoolSpec, trace
from tests.strategies import pairs, specs

PADDING, OVERHANG = "padding", "overhang"


def slide(length, size, stride, dilation, before, after, ceil_mode=False):
    """Write out the padded line, and cut windows from it until it ends."""
    line = [PADDING] * before + list(range(length)) + [PADDING] * after
    longer = line + [OVERHANG] * (stride - 1) if ceil_mode else line
    windows = [longer[start::dilation][:size] for start in range(0, len(longer), stride)]
    windows = [window for window in windows if len(window) == size]
    if ceil_mode and windows and (len(windows) - 1) * stride >= before + length:
        windows.pop()  # it starts after the last real cell
    return windows


def windows_along(spec, axis, length):
    """Each window's taps along one axis: the index of a cell, PADDING or OVERHANG."""
    if spec.output_size:  # cut the line into equal parts; a bin takes each cell that it touches
        part = Fraction(length, spec.output_size[axis])
        return [
            [cell for cell in range(length) if cell + 1 > i * part and cell < (i + 1) * part]
            for i in range(spec.output_size[axis])
        ]
    sizes = length, spec.pool_size[axis], spec.stride[axis], spec.dilation[axis]
    if spec.padding == "full":  # the first window's last tap is on the first cell
        sides = [(spec.pool_size[axis] - 1) * spec.dilation[axis]] * 2
    elif spec.padding in ("same", "same_lower"):  # the least that gives a window for each stride
        wanted = len(range(0, length, spec.stride[axis]))
        total = next(total for total in count() if len(slide(*sizes, 0, total)) == wanted)
        sides = sorted([total // 2, total - total // 2], reverse=spec.padding == "same_lower")
    else:
        sides = spec.padding[axis]
    return slide(*sizes, *sides, spec.ceil_mode)


def average_weights(spec, shape):
    """The weight of x[row, col] in y[i, j], at [row, col, i, j]. None if the spec cannot work."""
    down, across = (windows_along(spec, axis, length) for axis, length in enumerate(shape))
    weights = np.zeros((*shape, len(down), len(across)))
    for (i, rows), (j, cols) in product(enumerate(down), enumerate(across)):
        taps = list(product(rows, cols))
        padded = [tap for tap in taps if OVERHANG not in tap]
        real = [tap for tap in padded if PADDING not in tap]
        counts = {"real": len(real), "padded": len(padded), "window": len(taps)}
        for row, col in real:
            weights[row, col, i, j] = 1 / counts.get(spec.divisor, spec.divisor)
    return weights if weights.size and weights.any(axis=(0, 1)).all() else None


def test_the_trace_agrees_for_every_small_setting():
    paddings = ["same", "same_lower", "full", *product((0, 1, 3), repeat=2)]
    sliding = [
        {
            "pool_size": (1, size),
            "stride": (1, stride),
            "dilation": (1, dilation),
            "padding": padding if isinstance(padding, str) else ((0, 0), padding),
            "ceil_mode": ceil_mode,
        }
        for size, stride, dilation, padding, ceil_mode in product(
            (1, 2, 3), (1, 2, 3), (1, 2), paddings, (False, True)
        )
    ]
    adaptive = [{"output_size": (1, bins)} for bins in range(1, 9)]
    for settings, length in product(sliding + adaptive, range(1, 7)):
        spec, x = PoolSpec("avg", divisor="padded", **settings), np.ones((1, length))
        if (weights := average_weights(spec, x.shape)) is None:
            with pytest.raises(ValueError, match=r"does not fit|touches no real cell"):
                trace(x, spec)
        else:
            assert np.array_equal(trace(x, spec).jacobian.T, weights[0, :, 0]), (spec, length)


@pytest.mark.extra
@given(spec=specs(modes=("avg",)), shape=pairs(1, 6))
def test_every_layer_reads_the_cells_that_the_search_finds(make_layer, spec, shape):
    channel_axis = 1 if spec.layout == "NCHW" else 3
    x = np.expand_dims(np.eye(np.prod(shape)).reshape(-1, *shape), channel_axis)  # one 1 a sample
    if (weights := average_weights(spec, shape)) is None:
        with pytest.raises(ValueError, match=r"does not fit|touches no real cell"):
            make_layer(spec).forward(x)
    else:
        y = make_layer(spec).forward(x).squeeze(channel_axis)
        assert_allclose(y, weights.reshape(-1, *weights.shape[2:]), strict=True)
