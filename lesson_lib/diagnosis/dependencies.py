"""Change one cell of the input at a time, to see which cells each output depends on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis.cell_names import cell_name, cells_named, extents
from lesson_lib.diagnosis.examination import Examination
from lesson_lib.diagnosis.mistakes import Mistake, Symptom
from lesson_lib.diagnosis.runs import agree, differences, numbers, run
from lesson_lib.diagnosis.trials import Trial, data_names
from lesson_lib.phrases import fraction

MOST_PROBES = 300  # cells of one input
MOST_SHAPES = 4
FAR = 99  # a change that is larger than the differences within an input
Probe = Callable[[Array], Array | None]  # the result, with one argument replaced by an array
Index = tuple[int, ...]


class Slopes(NamedTuple):
    """How outputs move as each cell of a constant input is raised, and as it is lowered."""

    up: Array
    down: Array

    def of(self, output: Index) -> "Slopes":
        """The slopes of one output, shaped like the input."""
        at: Any = (..., *output)  # NumPy's annotations lack this kind of index
        return Slopes(self.up[at], self.down[at])

    @property
    def cells_read(self) -> Array:
        return abs(self.up) + abs(self.down) > 1e-6

    @property
    def are_linear(self) -> bool:
        return agree(self.up, self.down)


def wrong_dependence(exam: Examination) -> Iterator[Mistake]:
    """An output reads the wrong cells, or gives the right cells the wrong weights."""
    names = data_names(exam.shown.case)
    if not names or exam.gradient_name or exam.parts:
        return
    name = names[0]
    for sample in failures_to_probe(exam, name):
        x = sample.case[name]
        theirs = slopes(code_probe(exam, sample, name), x.shape)
        ours = slopes(right_probe(exam, sample, name), x.shape)
        if theirs is None or ours is None:
            continue
        # The slopes hold for every input that differs from the sample only in its values.
        alike = [trial for trial in exam.failures if differs_only_in(name, trial, sample)]
        for trial in [sample, *alike]:
            for mistake in wrong_outputs(exam, trial, name, theirs, ours):
                yield replace(mistake, case=trial.case)


def failures_to_probe(exam: Examination, name: str) -> Iterator[Trial]:
    """The failure shown, and one each of some larger shapes.

    In the smallest input every output may depend on every cell, so that nothing can be seen.
    """
    by_shape = {exam.shown.input_shapes: exam.shown}
    for trial in exam.answered:
        if not trial.passed:
            by_shape.setdefault(trial.input_shapes, trial)
    for trial in list(by_shape.values())[:MOST_SHAPES]:
        has_cells = trial.results is not None and trial.results.got.ndim > 0
        if has_cells and trial.case[name].size <= MOST_PROBES:
            yield trial


def differs_only_in(name: str, trial: Trial, sample: Trial) -> bool:
    if trial is sample or trial.input_shapes != sample.input_shapes:
        return False
    others = (other for other in trial.case if other != name)
    return all(np.array_equal(trial.case[other], sample.case[other]) for other in others)


def code_probe(exam: Examination, trial: Trial, name: str) -> Probe:
    """The code, as a function of one argument. It gives None if its result has another shape."""

    def probe(array: Array) -> Array | None:
        got = exam.ask(trial.case | {name: array})
        if got is None or trial.wanted is None or got.shape != trial.wanted.shape:
            return None
        return got

    return probe


def right_probe(exam: Examination, trial: Trial, name: str) -> Probe:
    return lambda array: numbers(run(exam.expected, trial.case | {name: array}).value)


def responses(probe: Probe, base: Array, step: float) -> Array | None:
    """How the result moves for a step in each cell, shaped (*base.shape, *result.shape)."""
    still = probe(base)
    if still is None or not np.isfinite(still).all():
        return None
    moves = np.zeros((*base.shape, *still.shape))
    for cell in np.ndindex(base.shape):
        changed = base.copy()
        changed[cell] += step
        moved = probe(changed)
        if moved is None or not np.isfinite(moved).all():
            return None
        moves[cell] = (moved - still) / step
    return moves


def slopes(probe: Probe, shape: Index) -> Slopes | None:
    up = responses(probe, np.ones(shape), 8)
    down = responses(probe, np.ones(shape), -8)
    if up is None or down is None:
        return None
    return Slopes(up, down)


def wrong_outputs(
    exam: Examination, trial: Trial, name: str, all_theirs: Slopes, all_ours: Slopes
) -> Iterator[Mistake]:
    """Compare the code's slopes with the right ones, for each output that is wrong in a trial."""
    if trial.results is None:
        return
    got, wanted = trial.results
    x = trial.case[name]
    code = code_probe(exam, trial, name)
    right = right_probe(exam, trial, name)
    for position in np.argwhere(differences(wanted, got)):
        output = tuple(position)
        cell = cell_name("y" if exam.pooling else "result", output)
        theirs = all_theirs.of(output)
        ours = all_ours.of(output)
        reads = theirs.cells_read
        should = ours.cells_read
        if (reads == should).all():
            is_weighted_sum = theirs.are_linear and agree((theirs.up * x).sum(), got[output])
            if is_weighted_sum and ours.are_linear:
                yield wrong_weights(f"Your {cell} takes", name, theirs.up, ours.up)
        elif should.any() and ignores_the_rest(code, x, reads, output):
            # On this input, another slip may be the cause. Then a later input is shown.
            reads_too_much = matters(code, x, reads & ~should, output)
            if reads_too_much or matters(right, x, should & ~reads, output):
                yield wrong_reads(exam, cell, name, reads, should)


