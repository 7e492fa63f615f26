"""The search for an edit, as in Singh, Gulwani and Solar-Lezama (PLDI 2013)."""

import ast
import re
import time
import tomllib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from lesson_lib.diagnosis.runs import pictures_hidden
from lesson_lib.exercises.repairs import rules
from lesson_lib.exercises.repairs.answer_copy import AnswerCopy
from lesson_lib.exercises.repairs.patterns import edits_by
from lesson_lib.exercises.repairs.program import Edit, Program

SEARCH_SECONDS = 2.0  # of the processor's time. Code that waits gets five times that
LONG_CHAIN = re.compile(r"^.{20,}[)\]](?=\.\w+(\([^.]*\))?$)")  # all before the last method
Test = Callable[[Any], bool]  # whether a rebuilt answer passes on one input


@dataclass(frozen=True)
class Slip:
    name: str
    says: str
    edits: Sequence[str] = ()
    rule: str = ""
    general: bool = False
    guess: bool = False
    alone: bool = False
    of_python: bool = False


TABLE = tomllib.loads(Path(__file__).with_name("slips.toml").read_text(encoding="utf-8"))
SLIPS = [Slip(name, **fields) for name, fields in TABLE.items()]


class Step(NamedTuple):
    slip: Slip
    edit: Edit
    program: Program  # before the edit
    source: str  # after it

    @property
    def says(self) -> str:
        words = {key: quoted(node) for key, node in self.edit.words.items() if key != "REST"}
        parent = self.program.parent.get(self.edit.words.get("IT"))
        is_part = isinstance(parent, ast.BinOp | ast.Subscript | ast.Call | ast.Compare | ast.Slice)
        words["where"] = f" in `{quoted(parent)}`" if is_part and len(quoted(parent)) < 40 else ""
        words["IT"] = LONG_CHAIN.sub("", words.get("IT", ""))
        return self.slip.says.format(bracketed=bracketed(self.edit.node), **words)


class Repair(NamedTuple):
    slip: Slip
    place: str  # the line, by number and as it was typed
    advice: str
    changes: str  # as a diff


def find_repair(
    answer: Any,
    failed: list[Test],
    passed: list[Test],
    is_natural: Test = lambda _: True,
    slips: Sequence[Slip] = SLIPS,
) -> Repair | None:
    """The likeliest edit with which every test passes. Failing that, two edits."""
    try:
        with warnings.catch_warnings(action="ignore"), pictures_hidden():
            return Search(AnswerCopy(answer), failed, passed, is_natural, slips).repair()
    except (LookupError, SyntaxError, ValueError, TimeoutError):
        return None


