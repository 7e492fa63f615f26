"""`practise`: problems to do by hand, for as long as the learner likes."""

import random
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from lesson_lib.core import fields
from lesson_lib.exercises.guessing import worksheet
from lesson_lib.exercises.guessing.form import LASTS_BETWEEN_VISITS, Form
from lesson_lib.exercises.guessing.problems import KINDS, deal, dealt_data
from lesson_lib.files.terminal import safe_printing

MOST_PROBLEMS = 200
SEEDS = 10**18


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
    memory = f"pooling-lessons practice {','.join(kinds)}"
    if seed is None:
        sample = deal(kinds, "0", 0)  # a stored output must not change with each run
        seed = random.SystemRandom().randrange(SEEDS)
    else:
        _save_worksheet(kinds, seed, count, Path(folder).expanduser())
        sample = deal(kinds, str(seed), 0)
        memory += f" {seed}"
    posed = dealt_data(kinds, str(seed), 0) | {"memory": memory, "lasting": LASTS_BETWEEN_VISITS}
    return Form(posed, sample, "A sample problem").on_screen()


def _save_worksheet(kinds: list[str], seed: int, count: int, folder: Path) -> None:
    if not isinstance(seed, Integral) or not 0 <= int(seed) < SEEDS:
        raise ValueError(f"seed={seed!r} cannot be used. Give a whole number, such as seed=7.")
    if not isinstance(count, Integral) or not 1 <= count <= MOST_PROBLEMS:
        raise ValueError(f"count={count!r} cannot be used. Ask for 1 to {MOST_PROBLEMS}.")
    problems = [deal(kinds, str(seed), number) for number in range(count)]
    sheet, key = worksheet.save(problems, seed, folder)
    with safe_printing():
        print(f"Saved {sheet} and its key, {key}. Open them in a browser to print.")
