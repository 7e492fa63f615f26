"""The figure on the explorer's own page: an app for each tab, and the address of its state."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.resnet import AS_TRAINED
from lesson_lib.site.address_controls import every_control, set_controls, write_controls
from lesson_lib.site.figures import Figure, Message
from lesson_lib.views.scene import Spot
from lesson_lib.widgets.explorer import CONTROLS, Explorer
from lesson_lib.widgets.formulations import formulations_app
from lesson_lib.widgets.photo import PANELS, Photo
from lesson_lib.widgets.resnet import ResNetView
from lesson_lib.widgets.shared import address
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.examples import EXAMPLE, example_x
from lesson_lib.widgets.shared.inputs import HasSpec, PooledInputs
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls

OPENING = "mode=max&pool_size=2&shape=4&dy=tens&gradient=false"
UPLOAD_IS_MISSING = (
    "This is a different photo. The link was made with an uploaded one, and a link cannot hold "
    "that. Press Upload to choose it again."
)


class Tab(NamedTuple):
    make: Callable[[], App]
    has_photos: bool = False  # then its name is the key for the photo; the others share one x
    shares_spec: bool = True


def _numbers() -> App:
    return Explorer(None, PoolSpec(), (*CONTROLS, "gradient"), ("backward", "formula", "call")).app


def _photo() -> App:
    return Photo("camera", SpecControls(PoolSpec(), (*BASIC, "more")), PANELS).app


def _network() -> App:
    return ResNetView("chelsea", AS_TRAINED).app


TABS = {
    "numbers": Tab(_numbers),
    "photo": Tab(_photo, has_photos=True),
    "network": Tab(_network, has_photos=True, shares_spec=False),
    "formulations": Tab(lambda: formulations_app(controls=(*BASIC, "more"))),
}


class ExplorerFigure(Figure):
    def __init__(self) -> None:
        super().__init__(_numbers())
        self.tab = "numbers"
        self._apps = {self.tab: self.app}
        self._grid = _pooling(self.app)  # of the latest tab without photos
        self._spec = PoolSpec()  # of the latest tab that shares it
        self._uploads: dict[str, list[object]] = {tab: [] for tab in TABS}
        self._open(OPENING)

    def act(self, kind: str, value: Any, content: bytes = b"") -> None:
        if kind == "opened":
            self._open_or_explain(value)
        elif kind == "tab":
            self._switch_tab(value)
            self.app.redraw()
        else:
            super().act(kind, value, content)
        if content:
            self._uploads[self.tab].append((*value[1], content))

    def reply(self, request: Message) -> Message:
        return super().reply(request) | {"address": self._address(), "tab": self.tab}

    def _address(self) -> str:
        """It has the edited cells on every tab, so that they survive Back and a reload."""
        pieces = []
        if TABS[self.tab].has_photos:
            pieces.append(f"{self.tab}={_in_address(self._control('photo').value)}")
        elif self.tab != "numbers":
            pieces.append(f"tab={self.tab}")
        pooling = PooledInputs(self._grid.inputs, _settings(self.app))
        pooling.dys = self._grid.dys
        pieces += address.write_pooling(pooling)
        pieces += write_controls(self.app)
        if self.app.inputs and self._has_frame():
            pieces.append("frame={:.6g},{:.6g}".format(*self.app.inputs.centre))
        return "&".join(pieces)

    def _open_or_explain(self, text: str) -> None:
        try:
            is_complete = self._open(text)
        except ValueError as reason:
            self._open(OPENING)
            message = f"This address cannot be read, so here is the usual pooling: {reason}"
            raise ValueError(message) from None
        if not is_complete:
            raise ValueError(UPLOAD_IS_MISSING)

    def _open(self, text: str) -> bool:
        """Return False if the address names an upload that this page does not have."""
        given = address.split_address(text) or address.split_address(OPENING)
        tab, photo = _take_tab(given)
        frame = given.pop("frame", "")
        cell = given.pop("cell", "")
        keys = [key for key in given if address.is_about_pooling(key) and key != "layout"]
        spec, x, dy = address.read_pooling({key: given.pop(key) for key in keys})
        if photo and not any(key.startswith("dy") for key in keys):
            dy = None

        self._apps.pop(tab, None)  # so that nothing is left of the view before
        self._spec = PoolSpec()
        self._enter(tab)
        if spec:
            _settings(self.app).spec = spec
        has_photo = self._choose_photo(photo) if photo else True
        if not has_photo:
            given.pop("channel", None)  # the photo that stands in may have no colours
        self._take_numbers(x, dy)
        set_controls(self.app, given)
        if not photo:
            self._restore(x)
        if frame and self.app.inputs:
            self.app.inputs.centre = _read_frame(frame)
        self.app.redraw()
        if cell:
            self._light(_read_cell(cell))
        return has_photo

    def _take_numbers(self, x: Array, dy: Array | None) -> None:
        """A link to a photo that names no numbers, as a thing to see, keeps the edited cells."""
        present = self._grid.inputs.x
        is_edited = not np.array_equal(present, example_x(*present.shape))
        is_photo = TABS[self.tab].has_photos
        if not (is_photo and is_edited and x.tolist() == EXAMPLE):
            self._grid.inputs.x = x
        if not is_photo:
            self._grid.dys.clear()
        if dy is not None:
            self._grid.dys[dy.shape] = dy.astype(float)

    def _switch_tab(self, tab: str) -> None:
        if TABS[self.tab].shares_spec:
            self._spec = _settings(self.app).spec
        self._enter(tab)

    def _enter(self, tab: str) -> None:
        is_new = tab not in self._apps
        if is_new:
            self._apps[tab] = TABS[tab].make()
        self.tab = tab
        self.app = self._apps[tab]
        if is_new:
            self._upload_again()
        if TABS[tab].shares_spec:
            settings = _settings(self.app)
            settings.spec = replace(self._spec, layout=settings.spec.layout)
        if not TABS[tab].has_photos and (pooling := _pooling(self.app)) is not self._grid:
            pooling.inputs.x = self._grid.inputs.x
            pooling.dys = self._grid.dys
            self._grid = pooling

    def _upload_again(self) -> None:
        for upload in self._uploads[self.tab]:
            [button] = [one for one in every_control(self.app) if one.kind == "photo"]
            self.app.change(button, upload)

    def _choose_photo(self, name: str) -> bool:
        menu = self._control("photo")
        values = {_in_address(value): value for value in menu.options.values()}
        if name not in values and re.fullmatch(r"upload\d+", name):
            return False
        value = values[word(self.tab, name, list(values))]
        if value != menu.value:
            self.app.change(menu, value)
        return True

    def _restore(self, x: Array) -> None:
        """A preset or a paste may have changed x. Its menu stays as the address has it."""
        inputs = self._grid.inputs
        if inputs.array.shape != x.shape:
            inputs.x = x
        for row, col in np.argwhere(inputs.array != x).tolist():
            inputs.edit(inputs.alone().parts["x"], (row, col), str(x[row, col]))

    def _light(self, cell: Spot) -> None:
        name, row, col = cell
        self.app.pick((f"{name} map", row, col))  # on a photo, the frame goes there
        if self.app.drawn.shows(cell):
            self.app.drawn.start = cell

    def _has_frame(self) -> bool:
        return any(part.pickable for part in self.app.drawn.parts.values())

    def _control(self, label: str) -> Control:
        return next(one for one in every_control(self.app) if one.label == label)


def _settings(app: App) -> HasSpec:
    assert app.settings  # every tab has them
    return app.settings


def _pooling(app: App) -> PooledInputs:
    assert app.pooling  # every tab but the network's has one
    return app.pooling


def _take_tab(given: dict[str, str]) -> tuple[str, str]:
    """Remove the keys that name the tab. Return it, and its photo if it has one."""
    photos = {tab: given.pop(tab).lower() for tab in TABS if TABS[tab].has_photos and tab in given}
    others = [tab for tab in TABS if not TABS[tab].has_photos]
    tab = word("tab", given.pop("tab", "numbers").lower(), others)
    return photos.popitem() if photos else (tab, "")


def _in_address(photo: str) -> str:
    """An upload is “1. cat.jpg” in its menu. The file's name stays out of a link."""
    number, dot, _ = photo.partition(". ")
    return f"upload{number}" if dot else photo


def _read_frame(text: str) -> tuple[float, float]:
    shares = [address.read_number(piece) for piece in text.split(",")]
    if len(shares) != 2 or not all(0 <= share <= 1 for share in shares):
        raise ValueError(f"“{text[:40]}” is not a place. Write it like frame=0.3,0.5.")
    return shares[0], shares[1]


def _read_cell(text: str) -> Spot:
    found = re.fullmatch(r"(d?[xy])\[(\d{1,9}), *(\d{1,9})]", text.lower())
    if not found:
        raise ValueError(f"“{text[:40]}” is not a cell. Write it like cell=y[0,1].")
    return found[1], int(found[2]), int(found[3])
