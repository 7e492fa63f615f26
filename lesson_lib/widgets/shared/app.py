"""A widget without its toolkit: rows of controls, and a function from their state to a scene."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import SLIDING_FIELDS, PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.views.excerpt import COMPILED_FROM, place_for_drawing
from lesson_lib.views.scene import Part, Scene, Spot
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.inputs import HasSpec, Inputs, PooledInputs, inputs_under
from lesson_lib.widgets.shared.spec_controls import SpecControls

Step = Callable[[], None]  # a short piece of slow work
MOVES_OFFERED = 3


@dataclass
class App:
    """`scene` raises ValueError for settings that cannot work, and the reason is shown in place.

    Typing in a cell and picking one go to `pooling` and `inputs`, unless a function is given.

    Slow work is done in steps, so that the controls are heard between them. While `next_step`
    returns one, the scene asks its canvas to wait for `pause`, and then to call `resume`.
    """

    bars: Callable[[], list[list[Control]]]
    scene: Callable[[], Scene]
    _: KW_ONLY
    inputs: Inputs | None = None
    pooling: PooledInputs | None = None
    settings: HasSpec | None = None  # by default, those of `pooling`
    specs: Callable[[], list[PoolSpec]] = list  # of a widget that has several
    on_edit: Callable[[Part, Cell, str], None] | None = None
    on_pick: Callable[[Part, Cell], None] | None = None
    notes: Callable[[], list[str]] = list  # shown even when the settings cannot work
    unseen: Callable[[], list[Control]] = list  # what picks have set, for the explorer's address
    frames: Callable[[], list[Scene]] | None = None  # for a GIF, if what plays is a control
    next_step: Callable[[], Step | None] = lambda: None
    pause: int = 30  # milliseconds
    autoplay: bool = False  # until the reader changes anything
    drawn: Scene = field(default_factory=lambda: Scene([]))

    def __post_init__(self) -> None:
        if self.pooling and not self.settings:
            self.settings = self.pooling.settings

    def redraw(self) -> Scene:
        try:
            scene = self.scene()
        except ValueError as reason:
            scene = self.inputs.alone() if self.inputs else Scene([])
            scene.problem = f"This cannot work: {self._with_cure(str(reason))}"
        self.drawn = replace(
            scene,
            notes=[*scene.notes, *self.notes()],
            autoplay=self.autoplay,
            resume_after=self.pause if self.next_step() else None,
        )
        return self.drawn

    def change(self, control: Control, value: Any) -> Scene:
        """Set a control. A ValueError refuses the value."""
        if control.kind == "button" and not control.enabled:  # pressed again before it went grey
            return self.drawn
        self.autoplay = False
        control.value = value
        if control.on_change:
            control.on_change()
        return self.redraw()

    def edit(self, spot: Spot, text: str) -> Scene:
        """Take what was typed into a cell, or raise ValueError."""
        self.autoplay = False
        if self.drawn.shows(spot):
            part = self.drawn.parts[spot[0]]
            cell = spot[1:]
            if self.on_edit:
                self.on_edit(part, cell, text)
            elif self.pooling:
                self.pooling.edit(part, cell, text)
            elif self.inputs:
                self.inputs.edit(part, cell, text)
        return self.redraw()

    def pick(self, spot: Spot) -> Scene:
        if self.drawn.shows(spot):  # a slider may have removed the cell meanwhile
            part = self.drawn.parts[spot[0]]
            cell = spot[1:]
            if self.on_pick:
                self.on_pick(part, cell)
            elif self.inputs:
                self.inputs.pick(part, cell)
        return self.redraw()

    def resume(self) -> Scene:
        """Do the next step of the slow work, unless a control has made it needless."""
        if step := self.next_step():
            step()
        return self.redraw()

    def finish(self) -> Scene:
        """Do all of the slow work now."""
        while step := self.next_step():
            step()
        return self.redraw()

    def _with_cure(self, reason: str) -> str:
        """Swap advice about Python's arguments for moves of this widget's controls that work."""
        fact, _, cure = reason.partition(" Use ")
        names_a_setting = any(name in cure for name in (*SLIDING_FIELDS, "output_size"))
        if cure and not names_a_setting:
            return reason
        if moves := self._working_moves():
            return f"{fact} Set {', or '.join(moves[:MOVES_OFFERED])}."
        return f"{fact} In the code, use {cure}" if cure else fact

    def _working_moves(self) -> list[str]:
        controls = [control for bar in self.bars() for control in bar]
        moves: list[str] = []
        for control in controls:
            if control.tunes and control.enabled:
                move = self._least_move(control)
                if move and move not in moves:
                    moves.append(move)
        return moves

    def _least_move(self, control: Control) -> str | None:
        """The least move of one control after which the scene can be drawn, if there is one."""
        before = control.value
        try:
            for words, value in control.alternatives():
                control.value = value
                with suppress(ValueError):
                    self._try_settings()
                    return f"{control.label} to {words}"
            return None
        finally:
            control.value = before

    def _try_settings(self) -> None:
        """A large plane takes long to pool, so its windows are only laid over it."""
        if self.pooling and self.pooling.inputs.plane.size >= COMPILED_FROM:
            place_for_drawing(self.pooling.settings.spec, self.pooling.inputs.plane.shape)
        else:
            self.scene()


def pooling_app(
    x: ArrayLike,
    settings: SpecControls,
    scene: Callable[[Array, PoolSpec, Array], Scene],
    *own: Control,
) -> App:
    """The usual widget: sliders for a spec, and a scene of one plane of x, the spec, and dy."""
    inputs = inputs_under(settings, x)
    pooling = PooledInputs(inputs, settings)
    return App(
        lambda: settings.bars(*own, *inputs.controls("presets" in settings.shown)),
        lambda: scene(*pooling.planes()),
        inputs=inputs,
        pooling=pooling,
    )
