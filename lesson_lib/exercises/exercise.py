"""What an exercise is made of. Its prose may hold `code` and **bold**."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.runs import Case


class Wrong(Exception):
    """Raised by an exercise that has seen a mistake for itself, with the arrays that show it."""

    def __init__(self, mistake: Mistake, evidence: Mapping[str, object] | None = None) -> None:
        self.mistake = mistake
        self.evidence = evidence or {}


def difficulty(case: Case) -> tuple[bool, int]:
    """Everyday numbers come before extreme ones, and then small arrays before large."""
    arrays = [value for value in case.values() if isinstance(value, np.ndarray)]
    is_extreme = any((abs(array) > 1000).any() for array in arrays)
    return is_extreme, sum(array.size for array in arrays)


def call_directly(answer: Callable[..., object], *arguments: object) -> object:
    return answer(*arguments)


@dataclass(frozen=True, kw_only=True)
class Exercise:
    # A function or class, whose name is the exercise's name for ever.
    solution: Callable[..., object]
    imports: str = ""  # what the solution needs besides np and PoolSpec
    decorator: str = ""  # shown above the solution, which runs without it
    explanation: str
    hints: Sequence[str]
    mistakes: Sequence[Mistake] = ()  # only those that the diagnosis cannot put as well

    @property
    def name(self) -> str:
        return self.solution.__name__


@dataclass(frozen=True, kw_only=True)
class Function(Exercise):
    """Write a function. It must return what `expected` does, for every case."""

    cases: Callable[[], Iterable[Case]]
    expected: Callable[..., object]  # an array, a word, or a dict of several named results
    faulty: Callable[..., object] | None = None  # the starter, if the task is to mend it
    call: Callable[..., object] = call_directly
    integers: str | None = None  # an array argument to try as integers too
    own_work: bool = False  # refuse an answer that only calls the library
    # These five help to explain a failure. docs/exercises.md has examples.
    pooling: Callable[..., PoolSpec] | None = None
    traits: Mapping[tuple[str, str], Callable[..., object]] = field(default_factory=dict)
    parts: Sequence[str] = ()
    axes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    working: Callable[..., str] | None = None  # how the right result of a case comes about
    # Runs once all cases pass. It raises Wrong, or may return a remark for the verdict.
    last_check: Callable[[Any], str | None] | None = None

    @cached_property
    def answer_key(self) -> list[tuple[Case, object]]:
        """Each case with its expected result, the plainest first."""
        cases = sorted(self.cases(), key=difficulty)
        if self.integers:
            cases += as_integers(cases, self.integers)
        return [(case, self.expected(*case.values())) for case in cases]


def as_integers(cases: list[Case], name: str) -> list[Case]:
    """Some of the cases whose array `name` holds whole numbers, with that array as integers."""
    whole = [case for case in cases if np.isin(case[name], range(-1000, 1000)).all()]
    chosen = whole[:4] + whole[4::5]
    return [case | {name: case[name].astype(int)} for case in chosen]


@dataclass(frozen=True, kw_only=True)
class Example(Exercise):
    """Find an example. `judge` raises Wrong, or returns the arrays that show why it works."""

    judge: Callable[[Any], Mapping[str, object]]
