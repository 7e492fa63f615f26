"""explore_photo: a photo or a feature map before and after pooling, with a loupe."""

from collections.abc import Collection
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, Shape, as_numbers
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments import resnet
from lesson_lib.files.images import BUNDLED, load_image
from lesson_lib.formulations.unpooling import unpool
from lesson_lib.phrases import number
from lesson_lib.views import loupe
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import (
    LOUPE_SIDE,
    CellRange,
    Centre,
    around,
    crop,
    layer_for,
    place_for_drawing,
    warm_up,
)
from lesson_lib.views.pictures import black_and_white, picture, shrink, to_scale
from lesson_lib.views.scene import Part, Scene
from lesson_lib.views.text import size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice, names
from lesson_lib.widgets.shared.examples import PHOTOS
from lesson_lib.widgets.shared.inputs import Inputs, PooledInputs
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

Source = str | PathLike[str] | bytes | ArrayLike

PANELS = ("winners", "unpool")
SIDE, SIDE_ALONE, CLOSE_UP_SIDE = 216, 288, 148
CLOSE_UP = 54  # pixels; shrunk to fit, lone winners would blur into grey
LONGEST_SIDE = 512  # larger files are shrunk, so that the sliders stay quick; upload.js too
CLEAREST_MAP = 62  # of the bundled feature maps, the one that shows the cat best


def photo_scene(
    x: Array, spec: PoolSpec, channel: int, centre: Centre, panels: Collection[str], enlarge: bool
) -> Scene:
    """x is (H, W), or (H, W, 3) under NHWC. The loupe and the winners are of one channel."""
    place_for_drawing(spec, x.shape[:2])
    layer = layer_for(x, spec)
    y = layer.forward(x.astype(float), training=bool(panels) and spec.mode == "max")

    def plane(array: Array) -> Array:
        return array if array.ndim == 2 else array[..., channel]

    cells = LOUPE_SIDE if x.dtype.kind != "f" else LOUPE_SIDE // 2  # fractions need wider cells
    shown = around(centre, plane(x), spec, plane(y), plane(y), plane(x), cells)  # no dy or dx
    diagram = Diagram(shown, backward=False, cell=loupe.CELL)
    ends = black, white = black_and_white(x)
    brightest = max(black_and_white(y)[1] if y.any() else white, white)  # a p-norm outgrows x
    side = SIDE if panels else SIDE_ALONE
    y_side = side if enlarge else to_scale(side, y.shape, x.shape)
    rows = [
        [_photo("x", "before", x, side, ends), _photo("y", "after", y, y_side, (black, brightest))],
        [diagram.x_grid("x in the frame"), diagram.y_grid("y in the frame")],
    ]
    notes = [f"The result has {y.size / x.size:.1%} as many values as the input."]
    if ends != (0, 255):
        notes.append(f"Black is {number(black)}, and white is {number(white)}.")
    if number(brightest) != number(white):
        notes.append(f"The largest result is {number(brightest)}, so the result is drawn darker.")
    if (indices := layer.indices) is not None:
        near = _near(shown.real_inputs, x.shape)
        if "winners" in panels:
            won = unpool(np.ones(plane(y).shape, bool), plane(indices), x.shape[:2])
            dimmed = black + 0.6 * (crop(plane(x), near) - float(black))
            marked = np.where(crop(won, near), white, dimmed)
            rows[0].append(_close_up("winners", "winners, close up", marked, near, ends))
            notes.append(
                f"{won.mean():.1%} of the pixels won a window. They are white in the close-up."
            )
        if "unpool" in panels:
            unpooled = crop(unpool(y, indices, x.shape, spec.layout), near)
            rows[1].append(_close_up("unpooled", "unpooled, close up", unpooled, near, ends))
    elif panels:
        notes.append("Only max pooling has winners to show or unpool.")
    scene = loupe.with_loupe(diagram, rows)
    scene.notes = [*notes, *scene.notes]
    return scene


def _photo(name: str, when: str, values: Array, side: float, ends: tuple[float, float]) -> Part:
    title = f"{when} · {size(values.shape[:2])}"
    return picture(f"{name} map", title, values, side, ends, pickable=True, elastic=True)


def _close_up(
    name: str, title: str, values: Array, near: CellRange, ends: tuple[float, float]
) -> Part:
    return picture(name, title, values, CLOSE_UP_SIDE, ends, origin=(near[0].start, near[1].start))


