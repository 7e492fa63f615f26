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

from lesson_lib.core.arrays import as_numbers
from lesson_lib.diagnosis.watchdog import Stopped, Watch, author

Case = dict[str, Any]  # the arguments of one call, by name and in order
TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*m")  # Numba puts them in its messages
MOST_ITEMS, MOST_PRINTED = 10_000, 2000


@dataclass
class Outcome:
    value: Any
    error: BaseException | None
    printed: str
    changed: Case  # the arguments that the code altered, as it left them
    borrowed: list[tuple[str, Any]]  # what it got from lesson_lib, by function, if it was watched
    seconds: float  # likewise


class Beginning(io.StringIO):
    """Keeps only the start of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: MOST_PRINTED - self.tell()])
        return len(text)


def run(function: Callable[..., Any], case: Case, seconds: float = 0) -> Outcome:
    """Call `function` on a copy of the case. Hold back its output, which would repeat each time.

    With a limit in `seconds`, the code is watched, and runs more slowly.
    """
    arguments, printed, watch = deepcopy(case), Beginning(), Watch(seconds)
    value = error = None

    def call() -> Any:
        return collected(function(*arguments.values()))

    quiet = warnings.catch_warnings(action="ignore")
    with redirect_stdout(printed), redirect_stderr(printed), quiet:
        try:
            value = copied(watch.call(call) if seconds else call())
        except (Exception, SystemExit, Stopped) as raised:
            error = raised
            traceback.clear_frames(raised.__traceback__)  # an endless loop may have filled a list
    changed = {name: now for name, now in arguments.items() if not unchanged(case[name], now)}
    return Outcome(value, error, printed.getvalue(), changed, watch.borrowed, watch.spent)


@contextmanager
def pictures_hidden() -> Iterator[None]:
    """Drop what code displays, and close the figures that it opens, without drawing them."""
    with ExitStack() as stack:
        if "IPython" in sys.modules:
            from IPython.utils.capture import capture_output

            stack.enter_context(capture_output(stdout=False, stderr=False))
        pyplot: Any = sys.modules.get("matplotlib.pyplot")
        before = pyplot.get_fignums() if pyplot else []
        if pyplot:
            stack.callback(setattr, pyplot, "show", pyplot.show)
            pyplot.show = lambda *_, **__: None
        yield
        if pyplot := sys.modules.get("matplotlib.pyplot"):  # the code may have imported it
            for figure in set(pyplot.get_fignums()) - set(before):
                pyplot.close(figure)


def collected(value: Any) -> Any:
    if not isinstance(value, Iterator | range):
        return value
    items = list(islice(value, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise Stopped(f"still yielding after {MOST_ITEMS:,} items")
    return items


def copied(value: Any) -> Any:
    """The value as it is now. The code may use the same list or array for its next result."""
    if type(value) in (list, tuple):
        return type(value)(map(copied, value))
    return value.copy() if isinstance(value, np.ndarray) else value


def unchanged(before: Any, after: Any) -> bool:
    return np.array_equal(before, after) if isinstance(before, np.ndarray) else before == after


def numbers(value: Any) -> np.ndarray | None:
    """The value as a new array of floats, or None if it is anything else."""
    try:
        return as_numbers(value, "the result").astype(float)
    except (TypeError, ValueError):
        with suppress(TypeError, ValueError, RuntimeError, OverflowError):
            items = np.asarray(value)
            if items.dtype == object and all(isinstance(n, Real | Decimal) for n in items.flat):
                return items.astype(float)  # exact numbers, such as fractions
        return None


def differences(expected: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Where two arrays of one shape differ by more than float32's rounding."""
    with np.errstate(all="ignore"):
        close = abs(actual - expected) < 1e-5 * (1 + abs(expected))  # `np.isclose` takes longer
    return ~(close | (actual == expected))


def agree(expected: Any, actual: Any) -> bool:
    """Compare results, whatever their types: lists or arrays, ints or floats, any letter case."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(agree(expected[k], actual.get(k)) for k in expected)
    if isinstance(expected, str):
        return isinstance(actual, str) and actual.strip().lower() == expected.lower()
    expected, actual = numbers(expected), numbers(actual)
    if expected is None or actual is None:
        return False
    if expected.ndim == 1 and actual.shape == (1, len(expected)):  # a signal as one row
        actual = actual[0]
    return expected.shape == actual.shape and not differences(expected, actual).any()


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
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, line, author(frame.f_code, frame.f_globals)) for frame, line in frames]