def matters(probe: Probe, x: Array, cells: Array, output: Index) -> bool:
    """Whether these cells of x have a part in this output: it changes when they are lowered."""
    before = probe(x)
    after = probe(np.where(cells, -abs(x) - FAR, x))
    return before is None or after is None or not agree(before[output], after[output])


def ignores_the_rest(probe: Probe, x: Array, reads: Array, output: Index) -> bool:
    """A median reads cells that no single change shows, so change all the others at once."""
    return not (
        matters(probe, x, ~reads, output)
        or matters(lambda negated: probe(-negated), -x, ~reads, output)  # this raises them
    )


def wrong_reads(exam: Examination, cell: str, name: str, reads: Array, should: Array) -> Mistake:
    if not reads.any():
        advice = f"Your {cell} does not change with `{name}`. Does your code ever calculate it?"
        return Symptom("An output that depends on nothing", advice)

    axes = exam.axis_names(name, reads.ndim)
    got = dict(zip(axes, extents(axes, reads), strict=True))
    wanted = dict(zip(axes, extents(axes, should), strict=True))
    wrong_axes = [axis for axis in reversed(axes) if got[axis] != wanted[axis]]
    missed = should & ~reads
    if wrong_axes:
        theirs = " of ".join(got[axis] for axis in wrong_axes)
        ours = " of ".join(wanted[axis] for axis in wrong_axes)
        advice = f"Your {cell} depends on {theirs} of `{name}`. It should depend on {ours}."
    elif missed.any():
        advice = f"Your {cell} does not depend on {cells_named(name, missed)}, and it should."
    else:
        advice = f"Your {cell} depends on {cells_named(name, reads & ~should)}, and it should not."

    for axis in ("channel", "sample"):
        if exam.pooling and axis in wrong_axes:
            return Symptom(f"Mixed {axis}s", f"{advice} Each {axis} is pooled on its own.")
    return Symptom("An output depends on the wrong cells", advice)


def wrong_weights(subject: str, name: str, weights: Array, right: Array) -> Mistake:
    at = tuple(np.argwhere(differences(right, weights))[0])
    used = right != 0
    all_alike = used.sum() > 1 and np.ptp(weights[used]) + np.ptp(right[used]) < 1e-6
    cells = f"each of its {used.sum()} cells" if all_alike else cell_name(name, at)
    advice = f"{subject} {cells} with weight {fraction(weights[at])}, not {fraction(right[at])}."
    return Symptom("The wrong weights", advice)
