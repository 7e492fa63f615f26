"""`predict`: commit to a guess, and only then see the answer."""

import zlib
from typing import Any

from lesson_lib.exercises.catalogue import QUESTIONS
from lesson_lib.exercises.guessing.form import LASTS_BETWEEN_VISITS, Form, question_data
from lesson_lib.exercises.guessing.question import Question


def predict(name: str | Question) -> Any:
    """Ask a lesson's question by its name, or a Number, Grid or Choice of your own.

    Nothing waits for the guess: later cells run as usual.

    >>> repr(predict("first_pooling")).startswith("Predict. Cut x into")
    True
    """
    question = name if isinstance(name, Question) else QUESTIONS.find(name)
    # The browser keeps a guess under `memory`, which changes if the question's words do.
    any_wording = f"pooling-lessons guess {question.name} "
    wording = f"{question.ask}{question.truth_text}{question.explanation}"
    posed = {
        "name": question.name,
        "question": question_data(question),
        "memory": f"{any_wording}{zlib.crc32(wording.encode()):08x}",
        "lasting": LASTS_BETWEEN_VISITS,
    }
    if isinstance(name, str):  # only the lessons' names are unique
        posed["anyWording"] = any_wording
    return Form(posed, question, "Predict").on_screen()
