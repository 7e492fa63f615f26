"""The Python behind a page. It makes each figure from a lesson's own code, and answers for it.

This runs in web/worker.js, with NumPy and no Jupyter. Requests and replies are JSON.
A request has a `kind` and a `value`. A reply is a scene, its images and its controls.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from lesson_lib.exercises.guessing.form import Form
from lesson_lib.views.encode import first_message, images, second_message
from lesson_lib.views.stills import Still
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.widget import Widget

Message = dict[str, Any]


class Figure:
    """An app, for web/figure.js."""

    def __init__(self, app: App) -> None:
        self.app = app

    @property
    def controls(self) -> dict[str, Control]:
        """Those on show, by their keys."""
        return by_key(chain(*self.app.bars()))

    def answer(self, request: Message, content: bytes = b"") -> Message:
        """Do what is asked, and reply. `content` is the pixels of an uploaded photo."""
        try:
            self.act(request["kind"], request.get("value"), content)
        except ValueError as reason:
            self.app.redraw()
            return self.reply(request) | {"message": str(reason)}
        return self.reply(request)

    def act(self, kind: str, value: Any, content: bytes = b"") -> None:
        self.app.autoplay = False
        if kind == "moved":
            key, moved_to = value
            self._move(key, moved_to, content)
        elif kind == "edited":
            self.app.edit(tuple(value["spot"]), value["text"])
        elif kind == "picked":
            self.app.pick(tuple(value))
        elif kind == "resumed":
            self.app.resume()

    def reply(self, request: Message) -> Message:
        cursor = tuple(request.get("cursor") or ()) or None
        keys = {control: key for key, control in self.controls.items()}
        return {
            "scene": first_message(self.app.drawn, cursor),
            "images": images(self.app.drawn),
            "bars": [[_describe(one, keys[one]) for one in bar] for bar in self.app.bars()],
            "message": "",
        }

    def details(self) -> str:
        return second_message(self.app.drawn)

    def _move(self, key: str, value: Any, content: bytes) -> None:
        control = self.controls.get(key)
        if control is None:  # an earlier move has taken it away
            return
        if control.options:
            value = control.options.get(value, control.value)
        if control.kind == "photo":
            value = *value, content
        self.app.change(control, value)


def by_key(controls: Iterable[Control]) -> dict[str, Control]:
    """Give each control a key that does not depend on what the reader did before."""
    counts: Counter[str] = Counter()
    keyed = {}
    for control in dict.fromkeys(controls):
        name = _name(control)
        counts[name] += 1
        keyed[name if counts[name] == 1 else f"{name} {counts[name]}"] = control
    return keyed


def shown_value(control: Control) -> Any:
    """The value as a page knows it. An option is known by its words."""
    if control.kind in ("photo", "button"):
        return None
    for words, value in control.options.items():
        if value == control.value:
            return words
    return control.value


def _name(control: Control) -> str:
    if control.kind in ("button", "label"):  # their words change, as from Play to Pause
        return control.kind
    return control.label or " or ".join(list(control.options)[:2])


def _describe(control: Control, key: str) -> Message:
    """A control for web/controls.js."""
    return {
        "key": key,
        "kind": control.kind,
        "label": control.label,
        "value": shown_value(control),
        "least": control.least,
        "most": control.most,
        "options": list(control.options),
        "hint": control.hint,
        "enabled": control.enabled,
    }


def run_script(script: Sequence[str]) -> list[Figure | Form | Still]:
    """Run a cell after the statements that it needs, and return its pictures and forms."""
    shown: list[object] = []
    names = {"__name__": "__main__", "display": lambda *things, **_: shown.extend(things)}
    for code in script:
        shown.clear()
        exec(code, names)
    things: list[Figure | Form | Still] = []
    for thing in shown:
        if isinstance(thing, Widget):
            things.append(Figure(thing._app))
        elif isinstance(thing, Figure | Form) or (isinstance(thing, Still) and thing.scene):
            things.append(thing)
    return things


def make_figure(script: Sequence[str], place: int) -> Figure:
    """`place` counts the things that the script shows, from 0."""
    figure = run_script(script)[place]
    assert isinstance(figure, Figure)
    return figure


_on_page: dict[str, Figure] = {}  # by name


def answer(request_json: str, content: bytes = b"") -> str:
    """What the worker calls. A figure is "made" first, and the later requests name it."""
    request = json.loads(request_json)
    name = request["figure"]
    if request["kind"] == "made":
        _on_page[name] = make_figure(request["script"], request["place"])
        return json.dumps(None)
    if request["kind"] == "wanted":
        return json.dumps(_on_page[name].details())
    return json.dumps(_on_page[name].answer(request, content))
