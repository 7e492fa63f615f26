"""explore: x, y, dy and dx, as numbers or as heat maps with a loupe."""

import warnings
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.conventions import to_framework
from lesson_lib.conventions.parsers.pasted_layers import read_paste
from lesson_lib.conventions.systems import ALL
from lesson_lib.conventions.translation import WRITERS, closest_spelling
from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.unpooling import unpool
from lesson_lib.views import loupe, sentences
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import (
    COMPILED_FROM,
    LONGEST_SIDE,
    Centre,
    Excerpt,
    all_of,
    around,
    both_passes,
    fits_as_numbers,
    warm_up,
)
from lesson_lib.views.grids import SMALL_CELL
from lesson_lib.views.scene import CELL, Part, Scene
from lesson_lib.views.tints import tint_inputs
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice, names, slider
from lesson_lib.widgets.shared.examples import EXAMPLE, example_x
from lesson_lib.widgets.shared.inputs import PooledInputs, inputs_under
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

PANELS = ("backward", "unpool", "formula", "call")
DENSE = 11  # with more rows or columns than this, the cells are small
OPENING_SPEC = PoolSpec("max", 3, 2, 1)
CONTROLS = (*BASIC, "presets", "paste", "more")
USUAL_PANELS = ("backward", "formula", "call")


def explorer_scene(
    x: Array,
    spec: PoolSpec,
    dy: Array,
    panels: Collection[str],
    system: str = "pytorch",
    centre: Centre = (0.5, 0.5),
) -> Scene:
    if fits_as_numbers(x, spec):
        shown = all_of(x, spec, dy)
        cell = SMALL_CELL if max(map(len, shown.inputs)) > DENSE else CELL
        scene = _as_numbers(Diagram(shown, "backward" in panels, cell=cell), "unpool" in panels)
    else:
        if x.size >= COMPILED_FROM:
            warm_up("loops")  # every mode now, so that no slider waits for a kernel
        shown = around(centre, x, spec, *both_passes(x, spec, dy))
        scene = _as_heat_maps(Diagram(shown, "backward" in panels, cell=loupe.CELL))
    if set(panels) == {"backward"} and scene.start:  # the figure is about the gradient
        scene.start = "dy", *scene.start[1:]
    return replace(scene, notes=[*_notes(shown, panels, system), *scene.notes])


def _notes(shown: Excerpt, panels: Collection[str], system: str) -> list[str]:
    notes = []
    if "formula" in panels:
        notes += sentences.size_formulas(shown.placed)
    if "backward" in panels:
        notes.append(sentences.gradient_totals(shown))
    if "call" in panels:
        notes.append(_framework_call(shown.spec, system))
    return notes


@lru_cache(maxsize=256)  # the search for a spelling takes longer than a small picture
def _framework_call(spec: PoolSpec, system: str) -> str:
    _, obstacles = closest_spelling(spec, ALL[system])
    if obstacles:
        return " ".join([f"{ALL[system].title} has no single call for this pooling.", *obstacles])
    return to_framework(spec, system)


def _as_numbers(diagram: Diagram, unpooled: bool) -> Scene:
    rows = [[diagram.x_grid(), diagram.y_grid()]]
    if diagram.backward:
        rows.append([diagram.dx_grid(), diagram.dy_grid()])
    if unpooled and diagram.shown.spec.mode == "max":
        rows[0].append(_unpooled(diagram))
    return diagram.scene(rows)


def _unpooled(diagram: Diagram) -> Part:
    shown = diagram.shown
    numbered = {cell: index for index, cell in enumerate(np.ndindex(shown.x.shape))}
    indices = [numbered.get(shown.window(output).winners[0], -1) for output in shown.touching]
    values = unpool(shown.y, np.reshape(indices, shown.y.shape), shown.x.shape)
    part = diagram.values("unpooled", "y, unpooled", values, cell=diagram.cell, link=diagram.x)
    return tint_inputs(part, shown, winners=True)


def _as_heat_maps(diagram: Diagram) -> Scene:
    shown = diagram.shown
    x = shown.x
    y = shown.y
    shape = shown.x.shape
    maps = [loupe.value_map("x", x, shape, y), loupe.value_map("y", y, shape, x)]
    grids = [[diagram.x_grid("x in the frame"), diagram.y_grid("y in the frame")]]
    if diagram.backward:
        maps += loupe.gradient_close_ups({"dx": shown})
        grids += [[diagram.dx_grid("dx in the frame"), diagram.dy_grid("dy in the frame")]]
    scene = loupe.with_loupe(diagram, [maps, *grids])
    return replace(scene, notes=[loupe.DOTS, *scene.notes]) if diagram.backward else scene


