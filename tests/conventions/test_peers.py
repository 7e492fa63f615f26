"""Generated calls, run in the real frameworks. Each skips where its package is absent."""

from dataclasses import replace
from itertools import product

import numpy as np
import onnx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lesson_lib import FORMULATIONS, PoolSpec, pool2d
from lesson_lib.conventions import to_framework
from lesson_lib.conventions.comparison import OurLimit, default_call
from tests.conventions.onnx_models import model_of
from tests.strategies import TIES, problems, specs


def translatable(system, **changes):
    """Problems whose spec `system` can say, with settings that it never has left out."""

    def can_say(spec):
        try:
            return bool(to_framework(spec, system))
        except ValueError:
            return False

    changed = st.builds(replace, specs(), **changes)
    return problems(changed.filter(can_say), palettes=[TIES])


def check(system, problem, run):
    """`run(text, x, dy)` gives y, and dx if the framework has gradients."""
    spec, x, dy = problem
    layer = FORMULATIONS["loops"](spec)
    expected = layer.forward(x), layer.backward(dy)
    text = to_framework(spec, system)
    for ours, theirs in zip(expected, run(text, x.astype("f4"), dy.astype("f4")), strict=False):
        assert_allclose(theirs, ours, rtol=1e-4, atol=1e-5, err_msg=text)


@pytest.fixture(scope="module")
def in_pytorch():
    torch = pytest.importorskip("torch")

    def run(text, x, dy):
        x = torch.tensor(x, requires_grad=True)
        y = eval(text, {"nn": torch.nn})(x)
        y.backward(torch.tensor(dy))
        return y.detach().numpy(), x.grad.numpy()

    return run


@pytest.fixture(scope="module")
def in_onnx_runtime():
    onnxruntime = pytest.importorskip("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4

    def run(text, x, dy):
        opset = 21 if "GlobalLpPool" in text else 22  # it has no kernel for that op's version 22
        model = model_of([eval(text, {"onnx": onnx})], x.shape, opset)
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": x})

    return run


@pytest.fixture(scope="module")
def in_keras():
    jax = pytest.importorskip("jax")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_BACKEND", "jax")
        keras = pytest.importorskip("keras")
    return lambda text, x, dy: through_jax(jax, eval(text, {"keras": keras}), x, dy)


@pytest.fixture(scope="module")
def in_flax():
    jax, nn = pytest.importorskip("jax"), pytest.importorskip("flax.linen")
    return lambda text, x, dy: through_jax(jax, lambda x: eval(text, {"nn": nn, "x": x}), x, dy)


def through_jax(jax, forward, x, dy):
    y, backward = jax.vjp(forward, x)
    return y, backward(dy)[0]


FIRST = st.just("first")


@pytest.mark.parametrize("examples", [40, pytest.param(300, marks=pytest.mark.long)])
def test_pytorch_computes_the_spec(in_pytorch, examples):
    @settings(max_examples=examples)
    @given(problem=translatable("pytorch", layout=st.just("NCHW"), ties=FIRST))
    def holds(problem):
        check("pytorch", problem, in_pytorch)

    holds()


@settings(max_examples=100)
@example(problem=(PoolSpec("pnorm", output_size=1), np.ones((1, 1, 2, 3)), np.ones((1, 1, 1, 1))))
@given(problem=translatable("onnx", layout=st.just("NCHW"), ties=FIRST))
def test_onnx_runtime_computes_the_spec(in_onnx_runtime, problem):
    check("onnx", problem, in_onnx_runtime)


@given(problem=translatable("keras"))
def test_keras_computes_the_spec(in_keras, problem):
    check("keras", problem, in_keras)


@given(problem=translatable("flax", layout=st.just("NHWC"), ties=FIRST))
def test_flax_computes_the_spec(in_flax, problem):
    check("flax", problem, in_flax)


def test_a_node_with_ceil_mode_names_the_opset_that_infers_its_shape():
    spec = PoolSpec("max", 2, 2, 1, ceil_mode=True)
    text = to_framework(spec, "onnx")

    def inferred(opset):
        model = model_of([eval(text, {"onnx": onnx})], (1, 1, 5, 5), opset)
        (y,) = onnx.shape_inference.infer_shapes(model).graph.output
        return tuple(dim.dim_value for dim in y.type.tensor_type.shape.dim)

    assert text.endswith("# needs opset 22")
    assert inferred(22) == spec.output_shape((1, 1, 5, 5)) != inferred(21)


# Every request that the systems view can make.
REQUESTS = [("max", "avg"), (1, 2, 3, 4), (None, 1, 2, 3), (0, 1, 2, "same"), (False, True)]
PEERS = {"pytorch": "in_pytorch", "onnx": "in_onnx_runtime", "keras": "in_keras", "flax": "in_flax"}


@pytest.mark.parametrize("shape", [(6, 6), (5, 7)])
@pytest.mark.parametrize("system", PEERS)
def test_every_call_that_the_systems_view_shows_gives_its_y(system, shape, request):
    run, shown = request.getfixturevalue(PEERS[system]), 0
    plane = np.random.default_rng(0).integers(-9, 9, shape).astype("f4")
    for asked in product(*REQUESTS):
        try:
            text, spec = default_call(system, *asked, shape=shape)
        except ValueError as error:
            assert isinstance(error, OurLimit) == (
                system == "flax" and "only padding" in str(error)
            )
            continue
        x = plane[None, None] if spec.layout == "NCHW" else plane[None, :, :, None]
        y, shown = pool2d(x, spec), shown + 1
        assert_allclose(run(text, x, np.ones_like(y))[0], y, atol=1e-5, err_msg=text)
    assert shown >= 64


def test_flax_runs_the_padding_that_only_we_refuse(in_flax):
    with pytest.raises(OurLimit):
        default_call("flax", "max", 2, padding=2)
    x, dy = np.ones((1, 1, 1, 1), "f4"), np.ones((1, 4, 4, 1), "f4")
    y, _ = in_flax("nn.max_pool(x, (2, 2), padding=((2, 2), (2, 2)))", x, dy)
    assert y[0, 0, 0, 0] == -np.inf


@pytest.mark.parametrize(
    ("asked", "attributes"),
    [
        ((2, 1, 2), "kernel_shape=[2, 2], pads=[2, 2, 2, 2]"),
        ((1, 3, "same"), "kernel_shape=[1, 1], strides=[3, 3], auto_pad='SAME_UPPER'"),
    ],
)
def test_what_is_blamed_on_onnx_runtime_fails_there(in_onnx_runtime, asked, attributes):
    with pytest.raises(ValueError, match="onnx's runtime refuses") as refusal:
        default_call("onnx", "max", *asked, shape=(6, 6))
    assert not isinstance(refusal.value, OurLimit)
    text = f"onnx.helper.make_node('MaxPool', ['x'], ['y'], {attributes})"
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        in_onnx_runtime(text, np.ones((1, 1, 6, 6), "f4"), None)
