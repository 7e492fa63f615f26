"""explore_networks: what each trained network answers for a digit, at each place."""

from collections.abc import Mapping, Sequence

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Cell
from lesson_lib.experiments.digits import DIGIT_SIZE, OFFSETS, TRAINING_DIGITS, load_digits, place
from lesson_lib.experiments.network import Network
from lesson_lib.views import palette
from lesson_lib.views.pictures import heat_map
from lesson_lib.views.scene import Column, Focus, Part, Scene, box
from lesson_lib.views.text import bold
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import slider
from lesson_lib.widgets.shared.widget import Widget, widget_for

SIDE = 108
DIGITS_SHOWN = 50  # few enough for a slider to reach each one
PLACES = [(row, col) for row in range(OFFSETS) for col in range(OFFSETS)]
NOTES = (
    "More ink on a green pixel would increase the score of the answer. "
    "More ink on a purple pixel would decrease it.",
    "Each lower grid has one cell for each position of the digit. "
    "It is blue if the network is correct there.",
)


def networks_scene(networks: Mapping[str, Network], digit: Array, label: int, at: Cell) -> Scene:
    """Show what each network makes of one (1, 8, 8) digit: at one place, and at all of them."""
    images = place(np.stack([digit] * len(PLACES)), *np.transpose(PLACES))
    here = PLACES.index(at)
    image = images[here : here + 1]
    chances = {name: network.probabilities(images) for name, network in networks.items()}
    top = [heat_map("image", "", image[0, 0], SIDE)]
    bottom = [_places("places", np.arange(len(PLACES)) == here, palette.FOCUS)]
    columns = [Column("input", [*top, *bottom], subtitle=f"digit {label}", footer=["its position"])]
    for name, network in networks.items():
        answers = chances[name].argmax(axis=1)
        right = answers == label
        saliency = network.saliency(image)[0, 0]
        top.append(heat_map(f"{name} saliency", "", saliency, SIDE, hue=palette.GRADIENT))
        bottom.append(_places(f"{name} places", right))
        says = f"says {answers[here]} {'✓' if right[here] else '✗'}"
        footer = [f"{right.sum()} of {len(PLACES)}"]
        columns.append(Column(name, [top[-1], bottom[-1]], subtitle=says, footer=footer))
    corner = at[0] + DIGIT_SIZE - 1, at[1] + DIGIT_SIZE - 1
    marks = [box(part.name, at, corner, "dashed") for part in top]
    marks += [box(part.name, at) for part in bottom]

    def explain(part: str, cell: Cell) -> Focus | None:
        if part != "places":
            return None
        there = {name: chances[name][PLACES.index(cell)] for name in chances}
        return _focus(cell, label, there, bottom)

    return Scene(
        [columns],
        notes=NOTES,
        hint="Click a cell of a grid to move the digit there.",
        marks=marks,
        explain=explain,
        start=("places", *at),
        gap=12,
    )


def _places(name: str, filled: Array, hue: str = palette.VALUE) -> Part:
    """A square for each place that the digit's top left corner can have."""
    return Part(
        name,
        "",
        (OFFSETS, OFFSETS),
        texts=[""] * len(PLACES),
        levels=filled.astype(float).tolist(),
        cell=(SIDE / OFFSETS, SIDE / OFFSETS),
        hue=hue,
        link="" if name == "places" else "places",
        pickable=True,
    )


def _focus(cell: Cell, label: int, chances: Mapping[str, Array], parts: Sequence[Part]) -> Focus:
    correct = [name for name, row in chances.items() if row.argmax() == label]
    share = bold(f"{len(correct)} of {len(chances)}")
    caption = f"At row {cell[0]}, column {cell[1]}, {share} networks say {label}."
    answers = [f"{name} says {row.argmax()} ({row.max():.0%})" for name, row in chances.items()]
    boxes = [box(part.name, cell, style="dashed") for part in parts]
    return Focus([caption, "; ".join(answers)], boxes)


def explore_networks(networks: Mapping[str, Network]) -> Widget:
    """Move a test digit about, and see the answer and saliency of networks that name digits.

    >>> from lesson_lib import PoolSpec
    >>> view = explore_networks({"untrained": Network(PoolSpec("max", 4), classes=10)})
    """
    for name, network in networks.items():
        if not isinstance(network, Network):
            raise TypeError(f"{name!r} is a {type(network).__name__}. Pass a run's `.network`.")
        if (classes := len(network.weights["bias"])) != 10:
            raise ValueError(
                f"{name!r} has {classes} answers, so it does not classify digits. "
                "Pass networks that were trained on which_digit."
            )
    digit = slider("test digit", 0, 0, DIGITS_SHOWN - 1)
    row = slider("row", OFFSETS // 2, 0, OFFSETS - 1)
    column = slider("column", OFFSETS // 2, 0, OFFSETS - 1)
    networks = dict(networks)

    def scene() -> Scene:
        images, labels = load_digits()
        index = TRAINING_DIGITS + digit.value
        at = row.value, column.value
        return networks_scene(networks, images[index], int(labels[index]), at)

    def move_digit(_: Part, cell: Cell) -> None:
        row.value, column.value = cell

    return widget_for(App(lambda: [[digit, row, column]], scene, on_pick=move_digit))
