import json

import numpy as np
import pytest

from lesson_lib import PoolSpec, load_image
from lesson_lib.experiments import resnet, small_copy
from lesson_lib.experiments.backpropagation import Backward, backward, forward
from tests.experiments.record_gradients import RECORDED, fingerprint


def passes(net, photo, spec, label=285):
    kept = forward(net, resnet.first_layer(resnet.prepare(load_image(photo))), spec)
    return kept, backward(kept, label)


@pytest.mark.parametrize(
    ("case", "recorded"), [*map(json.loads, RECORDED.read_text().splitlines())]
)
def test_the_gradients_are_pytorchs(trained_resnet, case, recorded):
    photo, label, *pooling = case
    _, gradients = passes(trained_resnet, photo, PoolSpec(*pooling), label)
    ours = gradients.pooled, gradients.maps, gradients.photo
    for gradient, theirs in zip(ours, recorded, strict=True):
        assert np.allclose(fingerprint(gradient), theirs, rtol=0, atol=1e-4 * theirs[0])


def test_a_backward_pass_in_steps_gives_the_same_gradients(trained_resnet):
    kept, at_once = passes(trained_resnet, "chelsea", resnet.AS_TRAINED)
    in_steps = Backward(kept, 285)
    while not in_steps.done:
        in_steps.step()
    np.testing.assert_equal(in_steps.result, at_once)


@pytest.mark.parametrize("in_browser", [False, True])
@pytest.mark.parametrize(("size", "stride"), [(1, 2), (3, 1), (3, 2), (7, 2)])
def test_a_convolutions_backward_pass_is_its_transpose(size, stride, in_browser, monkeypatch):
    rng = np.random.default_rng(size)
    weights, x = rng.standard_normal((4, 3, size, size), np.float32), rng.standard_normal((3, 9, 6))
    filters = resnet.Filters(weights, np.zeros(4))
    y = resnet.convolve(x, filters, stride)
    monkeypatch.setattr(resnet, "IN_BROWSER", in_browser)
    assert np.allclose(resnet.convolve(x, filters, stride), y, atol=1e-4)
    dy = rng.standard_normal(y.shape)
    dx = resnet.convolve_backward(dy, filters, x.shape, stride)
    assert np.isclose((dx * x).sum(), (dy * y).sum(), atol=1e-3)


@pytest.mark.extra
def test_the_sites_copy_is_small_and_keeps_the_lessons_percentages(trained_resnet):
    pieces = small_copy.pack(trained_resnet)
    assert round(sum(map(len, pieces)) / 1e6) == small_copy.MEGABYTES
    copy = small_copy.unpack(pieces)
    assert copy.names == trained_resnet.names
    specs = [resnet.AS_TRAINED, PoolSpec("avg", 3, 2, 1), PoolSpec("max", 1, 2)]
    cases = [("chelsea", spec) for spec in [*specs, PoolSpec("max", 5, 2, 2), PoolSpec("max", 1)]]
    for photo, spec in [*cases, ("camera", resnet.AS_TRAINED)]:
        x = resnet.prepare(load_image(photo)).astype(np.float32)
        exact, rounded = (net.probabilities(x, spec) for net in (trained_resnet, copy))
        assert exact.argmax() == rounded.argmax() and np.abs(exact - rounded).max() < 0.01
        if spec in specs[:2]:  # the lessons' text gives these percentages
            assert f"{exact.max():.0%}" == f"{rounded.max():.0%}"
    padded_less = resnet.prepare(load_image("chelsea")), PoolSpec("max", 5, 2, 1)
    assert copy.classify(*padded_less)[0].name == "Egyptian cat"
