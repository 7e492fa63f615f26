"""The figure on the explorer's own page."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.resnet import AS_TRAINED
from lesson_lib.site.figures import Figure, Message
from lesson_lib.views.scene import Scene
from lesson_lib.widgets.explorer import CONTROLS, Explorer
from lesson_lib.widgets.photo import PANELS, Photo
from lesson_lib.widgets.resnet import ResNetView
from lesson_lib.widgets.shared.address import TRACKING, State, read_address, to_address
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.inputs import PooledInputs
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls

OPENING = "mode=max&pool_size=2&shape=4&gradient=false"


class ExplorerFigure(Figure):
    """Three tabs. The numbers and the photo share their pooling, and the network has its own."""

    def __init__(self) -> None:
        self.tab, self.numbers = "numbers", _numbers()
        super().__init__(self.numbers.app)

    @cached_property
    def photo(self) -> Photo:
        return Photo("camera", SpecControls(PoolSpec(), (*BASIC, "more")), PANELS)

    @cached_property
    def network(self) -> ResNetView:
        return ResNetView("chelsea", AS_TRAINED)

    def act(self, kind: str, value: Any, content: bytes) -> Scene:
        if kind == "opened":
            self._open(self._read(value))
        elif kind == "tab":
            self._switch_tab(value)
            self.app.redraw()
        return super().act(kind, value, content)

    def reply(self, request: Message) -> Message:
        return super().reply(request) | {"address": self._address(), "tab": self.tab}

    def _read(self, address: str) -> State:
        try:
            return read_address(address if TRACKING.sub("", address).strip("#?& ") else OPENING)
        except ValueError as reason:
            self._open(read_address(OPENING))
            raise ValueError(
                f"This address cannot be read, so here is the usual pooling: {reason}"
            ) from None

    def _open(self, state: State) -> None:
        name = state.network or state.photo
        if not name:
            self.numbers = _numbers()
            self.numbers.gradient.value = state.gradient
        if not name or state.x.tolist() != EXAMPLE:  # a link to a photo keeps the edited cells
            self.numbers.inputs.x = state.x
        if state.dy is not None:
            self.numbers.pooling.dys[state.dy.shape] = state.dy.astype(float)
        self._switch_tab("network" if state.network else "photo" if state.photo else "numbers")
        if state.network:
            self.network.choose(state.spec)
            self.network.backward.value, self.network.shift.value = state.gradient, state.shift
        elif state.photo:
            self.photo.settings.spec, self.photo.enlarge.value = state.spec, state.enlarge
        else:
            self.numbers.settings.spec = state.spec
        if name:
            self._show_photo(name)
        self.app.redraw()
        if state.cell:  # on a photo, the frame goes there
            self.app.pick((f"{state.cell[0]} map", *state.cell[1:]))
            if self.app.drawn.shows(state.cell):
                self.app.drawn.start = state.cell

    def _show_photo(self, name: str) -> None:
        menu = getattr(self, self.tab).menu
        values = {_in_address(value): value for value in menu.options.values()}
        if name not in values:
            raise ValueError(
                "This is a different photo. The link was made with an uploaded one, and a link "
                "cannot hold that. Press Upload to choose it again."
            )
        if values[name] != menu.value:  # or the network would start its work again
            self.app.change(menu, values[name])

    def _switch_tab(self, tab: str) -> None:
        numbers = self.numbers.settings
        if self.tab == "photo":
            numbers.spec = replace(self.photo.settings.spec, layout=numbers.layout.value)
        if tab == "photo":
            self.photo.settings.spec = numbers.spec
        self.tab, self.app = tab, getattr(self, tab).app

    def _address(self) -> str:
        """It has the edited cells on every tab, so that they survive Back and a reload."""
        view = getattr(self, self.tab)
        pooling = PooledInputs(self.numbers.inputs, view.app.pooling.settings)
        pooling.dys = self.numbers.pooling.dys
        if self.tab == "numbers":
            return to_address(pooling) + "&gradient=false" * (not view.gradient.value)
        address = f"{self.tab}={_in_address(view.menu.value)}&{to_address(pooling)}"
        if self.tab == "photo":
            return address + "&enlarge=true" * view.enlarge.value
        shift = f"&shift={view.shift.value}" if view.shift.value else ""
        return address + "&gradient=true" * view.backward.value + shift


def _numbers() -> Explorer:
    return Explorer(None, PoolSpec(), (*CONTROLS, "gradient"), ("formula", "call"))


def _in_address(photo: str) -> str:
    """An upload is “1. cat.jpg” in its menu. The file's name stays out of a link."""
    number, dot, _ = photo.partition(". ")
    return f"upload{number}" if dot else photo
