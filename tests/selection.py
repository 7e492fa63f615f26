"""A pytest plugin that says which tests each command runs, and starts the slow ones first.

A bare `pytest` leaves out the tests marked `extra`. Every command leaves out those marked `long`,
unless it has `--with-long`, or names that mark after `-m`.
"""

import os

import pytest

# These are `extra` as a whole. A bare `pytest` already runs each lesson and drives each widget.
EXTRA = (
    "tests/browser/",
    "tests/claims/",
    "tests/cli/test_export.py",
    "tests/cli/test_live.py",
    "tests/experiments/test_lessons_that_go_without.py",
    "tests/promises/test_released_programs.py",
    "tests/site/",
    "tests/test_plain_python.py",
)
SLOW = (
    *EXTRA,
    "notebooks/",
    "tests/backends/",  # compiles every tuned kernel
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


def pytest_addoption(parser):
    parser.addoption("--with-long", action="store_true", help="also run the tests marked long")


def pytest_configure(config):
    asked = config.option.markexpr
    conditions = [f"({asked})"] if asked else []
    if not asked and config.args_source == config.ArgsSource.TESTPATHS:
        conditions.append("not extra")
    if "long" not in asked and not config.option.with_long:
        conditions.append("not long")
    config.option.markexpr = " and ".join(conditions)


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(EXTRA):
            item.add_marker("extra")
        if item.nodeid.startswith(SLOW) or item.get_closest_marker("extra"):
            item.add_marker("slow")
    # Or a long file may start last, while the other processes have nothing to do.
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW))