class Explorer:
    """With no x, it shows the usual example, and a slider sets how large that is."""

    def __init__(
        self,
        x: ArrayLike | None,
        spec: PoolSpec,
        controls: Collection[str] = CONTROLS,
        panels: Collection[str] = USUAL_PANELS,
    ) -> None:
        self.panels = names("panels", panels, PANELS)
        self.settings = settings = SpecControls(spec, controls, ("presets", "paste", "gradient"))
        self.gradient = Control("check", "gradient", "backward" in self.panels)
        self.system = choice("menu", "call in", list(WRITERS))
        hint = "for example, nn.AvgPool2d(3, 2, 1)"
        self.paste = Control("text", "paste a layer", "", hint=hint, on_change=self._take_paste)
        self.side = slider("size of x", len(EXAMPLE), 1, LONGEST_SIDE, on_change=self._resize)
        self._pasted: PoolSpec | None = None
        self._on_paste: list[str] = []  # what was read, and any warnings
        self._example = example_x(LONGEST_SIDE, LONGEST_SIDE) if x is None else None
        self.inputs = inputs_under(settings, EXAMPLE if x is None else x, self._prepare)
        self.pooling = PooledInputs(self.inputs, settings)
        self.app = App(
            self.bars,
            self.scene,
            inputs=self.inputs,
            pooling=self.pooling,
            notes=lambda: self._on_paste if self._pasted == settings.spec else [],
        )

    def bars(self) -> list[list[Control]]:
        if self._pasted not in (None, self.settings.spec):  # the sliders have moved on from it
            self._pasted = None
            self.paste.value = ""
        resizable = self._example is not None and self.inputs.array.shape == (self.side.value,) * 2
        hidden = [self.side] if resizable else []
        if "call" in self.panels:
            hidden.append(self.system)
        own = [self.gradient] if "gradient" in self.settings.shown else []
        own += self.inputs.controls("presets" in self.settings.shown)
        main, *more = self.settings.bars(*own, hidden=hidden)
        if "paste" in self.settings.shown:
            main = [*main, self.paste]
        return [main, *more]

    def scene(self) -> Scene:
        panels = [name for name in self.panels if name != "backward"]
        if self.gradient.value:
            panels.append("backward")
        options = panels, self.system.value, self.inputs.centre
        return self.pooling.with_sheets(explorer_scene(*self.pooling.planes(), *options))

    def _prepare(self, x: Array) -> None:
        if x.ndim == 2 and max(x.shape) <= LONGEST_SIDE:
            self.side.value = len(x)

    def _resize(self) -> None:
        """Grow or crop the example. Edits that go out of sight come back with their cells."""
        own = self.inputs.own
        preset = self.inputs.preset.value
        if self._example is not None and own.ndim == 2 and max(own.shape) <= LONGEST_SIDE:
            self._example = self._example.astype(np.result_type(self._example, own))
            self._example[: len(own), : own.shape[1]] = own
            self.inputs.x = self._example[: self.side.value, : self.side.value]
            self.inputs.preset.value = preset

    def _take_paste(self) -> None:
        self._pasted = None
        if not self.paste.value.strip():
            return
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                system, spec = read_paste(self.paste.value)
        except TypeError as reason:
            raise ValueError(reason) from None
        origin = f" from {ALL[system].title}" if system in ALL else ""
        self._on_paste = [f"Read{origin}: {spec!r}"]
        if self.inputs.array.ndim > 2:  # pasting must not change which axis holds the channels
            spec = replace(spec, layout=self.inputs.layout())
        self.settings.spec = self._pasted = spec
        self._on_paste += [f"Warning: {warning.message}" for warning in caught or ()]
        # Show the call in a system that has one, and in the layer's own if possible.
        self.system.value = min(
            WRITERS, key=lambda name: (bool(closest_spelling(spec, ALL[name])[1]), name != system)
        )
        if self._example is not None:
            self._make_room(spec)

    def _make_room(self, spec: PoolSpec) -> None:
        """Grow the example until the window fits, if it can."""
        for side in range(self.side.value, LONGEST_SIDE + 1):
            with suppress(ValueError):
                spec.output_shape((side, side))
                if side > self.side.value:
                    self.side.value = side
                    self._resize()
                break


def explore(
    x: ArrayLike | None = None,
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = CONTROLS,
    panels: Collection[str] = USUAL_PANELS,
    play: bool = False,
) -> Widget:
    """Show windows, winners and gradients for an x of 2, 3 or 4 axes, with sliders for the spec.

    `controls` takes PoolSpec's field names, "named_padding", "apart", "presets", "paste", "more",
    and "gradient", a switch for the backward panel. `panels` takes "backward", "unpool", "formula"
    and "call". With `play`, the steps repeat until the reader points or presses a key.

    >>> view = explore([[1, 9, 2]], PoolSpec("max", (1, 2), stride=1))
    >>> view.dy = [[10, 20]]
    >>> view.dx
    array([[ 0., 30.,  0.]])
    """
    if spec is None:
        spec = OPENING_SPEC if x is None else PoolSpec()
    app = Explorer(x, spec, controls, panels).app
    app.autoplay = play
    return widget_for(app)
