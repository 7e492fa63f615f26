"""A widget without its toolkit: rows of controls, and a function from their state to a scene."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import SLIDING_FIELDS, PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.views.scene import Part, Scene, Spot
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.inputs import Inputs, PooledInputs
from lesson_lib.widgets.shared.spec_controls import SpecControls


@dataclass
class App:
    """`scene` raises ValueError for settings that cannot work, and the reason is shown in place.

    Typing in a cell and picking one go to `pooling` and `inputs`, unless a function is given.
    """

    bars: Callable[[], list[list[Control]]]
    scene: Callable[[], Scene]
    _: KW_ONLY
    inputs: Inputs | None = None
    pooling: PooledInputs | None = None
    specs: Callable[[], list[PoolSpec]] = list  # of a widget that has several
    on_edit: Callable[[Part, Cell, str], None] | None = None
    on_pick: Callable[[Part, Cell], None] | None = None
    notes: Callable[[], list[str]] = list  # shown even when the settings cannot work
    frames: Callable[[], list[Scene]] | None = None  # for a GIF, if what plays is a control
    autoplay: bool = False  # until the reader changes anything
    drawn: Scene = field(default_factory=lambda: Scene([]))

    def redraw(self) -> Scene:
        try:
            scene = self.scene()
        except ValueError as reason:
            scene = self.inputs.alone() if self.inputs else Scene([])
            scene.problem = f"This cannot work: {self._with_cure(str(reason))}"
        self.drawn = replace(scene, notes=[*scene.notes, *self.notes()], autoplay=self.autoplay)
        return self.drawn

    def change(self, control: Control, value: Any) -> Iterator[Scene]:
        """Set a control, and yield each picture that follows. A ValueError refuses the value."""
        if not control.enabled and control.kind == "button":  # pressed again before it greyed out
            return
        control.value, self.autoplay = value, False
        for _ in (control.on_change and control.on_change()) or ():
            yield self.redraw()
        yield self.redraw()

    def edit(self, spot: Spot, text: str) -> Iterator[Scene]:
        """Take what was typed into a cell, or raise ValueError."""
        holder, self.autoplay = self.pooling or self.inputs, False
        if self.drawn.shows(spot) and (take := self.on_edit or (holder.edit if holder else None)):
            take(self.drawn.parts[spot[0]], spot[1:], text)
        yield self.redraw()

    def pick(self, spot: Spot) -> Iterator[Scene]:
        take = self.on_pick or (self.inputs.pick if self.inputs else None)
        if self.drawn.shows(spot) and take:  # a slider may have removed the cell meanwhile
            take(self.drawn.parts[spot[0]], spot[1:])
        yield self.redraw()

    def _with_cure(self, reason: str) -> str:
        """Swap advice about Python's arguments for moves of this widget's controls that work."""
        fact, _, cure = reason.partition(" Use ")
        if cure and not any(name in cure for name in (*SLIDING_FIELDS, "output_size")):
            return reason
        tunable = (control for bar in self.bars() for control in bar if control.tunes)
        moves = [move for control in tunable if control.enabled and (move := self._move(control))]
        if moves:
            return f"{fact} Set {', or '.join(dict.fromkeys(moves[:3]))}."
        return f"{fact} In the code, use {cure}" if cure else fact

    def _move(self, control: Control) -> str:
        """The least move of one control after which the scene can be drawn, if there is one."""
        before = control.value
        try:
            for words, control.value in control.alternatives():  # noqa: B020 (the loop moves it)
                with suppress(ValueError):
                    self.scene()
                    return f"{control.label} to {words}"
            return ""
        finally:
            control.value = before


def pooling_app(
    x: ArrayLike,
    settings: SpecControls,
    scene: Callable[[Array, PoolSpec, Array], Scene],
    *own: Control,
) -> App:
    """The usual widget: sliders for a spec, and a scene of one plane of x, the spec, and dy."""
    inputs = Inputs(x, lambda: settings.layout.value)
    pooling = PooledInputs(inputs, settings)
    return App(
        lambda: settings.bars(*own, *inputs.controls("presets" in settings.shown)),
        lambda: scene(*pooling.planes()),
        inputs=inputs,
        pooling=pooling,
    )
