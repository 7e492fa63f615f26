"""What a reader can do next with a figure, as the requests that a page would send."""

from collections.abc import Iterator

from lesson_lib.site.figures import Figure, Message, shown_value
from lesson_lib.widgets.shared.controls import Control

MOST_PICKS = 16  # the cells of a part; picks in a larger one need Python


def only_sets_a_value(control: Control) -> bool:
    """A slider's `on_change` keeps something else in step with it, so a slider always counts."""
    return control.kind == "slider" or (control.kind != "button" and not control.on_change)


def requests_for(figure: Figure) -> Iterator[list[Message]]:
    """A list for each control, and for each small part that can be picked."""
    for key, control in figure.controls.items():
        if control.enabled:
            yield [{"kind": "moved", "value": [key, value]} for value in _values(control)]
    for part in figure.app.drawn.parts.values():
        if part.pickable and part.shape[0] * part.shape[1] <= MOST_PICKS:
            spots = ([part.name, *cell] for cell in part.cells())
            yield [{"kind": "picked", "value": spot, "cursor": spot} for spot in spots]


def _values(control: Control) -> list[object]:
    """As a page sends them, the nearest first. Nobody can foresee typing or an upload."""
    if control.kind == "button":
        return [None]
    if control.kind in ("check", "toggle"):
        return [not control.value, control.value]
    if control.kind == "slider":
        return [value for _, value in control.alternatives()]
    return sorted(control.options, key=lambda words: words == shown_value(control))


def run_name(request: Message) -> str:
    """Of several requests in a row with one name, only the last counts. Some have no name."""
    kind, value = request["kind"], request["value"]
    if kind == "picked" or (kind == "moved" and value[1] is not None):
        return f"{kind} {value[0]}"
    return ""
