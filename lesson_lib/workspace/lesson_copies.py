"""The learner's own copies of the lessons, which nothing here ever overwrites.

For each copy, `.pooling-lessons/editions/NAME.sha256` records which edition it began as. So a
lesson that we changed can be told from one that the learner changed. Folders outlive upgrades:
keep that path and `_edition` as they are.
"""

import hashlib
import json
import os
import re
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from lesson_lib.files.bundled import handouts
from lesson_lib.files.safe_write import CommandError, write_whole, writing_in
from lesson_lib.workspace.invocation import command_line

DEFAULT_FOLDER = Path("my-lessons")
STATE_FOLDER = ".pooling-lessons"
IF_STILL_OPEN = (
    "If it is open in JupyterLab, use File > Reload Notebook from Disk. "
    "To keep changes that you had not saved, first use File > Save Notebook As."
)


def copy_lessons(folder: Path) -> None:
    """Copy the lessons that `folder` lacks, and name those that have a newer version."""
    with writing_in(folder):
        missing = [lesson for lesson in handouts() if not os.path.lexists(folder / lesson.name)]
        for lesson in missing:
            _record_edition(lesson, folder)  # first, so that no copy is ever without its record
            write_whole(folder / lesson.name, fresh_copy(lesson))
        outdated = [lesson.name for lesson in handouts() if _has_newer_version(lesson, folder)]
    print(f"Your lessons are in {folder.resolve()} ({len(missing)} copied just now).")
    if outdated:
        print("These lessons have a newer version:", *outdated, sep="\n  ")
        print("To get one, save your work and run this. Your copy is kept under another name.")
        print(" ", command_line("reset", "NAME", "--dir", folder.resolve()))


def reset_lesson(name: str, folder: Path | None) -> None:
    """Put a fresh copy of one lesson in `folder`, and keep the old one under a new name."""
    lesson = find_lesson(name)
    if folder is None:  # the name may be a path, which then gives the folder
        folder = Path(os.path.dirname(name) or default_folder()).expanduser()
    if not os.path.isdir(folder):
        raise CommandError(f"there is no folder {folder}. Name your lessons folder with --dir.")
    current = folder / lesson.name
    draft = folder / f".{uuid4().hex}.part"
    with writing_in(folder), ExitStack() as cleanup:
        cleanup.callback(draft.unlink, missing_ok=True)
        write_whole(draft, fresh_copy(lesson))  # all the writing first: a full disk moves nothing
        _record_edition(lesson, folder)
        kept = _set_aside(current)
        draft.replace(current)
    if kept:
        print(f"Your copy, as you last saved it, is now {kept}.")
    print(f"{current} is now a new copy.", IF_STILL_OPEN, sep="\n")


def fresh_copy(lesson: Path) -> bytes:
    """The notebook as a learner first gets it: with no outputs, which would give guesses away."""
    notebook = json.loads(lesson.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def default_folder() -> Path:
    """`my-lessons`, or the current folder if that holds the lessons, as in Lab's terminal."""
    inside = os.path.isdir(STATE_FOLDER) and not DEFAULT_FOLDER.exists()
    return Path() if inside else DEFAULT_FOLDER


def find_lesson(name: str) -> Path:
    """The lesson that a person means by its number, its title, both, or its file's path."""
    file_name = re.split(r"[/\\]", name.strip().lower())[-1]
    wanted = _words(file_name.removesuffix(".ipynb"))
    for lesson in handouts():
        number, *title = _words(lesson.stem)
        if wanted and wanted in ([number, *title], [number], title, ["lesson", number]):
            return lesson
    names = ", ".join(lesson.stem for lesson in handouts())
    raise CommandError(f"there is no lesson {name!r}. Give the number or name of one of: {names}.")


def _words(text: str) -> list[str]:
    """The numbers and words of a name, so that "05_argmax" gives ["5", "argmax"]."""
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", text)]


def _record_edition(lesson: Path, folder: Path) -> None:
    record = _record(lesson, folder)
    record.parent.mkdir(parents=True, exist_ok=True)
    write_whole(record, _edition(lesson))


def _has_newer_version(lesson: Path, folder: Path) -> bool:
    record = _record(lesson, folder)
    return record.exists() and record.read_bytes().strip() != _edition(lesson)


def _record(lesson: Path, folder: Path) -> Path:
    return folder / STATE_FOLDER / "editions" / f"{lesson.stem}.sha256"


def _edition(lesson: Path) -> bytes:
    """A digest of the prose and code. Pictures drawn again do not make a new edition."""
    sources = ["".join(cell["source"]) for cell in json.loads(lesson.read_bytes())["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest().encode()


def _set_aside(path: Path) -> Path | None:
    """Move `path`, if it is there, to a name of its own."""
    spare = _claim_spare_name(path)
    try:
        return path.replace(spare)
    except OSError:
        spare.unlink()
        if os.path.lexists(path):
            raise
        return None


def _claim_spare_name(path: Path) -> Path:
    """Make the first free NAME-old-N as an empty file, so that no other reset can pick it."""
    for number in count(1):
        spare = path.with_stem(f"{path.stem}-old-{number}")
        with suppress(FileExistsError):
            spare.touch(exist_ok=False)
            break
    return spare
