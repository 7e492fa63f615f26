"""Code under examination: what it gave on each input, and the means to run it on more."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple, Self

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.diagnosis.black_box import BlackBox
from lesson_lib.diagnosis.mistakes import Mistake
from lesson_lib.diagnosis.runs import Case, agree, pictures_hidden, run
from lesson_lib.diagnosis.trials import REFUSAL, Trial, on_stained_memory
from lesson_lib.diagnosis.watchdog import was_stopped

CHECK_SECONDS = 15  # for all the calls of one check
AXES = ("sample", "channel", "row", "column")


class Submission(NamedTuple):
    """An answer to an exercise, as the search for an edit needs it."""

    answer: object  # a function, a class or an object
    solution: Callable[..., object]
    call: Callable[..., object]  # takes an answer, and then a case's values
    answer_key: Sequence[tuple[Case, object]]


@dataclass
class Stopwatch:
    """The time that the code has used. Once it has run too long, it is not run again."""

    total: float = 0
    longest: float = 0
    stopped: bool = False

    def add(self, seconds: float) -> None:
        self.total += seconds
        self.longest = max(self.longest, seconds)
        if self.total - self.longest > CHECK_SECONDS:  # one stall of the computer is not counted
            self.stopped = True


@dataclass(frozen=True, kw_only=True)
class Examination:
    """`function` should do what `expected` does. All the callables take a case's values."""

    function: Callable[..., object]
    expected: Callable[..., object]
    call_seconds: float = 0  # the limit for one call; 0 for none

    # What the explainers can use. docs/exercises.md describes these six.
    pooling: Callable[..., PoolSpec] | None = None
    mistakes: Sequence[Mistake] = ()
    working: Callable[..., str] | None = None
    traits: Mapping[tuple[str, str], Callable[..., object]] = field(default_factory=dict)
    parts: Sequence[str] = ()
    axes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    submission: Submission | None = None  # only for an exercise
    box: BlackBox | None = None  # only for the forward pass in `check_pooling`

    trials: Sequence[Trial] = ()  # the plainest input is first
    chosen: Trial | None = None  # set by `showing`
    result_name: str = "result"  # these two are set by `about`
    whole: "Examination | None" = None
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    @property
    def stopped(self) -> bool:
        return self.stopwatch.stopped

    @cached_property
    def failures(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.passed]

    @property
    def shown(self) -> Trial:
        """The failure that an explanation must account for."""
        return self.chosen or self.failures[0]

    @cached_property
    def answered(self) -> list[Trial]:
        """The trials that gave a result, on inputs of the same type as the one shown.

        Integers can bring a second fault, so they are not mixed with floats.
        """
        alike = (trial for trial in self.trials if trial.has_integers == self.shown.has_integers)
        return [trial for trial in alike if not trial.outcome.error]

    @property
    def gradient_name(self) -> str | None:
        """The argument that a backward pass sends back. None for any other function."""
        if self.result_name.startswith("y"):
            return None
        return next((name for name in ("dy", "matrix") if name in self.shown.case), None)

    def axis_names(self, array: str, ndim: int) -> Sequence[str]:
        if array in self.axes:
            return self.axes[array]
        return ("cell",) if ndim == 1 else AXES[-ndim:]

    def lists(self, mistake: Mistake | None) -> bool:
        """Whether this is one of the exercise's own `mistakes`, recognised by its imitation."""
        imitations = [listed.imitate for listed in self.mistakes if listed.imitate]
        return mistake is not None and mistake.imitate in imitations

    def attempt(self, case: Case, expected: object) -> Trial:
        """Run the code once."""
        call = partial(on_stained_memory, self.function, expected)
        with pictures_hidden():
            outcome = run(call, case, self.call_seconds)
        self.stopwatch.add(outcome.seconds)
        if was_stopped(outcome.error):
            self.stopwatch.stopped = True
        return Trial(case, expected, outcome)

    def ask(self, case: Case) -> Array | None:
        """What the code gives on one more input, if that is numbers."""
        if self.stopped:
            return None
        return self.attempt(case, self.shown.expected).got

    def trial_of(self, case: Case) -> Trial:
        """The trial of this input. The code is run only if the input is a new one."""
        for trial in self.trials:
            if trial.case is case:
                return trial
        return self.attempt(case, self.expected(*case.values()))

    def show_pictures(self, trial: Trial) -> None:
        """Run a learner's answer on one input again, and this time let it show its pictures."""
        if self.submission and not self.stopped:
            run(self.function, trial.case, self.call_seconds)

    def behaves_like(self, imitate: Callable[..., object], share: float = 1) -> bool:
        """Whether `imitate` gives the code's result on the failure shown, and on the others.

        It must pass where the code passes, and match that `share` of the code's failures. Inputs
        on which it raises are left out, if they are fewer than half of the failures.
        """

        def matches(trial: Trial) -> bool | None:
            imitation = run(imitate, trial.case)
            return None if imitation.error else agree(imitation.value, trial.outcome.value)

        if self.shown.outcome.error or not matches(self.shown):
            return False
        if any(matches(trial) is False for trial in self.answered if trial.passed):
            return False
        found = [matches(trial) for trial in self.answered if not trial.passed]
        matched = found.count(True)
        compared = matched + found.count(False)
        return matched >= share * compared and matched > len(found) / 2

    def showing(self, failure: Trial) -> Self:
        return replace(self, chosen=failure)

    def about_the_wrong_result(self) -> Self:
        """Of several named results, such as y and dx, keep only the first that is wrong."""
        name = self.shown.wrong_result
        if name is None:
            return self
        part = self.about(name, itemgetter(name))
        return part.showing(part.trial_of(self.shown.case))

    def about(self, name: str, pick: Callable[[Any], object]) -> Self:
        """The same examination of one part of the result, which `pick` takes from the whole."""

        def picked(function: Callable[..., object]) -> Callable[..., object]:
            return lambda *values: pick(function(*values))

        trials = []
        for trial in self.trials:
            if trial.expected is not REFUSAL:
                value = run(partial(pick, trial.outcome.value), {}).value  # None if it has no part
                outcome = replace(trial.outcome, value=value)
                trials.append(Trial(trial.case, pick(trial.expected), outcome))
        return replace(
            self,
            function=picked(self.function),
            expected=picked(self.expected),
            mistakes=[
                replace(each, imitate=picked(each.imitate))
                for each in self.mistakes
                if each.imitate
            ],
            parts=(),
            trials=trials,
            chosen=None,
            result_name=name,
            whole=self,
        )
