"""Each meaning is given for the exception that Python or NumPy really raises."""

import numba
import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec, pool2d
from lesson_lib.diagnosis.python_faults import MEANINGS, meaning_of
from lesson_lib.diagnosis.runs import run


def with_backend(forward):
    backend = type("Backend", (), {"forward": lambda *_: forward(), "backward": print})
    FORMULATIONS["dispatch"](PoolSpec(), backend()).forward(np.ones((2, 2)))


NAMES = {"np": np, "numba": numba, "x": np.ones((2, 3)), "with_backend": with_backend}
# For each meaning: code that raises it, and words of its advice.
RAISED = {
    "An index out of bounds": ("x[0, 5]", "index 5 on axis 1, which has length 3"),
    "More steps than items": ("[].pop()", "run too far"),
    "An axis that is not there": ("x.max(axis=2)", "more axes"),
    "An index past the end": ("[1][1]", "not there"),
    "A size or index that is not an integer": ("range(4 / 2)", "give floats"),
    "An empty window": ("x[2:].max()", "no cells"),
    "A reshape that does not fit": ("x.reshape(2, 2)", "6 cells cannot take the shape (2,2)"),
    "Shapes that do not match": ("x + x.T", "do not fit together"),
    "Floats in an array of integers": ("y = x.astype(int); y += 0.5", "cannot hold a fraction"),
    "A shape without its brackets": ("np.zeros(2, 3)", "one argument"),
    "An array where one truth value is needed": ("max(x)", "single numbers"),
    "Several numbers where one is needed": ("x.copy()[0, 0] = x[0]", "whole array"),
    "Unpacking the wrong number of items": ("a, b, c = x.shape", "one name for each"),
    "An unknown name": ("hieght", "called `hieght`"),
    "A variable with no value yet": ("def f(): best += 1\nf()", "sets `best`"),
    "None in place of a value": ("None > 1", "is `None`"),
    "An attribute that does not exist": ("[1].shape", "`.shape`, which `list` does not"),
    "The wrong arguments": ("(lambda a: a)(1, 2)", "other arguments"),
    "A value of the wrong kind": ("x.shape(0)", "callable, and gets a value of type `tuple`"),
    "An operation on the wrong types": ("x.shape // 2", "`//` to values of type `tuple` and `int`"),
    "Text that is not a number": ("int('1,2')", "one whole number"),
    "Axes that do not fit the array": ("x.transpose(0, 0)", "exactly once"),
    "A division by zero": ("1 // 0", "divisor is 0"),
    "Recursion with no end": ("def f(): f()\nf()", "calling itself"),
    "Writing to a read-only view": ("np.broadcast_to(0, 3)[0] = 1", "cannot be written"),
    "A helper that is not compiled": (
        "def helper(): pass\nnumba.njit(lambda: helper())()",
        "above `helper`",
    ),
    "Numba cannot compile this": ("numba.njit(lambda a: a.tolist())(x)", "only part of Python"),
    "Not a pair": ("with_backend(lambda: None)", "two things"),
    "The wrong shape": ("with_backend(lambda: (x, None))", "`y` has shape (2, 3)"),
    "Not an array of numbers": ("with_backend(lambda: (None, None))", "as `y`"),
}


def meaning_for(code, **names):
    return meaning_of(run(lambda: exec(code, NAMES | names), {}).error)


def test_every_meaning_has_a_test():
    assert list(RAISED) == list(MEANINGS)


@pytest.mark.parametrize("name", RAISED)
def test_an_exception_gets_its_meaning(name):
    code, words = RAISED[name]
    meaning = meaning_for(code)
    assert meaning.name == name and words in meaning.advice


def test_a_refusal_by_the_library_is_named_and_an_unknown_exception_is_not():
    assert "library refuses" in meaning_for("pool(x, 'max')", pool=pool2d).name
    assert meaning_for("raise KeyError(3)") is None
