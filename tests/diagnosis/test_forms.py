"""`check_pooling` and `identify` take code in the forms that people write it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool1d
from lesson_lib.diagnosis import check_pooling, identify
from lesson_lib.diagnosis.reference import right_dx, right_y

SPEC = PoolSpec("max", 2)
batch = partial(right_y, spec=SPEC)


def plane(x):
    height, width = x.shape
    return batch(x.reshape(1, 1, height, width))[0, 0]


def plane_dx(x, dy):
    return right_dx(x[None, None], dy[None, None], SPEC)[0, 0]


def channels_first(x):
    _, _, _ = x.shape
    return np.stack([plane(each) for each in x])


def channels_last(x):
    _, _, channels = x.shape
    return np.dstack([plane(x[:, :, c]) for c in range(channels)])


def by_slices(x):
    """It runs on any number of axes, but pools only a plane or an image with channels last."""
    rows = np.maximum(x[:-1:2], x[1::2])
    return np.maximum(rows[:, :-1:2], rows[:, 1::2])


@pytest.mark.parametrize(
    ("forward", "form", "layout"),
    [
        (plane, "one plane (H, W)", "NCHW"),
        (lambda x: plane(x).tolist(), "one plane (H, W)", "NCHW"),
        (channels_first, "one image (C, H, W)", "NCHW"),
        (channels_last, "one image (H, W, C)", "NHWC"),
        (by_slices, "one image (H, W, C)", "NHWC"),
    ],
)
def test_code_for_one_image_or_plane_passes(forward, form, layout):
    for spec in SPEC, PoolSpec(layout="NHWC"):
        verdict = check_pooling(forward, spec)
        assert verdict and form in repr(verdict), repr(verdict)
    assert identify(forward) == PoolSpec(layout=layout)
    assert "stride" in check_pooling(forward, PoolSpec(stride=1)).mistake


def test_code_that_takes_a_batch_is_not_excused_for_mixing_channels():
    def mixing(x):
        y = batch(x.reshape(-1, 1, *x.shape[-2:]))
        return y[::-1].reshape(*x.shape[:-2], *y.shape[2:])

    assert not check_pooling(mixing, SPEC)


def with_cache(x):
    return batch(x), (x, SPEC)


def from_cache(dout, cache):
    x, spec = cache
    return right_dx(x, dout, spec)


@pytest.mark.parametrize(
    ("forward", "backward", "form"),
    [
        (with_cache, from_cache, "dy, cache"),
        (lambda x: (plane(x), x), lambda upstream, kept: plane_dx(kept, upstream), "dy, cache"),
        (with_cache, partial(right_dx, spec=SPEC), "x, dy"),
        (plane, lambda grad, x: plane_dx(x, grad), "dy, x"),
    ],
)
def test_the_verdict_says_how_backward_was_called(forward, backward, form):
    verdict = check_pooling(forward, SPEC, backward)
    assert verdict and f"backward({form})" in repr(verdict), repr(verdict)


def test_a_fault_is_found_in_the_form_that_the_code_has():
    for backward, form in [
        (lambda dout, cache: 4 * from_cache(dout, cache), "dy, cache"),
        (lambda x, dy: 4 * right_dx(x, dy, SPEC), "x, dy"),
    ]:
        verdict = check_pooling(with_cache, SPEC, backward)
        assert "4 times" in verdict.mistake and f"backward({form})" in repr(verdict)


class FixesItsShape:
    shape = None

    def forward_pass(self, x, training=True):
        self.shape, self.x = self.shape or x.shape, x
        return channels_last(x.reshape(self.shape))

    def backward_pass(self, dy):
        return np.dstack([plane_dx(self.x[..., c], dy[..., c]) for c in range(self.shape[2])])


def test_a_layer_may_fix_its_shape_and_is_left_as_it_was():
    layer = FixesItsShape()
    assert "So did backward" in repr(check_pooling(layer, SPEC))
    assert "So did backward" in repr(check_pooling(layer.forward_pass, SPEC, layer.backward_pass))
    assert identify(layer) == PoolSpec(layout="NHWC") and layer.shape is None


def test_a_layer_that_never_clears_its_gradient_still_fails():
    class Accumulates(FixesItsShape):
        dx = 0

        def backward_pass(self, dy):
            self.dx = self.dx + super().backward_pass(dy)
            return self.dx

    assert not check_pooling(Accumulates(), SPEC)


def test_code_that_fits_no_form_gets_the_list_and_no_blame():
    verdict = check_pooling(lambda x, size: x, SPEC)
    assert not verdict and verdict.mistake.startswith("Not tested") and "✗" not in repr(verdict)
    assert repr(verdict).count("forward(x) on") == 5
    assert "backward(dy, cache)" in repr(check_pooling(batch, SPEC, lambda dy, x, size: x))
    with pytest.raises(ValueError, match=r"one plane \(H, W\)"):
        identify(lambda x, size: x)


def test_code_that_always_raises_is_shown_the_error_of_its_own_form():
    def forward(x):
        y = np.zeros((x.shape[0] // 2, x.shape[1] // 2, x.shape[2]))
        for i, j, c in np.ndindex(y.shape):
            y[i, j, c] = max(x[2 * i : 2 * i + 2, 2 * j : 2 * j + 2, c])
        return y

    shown = repr(check_pooling(forward, SPEC))
    assert "truth value" in shown and "(H, W, C)" in shown


def even_only(x):
    n, c, h, w = x.shape
    return x.reshape(n, c, h // 2, 2, w // 2, 2).max(axis=(3, 5))


def test_code_for_even_sizes_has_its_backward_tested_on_those():
    right = check_pooling(even_only, SPEC, partial(right_dx, spec=SPEC))
    assert not right and "Backward is right at those sizes" in repr(right)
    wrong = check_pooling(even_only, SPEC, lambda x, dy: 4 * right_dx(x, dy, SPEC))
    assert "4 times" in wrong.mistake and "but it fails at" in repr(wrong)


@pytest.mark.parametrize(
    ("forward", "layout"),
    [
        (lambda x: x.mean(axis=(2, 3)), "NCHW"),
        (lambda x: x.mean(axis=(1, 2)), "NHWC"),
        (lambda x: np.einsum("hwc->c", x) / x[..., 0].size, "NHWC"),
        (lambda x: x.sum() / (x.shape[0] * x.shape[1]), "NCHW"),
    ],
)
def test_a_global_pooling_may_drop_its_axes(forward, layout):
    spec = PoolSpec("avg", output_size=1, layout=layout)
    verdict = check_pooling(forward, spec)
    assert verdict, repr(verdict)
    assert identify(forward) == spec
    assert "an average" in check_pooling(forward, replace(spec, mode="max")).mistake


def test_the_backward_pass_of_such_a_pooling_gets_dy_without_those_axes():
    def forward(x):
        return x.mean(axis=(2, 3)), x.shape

    def backward(dy, shape, divides=True):
        cells = shape[2] * shape[3] if divides else 1
        return np.broadcast_to(dy[:, :, None, None] / cells, shape)

    spec = PoolSpec("avg", output_size=1)
    assert "So did backward" in repr(check_pooling(forward, spec, backward))
    assert "No divisor" in check_pooling(forward, spec, partial(backward, divides=False)).mistake


def thirds(signal):
    return signal[: len(signal) // 3 * 3].reshape(-1, 3).mean(axis=1)


@pytest.mark.parametrize("spec", [PoolSpec("avg", (1, 3)), PoolSpec("avg", 3)], ids=repr)
def test_code_for_a_signal_is_tested_as_pool1d(spec):
    assert np.allclose(thirds(np.arange(7.0)), pool1d(np.arange(7.0), spec))
    verdict = check_pooling(thirds, spec)
    assert verdict and "one signal (L)" in repr(verdict), repr(verdict)
    assert "an average" in check_pooling(thirds, replace(spec, mode="max")).mistake


@pytest.mark.parametrize(
    ("forward", "spec"),
    [
        (lambda x: np.maximum(x[:-1:2], x[1::2]), PoolSpec("max", (1, 2))),
        (lambda x: [max(x[i : i + 2]) for i in range(len(x) - 1)], PoolSpec("max", (1, 2), 1)),
        (lambda x: np.maximum(x[:, :-1:2], x[:, 1::2]), PoolSpec("max", (1, 2), layout="NHWC")),
        (lambda x: x.mean(axis=1), PoolSpec("avg", output_size=1, layout="NHWC")),
    ],
)
def test_other_code_for_signals_passes(forward, spec):
    verdict = check_pooling(forward, spec)
    assert verdict, repr(verdict)


def test_code_for_a_signal_is_identified():
    assert identify(thirds) == PoolSpec("avg", (1, 3))
