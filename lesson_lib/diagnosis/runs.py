"""Run someone's code once, record all that it did, and compare its result."""

import io
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.watchdog import Stopped, Watch, author

Case = dict[str, Any]  # the arguments of one call, by name and in order
TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*m")  # Numba puts them in its messages
MOST_ITEMS = 10_000  # that an iterator may yield
MOST_PRINTED = 2000  # characters


@dataclass
class Outcome:
    """All that one call did."""

    value: object
    error: BaseException | None
    printed: str
    changed: Case  # the arguments that the code altered, as it left them
    borrowed: list[tuple[str, object]]  # what it got from each function of lesson_lib, if watched
    seconds: float  # how long its own lines took, if watched


class ShortOutput(io.StringIO):
    """Keeps only the start of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: MOST_PRINTED - self.tell()])
        return len(text)


def run(function: Callable[..., object], case: Case, seconds: float = 0) -> Outcome:
    """Call `function` on a copy of the case. Hold back its output, which would repeat each time.

    With a limit in `seconds`, the code is watched, and runs more slowly.
    """
    arguments = {name: copy_of_argument(value) for name, value in case.items()}
    printed = ShortOutput()
    watch = Watch(seconds) if seconds else None
    value = None
    error = None

    def call() -> object:
        return collected(function(*arguments.values()))

    quiet = warnings.catch_warnings(action="ignore")
    with redirect_stdout(printed), redirect_stderr(printed), quiet:
        try:
            value = copied(watch.call(call) if watch else call())
        except (Exception, SystemExit, Stopped) as raised:
            error = raised
            traceback.clear_frames(raised.__traceback__)  # an endless loop may have filled a list
    changed = {name: now for name, now in arguments.items() if not unchanged(case[name], now)}
    if watch is None:
        return Outcome(value, error, printed.getvalue(), changed, borrowed=[], seconds=0)
    return Outcome(value, error, printed.getvalue(), changed, watch.borrowed, watch.spent)


def copy_of_argument(value: object) -> object:
    """A spec cannot be changed, and to copy it takes longer than most calls."""
    return value if isinstance(value, PoolSpec) else deepcopy(value)


@contextmanager
def pictures_hidden() -> Iterator[None]:
    """Drop what code displays, and close the figures that it opens, without drawing them."""
    with ExitStack() as stack:
        if "IPython" in sys.modules:
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output(stdout=False, stderr=False))
        pyplot: Any = sys.modules.get("matplotlib.pyplot")
        open_before = []
        if pyplot:
            open_before = pyplot.get_fignums()
            stack.callback(setattr, pyplot, "show", pyplot.show)
            pyplot.show = lambda *_, **__: None
        yield
        if pyplot := sys.modules.get("matplotlib.pyplot"):  # the code may have imported it
            for figure in set(pyplot.get_fignums()) - set(open_before):
                pyplot.close(figure)


def collected(value: object) -> object:
    """An iterator's items as a list. Any other value stays as it is."""
    if not isinstance(value, Iterator | range):
        return value
    items = list(islice(value, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise Stopped(f"still yielding after {MOST_ITEMS:,} items")
    return items


def copied(value: object) -> object:
    """The value as it is now. The code may use the same list or array for its next result."""
    if type(value) is list:
        return [copied(item) for item in value]
    if type(value) is tuple:
        return tuple(copied(item) for item in value)
    return value.copy() if isinstance(value, np.ndarray) else value


def unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return np.array_equal(before, after)
    return before == after


def numbers(value: Any) -> Array | None:
    """The value as a new array of floats, or None if it is anything else."""
    try:
        return as_numbers(value, "the result").astype(float)
    except (TypeError, ValueError):
        with suppress(TypeError, ValueError, RuntimeError, OverflowError):
            items = np.asarray(value)
            if items.dtype == object and all(isinstance(n, Real | Decimal) for n in items.flat):
                return items.astype(float)  # exact numbers, such as fractions
        return None


def differences(expected: Array, actual: Array) -> Array:
    """Where two arrays of one shape differ by more than float32's rounding."""
    with np.errstate(all="ignore"):
        close = abs(actual - expected) < 1e-5 * (1 + abs(expected))  # `np.isclose` takes longer
    return ~(close | (actual == expected))


def agree(expected: object, actual: object) -> bool:
    """Compare results, whatever their types: lists or arrays, ints or floats, any letter case."""
    if isinstance(expected, dict):
        if not isinstance(actual, dict):
            return False
        return all(agree(result, actual.get(name)) for name, result in expected.items())
    if isinstance(expected, str):
        return isinstance(actual, str) and actual.strip().lower() == expected.lower()
    wanted = numbers(expected)
    got = numbers(actual)
    if wanted is None or got is None:
        return False
    if wanted.ndim == 1 and got.shape == (1, len(wanted)):  # a signal as one row
        got = got[0]
    return wanted.shape == got.shape and not differences(wanted, got).any()


def describe_error(error: BaseException) -> str:
    """The error's message, after the last line of the user's own code that it passed through."""
    message = TERMINAL_COLOURS.sub("", f"{type(error).__name__}: {error}").strip()
    own = [
        (frame, line) for frame, line, written_by in passed_through(error) if written_by == "user"
    ]
    if not own:
        return message
    place = traceback.StackSummary.extract(iter(own[-1:]))[0]
    return f"Line {place.lineno}, in {place.name}:\n    {place.line}\n{message}"


def passed_through(error: BaseException) -> list[tuple[FrameType, int, str]]:
    """Each frame of the error's traceback, with its line number and its author."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, line, author(frame.f_code, frame.f_globals)) for frame, line in frames]
