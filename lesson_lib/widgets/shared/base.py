"""An app with its state as attributes, and no screen."""

from collections.abc import Callable
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

from lesson_lib.views.encode import to_text
from lesson_lib.views.scene import Scene, Spot
from lesson_lib.widgets.shared.app import App


def _shared(holder: str, name: str, about: str) -> Any:
    """An attribute of the app's state. A widget whose app has no such state does not have it."""
    find = attrgetter(f"_app.{holder}")

    def assign(widget: "Widget", value: object) -> None:
        setattr(find(widget), name, value)
        widget._show(widget._app.redraw)

    return property(lambda widget: getattr(find(widget), name), assign, doc=about)


class Widget:
    """It needs no toolkit. A subclass puts it on a screen."""

    x = _shared("inputs", "x", "The input, with any edits.")
    spec = _shared("settings", "spec", "The pooling that the controls describe.")
    y = _shared("pooling", "y", "The output.")
    dy = _shared("pooling", "dy", "The gradient that arrives at y.")
    dx = _shared("pooling", "dx", "The gradient that leaves x.")
    specs = property(lambda widget: widget._app.specs(), doc="Each pooling, if it has several.")

    def __init__(self, app: App) -> None:
        self._app = app
        app.redraw()

    def save(self, path: str | PathLike[str]) -> None:
        """Save the picture on screen as .png or .svg, or its steps as a .gif."""
        try:
            from lesson_lib.views.slides import save  # it needs matplotlib, which is slow to load
        except ImportError as missing:
            raise ImportError(f"saving needs {missing.name}. Use the installed course.") from None
        lit, step = self._on_screen()
        save(self._app.drawn, Path(path).expanduser(), lit, step, self._app.frames)

    def _on_screen(self) -> tuple[Spot | None, int | None]:
        """The cell that is lit, and the step at which the picture is paused."""
        return None, None

    def _show(self, act: Callable[[], Scene]) -> None:
        """Do something to the app. With no screen, its new scene is not drawn."""
        act()

    def __repr__(self) -> str:
        return to_text(self._app.drawn)
