"""An app in a notebook: its controls above one canvas, redrawn when anything changes."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from lesson_lib.views.canvas import Canvas, output_of
from lesson_lib.views.lifetime import close_whole
from lesson_lib.views.scene import Scene, Spot
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.bars import Bars
from lesson_lib.widgets.shared.widget import Widget


class NotebookWidget(Widget, ipywidgets.VBox):
    def __init__(self, app: App) -> None:
        self._app, self._canvas = app, Canvas(app.redraw())
        self._bars = Bars(lambda control, value: self._show(lambda: app.change(control, value)))
        children = [*self._bars.show(app.bars()), self._canvas]
        ipywidgets.VBox.__init__(self, children, _dom_classes=["pl-view"], layout={})
        self._canvas.on_msg(
            lambda _, sent, __: self._show(lambda: app.edit(tuple(sent["spot"]), sent["text"]))
        )
        self._canvas.observe(
            lambda sent: self._show(lambda: app.pick(tuple(sent.new[:3])), True), "picked"
        )
        self._canvas.observe(lambda _: self._show(app.resume, True), "resumed")

    def close(self) -> None:
        """Take it off the screen and let it be freed. Its state can still be read or shown."""
        if self.comm:
            self._bars.close()
            close_whole(self)
            del self._repr_mimebundle_  # ipywidgets has hidden the method

    def _on_screen(self) -> tuple[Spot | None, int | None]:
        return tuple(self._canvas.pinned or self._canvas.cursor) or None, self._canvas.step

    def _show(self, act: Callable[[], Scene], after_pick: bool = False) -> None:
        """Do something to the app, and draw its new scene. If the input is refused, say why."""
        try:
            scene = act()
            if self.comm:
                self._canvas.show(scene, after_pick)
                self.children = [*self._bars.show(self._app.bars()), self._canvas]
        except ValueError as reason:
            self._canvas.message = str(reason)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        if not self.comm:  # it was closed, and a variable has kept it
            NotebookWidget.__init__(self, self._app)
        self._canvas.send_details()  # the kernel may be busy with later cells when they are wanted
        return output_of(self, self._app.drawn, repr(self))
