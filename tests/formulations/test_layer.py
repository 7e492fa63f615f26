"""What a layer keeps, and what it refuses."""

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec, check_gradient, unpool
from lesson_lib.backends import BACKENDS
from lesson_lib.core.geometry import place_windows
from lesson_lib.formulations.im2col import col2im, im2col
from lesson_lib.formulations.layer import arrays_in

X = np.array([[1.0, 7, 2, 0], [3, 4, 8, 6]])


def test_backward_needs_a_training_forward(make_layer):
    layer = make_layer(PoolSpec())
    with pytest.raises(RuntimeError, match="training=True"):
        layer.backward([[1, 1]])
    layer.forward(X)
    layer.forward(X, training=False)
    assert layer.indices is None and layer.kept is None
    with pytest.raises(RuntimeError):
        layer.backward([[1, 1]])


def test_dy_must_be_shaped_like_y(make_layer):
    layer = make_layer(PoolSpec())
    layer.forward(X)
    with pytest.raises(ValueError, match=r"\(2, 1\).*\(1, 2\)"):
        layer.backward([[1], [1]])


def test_changing_x_y_or_indices_does_not_change_the_routing(make_layer):
    layer, x = make_layer(PoolSpec()), X.copy()
    layer.forward(x)[:] = 0
    x[:] = -x
    layer.indices[:] = 10**9
    first, second = layer.backward([[1, 2]]), layer.backward([[1, 2]])
    assert first.tolist() == second.tolist() == [[0, 1, 0, 0], [0, 0, 2, 0]]
    assert not np.shares_memory(first, second)


@pytest.mark.parametrize("name", ["loops", "dispatch", "properties"])
def test_a_window_far_larger_than_the_input_costs_only_its_real_cells(name):
    layer = FORMULATIONS[name](PoolSpec("max", 10**9, 1, "same", border="zero", ties="split"))
    assert (layer.forward(X) == 8).all()
    assert layer.backward(np.ones(X.shape))[1, 2] == X.size


def test_large_inputs_are_shared_between_threads_without_loss(make_layer):
    x = np.random.default_rng(0).normal(size=(3, 5, 100, 100))
    expected = x.reshape(3, 5, 50, 2, 50, 2).max(axis=(3, 5))
    layer = make_layer(PoolSpec())
    assert np.array_equal(layer.forward(x), expected)
    assert np.array_equal(layer.backward(expected), unpool(expected, layer.indices, x.shape))


class Slicing:
    """A learner's average-only backend."""

    def forward(self, x, windows, training):
        y = np.empty((*x.shape[:2], *windows.output_shape))
        for i, j, rows, cols in windows:
            y[:, :, i, j] = x[:, :, rows, cols].sum(axis=(2, 3))
        return y / windows.divisors, None

    def backward(self, dy, kept, windows):
        dx = np.zeros((*dy.shape[:2], *windows.input_shape))
        for i, j, rows, cols in windows:
            dx[:, :, rows, cols] += (dy / windows.divisors)[:, :, i, j, None, None]
        return dx


def test_a_learner_can_pass_a_backend():
    layer = FORMULATIONS["dispatch"](PoolSpec("avg"), backend=Slicing())
    assert layer.forward(X).tolist() == [[3.75, 4]]
    assert check_gradient(layer, X)


def test_a_faulty_backend_is_named():
    class Lazy(Slicing):
        def forward(self, x, windows, training):
            return x, None

    with pytest.raises(ValueError, match="backend's y has shape"):
        FORMULATIONS["dispatch"](PoolSpec(), backend=Lazy()).forward(X)
    with pytest.raises(ValueError, match="'numpy'"):
        FORMULATIONS["dispatch"](PoolSpec(), backend="cuda")


def test_the_gradient_check_catches_a_wrong_backward():
    class Doubled(Slicing):
        def backward(self, dy, kept, windows):
            return 2 * super().backward(dy, kept, windows)

    verdict = check_gradient(FORMULATIONS["dispatch"](PoolSpec("avg"), Doubled()), X, [[4, 4]])
    assert not verdict and verdict.largest_error == pytest.approx(1)


