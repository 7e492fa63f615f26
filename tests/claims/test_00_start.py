from tests.claims.lesson import Lesson, choose, move, shown

lesson = Lesson("00_start")


def test_one_window_of_4_is_the_global_average():
    view = lesson.run("peak =")
    move(view, "window", 4)
    choose(view, "average")
    assert shown(view, "y") == [[1.5]]
    assert lesson.says("One window covers the whole map")
