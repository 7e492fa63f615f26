"""The "Try this" list of lesson 12. Each move starts where the one before it ended."""

import numpy as np
import pytest

from tests.claims.lesson import Lesson, choose, move
from tests.widgets.driving import numbers, scene


@pytest.fixture
def view():
    return Lesson("12_frameworks").run("compare_systems()")


def groups(view):
    """The systems that give each answer."""
    lines = [line for line in repr(view).splitlines() if line.startswith("Answer ")]
    return [set(line.partition(": ")[2].split(", ")) for line in lines]


def outputs(view):
    parts = scene(view)["parts"]
    return numbers(parts["y A"]), numbers(parts["y B"])


def pad_a_window_of_three(view):
    move(view, "stride", 2)
    move(view, "window", 3)
    move(view, "padding", 1)


def test_there_are_two_answers_until_the_stride_is_given(view):
    assert len(groups(view)) == 2 and "No answer: nd4j" in repr(view)
    assert [y.shape for y in outputs(view)] == [(2, 2), (4, 4)]
    move(view, "stride", 2)
    assert [len(group) for group in groups(view)] == [9]


def test_padded_averages_agree_only_in_the_middle(view):
    choose(view, "average")
    pad_a_window_of_three(view)
    assert np.argwhere(np.equal(*outputs(view))).tolist() == [[1, 1]]


def test_the_padding_of_deepboof_wins_over_negatives(view):
    pad_a_window_of_three(view)
    choose(view, "all negative")
    move(view, "with", "deepboof")
    pytorch, deepboof = outputs(view)
    assert (pytorch < 0).all()
    assert np.argwhere(deepboof != 0).tolist() == [[1, 1]]


def test_pytorch_and_deepboof_have_no_same_padding(view):
    pad_a_window_of_three(view)
    move(view, "with", "deepboof")
    move(view, "padding", "same")
    answering = set().union(*groups(view))
    assert len(answering) >= 2 and not answering & {"pytorch", "deepboof"}


def test_two_systems_have_ceil_mode(view):
    move(view, "stride", 2)
    move(view, "window", 3)
    move(view, "ceil mode", True)
    assert groups(view) == [{"pytorch", "onnx"}]
