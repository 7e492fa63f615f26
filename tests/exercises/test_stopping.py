"""An answer that never ends is stopped, and no other is."""

import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import pytest

from lesson_lib.diagnosis import watchdog
from lesson_lib.diagnosis.runs import MOST_PRINTED, run
from lesson_lib.diagnosis.watchdog import CALL_SECONDS
from tests.exercises.learner import ANSWERS, check_source, shown_solution, with_slip
from tests.sweeps import thinned

pytestmark = pytest.mark.extra

NAME = "max_pool_2x2"
LOOP = f"def {NAME}(x):\n    print('started')\n    while True:\n        pass"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Time passes only when it is read: a millisecond each time."""
    ticks = count()
    clock = SimpleNamespace(monotonic=lambda: next(ticks) / 1000)
    clock.process_time = clock.monotonic
    monkeypatch.setattr(watchdog, "time", clock)
    return clock


def test_an_endless_loop_is_shown_with_its_input_its_line_and_what_it_printed():
    verdict = check_source(NAME, LOOP)
    assert verdict.mistake.startswith("It does not finish")
    assert all(words in repr(verdict) for words in ("failing input", f"in {NAME}", "started"))


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "return itertools.count()",
        "return range(10**15)",
        "while True: yield x",
        "return (n for n in itertools.count() if n < 0)",
        "return [n for n in itertools.count()]",
        "while True:\n  try:\n   x = np.abs(x)\n   x = x + 0\n  except: pass",
        "try:\n  while True: pass\n except: raise ValueError",
    ],
)
@pytest.mark.parametrize("name", thinned([NAME, "worst_signal"], 2))
def test_each_way_of_never_ending_is_stopped(name, body):
    verdict = check_source(name, f"import itertools\ndef {name}(x=0):\n {body}")
    assert verdict.mistake.startswith("It does not finish")


def test_an_endless_print_keeps_only_its_beginning():
    def chatter():
        while True:
            print("on and on" * 100)

    assert len(run(chatter, {}, CALL_SECONDS).printed) == MOST_PRINTED


def test_a_loop_that_fills_memory_is_stopped_early(monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_BYTES", 2**20)
    source = f"def {NAME}(x):\n    rows = []\n    while True:\n        rows.append(np.ones(10**4))"
    assert "over 1 MB" in repr(check_source(NAME, source))
    assert not tracemalloc.is_tracing()


def test_it_works_outside_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert "does not finish" in pool.submit(check_source, NAME, LOOP).result().mistake


def test_a_debuggers_trace_function_is_put_back():
    def debugger(*_):
        return None

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        check_source(NAME, LOOP)
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)


def test_a_long_compilation_or_a_stall_does_not_count(clock):
    readings = count()
    clock.monotonic = clock.process_time = lambda: 600.0 * (next(readings) > 4)
    assert check_source(NAME, shown_solution(NAME))


def test_code_that_gets_little_of_the_processor_is_given_longer(clock):
    def long_loop():
        for _ in range(2500):
            pass

    assert run(long_loop, {}, CALL_SECONDS).error
    clock.process_time = lambda: 0
    assert not run(long_loop, {}, CALL_SECONDS).error


def test_an_import_is_neither_timed_nor_interrupted(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("for step in range(20_000):\n    done = step")
    monkeypatch.syspath_prepend(tmp_path)
    source = with_slip(ANSWERS[NAME], "    return y", "    import slow_to_import\n    return y")
    assert check_source(NAME, source)
    assert sys.modules.pop("slow_to_import").done == 19_999


def test_a_loop_after_an_import_that_fails_is_still_stopped():
    source = f"def {NAME}(x):\n try: import not_there\n except ImportError: pass\n while True: pass"
    assert check_source(NAME, source).mistake.startswith("It does not finish")


def test_the_whole_check_has_a_limit():
    source = with_slip(ANSWERS[NAME], "    return y", "    for _ in range(999): pass\n    return y")
    mistake = check_source(NAME, source).mistake
    assert mistake.startswith("Too slow to check. A check stops after 15 seconds")
