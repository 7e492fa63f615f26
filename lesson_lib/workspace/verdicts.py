"""Read the verdicts of `check` out of saved notebooks, as data: none of their code is run."""

import json
import os
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lesson_lib.files.bundled import lessons

STATUSES = ("not tried", "tried", "passed")  # from worst to best
NOT_TRIED, TRIED, PASSED = STATUSES
# A verdict's first line. Saved notebooks outlive upgrades, so this may only ever grow.
VERDICT = re.compile(r"^(?:✓ (\w+): correct|✗ (\w+): not right yet)\s*$", re.MULTILINE)
# Browsers and mail programs may add a suffix of their own, as in 01.ipynb.json.
NOTEBOOK_ENDINGS = (".ipynb", ".ipynb.json", ".ipynb.txt")
ARCHIVE_ENDINGS = (".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz")
LARGEST_UNPACKED = 500_000_000  # bytes of notebooks in one zip file
DAMAGED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass
class Work:
    """What one learner has saved."""

    statuses: dict[str, str] = field(
        default_factory=dict
    )  # the best of each exercise that was tried
    notebooks: int = 0
    unreadable: dict[Path, str] = field(default_factory=dict)  # files, each with the reason

    def status(self, exercise: str) -> str:
        return self.statuses.get(exercise, NOT_TRIED)

    def add_notebook(self, path: Path, content: bytes) -> None:
        try:
            verdicts = list(verdicts_in(json.loads(content)))
        except DAMAGED:
            self.unreadable[path] = "it cannot be read"
            return
        self.notebooks += 1
        for exercise, status in verdicts:
            self.statuses[exercise] = max(status, self.status(exercise), key=STATUSES.index)


def course_exercises() -> dict[str, str]:
    """Each exercise's lesson, in the order of the course."""
    found: dict[str, str] = {}
    for lesson in lessons():
        cells = json.loads(lesson.read_bytes())["cells"]
        code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        for name in re.findall(r'\bcheck\(\s*"(\w+)"', code):
            found.setdefault(name, lesson.stem)
    return found


def read_work(place: Path) -> Work:
    """Gather the verdicts in a notebook or a zip file, or in all of those under a folder."""
    work = Work()
    files = _files_under(place, work) if place.is_dir() else [place]
    for path in files:
        name = path.name.lower()
        try:
            if name.endswith(NOTEBOOK_ENDINGS):
                work.add_notebook(path, path.read_bytes())
            elif name.endswith(".zip"):
                _add_zip(work, path)
            else:
                work.unreadable[path] = "it must be unpacked first"
        except Exception:  # each way to compress or encrypt a file has errors of its own
            work.unreadable[path] = "it cannot be read"
    return work


def may_hold_work(path: Path) -> bool:
    return path.name.lower().endswith(NOTEBOOK_ENDINGS + ARCHIVE_ENDINGS) and path.is_file()


def _files_under(folder: Path, work: Work) -> Iterator[Path]:
    """Leave out what is hidden, such as Jupyter's checkpoints, which repeat an earlier save."""

    def note_failure(error: OSError) -> None:
        work.unreadable[Path(error.filename)] = "it cannot be read"

    for parent, folders, files in os.walk(folder, onerror=note_failure):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = Path(parent, name)
            if not name.startswith(".") and may_hold_work(path):
                yield path


def _add_zip(work: Work, path: Path) -> None:
    unpacked = 0
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = member.filename.lower()
            is_hidden = any(part.startswith(".") for part in Path(name).parts)
            if is_hidden or not name.endswith(NOTEBOOK_ENDINGS + ARCHIVE_ENDINGS):
                continue
            unpacked += member.file_size
            inner_path = path / member.filename.lstrip("/")
            if name.endswith(ARCHIVE_ENDINGS) or unpacked > LARGEST_UNPACKED:
                work.unreadable[inner_path] = "it must be unpacked first"
            else:
                work.add_notebook(inner_path, archive.read(member))


def verdicts_in(notebook: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the exercise and the status of each verdict in a notebook's outputs."""
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            shown = "".join(output.get("data", {}).get("text/plain", ""))
            # Below its first line, a verdict may quote whatever the answer printed.
            first_line = shown.partition("\n")[0]
            printed = "".join(output.get("text", ""))
            for passed, failed in VERDICT.findall(first_line or printed):
                yield (passed, PASSED) if passed else (failed, TRIED)
