"""Watch Python code line by line, to stop a loop that never ends.

A trace function needs no signal, thread or process, so this works on Windows and in a browser.
It cannot interrupt compiled code, or a single call into C such as `sum(itertools.count())`.
"""

import dis
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import TraceFunction

CALL_SECONDS = 3.0  # of the processor's time. Code that waits, or shares it, gets three times that
MEASURED_FROM = 0.3  # seconds; measuring memory is slow, and most calls are over by then
MOST_BYTES = 100 * 2**20
MOST_BORROWED = 20


class Stopped(BaseException):
    """Raised inside code that will not finish. `except Exception` does not catch it."""

    when_dropped: Callable[[], None] | None = None

    def __del__(self) -> None:
        if self.when_dropped:
            self.when_dropped()


def was_stopped(error: BaseException | None) -> bool:
    """The code may have caught the stop, and raised something else."""
    return error is not None and (isinstance(error, Stopped) or was_stopped(error.__context__))


def author(code: CodeType, names: dict[str, object]) -> str:
    """Whose code this is: "lesson_lib", "numba", another "library", or the "user"."""
    package = str(names.get("__name__")).partition(".")[0]
    if package in ("lesson_lib", "numba"):
        return package
    generated = package.startswith("namedtuple_")
    installed = "-packages" in code.co_filename or package in sys.stdlib_module_names
    return "library" if generated or installed else "user"


def caller(frame: FrameType) -> str:
    """The author of the nearest caller that is not some other library."""
    above = frame.f_back
    while above and author(above.f_code, above.f_globals) == "library":
        above = above.f_back
    return author(above.f_code, above.f_globals) if above else "library"


@lru_cache(maxsize=64)
def spins_in_place(code: CodeType) -> bool:
    """`while True: pass` is one jump to itself, which never begins a line."""
    return any(op.opcode in dis.hasjrel and op.argval == op.offset for op in dis.Bytecode(code))


class Watch:
    """Times the user's lines in one call, and notes what lesson_lib returns to them.

    The clock stands still during an import or a compilation: either breaks if it is interrupted.
    """

    def __init__(self, seconds: float) -> None:
        self.borrowed: list[tuple[str, object]] = []
        self.spent = 0.0
        self._seconds = seconds
        self._longest_line = 0.0
        self._last_line = time.monotonic()
        self._processor_at_start = time.process_time()
        self._running = False
        self._measuring = False  # whether this watch has started tracemalloc
        self._paused = False

    def call(self, function: Callable[[], object]) -> object:
        previous = sys.gettrace()  # a debugger's, or coverage's
        self._running = True
        sys.settrace(self._on_call)
        try:
            return function()
        finally:
            self._running = False
            sys.settrace(previous)
            self._stop_measuring()

    def _on_call(self, frame: FrameType, event: str, value: object) -> "TraceFunction | None":
        """Python calls this as any function starts. It returns what is to watch that function."""
        if self._paused:
            return None
        written_by = author(frame.f_code, frame.f_globals)
        if written_by == "numba" or frame.f_code.co_name == "_find_and_load":
            return self._pause()
        if written_by == "user":
            frame.f_trace_opcodes = spins_in_place(frame.f_code)
            return self._on_line
        if written_by == "lesson_lib" and caller(frame) == "user":
            frame.f_trace_lines = False
            return self._on_return
        return None

    def _pause(self) -> "TraceFunction":
        self._paused = True
        began = time.monotonic()
        processor = time.process_time()
        self._stop_measuring()

        def until_return(frame: FrameType, event: str, value: object) -> "TraceFunction":
            if event == "return":  # also when it raises
                self._paused = False
                self._last_line += time.monotonic() - began
                self._processor_at_start += time.process_time() - processor
            return until_return

        return until_return

    def _on_return(self, frame: FrameType, event: str, value: object) -> "TraceFunction":
        if event == "return" and value is not None and len(self.borrowed) < MOST_BORROWED:
            self.borrowed.append((frame.f_code.co_name, value))
        return self._on_return

    def _on_line(self, frame: FrameType, event: str, value: object) -> "TraceFunction":
        now = time.monotonic()
        line_seconds = now - self._last_line
        self._last_line = now
        self._longest_line = max(self._longest_line, line_seconds)
        self.spent += line_seconds
        spent = self.spent - self._longest_line  # the computer may have been asleep
        if self._running and event in ("line", "opcode"):
            if spent > self._seconds and self._out_of_time(spent):
                raise self._stop(frame, "still running after a few seconds")
            if spent > MEASURED_FROM and self._out_of_memory():
                raise self._stop(frame, f"still running, with over {MOST_BYTES // 2**20} MB in use")
        return self._on_line

    def _out_of_time(self, spent: float) -> bool:
        computing = time.process_time() - self._processor_at_start
        return computing > self._seconds or spent > 3 * self._seconds

    def _out_of_memory(self) -> bool:
        if not tracemalloc.is_tracing():
            tracemalloc.start()
            self._measuring = True
        return self._measuring and tracemalloc.get_traced_memory()[0] > MOST_BYTES

    def _stop_measuring(self) -> None:
        if self._measuring:
            tracemalloc.stop()
        self._measuring = False

    def _stop(self, frame: FrameType, reason: str) -> Stopped:
        """Raising ends the tracing, so resume it if a bare `except:` drops the exception."""

        def resume() -> None:
            if self._running:
                frame.f_trace = self._on_line
                sys.settrace(self._on_call)

        stopped = Stopped(reason)
        stopped.when_dropped = resume
        return stopped
