"""A question as data, from which form.js draws a form and marking.js marks a guess."""

import json
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.diagnosis.cards import inline, prose
from lesson_lib.exercises.guessing import markup
from lesson_lib.exercises.guessing.question import (
    Choice,
    Grid,
    Number,
    Numeric,
    Question,
    computed,
)

Json = dict[str, Any]

# An installed course may serve many learners in turn, so there a guess lasts only as the tab does.
LASTS_BETWEEN_VISITS = sys.platform == "emscripten"


@dataclass(repr=False)
class Form:
    posed: Json  # all that form.js needs
    question: Question  # what a saved notebook shows
    heading: str

    def __repr__(self) -> str:
        return markup.still_text(self.question, self.heading)

    def _repr_html_(self) -> str:
        return markup.still_html(self.question, self.heading)

    def on_screen(self) -> Any:
        """An ipywidget where there are any. The site's pages draw the form themselves."""
        if not find_spec("ipywidgets"):
            return self
        from lesson_lib.exercises.guessing.notebook import NotebookForm

        return NotebookForm(self)


def question_data(question: Question) -> Json:
    """Its text is HTML, except for `label`, `unit` and an option's `text`."""
    if isinstance(question, Choice):
        fields: Json = {"kind": "choice", "options": _options(question)}
    elif isinstance(question, Grid):
        fields = {"kind": "grid", "shape": question.shape, "label": question.label}
        fields |= _answer_key(question)
    elif isinstance(question, Number):
        fields = {"kind": "number", "unit": question.unit}
        fields |= {"tooLow": inline(question.too_low), "tooHigh": inline(question.too_high)}
        fields |= _answer_key(question)
    else:
        raise TypeError(f"{question.name!r} must be a Number, a Grid or a Choice.")
    return fields | {
        "ask": prose(question.ask),
        "given": markup.tiles(question.given),
        "answer": markup.answer_html(question, markup.tiles),
    }


def _options(question: Choice) -> list[Json]:
    return [
        {
            "text": option.text,
            "html": inline(option.text),
            "isRight": option is question.right,
            "reply": inline(option.reply),
        }
        for option in question.shuffled
    ]


def _answer_key(question: Numeric) -> Json:
    slips = [
        {"values": _values(computed(slip.value)), "reply": inline(slip.reply)}
        for slip in question.slips
    ]
    return {"values": _values(question.truth), "within": float(question.within), "slips": slips}


def _values(array: ArrayLike) -> list[str]:
    """As text, because JSON has no infinity and no NaN."""
    return [json.dumps(float(value)) for value in np.ravel(array)]
