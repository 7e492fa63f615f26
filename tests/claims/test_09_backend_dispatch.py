from tests.claims.figures import kept_by, steps, words
from tests.claims.lesson import Lesson, choose, move, shown
from tests.widgets.driving import scene

lesson = Lesson("09_backend_dispatch")
FIGURE = "explore_dispatch(x"


def test_the_lesson_does_not_grow():
    assert words(lesson) <= 1047


def test_the_tiny_layer_gives_the_numbers_of_the_figure():
    view = lesson.run(FIGURE)
    lesson.run("class TinyBackend")
    layer = lesson.names["layer"]
    assert layer.forward(lesson.names["x"]).tolist() == shown(view, "y")
    assert layer.backward(lesson.names["dy"]).tolist() == shown(view, "dx")


def test_the_hand_over_has_four_steps():
    paths = [
        [(arrow.source.part, arrow.target.part) for arrow in step.arrows]
        for step in steps(lesson.run(FIGURE))
    ]
    assert paths == [
        [("x", "forward")],
        [("forward", "y"), ("forward", "kept x")],
        [("dy", "backward"), ("kept x", "backward")],
        [("backward", "dx")],
    ]
    assert lesson.says("the four steps")


def test_what_each_backend_keeps():
    view = lesson.run(FIGURE)
    assert "backward: 128 bytes" in repr(view)
    choose(view, "numba")
    assert "backward: 16 bytes" in repr(view) and not scene(view)["problem"]
    assert lesson.says("keeps 16 bytes in place of 128")
    choose(view, "average")
    assert kept_by(view) == set()
    choose(view, "p-norm")
    assert kept_by(view) == {"kept x", "kept y"}
    assert lesson.says("It keeps nothing, and then both x and y")
    move(view, "training", False)
    assert kept_by(view) == set() and "backward: 0 bytes" in repr(view)


def test_the_average_backend_is_marked_as_wrong_for_max():
    lesson.run("unusual =")
    call = 'explore_dispatch(x, PoolSpec("avg", 2), backend=AverageBackend())'
    assert lesson.says(call)
    exec("from lesson_lib.widgets import explore_dispatch", lesson.names)
    view = eval(call, lesson.names)
    assert not scene(view)["problem"]
    choose(view, "max")
    assert "y is wrong in 4 cells" in scene(view)["problem"]
