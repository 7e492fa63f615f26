"""An app in a notebook: its controls above one canvas, redrawn when anything changes."""

from collections.abc import Callable
from typing import TypedDict

import ipywidgets
from traitlets import Bunch

from lesson_lib.views.canvas import Canvas, output_of
from lesson_lib.views.lifetime import close_whole
from lesson_lib.views.scene import Scene, Spot
from lesson_lib.views.scripted import Output
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.bars import Bars
from lesson_lib.widgets.shared.base import Widget
from lesson_lib.widgets.shared.controls import Control


class CellEdit(TypedDict):
    """What the canvas sends when a number has been typed into a cell."""

    spot: Spot
    text: str


class NotebookWidget(Widget, ipywidgets.VBox):
    _ipython_display_ = None  # in ipywidgets 7, it would be used in place of `_repr_mimebundle_`

    def __init__(self, app: App) -> None:
        self._app = app
        self._bars = Bars(self._on_move)
        self._canvas = Canvas(app.redraw())
        self._canvas.on_msg(self._on_edit)
        self._canvas.observe(self._on_pick, "picked")
        self._canvas.observe(self._on_resume, "resumed")
        ipywidgets.VBox.__init__(self, self._rows(), _dom_classes=["pl-view"], layout={})

    def close(self) -> None:
        """Take it off the screen and let it be freed. Its state can still be read or shown."""
        if self.comm:
            self._bars.close()
            close_whole(self)
            self.__dict__.pop("_repr_mimebundle_", None)  # ipywidgets 8 has hidden the method

    def _on_move(self, control: Control, value: object) -> None:
        self._show(lambda: self._app.change(control, value))

    def _on_edit(self, _canvas: Canvas, edit: CellEdit, _buffers: object) -> None:
        part, row, col = edit["spot"]
        self._show(lambda: self._app.edit((part, row, col), edit["text"]))

    def _on_pick(self, change: Bunch) -> None:
        part, row, col, _count = change.new
        self._show(lambda: self._app.pick((part, row, col)), after_pick=True)

    def _on_resume(self, _change: Bunch) -> None:
        self._show(self._app.resume, after_pick=True)

    def _on_screen(self) -> tuple[Spot | None, int | None]:
        return self._canvas.lit, self._canvas.step

    def _rows(self) -> list[ipywidgets.Widget]:
        return [*self._bars.show(self._app.bars()), self._canvas]

    def _show(self, act: Callable[[], Scene], after_pick: bool = False) -> None:
        """Do something to the app, and draw its new scene. If the input is refused, say why."""
        try:
            scene = act()
        except ValueError as reason:
            self._canvas.message = str(reason)
            return
        if self.comm:
            self._canvas.show(scene, after_pick)
            self.children = self._rows()

    def _repr_mimebundle_(self, **_: object) -> Output:
        if not self.comm:  # it was closed, and a variable has kept it
            NotebookWidget.__init__(self, self._app)
        self._canvas.send_details()  # the kernel may be busy with later cells when they are wanted
        return output_of(self, self._app.drawn, repr(self))
