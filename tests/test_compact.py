"""The library stays small, and needs nothing from the course that is built on it."""

import ast
from pathlib import Path

import lesson_lib
from tests.source import library_imports

PACKAGE = Path(lesson_lib.__file__).parent
FOLDERS = ("core", "formulations", "backends")
SOURCES = {
    path.relative_to(PACKAGE): path.read_text(encoding="utf-8")
    for folder in FOLDERS
    for path in (PACKAGE / folder).rglob("*.py")
}


def test_the_library_has_about_3000_lines_without_its_tuned_kernels():
    lines = sum(text.count("\n") for path, text in SOURCES.items() if "tuned" not in path.parts)
    assert 0 < lines < 3200


def test_the_library_imports_nothing_else_of_ours():
    imported = {
        name.split(".")[1] for text in SOURCES.values() for name in library_imports(ast.parse(text))
    }
    assert imported == {*FOLDERS, "jit"}
