"""The library in the site's own Python, whose integers have 32 bits, under Node.js."""

import json
import shutil
from zipfile import ZipFile

import pytest

from lesson_lib.files.safe_write import CommandError
from lesson_lib.site.lite import RUNTIME
from tests.formulations.record_pytorch import CASES
from tests.site.in_pyodide import run_script

RECORDED = """
import json, sys
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from lesson_lib import FORMULATIONS, PoolSpec, pool2d

cases = [json.loads(line) for line in open("cases.jsonl")]
for case in cases:
    spec = PoolSpec(**case["spec"])
    x, y, dy, dx = (np.array(case[key], float) for key in ("x", "y", "dy", "dx"))
    assert_allclose(pool2d(x, spec), y, atol=1e-7, err_msg=repr(spec), strict=True)
    for layer in (make(spec) for make in FORMULATIONS.values()):
        assert_allclose(layer.forward(x), y, atol=1e-7, err_msg=repr(layer), strict=True)
        assert_allclose(layer.backward(dy), dx, atol=1e-7, err_msg=repr(layer), strict=True)
        if "indices" in case:
            assert_array_equal(layer.indices, case["indices"], repr(layer))
print(sys.platform, len(cases))
"""


def test_every_formulation_matches_pytorch(site_folder, tmp_path):
    shutil.copyfile(CASES, tmp_path / "cases.jsonl")
    (tmp_path / "check.py").write_text(RECORDED)
    count = len(CASES.read_text().splitlines())
    assert run_script(site_folder, tmp_path / "check.py").split() == ["emscripten", str(count)]


def test_a_script_that_fails_is_a_failure(site_folder, tmp_path):
    (tmp_path / "check.py").write_text("raise SystemExit(3)")
    with pytest.raises(CommandError, match="exit code 3"):
        run_script(site_folder, tmp_path / "check.py")


def test_the_library_brings_only_numpy_and_nothing_of_this_computer(site_folder):
    runtime = site_folder / "lite" / RUNTIME
    packages = json.loads((runtime / "pyodide-lock.json").read_bytes())["packages"]
    assert (packages["pooling-lessons"]["depends"], packages["numpy"]["depends"]) == (["numpy"], [])
    with ZipFile(runtime / packages["pooling-lessons"]["file_name"]) as wheel:
        names = wheel.namelist()
    assert {"lesson_lib/spec.py", "lesson_lib/_bundled/assets/README.md"} <= set(names)
    assert [name for name in names if name.endswith((".nbi", ".nbc", ".ipynb"))] == []