def _near(block: CellRange, shape: Shape) -> CellRange:
    """The pixels around the loupe."""
    top, left = (
        max(0, min(cells[len(cells) // 2] - CLOSE_UP // 2, length - CLOSE_UP))
        for cells, length in zip(block, shape, strict=False)
    )
    return range(top, top + CLOSE_UP), range(left, left + CLOSE_UP)


class Photo:
    def __init__(self, image: Source, settings: SpecControls, panels: Collection[str]) -> None:
        self.settings, self.panels = settings, names("panels", panels, PANELS)
        self._maps_layout = settings.layout.value
        pixels = pixels_of(image)
        own = "your picture" if pixels.ndim == 2 or _is_colour(pixels) else "your feature maps"
        self._name = image if isinstance(image, str) and image in BUNDLED else own
        self._photos = {self._name: pixels}
        self.menu = choice("menu", "photo", {self._name: self._name} | PHOTOS)
        self.menu.on_change = self._switch
        self._alone = not (self.panels or isinstance(image, str | PathLike | bytes))
        self.enlarge = Control("check", "enlarge the result", False)
        self.upload = Control("photo", "Upload", on_change=self._take_upload)
        self.inputs = Inputs(self._photos[self._name], lambda: settings.layout.value, self._prepare)
        self._aim()
        self.pooling = PooledInputs(self.inputs, settings)
        self.app = App(self.bars, self.scene, inputs=self.inputs, pooling=self.pooling)
        warm_up("loops", backward=False)

    def bars(self) -> list[list[Control]]:
        presets = "presets" in self.settings.shown
        own = [] if self._alone else [self.enlarge, self.menu, self.upload]
        return self.settings.bars(*own, *self.inputs.controls(presets))

    def scene(self) -> Scene:
        self._prepare(x := self.inputs.array)  # a spec set from Python may have another layout
        shown, channel = x if _is_colour(x) else self.inputs.plane, self.inputs.index[1]
        options = self.inputs.centre, self.panels, self.enlarge.value
        return self.pooling.with_sheets(photo_scene(shown, self.settings.spec, channel, *options))

    def _prepare(self, x: Array) -> None:
        if x.ndim > 3:
            raise ValueError(
                f"a picture cannot be {size(x.shape)}. "
                "Use (H, W), (H, W, 3) for colour, or (C, H, W) for feature maps."
            )
        layout = "NHWC" if x.ndim == 2 or _is_colour(x) else self._maps_layout
        self.settings.layout.value, self.settings.layout.enabled = layout, False

    def _switch(self) -> None:
        self._photos[self._name] = self.inputs.own  # keep any edited pixels
        name = self._name = self.menu.value
        self.inputs.x = self._photos[name] if name in self._photos else self._bundled(name)
        self.inputs.channel.value = CLEAREST_MAP if name == "maps" else 0
        self._aim()

    def _aim(self) -> None:
        """Start on a feature map's largest value. A photo's subject is often above its middle."""
        x = self.inputs.plane
        row, col = divmod(int(x.argmax()), x.shape[1])
        peak = (row + 0.5) / len(x), (col + 0.5) / x.shape[1]
        self.inputs.centre = peak if x.dtype.kind == "f" and x.any() else (0.3, 0.5)

    def _bundled(self, name: str) -> Array:
        if name != "maps":
            return load_image(name)
        maps = resnet.first_layer(resnet.prepare(load_image("chelsea")))
        return maps if self._maps_layout == "NCHW" else np.moveaxis(maps, 0, -1)

    def _take_upload(self) -> None:
        file, pixels = uploaded(self.upload)
        name = f"{len(self.menu.options) - len(PHOTOS) + 1}. {file[:24]}"
        self._photos[name] = pixels[..., 0] if (pixels == pixels[..., :1]).all() else pixels
        self.menu.options, self.menu.value = {**self.menu.options, name: name}, name
        self._switch()


def uploaded(button: Control) -> tuple[str, Array]:
    """The name and the colour pixels of the file that a "photo" control has taken."""
    file, width, rgba = button.value
    if not width:
        raise ValueError(
            f"This browser cannot read “{file}” as a picture. Export it as a JPEG or PNG."
        )
    return file, np.frombuffer(rgba, np.uint8).reshape(-1, width, 4)[..., :3]


def _is_colour(x: Array) -> bool:
    return x.shape[2:] == (3,)


def pixels_of(image: Source) -> Array:
    if not isinstance(image, str | PathLike | bytes):
        return as_numbers(image, "image")
    return shrink(load_image(image), LONGEST_SIDE).round().astype(np.uint8)


def explore_photo(
    image: Source = "camera",
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = BASIC,
    panels: Collection[str] = PANELS,
) -> Widget:
    """Pool a photo: a bundled name, a file, an (H, W) or (H, W, 3) array, or (C, H, W) maps.

    `panels` takes "winners" and "unpool". A file is shrunk to at most 512 pixels a side.
    An array with no panels is shown alone, without the menu of other photos.
    """
    return widget_for(Photo(image, SpecControls(spec or PoolSpec("max", 4), controls), panels).app)
