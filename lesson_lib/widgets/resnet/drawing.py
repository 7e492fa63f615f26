"""explore_resnet's scene: the network on one line, and below it one place of one map, enlarged."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lesson_lib.core.arrays import Array
from lesson_lib.core.axes import Axis
from lesson_lib.core.traces import Cell, trace_window
from lesson_lib.experiments.resnet_results import Answer, Gradient
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import LOUPE_SIDE, Excerpt
from lesson_lib.views.pictures import heat_map, picture
from lesson_lib.views.scene import Box, Column, Focus, Part, Scene, Stages, box
from lesson_lib.views.text import size
from lesson_lib.widgets.resnet import close_up, line

OUT_OF_DATE = "out of date"
STEM_PARTS = 3  # the stages that need no download
FAINTEST = 0.12  # the opacity of the places that add nothing to a class


@dataclass
class Drawing:
    """Until new results are ready, the last ones are drawn faintly."""

    stem: line.Stem
    channel: int
    point: Cell  # on the first layer's maps
    backward: bool
    answer: Answer | None
    gradient: Gradient | None
    answer_is_new: bool
    gradient_is_new: bool

    def scene(self) -> Scene:
        whole_map = close_up.whole_map(f"feature map {self.channel}", self.stem.maps[0])
        stages = self._stages()
        for part in (stages[0], whole_map):
            part.pickable = True
            part.follows = True
        if self.backward:
            scene = self._backward_scene(stages, whole_map)
        else:
            scene = self._forward_scene(stages, whole_map)
        if self.answer and self.answer_is_new:
            labels = [one.label for one in self.answer.listed]
            place = labels.index(self.answer.followed.label)
            scene.marks = [*scene.marks, box("classes", (place, 0))]
        return scene

    def _stages(self) -> Stages:
        gradient = self.gradient if self.backward and self.gradient_is_new else None
        stages = line.stages(self.stem, self.answer, gradient)
        if self.answer:
            stages[-1].pickable = True
        if not self.answer_is_new:
            stages[STEM_PARTS:] = map(_faint, stages[STEM_PARTS:])
        return stages

    def _forward_scene(self, stages: Stages, whole_map: Part) -> Scene:
        details: list[Part | Column] = [whole_map]
        down, across = self._window.real_inputs
        window = Box("map", down[0], across[0], down[-1], across[-1])
        field = _field_of(window)
        marks = [window, field, window._replace(part="maps"), box("pooled", self._output)]
        pixels = field.bottom - field.top + 1, field.right - field.left + 1
        whole_map.footer = [f"The window sees {size(pixels)} pixels."]
        if max(map(len, self._window.inputs)) <= LOUPE_SIDE:
            diagram = Diagram(self._window, backward=False)
            values = replace(diagram.x_grid(), title="the window", editable=False)
            details.append(Column("", [values, diagram.y_grid("its result")]))
            marks += diagram.lit_window(self._output, "x")
        caption = ""
        if self.answer:
            class_map = _class_map(self.stem.photo, self.answer)
            details.append(class_map if self.answer_is_new else _faint(class_map))
            caption = line.forward_caption(self.answer)
        return Scene([stages, details], caption=caption, marks=marks, explain=self._explain, gap=20)

    def _backward_scene(self, stages: Stages, whole_map: Part) -> Scene:
        plane = self.stem.maps[0]
        block = close_up.block_around(self.point, plane.shape)
        marks = [block, block._replace(part="maps"), block._replace(part="dx")]
        if not (self.answer and self.gradient):
            return Scene([stages, [whole_map]], marks=marks)
        dx = self.gradient.maps[0]
        scale = close_up.dot_scale(self.gradient.pooled[0])
        details = [close_up.dotted("dx", "close-up", plane, dx, block, scale)]
        if self.gradient.photo is not None:
            details.append(_photo_gradient(self.gradient.photo))
        if self.gradient_is_new:
            whole_map.footer = [f"{np.mean(dx != 0):.0%} of cells get a gradient"]
        else:
            details = [_faint(part) for part in details]
        return Scene(
            [stages, [whole_map, *details]],
            caption=line.backward_caption(self.answer),
            notes=[close_up.KEY],
            marks=marks,
            explain=self._explain,
            gap=20,
        )

    def _explain(self, part: str, cell: Cell) -> Focus | None:
        if part != "classes" or not self.answer or not self.answer_is_new:
            return None
        one = self.answer.listed[cell[0]]
        return Focus([f"{one.name}: {one.probability:.1%}", "Click a class to follow it."])

    @cached_property
    def _output(self) -> Cell:
        """The window that is nearest to the point."""
        placed = self.stem.placed
        return _nearest(placed.rows, self.point[0]), _nearest(placed.cols, self.point[1])

    @cached_property
    def _window(self) -> Excerpt:
        x = self.stem.maps[0]
        y = self.stem.pooled[0]
        window, _, _ = trace_window(x, self.stem.placed, self._output)
        top, left = window.taps[0].cell
        bottom, right = window.taps[-1].cell
        row, col = self._output
        inputs = range(top, bottom + 1), range(left, right + 1)
        outputs = range(row, row + 1), range(col, col + 1)
        no_dy = np.zeros(y.shape)
        no_dx = np.zeros(x.shape)
        excerpt = Excerpt(self.stem.placed, x, y, no_dy, no_dx, inputs, outputs)
        excerpt.touching = [self._output]
        return excerpt


def _nearest(axis: Axis, place: int) -> int:
    spans = axis.spans
    middles = spans["start"] + (spans["taps"] - 1) * spans["step"] / 2
    return int(np.abs(middles - place).argmin())


def _field_of(cells: Box) -> Box:
    """The pixels that the first convolution read for these cells of a map."""
    stride = line.FILTER_STRIDE
    half = line.FILTER_SIZE // 2
    first = stride * cells.top - half, stride * cells.left - half
    last = stride * cells.bottom + half, stride * cells.right + half
    return box("photo", first, last)


def _class_map(photo: Array, answer: Answer) -> Part:
    """The photo, which is clearer where a place adds more to the class's score."""
    small = photo[::2, ::2]
    scores = answer.class_map.clip(0)
    rows, cols = (np.arange(len(small)) * cells // len(small) for cells in scores.shape)
    shares = scores[rows][:, cols] / (scores.max() or 1)
    opacity = (255 * (FAINTEST + (1 - FAINTEST) * shares)).astype(np.uint8)
    footer = [f"for “{answer.followed.name}”"]
    pixels = np.dstack([small, opacity])
    title = "class activation map"
    return picture("class map", title, pixels, close_up.SIDE, (0, 255), footer=footer)


def _photo_gradient(gradient: Array) -> Part:
    sizes = np.abs(gradient).max(axis=0)
    title = "gradient at the photo"
    scale = float(sizes.max()) / 2
    return heat_map("photo gradient", title, sizes, close_up.SIDE, scale, hue=palette.GRADIENT)


def _faint(part: Part) -> Part:
    """It keeps the number of its lines, so that nothing below it moves."""
    image = part.image
    if image is not None:
        image = image // np.array([1, 1, 1, 4], np.uint8)
    footer = [OUT_OF_DATE] + [" "] * (len(part.footer) - 1)
    texts = ["…"] * len(part.texts)
    return replace(part, image=image, footer=footer, texts=texts, dots=[], hue=palette.NEUTRAL)
