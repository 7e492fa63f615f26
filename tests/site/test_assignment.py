"""The assignment on the site, whose Python has NumPy and no Numba."""

import nbformat

from lesson_lib.files.bundled import ASSIGNMENT
from tests.assignment.submissions import RIGHT, as_script, filled_in
from tests.site.in_pyodide import run_script


def test_right_answers_pass_every_part(site_folder, tmp_path):
    script = tmp_path / "answered.py"
    script.write_text(as_script(filled_in(RIGHT)), encoding="utf-8")
    assert run_script(site_folder, script).count("passed:") == len(RIGHT)


def test_its_page_opens_it_in_jupyterlite(site_folder):
    page = (site_folder / "assignment.html").read_text(encoding="utf-8")
    assert 'href="lite/lab/index.html?path=assignment.ipynb"' in page
    shipped = nbformat.read(site_folder / "lite/files/assignment.ipynb", 4)
    assert shipped.cells == nbformat.read(ASSIGNMENT, 4).cells
