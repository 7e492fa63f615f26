"""explore_resnet: change the pooling of a trained network, and watch its answer and gradient."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from operator import attrgetter
from time import monotonic
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.spec import PoolSpec, check_spec
from lesson_lib.core.traces import Cell, taps_in
from lesson_lib.experiments import backpropagation, pretrained, resnet
from lesson_lib.experiments.resnet import AS_TRAINED, ResNet
from lesson_lib.files.images import BUNDLED, load_image
from lesson_lib.views.grids import listing
from lesson_lib.views.pictures import contact_sheet
from lesson_lib.views.scene import Part, Scene, Spot
from lesson_lib.views.text import size
from lesson_lib.widgets.photo import CLEAREST_MAP, Source, pixels_of, uploaded
from lesson_lib.widgets.resnet_pictures import Answer
from lesson_lib.widgets.resnet_scene import NO_POOLING, ON_PHOTO, ON_POOLED, Drawing, centres
from lesson_lib.widgets.shared.app import App, Step
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.examples import PHOTOS
from lesson_lib.widgets.shared.inputs import PooledInputs
from lesson_lib.widgets.shared.spec_controls import MODES, TWO_MODES, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

MAP = 112, 112
MOST_CELLS, MOST_TAPS = 120**2, 2**19  # in one pooled map, and in all its windows
TURN = 0.4  # seconds of work, after which the controls are heard again
WARNING = "The network was trained with max pooling, so other poolings can make its answer worse."


class Job:
    """Work that yields the share that is done, and last its result."""

    def __init__(self, steps: Iterator[Any]) -> None:
        self.steps, self.share = steps, 0.0
        self.result: Any = None

    def step(self) -> None:
        if isinstance(news := next(self.steps), float):
            self.share = news
        else:
            self.result = news


class ResNetView:
    """The view's state, with no toolkit. Setting `photo` or `spec` waits for the new answer."""

    def __init__(
        self, image: Source, spec: PoolSpec, net: ResNet | None = None, backward: bool = False
    ) -> None:
        if not isinstance(net, ResNet | None):
            raise TypeError(f"net is a {type(net).__name__}. Use the result of load_resnet().")
        self.net, self._has_looked, self._problem = net, False, ""
        self.sizes = SpecControls(AS_TRAINED, ["pool_size", "stride", "padding"])
        self.mode, self.shift = choice("switch", "", TWO_MODES), slider("shift", 0, 0, 16)
        self.backward = Control("check", "show the gradient", backward)
        self.channel = slider("map", CLEAREST_MAP, 0, 63)
        bundled = {words: name for words, name in PHOTOS.items() if name in BUNDLED}
        self.menu = choice("menu", "photo", bundled, on_change=self._start_again)
        self.upload = Control("photo", "Upload", on_change=self._take_upload)
        words = f"Download the network ({pretrained.MEGABYTES} MB)"
        self.button = Control("button", words, on_change=self._start_download)
        self._photos: dict[str, Array] = {}
        self._label: int | None = None  # the class that is followed
        self._download: Job | None = None
        self._answer: Answer | None = None
        self._gradients: backpropagation.Gradients | None = None
        self._point, self._pointed = (50.0, 42.0), cast(Spot, ("maps", 50, 42))
        self._precision: type = np.float64  # so that stored outputs are the same on any processor
        self.choose(spec)
        self.photo = image
        self._precision = np.float32  # twice as fast
        has_spec = cast(PooledInputs, SimpleNamespace(settings=self))
        self.app = App(
            self.bars, self.scene, pooling=has_spec, on_pick=self.pick, next_step=self.next_step
        )

    @property
    def spec(self) -> PoolSpec:
        return replace(self.sizes.spec, mode=self.mode.value) if self.mode.value else NO_POOLING

    @spec.setter
    def spec(self, spec: PoolSpec) -> None:
        self.choose(spec)
        self._work(np.inf)

    @property
    def photo(self) -> Any:
        """A bundled photo's name, or else its pixels."""
        return self._photos.get(self.menu.value, self.menu.value)

    @photo.setter
    def photo(self, image: Source) -> None:
        if isinstance(image, str) and image in BUNDLED:
            self.menu.value = image
        else:
            self._add_photo("your photo", pixels_of(image))
        self._start_again()
        self._work(np.inf)

    def bars(self) -> list[list[Control]]:
        [sliders] = self.sizes.bars()
        for one in sliders:
            one.enabled &= bool(self.mode.value)
        self.button.enabled = not self._download
        others = [self.shift, self.channel, self.menu, self.upload]
        return [[self.mode, self.backward, *sliders, *others] + [self.button] * (self.net is None)]

    def scene(self) -> Scene:
        placed, stale = self._placed(), self._take_results()
        photo, maps, sheet = self._first_layer(self.shift.value)
        place = self.channel.value, self._point, self._pointed, self.backward.value
        results = self._answer or self._waiting(), self._gradients, stale
        scene = Drawing(photo, maps, sheet, placed, *place, *results).scene()
        notes = [*scene.notes, *self._notes()]
        return replace(scene, notes=notes, problem=self._problem)

    def next_step(self) -> Step | None:
        with suppress(ValueError):  # the scene says why these settings cannot work
            self._placed()
            if self._next_job() or self._may_be_saved():
                return lambda: self._work(TURN)
        return None

    def pick(self, part: Part, cell: Cell) -> None:
        self._pointed = (part.name, *cell)
        if part.style == "bar" and self._answer:
            self._label = self._answer.listed[cell[0]]
        elif part.name == "maps sheet":
            self.channel.value = cell[0] * part.shape[1] + cell[1]
        elif part.name in ON_POOLED:
            rows, cols = centres(self._placed().rows), centres(self._placed().cols)
            self._point = rows.take(cell[0], mode="clip"), cols.take(cell[1], mode="clip")
        elif part.name not in ("class map", "means"):
            step = 2 if part.name in ON_PHOTO else 1
            self._point = cell[0] / step, cell[1] / step

    def choose(self, spec: PoolSpec) -> None:
        """Set the controls, and do not wait for the answer."""
        spec = replace(check_spec(spec), layout="NCHW")
        self.mode.options = (MODES if spec.mode == "pnorm" else TWO_MODES) | {"no pooling": ""}
        self.mode.value = "" if spec == NO_POOLING else spec.mode
        self.sizes.spec = AS_TRAINED if spec == NO_POOLING else spec

    def _placed(self) -> Windows:
        placed = place_windows(self.spec, *MAP)
        if placed.rows.count * placed.cols.count > MOST_CELLS or taps_in(placed) > MOST_TAPS:
            raise ValueError(
                f"it reads {taps_in(placed):,} cells and gives {size(placed.output_shape)} in "
                "each of 64 maps, so the network would take too long."
            )
        return placed

    def _notes(self) -> list[str]:
        if not self._answer:
            return []
        name = self._answer.net.names[self._answer.label]
        return [f"The class activation map and the gradient use the class “{name}”.", WARNING]

    def _waiting(self) -> Part:
        """What stands in the place of the later layers until they have a first answer."""
        share = self._download.share if self._download else 0
        words = f"Downloading: {share:.0%}" if self._download else "Press Download to see it."
        lines = ["Computing…" if self.net else words]
        look: dict[str, Any] = {"levels": [share], "cell": (180, 27)}
        return listing("rest", "the rest of the network", lines, "bar", **look)

    def _add_photo(self, name: str, pixels: Array) -> None:
        resnet.crop(pixels)  # it refuses what is not a photo
        name = f"{len(self._photos) + 1}. {name[:24]}"
        self._photos[name] = pixels
        self.menu.options, self.menu.value = {**self.menu.options, name: name}, name

    def _take_upload(self) -> None:
        self._add_photo(*uploaded(self.upload))
        self._start_again()

    def _start_download(self) -> None:
        self._download, self._problem = Job(pretrained.read_in_steps()), ""

    def _start_again(self) -> None:
        """Forget all work on the last photo or network. The new work is remembered for a while."""
        self._pixels = load_image(self.photo) if isinstance(self.photo, str) else self.photo
        self._label = None
        self._first_layer = lru_cache(2)(self._run_first_layer)
        self._forward, self._backward = lru_cache(2)(self._start_pass), lru_cache(2)(self._go_back)

    def _run_first_layer(self, shift: int) -> tuple[Array, Array, Part]:
        stem = self.net.stem if self.net else resnet.first_filters()
        maps = resnet.relu(resnet.convolve(resnet.prepare(self._pixels, shift), stem, stride=2))
        ends = np.stack([np.zeros(len(maps)), maps.max(axis=(1, 2)) + 1e-9], axis=1)
        sheet = contact_sheet("maps sheet", "Click a map to open it", maps, ends, MAP)
        return resnet.crop(self._pixels, shift), maps, replace(sheet, cell=(21, 21))

    def _start_pass(self, net: ResNet, shift: int, spec: PoolSpec) -> Job:
        maps: Array = self._first_layer(shift)[1].astype(self._precision, copy=False)
        return Job(backpropagation.forward(net, maps, spec))

    def _go_back(self, net: ResNet, forward: Job, label: int) -> Job:
        return Job(backpropagation.backward(net, forward.result, label))

    def _jobs(self) -> Iterator[Job]:
        """What the present settings need, in order. Each must be done before the next is known."""
        if self._download:
            yield self._download
        elif self.net:
            yield (trained := self._forward(self.net, 0, AS_TRAINED))
            yield (now := self._forward(self.net, self.shift.value, self.spec))
            if self._label is None:
                self._label = int(trained.result.probabilities.argmax())
            if self.backward.value:
                yield self._backward(self.net, now, self._label)

    def _next_job(self) -> Job | None:
        return next((job for job in self._jobs() if job.result is None), None)

    def _take_results(self) -> set[str]:
        """Keep whatever is ready, and name what is not."""
        ready = [job.result for job in takewhile(attrgetter("result"), self._jobs())]
        if not self.net:
            return set()
        if len(ready) >= 2 and self._label is not None:
            photo = self._first_layer(self.shift.value)[0]
            self._answer = Answer(self.net, photo, ready[1], ready[0].probabilities, self._label)
        if len(ready) == 3:
            self._gradients = ready[2]
        return {name for name, jobs in (("answer", 2), ("gradients", 3)) if len(ready) < jobs}

    def _may_be_saved(self) -> bool:
        """A disk is searched once, after the first scene. In a browser, any view may download."""
        if self.net or self._download:
            return False
        return bool(pretrained.read_saved()) if resnet.IN_BROWSER else not self._has_looked

    def _work(self, seconds: float) -> None:
        """Work for about this long. A turn ends early when it has an answer to show."""
        end, turn = monotonic() + seconds, seconds < np.inf
        if turn and self._may_be_saved():
            self._has_looked, self.net = True, pretrained.read_saved()
            self._start_again()
        with suppress(ValueError):  # the scene says why these settings cannot work
            self._placed()
            while (job := self._next_job()) and monotonic() < end:
                self._step(job)
                if turn and job.result:
                    break

    def _step(self, job: Job) -> None:
        try:
            job.step()
        except pretrained.Unavailable as reason:
            self._download, self._problem = None, str(reason).partition("\n")[0]
        except BaseException:  # an interrupted job cannot go on
            self._download = None
            self._start_again()
            raise
        if job is self._download and job.result:
            self.net, self._download = job.result, None
            self._start_again()


def explore_resnet(
    image: Source = "chelsea",
    spec: PoolSpec = AS_TRAINED,
    net: ResNet | None = None,
    *,
    backward: bool = False,
) -> Widget:
    """Show a photo's way through ResNet-18, with `spec` in place of its max pooling.

    With no `net`, the view uses saved weights if there are any, and otherwise has a button that
    downloads them. `backward` switches the gradient on.
    """
    return widget_for(ResNetView(image, spec, net, backward).app)
