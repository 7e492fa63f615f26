"""The search for an edit, as in Singh, Gulwani and Solar-Lezama (PLDI 2013)."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lesson_lib.diagnosis.repairs.answer_copy import Answer, AnswerCopy
from lesson_lib.diagnosis.repairs.program import Edit, Program
from lesson_lib.diagnosis.repairs.slips import CodeSlip, edits_for, together
from lesson_lib.diagnosis.watchdog import Stopped

# The budget of one round, in which each slip is tried in turn. A search has at most six rounds.
MOST_EDITS = 2500
MOST_SECOND_EDITS = 800
MOST_STEPS = 400_000  # as meter.py counts them
MOST_FIRST_EDITS = 40  # that are ranked, for a second edit to follow
# To rank them quickly, each is tried on only some of the tests.
PASSED_TESTS_STEP = 9
MOST_FAILED_TESTS = 12
Test = Callable[[Answer], bool]  # whether a rebuilt answer passes on one input


class AppliedEdit(NamedTuple):
    """An edit that has been made."""

    slip: CodeSlip
    edit: Edit
    before: Program
    after: str


class Round(NamedTuple):
    complete: AppliedEdit | None  # with which every test passes
    partial: list[AppliedEdit]  # each corrects the round's failure, but not all others


class Search:
    """An edit must pass the tests that the answer `failed` and `passed`, and `is_natural`."""

    def __init__(
        self,
        copy: AnswerCopy,
        slips: Sequence[CodeSlip],
        failed: Sequence[Test],
        passed: Sequence[Test] = (),
        is_natural: Test = lambda _: True,
    ) -> None:
        self._copy = copy
        self._slips = slips
        self._failed = list(failed)
        self._passed = list(passed)
        self._is_natural = is_natural
        self._program = Program(copy.source)

    def changes(self, failure: Test, slips: Sequence[CodeSlip]) -> list[AppliedEdit]:
        """One edit or two with which every test passes. The first alone corrects `failure`."""
        if self._first_failure(self._copy.source, [failure]) is None:
            return []  # the source is not that of the code which failed
        first_round = self._round(self._program, failure, slips, MOST_EDITS)
        if first_round.complete:
            return [first_round.complete]
        for first in self._most_promising(first_round.partial):
            remaining = self._first_failure(first.after, self._failed + self._passed)
            if remaining is None:
                continue
            # Two guesses together can pass by chance.
            others = [slip for slip in self._slips if not (slip.guess and first.slip.guess)]
            edited = Program(tidied(first.after))
            second = self._round(edited, remaining, others, MOST_SECOND_EDITS).complete
            if second:
                return [first, second]
        return []

    def _round(
        self, program: Program, failure: Test, slips: Sequence[CodeSlip], most_edits: int
    ) -> Round:
        """Try each edit of each slip, until one passes every test or the budget is used."""
        tests = [failure, *self._failed, *self._passed, self._is_natural]
        last_step = self._copy.meter.steps + MOST_STEPS
        tried: set[str] = set()
        partial: list[AppliedEdit] = []
        for slip in slips:
            for edit in edits_for(slip, program):
                source = program.edited(edit)
                if source in tried:
                    continue
                if len(tried) >= most_edits or self._copy.meter.steps > last_step:
                    return Round(None, partial)
                tried.add(source)
                failed = self._first_failure(source, tests)
                if failed is None:
                    edit = self._trimmed(edit, program, tests)
                    return Round(AppliedEdit(slip, edit, program, program.edited(edit)), partial)
                if failed not in (failure, self._is_natural):
                    partial.append(AppliedEdit(slip, edit, program, source))
                    tests.remove(failed)
                    tests.insert(1, failed)  # it is likely to catch the next edit too
        return Round(None, partial)

    def _most_promising(self, partial: list[AppliedEdit]) -> list[AppliedEdit]:
        """The two edits that correct the most failures, of those that break no test tried."""
        candidates = [change for change in partial if not change.slip.alone][:MOST_FIRST_EDITS]
        guards = [*self._passed[::PASSED_TESTS_STEP], self._is_natural]
        harmless = [each for each in candidates if not self._first_failure(each.after, guards)]
        step = len(self._failed) // MOST_FAILED_TESTS + 1
        sample = self._failed[::step]

        def failures_corrected(change: AppliedEdit) -> int:
            answer = self._copy.built(change.after)
            return sum(1 for test in sample if test(answer))

        return sorted(harmless, key=failures_corrected, reverse=True)[:2]

    def _trimmed(self, edit: Edit, program: Program, tests: list[Test]) -> Edit:
        """Of edits that were made together, leave out those that change nothing."""
        for twin in edit.twins:
            fewer = together([other for other in edit.twins if other is not twin])
            if self._first_failure(program.edited(fewer), tests) is None:
                return self._trimmed(fewer, program, tests)
        return edit

    def _first_failure(self, source: str, tests: list[Test]) -> Test | None:
        try:
            answer = self._copy.built(source)
        except (Exception, Stopped):  # an edit need not even be Python
            return tests[0]
        return next((test for test in tests if not test(answer)), None)


def tidied(source: str) -> str:
    """Source without the extra brackets that an edit adds."""
    return ast.unparse(ast.parse(source)) + "\n"
