"""Judge speed by counting the lines of Python that run. A clock would fail on a busy machine."""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType

import numpy as np

from lesson_lib.assignment.answers import Answer, fault
from lesson_lib.diagnosis.reference import fillings

SMALL = (2, 2, 6, 6)
LONG_IN = {
    "images": (300, 2, 6, 6),
    "channels": (2, 300, 6, 6),
    "rows": (2, 2, 600, 6),
    "columns": (2, 2, 6, 600),
}
SPARE_LINES = 100  # for branches that depend on the values. A loop over a long axis adds over 190


def require_no_long_loops(forward: Answer, backward: Answer, **settings: int) -> None:
    """Fail if either pass runs more lines for more images, channels, rows or columns."""

    def lines_for(shape: tuple[int, ...]) -> list[int]:
        x = next(fillings(*shape))
        out, cache = forward(x, *settings.values())  # not counted: NumPy may import a module
        return [
            lines_run(partial(forward, x, *settings.values())),
            lines_run(partial(backward, np.ones_like(out), cache)),
        ]

    on_small = lines_for(SMALL)
    for axis, shape in LONG_IN.items():
        for answer, few, many in zip((forward, backward), on_small, lines_for(shape), strict=True):
            if many > few + SPARE_LINES:
                advice = (
                    f"Python ran {few:,} lines for an x of shape {SMALL}, and {many:,} lines for "
                    f"{shape}. Let each NumPy operation work on all the {axis} together."
                )
                raise fault(answer, f"A loop over the {axis}", advice)


def lines_run(function: Callable[[], object]) -> int:
    """NumPy's own lines count too, since `np.apply_along_axis` is a Python loop.

    >>> lines_run(lambda: [n for n in range(500)]) >= 500 > lines_run(lambda: np.arange(500))
    True
    """
    lines = 0

    def count(frame: FrameType, event: str, value: object) -> Callable:
        nonlocal lines
        if event == "line":
            lines += 1
        return count

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        function()
    finally:
        sys.settrace(previous)
    return lines
