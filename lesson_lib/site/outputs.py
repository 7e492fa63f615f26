"""A code cell's outputs as HTML: stored with the notebook, or ready to be drawn by a page."""

import json
import re
from collections.abc import Sequence
from html import escape

from nbformat import NotebookNode

from lesson_lib.site.figures import Message
from lesson_lib.site.prose import link_to_install, markdown_html
from lesson_lib.workspace.save_hook import OURS

MOST_NUMBERS_READ = 36
NEEDS_INSTALL = link_to_install(
    "<figcaption>To run this yourself, use the installed course.</figcaption>"
)
TITLE_AND_INDENTED_LINES = re.compile(r"^(\S.*)((?:\n .*)*)", re.MULTILINE)


def outputs_html(number: int, cell: NotebookNode, openings: Sequence[Message] | None) -> str:
    """`openings` are the cell's figures as the browser's Python drew them, on a live site."""
    figure_count = sum(map(is_figure, cell.outputs))
    if openings is not None and len(openings) != figure_count:
        openings = [{}] * figure_count  # the cell does something else in a browser
    pieces = []
    place = 0
    for output in cell.outputs:
        stored = stored_html(output, cell.metadata.get("alt", ""))
        if not is_figure(output):
            pieces.append(stored)
        elif openings is None:
            pieces.append(f"<figure>{stored}</figure>")
        else:
            pieces.append(_live_figure(f"{number}-{place}", stored, output, openings[place]))
            place += 1
    return "".join(pieces)


def stored_html(output: NotebookNode, alt: str) -> str:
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


def is_figure(output: NotebookNode) -> bool:
    data = output.get("data", {})
    return ("image/png" in data or "text/html" in data) and OURS in output.metadata


def describe(text: str) -> str:
    """Words for a picture, from its text form: each part's title, and its numbers if few."""
    sentences = []
    for title, body in TITLE_AND_INDENTED_LINES.findall(text):
        rows = [" ".join(row.split()) for row in body.splitlines()[1:]]
        if not rows:
            sentences.append(title.rstrip("."))
        elif rows[0].startswith("mean level"):
            sentences.append(f"Image: {title}")
        elif len(body.split()) > MOST_NUMBERS_READ:
            sentences.append(f"{title}, in {len(rows)} rows")
        else:
            sentences.append(f"{title}: {'; '.join(rows)}")
    return ". ".join(sentences) + "."


def embedded(data: object) -> str:
    """JSON inside a page, where no text of it can end the element."""
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", r"\u003c")
    return f'<script type="application/json">{text}</script>'


def _live_figure(name: str, stored: str, output: NotebookNode, opening: Message) -> str:
    """The lesson's text is about the stored numbers, so a still with other numbers is not used."""
    has_other_numbers = "text" in opening and opening["text"] != output.data.get("text/plain")
    if not opening or has_other_numbers:
        chart = output.metadata[OURS].get("chart")  # stored as a scene, so it can fit a phone
        if not chart:
            return f"<figure>{stored}{NEEDS_INSTALL}</figure>"
        opening = {"kind": "still", "scene": chart}
    note = NEEDS_INSTALL if "installed course" in opening.get("scene", "") else ""
    data = {"kind": opening["kind"], "file": opening["file"]} if "file" in opening else opening
    return (
        f'<figure class="{opening["kind"]}" data-figure="{name}"><div class="stored">{stored}</div>'
        f"{embedded(data)}{note}</figure>"
    )
