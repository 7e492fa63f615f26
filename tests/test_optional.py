"""No test can skip in every step of CI without being noticed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SETTINGS = {"MAY_LACK", "PYTEST_ADDOPTS"}
FILES = {
    "flax.py": "raise ModuleNotFoundError(\"No module named 'flax'\")",
    "helper.py": "import flax",
    "test_at_the_top.py": "import flax",
    "test_inside.py": "import pytest\ndef test(): pytest.importorskip('absent')\n"
    "def test_beside_it(): pass",
    "test_through_a_helper.py": "import helper",
    "test_for_another_reason.py": "import pytest\ndef test(): pytest.skip('not today')",
    "test_plain.py": "def test(): pass",
}


@pytest.mark.parametrize(
    ("variables", "marks", "summary"),
    [
        ({}, "", "2 passed, 4 skipped"),
        ({"MAY_LACK": "flax absent"}, "", "1 failed, 2 passed, 2 skipped, 1 error"),
        ({"MAY_LACK": ""}, "optional", "1 failed, 3 deselected, 2 errors"),
    ],
)
def test_which_skips_fail(tmp_path, variables, marks, summary):
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)
    (tmp_path / "pytest.ini").write_text("[pytest]\nmarkers = optional")
    inherited = {name: os.environ[name] for name in os.environ.keys() - SETTINGS}
    ours = {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    flags = ["-q", "-p", "tests.optional", "--continue-on-collection-errors", "-m", marks]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *flags],
        cwd=tmp_path,
        env=inherited | ours | variables,
        capture_output=True,
        text=True,
    )
    assert done.stdout.splitlines()[-1].startswith(f"{summary} in "), done.stdout + done.stderr
