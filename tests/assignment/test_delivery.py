"""Students get the assignment with their lessons, and from the site."""

import base64
import re
from pathlib import Path

import nbformat

from lesson_lib.files.bundled import ASSIGNMENT
from lesson_lib.site.export import pages, read_articles


def test_it_is_copied_with_the_lessons_and_can_be_reset(publish, command):
    command("copy", "mine")
    copy = Path("mine/assignment.ipynb")
    assert nbformat.read(copy, 4) == nbformat.read(ASSIGNMENT, 4)
    copy.write_text("my work")
    command("reset", "assignment", "--dir", "mine")
    assert Path("mine/assignment-old-1.ipynb").read_text() == "my work"
    assert nbformat.read(copy, 4) == nbformat.read(ASSIGNMENT, 4)


def test_its_page_offers_the_notebook_and_a_copy_for_colab(publish):
    written = pages(read_articles(), repository="https://example.org/course")
    files = re.findall(r'base64,([^"]+)" download="assignment.ipynb"', written["assignment.html"])
    plain, for_colab = (base64.b64decode(file).decode() for file in files)
    assert nbformat.reads(plain, 4) == nbformat.read(ASSIGNMENT, 4)
    assert "git+https://example.org/course" in for_colab
    assert "download=" not in written["teaching.html"]
