"""A widget that a script of ours draws.

anywidget ignores every later message to a widget whose script took two seconds to load, as it
can in a busy browser. So the traits live in a plain box, and anywidget only starts the script.
"""

import base64
import json
import re
from functools import cache
from pathlib import Path
from typing import ClassVar

import anywidget
import ipywidgets
import traitlets

from lesson_lib.views.lifetime import close_whole, replace_earlier

WEB = Path(__file__).with_name("web")
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

Output = tuple[dict[str, object], dict[str, object]]  # a cell's data by MIME type, and its metadata


def _imports(script: Path) -> list[Path]:
    """What it imports as "./name.js": scripts in the same folder, or else in views/web."""
    names = re.findall(r'"\./([\w-]+\.js)"', script.read_text(encoding="utf-8"))
    beside = [script.with_name(name) for name in names]
    return [path if path.exists() else WEB / path.name for path in beside]


@cache
def sources_for(script: Path) -> dict[str, str]:
    """A script and all that it needs, by name. Each comes after those that it imports."""
    sources: dict[str, str] = {}
    for imported in _imports(script):
        sources |= sources_for(imported)
    return sources | {script.name: script.read_text(encoding="utf-8")}


def module_url(script: Path) -> str:
    """A script as an address, with the addresses of its imports inside it."""
    source = script.read_text(encoding="utf-8")
    for imported in _imports(script):
        source = source.replace(f'"./{imported.name}"', f'"{module_url(imported)}"')
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


class Starter(anywidget.AnyWidget):
    _esm = f'export {{ default }} from "{module_url(WEB / "starter.js")}";'  # so it loads once

    owner = traitlets.Unicode().tag(sync=True)
    # Names and sources, as JSON. A notebook serves no files.
    scripts = traitlets.Unicode().tag(sync=True)
    css = traitlets.Unicode().tag(sync=True)


class Scripted(ipywidgets.VBox):
    """The default export of SCRIPT is {render({model, el})}, and its model is this widget."""

    SCRIPT: ClassVar[Path]
    STYLES: ClassVar[Path | None] = None

    _ipython_display_ = None  # in ipywidgets 7, it would be used in place of `_repr_mimebundle_`

    def __init__(self, **traits: object) -> None:
        super().__init__(_dom_classes=["pl-scripted"], **traits)
        sheets = [sheet for sheet in (self.STYLES, WEB / "notebook.css") if sheet]
        css = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
        scripts = json.dumps(sources_for(self.SCRIPT))
        self.children = [Starter(owner=self.model_id, scripts=scripts, css=css)]

    def close(self) -> None:
        close_whole(self)


def live_output(widget: ipywidgets.Widget, still: dict[str, str], notes: dict[str, str]) -> Output:
    """Show `widget` in this code cell, in place of what the cell showed when it last ran.

    `still` is for where there is no kernel. `notes` are saved with it, under the key by which
    workspace/save_hook.py knows our outputs.
    """
    replace_earlier(widget)
    pointer = {"version_major": 2, "version_minor": 1, "model_id": widget.model_id}
    # In Colab, anywidget's metadata names the widget manager that can run a script.
    _, metadata = _starter_in(widget)._repr_mimebundle_() or ({}, {})
    return {WIDGET_VIEW: pointer, **still}, {**metadata, "pooling_lessons": notes}


def _starter_in(widget: ipywidgets.Widget) -> Starter:
    """It is the last part of a scripted widget, and that is the last part of a view."""
    return widget if isinstance(widget, Starter) else _starter_in(widget.children[-1])
