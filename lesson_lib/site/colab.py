"""A copy of a lesson for Colab, which installs the course and shows no answers.

Colab opens a link only into a repository, whose notebooks hold the answers. So a page offers
this copy as a file.
"""

import base64
import re
import shlex
from copy import deepcopy

import nbformat
from nbformat import NotebookNode

MEDIA_TYPE = "application/x-ipynb+json"
LINK_TO_A_FILE = re.compile(r"\[([^]\[]+)]\([\w./-]+\.(?:ipynb|md)(?:#[^)]*)?\)")


def colab_copy(lesson: NotebookNode, repository: str) -> NotebookNode:
    notebook = deepcopy(lesson)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
        else:
            cell.source = LINK_TO_A_FILE.sub(r"\1", cell.source)  # Colab has only this one file
    package = shlex.quote(f"git+{repository.strip().rstrip('/')}")
    source = f"# Run this cell first. It installs the course.\n%pip install -q {package}"
    # The assignment has such a cell, which nbgrader resets so that marking installs nothing.
    if prepared := [cell for cell in notebook.cells if cell.get("id") == "install"]:
        prepared[0].source = source
    else:
        notebook.cells.insert(0, nbformat.v4.new_code_cell(source, id="install"))
    return notebook


def colab_address(lesson: NotebookNode, repository: str) -> str:
    return address_of(colab_copy(lesson, repository))


def address_of(notebook: NotebookNode) -> str:
    """The notebook itself as an address, so that a page needs no second file."""
    text = nbformat.writes(notebook)
    return f"data:{MEDIA_TYPE};base64,{base64.b64encode(text.encode()).decode()}"
