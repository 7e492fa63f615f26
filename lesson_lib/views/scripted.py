"""A widget that a script of ours draws.

anywidget ignores every later message to a widget whose script took two seconds to load, as it
can in a busy browser. So the traits live in a plain box, and anywidget only starts the script.
"""

import base64
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import ipywidgets
import traitlets

from lesson_lib.views.lifetime import close_whole

WEB = Path(__file__).with_name("web")


@cache
def module_url(path: Path) -> str:
    """A script as an address. A notebook serves no files, so its imports become addresses too."""
    source = path.read_text(encoding="utf-8")
    for other in (*path.parent.glob("*.js"), *WEB.glob("*.js")):
        if (specifier := f'"./{other.name}"') in source:
            source = source.replace(specifier, f'"{module_url(other)}"')
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


class Starter(anywidget.AnyWidget):
    _esm = f'export {{ default }} from "{module_url(WEB / "starter.js")}";'  # so it loads once

    owner = traitlets.Unicode().tag(sync=True)
    url = traitlets.Unicode().tag(sync=True)
    css = traitlets.Unicode().tag(sync=True)


class Scripted(ipywidgets.VBox):
    """The default export of SCRIPT is {render({model, el})}, and its model is this widget."""

    SCRIPT: ClassVar[Path]
    STYLES: ClassVar[Path | None] = None

    def __init__(self, **traits: Any) -> None:
        super().__init__(_dom_classes=["pl-scripted"], **traits)
        css = self.STYLES.read_text(encoding="utf-8") if self.STYLES else ""
        self.children = [Starter(owner=self.model_id, url=module_url(self.SCRIPT), css=css)]

    def close(self) -> None:
        close_whole(self)
