"""Call a student's function once, and refuse it if it is empty, endless or not their own work."""

import sys
from collections.abc import Callable
from functools import partial
from types import CodeType, FrameType
from typing import Any

from lesson_lib.diagnosis.cards import FAILED, WAITING, Code, Verdict
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.runs import Outcome, describe_error, run
from lesson_lib.diagnosis.watchdog import CALL_SECONDS, was_stopped

Answer = Callable[..., Any]  # a student's function may return anything
LIBRARIES_THAT_POOL = {"lesson_lib", "torch", "tensorflow", "keras", "jax", "scipy", "skimage"}
OUR_OWN_WATCHING = {"lesson_lib.diagnosis.runs", "lesson_lib.diagnosis.watchdog"}


class NotPassed(AssertionError):
    """An error is what makes nbgrader give a test cell no points."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(repr(verdict))
        self.verdict = verdict
        self._is_shown = False

    def _render_traceback_(self) -> list[str]:
        """IPython calls this, even twice. It shows the card, and no lines of the checker."""
        from IPython.display import display

        if not self._is_shown:
            display(self.verdict)
        self._is_shown = True
        return ["This part has not passed yet. The reason is above."]


def fault(answer: Answer, title: str, advice: str, *details: Code) -> NotPassed:
    return NotPassed(Verdict(FAILED, name_of(answer), list(details), Mistake(title, advice)))


def name_of(answer: Answer) -> str:
    """With brackets, or `progress` would take the card for that of a lesson's exercise."""
    return getattr(answer, "__name__", "your_function") + "()"


class Calls:
    """A function that notes what it calls, directly or through other functions."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.modules: set[str] = set()
        self.functions: set[CodeType] = set()

    def __call__(self, *arguments: object) -> object:
        previous = sys.getprofile()
        sys.setprofile(self._note)
        try:
            return self.answer(*arguments)
        finally:
            sys.setprofile(previous)

    def _note(self, frame: FrameType, event: str, called: object) -> None:
        if event == "call":
            self.modules.add(str(frame.f_globals.get("__name__")))
            self.functions.add(frame.f_code)
        elif event == "c_call":  # compiled code, such as torch.max_pool2d
            self.modules.add(str(getattr(called, "__module__", "")))

    @property
    def forbidden_libraries(self) -> list[str]:
        packages = {module.partition(".")[0] for module in self.modules - OUR_OWN_WATCHING}
        return sorted(packages & LIBRARIES_THAT_POOL)


def attempt(answer: Answer, *arguments: object) -> tuple[Outcome, Calls]:
    """Make one watched call. An ordinary exception is not raised, but is in the outcome."""
    calls = Calls(answer)
    outcome = run(partial(calls, *arguments), {}, CALL_SECONDS)
    if isinstance(outcome.error, NotImplementedError):
        advice = "Put your code in place of `raise NotImplementedError`. Run that cell, then this."
        raise NotPassed(Verdict(WAITING, name_of(answer), [advice]))
    if libraries := calls.forbidden_libraries:
        advice = f"Your code calls `{libraries[0]}`. Write it with only Python and NumPy."
        raise fault(answer, "Not your own code", advice)
    if outcome.error and was_stopped(outcome.error):
        advice = "Your code was stopped on a small input. Look for a loop that never ends."
        raise fault(answer, "It does not finish", advice, Code(describe_error(outcome.error)))
    return outcome, calls


def result_of(answer: Answer, outcome: Outcome) -> Any:
    if outcome.error:
        error = Code.clipped(describe_error(outcome.error))
        raise fault(answer, "An exception", "Your code stopped with this error.", error)
    if outcome.value is None:
        raise fault(answer, "Nothing returned", "Your function must end with `return`.")
    return outcome.value


def pair_from(answer: Answer, result: object) -> tuple[Any, Any]:
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise fault(answer, "Two results are needed", "End with `return out, cache`.")
    return result[0], result[1]


def run_answer(answer: Answer, *arguments: object) -> Any:
    """Return `answer(*arguments)`, if that finishes and calls no library that can pool.

    >>> run_answer(max, 2, 8)
    8
    """
    outcome, _ = attempt(answer, *arguments)
    return result_of(answer, outcome)
