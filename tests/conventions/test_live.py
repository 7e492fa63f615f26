"""Live layers and models, held against what they compute. Skipped where a package is absent."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lesson_lib import FORMULATIONS, PoolSpec, pool1d, pool2d
from lesson_lib.conventions import read_layer, read_model
from lesson_lib.conventions.models import open_model

X = np.random.default_rng(0).normal(size=(2, 7, 9, 8)).astype("f4")


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def keras():
    pytest.importorskip("jax")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_BACKEND", "jax")
        return pytest.importorskip("keras")


def agrees(source, x, y):
    ours = (pool1d if x.ndim == 3 else pool2d)(x, read_layer(source))
    assert_allclose(ours.squeeze(), np.squeeze(np.asarray(y)), atol=1e-5, err_msg=str(source))


@pytest.mark.parametrize(
    "text",
    [
        "nn.MaxPool2d([3], [], 1, dilation=2, ceil_mode=True)",
        "nn.AvgPool2d(3, 2, 1, True, False)",
        "nn.LPPool2d(float('inf'), 3, 2, True)",
        "nn.AdaptiveAvgPool2d((None, 7))",
        "nn.AdaptiveMaxPool2d((4, None))",
        "nn.MaxPool1d(3, 2, 1, 2)",
        "nn.AvgPool1d(3, 2, 1, True)",
        "nn.LPPool1d(2, 3)",
        "nn.LPPool2d(1, 2)",
        "nn.LPPool2d(2, 3, 1, True)",
        "nn.AdaptiveAvgPool1d(3)",
    ],
)
def test_a_pytorch_module_and_its_text_mean_what_it_computes(torch, text):
    module, x = eval(text, {"nn": torch.nn}), X[0] if "1d" in text else X
    for source in (module, text):
        agrees(source, x, module(torch.tensor(x)))


def test_an_infinite_norm_has_pytorchs_gradient_except_at_a_tie(torch):
    module, cells = torch.nn.LPPool2d(np.inf, 2), [[[3.0, -4, 4, -4], [1, 2, 0, 1]]]
    x = torch.tensor(cells, requires_grad=True)
    module(x).sum().backward()
    assert x.grad[0, 0].tolist() == [0, -1, 1, 0]
    layer = FORMULATIONS["loops"](read_layer(module))
    assert layer.backward(np.ones_like(layer.forward(cells)))[0, 0].tolist() == [0, -1, 0.5, -0.5]


def test_a_pytorch_model_shows_every_call_and_is_left_as_it_was(torch):
    nn = torch.nn

    class Net(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.pool, self.spare = nn.BatchNorm2d(3), nn.MaxPool2d(2), nn.AvgPool1d(2)

        def forward(self, x):
            x = self.pool(self.pool(self.norm(x + 1)))
            x, _ = nn.functional.max_pool2d(x, 2, 1, return_indices=True)
            return nn.functional.avg_pool2d(x, x.shape[2:])

    net = Net().double()
    assert {name: one.output_shape for name, one in read_model(net, (1, 3, 17, 12)).items()} == {
        "pool": (1, 3, 8, 6),
        "pool (2)": (1, 3, 4, 3),
        "max_pool2d_with_indices": (1, 3, 3, 2),
        "avg_pool2d": (1, 3, 1, 1),
        "spare": None,
    }
    with pytest.warns(match=r"The model failed on input_shape=\(1, 5, 8, 8\)"):
        read_model(net, (1, 5, 8, 8))
    assert net.norm.training and not net.norm.running_mean.any() and not net._forward_hooks
    with pytest.warns(match="avg_pool2d: its settings are computed from its input"):
        assert list(read_model(net)) == ["pool", "pool (2)", "max_pool2d_with_indices", "spare"]


def model_that_calls(torch, function):
    class Net(torch.nn.Module):
        def forward(self, x):
            self.last_input = x
            return function(x)

    return torch.nn.Sequential(Net())


@pytest.mark.filterwarnings("error")
def test_function_calls_are_found_without_a_shape(torch):
    net = model_that_calls(torch, lambda x: torch.nn.functional.max_pool2d(x, 3, 2).mean((2, 3)))
    assert {name: layer.spec for name, layer in read_model(net).items()} == {
        "0.max_pool2d": PoolSpec("max", 3, 2),
        "0.mean": PoolSpec("avg", output_size=1),
    }
    assert not hasattr(net[0], "last_input")


def test_code_that_cannot_be_followed_without_an_input_asks_for_a_shape(torch):
    net = model_that_calls(torch, lambda x: x if x.sum() > 0 else torch.max_pool2d(x, 2))
    assert "Give an input shape" in outputs(net, None)[1]
    assert outputs(net, (1, 1, 4, 4)) == ([(1, 1, 2, 2)], "")


def test_only_a_mean_over_both_axes_is_a_global_average(torch):
    def means(x):
        return (
            x.mean((2, 3)),
            torch.mean(x, dim=[-1, -2], keepdim=True),
            x.mean(1),
            x[0].mean((-2, -1)),
        )

    assert outputs(model_that_calls(torch, means), (2, 3, 8, 8)) == ([(2, 3), (2, 3, 1, 1)], "")


def outputs(*arguments):
    found = open_model(*arguments)
    return [layer.output_shape for layer in found.layers.values()], "\n".join(found.notes)


def test_a_pytorch_model_that_fails_gives_the_shapes_before_that(torch):
    nn = torch.nn
    net = nn.Sequential(nn.MaxPool2d(2), nn.Flatten(), nn.Linear(99, 2), nn.AvgPool1d(2))
    shapes, notes = outputs(net, (1, 4, 10, 10))
    assert shapes == [(1, 4, 5, 5), None] and "(1x100 and 99x2)" in notes
    shapes, notes = outputs(nn.Sequential(nn.MaxPool2d(9)), (1, 1, 4, 4))
    assert shapes == [None] and "The model failed" in notes


def test_embeddings_and_lazy_layers_run_and_stay_as_they_were(torch):
    nn = torch.nn
    assert outputs(nn.Sequential(nn.Embedding(5, 8), nn.MaxPool1d(2)), (1, 3)) == ([(1, 3, 4)], "")
    lazy = nn.Sequential(nn.LazyConv2d(4, 3), nn.LazyBatchNorm2d(), nn.MaxPool2d(2))
    assert outputs(lazy, (1, 3, 8, 8)) == ([(1, 4, 3, 3)], "")
    assert lazy[0].has_uninitialized_params()


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("traced", [False, True])
def test_scripted_and_3d_poolings_are_named_and_the_others_listed(torch, traced):
    nn, x = torch.nn, torch.zeros(1, 2, 8, 8)
    child = nn.Sequential(nn.ReLU(), nn.MaxPool2d(2))
    child = torch.jit.trace(child, x) if traced else torch.jit.script(child)
    shapes, notes = outputs(nn.Sequential(child, nn.MaxPool3d(2), nn.AvgPool2d(2)), x.shape)
    assert shapes == [(1, 1, 1, 1)]
    assert [note.split(": ")[1] for note in notes.splitlines()] == ["1", "0.1"]
    assert "TorchScript" in outputs(child, x.shape)[1]


def test_an_exported_program_is_run_on_the_shape_of_its_example(torch):
    nn = torch.nn
    net = nn.Sequential(nn.BatchNorm2d(2), nn.MaxPool2d(3, 2, 1), nn.AdaptiveAvgPool2d(2))
    program = torch.export.export(net, (torch.ones(1, 2, 9, 9),))
    for source in ([program, None], [program.module(), (1, 2, 9, 9)]):
        assert net[0].num_batches_tracked == 0
        assert outputs(*source) == ([(1, 2, 5, 5), (1, 2, 2, 2)], "")
    assert [one.spec for one in read_model(program).values()] == [*map(read_layer, net[1:])]


def test_a_module_with_its_own_forward_is_not_taken_at_its_word(torch):
    class Shifted(torch.nn.MaxPool2d):
        def forward(self, x):
            return super().forward(x[..., 1:])

    with pytest.raises(ValueError, match="a forward of its own"):
        read_layer(Shifted(2))


@pytest.mark.parametrize(
    "text",
    [
        "MaxPool2D(3, 2, 'same')",
        "AvgPool2D((3, 2), padding='same', data_format='channels_first')",
        "GlobalMaxPool2D()",
        "AveragePooling1D(4, 2, 'same')",
        "GlobalAvgPool1D()",
    ],
)
def test_a_keras_layer_and_its_configs_mean_what_it_computes(keras, text):
    layer, x = eval(text, vars(keras.layers)), X[0] if "1D" in text else X
    saved = json.dumps(keras.layers.serialize(layer))
    for source in (layer, text, layer.get_config(), saved):
        agrees(source, x, layer(x))


def test_keras_models_have_the_shapes_that_keras_gives(keras, tmp_path):
    layers, x = keras.layers, keras.Input((21, 21, 3))
    first, inner, last = layers.MaxPool2D(3, 2), layers.AvgPool2D(2), layers.GlobalAvgPool2D()
    block = keras.Sequential([layers.ZeroPadding2D(1), layers.Conv2D(4, 2), inner])
    halved = first(layers.Conv2D(5, 3, padding="same")(x))
    both = layers.Concatenate()([block(halved), layers.Conv2D(2, 2, strides=2)(halved)])
    model = keras.Model(x, last(both))
    model.save(tmp_path / "model.keras")
    expected = [(pool.input.shape, pool.output.shape) for pool in (first, inner, last)]
    for arguments in ([model], [tmp_path / "model.keras"], [model.to_json(), (None, 21, 21, 3)]):
        found = read_model(*arguments).values()
        assert [(one.input_shape, one.output_shape) for one in found] == expected


def test_keras_ops_adaptive_and_shared_layers_are_followed(keras):
    layers, x = keras.layers, keras.Input((21, 21, 3))
    shared, adaptive = layers.MaxPool2D(2), layers.AdaptiveAveragePooling2D((3, 2))
    tensors = [shared(x)]
    tensors.append(keras.ops.average_pool(tensors[-1], 3, 1))
    tensors.append(shared(tensors[-1]))
    model = keras.Model(x, adaptive(tensors[-1]))
    for shape in None, (None, 21, 21, 3):
        assert outputs(model, shape) == ([each.shape for each in (*tensors, model.output)], "")
    agrees(adaptive, X, adaptive(X))


@pytest.mark.parametrize(
    "text",
    [
        "tf.nn.max_pool(x, [1, 3, 2, 1], [1, 2, 3, 1], 'SAME')",
        "tf.nn.avg_pool(x, [3, 4], 2, 'SAME')",
        "tf.nn.avg_pool2d(x, [3], None, 'VALID')",
        "tf.nn.max_pool2d(x, 3, 2, [[0, 0], [1, 2], [0, 1], [0, 0]])",
        "tf.nn.avg_pool1d(x, 4, [1, 2, 1], 'SAME')",
    ],
)
def test_a_tf_call_means_what_it_computes(text):
    tf, x = pytest.importorskip("tensorflow"), X[0] if "1d" in text else X
    agrees(text, x, eval(text, {"tf": tf, "x": x}))
