"""Every formulation agrees with the trace, and so with every other, and with real slopes."""

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from lesson_lib import check_gradient, pool2d, trace
from lesson_lib.core.arrays import to_nchw
from tests.strategies import TIES, problems


@pytest.mark.parametrize("examples", [30, pytest.param(400, marks=pytest.mark.long)])
def test_layer_agrees_with_the_trace(make_layer, examples):
    sweep = given(problem=problems())(assert_agrees_with_the_trace)
    settings(max_examples=examples)(sweep)(make_layer)


def assert_agrees_with_the_trace(make_layer, problem):
    spec, x, dy = problem
    layer = make_layer(spec)
    y, dx = layer.forward(x), layer.backward(dy)
    x, y, dy, dx = (to_nchw(array, spec.layout) for array in (x, y, dy, dx))
    for plane in np.ndindex(x.shape[:2]):
        traced = trace(x[plane], spec, dy[plane])
        assert_allclose(y[plane], traced.y, rtol=1e-12, atol=1e-12)
        assert_allclose(dx[plane], traced.dx, rtol=1e-12, atol=1e-12)
        if spec.mode == "max":
            numbered = dict(zip(np.ndindex(traced.x.shape), range(traced.x.size), strict=True))
            expected = [numbered.get(window.winners[0], -1) for window in traced.windows]
            assert to_nchw(layer.indices, spec.layout)[plane].ravel().tolist() == expected


@pytest.mark.extra
@settings(max_examples=40)
@given(problem=problems(palettes=[TIES]))
def test_backward_passes_the_gradient_check_away_from_ties(make_layer, problem):
    spec, x, dy = problem
    untied = x + np.linspace(0.1, 0.4, x.size).reshape(x.shape)
    assert check_gradient(make_layer(spec), untied, dy)


@pytest.mark.extra
@given(problem=problems())
def test_inference_and_pool2d_give_the_training_result(make_layer, problem):
    spec, x, _ = problem
    y = make_layer(spec).forward(x)
    assert_array_equal(make_layer(spec).forward(x, training=False), y)
    assert_allclose(pool2d(x, spec), y, rtol=1e-12, atol=1e-12)


@pytest.mark.extra
@settings(max_examples=60)
@given(problems(palettes=[TIES]))
def test_the_jacobian_holds_the_slopes_that_nudging_x_gives(problem):
    spec, x, _ = problem
    plane = to_nchw(x, spec.layout)[0, 0]
    plane = plane + np.linspace(0.1, 0.4, plane.size).reshape(plane.shape)  # no ties, no zeros
    nudges = 1e-6 * np.eye(plane.size).reshape(-1, *plane.shape)
    columns = [(pool2d(plane + n, spec) - pool2d(plane - n, spec)).ravel() / 2e-6 for n in nudges]
    assert_allclose(trace(plane, spec).jacobian, np.transpose(columns), atol=1e-6)
