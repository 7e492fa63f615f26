"""Problems as a page to print, and their key as another."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from lesson_lib.diagnosis.cards import prose, table
from lesson_lib.exercises.guessing import markup
from lesson_lib.exercises.guessing.question import Grid, Question
from lesson_lib.files.safe_write import write_whole

CONSONANTS = "BCDFGHJKLMNPQRSTVWXZ"  # with no vowels, they spell no word
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
  body {{ max-width: 46rem; margin: 1rem auto; padding: 0 1rem; font: 11pt/1.4 sans-serif; }}
  h1 {{ font-size: 16pt; }}
  section {{ break-inside: avoid; padding: 0.5em 0; border-top: 1px solid #bbb; }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def save(problems: Sequence[Question], seed: int, folder: Path) -> list[Path]:
    """Write the worksheet and its key. Where a name holds anything else, take the next number.

    Whoever has the seed can make the key, so only the key shows it. Four letters name both.
    """
    code = letters_for(problems)
    title = f"Pooling by hand, sheet {code}"
    sheet = page(title, problems, solved=False)
    key = page(f"{title}: the key (seed {seed})", problems, solved=True)
    folder.mkdir(parents=True, exist_ok=True)
    for copy in count(1):
        stem = f"worksheet-{code}" if copy == 1 else f"worksheet-{code}-{copy}"
        files = {folder / f"{stem}.html": sheet, folder / f"{stem}-key.html": key}
        if all(is_free(path, text) for path, text in files.items()):
            break
    with ExitStack() as undo:  # both files, or neither
        for path, text in files.items():
            if not path.exists():
                write_whole(path, text)
                undo.callback(path.unlink)
        undo.pop_all()
    return list(files)


def letters_for(problems: Sequence[Question]) -> str:
    text = "".join(markup.still_text(problem, "") for problem in problems)
    first_bytes = hashlib.sha256(text.encode()).digest()[:4]
    return "".join(CONSONANTS[byte % len(CONSONANTS)] for byte in first_bytes)


def is_free(path: Path, text: bytes) -> bool:
    return not path.exists() or (path.is_file() and path.read_bytes() == text)


def page(title: str, problems: Sequence[Question], solved: bool) -> bytes:
    sections = [] if solved else [f"<p>Name: {'_' * 30}</p>"]
    for number, problem in enumerate(problems, 1):
        asked = prose(f"**{number}.** {problem.ask}") + markup.tables(problem.given)
        answer = markup.answer_html(problem) if solved else blank(problem)
        sections.append(f"<section>{asked}{answer}</section>")
    return PAGE.format(title=title, body="\n".join(sections)).encode()


def blank(problem: Question) -> str:
    rows, columns = problem.shape if isinstance(problem, Grid) else (1, 1)
    return table(problem.name, [["&nbsp;"] * columns] * rows)
