"""The Python behind a page. It makes each figure from a lesson's own code, and answers for it.

This runs in web/worker.js, with NumPy and no Jupyter. Requests and replies are JSON.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from lesson_lib.exercises.guessing.form import Form
from lesson_lib.views.encode import first_message, images, second_message
from lesson_lib.views.scene import Scene
from lesson_lib.views.stills import Still
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control
from lesson_lib.widgets.shared.widget import Widget

Message = dict[str, Any]


class Figure:
    """An app, for web/figure.js."""

    def __init__(self, app: App) -> None:
        self.app = app
        # The page names each control by a key, and may move one before it has had any reply.
        self._keys = {control: key for key, control in enumerate(dict.fromkeys(chain(*app.bars())))}
        self._number = 0

    def answer(self, request: Message, content: bytes = b"") -> Message:
        try:
            self.act(request["kind"], request.get("value"), content)
        except ValueError as reason:
            self.app.redraw()
            return self.reply(request) | {"message": str(reason)}
        return self.reply(request)

    def act(self, kind: str, value: Any, content: bytes) -> Scene:
        if kind == "resumed":
            return self.app.resume()
        if kind == "edited":
            return self.app.edit(tuple(value["spot"]), value["text"])
        if kind == "picked":
            return self.app.pick(tuple(value))
        if kind == "moved":
            control, given = list(self._keys)[value[0]], value[1]
            if control.options:
                given = control.options[given]
            return self.app.change(control, (*given, content) if control.kind == "photo" else given)
        return self.app.drawn

    def reply(self, request: Message) -> Message:
        self._number += 1
        cursor = tuple(request.get("cursor") or ()) or None
        about = {"number": self._number, "afterPick": request["kind"] in ("picked", "resumed")}
        return {
            "scene": first_message(self.app.drawn, cursor, **about),
            "images": images(self.app.drawn),
            "bars": [list(map(self._describe, bar)) for bar in self.app.bars()],
            "message": "",
        }

    def details(self) -> Message:
        return {"details": second_message(self.app.drawn, number=self._number)}

    def opening(self) -> Message:
        """What a page holds, so that it can be pointed at and played before Python has loaded."""
        return self.answer({"kind": "opened", "value": ""}) | self.details()

    def _describe(self, control: Control) -> Message:
        """A control for web/controls.js. One with options is known by their words."""
        words = [name for name, value in control.options.items() if value == control.value]
        value = words[0] if words else None if control.kind == "photo" else control.value
        names = "kind", "label", "least", "most", "hint", "enabled"
        return {name: getattr(control, name) for name in names} | {
            "key": self._keys.setdefault(control, len(self._keys)),
            "options": list(control.options),
            "value": value,
        }


def run_script(script: Sequence[str]) -> list[Any]:
    """Run a cell after the statements that it needs, and return its pictures and forms."""
    shown: list[Any] = []
    names = {"__name__": "__main__", "display": lambda *things, **_: shown.extend(things)}
    for code in script:
        shown.clear()
        exec(code, names)
    return [
        Figure(thing._app) if isinstance(thing, Widget) else thing
        for thing in shown
        if isinstance(thing, Figure | Form | Widget) or (isinstance(thing, Still) and thing.scene)
    ]


def start(scripts_json: str) -> Callable[[str, bytes], str]:
    """The function that answers a page. A script runs when one of its figures is first named."""
    scripts: Mapping[str, list[str]] = json.loads(scripts_json)
    made: dict[str, list[Any]] = {}

    def answer(request: Message, content: bytes) -> Message | None:
        cell, _, place = request["figure"].partition("-")
        if cell not in made:
            made[cell] = run_script(scripts[cell])
        figure = made[cell][int(place)]
        if request["kind"] == "prepare":
            return None
        if request["kind"] == "wanted":
            return figure.details()
        return figure.answer(request, content)

    return lambda request, content: json.dumps(answer(json.loads(request), content))


def write_openings(scripts_file: str, openings_file: str) -> None:
    """While the site is built, draw each script's figures as a browser will."""
    openings: dict[str, Message] = {}
    for page, scripts in json.loads(Path(scripts_file).read_bytes()).items():
        openings[page] = {}
        for cell, script in scripts.items():
            with suppress(Exception):  # a cell that cannot run here keeps its stored output
                openings[page][cell] = list(map(_opening, run_script(script)))
    Path(openings_file).write_text(json.dumps(openings), encoding="utf-8")


def _opening(thing: Any) -> Message:
    if isinstance(thing, Form):
        return {"kind": "form", "posed": thing.posed}
    if isinstance(thing, Still) and (scene := thing.scene):
        still = Figure(App(list, lambda: scene, drawn=scene))
        return {"kind": "still", "text": thing.text} | still.opening()
    return {"kind": "app"} | thing.opening()
