"""An exercise as a part of a page. web/exercise.js gives it an editor and its buttons."""

import ast
from typing import NamedTuple

from lesson_lib.diagnosis.cards import prose
from lesson_lib.exercises import solution
from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.site import cells
from lesson_lib.site.outputs import embedded
from lesson_lib.site.prose import code_html


class ExerciseCell(NamedTuple):
    name: str
    starter: str  # the code above the call of `check`
    call: str


def exercise_in(source: str) -> ExerciseCell | None:
    """The exercise of a code cell that ends in `check("name", answer)`."""
    match cells.statements(source):
        case [*_, ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), _])) as last]:
            starter = "\n".join(source.split("\n")[: last.lineno - 1]).rstrip()
            return ExerciseCell(name, starter, ast.get_source_segment(source, last) or "")
    return None


def card_html(lesson: str, cell: ExerciseCell) -> str:
    """The hints and the solution go with the page, so that only Check needs Python."""
    hints = EXERCISES.find(cell.name).hints
    numbered = [f"**Hint {n} of {len(hints)}.** {text}" for n, text in enumerate(hints, 1)]
    about = cell._asdict() | {
        "lesson": lesson,
        "hints": list(map(prose, numbered)),
        "solution": solution(cell.name)._repr_html_(),
    }
    return (
        f'<div class="exercise pg-form" data-exercise="{cell.name}">'
        '<div class="pg-heading">Exercise</div>'
        f'<div class="starter">{code_html(cell.starter, set())}</div>{embedded(about)}</div>'
    )
