"""A pytest plugin that marks tests by where they live, and starts the slow ones first."""

import os

import pytest

# A bare `pytest` leaves these out. It already runs each lesson, and drives each widget in Python.
EXTRA = (
    "tests/browser/test_course.py::test_lessons_run",
    "tests/browser/test_keyboard.py",
    "tests/browser/test_widgets.py",
    "tests/promises/test_released_programs.py",
    "tests/site/",
)
SLOW = (
    *EXTRA,
    "tests/browser/",
    "notebooks/",
    "tests/backends/",  # compiles every tuned kernel
    "tests/cli/test_export.py",
    "tests/cli/test_live.py",
    "tests/conventions/test_peers.py",
    "tests/conventions/test_writing.py",
    "tests/diagnosis/",
    "tests/widgets/test_sweeps.py",
    "tests/workspace/test_launch.py",
    "tests/workspace/test_refresh.py",
    "tests/workspace/test_saving.py",
)

# Each core already has a test process, and OpenBLAS's idle threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_configure(config):
    asked = config.option.markexpr
    if not asked and config.args_source == config.ArgsSource.TESTPATHS:
        asked = "not extra"
    if "long" not in asked:
        asked = f"({asked}) and not long" if asked else "not long"
    config.option.markexpr = asked


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(EXTRA):
            item.add_marker("extra")
        if item.nodeid.startswith(SLOW):
            item.add_marker("slow")
    # Or a long file may start last, while the other processes have nothing to do.
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW))
