import numpy as np

from tests.claims.figures import steps, words
from tests.claims.lesson import Lesson, choose, move, shown
from tests.widgets.driving import scene, type_into

lesson = Lesson("08_im2col")


def jacobian(view):
    part = scene(view)["parts"]["jacobian"]
    return np.reshape(part["texts"], part["shape"]).tolist()


def test_the_lesson_does_not_grow():
    assert words(lesson) <= 1112


def test_the_plain_code_gives_the_numbers_of_the_figure():
    view = lesson.run("explore_im2col(")
    lesson.run("d_matrix =")
    for variable, part in {"matrix": "matrix", "d_matrix": "d matrix", "dx": "dx"}.items():
        assert lesson.names[variable].tolist() == shown(view, part)


def test_play_fills_the_rows_and_then_dx():
    lit = [{box.part for box in step.boxes} for step in steps(lesson.run("explore_im2col("))]
    assert lit == [{"x", "matrix", "y"}] * 4 + [{"dy", "d matrix", "dx"}] * 4


def test_the_jacobian_follows_the_winner_but_an_averages_does_not_change():
    view = lesson.run("explore_im2col(")
    assert view.x.flat[jacobian(view)[1].index("1")] == 8
    type_into(view, ["x", 1, 2], "0")
    assert view.x.flat[jacobian(view)[1].index("1")] == 6
    assert lesson.says("second row moves to the column of the 6")
    choose(view, "average")
    before = jacobian(view)
    type_into(view, ["x", 1, 2], "9")
    assert jacobian(view) == before and before[1].count("¼") == 4


def test_at_stride_1_a_middle_cell_is_copied_four_times():
    view = lesson.run("explore_im2col(")
    move(view, "stride", 1)
    for cell in (1, 1), (1, 2), (2, 1), (2, 2):
        assert "into 4 rows" in view._app.drawn.focus_at(("x", *cell)).lines[0]
    assert lesson.says("It is copied into four rows")


def test_the_8_wins_two_rows_of_the_padded_matrix():
    lesson.run("padded =")
    names = lesson.names
    matrix = names["im2col"](names["x"], names["padded"])
    assert names["layer"].kept.winners.ravel()[[1, 3]].tolist() == [7, 1]
    assert matrix[1, 7] == matrix[3, 1] == 8 and lesson.says("the orange row in column 7")
