"""The numbers that a widget holds: x, the plane on show, and dy. They can be typed, read or set."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, Shape, as_numbers, from_nchw, nchw_shape, to_nchw
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec, with_layout_for
from lesson_lib.core.traces import Cell
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.views.excerpt import LONGEST_SIDE, Centre, place_for_drawing
from lesson_lib.views.grids import grid
from lesson_lib.views.loupe import SHEET_FROM, contact_sheets, under_sheets, value_map
from lesson_lib.views.scene import Part, Scene
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.examples import PRESETS, example_dy, with_value
from lesson_lib.widgets.shared.spec_controls import SpecControls


class Inputs:
    """x: the learner's own numbers or a preset. `prepare` is told of each new x.

    Without a function for its `layout`, a photo is read as NHWC and anything else as NCHW.
    """

    def __init__(
        self,
        x: ArrayLike,
        layout: Callable[[], str] | None = None,
        prepare: Callable[[Array], None] = lambda x: None,
    ) -> None:
        self.layout = layout or self._layout_by_shape
        self._prepare = prepare
        self.preset = choice("menu", "input", ["yours", *PRESETS])
        self.sample = slider("sample", 0, 0, 0)
        self.channel = slider("channel", 0, 0, 0)
        self.centre: Centre = 0.5, 0.5
        self.x = x

    @property
    def x(self) -> Array:
        return self.array.copy()

    @x.setter
    def x(self, x: ArrayLike) -> None:
        x = as_numbers(x, "x").copy()
        if 0 in nchw_shape(x.shape, "NCHW"):
            raise ValueError(f"x has shape {x.shape}: nothing to show. Give it at least one plane.")
        self._prepare(x)
        self._arrays = {"yours": x}  # by preset, so that trying one loses no edit
        self.preset.value = "yours"

    @property
    def own(self) -> Array:
        return self._arrays["yours"]

    @property
    def array(self) -> Array:
        """x itself, to be read only. An edit replaces it."""
        if self.preset.value not in self._arrays:
            made = PRESETS[self.preset.value](nchw_shape(self.own.shape, self.layout()))
            made = from_nchw(made, self.own.ndim, self.layout(), made.dtype)
            self._arrays[self.preset.value] = made
        return self._arrays[self.preset.value]

    @property
    def plane(self) -> Array:
        return self.plane_of(self.array)

    def plane_of(self, array: Array) -> Array:
        return to_nchw(array, self.layout())[self.index]

    @property
    def index(self) -> tuple[int, int]:
        """The sample and channel on show."""
        self._fit_pickers()
        return self.sample.value, self.channel.value

    def controls(self, presets: bool = False) -> list[Control]:
        """The menu of presets if it is wanted, and a slider for each axis that has a choice."""
        self._fit_pickers()
        pickers = [picker for picker in (self.sample, self.channel) if picker.most > 0]
        return [self.preset, *pickers] if presets else pickers

    def edit(self, part: Part, cell: Cell, text: str) -> None:
        self._arrays[self.preset.value] = self.edited(self.array, cell, text)

    def edited(self, array: Array, cell: Cell, text: str) -> Array:
        changed = with_value(to_nchw(array, self.layout()), self.index + cell, float(text))
        return from_nchw(changed, array.ndim, self.layout(), changed.dtype)

    def pick(self, part: Part, cell: Cell) -> None:
        if part.tiled:
            self.channel.value = min(cell[0] * part.shape[1] + cell[1], self.channel.most)
        else:
            self.centre = (cell[0] + 0.5) / part.shape[0], (cell[1] + 0.5) / part.shape[1]

    def alone(self) -> Scene:
        """What stays on screen beside the reason why the settings cannot work."""
        x = self.plane
        if max(x.shape) <= LONGEST_SIDE:
            return Scene([[grid("x", "input x", x)]])
        return Scene([[value_map("x", x, x.shape)]])

    def _fit_pickers(self) -> None:
        """Keep them within an x whose shape or layout may have changed."""
        samples, channels, _, _ = nchw_shape(self.array.shape, self.layout())
        for picker, count in ((self.sample, samples), (self.channel, channels)):
            picker.most = count - 1
            picker.value = min(picker.value, picker.most)

    def _layout_by_shape(self) -> str:
        return with_layout_for(PoolSpec(), self.own.shape).layout


def inputs_under(
    settings: SpecControls, x: ArrayLike, prepare: Callable[[Array], None] = lambda x: None
) -> Inputs:
    """x, in the layout of `settings`. Unless that was stated, it follows each new x."""

    def follow_and_prepare(x: Array) -> None:
        settings.follow(x.shape)
        prepare(x)

    return Inputs(x, lambda: settings.layout.value, follow_and_prepare)


class Sheets(NamedTuple):
    """Contact sheets, with what they were made from."""

    x: Array
    spec: PoolSpec
    sample: int
    parts: list[Part]


class HasSpec(Protocol):
    @property
    def spec(self) -> PoolSpec: ...

    @spec.setter
    def spec(self, spec: PoolSpec) -> None: ...


class PooledInputs:
    """x under one spec, with a dy and the results."""

    def __init__(self, inputs: Inputs, settings: HasSpec) -> None:
        self.inputs = inputs
        self.settings = settings
        self.dys: dict[Shape, Array] = {}  # by shape, so that moving a slider loses no edit
        self._sheets: Sheets | None = None

    @property
    def spec(self) -> PoolSpec:
        """The spec of the settings, with a stated layout."""
        return with_layout_for(self.settings.spec, self.inputs.array.shape)

    @property
    def y(self) -> Array:
        layer = FORMULATIONS["dispatch"](self.spec, "numpy")
        return layer.forward(self.inputs.array, training=False)

    @property
    def dy(self) -> Array:
        shape = self._y_shape()
        return self.dys[shape].copy() if shape in self.dys else example_dy(shape)

    @dy.setter
    def dy(self, dy: ArrayLike) -> None:
        dy = as_numbers(dy, "dy").astype(float)
        shape = self._y_shape()
        if dy.shape != shape:
            raise ValueError(f"dy has shape {dy.shape}. Give it the shape of y, {shape}.")
        self.dys[shape] = dy

    @property
    def dx(self) -> Array:
        layer = FORMULATIONS["dispatch"](self.spec, "numpy")
        layer.forward(self.inputs.array)
        return layer.backward(self.dy)

    def planes(self) -> tuple[Array, PoolSpec, Array]:
        """The plane of x on show, the spec, and the plane of dy. Nothing else is made or copied."""
        x = self.inputs.plane
        spec = self.spec
        place_for_drawing(spec, x.shape)  # refuses what is too large to draw
        shape = spec.output_shape(self.inputs.array.shape)
        if shape in self.dys:
            return x, spec, self.inputs.plane_of(self.dys[shape])
        return x, spec, example_dy(shape, self.inputs.plane_of)

    def with_sheets(self, scene: Scene) -> Scene:
        """Add contact sheets for an x of many channels. Moving between channels reuses them."""
        x = self.inputs.array
        spec = self.spec
        sample, channel = self.inputs.index
        maps = to_nchw(x, spec.layout)[sample]
        if len(maps) < SHEET_FROM:
            return scene
        kept = self._sheets
        if not (kept and kept.x is x and kept.spec == spec and kept.sample == sample):
            kept = self._sheets = Sheets(x, spec, sample, contact_sheets(maps, spec))
        return under_sheets(scene, kept.parts, channel)

    def edit(self, part: Part, cell: Cell, text: str) -> None:
        if part.name == "dy":
            self.dy = self.inputs.edited(self.dy, cell, text)
        else:
            self.inputs.edit(part, cell, text)

    def _y_shape(self) -> Shape:
        spec = self.spec
        shape = self.inputs.array.shape
        batch, channels, height, width = nchw_shape(shape, spec.layout)
        place_windows(spec, height, width).check_result_size(batch * channels)
        return spec.output_shape(shape)
