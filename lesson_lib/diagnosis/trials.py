"""One input, the result that is expected for it, and what the code did."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import Case, Outcome, agree, numbers

REFUSAL = "a ValueError"  # the expected result of an input that must be refused
STAIN = 7.777777e77  # stands for whatever was in memory before
BLOCKS_KEPT = 8  # NumPy keeps at most this many freed blocks of one size


class Results(NamedTuple):
    """Two arrays of one shape."""

    got: Array
    wanted: Array


@dataclass(eq=False)
class Trial:
    case: Case
    expected: object
    outcome: Outcome

    @cached_property
    def passed(self) -> bool:
        if self.outcome.error or self.outcome.changed:
            return False
        return agree(self.expected, self.outcome.value)

    @cached_property
    def wanted(self) -> Array | None:
        """The expected result as an array, or None if it is not numbers."""
        return numbers(self.expected)

    @cached_property
    def got(self) -> Array | None:
        """The code's result as an array, or None if it is not numbers."""
        got = numbers(self.outcome.value)
        if got is not None and self.wanted is not None:
            is_signal_in_a_row = self.wanted.ndim == 1 and got.shape[:-1] == (1,)
            if is_signal_in_a_row:
                return got[0]
        return got

    @property
    def results(self) -> Results | None:
        """Both results, if they can be compared cell by cell."""
        if self.got is None or self.wanted is None or self.got.shape != self.wanted.shape:
            return None
        return Results(self.got, self.wanted)

    @cached_property
    def has_integers(self) -> bool:
        return any(self.case[name].dtype.kind == "i" for name in data_names(self.case))

    @property
    def input_shapes(self) -> tuple[tuple[int, ...], ...]:
        return tuple(self.case[name].shape for name in data_names(self.case))

    @property
    def wrong_result(self) -> str | None:
        """Where a task has several named results, the name of the first that is wrong."""
        expected, actual = self.expected, self.outcome.value
        if isinstance(expected, dict) and isinstance(actual, dict):
            for name in expected:
                if not agree(expected[name], actual[name]):
                    return name
        return None


def results_of(trials: Iterable[Trial]) -> list[Results]:
    """The results of all these trials. The list is empty if any has the wrong shape."""
    found = []
    for trial in trials:
        if trial.results is None:
            return []
        found.append(trial.results)
    return found


def data_names(case: Case) -> list[str]:
    """The arguments that hold values to compute with, and not positions or counts."""
    arrays = [name for name, value in case.items() if isinstance(value, np.ndarray)]
    return [name for name in arrays if name not in ("indices", "counts", "mask")]


def on_stained_memory(function: Callable[..., object], expected: object, *values: object) -> object:
    """NumPy reuses freed blocks, so a result from `np.empty` shows STAIN where it is never set."""
    results = expected.values() if isinstance(expected, dict) else [expected]
    blocks = []
    for result in results:
        block = np.full(np.shape(np.asarray(result)), STAIN)
        blocks += [block.copy() for _ in range(BLOCKS_KEPT)]
    blocks.clear()
    return function(*values)
