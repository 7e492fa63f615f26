"""The whole of ResNet-18 on one line: each stage with its maps, shape, field and parameters."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.geometry import Windows, place_windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments import resnet
from lesson_lib.experiments.resnet_results import Answer, Gradient, Group, parameters_of
from lesson_lib.formulations.dispatch import DispatchPool
from lesson_lib.views import palette
from lesson_lib.views.pictures import heat_map, map_stack, picture, shrink
from lesson_lib.views.scene import Part, Stages
from lesson_lib.views.text import bold, size

NO_POOLING = PoolSpec("max", 1)
PHOTOS = {"cat": "chelsea", "camera": "camera", "bricks": "brick", "handwriting": "text"}
DIRECTIONS = {"forward": False, "backward": True}
MODE_NAMES = {"max": "max", "avg": "average", "pnorm": "p-norm"}
STORED = "These are stored results of the trained ResNet-18."
SEES = "“Sees” is the receptive field in pixels. It includes padding around the photo."
STRIDES = "Each convolution with stride 2 also halves the maps."
FILTERS = resnet.first_filters()
FILTER_SIZE = FILTERS.weights.shape[-1]
FILTER_STRIDE = 2
LARGEST = 128  # pixels on the screen, for the photo and the first maps
SIDES = {7: 54, 28: 70, 56: 88, 112: LARGEST}  # by the cells across a map
VISIBLE_EDGE = 11  # the most that shows of a map behind another, at the smallest zoom
VALUE_SHADES = 10  # few shades make small files, for slow connections
GRADIENT_SHADES = 4
GAP = 16
MEANS_ACROSS = 8
LONGEST_BAR_TEXT = 17


@dataclass
class Stem:
    """The photo, a few of the first layer's maps, and their pooling. It needs no download."""

    photo: Array
    maps: Array
    spec: PoolSpec

    @cached_property
    def placed(self) -> Windows:
        return place_windows(self.spec, *self.maps.shape[1:])

    @cached_property
    def pooled(self) -> Array:
        return DispatchPool(self.spec, "numpy").forward(self.maps, training=False)

    @property
    def pooling_name(self) -> str:
        return "no pooling" if self.spec == NO_POOLING else f"{MODE_NAMES[self.spec.mode]} pooling"

    def sees(self, reach: int) -> str:
        """The receptive field of a cell that depends on `reach` pooled cells along each axis."""
        if self.spec.output_size is not None:
            return "field varies"
        field = []
        for axis in (self.placed.rows, self.placed.cols):
            cells = axis.extent + (reach - 1) * axis.stride
            field.append(FILTER_SIZE + (cells - 1) * FILTER_STRIDE)
        return f"sees {size(field)}"


def stages(stem: Stem, answer: Answer | None, gradient: Gradient | None) -> Stages:
    """With a gradient, each stage shows that in place of its values."""
    parts = _stem_parts(stem, gradient)
    if answer:
        parts += _later_parts(stem, answer, gradient)
    return Stages(parts, backward=gradient is not None)


def forward_caption(answer: Answer) -> str:
    best = answer.listed[0]
    return f"The network answers {bold(best.name)}, and is {best.probability:.0%} sure."


def backward_caption(answer: Answer) -> str:
    return f"The {bold('gradient')} goes back from “{answer.followed.name}” through every stage."


def strong(values: Array) -> float:
    """The size that gets the full colour. A few cells are far larger than all the others."""
    sizes = np.abs(values[values != 0])
    return float(np.percentile(sizes, 98)) if sizes.size else 1.0


def _stem_parts(stem: Stem, gradient: Gradient | None) -> list[Part]:
    channels = len(FILTERS.bias)
    photo = picture("photo", "photo", stem.photo, LARGEST, (0, 255))
    photo.image = shrink(stem.photo, LARGEST).round().astype(np.uint8)
    photo.footer = [size((3, *stem.photo.shape[:2]))]
    if gradient:
        scale = strong(gradient.pooled[0])
        maps = _stack("maps", gradient.maps, scale, palette.GRADIENT)
        pooled = _stack("pooled", gradient.pooled, scale, palette.GRADIENT)
    else:
        scale = strong(stem.maps[0])
        maps = _stack("maps", stem.maps, scale, palette.VALUE)
        pooled = _stack("pooled", stem.pooled, scale, palette.VALUE)
    maps.title = "convolution, ReLU"
    maps.footer = [
        size((channels, *maps.shape)),
        f"sees {FILTER_SIZE}×{FILTER_SIZE}",
        _parameters(parameters_of(FILTERS)),
    ]
    pooled.title = stem.pooling_name
    pooled.footer = [size((channels, *pooled.shape)), stem.sees(1), _parameters(0)]
    pooled.highlighted = True
    return [photo, maps, pooled]


def _later_parts(stem: Stem, answer: Answer, gradient: Gradient | None) -> list[Part]:
    shown = gradient or answer
    hue = palette.GRADIENT if gradient else palette.VALUE
    first, second = answer.groups
    means = shown.means.reshape(-1, MEANS_ACROSS)
    average = heat_map("means", "global average", means, LARGEST, strong(means), hue=hue)
    average.footer = [str(means.size), "sees all", _parameters(0)]
    average.highlighted = True
    return [
        _group("middle", shown.middle, first, stem, hue),
        _group("last", shown.last, second, stem, hue),
        average,
        _classes(answer),
    ]


def _group(name: str, maps: Array, group: Group, stem: Stem, hue: str) -> Part:
    part = _stack(name, maps, strong(maps[0]), hue)
    part.title = f"convolution, ReLU, {group.convolutions} times"
    part.footer = [
        size((group.channels, *part.shape)),
        stem.sees(group.reach),
        _parameters(group.parameters),
    ]
    return part


def _stack(name: str, maps: Array, scale: float, hue: str) -> Part:
    """Smaller maps are drawn smaller, but not to scale: 7 cells would be too small to see."""
    side = float(np.interp(max(maps.shape[1:]), list(SIDES), list(SIDES.values())))
    if hue == palette.GRADIENT:  # rounded up, so that a cell with any gradient has a colour
        levels = np.sign(maps) * np.ceil(np.abs(maps) / scale * GRADIENT_SHADES) / GRADIENT_SHADES
    else:
        levels = np.round(maps / scale * VALUE_SHADES) / VALUE_SHADES
    edge = math.ceil(VISIBLE_EDGE / side * max(maps.shape[1:]))
    levels[1:, edge:, :-edge] = 0  # the front map hides this, so it need not be sent
    return map_stack(name, "", levels, side, 1, hue=hue)


def _classes(answer: Answer) -> Part:
    texts = [_shortened(f"{one.probability:.0%} {one.name}") for one in answer.listed]
    weights_and_biases = (answer.means.size + 1) * answer.classes
    return Part(
        "classes",
        "fully connected",
        (len(texts), 1),
        texts=texts,
        levels=[round(one.probability, 2) for one in answer.listed],
        style="bar",
        cell=(112, 26),
        footer=[f"{answer.classes:,} classes", "sees all", _parameters(weights_and_biases)],
    )


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_BAR_TEXT else f"{text[: LONGEST_BAR_TEXT - 1]}…"


def _parameters(count: int) -> str:
    if count >= 10**6:
        return f"{count / 10**6:.1f}M parameters"
    if count >= 10**3:
        return f"{count / 10**3:.3g}k parameters"
    return f"{count} parameters"