@dataclass
class Search:
    copy: AnswerCopy
    failed: list[Test]  # the one that the verdict shows is first
    passed: list[Test]
    is_natural: Test
    slips: Sequence[Slip]

    def __post_init__(self) -> None:
        self._began, self._began_computing = time.monotonic(), time.process_time()
        self.program = Program(self.copy.source)

    def repair(self) -> Repair | None:
        if not self.first_failure(self.copy.source, self.failed[:1]):
            return None  # the source is not that of the code which failed
        partial: list[Step] = []
        if step := self.mend(self.program, self.failed[0], partial):
            return self.described(step)
        sample = self.failed[:: len(self.failed) // 12 + 1]
        guards = [*self.passed[::9], self.is_natural]
        firsts = [step for step in partial if not step.slip.alone]
        harmless = (step for step in firsts[:40] if not self.first_failure(step.source, guards))
        for first in sorted(harmless, key=lambda step: -self.score(step.source, sample))[:2]:
            left = self.first_failure(first.source, self.failed + self.passed)
            second = left and self.mend(Program(tidied(first.source)), left, [])
            if second and not (first.slip.guess and second.slip.guess):
                return self.described(first, second)
        return None

    def mend(self, program: Program, shown: Test, partial: list[Step]) -> Step | None:
        """Steps that mend the failure `shown`, but not all, are added to `partial`."""
        tests, tried = [shown, *self.failed, *self.passed, self.is_natural], set()
        for slip in self.slips:
            for edit in with_twins(edits_for(slip, program), program):
                if slip.general and len({twin.node.lineno for twin in edit.twins}) > 2:
                    continue  # so many changes can pass by renaming the rows to columns
                if (source := program.edited(edit)) in tried:
                    continue
                tried.add(source)
                if not (failure := self.first_failure(source, tests)):
                    edit = self.trimmed(edit, program, tests)
                    return Step(slip, edit, program, program.edited(edit))
                if failure not in (shown, self.is_natural):
                    partial.append(Step(slip, edit, program, source))
                    tests.remove(failure)
                    tests.insert(1, failure)  # it is likely to catch the next edit too
        return None

    def trimmed(self, edit: Edit, program: Program, tests: list[Test]) -> Edit:
        """Of edits that were made together, leave out those that change nothing."""
        for twin in edit.twins:
            fewer = together([other for other in edit.twins if other is not twin])
            if not self.first_failure(program.edited(fewer), tests):
                return self.trimmed(fewer, program, tests)
        return edit

    def first_failure(self, source: str, tests: list[Test]) -> Test | None:
        try:
            answer = self.copy.built(source)
        except Exception:  # an edit need not even be Python
            return next(iter(tests), None)
        for test in tests:
            computed = time.process_time() - self._began_computing
            if computed > SEARCH_SECONDS or time.monotonic() - self._began > 5 * SEARCH_SECONDS:
                raise TimeoutError
            if not test(answer):
                return test
        return None

    def score(self, source: str, tests: list[Test]) -> int:
        return sum(not self.first_failure(source, [test]) for test in tests)

    def described(self, step: Step, second: Step | None = None) -> Repair:
        nodes = (edit.node for edit in step.edit.twins or [step.edit])
        places = dict(self.copy.line_as_typed(self.program.tree, node) for node in nodes)
        (number, line), *others = places.items()
        advice = [step.says, *(f"Line {number} has the same mistake." for number, _ in others)]
        if step.edit.twins and not others:
            advice += ["The line has this mistake more than once."]
        if second:
            text = second.program.source.splitlines()[second.edit.node.lineno - 1].decode()
            is_untouched = text in self.copy.source.splitlines()
            where = f"“`{as_code(text.strip())}`”" if is_untouched else "the same line"
            again = "It happens again" if second.slip is step.slip else "There is a second mistake,"
            advice += [f"{again} in {where}. {second.says * is_untouched}".strip()]
        old, new = self.copy.source.splitlines(), tidied((second or step).source).splitlines()
        changes = [text for text in unified_diff(old, new, n=1) if not text.endswith("\n")]
        return Repair(
            step.slip, f"line {number}, “`{as_code(line)}`”", " ".join(advice), "\n".join(changes)
        )


def edits_for(slip: Slip, program: Program) -> Iterator[Edit]:
    yield from getattr(rules, slip.rule)(program) if slip.rule else ()
    for notation in slip.edits:
        yield from edits_by(notation, program)


def with_twins(edits: Iterable[Edit], program: Program) -> Iterator[Edit]:
    """Each edit alone. Then those of a kind together, where the code looks alike."""
    groups: dict[Any, list[Edit]] = {}
    originals = []  # of two equal slices, the later is the one that was copied and not changed
    for edit in edits:
        if is_repeated_later(edit.node, program):
            originals.append(edit)
        else:
            yield edit
        text, parent = program.text(edit.node), program.parent[edit.node]
        around = program.text(parent) if isinstance(parent, ast.expr) else ""
        outline = re.sub(r"\w+", "", around), list(ast.iter_child_nodes(parent)).index(edit.node)
        likenesses = (
            (text, edit.node.lineno),
            (text, outline),
            outline,
            text,
            re.sub(r"\w+", "", text),
            "all",
        )
        for likeness in enumerate(likenesses):
            groups.setdefault((edit.kind, likeness), []).append(edit)
    yield from originals
    yield from (together(twins) for twins in groups.values() if twins[0].kind and twins[1:])


def is_repeated_later(node: Any, program: Program) -> bool:
    while node and not isinstance(node, ast.Subscript):
        node = program.parent.get(node)
    return bool(node) and any(
        isinstance(other, ast.Subscript)
        and (other.lineno, other.col_offset) > (node.lineno, node.col_offset)
        and program.text(other) == program.text(node)
        for other in program.parent
    )


def together(twins: list[Edit]) -> Edit:
    splices = [splice for twin in twins for splice in twin.splices]
    return twins[0]._replace(splices=splices, twins=twins if twins[1:] else ())


def tidied(source: str) -> str:
    return ast.unparse(ast.parse(source)) + "\n"


def as_code(text: str) -> str:
    return text.replace("`", "'")


def quoted(node: Any) -> str:
    """Of a loop or an `if`, only the first line."""
    return as_code(ast.unparse(node).splitlines()[0].removesuffix(":"))


def bracketed(node: Any) -> str:
    """Arithmetic, with brackets round the part that Python does first."""
    if not isinstance(node, ast.BinOp):
        return ""
    sides = (node.left, node.right)
    left, right = (ast.Name(f"({quoted(s)})") if isinstance(s, ast.BinOp) else s for s in sides)
    return quoted(ast.BinOp(left, node.op, right))
