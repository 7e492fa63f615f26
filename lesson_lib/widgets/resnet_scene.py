"""explore_resnet's scene: the whole network above, and its pooling enlarged below."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Axis
from lesson_lib.core.geometry import Windows
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell, trace_window
from lesson_lib.experiments.backpropagation import Gradients
from lesson_lib.formulations.dispatch import DispatchPool
from lesson_lib.views import sentences
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import LOUPE_SIDE, Excerpt
from lesson_lib.views.scene import Arrow, Box, Focus, Part, Scene, Spot, box, merge
from lesson_lib.views.text import bold, equals, size
from lesson_lib.widgets import resnet_pictures as pictures
from lesson_lib.widgets.resnet_pictures import CARDS, ENLARGED, MEANS_ACROSS, SCALE, Answer, image
from lesson_lib.widgets.shared.spec_controls import MODES

NO_POOLING = PoolSpec("max", 1)
MODE_NAMES = {mode: name for name, mode in MODES.items()}
ON_POOLED, ON_PHOTO = ("pooled", "y map", "dy map"), ("photo", "photo gradient")
KEY = ["Black: none", "Green: positive", "Pink: negative"]
RULES = {
    "max": "Max pooling sends each gradient to one cell: the winner of its window.",
    "avg": "Average pooling divides each gradient among all the cells of its window.",
}
LAST_STRIDE, LAST_REACH = 8, 53  # a cell of the last maps, in pooled cells
# On a narrow screen, what the controls change comes first.
NARROW_FORWARD = [
    ["photo", "maps", "pooled", "rest", "classes", "as trained"],
    ["x map", "y map", "x", "y"],
    ["class map", "means", "maps sheet"],
]
NARROW_BACKWARD = [
    ["dx map", "dy map", "rest", "classes", "as trained"],
    ["x", "dx", "photo gradient"],
    ["photo", "maps", "pooled", "class map", "means"],
]


def centres(axis: Axis) -> Array:
    """The middle of each window, in cells of the map."""
    return axis.spans["start"] + (axis.spans["taps"] - 1) * axis.spans["step"] / 2


@dataclass
class Drawing:
    """`answer` and `gradients` may be those of earlier settings. `stale` names which."""

    photo: Array
    maps: Array
    sheet: Part
    placed: Windows
    channel: int
    point: tuple[float, float]  # on the map; the nearest window is lit
    pointed: Spot
    backward: bool
    answer: Answer | Part  # or what to draw in its place
    gradients: Gradients | None
    stale: set[str]

    def scene(self) -> Scene:
        x, y = (pictures.grey(maps, self.cards[0]) for maps in self.cards[:2])
        whole = [
            image("photo", f"photo · {size(self.photo.shape[:2])}", self.photo, SCALE),
            pictures.pile("maps", "64 maps", x),
            pictures.pile("pooled", "pooled", y),
        ]
        marks = [box(self.sheet.name, divmod(self.channel, self.sheet.shape[1]))]
        if isinstance(self.answer, Part):
            whole.append(self.answer)
        else:
            whole += self._dated("answer", pictures.answer_parts(self.answer))
            marks.append(box("classes", (self.answer.listed.index(self.answer.label), 0)))
        close = self._gradient_parts() if self.backward else self._map_parts(x[0], y[0])
        if loupe := self._loupe():
            marks += [
                box("x", cell, style="winner") for cell in self.one.window(self.output).winners
            ]
        edges = [*pairwise(map(_top_edge, whole[:6]))]
        edges += pairwise(map(_top_edge, close[::-1] if self.backward else close[1:]))
        flow, window = Focus([], arrows=[Arrow(*edge) for edge in edges]), self._window_focus()
        shown = [part.name for part in whole + close + loupe]
        narrow = NARROW_BACKWARD if self.backward else NARROW_FORWARD
        rule = RULES.get(self.placed.spec.mode)
        return Scene(
            [whole, close + loupe],
            narrow=[[name for name in row if name in shown] for row in narrow],
            notes=[bold(rule)] if rule and self.backward and self.placed.spec != NO_POOLING else [],
            marks=marks,
            start=self.pointed if self.pointed[0] in shown else ("maps", 0, 0),
            explain=lambda part, cell: merge(self._answer_focus(part, cell) or window, flow),
            gap=16,
        )

    @cached_property
    def output(self) -> Cell:
        axes = zip((self.placed.rows, self.placed.cols), self.point, strict=True)
        row, col = (int(np.abs(centres(axis) - at).argmin()) for axis, at in axes)
        return row, col

    @cached_property
    def cards(self) -> tuple[Array, Array, Array, Array]:
        """x and y of the maps in the pile, and dy and dx of the first. With no network, dy is 1."""
        x = self.maps.take(range(self.channel, self.channel + CARDS), axis=0, mode="wrap")
        y = (layer := DispatchPool(self.placed.spec, "numpy")).forward(x)
        if self.gradients:
            return x, y, self.gradients.pooled[self.channel], self.gradients.maps[self.channel]
        dy = np.ones(y.shape)
        return x, y, dy[0], layer.backward(dy)[0] if self.backward else np.zeros(x[0].shape)

    @cached_property
    def one(self) -> Excerpt:
        """The lit window alone: its dx is only what this window sends back."""
        (x, *_), (y, *_), dy, _ = self.cards
        factor = 1000 if self.gradients else 1  # real gradients have too many digits for a cell
        dy = np.zeros(y.shape) if "gradients" in self.stale else dy * factor
        (window, _, edges), dx = trace_window(x, self.placed, self.output), np.zeros(x.shape)
        for output, cell, weight in edges:
            dx[cell] += weight * dy[output]
        first, last, (row, col) = window.taps[0].cell, window.taps[-1].cell, self.output
        inputs = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
        outputs = range(row, row + 1), range(col, col + 1)
        excerpt = Excerpt(self.placed, x, y, dy, dx, inputs, outputs)
        excerpt.touching = [self.output]
        return excerpt

    @property
    def _place(self) -> str:
        spec = self.placed.spec
        return "no pooling" if spec == NO_POOLING else f"before {MODE_NAMES[spec.mode]} pooling"

    def _dated(self, result: str, parts: list[Part]) -> list[Part]:
        return [*map(pictures.out_of_date, parts)] if result in self.stale else parts

    def _map_parts(self, x: Array, y: Array) -> list[Part]:
        return [
            self.sheet,
            image("x map", f"map {self.channel}, enlarged", x, ENLARGED),
            image("y map", "pooled", y, ENLARGED, f"{y.size / x.size:.0%} as many cells"),
        ]

    def _gradient_parts(self) -> list[Part]:
        *_, dy, dx = self.cards
        before, after = (pictures.glowing(one, np.percentile(np.abs(dy), 90)) for one in (dx, dy))
        title = f"{np.mean(dx != 0):.0%} of cells get a gradient"
        key = KEY if self.gradients else ["a test gradient:", "1 in every cell"]
        parts = [pictures.photo_gradient(self.gradients.photo)] if self.gradients else []
        parts += [
            image("dx map", title, before, ENLARGED, f"map {self.channel}, {self._place}"),
            image("dy map", "after pooling", after, ENLARGED, *key),
        ]
        return self._dated("gradients", parts)

    def _loupe(self) -> list[Part]:
        if max(map(len, self.one.inputs)) > LOUPE_SIDE:
            return []
        diagram = Diagram(self.one)
        parts = [diagram.x_grid("one window")]
        if not self.backward:
            parts.append(diagram.y_grid("its result"))
        elif "gradients" not in self.stale:
            scaled = ["multiplied by 1000"] if self.gradients else []
            parts.append(pictures.captioned(diagram.dx_grid("its gradient"), *scaled))
        return [replace(part, editable=False) for part in parts]

    def _field(self, rows: range, cols: range) -> list[Box]:
        """A block of the map, and the pixels that its 7×7 convolution with stride 2 read."""
        cells = max(rows[0], 0), max(cols[0], 0), min(rows[-1], 111), min(cols[-1], 111)
        pixels = 2 * cells[0] - 3, 2 * cells[1] - 3, 2 * cells[2] + 3, 2 * cells[3] + 3
        on_maps = [Box(name, *cells) for name in ("maps", "x map", "dx map")]
        return on_maps + [Box(name, *pixels) for name in ON_PHOTO]

    def _window_focus(self) -> Focus:
        boxes = self._field(*self.one.inputs) + [box(name, self.output) for name in ON_POOLED]
        lines = [f"{bold('Forward:')} {sentences.forward(self.one, self.output)[0]}"]
        if self.backward and "gradients" not in self.stale:
            heading = "Backward, × 1000:" if self.gradients else "Backward:"
            lines.append(f"{bold(heading)} {sentences.sent_back(self.one, self.output)}")
        field = boxes[3].bottom - boxes[3].top + 1, boxes[3].right - boxes[3].left + 1
        lines.append(f"This window's receptive field is {size(field)} pixels of the photo.")
        return Focus(lines, boxes)

    def _answer_focus(self, part: str, cell: Cell) -> Focus | None:
        if isinstance(self.answer, Part) or "answer" in self.stale:
            return None
        answer, name = self.answer, self.answer.net.names[self.answer.label]
        if part in ("classes", "as trained"):
            label = answer.listed[cell[0]]
            now, before = answer.kept.probabilities[label], answer.as_trained[label]
            return Focus([f"{answer.net.names[label]}: {now:.1%} now, {before:.1%} as trained."])
        if part == "means":
            channel, last = cell[0] * MEANS_ACROSS + cell[1], answer.class_map.shape
            mean = equals(answer.kept.means.item(channel))
            boxes = [box(part, cell), box("class map", (0, 0), last)]
            line = f"The mean of all {size(last)} cells of last map {channel} {mean}."
            return Focus([line], boxes + self._field(range(112), range(112)))
        if part != "class map" or np.greater_equal(cell, answer.class_map.shape).any():
            return None
        field = self._field(*map(_read_by_last, (self.placed.rows, self.placed.cols), cell))
        line = f"The score of this place for “{name}” {equals(answer.class_map.item(cell))}."
        return Focus([line, "The boxes show its receptive field."], [box(part, cell), *field])


def _read_by_last(axis: Axis, at: int) -> range:
    """The cells before the pooling on which one cell of the last maps depends."""
    middle = LAST_STRIDE * at
    spans = axis.spans[max(middle - LAST_REACH, 0) : middle + LAST_REACH + 1]
    return range(spans[0]["first"], spans[-1]["stop"])


def _top_edge(part: Part) -> Box:
    """A row near the top of a part, for a short arrow to its neighbour."""
    row = int(12 / part.cell[1])
    return Box(part.name, row, 0, row, part.shape[1])
