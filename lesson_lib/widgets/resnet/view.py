"""explore_resnet's controls and state."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import place_windows
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.core.traces import Cell, taps_in
from lesson_lib.experiments import pretrained, resnet
from lesson_lib.experiments.resnet import AS_TRAINED, ResNet
from lesson_lib.experiments.resnet_results import CLEAREST_MAP, Answer, Gradient, few
from lesson_lib.experiments.stored_results import POOLINGS, read_results
from lesson_lib.files.images import BUNDLED, load_image
from lesson_lib.views.scene import Part, Scene
from lesson_lib.views.text import size
from lesson_lib.widgets.photo import Source, pixels_of, uploaded
from lesson_lib.widgets.resnet import close_up, line
from lesson_lib.widgets.resnet.drawing import Drawing
from lesson_lib.widgets.resnet.work import Passes, Request, Weights
from lesson_lib.widgets.shared.app import App, Step
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.spec_controls import MODES, TWO_MODES, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

MAP_SIDE = 112
MOST_CELLS = 120**2  # in one pooled map
MOST_TAPS = 2**19  # in all of its windows
DOWNLOAD = f"Download the network ({pretrained.MEGABYTES} MB)"


class ResNetView:
    """Setting `photo` or `spec` waits for the new answer."""

    def __init__(
        self, image: Source, spec: PoolSpec, net: ResNet | None = None, backward: bool = False
    ) -> None:
        if not isinstance(net, ResNet | None):
            raise TypeError(f"net is a {type(net).__name__}. Use the result of load_resnet().")
        self.weights = Weights(net)
        self.menu = choice("menu", "photo", line.PHOTOS, on_change=self._start_again)
        self.mode = choice("switch", "", TWO_MODES)
        self.backward = choice("switch", "", line.DIRECTIONS, bool(backward))
        self.button = Control("button", DOWNLOAD, on_change=self.weights.start_download)
        self.sizes = SpecControls(AS_TRAINED, ["pool_size", "stride", "padding"])
        self.shift = slider("shift", 0, 0, 16)
        self.channel = slider("map", CLEAREST_MAP, 0, 63)
        self.upload = Control("photo", "Upload", on_change=self._take_upload)
        self.label = Control("number", "class", None, most=pretrained.CLASSES - 1)
        self.row = Control("number", "row", close_up.EYE[0], most=MAP_SIDE - 1)
        self.col = Control("number", "column", close_up.EYE[1], most=MAP_SIDE - 1)
        self._photos: dict[str, Array] = {}
        self._answer: Answer | None = None
        self._gradient: Gradient | None = None
        self.choose(spec)
        self._open(image)
        self._precision: type = np.float64  # so that stored outputs are the same on any processor
        if net:
            self._wait()
        self._precision = np.float32  # twice as fast
        self.app = App(
            self.bars,
            self.scene,
            settings=self,
            on_pick=self.pick,
            next_step=self.next_step,
            unseen=lambda: [self.label, self.row, self.col],
        )

    @property
    def spec(self) -> PoolSpec:
        if not self.mode.value:
            return line.NO_POOLING
        return replace(self.sizes.spec, mode=self.mode.value)

    @spec.setter
    def spec(self, spec: PoolSpec) -> None:
        self.choose(spec)
        self._wait()

    @property
    def photo(self) -> Source:
        """A bundled photo's name, or else its pixels."""
        return self._photos.get(self.menu.value, self.menu.value)

    @photo.setter
    def photo(self, image: Source) -> None:
        self._open(image)
        self._wait()

    def choose(self, spec: PoolSpec) -> None:
        """Set the controls, and do not wait for the answer."""
        spec = replace(check_spec(spec), layout="NCHW")
        self.mode.options = (MODES if spec.mode == "pnorm" else TWO_MODES) | {"no pooling": ""}
        self.mode.value = "" if spec == line.NO_POOLING else spec.mode
        self.sizes.spec = AS_TRAINED if spec == line.NO_POOLING else spec

    def bars(self) -> list[list[Control]]:
        more = self.sizes.opener
        main = [self.menu, self.mode, self.backward, more]
        if not self.weights.net and not self._stored(self._request()):
            self.button.enabled = self.weights.downloaded is None
            self.button.label = "Try again" if self.weights.problem else DOWNLOAD
            main.append(self.button)
        [sliders] = self.sizes.bars()
        if not self.mode.value:
            for one in sliders:
                one.enabled = False
        return [main, [*sliders, self.shift, self.channel, self.upload] if more.value else []]

    def scene(self) -> Scene:
        request = self._request()
        _refuse_slow_pooling(request.spec)
        stored = self._stored(request)
        answer, gradient = stored or self._computed(request)
        if answer or not self.weights.net:  # else the last one stays, until the next is computed
            self._answer = answer
        if gradient or not self.weights.net:
            self._gradient = gradient
        photo, maps = self._first_layer(self.shift.value)
        scene = Drawing(
            line.Stem(photo, few(maps, request.channel), request.spec),
            self.channel.value,
            (round(self.row.value), round(self.col.value)),
            self.backward.value,
            self._answer,
            self._gradient,
            answer_is_new=answer is not None,
            gradient_is_new=gradient is not None,
        ).scene()
        if not answer or (self.backward.value and not gradient):
            scene.caption = self._status()
        elif request.spec != AS_TRAINED or request.shift:
            before = f"With the trained pooling and no shift: {answer.followed}."
            scene.notes = [before, *scene.notes]
        if stored:
            scene.notes = [*scene.notes, line.STORED]
        else:
            scene.problem = self.weights.problem
        return scene

    def pick(self, part: Part, cell: Cell) -> None:
        if part.name == "classes" and self._answer:
            self.label.value = self._answer.listed[cell[0]].label
        elif part.follows:
            self.row.value = cell[0] * MAP_SIDE // part.shape[0]
            self.col.value = cell[1] * MAP_SIDE // part.shape[1]

    def next_step(self) -> Step | None:
        with suppress(ValueError):  # the scene says why these settings cannot work
            request = self._request()
            _refuse_slow_pooling(request.spec)
            if passes := self._passes():
                return passes.next_step(request)
            if not self._stored(request) or self.weights.downloaded is not None:
                return self.weights.next_step()
        return None

    def _wait(self) -> None:
        while step := self.next_step():
            step()

    def _request(self) -> Request:
        return Request(
            self.spec, self.shift.value, self.label.value, self.channel.value, self.backward.value
        )

    def _stored(self, request: Request) -> tuple[Answer, Gradient] | None:
        """Until there is a network, stored results serve the settings that they are for."""
        if self.weights.net or self.menu.value not in BUNDLED or request.shift:
            return None
        if request.spec not in POOLINGS.values():
            return None
        if request.backward and request.channel != CLEAREST_MAP:
            return None
        answer, gradient = read_results(self.menu.value, request.spec.mode)
        return (answer, gradient) if request.label in (None, answer.followed.label) else None

    def _computed(self, request: Request) -> tuple[Answer | None, Gradient | None]:
        if passes := self._passes():
            return passes.answer(request), passes.gradient(request)
        return None, None

    def _status(self) -> str:
        if self.weights.net:
            return "Computing…"
        if self.weights.downloaded is not None:
            return f"Downloading the network: {self.weights.downloaded:.0%}"
        return "These settings need the whole network. Download it to see the result."

    def _open(self, image: Source) -> None:
        if isinstance(image, str) and image in BUNDLED:
            self.menu.value = image
        else:
            self._add_photo("your photo", pixels_of(image))
        self._start_again()

    def _take_upload(self) -> None:
        self._add_photo(*uploaded(self.upload))
        self._start_again()

    def _add_photo(self, name: str, pixels: Array) -> None:
        resnet.crop(pixels)  # it refuses what is not a photo
        name = f"{len(self._photos) + 1}. {name[:24]}"
        self._photos[name] = pixels
        self.menu.options = {**self.menu.options, name: name}
        self.menu.value = name

    def _start_again(self) -> None:
        """Forget all work on the last photo."""
        name = self.menu.value
        self._pixels = self._photos[name] if name in self._photos else load_image(name)
        self.label.value = None
        self._first_layer = lru_cache(2)(self._run_first_layer)
        self._started: Passes | None = None

    def _run_first_layer(self, shift: int) -> tuple[Array, Array]:
        maps = resnet.first_layer(resnet.prepare(self._pixels, shift))
        return resnet.crop(self._pixels, shift), maps

    def _passes(self) -> Passes | None:
        if self.weights.net and not self._started:
            self._started = Passes(self.weights.net, self._maps_after)
        return self._started

    def _maps_after(self, shift: int) -> Array:
        _, maps = self._first_layer(shift)
        return maps.astype(self._precision, copy=False)


def _refuse_slow_pooling(spec: PoolSpec) -> None:
    placed = place_windows(spec, MAP_SIDE, MAP_SIDE)
    if placed.rows.count * placed.cols.count > MOST_CELLS or taps_in(placed) > MOST_TAPS:
        raise ValueError(
            f"it reads {taps_in(placed):,} cells and gives {size(placed.output_shape)} in "
            "each of 64 maps, so the network would take too long."
        )


def explore_resnet(
    image: Source = "chelsea",
    spec: PoolSpec = AS_TRAINED,
    net: ResNet | None = None,
    *,
    backward: bool = False,
) -> Widget:
    """Show a photo's way through ResNet-18, with `spec` in place of its max pooling.

    With no `net`, the view shows stored results for the bundled photos. For other settings it uses
    saved weights, or offers to download them. `backward` shows the gradient.
    """
    return widget_for(ResNetView(image, spec, net, backward).app)
