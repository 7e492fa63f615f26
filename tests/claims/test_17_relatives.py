import numpy as np

from lesson_lib import PoolSpec, load_image, pool2d
from tests.claims.lesson import Lesson

lesson = Lesson("17_relatives")


def test_a_query_can_select_the_but_never_off():
    lesson.run("words =")
    softmax, tokens = lesson.names["softmax"], lesson.names["tokens"]
    assert softmax(tokens @ [-1, -1]).argmax() == 0
    for query in np.random.default_rng(0).normal(size=(200, 2)):
        the, _, runs, off = softmax(tokens @ query)
        assert off <= max(the, runs)


def test_min_pooling_by_negation_needs_float():
    lesson.run("minima =")
    windows = lesson.names["page"].reshape(43, 4, 43, 4)
    np.testing.assert_array_equal(lesson.names["minima"], windows.min(axis=(1, 3)))
    pixels = np.array([[0, 200], [40, 90]], load_image("text").dtype)
    assert (-pixels)[1, 0] == 216 and lesson.says("NumPy computes −40 as 216")
    assert (-pool2d(-pixels, PoolSpec("max", 2))).item() == 40
