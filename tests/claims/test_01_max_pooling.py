import numpy as np
import pytest

from lesson_lib import load_image
from lesson_lib.experiments import resnet
from tests.claims.lesson import Lesson, choose, move, shown
from tests.widgets.driving import pick, scene, type_into

lesson = Lesson("01_max_pooling")


def test_only_a_new_winner_changes_y():
    view = lesson.run("explore(x")
    for text, top_left in ("-100", 6), ("5.9", 6), ("6.1", 6.1):
        type_into(view, ["x", 1, 1], text)
        assert shown(view, "y") == [[top_left, 9], [7, 4]]
    type_into(view, ["x", 1, 2], "0")
    assert shown(view, "y")[0][1] == 5


@pytest.mark.parametrize("window", [3, 6])
def test_the_strongest_edge_is_at_the_eye_under_any_window(window):
    view = lesson.run("explore_photo(edges")
    move(view, "window", window)
    row, col = np.unravel_index(view.y.argmax(), view.y.shape)
    assert view.y.shape == (112 // window,) * 2
    assert (row, col) == (39 // window, 19 // window)  # the side of the eye on the left


def test_a_shift_changes_pooled_maps_less():
    assert "no pooling | 21% | 21% | 21%\n2×2 | 11% | 11% | 21%" in repr(lesson.run("shift=2"))


def test_five_of_the_seven_empty_maps_are_empty_for_every_photo():
    view = lesson.run("explore_photo(maps")
    empty = np.flatnonzero(~view.x.any(axis=(1, 2)))
    assert len(empty) == 7
    pick(view, *next((name, 3, 4) for name, part in scene(view)["parts"].items() if part["tiled"]))
    assert "Channel 28 is open" in repr(view) and not np.any(shown(view, "x"))

    weights, bias = resnet.first_filters()
    black, white = (
        resnet.prepare(np.full((224, 224, 3), level, np.uint8))[:, :1, :1] for level in (0, 255)
    )
    largest_possible = np.maximum(weights * black, weights * white).sum(axis=(1, 2, 3)) + bias
    assert [index for index in empty if largest_possible[index] > 0] == [28, 43]
    assert np.abs(weights[np.setdiff1d(empty, [28, 43])]).max() < 1e-6
    assert lesson.says("Filters 28 and 43 find nothing in this photo. The other five are dead")


def test_filter_63_finds_horizontal_edges_and_filter_36_finds_green():
    def response(pixels, index):
        return resnet.first_layer(resnet.prepare(pixels))[index, 8:-8, 8:-8].max()

    stripes = np.zeros((224, 224, 3), np.uint8)
    stripes[np.arange(224) % 32 < 16] = 255
    assert response(stripes, 63) > 3 * response(stripes.swapaxes(0, 1), 63)
    red, green, blue = (np.full((224, 224, 3), 255 * one, np.uint8) for one in np.eye(3))
    assert response(green, 36) > max(response(red, 36), response(blue, 36))


def test_map_36_is_strongest_on_the_eyes():
    green = resnet.first_layer(resnet.prepare(load_image("chelsea")))[36]
    eyes = np.zeros(green.shape, bool)
    eyes[25:55, 12:44] = True
    eyes[36:64, 80:106] = True
    assert eyes[green > green.max() / 2].mean() > 0.9


def test_max_pooling_makes_a_photo_brighter_and_removes_dark_writing():
    view = lesson.run('explore_photo("camera"')
    assert (view.y < 50).mean() < (view.x < 50).mean()
    assert (view.y > 200).mean() > (view.x > 200).mean()
    move(view, "window", 6)
    choose(view, "text")
    assert (view.y < 90).mean() < (view.x < 90).mean() / 10
