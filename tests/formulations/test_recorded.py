"""Every formulation gives what PyTorch gave: compiled, as plain Python, and with no Numba."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lesson_lib import FORMULATIONS, PoolSpec, load_image, pool2d
from tests.formulations.record_pytorch import CASES


def assert_matches_pytorch(make_layer, layout="NCHW"):
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    assert len(cases) >= 100
    order = ["NCHW".index(axis) for axis in layout]
    for case in cases:
        layer = make_layer(PoolSpec(**case["spec"], layout=layout))
        x, y, dy, dx = (np.array(case[k], float).transpose(order) for k in ("x", "y", "dy", "dx"))
        assert_allclose(layer.forward(x), y, atol=1e-7, err_msg=repr(layer), strict=True)
        assert_allclose(layer.backward(dy), dx, atol=1e-7, err_msg=repr(layer), strict=True)
        if "indices" in case:
            assert_array_equal(layer.indices, np.transpose(case["indices"], order), repr(layer))


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_a_layer_matches_pytorch(make_layer, layout):
    assert_matches_pytorch(make_layer, layout)


def run_uncompiled():
    """This runs in a process of its own, and prints the kernels that a debugger would enter."""
    entered, by_kernels = set(), partial(FORMULATIONS["dispatch"], backend="numba")
    for make_layer in [*FORMULATIONS.values(), by_kernels]:
        assert_matches_pytorch(make_layer)
        sys.settrace(lambda frame, *_: entered.add(frame.f_code.co_name))
        make_layer(PoolSpec()).forward(np.ones((2, 2)))
        sys.settrace(None)
    photo = load_image("camera").astype(np.float32)
    expected = photo.reshape(256, 2, 256, 2).max(axis=(1, 3))
    assert_array_equal(pool2d(photo, PoolSpec()), expected)
    assert_array_equal(by_kernels(PoolSpec()).forward(photo[:64]), expected[:32])
    print(*entered)


@pytest.mark.extra
@pytest.mark.parametrize(
    "setup",
    [
        "import os; os.environ['NUMBA_DISABLE_JIT'] = '1'",
        "import sys, threading; threading.Thread.start = None; "
        "sys.modules.update(dict.fromkeys(['numba', 'llvmlite', 'PIL', 'matplotlib']))",
    ],
    ids=["compiler off", "as in a browser"],
)
def test_the_kernels_run_as_plain_python(setup):
    code = f"{setup}; from tests.formulations.test_recorded import *; run_uncompiled()"
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    kernels = {"interior_max", "copy_windows", "pool_max", "keep_winner"}
    assert kernels <= set(done.stdout.split())
