"""Printing that cannot stop the work, whatever the terminal's encoding or the pipe's state."""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from lesson_lib.files.safe_write import CommandError

CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second


class _SafeStream:
    """Escapes the characters that a stream cannot encode, and drops its text once it fails."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.failure: OSError | None = None

    def write(self, text: str) -> int:
        encoding = getattr(self.stream, "encoding", None) or "utf-8"
        try:
            self.stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
            self.stream.flush()
        except OSError as error:
            self.failure = error
            with open(os.devnull, "w") as nowhere:  # or Python's flush at exit fails again
                os.dup2(nowhere.fileno(), self.stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextmanager
def safe_printing() -> Iterator[None]:
    """Inside, `print` never raises. Output that was lost to a full disk is reported at the end."""
    out, err = (stream and _SafeStream(stream) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        yield
    if out and out.failure and out.failure.errno not in CLOSED_PIPE:
        raise CommandError(f"the work is done, but printing failed ({out.failure.strerror}).")


def printable(text: str) -> str:
    """A name from a file must not reach the terminal as an escape sequence."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """A table as lines of text."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
