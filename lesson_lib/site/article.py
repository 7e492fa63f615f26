"""A notebook as the body of an article. docs/live-site.md has the rules, for authors."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any, NamedTuple

from lesson_lib.site import cells
from lesson_lib.site.prose import UNTIL_GUESSED, code_html, link_to_install, markdown_html
from lesson_lib.workspace.save_hook import OURS

Openings = Mapping[str, Sequence[dict[str, Any]]]  # by a cell's number: its figures, as first drawn

HEADING = re.compile(r"(?=<h[1-3] )")
MOST_NUMBERS_READ = 36
SKIP = '<details class="skip"><summary>Skip the guess, and show what follows</summary></details>'
NEEDS_INSTALL = "<figcaption>To run this yourself, use the installed course.</figcaption>"
STORED = "The result below is stored with the course. Your browser did not compute it."


class ArticlePiece(NamedTuple):
    html: str
    is_guess: bool = False
    is_answer: bool = False


@dataclass
class Article:
    name: str
    notebook: Any

    @property
    def title(self) -> str:
        prose = "\n".join(c.source for c in self.notebook.cells if c.cell_type == "markdown")
        heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
        return heading[1] if heading else self.name

    @property
    def notebook_link(self) -> str:
        return f"lite/lab/index.html?path={self.name}.ipynb"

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
        blocks = [
            block for numbered in self._cells() for block in self._blocks(*numbered, openings)
        ]
        return re.sub("<h1 .*?</h1>", "", "".join(_behind_guesses(blocks)), count=1)

    def with_stored_results(self, fresh: bytes) -> bytes:
        """A copy for JupyterLite, which cannot train. Each stored result follows its code cell."""
        copy = json.loads(fresh)
        for number, cell in reversed(list(self._cells())):
            if _trains(cell):
                result = _stored(cell.outputs[-1], cell.metadata.get("alt", ""))
                state = "" if "answer" in cell.metadata.get("tags", []) else " open"
                text = f"<details{state}><summary>{STORED}</summary>{result}</details>"
                added = {"cell_type": "markdown", "id": f"stored-{number}", "metadata": {}}
                copy["cells"].insert(number + 1, added | {"source": text})
        return json.dumps(copy).encode()

    def _cells(self) -> Iterator[tuple[int, Any]]:
        for number, cell in enumerate(self.notebook.cells):
            if "notebook-only" not in cell.metadata.get("tags", []) and cell.cell_type != "raw":
                yield number, cell

    def _blocks(self, number: int, cell: Any, openings: Openings | None) -> list[ArticlePiece]:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            prose = link_to_install(UNTIL_GUESSED.sub(r"\1", markdown_html(cell.source)))
            pieces = [prose] if "<details" in prose else filter(None, HEADING.split(prose))
            return [ArticlePiece(piece, is_answer="answer" in tags) for piece in pieces]
        called = cells.calls(cell.source)
        html = code_html(cell.source, cells.hidden_lines(cell.source, tags))
        if _trains(cell):
            html += f'<p class="notice">{STORED}</p>'
        if "check" not in called:
            html += _outputs(number, cell, openings)
        elif openings is None:
            html += link_to_install("<p>Do this exercise in the installed course.</p>")
        else:
            html += (
                f'<p><a class="action" href="{self.notebook_link}">Do this in the notebook</a></p>'
            )
        return [ArticlePiece(html, "predict" in called, "answer" in tags)]


def is_figure(output: Any) -> bool:
    rich = {"image/png", "text/html"} & output.get("data", {}).keys()
    return bool(rich) and OURS in output.metadata


def describe(text: str) -> str:
    """Words for a picture, from its text form: each part's title, and its numbers if few."""
    sentences = []
    for title, body in re.findall(r"^(\S.*)((?:\n .*)*)", text, re.MULTILINE):
        rows = [" ".join(row.split()) for row in body.splitlines()[1:]]
        if rows and rows[0].startswith("mean level"):
            sentences.append(f"Image: {title}")
        elif len(body.split()) > MOST_NUMBERS_READ:
            sentences.append(f"{title}, in {len(rows)} rows")
        else:
            sentences.append(f"{title}: {'; '.join(rows)}" if rows else title.rstrip("."))
    return ". ".join(sentences) + "."


def embedded(data: object) -> str:
    """JSON inside a page, where no text of it can end the element."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", r"\u003c")
    return f'<script type="application/json">{text}</script>'


def _trains(cell: Any) -> bool:
    return cell.cell_type == "code" and "can_train" in cells.calls(cell.source)


def _behind_guesses(blocks: list[ArticlePiece]) -> Iterator[str]:
    """A guess hides the rest of its section, and of a later one that has an `answer` cell."""
    starts = [0, *(at for at, block in enumerate(blocks) if block.is_guess), len(blocks)]
    yield from (block.html for block in blocks[: starts[1]])
    for start, end in pairwise(starts[1:]):
        guess, *after = blocks[start:end]
        answers = max((at for at, block in enumerate(after) if block.is_answer), default=-1)
        headings = (at for at, block in enumerate(after) if HEADING.match(block.html))
        count = next((at for at in headings if at > answers), len(after))
        yield f'<div class="guess">{guess.html}</div>'
        if held := "".join(block.html for block in after[:count]):
            yield f'<div class="held">{SKIP}{held}</div>'
        yield from (block.html for block in after[count:])


def _outputs(number: int, cell: Any, openings: Openings | None) -> str:
    stored = list(filter(is_figure, cell.outputs))
    drawn = (openings or {}).get(str(number), [])
    redrawn = enumerate(drawn if len(drawn) == len(stored) else [])
    pieces = []
    for output in cell.outputs:
        html = _stored(output, cell.metadata.get("alt", ""))
        if is_figure(output):
            place, opening = next(redrawn, (0, {}))
            html = _figure(f"{number}-{place}", html, output, opening, live=openings is not None)
        pieces.append(html)
    return "".join(pieces)


def _figure(name: str, stored: str, output: Any, opening: dict[str, Any], live: bool) -> str:
    text = output.data.get("text/plain", "")
    if opening.get("text", text) != text:  # the prose is about the stored numbers
        opening = {}
    if live and not opening and (chart := output.metadata[OURS].get("chart")):
        opening = {"kind": "still", "scene": chart, "bars": []}
    if not opening:
        return f"<figure>{stored}{link_to_install(NEEDS_INSTALL) if live else ''}</figure>"
    note = link_to_install(NEEDS_INSTALL) if "installed course" in opening.get("scene", "") else ""
    return (
        f'<figure class="{opening["kind"]}" data-figure="{name}"><div class="stored">{stored}</div>'
        f"{embedded(opening)}{note}</figure>"
    )


def _stored(output: Any, alt: str) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    text = data.get("text/plain", "")
    if png := data.get("image/png"):
        source = f"data:image/png;base64,{''.join(png.split())}"
        return f'<img loading="lazy" alt="{escape(alt or describe(text))}" src="{source}">'
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return markdown_html(markdown)
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    return f'<pre class="output">{escape(text.rstrip())}</pre>' if text.strip() else ""
