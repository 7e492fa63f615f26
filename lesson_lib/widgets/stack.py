"""explore_stack: one deep unit's gradient, followed back through a stack of layers."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.conventions import read_layer
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.stack import conv
from lesson_lib.views.scene import Scene
from lesson_lib.views.text import size
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice, names
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.widget import Widget, widget_for
from lesson_lib.widgets.stack_scene import LONGEST_SIDE, pair_text, shapes_through, stack_scene

CONTROLS = ("network", "layers", "presets")
MOST_ADDED = 6  # layers
MOST_GIVEN = 24
# Named by kind, window and stride. Odd windows are padded, as most networks pad them.
LAYERS = {
    f"{kind} {side}/{stride}": conv(side, stride, padding)
    if kind == "conv"
    else PoolSpec(kind, side, stride, padding)
    for kind in ("max", "avg", "conv")
    for side, stride, padding in ((2, 2, 0), (3, 2, 1), (3, 1, 1), (5, 1, 2), (7, 2, 3))
}
NETWORKS = {
    "three maxes": ["max 2/2"] * 3,
    "three averages": ["avg 2/2"] * 3,
    "no pooling": ["conv 3/1"] * 3,
    "like VGG": ["conv 3/1", "max 2/2", "conv 3/1", "max 2/2"],
    "like ResNet's stem": ["conv 7/2", "max 3/2", "conv 3/1"],
}


class Stack:
    def __init__(
        self, x: ArrayLike | None, network: str | Iterable[object], controls: Collection[str]
    ) -> None:
        self.shown = names("controls", controls, CONTROLS)
        self.layers = dict(LAYERS)
        self.networks = dict(NETWORKS)
        if not isinstance(network, str):
            given = list(network.values() if isinstance(network, Mapping) else network)
            if not 0 < len(given) <= MOST_GIVEN:
                raise ValueError(f"that is {len(given)} layers. Pass from 1 to {MOST_GIVEN}.")
            self.networks["yours"] = [self._name(layer) for layer in given]
            network = "yours"
        network = word("network", network, list(self.networks), ", or a list of layers")
        self.network = choice("menu", "network", list(self.networks), network, on_change=self.load)
        self.add = Control("button", "Add a layer", on_change=lambda: self.grow("max 2/2"))
        self.remove = Control("button", "Remove the last", on_change=self.shorten)
        self.load()
        self.inputs = Inputs(self._example() if x is None else x)

    def load(self) -> None:
        self.slots: list[Control] = []
        for layer in self.networks[self.network.value]:
            self.grow(layer)

    def grow(self, layer: str) -> None:
        self.slots.append(choice("menu", str(len(self.slots) + 1), list(self.layers), layer))

    def shorten(self) -> None:
        if len(self.slots) > 1:
            self.slots.pop()

    def specs(self) -> list[PoolSpec]:
        return [self.layers[slot.value] for slot in self.slots]

    def bars(self) -> list[list[Control]]:
        most = max(MOST_ADDED, *map(len, self.networks.values()))
        self.add.enabled = len(self.slots) < most
        self.remove.enabled = len(self.slots) > 1
        menu = [self.network] if "network" in self.shown else []
        pickers = self.inputs.controls("presets" in self.shown)
        if "layers" not in self.shown:
            return [[*menu, *pickers]]
        return [[*menu, self.add, self.remove, *pickers], self.slots]

    def scene(self) -> Scene:
        layers = [(slot.value, self.layers[slot.value]) for slot in self.slots]
        return stack_scene(self.inputs.plane, layers, self.inputs.centre)

    def _name(self, layer: object) -> str:
        """Find one of the user's layers in the menu, or add it there."""
        if isinstance(layer, str) and (name := " ".join(layer.lower().split())) in self.layers:
            return name
        spec = getattr(layer, "spec", layer)
        spec = spec if isinstance(spec, PoolSpec) else read_layer(layer)
        if known := [name for name in self.layers if self.layers[name] == spec]:
            return known[0]
        if spec.output_size:
            bins = [count or "all" for count in spec.output_size]
            name = f"{spec.mode} to {size(bins)}"
        else:
            name = f"{spec.mode} {pair_text(spec.pool_size)}/{pair_text(spec.stride)}"
        while name in self.layers:
            name += "′"
        self.layers[name] = spec
        return name

    def _example(self) -> ArrayLike:
        side = 16
        try:
            shapes_through((side, side), self.specs())
        except ValueError:  # too small for these layers
            side = LONGEST_SIDE
        return np.random.default_rng(0).integers(0, 100, (side, side))


def explore_stack(
    x: ArrayLike | None = None,
    network: str | Iterable[object] = "three maxes",
    *,
    controls: Collection[str] = CONTROLS,
) -> Widget:
    """Follow one deep unit's gradient back to an x of up to 32x32, against its receptive field.

    `network` is a preset's name, or a list of specs, names such as "conv 3/1", or pasted layers.
    `controls` takes "network", "layers" and "presets".

    >>> explore_stack(network=["conv 3/1", PoolSpec("max", 4)]).specs[1]
    PoolSpec('max', pool_size=4)
    """
    stack = Stack(x, network, controls)
    return widget_for(App(stack.bars, stack.scene, inputs=stack.inputs, specs=stack.specs))
