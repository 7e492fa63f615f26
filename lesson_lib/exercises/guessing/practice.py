"""`practise`: problems to do by hand, for as long as the learner likes."""

from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from lesson_lib.core import fields
from lesson_lib.exercises.guessing import worksheet
from lesson_lib.exercises.guessing.form import Form
from lesson_lib.exercises.guessing.problems import KINDS, deal
from lesson_lib.exercises.guessing.question import Question
from lesson_lib.files.terminal import safe_printing

MOST_PROBLEMS = 200


class Practice(Form):
    _buttons = ("Check my answer", "Next problem")

    def __init__(self, kinds: list[str], seed: int | None) -> None:
        self._problems = enumerate(deal(kinds, seed), 1)
        self._sample = next(deal(kinds, seed or 0))
        self._solved = 0
        self._deal()

    def _deal(self) -> None:
        number, problem = next(self._problems)
        score = f" ({self._solved} of {number - 1} right so far)" if number > 1 else ""
        self._pose(problem, f"Problem {number}{score}")

    def _again(self) -> None:
        self._solved += all(self.outcome["marks"])
        self._deal()

    def still(self) -> tuple[Question, str]:
        return self._sample, "A sample problem"  # a stored output must not change with each run


def practise(
    kind: str | None = None,
    *,
    seed: int | None = None,
    count: int = 18,
    folder: str | PathLike[str] = ".",
) -> Any:
    """Deal problems without end, and mark each. `kind` is "size", "y" or "dx", or None for all.

    A seed fixes the problems, and saves the first `count` in `folder`, as a worksheet to print and
    its key. No file is ever replaced.

    >>> "How wide is y?" in repr(practise("size"))
    True
    """
    kinds = list(KINDS) if kind is None else [fields.word("kind", kind, list(KINDS))]
    if seed is not None:
        if not isinstance(seed, Integral) or not 0 <= int(seed) < 10**18:
            raise ValueError(f"seed={seed!r} cannot be used. Give a whole number, such as seed=7.")
        if not isinstance(count, Integral) or not 1 <= count <= MOST_PROBLEMS:
            raise ValueError(f"count={count!r} cannot be used. Ask for 1 to {MOST_PROBLEMS}.")
        seed = int(seed)
        problems = list(islice(deal(kinds, seed), count))
        sheet, key = worksheet.save(problems, seed, Path(folder).expanduser())
        with safe_printing():
            print(f"Saved {sheet} and its key, {key}. Open them in a browser to print.")
    return Practice(kinds, seed).on_screen()
