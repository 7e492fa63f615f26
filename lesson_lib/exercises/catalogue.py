"""The guesses and exercises of every lesson, by name.

The lessons are written with this package, so it imports none of them by itself. It reads their
folder as it would read data: only when a learner asks for a name, and only as far as that name.
"""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from importlib import import_module
from pkgutil import iter_modules
from typing import TypeVar

from lesson_lib.exercises.exercise import Exercise
from lesson_lib.exercises.guessing.question import Question

LESSONS_PACKAGE = "lesson_lib.lessons"
Entry = TypeVar("Entry", Exercise, Question)


class Catalogue(Mapping[str, Entry]):
    """Everything that the lessons have in their lists called `list_name`."""

    def __init__(self, list_name: str, kind: str) -> None:
        self._list_name = list_name
        self._kind = kind

    def find(self, name: str) -> Entry:
        """The entry that a learner means, in any letter case."""
        if not isinstance(name, str):
            example = next(iter(self))
            raise TypeError(f'{name!r} is not a name. Put the name in quotes, as in "{example}".')
        wanted = name.strip().lower()
        for entry in self._entries():
            if entry.name.lower() == wanted:
                return entry
        by_lower_case = {known.lower(): known for known in self}
        nearest = by_lower_case[get_close_matches(wanted, by_lower_case, n=1, cutoff=0)[0]]
        raise ValueError(f"there is no {self._kind} called {name!r}. The nearest is {nearest!r}.")

    def __getitem__(self, name: str) -> Entry:
        for entry in self._entries():
            if entry.name == name:
                return entry
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (entry.name for entry in self._entries())

    def __len__(self) -> int:
        return sum(1 for _ in self._entries())

    def _entries(self) -> Iterator[Entry]:
        for module in iter_modules(import_module(LESSONS_PACKAGE).__path__):
            lesson = import_module(f"{LESSONS_PACKAGE}.{module.name}")
            yield from getattr(lesson, self._list_name, ())


EXERCISES: Catalogue[Exercise] = Catalogue("EXERCISES", "exercise")
QUESTIONS: Catalogue[Question] = Catalogue("QUESTIONS", "question")
