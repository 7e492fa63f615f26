"""`predict`: commit to a guess, and only then see the answer."""

import sys
import zlib
from typing import Any

from lesson_lib.exercises.catalogue import QUESTIONS
from lesson_lib.exercises.guessing.form import Form
from lesson_lib.exercises.guessing.question import Question

guesses_made: dict[str, list[str]] = {}  # by name, so that a guess outlives its cell's output


class GuessForm(Form):
    _buttons = ("Check my guess", "Hide the answer")

    def __init__(self, question: Question) -> None:
        # The browser keeps the guess under `memory`, which changes if the question does. An
        # installed course may serve many learners in turn, so there it lasts only as the tab does.
        wording = zlib.crc32(f"{question.ask}{question.truth_text}{question.explanation}".encode())
        memory = f"pooling-lessons guess {question.name} {wording:08x}"
        self._pose(question, "Predict", memory=memory, lasting=sys.platform == "emscripten")
        if question.name in guesses_made:
            self._submit(guesses_made[question.name])

    def _submit(self, entries: list[str]) -> None:
        super()._submit(entries)
        if "marks" in self.outcome:
            guesses_made[self._question.name] = entries

    def _again(self) -> None:
        guesses_made.pop(self._question.name, None)
        self.outcome = {}


def predict(name: str) -> Any:
    """Ask one of the lessons' questions. Nothing waits for the guess: later cells run as usual.

    >>> repr(predict("first_pooling")).startswith("Predict. Cut x into")
    True
    """
    return GuessForm(QUESTIONS.find(name)).on_screen()
