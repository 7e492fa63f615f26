"""The slow work behind explore_resnet, in steps: getting the network, and its two passes."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from time import monotonic
from typing import ClassVar, NamedTuple

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments import pretrained
from lesson_lib.experiments.backpropagation import Backward, Forward
from lesson_lib.experiments.resnet import AS_TRAINED, IN_BROWSER, ResNet
from lesson_lib.experiments.resnet_results import Answer, Gradient, answer_of, gradient_of
from lesson_lib.widgets.shared.app import Step

LONGEST_STEP = 0.5  # seconds, after which the controls are heard again


class Weights:
    """A view's network: the one it was given, one that is saved, or a download."""

    shared: ClassVar[ResNet | None] = None  # so that all views need only one download

    def __init__(self, net: ResNet | None) -> None:
        self.net = net
        self.downloaded: float | None = None  # the share that has arrived, during a download
        self.problem = ""
        self._pieces: Iterator[float | ResNet] = iter(())
        self._has_looked = False

    def start_download(self) -> None:
        self._pieces = pretrained.read_in_steps()
        self.downloaded = 0
        self.problem = ""

    def next_step(self) -> Step | None:
        if self.net:
            return None
        if Weights.shared:
            return self._take_saved
        if self.downloaded is not None:
            return self._download_piece
        may_be_saved = pretrained.read_saved() if IN_BROWSER else not self._has_looked
        return self._take_saved if may_be_saved else None

    def _take_saved(self) -> None:
        self._has_looked = True
        self._use(Weights.shared or pretrained.read_saved())

    def _download_piece(self) -> None:
        self.downloaded = None  # so a download that fails, or is interrupted, is over
        try:
            news = next(self._pieces)
        except pretrained.Unavailable as reason:
            self.problem = str(reason).partition("\n")[0]
            return
        if isinstance(news, ResNet):
            self._use(news)
        else:
            self.downloaded = news

    def _use(self, net: ResNet | None) -> None:
        if net:
            self.net = net
            Weights.shared = net
            self.downloaded = None
            self.problem = ""


class Request(NamedTuple):
    """What the controls ask for."""

    spec: PoolSpec
    shift: int
    label: int | None  # None follows the class that the trained pooling gives
    channel: int
    backward: bool


class Passes:
    """One network on one photo. It remembers the last few passes, finished or not."""

    def __init__(self, net: ResNet, maps_after: Callable[[int], Array]) -> None:
        """`maps_after(shift)` gives the first layer's maps."""
        self._forward = lru_cache(2)(lambda shift, spec: Forward(net, maps_after(shift), spec))
        self._backward = lru_cache(2)(Backward)

    def next_step(self, request: Request) -> Step | None:
        if unfinished := self._unfinished(request):
            return lambda: _work_on(unfinished)
        return None

    def answer(self, request: Request) -> Answer | None:
        as_trained, kept = self._forwards(request)
        if as_trained.done and kept.done:
            return answer_of(kept, as_trained, self._label(request))
        return None

    def gradient(self, request: Request) -> Gradient | None:
        if not request.backward or self._unfinished(request):
            return None
        _, kept = self._forwards(request)
        label = self._label(request)
        result = self._backward(kept, label).result
        return result and gradient_of(kept, result, label, request.channel)

    def _forwards(self, request: Request) -> tuple[Forward, Forward]:
        return self._forward(0, AS_TRAINED), self._forward(request.shift, request.spec)

    def _label(self, request: Request) -> int:
        if request.label is not None:
            return request.label
        return int(self._forward(0, AS_TRAINED).probabilities.argmax())

    def _unfinished(self, request: Request) -> Forward | Backward | None:
        as_trained, kept = self._forwards(request)
        for one in (as_trained, kept):
            if not one.done:
                return one
        if not request.backward:
            return None
        going_back = self._backward(kept, self._label(request))
        return None if going_back.done else going_back


def _work_on(one_pass: Forward | Backward) -> None:
    end = monotonic() + LONGEST_STEP
    while not one_pass.done and monotonic() < end:
        one_pass.step()
