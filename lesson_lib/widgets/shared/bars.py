"""Rows of controls, shown with ipywidgets."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets
import traitlets

from lesson_lib.views.lifetime import close_whole
from lesson_lib.views.scripted import WEB, Scripted
from lesson_lib.widgets.shared.controls import Control


class Upload(Scripted):
    SCRIPT = WEB / "upload.js"

    description = traitlets.Unicode().tag(sync=True)


WIDGETS: dict[str, Callable[..., Any]] = {
    "slider": ipywidgets.IntSlider,
    "number": ipywidgets.BoundedIntText,
    "scale": ipywidgets.SelectionSlider,
    "menu": ipywidgets.Dropdown,
    "switch": ipywidgets.ToggleButtons,
    "check": partial(ipywidgets.Checkbox, indent=False),
    "toggle": partial(ipywidgets.ToggleButton, icon="sliders"),
    "text": ipywidgets.Textarea,
    "button": ipywidgets.Button,
    "photo": Upload,
    "label": ipywidgets.Label,
}


class Bars:
    """Keeps one ipywidget in step with each control, and calls `moved(control, value)`."""

    def __init__(self, moved: Callable[[Control, Any], None]) -> None:
        self._moved = moved
        self._widgets: dict[Control, Any] = {}
        self._controls: dict[Any, Control] = {}
        self._boxes: list[ipywidgets.HBox] = []

    def show(self, bars: list[list[Control]]) -> list[ipywidgets.HBox]:
        while len(self._boxes) < len(bars):
            self._boxes.append(ipywidgets.HBox(_dom_classes=["pl-controls"]))
        for box, bar in zip(self._boxes, bars, strict=False):
            box.children = [self._widget(control) for control in bar]
        return self._boxes[: len(bars)]

    def close(self) -> None:
        for widget in (*self._widgets.values(), *self._boxes):
            close_whole(widget)

    def _widget(self, control: Control) -> Any:
        traits = _traits(control)
        if control not in self._widgets:
            self._widgets[control] = widget = WIDGETS[control.kind](**traits)
            self._listen(control, widget)
        widget = self._widgets[control]
        if changed := {name: now for name, now in traits.items() if getattr(widget, name) != now}:
            widget.unobserve(self._on_value, "value")  # new options or limits move a value
            for name in traits if "options" in changed or "max" in changed else changed:
                setattr(widget, name, traits[name])
            widget.observe(self._on_value, "value")
        return widget

    def _listen(self, control: Control, widget: Any) -> None:
        self._controls[widget] = control
        widget.observe(self._on_value, "value")
        if control.kind == "button":
            widget.on_click(lambda _: self._moved(control, None))
        elif control.kind == "photo":
            widget.on_msg(
                lambda _, sent, rgba: self._moved(control, (sent["name"], sent["width"], *rgba))
            )

    def _on_value(self, change: Any) -> None:
        self._moved(self._controls[change.owner], change.new)


def _traits(control: Control) -> dict[str, Any]:
    if control.kind == "label":
        return {"value": control.label}
    traits: dict[str, Any] = {"description": control.label}
    if control.kind in ("slider", "number"):
        traits |= {"max": control.most, "min": control.least}
    elif control.kind == "text":
        traits |= {
            "placeholder": control.hint,
            "rows": min(control.value.count("\n") + 1 + (not control.hint), 6),
        }
    elif control.options:
        traits["options"] = tuple(control.options.items())
    if control.kind != "photo":
        traits["disabled"] = not control.enabled
    return traits if control.kind in ("button", "photo") else traits | {"value": control.value}
