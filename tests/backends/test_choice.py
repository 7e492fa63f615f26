"""The spec, the type and the shape choose the kernel. Earlier calls have no say."""

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool2d
from lesson_lib.backends.tuned import choice
from lesson_lib.benchmark.first_calls import ON_MAPS, ON_PHOTO
from lesson_lib.benchmark.workloads import NETWORKS


@pytest.fixture
def is_tuned(monkeypatch):
    """Call pool2d with no kernel running, and say whether it asked for a tuned one."""
    asked = []
    monkeypatch.setattr(choice, "in_parts", lambda *_: asked.append(True))
    monkeypatch.setattr("lesson_lib.backends.general.calls.forward", lambda *_: None)

    def call(shape, spec):
        asked.clear()
        pool2d(np.empty(shape, np.float32), spec)
        return bool(asked)

    return call


def test_a_learners_first_calls_wait_for_no_tuned_kernel(is_tuned):
    assert not any(is_tuned((64, 112, 112), spec) for spec in ON_MAPS)
    assert not any(is_tuned((512, 512), spec) for spec in ON_PHOTO)


def test_a_small_input_stays_on_the_general_kernel_however_often_it_is_pooled(is_tuned):
    assert not any(is_tuned((64, 112, 112), PoolSpec("max", 3, 1, 1)) for _ in range(1000))


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("network", NETWORKS, ids=lambda network: network.name)
def test_a_networks_layer_is_tuned_at_the_first_call(is_tuned, network, layout):
    workload = network.variant(layout, training=False)
    assert is_tuned(workload.shape, workload.spec)


@pytest.mark.parametrize(
    "spec",
    [PoolSpec("max", 7), PoolSpec(dilation=2), PoolSpec(output_size=7), PoolSpec("pnorm", p=3)],
    ids=repr,
)
def test_an_unusual_window_waits_for_no_tuned_kernel(is_tuned, spec):
    assert not is_tuned((8, 64, 112, 112), spec)
