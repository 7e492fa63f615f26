"""The exercises of lesson 18, answered as a learner would answer them."""

import numpy as np
import pytest

from lesson_lib.exercises import check
from tests.exercises.learner import check_by_results

SIDES = "(before, size - 1 - before)"
SLIPS = [
    ("The extra cell is before x", "(size - 1) // 2", "size // 2"),
    ("All the padding is after x", SIDES, "(0, size - 1)"),
]
RISING = np.array([[5, 4, 3, 2], [8, 7, 6, 1]]) * -1.0 - 0.5
INPUTS = [
    ("Port A", np.array([[1, 2], [3, 4]])),
    ("Port A", -RISING),
    ("Port B", np.full((2, 4), -0.5)),
    ("Port B", np.pad(RISING, (0, 1), constant_values=-9)),
    ("Port C", RISING.T),
    ("Port D", RISING + 0.5),
]


@pytest.mark.extra
@pytest.mark.parametrize(("mistake", "right", "wrong"), SLIPS)
def test_a_slip_in_the_port_is_named(mistake, right, wrong):
    assert check_by_results("darknet_maxpool", right, wrong).mistake.startswith(mistake)


def test_a_port_that_clips_its_windows_passes():
    def darknet_maxpool(x, size, stride):
        rows, cols = (np.arange(0, n, stride) - (size - 1) // 2 for n in x.shape)
        return [[x[max(i, 0) : i + size, max(j, 0) : j + size].max() for j in cols] for i in rows]

    assert check("darknet_maxpool", darknet_maxpool)


@pytest.mark.parametrize(("mistake", "x"), INPUTS)
def test_a_weak_test_input_is_told_which_fault_it_misses(mistake, x):
    assert check("one_input_four_faults", lambda: x).mistake.startswith(mistake)
