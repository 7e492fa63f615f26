"""A notebook as the body of an article. docs/live-site.md has the rules, for authors."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from nbformat import NotebookNode

from lesson_lib.site import cells
from lesson_lib.site.colab import address_of, colab_address
from lesson_lib.site.exercise_cards import card_html, exercise_in
from lesson_lib.site.figures import Message
from lesson_lib.site.outputs import is_figure, outputs_html, stored_html
from lesson_lib.site.prose import UNTIL_GUESSED, code_html, link_to_install, markdown_html

Openings = Mapping[str, Sequence[Message]]  # by a cell's number: its figures, as first drawn

HEADING = re.compile(r"(?=<h[1-3] )")
SKIP = '<details class="skip"><summary>Skip the guess, and show what follows</summary></details>'
STORED = "The result below is stored with the course. Your browser did not compute it."


class ArticlePiece(NamedTuple):
    html: str
    is_guess: bool = False
    is_answer: bool = False


@dataclass
class Article:
    name: str
    notebook: NotebookNode

    @property
    def title(self) -> str:
        prose = [cell.source for cell in self.notebook.cells if cell.cell_type == "markdown"]
        heading = re.search(r"^# +(.+)", "\n".join(prose), re.MULTILINE)
        return heading[1] if heading else self.name

    @property
    def notebook_link(self) -> str:
        return f"lite/lab/index.html?path={self.name}.ipynb"

    @property
    def download_link(self) -> str:
        return address_of(self.notebook)

    def colab_link(self, repository: str) -> str:
        return colab_address(self.notebook, repository)

    def scripts(self) -> dict[str, list[str]]:
        """The code that redraws each cell with a picture or a form, by the cell's number."""
        sources = [c.source if c.cell_type == "code" else "" for c in self.notebook.cells]
        return {
            str(number): cells.script(sources[:number], cell.source)
            for number, cell in self._cells()
            if any(map(is_figure, cell.get("outputs", [])))
        }

    def body(self, openings: Openings | None) -> str:
        """All below the title. With no `openings`, the page has only the stored outputs."""
        pieces = []
        for number, cell in self._cells():
            if cell.cell_type == "markdown":
                pieces += _prose_pieces(cell)
            else:
                pieces.append(self._code_piece(number, cell, openings))
        return re.sub("<h1 .*?</h1>", "", "".join(_behind_guesses(pieces)), count=1)

    def with_stored_results(self, fresh: bytes) -> bytes:
        """A copy for JupyterLite, which cannot train. Each stored result follows its code cell."""
        copy = json.loads(fresh)
        for number, cell in reversed(list(self._cells())):
            if _trains(cell):
                result = stored_html(cell.outputs[-1], cell.metadata.get("alt", ""))
                state = "" if "answer" in cell.metadata.get("tags", []) else " open"
                text = f"<details{state}><summary>{STORED}</summary>{result}</details>"
                added = {"cell_type": "markdown", "id": f"stored-{number}", "metadata": {}}
                copy["cells"].insert(number + 1, added | {"source": text})
        return json.dumps(copy).encode()

    def _cells(self) -> Iterator[tuple[int, NotebookNode]]:
        for number, cell in enumerate(self.notebook.cells):
            if "notebook-only" not in cell.metadata.get("tags", []) and cell.cell_type != "raw":
                yield number, cell

    def _code_piece(
        self, number: int, cell: NotebookNode, openings: Openings | None
    ) -> ArticlePiece:
        tags = cell.metadata.get("tags", [])
        if openings is not None and (exercise := exercise_in(cell.source)):
            return ArticlePiece(card_html(self.name, exercise), is_answer="answer" in tags)
        called = cells.calls(cell.source)
        html = code_html(cell.source, cells.hidden_lines(cell.source, tags))
        if _trains(cell):
            html += f'<p class="notice">{STORED}</p>'
        if "check" not in called:
            drawn = None if openings is None else openings.get(str(number), [])
            html += outputs_html(number, cell, drawn)
        elif openings is None:
            html += link_to_install("<p>Do this exercise in the installed course.</p>")
        else:
            link = f'<a class="action" href="{self.notebook_link}" target="_blank">'
            html += f"<p>{link}Do this in the notebook</a></p>"
        return ArticlePiece(html, is_guess="predict" in called, is_answer="answer" in tags)


def _trains(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "can_train" in cells.calls(cell.source)


def _prose_pieces(cell: NotebookNode) -> list[ArticlePiece]:
    """A new piece starts at each heading, since a guess hides pieces only up to a heading."""
    prose = link_to_install(UNTIL_GUESSED.sub(r"\1", markdown_html(cell.source)))
    sections = [prose] if "<details" in prose else HEADING.split(prose)
    is_answer = "answer" in cell.metadata.get("tags", [])
    return [ArticlePiece(section, is_answer=is_answer) for section in sections if section]


def _behind_guesses(pieces: list[ArticlePiece]) -> Iterator[str]:
    guesses = [place for place, piece in enumerate(pieces) if piece.is_guess]
    bounds = [*guesses, len(pieces)]
    yield _joined(pieces[: bounds[0]])
    for start, end in pairwise(bounds):
        guess, *after = pieces[start:end]
        count = _count_hidden(after)
        yield f'<div class="guess">{guess.html}</div>'
        if held := _joined(after[:count]):
            yield f'<div class="held">{SKIP}{held}</div>'
        yield _joined(after[count:])


def _count_hidden(after: list[ArticlePiece]) -> int:
    """A guess hides the rest of its section, and of a later one that has an `answer` cell."""
    answers = [place for place, piece in enumerate(after) if piece.is_answer]
    first_candidate = answers[-1] + 1 if answers else 0
    for place in range(first_candidate, len(after)):
        if HEADING.match(after[place].html):
            return place
    return len(after)


def _joined(pieces: list[ArticlePiece]) -> str:
    return "".join(piece.html for piece in pieces)
