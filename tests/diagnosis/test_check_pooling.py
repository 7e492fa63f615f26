"""`check_pooling` passes sound code, and says what faulty code does."""

from dataclasses import replace

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec
from lesson_lib.core.geometry import place_windows
from lesson_lib.diagnosis import check_pooling, dependencies
from lesson_lib.diagnosis.reference import right_dx, right_y
from tests.sweeps import thinned

OVERLAPPING = PoolSpec("max", 2, 1)
SPECS = [
    PoolSpec("max", 3, 2, 1, ceil_mode=True),
    PoolSpec("max", (2, 3), 1, "same", dilation=2, border="zero", ties="split", layout="NHWC"),
    PoolSpec("avg", 3, 2, ((0, 1), (2, 1)), divisor="padded"),
    PoolSpec("pnorm", output_size=(2, 3), p=3),
]


@pytest.mark.extra
@pytest.mark.parametrize("spec", thinned(SPECS, 4), ids=repr)
@pytest.mark.parametrize("name", FORMULATIONS)
def test_a_formulation_passes(name, spec):
    layer = FORMULATIONS[name](spec)
    verdict = check_pooling(layer.forward, spec, lambda x, dy: layer.backward(dy))
    assert verdict and verdict.mistake is None, repr(verdict)
    assert "So did backward" in repr(verdict)


def test_a_layer_brings_its_own_backward():
    layer = FORMULATIONS["dispatch"](PoolSpec(ties="split"), "numpy")
    assert "Ties are split" in check_pooling(layer, PoolSpec()).mistake


@pytest.mark.extra
def test_pytorch_passes_with_autograd_for_its_backward():
    torch = pytest.importorskip("torch")
    nn, padded = torch.nn, PoolSpec("avg", 3, 2, 1, ceil_mode=True, divisor="padded")
    for code, spec in [
        (nn.MaxPool2d(3, 2, 1, return_indices=True), PoolSpec("max", 3, 2, 1)),
        (nn.MaxPool2d(2, dilation=2, ceil_mode=True), PoolSpec(dilation=2, ceil_mode=True)),
        (nn.AvgPool2d(3, 2, 1, ceil_mode=True), padded),
        (nn.AdaptiveMaxPool2d((3, 2)), PoolSpec(output_size=(3, 2))),
        (nn.LPPool2d(2, 2), PoolSpec("pnorm")),
        (lambda x: nn.functional.max_pool2d(x, 2), PoolSpec()),
    ]:
        assert "So did backward" in repr(check_pooling(code, spec))
    assert "No backward" in repr(check_pooling(lambda x: x.detach(), PoolSpec("max", 1)))
    amax = check_pooling(lambda x: torch.amax(x, (2, 3), True), PoolSpec(output_size=1))
    assert "Ties are split" in amax.mistake


def sound(spec):
    return lambda x: right_y(x, spec)


