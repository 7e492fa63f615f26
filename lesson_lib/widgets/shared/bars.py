"""Rows of controls, shown with ipywidgets. views/web/notebook.css gives them their look."""

from collections.abc import Callable
from functools import partial
from typing import TypedDict

import ipywidgets
import traitlets

from lesson_lib.views.lifetime import close_whole
from lesson_lib.views.scripted import WEB, Scripted
from lesson_lib.widgets.shared.controls import Control

MOST_TEXT_ROWS = 6


class Upload(Scripted):
    SCRIPT = WEB / "upload.js"

    description = traitlets.Unicode().tag(sync=True)


class Uploaded(TypedDict):
    """What upload.js sends, beside one buffer of RGBA pixels."""

    name: str
    width: int


WIDGETS: dict[str, Callable[..., ipywidgets.Widget]] = {
    "slider": ipywidgets.IntSlider,
    "number": ipywidgets.BoundedIntText,
    "scale": ipywidgets.SelectionSlider,
    "menu": ipywidgets.Dropdown,
    "switch": ipywidgets.ToggleButtons,
    "check": partial(ipywidgets.Checkbox, indent=False),
    "toggle": ipywidgets.ToggleButton,
    "text": ipywidgets.Textarea,
    "button": ipywidgets.Button,
    "photo": Upload,
    "label": ipywidgets.Label,
}


class Bars:
    """Keeps one ipywidget in step with each control, and calls `moved(control, value)`."""

    def __init__(self, moved: Callable[[Control, object], None]) -> None:
        self._moved = moved
        self._widgets: dict[Control, ipywidgets.Widget] = {}
        self._controls: dict[ipywidgets.Widget, Control] = {}
        self._boxes: list[ipywidgets.HBox] = []

    def show(self, bars: list[list[Control]]) -> list[ipywidgets.HBox]:
        """Return one box for each row, with its widgets brought up to date."""
        while len(self._boxes) < len(bars):
            self._boxes.append(ipywidgets.HBox(_dom_classes=["pl-controls"]))
        boxes = self._boxes[: len(bars)]
        for box, bar in zip(boxes, bars, strict=True):
            for control in bar:
                if control in self._widgets:
                    self._update(control)
                else:
                    self._create(control)
            box.children = [self._widgets[control] for control in bar]
        return boxes

    def close(self) -> None:
        for widget in (*self._widgets.values(), *self._boxes):
            close_whole(widget)

    def _create(self, control: Control) -> None:
        widget = WIDGETS[control.kind](**_traits(control))
        self._widgets[control] = widget
        self._controls[widget] = control
        widget.observe(self._on_value, "value")
        if control.kind == "button":
            widget.on_click(self._on_click)
        elif control.kind == "photo":
            widget.on_msg(self._on_upload)

    def _update(self, control: Control) -> None:
        widget = self._widgets[control]
        widget.unobserve(self._on_value, "value")  # this is not the learner's move
        for name, wanted in _traits(control).items():
            if getattr(widget, name) != wanted:
                setattr(widget, name, wanted)
        widget.observe(self._on_value, "value")

    def _on_value(self, change: traitlets.Bunch) -> None:
        self._moved(self._controls[change.owner], change.new)

    def _on_click(self, button: ipywidgets.Button) -> None:
        self._moved(self._controls[button], None)

    def _on_upload(self, button: Upload, photo: Uploaded, buffers: list[memoryview]) -> None:
        self._moved(self._controls[button], (photo["name"], photo["width"], buffers[0]))


def _traits(control: Control) -> dict[str, object]:
    """The value comes last, because new limits or options move it."""
    if control.kind == "label":
        return {"value": control.label}
    if control.kind == "photo":
        return {"description": control.label}
    traits: dict[str, object] = {"description": control.label, "disabled": not control.enabled}
    if control.kind == "button":
        return traits
    if control.kind in ("slider", "number"):
        traits |= {"max": control.most, "min": control.least}
    elif control.kind == "text":
        traits |= {"placeholder": control.hint, "rows": _text_rows(control)}
    elif control.options:
        traits["options"] = tuple(control.options.items())
    return traits | {"value": control.value}


def _text_rows(control: Control) -> int:
    """A box with no hint starts with text in it, and gets a spare row in case that wraps."""
    lines = control.value.count("\n") + 1
    return min(lines if control.hint else lines + 1, MOST_TEXT_ROWS)
