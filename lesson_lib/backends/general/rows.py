"""Max and average pooling, a row at a time, for any spec: sizes are arguments, not constants.

A window's rows are folded into one line, and then shifted parts of that line are folded together.
Each step is a simple loop over neighbouring numbers, so the compiler gives it vector instructions.

x is (samples, height, width x channels). y has the rows of all samples: `todo` lists those to fill.
"""

import numpy as np

from lesson_lib.backends.general.runs import Runs
from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Spans
from lesson_lib.jit import inlined, kernel


@inlined
def copy(into: Array, values: Array) -> None:
    """Fill `into` from the start of `values`. Assigning a slice compiles and runs far slower."""
    for at in range(len(into)):
        into[at] = values[at]


@inlined
def pick(into: Array, values: Array, picks: Array) -> None:
    for at in range(len(picks)):
        into[at] = values[picks[at]]


@inlined
def keep_larger(best: Array, values: Array) -> None:
    for at in range(len(best)):
        best[at] = np.maximum(best[at], values[at])  # an `if` would become a slow, masked store


@kernel
def max_forward(todo: Array, x: Array, y: Array, down: Spans, runs: Runs) -> None:
    line = np.empty(x.shape[2], x.dtype)
    spare = np.empty(runs.length, x.dtype)
    for index in todo:
        sample, rows = x[index // len(down)], down[index % len(down)]
        copy(line, sample[rows.first])
        for tap in range(1, rows.inside):
            keep_larger(line, sample[rows.first + tap * rows.step])

        pooled = spare if len(runs.picks) else y[index]
        for source, target, length, taps in runs.table:
            best = pooled[target : target + length]
            copy(best, line[source:])
            for tap in range(1, taps):
                keep_larger(best, line[source + tap * runs.gap :])
        pick(y[index], pooled, runs.picks)


@inlined
def add(totals: Array, values: Array, count: int) -> None:
    for at in range(count):
        totals[at] += values[at]


@kernel
def average_forward(todo: Array, x: Array, y: Array, down: Spans, runs: Runs) -> None:
    line = np.empty(x.shape[2], np.float64)  # a long float32 sum would lose digits, or overflow
    sums = np.empty(runs.length, np.float64)
    for index in todo:
        sample, rows = x[index // len(down)], down[index % len(down)]
        line[:] = 0
        for tap in range(rows.inside):
            add(line, sample[rows.first + tap * rows.step], len(line))

        sums[:] = 0
        for source, target, length, taps in runs.table:
            for tap in range(taps):
                add(sums[target:], line[source + tap * runs.gap :], length)
        pick(sums, sums, runs.picks)  # safe, since every sum moves to the left
        for at in range(y.shape[1]):
            y[index, at] = sums[at] / (rows.divisor * runs.divisors[at])


@kernel
def average_backward(dy: Array, dx: Array, down: Spans, runs: Runs) -> None:
    """The same steps in reverse. Both arrays are (samples, height, width x channels)."""
    line = np.empty(dx.shape[2], dx.dtype)
    shares = np.zeros(runs.length, dx.dtype)
    for n in range(len(dy)):
        dx[n] = 0
        for i in range(len(down)):
            rows = down[i]
            for at in range(dy.shape[2]):
                place = runs.picks[at] if len(runs.picks) else np.uintp(at)
                shares[place] = dy[n, i, at] / (rows.divisor * runs.divisors[at])

            line[:] = 0
            for source, target, length, taps in runs.table:
                for tap in range(taps):
                    add(line[source + tap * runs.gap :], shares[target:], length)
            for tap in range(rows.inside):
                add(dx[n, rows.first + tap * rows.step], line, len(line))
