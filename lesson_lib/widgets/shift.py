"""explore_shift: a signal or a photo that moves, and how three poolings respond."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.fields import whole
from lesson_lib.core.layouts import looks_like_photo
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.core.traces import Cell
from lesson_lib.experiments.blur import METHODS, circular_pool, shift_change
from lesson_lib.phrases import counted, number
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.grids import full_scale, grid
from lesson_lib.views.pictures import black_and_white, heat_map, picture
from lesson_lib.views.scene import Part, Scene, box
from lesson_lib.widgets.shared.app import App, Step
from lesson_lib.widgets.shared.controls import Control, slider
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.widget import Widget, widget_for

LONGEST_SIGNAL = 32
SIDE, BAR = 208, 36
CONTRAST = 3  # most changes are far smaller than the largest, and would be too pale to see
NOTE = (
    "“Mean change” measures how much the shift changes the output. "
    "We do not count a move of 1 output cell for every 2 input cells."
)
FRAME_MILLISECONDS = 900


def shift_scene(x: Array, shift: int) -> Scene:
    """x is a signal of one row, or one channel of a photo. Both wrap around."""
    if len(x) == 1 and x.size > LONGEST_SIGNAL:
        raise ValueError(f"this signal has {x.size} cells. Use at most {LONGEST_SIGNAL}.")
    if x.shape[1] % 2:
        raise ValueError(
            f"x has {x.shape[1]} columns, and windows of 2 on a circle need an even number. "
            "Drop the last column: x[:, :-1]."
        )
    moved = np.roll(x, shift, axis=1)
    pooled = {method: circular_pool(moved, method) for method in METHODS}
    changes = {method: np.abs(shift_change(x, method, shift)) for method in METHODS}
    if len(x) == 1:
        look: dict[str, Any] = {"scale": full_scale(x), "style": "column"}
        title = f"input, moved right by {shift}"
        rows = [[signal := grid("x", title, moved, cell=(BAR, 44), editable=True, **look)]]
        for method in METHODS:
            title = f"{method} · mean change {number(changes[method].mean())}"
            cell = 2 * signal.cell[0], 44  # each output sits under the two cells that it pools
            rows.append([grid(method, title, pooled[method], cell=cell, hue=palette.COUNT, **look)])
    else:
        scale, ends = full_scale(*changes.values()) / CONTRAST, black_and_white(x)
        nudged = np.abs(np.roll(x, shift // 2 * 2, axis=1) - moved.astype(float))
        rows = [[picture("x", f"moved right by {shift}", moved, SIDE, ends)]]
        rows[0] += [picture(method, method, pooled[method], SIDE / 2, ends) for method in METHODS]
        rows.append([_map("input", nudged, SIDE, full_scale(nudged) / CONTRAST)])
        rows[1] += [_map(method, changes[method], SIDE / 2, scale) for method in METHODS]
        return Scene(
            rows, notes=["Below each picture are its change and the mean change.", NOTE], gap=12
        )
    return Scene(rows, notes=[NOTE])


def _map(name: str, change: Array, side: float, scale: float) -> Part:
    title = f"{name}: {number(change.mean())}"
    return heat_map(f"{name} change", title, change, side, scale, hue=palette.FOCUS)


def one_pooling_scene(x: Array, spec: PoolSpec, shift: int) -> Scene:
    """A small x as numbers, with the outputs marked that the shift has changed."""
    before, after = all_of(x, spec), all_of(np.roll(x, shift, axis=1), spec)
    diagram = Diagram(after, backward=False)
    same = np.isclose(before.y, after.y, rtol=0, atol=0, equal_nan=True)
    changed = [box("y", (row, col), style="differs") for row, col in np.argwhere(~same).tolist()]
    return diagram.scene(
        [[diagram.x_grid(f"x, moved right by {shift}"), diagram.y_grid()]],
        marks=[*(diagram.hull(output, style="dashed") for output in after.touching), *changed],
        notes=[f"The shift changes {len(changed)} of {counted(same.size, 'output')}."],
        start=None,
        steps=None,
    )


class Shift:
    """Play moves the slider to its end, one step at a time."""

    def __init__(self, x: Array, shift: int, spec: PoolSpec | None) -> None:
        self.spec, self.playing = spec, False
        self.inputs = Inputs(x, lambda: "NHWC" if looks_like_photo(x.shape) else "NCHW")
        furthest = 8 if spec is None else self.inputs.plane.shape[1] // 2
        self.shift = slider("shift", shift, 0, max(shift, furthest), on_change=self.stop)
        self.button = Control("button", "Play", on_change=self.play_or_pause)
        self.app = App(
            lambda: [[self.shift, self.button, *self.inputs.controls()]],
            lambda: self.at(self.shift.value),
            inputs=self.inputs,
            on_edit=self.edit_where_it_came_from,
            next_step=self.next_step,
            pause=FRAME_MILLISECONDS,
            frames=lambda: [self.at(shift) for shift in range(self.shift.most + 1)],
        )

    def at(self, shift: int) -> Scene:
        if self.spec is None:
            return shift_scene(self.inputs.plane, shift)
        return one_pooling_scene(self.inputs.plane, check_spec(self.spec), shift)

    def play_or_pause(self) -> None:
        if self.playing:
            self.stop()
            return
        self.playing = True
        self.button.label = "Pause"
        if self.shift.value == self.shift.most:
            self.shift.value = 0

    def stop(self) -> None:
        self.playing = False
        self.button.label = "Play"

    def next_step(self) -> Step | None:
        return self.advance if self.playing else None

    def advance(self) -> None:
        self.shift.value = min(self.shift.value + 1, self.shift.most)
        if self.shift.value == self.shift.most:
            self.stop()

    def edit_where_it_came_from(self, part: Part, cell: Cell, text: str) -> None:
        self.inputs.edit(part, (cell[0], (cell[1] - self.shift.value) % part.shape[1]), text)


def explore_shift(
    x: ArrayLike = (0, 0, 1, 1) * 4, shift: int = 0, *, spec: PoolSpec | None = None
) -> Widget:
    """Slide a signal or a photo under max, average and max-blur pooling, one channel at a time.

    With a `spec`, slide a small grid under that pooling alone.
    """
    view = Shift(np.atleast_2d(as_numbers(x, "x")), whole("shift", shift, least=0), spec)
    return widget_for(view.app)
