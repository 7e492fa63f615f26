"""A scene in a notebook: live in the browser, with a picture and numbers for where it cannot be."""

import base64
from importlib.util import find_spec

import ipywidgets
import traitlets

from lesson_lib.views.encode import first_message, images, second_message
from lesson_lib.views.scene import Scene, Spot
from lesson_lib.views.scripted import WEB, Output, Scripted, live_output

STILL = "This is a still picture. Run the notebook's code cells to use it."


class Canvas(Scripted):
    """Traits, unlike messages, drop stale values while the kernel is busy, so a drag keeps up."""

    SCRIPT = WEB / "notebook.js"
    STYLES = WEB / "canvas.css"

    bare = traitlets.Bool().tag(sync=True)  # a picture alone, with no words beside it
    scene = traitlets.Unicode().tag(sync=True)
    details = traitlets.Unicode().tag(sync=True)
    message = traitlets.Unicode().tag(sync=True)
    wanted = traitlets.Int().tag(sync=True)  # the number of the scene whose details are asked for
    cursor = traitlets.Any([]).tag(sync=True)  # a spot, or empty
    pinned = traitlets.Any([]).tag(sync=True)  # likewise
    picked = traitlets.Any([]).tag(sync=True)  # a spot, then a count, so that a repeat is a change
    step = traitlets.Int(None, allow_none=True).tag(sync=True)  # at which it is paused
    resumed = traitlets.Int().tag(sync=True)  # the number of the scene whose slow work may go on

    def __init__(self, scene: Scene, bare: bool = False) -> None:
        super().__init__(bare=bare)
        self._number = 0
        self.show(scene)

    @property
    def lit(self) -> Spot | None:
        return tuple(self.pinned or self.cursor) or None

    def show(self, scene: Scene, after_pick: bool = False) -> None:
        self._drawn = scene
        self._number += 1
        cursor: Spot | None = tuple(self.cursor) or None
        with self.hold_sync():
            self._set_images(scene)
            self.scene = first_message(scene, cursor, number=self._number, afterPick=after_pick)
            self.message = ""
            self.step = None
            if self.pinned and not scene.shows(tuple(self.pinned)):
                self.pinned = []

    def _set_images(self, scene: Scene) -> None:
        """Each image has a trait of its own, so one that has not changed is not sent again."""
        for index, url in images(scene).items():
            name = f"image_{index}"
            if not self.has_trait(name):
                self.add_traits(**{name: traitlets.Unicode().tag(sync=True)})
            setattr(self, name, url)

    def send_details(self) -> None:
        self.details = second_message(self._drawn, number=self._number)

    @traitlets.observe("wanted")
    def _answer(self, _change: object) -> None:
        if self.wanted == self._number:
            self.send_details()


def output_of(widget: ipywidgets.Widget, scene: Scene, text: str, **notes: str) -> Output:
    """The live widget; a picture for where there is no kernel; and numbers for nbval."""
    still = {"text/plain": text}
    if find_spec("matplotlib"):  # a browser's Python has none
        from lesson_lib.views.figures import draw, to_png

        start = scene.focus_at(scene.start) if scene.start else None
        notice = "" if isinstance(widget, Canvas) else STILL  # a canvas alone has no controls
        still["image/png"] = base64.b64encode(to_png(draw(scene, start, notice=notice))).decode()
    return live_output(widget, still, notes)
