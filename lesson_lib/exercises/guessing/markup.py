"""A question and its answer as HTML and as text, for the live form and for where there is none."""

import zlib
from collections.abc import Callable
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.diagnosis.cards import inline, plain, prose, table
from lesson_lib.exercises.guessing.question import Arrays, Choice, Grid, Question, computed
from lesson_lib.phrases import answer_number

FRAME = "border-left: 4px solid #3d8fd1; padding: 4px 12px"


def cells_of(array: ArrayLike) -> list[list[str]]:
    return [list(map(answer_number, row)) for row in np.atleast_2d(array)]


def tables(arrays: Arrays) -> str:
    """Arrays that hold their own styles, for a page with no style sheet of ours."""
    return "".join(table(title, cells_of(array)) for title, array in arrays.items())


def tiles(arrays: Arrays) -> str:
    """Arrays for form.css to style. They take a tenth of the bytes."""
    html = ""
    for title, array in arrays.items():
        rows = "".join(f"<tr><td>{'<td>'.join(row)}" for row in cells_of(array))
        html += f'<div class="pg-array">{escape(title)}<table>{rows}</table></div>'
    return html


def option_texts(question: Question) -> list[str]:
    return [option.text for option in question.shuffled] if isinstance(question, Choice) else []


def answer_html(question: Question, draw: Callable[[Arrays], str] = tables) -> str:
    if isinstance(question, Grid):
        answer = draw({f"the answer: {question.label}": question.truth})
    else:
        answer = prose(f"**The answer:** {question.truth_text}")
    explanation = prose(question.explanation.replace("{answer}", question.truth_text))
    return f"{answer}{explanation}<div>{draw(computed(question.evidence))}</div>"


def still_html(question: Question, heading: str) -> str:
    """The question, with its answer folded away."""
    html = prose(f"**{heading}.** {question.ask}") + tables(question.given)
    if options := option_texts(question):
        items = "".join(f"<li>{inline(text)}</li>" for text in options)
        html += f"<ul>{items}</ul>"
    summary = "<summary>Make your guess, then open the answer</summary>"
    return f'<div style="{FRAME}">{html}<details>{summary}{answer_html(question)}</details></div>'


def still_text(question: Question, heading: str) -> str:
    """The question, and a checksum by which nbval notices a changed answer without printing it."""
    lines = [f"{heading}. {plain(question.ask)}"]
    for title, array in question.given.items():
        lines.append(title)
        for row in cells_of(array):
            lines.append("".join(cell.rjust(6) for cell in row))
    lines += [f"- {plain(text)}" for text in option_texts(question)]
    checksum = zlib.crc32(f"{question.name} {question.truth_text}".encode())
    lines.append(f"(checksum {checksum:08x})")
    return "\n".join(lines)
