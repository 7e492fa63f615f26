"""What an `explore_` function returns: the kind of widget that suits where Python runs."""

from importlib.util import find_spec

from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.base import Widget

__all__ = ["Widget", "widget_for"]


def widget_for(app: App) -> Widget:
    if not find_spec("ipywidgets"):  # the site's pages draw the app themselves
        return Widget(app)
    from lesson_lib.widgets.shared.notebook import NotebookWidget

    return NotebookWidget(app)
