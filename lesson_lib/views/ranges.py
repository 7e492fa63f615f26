"""One row of cells, with the range of each window on a line of its own, so that overlaps show."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.stack import receptive_fields
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.scene import Column, Part, Scene, Stroke
from lesson_lib.views.stills import Still, still_of

WIDE_CELL = 60, 32  # so that a cut passes beside a cell's number
ANY_SIDE = 224  # a receptive field's size does not depend on the size of the photo


def show_windows(row: ArrayLike, specs: Mapping[str, PoolSpec]) -> Still:
    """Draw the windows of each spec below one row. Dashed lines are the cuts of adaptive pooling.

    >>> show_windows([1, 2, 3], {"max": PoolSpec("max", (1, 2), stride=1)})
    max
    x
      1  2  3
    its windows
      1  2  ·
      ·  2  3
    y = 2, 3
    """
    x = as_numbers(row, "row")
    if x.ndim != 1:
        raise ValueError(f"row has shape {x.shape}. Give it one axis, as in [1, 2, 3].")
    columns = [_windows_column(title, x[np.newaxis], spec) for title, spec in specs.items()]
    return still_of(Scene([columns], gap=24))


def _windows_column(title: str, x: Array, spec: PoolSpec) -> Column:
    shown = all_of(x, spec)
    if len(shown.inputs[0]) > 1 or len(shown.y) > 1:
        raise ValueError(f"{title} has more than one row. Use a window such as (1, 3).")
    cells = Diagram(shown, backward=False, suffix=f" {title}").x_grid("x", winners=False)
    cells = replace(cells, hues=[palette.PLAIN] * len(cells.texts), editable=False)
    bins = shown.placed.cols.bins
    if bins:
        cells.cell = WIDE_CELL
        cells.strokes = [_cut(index / bins) for index in range(1, bins)]

    left = cells.origin[1]
    windows = [shown.window(output) for output in shown.touching]
    ranges = [[tap.cell[1] - left for tap in window.taps] for window in windows]
    lines = _lines_below(cells, "its windows", ranges)
    for line, window in enumerate(windows):
        for _, col in window.winners:
            lines.levels[line * len(cells.texts) + col - left] = 1

    outputs = ", ".join(map(number, shown.y.ravel().tolist()))
    return Column(title, [cells, lines], footer=[f"y = {outputs}"])


def show_fields(layers: Sequence[PoolSpec], units: int) -> Still:
    """Draw the pixels that neighbouring units see, after `layers`."""
    field = receptive_fields(layers, ANY_SIDE)[-1]
    starts = [unit * field.stride for unit in range(units)]
    ranges = [range(start, start + field.size) for start in starts]
    width = ranges[-1].stop
    pixels = Part(
        "pixels",
        "pixels of the photo",
        (1, width),
        texts=[str(pixel) for pixel in range(1, width + 1)],
        levels=[0] * width,
        hues=[palette.PLAIN] * width,
        font=14,
    )
    lines = _lines_below(pixels, "what each unit sees", ranges)
    lines.levels = [1 if hue else 0 for hue in lines.hues]
    lines.footer = [f"Together, they see {width} pixels."]
    return still_of(Scene([[pixels], [lines]]))


def _lines_below(cells: Part, title: str, ranges: Sequence[Sequence[int]]) -> Part:
    """A copy of the row for each range. Only the cells in that range have a text and a hue."""
    texts = []
    hues = []
    for line, positions in enumerate(ranges):
        for position, text in enumerate(cells.texts):
            inside = position in positions
            texts.append(text if inside else "")
            hues.append(palette.window_hue(0, line) if inside else palette.PLAIN)
    return Part(
        f"{cells.name} ranges",
        title,
        (len(ranges), len(cells.texts)),
        texts=texts,
        levels=[0] * len(texts),
        hues=hues,
        cell=cells.cell,
        font=cells.font,
        strokes=cells.strokes,
    )


def _cut(across: float) -> Stroke:
    return Stroke([(across, 0), (across, 1)], palette.NEUTRAL, 2, dashes=(4, 3))
