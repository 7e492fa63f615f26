"""explore_shift: a signal or a photo that moves, and how three poolings respond."""

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.fields import whole
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.core.traces import Cell
from lesson_lib.views.scene import Part, Scene
from lesson_lib.widgets.shared.app import App, Step
from lesson_lib.widgets.shared.controls import Control, slider
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.widget import Widget, widget_for
from lesson_lib.widgets.shift_scenes import one_pooling_scene, shift_scene

FRAME_MILLISECONDS = 900


class Shift:
    """Play moves the slider to its end, one step at a time."""

    def __init__(self, x: Array, shift: int, spec: PoolSpec | None) -> None:
        self.spec = spec
        self.playing = False
        self.inputs = Inputs(x)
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
        row, col = cell
        self.inputs.edit(part, (row, (col - self.shift.value) % part.shape[1]), text)


def explore_shift(
    x: ArrayLike = (0, 0, 1, 1) * 4, shift: int = 0, *, spec: PoolSpec | None = None
) -> Widget:
    """Slide a signal or a photo under max, average and max-blur pooling, one channel at a time.

    With a `spec`, slide a small grid under that pooling alone.
    """
    view = Shift(np.atleast_2d(as_numbers(x, "x")), whole("shift", shift, least=0), spec)
    return widget_for(view.app)
