"""explore_photo: a photo or a feature map before and after pooling, with a loupe."""

from collections.abc import Collection
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array, as_numbers
from lesson_lib.core.layouts import looks_like_photo
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.resnet_results import CLEAREST_MAP
from lesson_lib.experiments.stored_results import first_maps
from lesson_lib.files.images import BUNDLED, load_image
from lesson_lib.views.excerpt import (
    warm_up,
)
from lesson_lib.views.pictures import shrink
from lesson_lib.views.scene import Scene
from lesson_lib.views.text import size
from lesson_lib.widgets.photo_scene import look_of, photo_scene
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice, names
from lesson_lib.widgets.shared.examples import PHOTOS
from lesson_lib.widgets.shared.inputs import Inputs, PooledInputs
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

Source = str | PathLike[str] | bytes | ArrayLike

PANELS = ("winners", "unpool")
LONGEST_SIDE = 512  # larger files are shrunk, so that the sliders stay quick; upload.js too


class Photo:
    def __init__(self, image: Source, settings: SpecControls, panels: Collection[str]) -> None:
        self.settings = settings
        self.panels = names("panels", panels, PANELS)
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
        x = self.inputs.array
        self._prepare(x)  # a spec set from Python may have another layout
        shown = x if _is_colour(x) else self.inputs.plane
        _, channel = self.inputs.index
        scene = photo_scene(
            shown,
            self.settings.spec,
            look_of(shown, _is_photo(x)),
            channel,
            self.inputs.centre,
            self.panels,
            self.enlarge.value,
        )
        return self.pooling.with_sheets(scene)

    def _prepare(self, x: Array) -> None:
        if x.ndim > 3:
            raise ValueError(
                f"a picture cannot be {size(x.shape)}. "
                "Use (H, W), (H, W, 3) for colour, or (C, H, W) for feature maps."
            )
        layout = "NHWC" if x.ndim == 2 or _is_colour(x) else self._maps_layout
        self.settings.layout.value = layout
        self.settings.layout.enabled = False

    def _switch(self) -> None:
        self._photos[self._name] = self.inputs.own  # keep any edited pixels
        name = self.menu.value
        self._name = name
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
        maps = first_maps("chelsea")
        return maps if self._maps_layout == "NCHW" else np.moveaxis(maps, 0, -1)

    def _take_upload(self) -> None:
        file, pixels = uploaded(self.upload)
        name = f"{len(self.menu.options) - len(PHOTOS) + 1}. {file[:24]}"
        self._photos[name] = pixels[..., 0] if (pixels == pixels[..., :1]).all() else pixels
        self.menu.options = {**self.menu.options, name: name}
        self.menu.value = name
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
    """Whether the channels come last, as in a photo. Three colours count at any size."""
    return x.shape[2:] == (3,) or looks_like_photo(x.shape)


def _is_photo(x: Array) -> bool:
    """A single plane is a photo if it has whole numbers, or fractions from 0 to 1."""
    if x.ndim != 2:
        return _is_colour(x)
    return bool(x.min() >= 0 and (x.max() <= 1 or np.array_equal(x, x.round())))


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
