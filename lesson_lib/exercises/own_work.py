"""Tell an answer that only calls `lesson_lib` from one that builds something with it."""

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Trace
from lesson_lib.diagnosis.runs import agree, numbers
from lesson_lib.diagnosis.trials import REFUSAL, Trial

MOST_CALLS = 2  # for each result. With more, the answer has combined them itself


def is_borrowed(trial: Trial) -> bool:
    """Whether a call or two to the library gave the whole result."""
    if trial.expected is REFUSAL:
        return True  # it has no result, so the other trials decide
    wanted = list(trial.expected.values()) if isinstance(trial.expected, dict) else [trial.expected]
    calls = 0
    lent = []
    for function_name, value in trial.outcome.borrowed:
        arrays = arrays_in(value)
        if arrays and function_name != "unpool":  # to use `unpool` is a real answer
            calls += 1
            lent += arrays
    if calls > MOST_CALLS * len(wanted):
        return False
    return all(any(holds(array, np.asarray(result)) for array in lent) for result in wanted)


def arrays_in(value: object) -> list[Array]:
    if isinstance(value, Trace):
        return [value.y, value.dx]
    if (array := numbers(value)) is not None:
        return [array]
    if isinstance(value, tuple) and isinstance(value[0], np.ndarray):  # a backend's y and kept
        return [value[0]]
    return []


def holds(lent: Array, result: Array) -> bool:
    """The same numbers in any shape, or a shape that has the one number wanted."""
    return agree(result.ravel(), lent.ravel()) or (result.ndim == 0 and result in lent)
