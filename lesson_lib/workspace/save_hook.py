"""A Jupyter Server extension that saves each of our widgets as its picture.

A widget lives in its kernel. A saved notebook that still points to one shows "model not found"
when it is opened again, although it also holds a picture. Installing the package puts
save_hook.json where every Jupyter server of the environment reads it, so this works without the
launcher.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
OURS = "pooling_lessons"  # the key that our widgets put in their output's metadata


def save_widgets_as_pictures(model: dict[str, Any], **_: object) -> None:
    """Drop the pointers to our own live widgets from a notebook that is about to be saved."""
    if model.get("type") != "notebook":
        return
    for cell in (model.get("content") or {}).get("cells", []):
        for output in cell.get("outputs", []):
            if OURS in output.get("metadata", {}):
                output["data"].pop(WIDGET_VIEW, None)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: "ServerApp") -> None:
    server.contents_manager.register_pre_save_hook(save_widgets_as_pictures)
