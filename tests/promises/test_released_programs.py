"""Learners keep their copies, so the last release's notebooks and examples still have to run."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from tests.promises.release import PROGRAMS

# They spend their time on timing and training. test_names.py checks their imports in every run.
LONG = ("11_speed.ipynb", "15_training.ipynb")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """One kernel for all the programs, which saves loading the libraries for each."""
    client = NotebookClient(nbformat.v4.new_notebook(), timeout=600, store_widget_state=False)
    client.km = client.create_kernel_manager()
    with client.setup_kernel(cwd=str(tmp_path_factory.mktemp("lessons")), cleanup_kc=True):
        yield client


def run(client, sources):
    client.nb.cells = [nbformat.v4.new_code_cell(source) for source in ["%reset -f", *sources]]
    for index, cell in enumerate(client.nb.cells):
        client.execute_cell(cell, index)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.long) if name in LONG else name for name in PROGRAMS],
)
def test_a_released_program_runs(client, name):
    run(client, PROGRAMS[name])  # raises at the first cell that does


def test_a_picture_that_fails_to_draw_is_noticed(client):
    broken = "class Picture:\n    def _repr_html_(self): raise KeyError(1)\nPicture()"
    with pytest.raises(CellExecutionError, match="KeyError"):
        run(client, [broken])
