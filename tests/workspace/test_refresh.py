import os

import nbformat
import pytest

from lesson_lib.files.bundled import lessons
from lesson_lib.workspace.save_hook import WIDGET_VIEW


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


@pytest.mark.extra
def test_refreshing_twice_stores_the_same_bytes(tmp_path, command):
    prints = "print(6, flush=True); print(7)"
    path = write_notebook(tmp_path / "a.ipynb", "import ipywidgets; ipywidgets.Box()", prints)
    command("refresh", path)
    first = path.read_bytes()
    command("refresh", path)
    assert path.read_bytes() == first
    widget, printed = (cell.outputs for cell in nbformat.read(path, as_version=4).cells)
    assert widget[0].data == {"text/plain": "Box()"}
    assert [output.text for output in printed] == ["6\n7\n"]


@pytest.mark.extra
def test_a_notebook_that_fails_is_left_as_it_was(tmp_path, command):
    path = write_notebook(tmp_path / "a.ipynb", "1 / 0")
    before = path.read_bytes()
    assert "ZeroDivisionError" in command("refresh", path, fails=True)
    assert path.read_bytes() == before


@pytest.mark.extra
def test_an_edit_saved_meanwhile_is_kept(tmp_path, command):
    path = write_notebook(tmp_path / "a.ipynb", "with open('a.ipynb', 'w') as f: f.write('edit')")
    assert "changed while it ran" in command("refresh", path, fails=True)
    assert path.read_text() == "edit"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes, and restricts links")
@pytest.mark.extra
def test_a_link_and_the_files_mode_survive(tmp_path, command):
    path, link = write_notebook(tmp_path / "a.ipynb", "6 * 7"), tmp_path / "link.ipynb"
    path.chmod(0o640)
    link.symlink_to(path)
    command("refresh", link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert nbformat.read(path, as_version=4).cells[0].outputs[0].data == {"text/plain": "42"}


@pytest.mark.parametrize("content", [None, "print(1)", "{}", "[]"])
def test_what_is_no_notebook_gets_a_plain_message(tmp_path, command, content):
    if content:
        (tmp_path / "a.ipynb").write_text(content)
    assert "cannot read" in command("refresh", tmp_path / "a.ipynb", fails=True)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.stem)
def test_each_lesson_is_stored_as_refresh_leaves_it(lesson):
    notebook = nbformat.read(lesson, as_version=4)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    cure = f"run: pooling-lessons refresh notebooks/{lesson.name}"
    assert counts == list(range(1, len(counts) + 1)), cure
    assert WIDGET_VIEW not in str(notebook) and "widgets" not in notebook.metadata, cure


def write_checked(path):
    """A notebook whose saved verdict is better than the one that its code now gives."""
    cell = nbformat.v4.new_code_cell("print('✗ halve: not right yet')")
    cell.outputs = [nbformat.v4.new_output("stream", text="✓ halve: correct\n")]
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)
    return path


def test_a_learners_saved_verdict_is_never_erased(tmp_path, command):
    path = write_checked(tmp_path / "mine.ipynb")
    before = path.read_bytes()
    assert "erase the saved result of halve" in command("refresh", path, fails=True)
    assert path.read_bytes() == before


@pytest.mark.extra
def test_a_verdict_stored_in_the_course_itself_is_refreshed(publish, command):
    path = write_checked(publish("15_training"))
    command("refresh", path)
    assert "✓" not in path.read_text("utf-8")
