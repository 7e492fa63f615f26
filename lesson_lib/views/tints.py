"""A colour is a window: which hue each cell of x, y, dy and dx has, and how much of it is solid."""

from dataclasses import replace
from math import isfinite

from lesson_lib.core.traces import Cell
from lesson_lib.views import palette
from lesson_lib.views.excerpt import Excerpt
from lesson_lib.views.scene import Part

# More solid cells than these would hide the current one.
MOST_WINNERS = 16
MOST_OUTPUTS = 9


def shows_every_winner(shown: Excerpt) -> bool:
    down, across = shown.outputs
    return not shown.overlaps and len(down) * len(across) <= MOST_WINNERS


def tint_inputs(part: Part, shown: Excerpt, winners: bool) -> Part:
    """Each cell of x is pale in its window's hue, and solid if it wins."""
    won = shown.winners() if winners and shows_every_winner(shown) else set()
    levels: list[float] = [1 if cell in won else 0 for cell in part.cells()]
    return replace(part, hues=_hues(part, shown), levels=levels)


def tint_outputs(part: Part, shown: Excerpt) -> Part:
    """Each cell of y or dy has its window's hue."""
    hues = [palette.window_hue(*cell) for cell in part.cells()]
    solid = len(hues) <= MOST_OUTPUTS and not shown.overlaps
    return replace(part, hues=hues, levels=[1 if solid else 0] * len(hues))


def tint_gradients(part: Part, shown: Excerpt) -> Part:
    """Each cell of dx is as solid as the share of its window's gradient that it gets."""
    shows_shares = shows_every_winner(shown)
    levels = [_share(shown, cell) if shows_shares else 0 for cell in part.cells()]
    return replace(part, hues=_hues(part, shown), levels=levels)


def _hues(part: Part, shown: Excerpt) -> list[str]:
    windows = (_only_window(shown, cell) for cell in part.cells())
    return [palette.window_hue(*window) if window else palette.PLAIN for window in windows]


def _only_window(shown: Excerpt, cell: Cell) -> Cell | None:
    """Overlapping windows cannot all have a hue, so then no cell belongs to one."""
    if shown.overlaps or not shown.shows(cell):
        return None
    return next(iter(shown.readers(cell)), None)


def _share(shown: Excerpt, cell: Cell) -> float:
    window = _only_window(shown, cell)
    if window is None or shown.dy.item(window) == 0:
        return 0
    share = abs(shown.dx.item(cell) / shown.dy.item(window))
    return round(min(share, 1), 2) if isfinite(share) else 0
