"""Numbers, counts and lists, as every picture, guess and verdict writes them."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import SupportsIndex


@lru_cache(maxsize=4096, typed=True)
def number(value: float, digits: int = 3, grouped: bool = False) -> str:
    """Write a number shortly: its whole part in full, and `digits` significant digits.

    >>> number(-1 / 3), number(1234.5), number(25088, grouped=True), number(-1e-9), number(-0.0)
    ('−0.333', '1234', '25,088', '−1e−9', '0')
    """
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    comma = "," if grouped else ""
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) < 1e6 or value == 0:
        text = f"{round(value):{comma}}"
    else:
        text = f"{value:{comma}.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def answer_number(value: float) -> str:
    """Write a number of a question: in full if it has at most two decimals, or else shortly.

    >>> [answer_number(value) for value in (25088, 12.25, -1 / 3, 32.2418, float("-inf"))]
    ['25,088', '12.25', '−0.333', '32.2', '−∞']
    """
    is_short = round(float(value), 2) == value
    return number(float(value), digits=12 if is_short else 3, grouped=True)


def fraction(value: float) -> str:
    """Write a simple fraction as one, and any other number with six digits.

    >>> fraction(-1 / 9), fraction(math.pi)
    ('−1/9', '3.14159')
    """
    if 1e-3 < abs(value) < 1:
        simple = Fraction(float(value)).limit_denominator(100)
        if math.isclose(simple, value, rel_tol=1e-6):
            return f"{number(simple.numerator)}/{simple.denominator}"
    return number(float(value), 6)


def counted(count: SupportsIndex, noun: str) -> str:
    """Such as "1 cell" or "2,048 cells"."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """Such as "a, b and c", or "a, b and 5 more"."""
    words = list(map(str, items))
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"


def text_table(
    rows: Iterable[Iterable[object]], left_columns: int | None = None, gap: int = 2
) -> list[str]:
    """The lines of a table. Columns after the first `left_columns` are aligned to the right.

    >>> text_table([["layer", "cells"], ["pool1", 4]], left_columns=1)
    ['layer  cells', 'pool1      4']
    """
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    separator = " " * gap
    lines = []
    for row in cells:
        padded = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            on_the_left = left_columns is None or column < left_columns
            padded.append(cell.ljust(width) if on_the_left else cell.rjust(width))
        lines.append(separator.join(padded).rstrip())
    return lines