def test_col2im_is_the_transpose_of_im2col():
    rng, spec = np.random.default_rng(0), PoolSpec("max", (3, 2), 1, "same", layout="NHWC")
    x = rng.normal(size=(2, 4, 5, 3))
    other = rng.normal(size=im2col(x, spec).shape)
    assert (im2col(x, spec) * other).sum() == pytest.approx(
        (x * col2im(other, x.shape, spec)).sum()
    )
    with pytest.raises(ValueError, match="one row for each window"):
        col2im(other[1:], x.shape, spec)


def test_unpool_assigns_and_drops_padding():
    assert unpool([[5, 9, 9]], [[-1, 1, 1]], (1, 3)).tolist() == [[0, 9, 0]]
    assert unpool([[[5, 6]]], [[[1, 0]]], (1, 2, 2), "NHWC").tolist() == [[[0, 6], [5, 0]]]


def test_unpool_keeps_the_later_value_in_any_order_of_memory():
    y, indices = np.array([[1, 2], [3, 4]]), np.array([[0, 1], [1, 2]])
    assert unpool(y.T, indices.T, (1, 3)).tolist() == [[1, 2, 4]]
    assert unpool(y[::-1, ::-1], indices[::-1, ::-1], (1, 3)).tolist() == [[1, 2, 4]]


@pytest.mark.parametrize("indices", [[[3]], [[-2]], [[0.5]], [[0, 1]], None])
def test_unpool_refuses_bad_indices(indices):
    with pytest.raises((ValueError, TypeError), match=r"ind(ex|ices)"):
        unpool([[1]], indices, (1, 3))


@pytest.mark.parametrize("backend", BACKENDS.values(), ids=BACKENDS)
@pytest.mark.parametrize("settings", [{}, {"ties": "split"}, {"mode": "pnorm"}], ids=str)
def test_a_backend_asks_to_keep_nothing_outside_training(backend, settings):
    _, kept = backend.forward(
        np.ones((1, 1, 4, 4)), place_windows(PoolSpec(**settings), 4, 4), False
    )
    assert arrays_in(kept) == []


@pytest.mark.parametrize("settings", [{"ties": "split"}, {"mode": "pnorm"}], ids=str)
def test_changing_x_after_forward_does_not_change_dx(make_layer, settings):
    layer, x = make_layer(PoolSpec(**settings)), X.copy()
    layer.forward(x)
    before = layer.backward([[1, 2]])
    x[:] = 1
    assert np.array_equal(layer.backward([[1, 2]]), before)


def test_unpool_says_how_to_mend_onnx_indices():
    with pytest.raises(ValueError, match=r"ONNX.*indices % \(H \* W\), here % 4"):
        unpool([[[1]], [[2]]], [[[3]], [[7]]], (2, 2, 2))


class Notes:
    def __init__(self, winners):
        self.winners, self.itself = winners, self


@pytest.mark.parametrize(
    ("kept", "size"),
    [
        ({(0, 0): 1, (0, 1): 6}, 16),
        (Notes(np.zeros(3, np.int32)), 12),
        (np.array([np.zeros(2), None, (1, 2)], object), 32),
        ([X, X, "a label", place_windows(PoolSpec(), 4, 4)], X.nbytes),
    ],
    ids=["dict", "attributes", "object array", "one array twice"],
)
def test_kept_bytes_finds_numbers_wherever_a_backend_puts_them(kept, size):
    class Keeping(Slicing):
        def forward(self, x, windows, training):
            return super().forward(x, windows, training)[0], kept

    layer = FORMULATIONS["dispatch"](PoolSpec("avg"), Keeping())
    layer.forward(X)
    assert layer.kept_bytes == size


@pytest.mark.parametrize("mode", ["max", "avg", "pnorm"])
@pytest.mark.parametrize("offset", [1e7, -1e8])
def test_the_gradient_check_tells_right_from_wrong_at_large_x(mode, offset):
    layer = FORMULATIONS["loops"](PoolSpec(mode, 2, 1))
    assert check_gradient(layer, X + offset)
    layer.backward = lambda dy, right=layer.backward: 1.01 * right(dy)
    assert not check_gradient(layer, X + offset)


def test_the_gradient_check_blames_a_tie_only_when_it_is_the_cause():
    layer, tied = FORMULATIONS["loops"](PoolSpec()), [[5, 5, 1, 2], [0, 0, 3, 4]]
    verdict = check_gradient(layer, tied)
    assert not verdict and "tie" in repr(verdict)
    layer.backward = lambda dy, right=layer.backward: 2 * right(dy)
    assert "tie" not in repr(check_gradient(layer, tied))
