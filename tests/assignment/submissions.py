"""The assignment as a student would fill it in."""

import re
from pathlib import Path

import nbformat

from lesson_lib.files.bundled import ASSIGNMENT

_, *PIECES = re.split(r"# %% (\w+)\n", Path(__file__).with_name("right_answers.py").read_text())
RIGHT = {name: source.strip() for name, source in zip(PIECES[::2], PIECES[1::2], strict=True)}


def filled_in(answers):
    """The notebook, with these sources in the answer cells of those names."""
    notebook = nbformat.read(ASSIGNMENT, as_version=4)
    for name, source in answers.items():
        cell_named(notebook, name).source = source
    return notebook


def cell_named(notebook, name):
    [cell] = [cell for cell in notebook.cells if cell.id == name]
    return cell


def edited(part, old, new):
    """The right answer to one part, with a fault."""
    assert old in RIGHT[part]
    return {part: RIGHT[part].replace(old, new)}


def as_script(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
