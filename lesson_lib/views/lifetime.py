"""Free the widgets that are no longer on screen. ipywidgets keeps each one until it is closed."""

from typing import NamedTuple

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell


class CellRun(NamedTuple):
    """One run of a code cell."""

    cell_id: str
    number: int  # the one in brackets beside the code cell


_shown: dict[CellRun, list[ipywidgets.Widget]] = {}


def close_whole(widget: ipywidgets.Widget) -> None:
    """Close a widget, and the widgets that it is made of."""
    for child in getattr(widget, "children", ()):
        close_whole(child)
    for name in ("layout", "style"):
        if widget.has_trait(name):
            getattr(widget, name).close()
    ipywidgets.Widget.close(widget)


def replace_earlier(widget: ipywidgets.Widget) -> None:
    """Note that this code cell shows `widget`, and close what its earlier runs showed."""
    shell = get_ipython()
    if not shell or not (now := _present_run(shell)):
        return
    _shown.setdefault(now, []).append(widget)
    earlier = [run for run in _shown if run.cell_id == now.cell_id and run != now]
    for run in earlier:
        for old in _shown.pop(run):
            if not any(old in widgets for widgets in _shown.values()):
                old.close()
            _forget_result(shell, run, old)


def _present_run(shell: InteractiveShell) -> CellRun | None:
    """None outside a notebook's code cell."""
    running = shell.displayhook.exec_result
    if not running:
        return None
    request = getattr(shell, "parent_header", {})
    id_in_colab = request.get("metadata", {}).get("colab", {}).get("cell_id")
    cell_id = running.info.cell_id or id_in_colab
    return CellRun(cell_id, running.execution_count) if cell_id else None


def _forget_result(shell: InteractiveShell, run: CellRun, widget: ipywidgets.Widget) -> None:
    """IPython keeps the result of run 7 too, as `Out[7]` and as `_7`."""
    if shell.user_ns["Out"].get(run.number) is widget:
        del shell.user_ns["Out"][run.number]
        shell.user_ns.pop(f"_{run.number}", None)
        shell.user_ns_hidden.pop(f"_{run.number}", None)
