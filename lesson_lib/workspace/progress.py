"""`pooling-lessons progress`: which exercises passed, for one learner or for a class."""

import csv
import glob
import io
import os
import re
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from lesson_lib.files.safe_write import CommandError, write_whole, writing_in
from lesson_lib.files.terminal import print_table, printable
from lesson_lib.workspace.invocation import command_line
from lesson_lib.workspace.lesson_copies import default_folder
from lesson_lib.workspace.verdicts import (
    PASSED,
    STATUSES,
    TRIED,
    Work,
    course_exercises,
    may_hold_work,
    read_work,
)

# The beginnings from which a spreadsheet may make a formula, a number, a truth value or a date.
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
NOT_TAKEN_AS_TEXT = re.compile(rf"[^\w/]|\d|(true|false)$|({MONTHS})[a-z]*\W*\d", re.IGNORECASE)
FIRST_COLUMNS = ["folder", "passed", "tried", "out of", "notebooks", "unreadable"]


def report_progress(names: list[str], csv_file: Path | None) -> None:
    """Print a line for each folder in `names`, and each exercise too if there is only one."""
    if csv_file:
        _refuse_to_replace(csv_file)
    learners = {}
    for name in names or [str(default_folder())]:
        for place in _places(name):
            learners[str(place)] = read_work(place)
    exercises = course_exercises()
    if csv_file:
        with writing_in(csv_file.parent):
            write_whole(csv_file, _spreadsheet(learners, exercises))

    if len(learners) == 1:
        [only] = learners.values()
        print_table(list(_by_lesson(only, exercises)))
        print()
    print_table([[name, _summary(work, exercises)] for name, work in learners.items()])
    for work in learners.values():
        for path, reason in work.unreadable.items():
            print(f"Skipped, because {reason}: {printable(str(path))}", file=sys.stderr)
    if csv_file:
        print(f"Wrote {printable(str(csv_file))}.")


def _refuse_to_replace(csv_file: Path) -> None:
    if csv_file.is_file() and not _is_only_progress(csv_file):
        raise CommandError(
            f"{printable(str(csv_file))} holds data that progress did not write, "
            "so it was not replaced. Give --csv another name."
        )


def _is_only_progress(csv_file: Path) -> bool:
    """Whether the file is empty, or is our spreadsheet with no column or remark added to it."""
    try:
        with csv_file.open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.reader(file) if row]
    except (OSError, ValueError, csv.Error):
        return False
    if not rows:
        return True
    first_exercise = len(FIRST_COLUMNS)
    for row in rows[1:]:
        counts_are_numbers = all(cell.isdigit() for cell in row[1:first_exercise])
        if not counts_are_numbers or not set(row[first_exercise:]) <= set(STATUSES):
            return False
    return rows[0][:first_exercise] == FIRST_COLUMNS


def _places(name: str) -> Iterator[Path]:
    """The folders or files that `name` means. Windows' shells leave a * for us to expand."""
    name = os.path.expanduser(name)
    matches = [name] if os.path.exists(name) else sorted(glob.glob(name))
    if not matches:
        command = command_line("progress", "DIR")
        raise CommandError(f"there is no folder {name}. Name the folder of your lessons: {command}")
    for path in map(Path, matches):
        if path.is_dir() or may_hold_work(path):
            yield path
        else:
            print(f"Skipped, not a folder or a notebook: {printable(str(path))}", file=sys.stderr)


def _by_lesson(work: Work, exercises: dict[str, str]) -> Iterator[list[str]]:
    for lesson, names in groupby(exercises, key=exercises.__getitem__):
        for place, name in enumerate(names):
            heading = lesson if place == 0 else ""
            yield [heading, name, work.status(name)]


def _summary(work: Work, exercises: dict[str, str]) -> str:
    if not work.notebooks:
        return "no notebooks"
    statuses = [work.status(name) for name in exercises]
    return f"{statuses.count(PASSED)} of {len(statuses)} passed, {statuses.count(TRIED)} more tried"


def _spreadsheet(learners: dict[str, Work], exercises: dict[str, str]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow([*FIRST_COLUMNS, *exercises])
    for name, work in learners.items():
        statuses = [work.status(exercise) for exercise in exercises]
        totals = [statuses.count(PASSED), statuses.count(TRIED), len(statuses)]
        as_text = f"'{name}" if NOT_TAKEN_AS_TEXT.match(name) else name
        table.writerow([as_text, *totals, work.notebooks, len(work.unreadable), *statuses])
    return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark to read accents