def regrouped(x):
    """ruby-dnn: a row holds (ky, kx, c), and is cut into runs of four."""
    n, h, w, c = x.shape
    blocks = x[:, : h // 2 * 2, : w // 2 * 2].reshape(n, h // 2, 2, w // 2, 2, c)
    return blocks.swapaxes(2, 3).reshape(-1, 4).max(axis=1).reshape(n, h // 2, w // 2, c)


def sides_swapped(x):
    """ruby-dnn: the width is read as the height."""
    width, height = x.shape[2:]
    y = np.zeros((*x.shape[:2], height - 1, width - 1))
    for i, j in np.ndindex(y.shape[2:]):
        y[..., i, j] = x[..., [i, i + 1], :][..., [j, j + 1]].max(axis=(2, 3))
    return y


def unsupported(x):
    raise NotImplementedError("clipped padding")


def scanning(start, add=True, dx_of=np.zeros):
    """A backward pass that looks for each winner again, from `start` at position (-1, -1)."""

    def backward(x, dy):
        dx = dx_of(x.shape)
        for n, c, i, j in np.ndindex(dy.shape):
            best, at = start, (-1, -1)
            for row, col in np.ndindex(2, 2):
                if x[n, c, i + row, j + col] > best or best is np.nan:
                    best, at = x[n, c, i + row, j + col], (i + row, j + col)
            dx[n, c][at] = dy[n, c, i, j] + add * dx[n, c][at]
        return dx

    return backward


def reused():
    buffers = {}
    return lambda shape: buffers.setdefault(shape, np.zeros(shape))


UNEVEN = PoolSpec("avg", 2, 1, "same")


def as_if_even(x, dy):
    """nntrainer: the loops end by the padding before the input."""
    dx, shares = np.zeros(x.shape), dy / place_windows(UNEVEN, *x.shape[2:]).divisors
    for number, (i, j) in enumerate(np.ndindex(x.shape[2] - 1, x.shape[3] - 1)):
        dx[..., i : i + 2, j : j + 2] += shares.reshape(*x.shape[:2], -1, 1, 1)[:, :, number]
    return dx


def clobbering(x):
    y = right_y(x, OVERLAPPING)
    x[..., 0, 0] = 0
    return y


LOWEST, SAME = np.finfo(float).min, PoolSpec("max", 2, 1, "same")
FORWARD_FAULTS = [
    (regrouped, PoolSpec(layout="NHWC"), "Mixed channels"),
    (sound(replace(SAME, border="zero")), SAME, "border='zero'"),
    (sides_swapped, OVERLAPPING, "right when the input is square"),
    (unsupported, SAME, "It raises NotImplementedError"),
    (lambda x: right_y(x, OVERLAPPING).clip(LOWEST), OVERLAPPING, "never below −1.79769e308"),
    (lambda x: right_y(x, OVERLAPPING).clip(-1e37), OVERLAPPING, "never below −1e37"),
    (sound(PoolSpec("max", 3, 2, "same")), PoolSpec("max", 3, 2, 1), "with padding='same'"),
    (sound(PoolSpec("max", 3, 4, 1)), PoolSpec("max", 3, 2, 1), "with stride=4"),
    (sound(PoolSpec(layout="NHWC")), PoolSpec(border="zero"), "with layout='NHWC'."),
    (sound(PoolSpec("avg", 3, 1, 1, divisor=9)), PoolSpec("avg", 3, 1, 1), "divisor='padded'"),
    (
        lambda x: right_y(x, PoolSpec("max", 2, (2, 1)))[..., : x.shape[3] // 2],
        PoolSpec(),
        "y[0,0,0,1] depends on columns 1 to 2 of x. It should depend on columns 2 to 3",
    ),
    (clobbering, OVERLAPPING, "Changing the input"),
]
BACKWARD_FAULTS = [
    (scanning(np.nan, add=False), OVERLAPPING, "assigned, not added"),
    (scanning(np.nan, dx_of=reused()), OVERLAPPING, "never cleared"),
    (scanning(np.nan, add=False, dx_of=reused()), OVERLAPPING, "never cleared"),
    (scanning(LOWEST), OVERLAPPING, "x holds -inf"),
    (as_if_even, UNEVEN, "dy[0,0,0,0] reaches no cell"),
    (lambda x, dy: right_dx(x, dy, UNEVEN) * 4, UNEVEN, "4 times"),
]


@pytest.mark.parametrize(("forward", "spec", "words"), FORWARD_FAULTS)
def test_a_faulty_forward_is_explained(forward, spec, words):
    verdict = check_pooling(forward, spec)
    assert not verdict and words in verdict.mistake, repr(verdict)


@pytest.mark.parametrize(("backward", "spec", "words"), BACKWARD_FAULTS)
def test_a_faulty_backward_is_explained(backward, spec, words):
    verdict = check_pooling(sound(spec), spec, backward)
    assert not verdict and words in verdict.mistake, repr(verdict)


def test_an_assigned_gradient_is_named_where_the_input_is_too_large_to_probe(monkeypatch):
    monkeypatch.setattr(dependencies, "MOST_PROBES", 0)
    verdict = check_pooling(sound(OVERLAPPING), OVERLAPPING, scanning(np.nan, add=False))
    assert "assigned, not added" in verdict.mistake


def test_a_failure_is_shrunk():
    verdict = check_pooling(regrouped, PoolSpec(layout="NHWC"))
    rows = repr(verdict).splitlines()
    assert sum(row.startswith("plane") for row in rows) == 2 and len(rows) < 14


def test_float32_code_may_return_indices_too():
    def forward(x):
        assert x.dtype == np.float32 and x.flags.c_contiguous
        return right_y(x, SPECS[1]), None

    assert "as float32 arrays" in repr(verdict := check_pooling(forward, SPECS[1])) and verdict


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="not a function"):
        check_pooling(np.ones(3), PoolSpec())
    with pytest.raises(TypeError, match="not a PoolSpec"):
        check_pooling(abs, "max")
    with pytest.raises(ValueError, match="smaller windows"):
        check_pooling(abs, PoolSpec("max", 1000))


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        (lambda x: right_y(abs(x) ** 3, PoolSpec("avg", divisor=1)), "Raise it to the power 1/3"),
        (lambda x: right_y(abs(x) ** 3, PoolSpec("avg")) ** (1 / 3), "A mean under the root"),
    ],
)
def test_a_norm_with_a_wrong_step_is_named(forward, words):
    assert words in check_pooling(forward, PoolSpec("pnorm", p=3)).mistake


def test_a_median_is_named():
    def forward(x):
        return np.median(np.lib.stride_tricks.sliding_window_view(x, (3, 3), (2, 3)), (4, 5))

    assert "the median of each" in check_pooling(forward, PoolSpec("avg", 3, 1)).mistake


def test_bins_that_end_early_are_shown_where_none_is_empty():
    def forward(x):
        for axis in 2, 3:
            ends = [i * x.shape[axis] // 3 for i in (1, 2)]
            x = np.stack([part.mean(axis) for part in np.split(x, ends, axis)], axis)
        return x

    assert "should depend" in check_pooling(forward, PoolSpec("avg", output_size=3)).mistake
