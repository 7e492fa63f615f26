"""What a learner sees: a card, as HTML and as plain text.

Styles are inline and simple, which is what JupyterLab keeps in an untrusted notebook. Text takes
the theme's colour, and backgrounds are translucent, so one card suits both themes.
"""

import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.diagnosis.runs import differences, numbers
from lesson_lib.phrases import number

MOST_CELLS = 300
CELL = "padding: 4px 8px; min-width: 2.4em; text-align: center; border: 1px solid #888888"
PANEL = "display: inline-block; vertical-align: top; margin: 2px 24px 4px 0; max-width: 100%"
MARKED_ENTRY = "font-weight: bold; background-color: rgba(230, 159, 0, 0.3)"
PASSED, FAILED, WAITING = "correct", "not right yet", "not attempted yet"
MARKED = re.compile(r"`(?P<code>.+?)`|\*\*(?P<strong>.+?)\*\*")
SIGNS = {PASSED: "✓", FAILED: "✗", WAITING: "○"}
COLOURS = {PASSED: "#009e73", FAILED: "#d55e00", WAITING: "#888888"}
MOST_CHARACTERS = 1500


class TableEntry(NamedTuple):
    text: str
    marked: bool = False

    def __str__(self) -> str:
        return f"[{self.text}]" if self.marked else self.text


class Panel(NamedTuple):
    title: str
    planes: dict[str, list[list[TableEntry]]]  # by leading index; "" for a lone plane
    plane_name: str = "plane"


