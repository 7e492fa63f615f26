"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import lesson_lib
from tests.source import library_imports

PACKAGE = Path(lesson_lib.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
LAYERS = [
    "core jit",
    "backends",
    "formulations",
    "files phrases",
    "__init__ spec",
    "conventions",
    "diagnosis",
    "assignment",
    "experiments",
    "views",
    "widgets",
    "exercises",
    "lessons",
    "workspace",
    "site",
    "benchmark",
    "cli",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def test_a_module_imports_only_from_its_own_layer_and_those_before():
    upward = [
        (str(path.relative_to(PACKAGE)), name)
        for path in MODULES
        for name in library_imports(ast.parse(path.read_text(encoding="utf-8")))
        if LEVEL.get(name.split(".")[1], LEVEL["__init__"])
        > LEVEL[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []


@pytest.mark.parametrize(
    "files", ["loops.py", "im2col.py matrix_kernels.py", "dispatch.py", "properties/*.py"]
)
def test_no_formulation_calls_another(files):
    paths = [path for name in files.split() for path in PACKAGE.glob(f"formulations/{name}")]
    own = {name.split("/")[0].removesuffix(".py") for name in files.split()}
    used = {
        name.split(".")[2]
        for path in paths
        for name in library_imports(ast.parse(path.read_text(encoding="utf-8")))
        if name.startswith("lesson_lib.formulations.")
    }
    assert used - own == {"layer"}


def test_importing_the_library_loads_no_drawing_code():
    script = "from lesson_lib import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lesson_lib.formulations" in loaded
    assert not {"matplotlib", "ipywidgets"} & set(loaded)


def test_the_command_starts_without_numpy_or_numba():
    script = "import sys, lesson_lib.cli; print(*{'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_type_checkers_see_the_names_that_the_package_imports_late():
    declared = library_imports(ast.parse(Path(lesson_lib.__file__).read_text(encoding="utf-8")))
    late = [f"lesson_lib.{module}.{name}" for name, module in lesson_lib._MODULES.items()]
    assert sorted(declared) == sorted(late)


def test_importing_the_exercises_loads_no_lesson():
    script = "import sys, lesson_lib.exercises; print('lesson_lib.lessons' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_no_lesson_uses_the_catalogue_that_reads_it():
    readers = ("catalogue", "learner_calls", "guessing.prediction", "check", "predict")
    used = {
        name.removeprefix("lesson_lib.exercises.")
        for path in PACKAGE.glob("lessons/*.py")
        for name in library_imports(ast.parse(path.read_text(encoding="utf-8")))
    }
    assert "exercise.Function" in used
    assert [name for name in used if name.startswith(readers)] == []
