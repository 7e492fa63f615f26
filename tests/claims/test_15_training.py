import numpy as np
import pytest

from tests.claims.lesson import Lesson, move
from tests.widgets.driving import scene

lesson = Lesson("15_training")


pytestmark = pytest.mark.long  # it trains fifteen networks


@pytest.fixture(scope="module")
def view():
    return lesson.run("explore_networks(networks)")


def answers(view):
    return {column.title: column.subtitle for column in view._app.drawn.rows[0]}


def correct_positions(view, name):
    return np.reshape(scene(view)["parts"][f"{name} places"]["levels"], (9, 9))


def test_a_network_with_pooling_changes_its_answer_when_the_digit_moves_left(view):
    seen = []
    for column in 4, 3, 2, 1, 0:
        move(view, "column", column)
        seen.append(answers(view))
    assert any(len({one[name] for one in seen}) > 1 for name in ("max", "average", "global max"))


def test_the_stride_is_usually_correct_at_the_fewest_positions(view):
    names = list(lesson.names["networks"])
    worst = []
    for digit in range(20):
        move(view, "test digit", digit)
        worst.append(min(names, key=lambda name: correct_positions(view, name).sum()))
    assert worst.count("stride") > len(worst) / 2


def test_the_stride_ignores_the_last_rows_and_is_also_wrong_elsewhere(view):
    for label, value in ("test digit", 0), ("row", 8), ("column", 8):
        move(view, label, value)
    saliency = view._app.drawn.parts["stride saliency"].image[..., 3]
    assert saliency.any() and not saliency[-3:].any() and not saliency[:, -3:].any()
    assert not correct_positions(view, "stride")[:6, :6].all()
