"""Any correct answer passes, however it is written."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from lesson_lib import FORMULATIONS, PoolSpec, trace, unpool
from lesson_lib.exercises import check
from lesson_lib.exercises.catalogue import EXERCISES
from tests.exercises.learner import check_source, shown_solution


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_when_pasted_into_a_cell(name):
    verdict = check_source(name, shown_solution(name))
    assert verdict, repr(verdict)


def by_lists(x):
    rows = x.tolist()
    pairs = zip(rows[::2], rows[1::2], strict=True)
    return [[max(a[j : j + 2] + b[j : j + 2]) for j in range(0, len(a), 2)] for a, b in pairs]


def by_padding(x, size, stride, padding):
    padded = np.pad(x.astype(float), padding, constant_values=-np.inf)
    return sliding_window_view(padded, (size, size))[::stride, ::stride].max(axis=(2, 3))


def by_nanmean(x, divisor):
    padded = np.pad(x.astype(float), 1, constant_values=np.nan if divisor == "real" else 0)
    return np.nanmean(sliding_window_view(padded, (3, 3)), axis=(2, 3))


def by_unpooling(x, dy, size):
    layer = FORMULATIONS["dispatch"](PoolSpec("max", size), "numpy")
    layer.forward(x)
    return unpool(dy, layer.indices, x.shape)


def by_add_at(dy, indices, shape):
    dx = np.zeros(shape, np.float32)
    np.add.at(dx.reshape(-1), indices, dy)
    return dx


def by_convolving(n, layers):
    weights = np.ones(1)
    for size, stride in reversed(layers):
        spaced = np.kron(weights, np.eye(stride)[0])
        weights = np.convolve(spaced, np.ones(size) / size)
    return np.pad(weights, (0, n))[None, :n]


class KeepsJacobians:
    def forward(self, x, windows, training):
        traces = [[trace(plane, windows.spec) for plane in sample] for sample in x]
        jacobians = np.array([[each.jacobian for each in sample] for sample in traces])
        return [[each.y for each in sample] for sample in traces], jacobians

    def backward(self, dy, kept, windows):
        dx = dy.reshape(*dy.shape[:2], 1, -1) @ kept
        return dx.reshape(*dy.shape[:2], *windows.input_shape)


def shouted(x, y):
    names = ["Keras", "PyTorch"] if y.size < x.size else ["ONNX", " Flax "]
    return names[int(y[0, 0] < x[:2, :2].sum() / 5)]


OTHER_WAYS = [
    ("max_pool_2x2", by_lists),
    ("max_pool_2x2", lambda x: x.reshape(len(x) // 2, 2, -1, 2).max((1, 3)).astype(np.float32)),
    ("two_inputs_one_output", [np.tile(np.eye(2), 3), 1 - np.tile(np.eye(2), 3)]),
    ("two_inputs_one_output", lambda: ([[-1, -2], [-3, -4]], [[-5, -1], [-1, -1]])),
    ("output_length", lambda n, k, s, d: len(range(0, n - d * (k - 1), s))),
    ("output_length", lambda n, k, s, d: np.floor((n - d * (k - 1) - 1) / s + 1)),
    ("lengths_that_give_7", {25, 23, 24}),
    ("lengths_that_give_7", lambda: range(23, 26)),
    ("lengths_that_give_7", lambda: (n for n in (24.0, 25.0, 23.0))),
    ("break_zero_padding", [[-0.5, -0.5, 1]]),
    ("same_padding", lambda n, k, s: [(max(k - (n % s or s), 0) + odd) // 2 for odd in (0, 1)]),
    ("border_average", by_nanmean),
    ("bin_edges", lambda n, m: ((np.floor(i * n / m), np.ceil((i + 1) * n / m)) for i in range(m))),
    ("max_backward", by_unpooling),
    ("fail_gradient_check", np.zeros((3, 5), bool)),
    ("find_winner", lambda w: [w.max(), *np.unravel_index(w.argmax(), w.shape)]),
    ("padded_max", by_padding),
    ("pool_channels", lambda x: [by_lists(plane) for plane in x]),
    ("backward_from_indices", by_add_at),
    ("MaxBackend", KeepsJacobians),
    ("MaxBackend", KeepsJacobians()),
    (
        "keras_to_pytorch",
        {
            "kernel_size": [3, 3],
            "stride": 2,
            "padding": [0, 1],
            "ceil_mode": 1,
            "count_include_pad": 0,
        },
    ),
    ("name_the_system", shouted),
    ("first_unit_gradient", by_convolving),
    ("worst_signal", np.array([0, 0, 0, 1, 0, 0, 0, 1], bool)),
    ("pooling_hurts", ([[4, 1], [2, 2]], [[3, 1], [1, 4]])),
]


@pytest.mark.extra
@pytest.mark.parametrize(("name", "answer"), OTHER_WAYS, ids=[name for name, _ in OTHER_WAYS])
def test_another_way_passes(name, answer):
    verdict = check(name, answer)
    assert verdict, repr(verdict)


@pytest.mark.parametrize("exact", [Fraction, Decimal])
def test_exact_numbers_pass(exact):
    def average_backward(dy, shape, size):
        dx = np.full(shape, exact(0))
        for (i, j), value in np.ndenumerate(dy.astype(float)):
            dx[i * size : (i + 1) * size, j * size : (j + 1) * size] = exact(value) / size**2
        return dx.tolist()

    assert check("average_backward", average_backward)


def test_one_list_may_hold_each_result_in_turn():
    rows = []

    def max_pool_2x2(x):
        rows[:] = by_lists(x)
        return rows

    assert check("max_pool_2x2", max_pool_2x2)
