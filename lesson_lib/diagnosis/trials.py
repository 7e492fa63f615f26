"""Code under examination: what it gave on each input, and the means to run it on more."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.runs import Case, Outcome, agree, numbers, pictures_hidden, run
from lesson_lib.diagnosis.watchdog import was_stopped

REFUSAL = "a ValueError"  # the expected result of an input that must be refused
STAIN = 7.777777e77
CHECK_SECONDS = 15  # for all the calls of one check
AXES = ("sample", "channel", "row", "column")


@dataclass(eq=False)
class Trial:
    case: Case
    expected: Any
    outcome: Outcome

    @cached_property
    def passed(self) -> bool:
        clean = self.outcome.error is None and not self.outcome.changed
        return clean and agree(self.expected, self.outcome.value)

    @cached_property
    def wanted(self) -> Any:
        """The expected result as an array, or None if it is not numbers."""
        return numbers(self.expected)

    @cached_property
    def got(self) -> Any:
        """Likewise the actual result. A signal may come as one row."""
        got = numbers(self.outcome.value)
        is_row = got is not None and np.ndim(self.wanted) == 1 and got.shape[:-1] == (1,)
        return got[0] if got is not None and is_row else got

    @property
    def has_right_shape(self) -> bool:
        both = self.got is not None and self.wanted is not None
        return both and self.got.shape == self.wanted.shape

    @property
    def has_integers(self) -> bool:
        return any(self.case[name].dtype.kind == "i" for name in data_names(self.case))


def data_names(case: Case) -> list[str]:
    """The arguments that hold values to compute with, and not positions or counts."""
    arrays = (name for name, value in case.items() if isinstance(value, np.ndarray))
    return [name for name in arrays if name not in ("indices", "counts", "mask")]


def on_stained_memory(function: Callable[..., Any], expected: Any, *arguments: Any) -> Any:
    """NumPy reuses freed blocks, so a result from `np.empty` shows STAIN where it is never set."""
    results = expected.values() if isinstance(expected, dict) else [expected]
    blocks = [np.full(np.shape(result), STAIN) for result in results]
    blocks += [block.copy() for block in blocks * 7]
    blocks.clear()
    return function(*arguments)


@dataclass
class Examination:
    """`function` should do what `expected` does. All callables take a case's values."""

    function: Callable[..., Any]
    expected: Callable[..., Any]
    pooling: Callable[..., PoolSpec] | None = None  # if the result is a pooling's y or dx
    traits: Mapping[tuple[str, str], Callable[..., Any]] = field(default_factory=dict)
    parts: Sequence[str] = ()  # names for the items along the result's last axis
    axes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by argument, or "result"
    call_seconds: float = 0  # no limit
    result_name: str = "result"
    trials: list[Trial] = field(default_factory=list)
    durations: list[float] = field(default_factory=lambda: [0.0])
    stopped: bool = False  # once the code has run too long, it is not run again

    def attempt(self, case: Case, expected: Any) -> Trial:
        call = partial(on_stained_memory, self.function, expected)
        with pictures_hidden():
            outcome = run(call, case, self.call_seconds)
        self.durations.append(outcome.seconds)
        too_slow = sum(self.durations) - max(self.durations) > CHECK_SECONDS  # one stall is free
        self.stopped |= too_slow or was_stopped(outcome.error)
        return Trial(case, expected, outcome)

    def try_all(self, answer_key: Iterable[tuple[Case, Any]]) -> None:
        self.trials += (self.attempt(*entry) for entry in answer_key if not self.stopped)

    def ask(self, case: Case) -> Array | None:
        """What the code gives on one more input, if that is numbers."""
        return None if self.stopped else self.attempt(case, self.first.expected).got

    @property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.passed]

    @property
    def first(self) -> Trial:
        """The failure that the verdict shows, and that an explanation must account for."""
        return next(trial for trial in self.trials if not trial.passed)

    def show(self, failure: Trial) -> None:
        self.trials.sort(key=lambda trial: trial is not failure)

    def axis_names(self, array: str, ndim: int) -> Sequence[str]:
        return self.axes.get(array) or (("cell",) if ndim == 1 else AXES[-ndim:])

    @property
    def gradient_name(self) -> str | None:
        """The argument that a backward pass sends back. None for any other function."""
        names = () if self.result_name.startswith("y") else ("dy", "matrix")
        return next((name for name in names if name in self.first.case), None)

    @property
    def answered(self) -> list[Trial]:
        """Trials that gave a result. Integers can bring a second fault, so they stand apart."""
        integers = self.first.has_integers
        return [t for t in self.trials if not t.outcome.error and t.has_integers == integers]

    def behaves_like(self, predict: Callable[..., Any], share: float = 1) -> bool:
        """Whether `predict` gives the code's result on the failure shown, and on the others.

        It must pass where the code passes, and match that `share` of the code's failures. Inputs
        on which it raises are left out, if they are fewer than half of the failures.
        """

        def matches(trial: Trial) -> bool | None:
            guess = run(predict, trial.case)
            return None if guess.error else agree(guess.value, trial.outcome.value)

        if self.first.outcome.error or not matches(self.first):
            return False
        if any(matches(trial) is False for trial in self.answered if trial.passed):
            return False
        found = [matches(trial) for trial in self.answered if not trial.passed]
        matched = found.count(True)
        return matched >= share * (matched + found.count(False)) and matched > len(found) / 2

    def about(self, name: str, pick: Callable[[Any], Any]) -> "Examination":
        """The same examination of one of several results, which `pick` takes from the whole."""

        def narrowed(trial: Trial) -> Trial:
            value = run(lambda: pick(trial.outcome.value), {}).value
            return Trial(trial.case, pick(trial.expected), replace(trial.outcome, value=value))

        return replace(
            self,
            function=lambda *arguments: pick(self.function(*arguments)),
            expected=lambda *arguments: pick(self.expected(*arguments)),
            parts=(),
            result_name=name,
            trials=[narrowed(trial) for trial in self.trials if trial.expected is not REFUSAL],
        )
