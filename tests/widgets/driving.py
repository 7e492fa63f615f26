"""Work a widget from Python, as the browser would, and read back what it sent there."""

import gc
import json
import random
from contextlib import suppress
from itertools import chain

import ipywidgets
import numpy as np

from lesson_lib.views.canvas import Canvas
from lesson_lib.views.scene import Part
from lesson_lib.widgets.shared.notebook import NotebookWidget

EMPTY_PART = vars(Part("", "", (0, 0)))  # the message leaves out empty fields


def descendants(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from descendants(child)


def canvas(view):
    return next(widget for widget in descendants(view) if isinstance(widget, Canvas))


def control(view, description):
    return next(w for w in descendants(view) if getattr(w, "description", None) == description)


def settings(widget):
    """Every value that a control can be given."""
    if isinstance(widget, ipywidgets.IntSlider):
        return list(range(widget.min, widget.max + 1, widget.max // 17 + 1))
    if isinstance(widget, ipywidgets.Checkbox):
        return [not widget.value, widget.value]
    if isinstance(widget, ipywidgets.BoundedIntText):
        return [1, 7]
    return list(getattr(widget, "_options_values", ()))


def sweep(view):
    """Move each control through its range and back, yielding after every move."""
    with suppress(StopIteration):
        control(view, "More").value = True
    for widget in list(descendants(view)):
        if values := settings(widget):
            for value in [*values, widget.value]:
                widget.value = value
                yield


def scene(view):
    sent = json.loads(canvas(view).scene)
    return sent | {"parts": {part["name"]: EMPTY_PART | part for part in sent["parts"]}}


def details(view):
    """Ask for every cell's sentences and the steps, as the browser does."""
    canvas(view).wanted = scene(view)["number"]
    return json.loads(canvas(view).details)


def pick(view, *spot):
    canvas(view).picked = [*spot, scene(view)["number"]]


def rest(view):
    """Let slow work go on for as long as the scene asks, as the browser does."""
    while scene(view)["resume_after"] is not None:
        canvas(view).resumed = scene(view)["number"]


def read(text):
    text = text.removeprefix("cell ").removeprefix("col ")  # a winner that a layer kept
    return float(text.replace("−", "-").replace("∞", "inf") or "nan")


def numbers(part):
    return np.reshape([read(text) for text in part["texts"]], part["shape"])


def assert_shows(part, plane):
    """The part's real cells are `plane`'s, to the digits shown."""
    top, left = part["origin"]
    rounding = 0.05 if part["cell"][1] <= 22 else 0.005
    for position, ((row, col), shown) in enumerate(np.ndenumerate(numbers(part))):
        if str(position) not in part["hatched"]:
            expected = float(plane[top + row, left + col])
            same = np.isclose(shown, expected, rtol=rounding, atol=1e-9, equal_nan=True)
            assert same, f"{part['name']}[{top + row},{left + col}] shows {shown}, not {expected}"


def type_into(view, spot, text):
    canvas(view)._handle_custom_msg({"spot": spot, "text": text}, [])


def wander(view, moves=25):
    """Move controls at random, and leave them there, to reach settings that take several moves."""
    rng = random.Random(0)
    for _ in range(moves):
        if movable := [widget for widget in descendants(view) if settings(widget)]:
            widget = rng.choice(movable)
            widget.value = rng.choice(settings(widget))
            yield


def print_layouts():
    """For each view in this process, one scene of each layout that its controls reach, as JSON."""
    layouts = {}
    for view in [thing for thing in gc.get_objects() if type(thing) is NotebookWidget]:
        for _ in chain(sweep(view), wander(view)):
            sent = json.loads(canvas(view).scene)
            shapes = [(part["shape"], part["cell"], part["font"]) for part in sent["parts"]]
            layouts[str(shapes)] = json.dumps(sent)
    print(json.dumps([*layouts.values()]))
