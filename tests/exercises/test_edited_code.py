"""The search runs edited copies of an answer. They touch nothing else, and do little work."""

import time
import tracemalloc
from itertools import count

import numpy as np
import pytest

from lesson_lib.diagnosis.repairs import search
from lesson_lib.diagnosis.repairs.answer_copy import AnswerCopy, NotEditable
from lesson_lib.diagnosis.runs import run
from lesson_lib.diagnosis.watchdog import Stopped
from lesson_lib.exercises import check
from tests.exercises.learner import ANSWERS, check_source, run_cell, with_slip

NAME = "max_pool_2x2"
MEAN = with_slip(ANSWERS[NAME], ".max()", ".mean()")


def with_line(line, source=MEAN):
    return with_slip(source, "    return y", f"    {line}\n    return y")


def test_a_file_that_the_answer_only_names_is_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.txt").write_text("my data")
    source = with_line('source, target = "photo.txt", "pooled.txt"; np.savetxt(target, y)')
    assert check_source(NAME, source).mistake.startswith("Another reduction")
    assert (tmp_path / "photo.txt").read_text() == "my data"


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("", "open('log.txt', 'a')"),
        ("", "y.tofile('y.bin')"),
        ("", "save = np.save"),
        ("from numpy import save", "save('y', y)"),
        ("", "from numpy import save"),
        ("", "import os"),
        ("import os", "os.remove"),
        ("", "np.pi = 3"),
        ("", "y.__class__"),
        ("", "getattr(y, 'tofile')"),
        ("", "np.random.rand()"),
        ("", "np.lib.stride_tricks.as_strided(y)"),
        ("", "global calls"),
        ("class Counter: calls = 0", "Counter.calls += 1"),
        ("def log(y): open('log.txt')", "log(y)"),
        ("import io; log = io.StringIO()", "print(y, file=log)"),
        ("images = np.ones((100, 28, 28))", "images.shape"),
        ("rows = [[0] * 100] * 100", "len(rows)"),
        ("tools = [open]", "tools[0]"),
    ],
)
def test_code_that_can_reach_anything_else_is_never_edited(before, line):
    with pytest.raises(NotEditable):
        AnswerCopy(run_cell(before + "\n" + with_line(line))[NAME])


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("import math; SIZE = 2", "print(math.ceil(SIZE))"),
        ("from numpy.lib.stride_tricks import sliding_window_view", "sliding_window_view(x, 1, 0)"),
        ("def zeros(): return [0]", "zeros().append(1)"),
        ("", "from itertools import product"),
    ],
)
def test_code_that_uses_only_pure_functions_is_edited(before, line):
    assert "Look at line" in check_source(NAME, before + "\n" + with_line(line)).mistake


@pytest.mark.parametrize(
    "body",
    [
        "np.zeros((big, big))",
        "np.ones(shape=(70, 70, 70, 70))",
        "np.zeros_like(x, shape=(big, big))",
        "np.pad(x, big)",
        "np.tile(x, (big, big))",
        "x.repeat(big * big)",
        "np.arange(big * big)",
        "np.eye(big)",
        "np.bincount([big * big])",
        "list(range(big * big))",
        "list(np.ndindex(big, big))",
        "[0] * big * big",
        "[[0] * 999] * 999",
        "big ** (big * big)",
        "1 << big * big",
        "PoolSpec('max', 2, 1, big)",
        "while True: big *= big",
        "while True: rows += rows",
        "while True: rows = rows + rows",
        "while True: rows.append(np.ones(4000))",
        "while True: x = x[..., None] + np.ones(2)",
        "while True:\n  try:\n   while True: pass\n  except: pass",
        "import itertools; sum(itertools.count())",
    ],
)
def test_edited_code_is_stopped_before_it_is_large_or_slow(body):
    copy = AnswerCopy(run_cell(f"def f(x, rows, big):\n {body}")["f"])
    edited = copy.built(copy.source)
    tracemalloc.start()
    error = run(edited, {"x": np.ones((2, 2)), "rows": [1], "big": 9999}).error
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert isinstance(error, Stopped) and peak < 10 * 2**20


def test_a_large_fill_value_is_not_taken_for_a_size():
    source = with_slip(ANSWERS["darknet_maxpool"], "-np.inf", "-999999999", ".max()", ".mean()")
    assert "The wrong function. Look at line 5" in check_source("darknet_maxpool", source).mistake


def test_a_slow_computer_gives_the_same_verdict(monkeypatch):
    forgotten_stride = with_slip(ANSWERS[NAME], "2 * i", "i", "2 * j", "j")
    usual = check_source(NAME, forgotten_stride).mistake
    ticks = count()
    monkeypatch.setattr(time, "process_time", lambda: next(ticks))
    assert check_source(NAME, forgotten_stride).mistake == usual and "line 6" in usual


@pytest.mark.parametrize("budget", ["MOST_EDITS", "MOST_STEPS"])
def test_the_search_ends_when_its_budget_is_used(budget, monkeypatch):
    monkeypatch.setattr(search, budget, 5)
    assert check_source(NAME, MEAN).mistake.startswith("Another reduction")


def test_the_search_does_not_call_the_answer_itself():
    calls = []
    answer = run_cell(with_line("calls.append(1)"), calls=calls)[NAME]
    assert "Look at line" in check(NAME, answer).mistake and len(calls) < 100
