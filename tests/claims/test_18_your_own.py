"""The "Try this" lists of lesson 18, and its request to fix `backward`."""

import pytest

from lesson_lib import trace
from tests.claims.lesson import Lesson, choose, move, shown
from tests.widgets.driving import canvas


@pytest.fixture
def lesson():
    return Lesson("18_your_own")


def paste(lesson, line):
    assert lesson.says(line)
    view = lesson.run('controls=["paste"]')
    move(view, "paste a layer", line)
    return view


def edit(lesson, old, new):
    (cell,) = [cell for cell in lesson.cells if cell.cell_type == "code" and old in cell.source]
    cell.source = cell.source.replace(old, new)


def test_same_padding_keeps_the_shape_and_moves_the_windows(lesson):
    view = paste(lesson, 'layers.MaxPooling2D(3, strides=2, padding="same")')
    x = lesson.names["x"]
    before = trace(x, lesson.names["spec"]).y
    assert shown(view, "y") == [
        [x[i : i + 3, j : j + 3].max() for j in (0, 2, 4)] for i in (0, 2, 4)
    ]
    assert before.shape == (3, 3) and before.tolist() != shown(view, "y")


def test_the_lists_of_tensorflow_give_a_window_of_two(lesson):
    view = paste(lesson, 'tf.nn.max_pool(h, [1, 2, 2, 1], [1, 2, 2, 1], "VALID")')
    assert shown(view, "y") == lesson.names["x"].reshape(3, 2, 3, 2).max(axis=(1, 3)).tolist()


def test_a_variable_gets_a_message_that_asks_for_its_value(lesson):
    said = canvas(paste(lesson, "nn.MaxPool2d(k)")).message
    assert "k is not a plain value" in said and "Use its value" in said


def layers_that_say(lesson, words):
    view = lesson.run("explore_model(network")
    found = []
    for name in ("maxpool 1", "maxpool 2", "avgpool 3"):
        choose(view, name)
        if words in repr(view):
            found.append(name)
    return found


def test_one_layer_skips_the_last_row_and_another_overlaps(lesson):
    assert layers_that_say(lesson, "the last row (6) or the last column (6)") == ["maxpool 2"]
    assert layers_that_say(lesson, "Windows overlap") == ["maxpool 1"]
    assert layers_that_say(lesson, "In Keras: no single call") == ["maxpool 1"]


def test_at_a_size_of_16_every_cell_is_read(lesson):
    edit(lesson, "width=14\nheight=14", "width=16\nheight=16")
    assert layers_that_say(lesson, "No window reads") == []
    assert layers_that_say(lesson, "Windows overlap") == ["maxpool 1"]


def test_backward_passes_once_it_adds(lesson):
    assert not lesson.run("check_pooling(forward")
    edit(lesson, "[right_wins] = dy", "[right_wins] += dy")
    assert lesson.run("check_pooling(forward")
