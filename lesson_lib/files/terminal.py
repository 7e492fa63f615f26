"""Printing in a terminal, whatever its encoding, and whatever a file's names hold."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lesson_lib.files.safe_write import CommandError
from lesson_lib.phrases import text_table


@contextmanager
def safe_printing() -> Iterator[None]:
    """Inside, a letter that the terminal lacks is escaped. At the end, the output is flushed."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a notebook's output takes every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    finally:
        _flush()


def _flush() -> None:
    try:
        print(end="", flush=True)
    except OSError as error:
        with open(os.devnull, "w") as nowhere:  # or Python's own flush at exit fails again
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` may stop early
            raise CommandError(f"printing failed ({error.strerror}).") from None


def printable(text: str) -> str:
    """A name from a file must not reach the terminal as an escape sequence."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    for line in text_table([printable(cell) for cell in row] for row in rows):
        print(line)
