"""A pytest plugin for the tests that need a package which a learner does not install.

They skip without it, and get the mark `optional`, by which CI runs them with it.
Where the variable MAY_LACK is set, a skip is a failure, unless it is for a package named there.
"""

import ast
import os
import re
import sys
from functools import cache

import pytest

PACKAGES = "playwright|onnx|onnxruntime|torch|keras|jax|flax|tensorflow"
USE = re.compile(rf"importorskip\(|^ *(from|import) ({PACKAGES}|tests\.browser)\b", re.MULTILINE)


@cache
def statements_that_use_one(file):
    """The name of each top-level test that uses such a package, and "" for any other statement."""
    if file.suffix != ".py" or not file.exists():
        return set()
    source = file.read_text("utf-8")
    lines = source.splitlines()
    names = set()
    for statement in ast.parse(source).body:
        if USE.search("\n".join(lines[statement.lineno - 1 : statement.end_lineno])):
            name = getattr(statement, "name", "")
            names.add(name if name.startswith("test") else "")
    return names


def is_optional(node):
    """Whether a test uses such a package: itself, through its file, or through its conftest.py."""
    folder = node.path if node.path.is_dir() else node.path.parent
    users = statements_that_use_one(node.path) | statements_that_use_one(folder / "conftest.py")
    return "" in users or getattr(node, "originalname", None) in users


def pytest_itemcollected(item):
    if is_optional(item):
        item.add_marker("optional")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """A plain `import onnx` at the top of a file skips it, as `importorskip` would."""
    report = yield
    if report.failed:
        missing = re.search(rf"No module named '({PACKAGES})'", report.longreprtext)
        if missing:
            reason = f"could not import '{missing[1]}'"
            report.outcome, report.longrepr = "skipped", (str(collector.path), 1, reason)
            # pytest keeps the half-imported module, and the next file would get another error.
            file = f"{collector.nodeid}/conftest" if collector.path.is_dir() else collector.nodeid
            sys.modules.pop(file.removesuffix(".py").replace("/", "."), None)
    return _fail_if_forbidden(report, collector)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_forbidden((yield), item)


def _fail_if_forbidden(report, node):
    if report.skipped and "MAY_LACK" in os.environ and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        missing = re.search(r"could not import '(\w+)", reason)
        if not (missing and missing[1] in os.environ["MAY_LACK"].split()):
            report.outcome, report.longrepr = "failed", f"This test may not skip here. {reason}"
        elif not is_optional(node):
            advice = f"Use importorskip in {node.path.name} itself, or no step of CI will run it."
            report.outcome, report.longrepr = "failed", f"{reason}. {advice}"
    return report
