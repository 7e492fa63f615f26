"""Small arrays side by side, as HTML and as plain text."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.runs import differences, numbers
from lesson_lib.phrases import number, text_table

MOST_CELLS = 300
CELL = "padding: 4px 8px; min-width: 2.4em; text-align: center; border: 1px solid #888888"
PANEL = "display: inline-block; vertical-align: top; margin: 2px 24px 4px 0; max-width: 100%"
MARKED_ENTRY = "font-weight: bold; background-color: rgba(230, 159, 0, 0.3)"


class TableEntry(NamedTuple):
    text: str
    marked: bool = False

    def __str__(self) -> str:
        return f"[{self.text}]" if self.marked else self.text

    def html(self) -> str:
        # MathJax leaves <code> alone, so a learner's dollar signs stay text.
        style = MARKED_ENTRY if self.marked else "background-color: transparent"
        return f'<code style="{style}; padding: 0">{escape(str(self))}</code>'


class Panel(NamedTuple):
    """One array, under a title."""

    title: str
    planes: dict[str, list[list[TableEntry]]]  # by leading index; "" for a lone plane
    plane_name: str = "plane"

    def lines(self) -> list[str]:
        lines = [self.title]
        for index, plane in self.planes.items():
            if index:
                lines.append(f"{self.plane_name} {index}")
            lines += text_table(plane, left_columns=0)
        return lines

    def html(self) -> str:
        tables = []
        for index, plane in self.planes.items():
            heading = f"{self.plane_name} {index}" if index else ""
            tables.append(table(heading, [[entry.html() for entry in row] for row in plane]))
        title = f"<div>{escape(self.title)}</div>"
        return f'<div style="{PANEL}; margin-right: 12px">{title}{"<br>".join(tables)}</div>'


@dataclass(frozen=True)
class Grids:
    """A row of panels."""

    panels: list[Panel]

    @property
    def key(self) -> str:
        planes = (plane for panel in self.panels for plane in panel.planes.values())
        has_marks = any(entry.marked for plane in planes for row in plane for entry in row)
        return "Cells that differ are in [brackets]." if has_marks else ""

    @property
    def text(self) -> str:
        columns = [panel.lines() for panel in self.panels]
        lines = text_table(zip_longest(*columns, fillvalue=""), gap=4)
        return "\n".join([*lines, self.key]).rstrip()

    def html(self) -> str:
        body = "".join(panel.html() for panel in self.panels)
        return f"<div>{body}</div><small>{self.key}</small>"


def panels(values: Mapping[str, object]) -> list[Panel]:
    return [panel(title, value) for title, value in values.items()]


def compared(title: str, expected: object, other_title: str, actual: object) -> list[Panel]:
    """Two panels. Where their shapes differ the titles say so; otherwise the cells do."""
    left = numbers(expected)
    right = numbers(actual)
    if left is None or right is None:
        return [panel(title, expected), panel(other_title, actual)]
    if left.ndim == 1 and right.shape == (1, len(left)):  # a signal as one row
        right = right[0]
    if left.shape != right.shape:
        return [
            panel(f"{title} shape {left.shape}", left),
            panel(f"{other_title} shape {right.shape}", right),
        ]
    marks = differences(left, right) if left.ndim else None
    return [panel(title, left, marks), panel(other_title, right, marks)]


def panel(title: str, value: object, marks: Array | None = None) -> Panel:
    """An array as its planes. A large array, or any other value, is one short text."""
    array = numbers(value)
    if array is None:
        return text_panel(title, reprlib.repr(value))
    if not 0 < array.size <= MOST_CELLS:
        return text_panel(title, f"{array.size:,} cells")
    array = np.atleast_2d(array)
    marks = np.zeros(array.shape, bool) if marks is None else np.atleast_2d(marks)
    planes = {}
    for index in np.ndindex(array.shape[:-2]):
        rows = zip(array[index], marks[index], strict=True)
        planes[", ".join(map(str, index))] = [entries(*row) for row in rows]
    return Panel(title, planes)


def text_panel(title: str, text: str) -> Panel:
    on_one_line = " ".join(text.split())
    return Panel(title, {"": [[TableEntry(on_one_line)]]})


def entries(values: Array, marks: Array) -> list[TableEntry]:
    return [TableEntry(number(value, 7), mark) for value, mark in zip(values, marks, strict=True)]


def table(title: str, cells: list[list[str]]) -> str:
    """A grid of cells, each given as HTML."""
    row_tag = '<tr style="background-color: transparent">'  # undoes JupyterLab's stripes
    rows = ("".join(f'<td style="{CELL}">{cell}</td>' for cell in row) for row in cells)
    body = "".join(f"{row_tag}{row}</tr>" for row in rows)
    style = "margin: 2px 0; border-collapse: collapse; font-size: inherit"
    return f'<div style="{PANEL}">{escape(title)}<table style="{style}">{body}</table></div>'
