"""What a question is made of. Its prose may hold `code` and **bold**.

The library computes each lesson's answers, and only when the question is asked. An explanation can
quote the answer as {answer}. `lessons/l01_max_pooling.py` has a question of each kind.
form.py turns a question into data, and marking.js marks a guess.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.phrases import answer_number

TWO_DECIMALS = 0.0051  # 0.33 will do for a third, and either 0.12 or 0.13 for an eighth
MOST_CELLS = 25

Arrays = Mapping[str, ArrayLike]  # small arrays, by their titles


class Option(NamedTuple):
    """One of a choice's options. It is right if its `value` equals the computed answer."""

    text: str
    value: Any
    reply: str = ""  # what to tell a learner who picks it in error


class Slip(NamedTuple):
    """A likely wrong number or grid (or a function that computes it), and what to say to it."""

    value: ArrayLike | Callable[[], ArrayLike]
    reply: str


def computed(value: object) -> Any:
    """A value may be given as a function, so that it is computed only when it is needed."""
    return value() if callable(value) else value


@dataclass(frozen=True)
class Question:
    name: str  # a learner reads this in the cell, so it must not hint at the answer
    _: KW_ONLY
    ask: str
    given: Arrays = field(default_factory=dict)  # drawn under `ask`
    answer: object  # the right answer, or a function that computes it
    explanation: str  # blank lines part its paragraphs
    evidence: Arrays | Callable[[], Arrays] = dict  # drawn under the explanation

    @cached_property
    def truth(self) -> Any:
        return computed(self.answer)

    @property
    def truth_text(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Choice(Question):
    """Pick one option. Write them in any order: they are shown shuffled."""

    options: Sequence[Option]

    @property
    def shuffled(self) -> list[Option]:
        seed = zlib.crc32(self.name.encode())
        random = np.random.RandomState(seed)  # the same in every NumPy version
        return [self.options[place] for place in random.permutation(len(self.options))]

    @property
    def right(self) -> Option:
        matches = [option for option in self.options if np.array_equal(option.value, self.truth)]
        if len(matches) != 1:
            raise ValueError(
                f"{len(matches)} options of {self.name!r} have the answer, {self.truth!r}, as "
                "their value. Exactly one must have it."
            )
        return matches[0]

    @property
    def truth_text(self) -> str:
        return self.right.text


@dataclass(frozen=True, kw_only=True)
class Numeric(Question):
    slips: Sequence[Slip] = ()
    within: float = TWO_DECIMALS  # how far off a right guess may be


@dataclass(frozen=True, kw_only=True)
class Number(Numeric):
    """Type one number. For an estimate, widen `within`, and reply to `too_low` and `too_high`."""

    unit: str = ""  # such as "%" or "cells"
    too_low: str = ""
    too_high: str = ""

    @property
    def truth_text(self) -> str:
        if np.ndim(self.truth) != 0:
            raise ValueError(f"the answer of {self.name!r} is an array. Ask for it with Grid.")
        space = "" if self.unit in ("", "%") else " "
        unit = self.unit.removesuffix("s") if self.truth == 1 else self.unit
        return f"{answer_number(self.truth)}{space}{unit}"


@dataclass(frozen=True, kw_only=True)
class Grid(Numeric):
    """Fill in a small array, of one row or several. Its shape is no secret."""

    label: str = "y"

    @property
    def shape(self) -> tuple[int, ...]:
        shape = np.atleast_2d(self.truth).shape
        if len(shape) > 2 or not 0 < np.size(self.truth) <= MOST_CELLS:
            raise ValueError(
                f"the answer of {self.name!r} has shape {shape}. "
                f"A Grid has rows and columns, and from 1 to {MOST_CELLS} cells."
            )
        return shape

    @property
    def truth_text(self) -> str:
        rows = np.reshape(self.truth, self.shape)
        return "; ".join(", ".join(map(answer_number, row)) for row in rows)
