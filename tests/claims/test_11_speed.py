"""The text about the race must fit the stored times, which are the bars that it opens with."""

import re

from tests.claims.figures import words
from tests.claims.lesson import Lesson, move

lesson = Lesson("11_speed")
FAST = "dispatch to numba"


def bars(view):
    return {name: float(ms) for name, ms in re.findall(r"  (.+): (\S+) ms", repr(view))}


def test_the_lesson_does_not_grow():
    assert words(lesson) <= 1369


def test_dispatch_is_fast_with_one_backend_and_slow_with_the_other():
    times = bars(lesson.run("explore_speed()"))
    slow = "loops", "im2col", "properties", "dispatch to numpy"
    assert all(times[name] > 5 * times[FAST] for name in slow)
    assert lesson.says("It is fast with one backend, and slow with the other")


def test_im2col_beats_loops_in_the_first_race():
    times = bars(lesson.run("explore_speed()"))
    assert times["im2col"] < times["loops"] and lesson.says("im2col beats loops here")


def test_overlap_slows_the_plain_algorithms_more_than_the_limit():
    view = lesson.run("explore_speed()")
    before = bars(view)
    move(view, "window", 3)
    move(view, "stride", 1)
    growth = {name: time / before[name] for name, time in bars(view).items()}
    assert min(growth["loops"], growth["im2col"]) > max(3, growth["memory limit"])
    assert growth["memory limit"] > 1 and lesson.says("The memory limit increases less")


def test_on_a_small_input_loops_is_about_as_fast_as_the_optimised_backend():
    view = lesson.run("explore_speed()")
    move(view, "side", 8)
    assert 0.5 < bars(view)["loops"] / bars(view)[FAST] < 2
    move(view, "window", 3)
    move(view, "stride", 1)
    assert 0.5 < bars(view)["loops"] / bars(view)[FAST] < 2
    assert lesson.says("Now loops is about as fast as the optimised backend")
