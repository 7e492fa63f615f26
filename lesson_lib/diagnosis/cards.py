"""What a learner sees: a card, as HTML and as plain text.

Styles are inline and simple, which is what JupyterLab keeps in an untrusted notebook. Text takes
the theme's colour, and backgrounds are translucent, so one card suits both themes.
"""

import re
from dataclasses import dataclass
from html import escape

from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.panels import Grids, table

__all__ = ["Card", "CardItem", "Code", "Verdict", "inline", "plain", "prose", "table"]

PASSED = "correct"
FAILED = "not right yet"
WAITING = "not attempted yet"
SIGNS = {PASSED: "✓", FAILED: "✗", WAITING: "○"}
COLOURS = {PASSED: "#009e73", FAILED: "#d55e00", WAITING: "#888888"}
MARKED = re.compile(r"`(?P<code>.+?)`|\*\*(?P<strong>.+?)\*\*")
MOST_CHARACTERS = 1500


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
        texts = (plain(part) if isinstance(part, str) else part.text for part in self.parts)
        return "\n".join([self.title, *texts])

    def _repr_html_(self) -> str:
        body = "".join(prose(part) if isinstance(part, str) else part.html() for part in self.parts)
        style = f"border-left: 4px solid {self.colour}; padding: 4px 12px"
        title = f"<strong>{escape(self.title)}</strong>"
        return f'<div class="pl-card" style="{style}">{title}{body}</div>'


class Verdict(Card):
    """The result of a check. It is true if the code passed; `mistake` explains a failure."""

    def __init__(
        self, status: str, name: str, parts: list[CardItem], mistake: Mistake | None = None
    ) -> None:
        diagnosis: list[CardItem] = [str(mistake)] if mistake else []
        super().__init__(f"{SIGNS[status]} {name}: {status}", diagnosis + parts, COLOURS[status])
        self._status = status
        self.mistake = plain(str(mistake)) if mistake else None
        self.edit = mistake.edit if mistake else ""  # a diff, which only a hint shows

    def __bool__(self) -> bool:
        return self._status == PASSED


def plain(text: str) -> str:
    """Text without the marks for `code` and **bold**."""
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
