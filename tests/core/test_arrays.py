"""Every form of array, through every formulation. Each new type compiles, so each appears once."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lesson_lib import PoolSpec

X = np.array([[1.0, 7, -2, -4], [7, 5, -1, -1]])
DY = np.array([[4.0, 8]])
ANSWERS = {
    "max": ([[7, -1]], [[0, 4, 0, 0], [0, 0, 8, 0]]),
    "avg": ([[5, -2]], [[1, 1, 2, 2], [1, 1, 2, 2]]),
}


class Tensor:
    """Offers its numbers the way a framework's CPU tensor does."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


def read_only(array):
    return np.frombuffer(array.tobytes()).reshape(array.shape)


FORMS = {
    "nested lists": np.ndarray.tolist,
    "strided view": lambda array: np.repeat(array, 3, axis=-1)[..., ::3],
    "reversed view": lambda array: np.flip(np.flip(array).copy()),
    "Fortran order": np.asfortranarray,
    "read-only": read_only,
    "big-endian": lambda array: array.astype(">f8"),
    "array-like": Tensor,
    "PyTorch tensor": lambda array: pytest.importorskip("torch").tensor(array),
}


@pytest.mark.extra
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("mode", ANSWERS)
def test_every_form_of_x_and_dy_gives_the_same_answer(make_layer, mode, form):
    layer, x, (y, dx) = make_layer(PoolSpec(mode)), form(X), ANSWERS[mode]
    assert_array_equal(layer.forward(x), np.array(y, float), strict=True)
    assert_array_equal(layer.backward(form(DY)), np.array(dx, float), strict=True)
    assert_array_equal(np.asarray(x), X)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("lead", [(), (3,)])
def test_channels_and_batch_stay_apart_in_fortran_order(make_layer, layout, lead):
    scales = np.arange(1.0, 2 * np.prod(lead) + 1).reshape(*lead, 2)

    def stacked(plane):
        planes = np.multiply.outer(scales, plane)
        return np.asfortranarray(planes if layout == "NCHW" else np.moveaxis(planes, -3, -1))

    layer, (y, dx) = make_layer(PoolSpec(layout=layout)), ANSWERS["max"]
    assert_array_equal(layer.forward(stacked(X)), stacked(y), strict=True)
    assert_array_equal(layer.backward(stacked(DY)), stacked(dx), strict=True)


def test_small_numpy_integers_as_sizes_do_not_overflow(make_layer):
    spec = PoolSpec("max", np.array([1, 100], np.int8), np.uint8(200), dilation=np.int8(2))
    assert make_layer(spec).forward([np.arange(400.0)]).tolist() == [[198, 398]]


def test_int64_beyond_2_to_the_53_stays_exact(make_layer):
    big = 2**62
    layer = make_layer(PoolSpec("max", (1, 2)))
    assert layer.forward([[big, big + 1, -big - 1, -big]]).tolist() == [[big + 1, -big]]
    assert_array_equal(layer.backward([[1, 2]]), np.array([[0.0, 1, 0, 2]]), strict=True)


@pytest.mark.extra
def test_max_keeps_bools(make_layer):
    assert_array_equal(make_layer(PoolSpec()).forward(X > 0), [[True, False]], strict=True)


def test_the_average_of_bytes_is_float64_and_does_not_wrap(make_layer):
    y = make_layer(PoolSpec("avg")).forward(np.array([[255, 255], [255, 254]], np.uint8))
    assert_array_equal(y, np.array([[254.75]]), strict=True)


@pytest.mark.extra
def test_float16_is_summed_in_a_wider_type(make_layer):
    x = np.full((2, 2), 60000, np.float16)
    assert_array_equal(make_layer(PoolSpec("avg")).forward(x), x[:1, :1], strict=True)


@pytest.mark.parametrize("mode", ["max", "avg", "pnorm"])
@pytest.mark.parametrize("lead", [(0, 3), (2, 0)])
def test_an_empty_batch_gives_an_empty_result(make_layer, mode, lead):
    layer = make_layer(PoolSpec(mode))
    y = layer.forward(np.empty((*lead, 4, 6)))
    assert y.shape == (*lead, 2, 3)
    assert layer.backward(y).shape == (*lead, 4, 6)
    assert mode != "max" or layer.indices.shape == y.shape


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        ([[1, 2], [3]], ValueError, "x is ragged"),
        ([["1", "2"], ["3", "4"]], TypeError, "x holds text"),
        (X * 1j, TypeError, "x holds complex128"),
        ([[1, None], [2, 3]], TypeError, "x holds object"),
        ([1, 2, 3], ValueError, "single row"),
    ],
)
def test_what_is_not_a_grid_of_real_numbers_is_refused(make_layer, x, error, message):
    with pytest.raises(error, match=message):
        make_layer(PoolSpec()).forward(x)


def test_a_tensor_that_tracks_gradients_is_told_to_detach(make_layer):
    torch = pytest.importorskip("torch")
    with pytest.raises(TypeError, match="detach"):
        make_layer(PoolSpec()).forward(torch.ones(2, 2, requires_grad=True))
