"""Free the widgets that are no longer on screen. ipywidgets keeps each one until it is closed."""

from typing import Any, NamedTuple

import ipywidgets
from IPython import get_ipython


class Shown(NamedTuple):
    widget: ipywidgets.Widget
    code_cell: str
    run: int  # the number in brackets beside the code cell


_shown: list[Shown] = []


def close_whole(widget: ipywidgets.Widget) -> None:
    """Close a widget, and the widgets that it is made of."""
    own = [getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name)]
    for part in (*getattr(widget, "children", ()), *own):
        close_whole(part)
    ipywidgets.Widget.close(widget)


def replace_earlier(widget: ipywidgets.Widget) -> None:
    """Note that this code cell shows `widget`, and close what its earlier runs showed."""
    shell: Any = get_ipython()
    running = shell and shell.displayhook.exec_result
    if not running or not running.info.cell_id:  # not in a notebook
        return
    now = Shown(widget, running.info.cell_id, running.execution_count)
    replaced = [old for old in _shown if old.code_cell == now.code_cell and old.run != now.run]
    _shown[:] = [*(old for old in _shown if old not in replaced), now]
    for old in replaced:
        if all(old.widget is not other.widget for other in _shown):
            old.widget.close()
        if shell.user_ns["Out"].get(old.run) is old.widget:  # IPython keeps every result too
            del shell.user_ns["Out"][old.run]
            for names in (shell.user_ns, shell.user_ns_hidden):
                names.pop(f"_{old.run}", None)
