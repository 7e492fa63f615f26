"""Writing a file without ever leaving half of it, and saying why that failed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


class CommandError(Exception):
    """A failure that the person at the terminal can fix. It is shown without a traceback."""


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Make `folder`, and explain any failure to write there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        reason = "it is a file" if os.path.isfile(folder) else error.strerror
        raise CommandError(
            f"cannot write in {folder} ({reason}). Choose a folder that you can write in."
        ) from error


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Write all of `content` to `path` or, on any failure, leave `path` as it was.

    A symbolic link stays a link, and a file keeps its permissions.
    """
    if os.path.exists(path) and not os.path.isfile(path):  # never replace a pipe or a device
        Path(path).write_bytes(content)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
