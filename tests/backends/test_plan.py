"""The spec, the type and the shape choose the kernel."""

import numpy as np
import pytest

from lesson_lib import PoolSpec
from lesson_lib.backends.tuned import plan
from lesson_lib.core.geometry import place_windows


@pytest.mark.parametrize(
    ("shape", "is_tuned"),
    [
        ((64, 112, 112, 1), False),
        ((128, 112, 112, 1), True),
        ((185, 61, 45, 1), True),
        ((5, 61, 45, 37), True),
        ((256, 22, 22, 1), False),
    ],
)
def test_only_a_large_input_or_a_batch_is_worth_a_tuned_kernel(shape, is_tuned):
    windows = place_windows(PoolSpec("avg", 3, 2, 1), *shape[1:3])
    y = np.empty((shape[0], *windows.output_shape, shape[3]), np.float32)
    assert bool(plan.plan_for(np.empty(shape, np.float32), y, windows)) == is_tuned
