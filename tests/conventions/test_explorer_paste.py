"""The explorer says what it read from a pasted layer, and shows a call that computes it."""

import pytest

from lesson_lib import PoolSpec
from lesson_lib.widgets import explore
from tests.widgets.driving import control

PASTES = [
    ("layers.MaxPool2D(3, 2, 'same')", "Read from Keras: PoolSpec('max'", "keras.layers.Max"),
    ('{"class_name": "AvgPool2D", "config": {}}', "Read from Keras", "keras.layers.Average"),
    ("nn.max_pool(x, (2, 2))", "Read from Flax", "nn.max_pool(x, (2, 2))"),
    ("tf.nn.max_pool(x, 3, 2, 'SAME')", "Read from TensorFlow", "keras.layers.Max"),
    ("pooling_param { kernel_size: 3 stride: 2 }", "Read from Caffe", "ceil_mode=True)"),
    ("PoolSpec('avg')", "Read: PoolSpec('avg'", "nn.AvgPool2d(2)"),
]


@pytest.mark.parametrize(("text", "said", "call"), PASTES)
def test_a_paste_is_answered_with_its_system_and_a_call(text, said, call):
    view = explore()
    control(view, "paste a layer").value = text
    shown = repr(view)
    assert said in shown and call in shown and "no single call" not in shown


def test_a_pooling_with_no_call_gets_plain_sentences():
    shown = repr(explore(spec=PoolSpec("max", 3, 1, padding=2), panels=["call"]))
    assert "PyTorch has no single call for this pooling. It pads by at most half" in shown
