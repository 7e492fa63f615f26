import re

import numpy as np
import pytest

from lesson_lib import PoolSpec, load_image
from lesson_lib.experiments import pretrained, resnet
from tests.claims.lesson import Lesson, choose, move
from tests.widgets.driving import pick, rest

lesson = Lesson("16_real_network")


@pytest.fixture(autouse=True)
def loaded(trained_resnet, monkeypatch):
    monkeypatch.setattr(pretrained, "load_resnet", lambda: trained_resnet)


def part(view, name):
    return view._app.drawn.parts[name]


def share_with_a_gradient(view):
    return int(re.search(r"(\d+)% of cells get a gradient", repr(view))[1])


def test_the_camera_photo_is_called_a_tripod_because_of_its_legs(trained_resnet):
    view = lesson.run("explore_resnet(net=net)")
    choose(view, "camera")
    assert part(view, "classes").texts[0].endswith("tripod")
    opacity = part(view, "class map").image[..., 3]
    row, col = np.divide(np.unravel_index(opacity.argmax(), opacity.shape), opacity.shape)
    assert row > 0.5 and 0.5 < col < 0.75  # where the legs are
    assert "person" not in trained_resnet.names


def test_the_figure_gives_the_percentages_of_the_text():
    view = lesson.run("explore_resnet(net=net)")
    assert part(view, "classes").texts[0] == "95% Egyptian cat"
    choose(view, "average")
    assert part(view, "classes").texts[0] == "47% Egyptian cat"
    assert lesson.says("falls from 95% to 47%")
    choose(view, "no pooling")
    assert part(view, "last").shape == (14, 14)


def test_the_other_three_poolings_are_wrong_but_less_padding_is_not(trained_resnet):
    lesson.run("poolings = {")
    _, means, answers = zip(*lesson.names["rows"], strict=True)
    assert ["cat" in answer.name for answer in answers] == [True, True, False, False, False]
    assert means[1] < means[0] < means[2]
    best = trained_resnet.classify(lesson.names["x"], PoolSpec("max", 5, 2, 1))[0]
    assert best.name == "Egyptian cat" and best.probability < 0.3
    assert lesson.says('a 5×5 max with padding 1 still answers "Egyptian cat"')


def test_which_cells_get_a_gradient():
    view = lesson.run("backward=True")
    assert share_with_a_gradient(view) == 18 and lesson.says("Here it is only 18%")
    before = np.array(part(view, "dx").dots)
    pick(view, "classes", 1, 0)
    rest(view)
    after = np.array(part(view, "dx").dots)
    assert np.array_equal(before != 0, after != 0) and not np.array_equal(before, after)
    choose(view, "average")
    assert share_with_a_gradient(view) == 100
    choose(view, "max")
    move(view, "More", True)
    move(view, "window", 5)
    assert share_with_a_gradient(view) < 18


def test_a_shift_keeps_the_probability_between_93_and_98_percent():
    lesson.run("percentages = []")
    percentages = lesson.names["percentages"]
    assert 93 < min(percentages) < 94 and 97 < max(percentages) < 98
    assert lesson.says("between 93% and 98%")


def test_a_photo_of_any_size_gives_512_means(trained_resnet):
    x = resnet.prepare(load_image("chelsea"))[:, :96, :160]
    assert trained_resnet.scores(x).shape == (1000,)


def test_no_listing_has_a_generator_and_no_link_leaves_the_folder():
    assert "def backward" in (listing := repr(lesson.run("backpropagation.backward,")))
    assert "yield" not in listing and not lesson.says("](../")