@dataclass(frozen=True)
class Grids:
    panels: list[Panel]

    @property
    def key(self) -> str:
        planes = (plane for panel in self.panels for plane in panel.planes.values())
        marked = any(cell.marked for plane in planes for row in plane for cell in row)
        return "Cells that differ are in [brackets]." if marked else ""

    @property
    def text(self) -> str:
        blocks = [text_lines(panel) for panel in self.panels]
        widths = [max(map(len, block)) for block in blocks]
        rows = zip_longest(*blocks, fillvalue="")
        lines = ["    ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, self.key]).rstrip()

    def html(self) -> str:
        return f"<div>{''.join(map(panel_html, self.panels))}</div><small>{self.key}</small>"


def panels(values: dict[str, Any]) -> list[Panel]:
    return [panel(title, value) for title, value in values.items()]


def compared(title: str, expected: Any, other_title: str, actual: Any) -> list[Panel]:
    """Two panels. Where their shapes differ the titles say so; otherwise the cells do."""
    left, right, marks = numbers(expected), numbers(actual), None
    if left is not None and right is not None:
        if left.ndim == 1 and right.shape == (1, len(left)):
            actual = right = right[0]
        if left.shape != right.shape:
            title, other_title = f"{title} shape {left.shape}", f"{other_title} shape {right.shape}"
        elif left.ndim:
            marks = differences(left, right)
    return [panel(title, expected, marks), panel(other_title, actual, marks)]


def panel(title: str, value: Any, marks: np.ndarray | None = None) -> Panel:
    array = numbers(value)
    if array is None or not 0 < array.size <= MOST_CELLS:
        text = reprlib.repr(value) if array is None else f"{array.size:,} cells"
        return Panel(title, {"": [[TableEntry(" ".join(text.split()))]]})
    array = np.atleast_2d(array)
    marks = np.zeros(array.shape, bool) if marks is None else np.atleast_2d(marks)
    planes = {}
    for index in np.ndindex(array.shape[:-2]):
        rows = zip(array[index], marks[index], strict=True)
        planes[", ".join(map(str, index))] = [
            [TableEntry(number(value, 7), mark) for value, mark in zip(row, marked, strict=True)]
            for row, marked in rows
        ]
    return Panel(title, planes)


def text_lines(panel: Panel) -> list[str]:
    lines = [panel.title]
    for index, plane in panel.planes.items():
        width = max(len(str(cell)) for row in plane for cell in row)
        lines += [f"{panel.plane_name} {index}"] if index else []
        lines += [" ".join(str(cell).rjust(width) for cell in row) for row in plane]
    return lines


def panel_html(panel: Panel) -> str:
    planes = (
        table(
            index and f"{panel.plane_name} {index}", [list(map(entry_html, row)) for row in plane]
        )
        for index, plane in panel.planes.items()
    )
    title = f"<div>{escape(panel.title)}</div>"
    return f'<div style="{PANEL}; margin-right: 0">{title}{"<br>".join(planes)}</div>'


def entry_html(entry: TableEntry) -> str:
    # MathJax leaves <code> alone, so a learner's dollar signs stay text.
    style = MARKED_ENTRY if entry.marked else "background-color: transparent"
    return f'<code style="{style}; padding: 0">{escape(str(entry))}</code>'


def table(title: str, cells: list[list[str]]) -> str:
    """A grid of cells, each given as HTML."""
    row_tag = '<tr style="background-color: transparent">'  # undoes JupyterLab's stripes
    rows = ("".join(f'<td style="{CELL}">{cell}</td>' for cell in row) for row in cells)
    body = "".join(f"{row_tag}{row}</tr>" for row in rows)
    style = "margin: 2px 0; border-collapse: collapse; font-size: inherit"
    return f'<div style="{PANEL}">{escape(title)}<table style="{style}">{body}</table></div>'


@dataclass(frozen=True)
class Mistake:
    """A way to go wrong. `imitate` maps a case to what code with this mistake returns."""

    name: str
    advice: str
    imitate: Callable[..., Any] | None = None
    remark: str = ""  # on which inputs it shows

    def __str__(self) -> str:
        return " ".join(filter(None, [f"**{self.name}.**", self.advice, self.remark]))


@dataclass(frozen=True)
class Code:
    """Text to show exactly as it is. All that comes from a learner goes in one of these."""

    text: str

    @classmethod
    def clipped(cls, text: str) -> "Code":
        return cls(text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + " ...")

    def html(self) -> str:
        style = "margin: 8px 0; padding: 8px; background-color: rgba(128, 128, 128, 0.12)"
        wrap = "white-space: pre-wrap; word-break: normal"
        return f'<pre style="{style}; {wrap}">{escape(self.text)}</pre>'


CardItem = str | Code | Grids  # a str is a paragraph of the course's own prose


@dataclass(repr=False)
class Card:
    title: str
    parts: list[CardItem]
    colour: str = "#3d8fd1"

    def __repr__(self) -> str:
        texts = (plain(p) if isinstance(p, str) else p.text for p in self.parts)
        return "\n".join([self.title, *texts])

    def _repr_html_(self) -> str:
        body = "".join(prose(p) if isinstance(p, str) else p.html() for p in self.parts)
        style = f"border-left: 4px solid {self.colour}; padding: 4px 12px"
        return f'<div style="{style}"><strong>{escape(self.title)}</strong>{body}</div>'


class Verdict(Card):
    """The result of a check. It is true if the code passed; `mistake` explains a failure."""

    def __init__(
        self, status: str, name: str, parts: list[CardItem], mistake: Mistake | None = None
    ) -> None:
        diagnosis: list[CardItem] = [str(mistake)] if mistake else []
        super().__init__(f"{SIGNS[status]} {name}: {status}", diagnosis + parts, COLOURS[status])
        self._status = status
        self.mistake = plain(str(mistake)) if mistake else None

    def __bool__(self) -> bool:
        return self._status == PASSED


def plain(text: str) -> str:
    return MARKED.sub(lambda found: found["code"] or plain(found["strong"]), text)


def inline(text: str) -> str:
    """Text with `code` and **bold** as HTML."""

    def tagged(found: re.Match[str]) -> str:
        inside = found["code"] or MARKED.sub(tagged, found["strong"])
        return f"<{found.lastgroup}>{inside}</{found.lastgroup}>"

    return MARKED.sub(tagged, escape(text))


def prose(text: str) -> str:
    paragraphs = (inline(part).replace("\n", "<br>") for part in text.split("\n\n"))
    return "".join(f'<p style="margin: 6px 0">{part}</p>' for part in paragraphs)
