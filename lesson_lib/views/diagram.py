"""The marks, captions and steps of one pooling, from which most scenes are put together."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any

from lesson_lib.core.traces import Cell, Edge
from lesson_lib.phrases import number
from lesson_lib.views import palette, sentences
from lesson_lib.views.excerpt import Excerpt
from lesson_lib.views.grids import SMALL_CELL, fitted, line_up
from lesson_lib.views.palette import window_hue
from lesson_lib.views.pooling_grids import PoolingGrids
from lesson_lib.views.scene import (
    CELL,
    Arrow,
    Box,
    Change,
    Focus,
    Part,
    Scene,
    Spot,
    box,
    merge,
    starting_from,
)
from lesson_lib.views.tints import shows_every_winner

MOST_ARROWS = 9


class Diagram(PoolingGrids):
    """An excerpt's grids, with what lights up for each of their cells and at each step."""

    def __init__(
        self, shown: Excerpt, backward: bool = True, suffix: str = "", cell: float = CELL
    ) -> None:
        super().__init__(shown, suffix, cell)
        self.backward = backward

    def scene(self, rows: list[list[Part]], **given: Any) -> Scene:
        """A scene with this diagram's sentences and steps, unless others are given."""
        twins = {self.dx: self.x, self.dy: self.y}
        for above, below in pairwise(rows):
            for upper, lower in zip(above, below, strict=False):
                if twins.get(lower.name, lower.link) == upper.name:
                    line_up(upper, lower)
        usual = {"start": self.middle, "explain": self.explain, "steps": self.steps, "joins": True}
        options: dict[str, Any] = usual | given
        return Scene(rows, **options)

    @property
    def middle(self) -> Spot:
        down, across = self.shown.outputs
        return self.y, down[(len(down) - 1) // 2], across[(len(across) - 1) // 2]

    @property
    def winners(self) -> list[Box]:
        """Marks for every winner at once, if the grid of x does not show them by itself."""
        cells = [] if shows_every_winner(self.shown) else sorted(self.shown.winners())
        return [box(self.x, cell, style="winner", hue=palette.NEUTRAL) for cell in cells]

    def hull(self, output: Cell, part: str = "", style: str = "solid") -> Box:
        taps = self.shown.window(output).taps
        return box(part or self.x, taps[0].cell, taps[-1].cell, style, window_hue(*output))

    def window(self, output: Cell, part: str = "") -> list[Box]:
        """A frame around a window, or around each tap if there are gaps between them."""
        hull = self.hull(output, part)
        taps = self.shown.window(output).taps
        if (hull.bottom - hull.top + 1) * (hull.right - hull.left + 1) == len(taps):
            return [hull]
        each = [box(hull.part, tap.cell, hue=hull.hue) for tap in taps]
        return [hull._replace(style="dashed"), *each]

    def lit_window(self, output: Cell, part: str) -> list[Box]:
        """The window's frame and, unless the grid always shows them, its tint and its winners."""
        frames = self.window(output, part)
        if shows_every_winner(self.shown):
            return frames
        tints = [frame._replace(style="pale") for frame in frames if frame.style == "solid"]
        won = self.shown.window(output).winners
        return [*frames, *tints, *(box(part, cell, None, "winner", frames[0].hue) for cell in won)]

    def explain(self, part: str, cell: Cell) -> Focus | None:
        down, across = self.shown.outputs
        if not self.shown.touching:
            return None
        if part in (self.y, self.dy) and cell[0] in down and cell[1] in across:
            return self.output_focus(cell) if part == self.y else self.backward_focus(cell)
        if part in (self.x, self.dx) and self.shown.shows(cell):
            return self.input_focus(cell) if part == self.x else self.arrival_focus(cell)
        return None

    def output_focus(self, output: Cell) -> Focus:
        forward = self.forward_focus(output)
        return merge(forward, self._returning(output, [])) if self.backward else forward

    def forward_focus(self, output: Cell) -> Focus:
        shown = self.shown
        window = shown.window(output)
        y = shown.y.item(output)
        target = self._output(self.y, output)
        arrow = Arrow(self.hull(output), target, number(y, shown.digits(y)), target.hue)
        sources = [edge.input for edge in shown.edges_from(output)]
        if len(window.winners) == 1:
            arrows = [arrow._replace(source=box(self.x, window.winners[0]))]
        elif 1 < len(sources) <= self._most_branches:
            arrows = [
                arrow._replace(source=box(self.x, cell), share=number(shown.x.item(cell)))
                for cell in sources
            ]
        else:
            arrows = [arrow]
        boxes = [*self.lit_window(output, self.x), target]
        return Focus(sentences.forward(shown, output), boxes, arrows)

    def backward_focus(self, output: Cell) -> Focus:
        lines = [sentences.returned(self.shown, output), sentences.sent_back(self.shown, output)]
        if self.shown.overlaps and self._shares_cells(output):
            lines.append("Other windows reach the same place, so dx shows the sum.")
        return merge(self._returning(output, lines), Focus([], self.lit_window(output, self.x)))

    def input_focus(self, cell: Cell) -> Focus:
        """The windows that read a cell of x, and the outputs that it wins."""
        readers = self.shown.readers(cell)
        boxes = [self.hull(output, style="dashed") for output in readers]
        boxes += [self._output(self.y, output)._replace(style="dashed") for output in readers]
        value = self.shown.x.item(cell)
        text = number(value, self.shown.digits(value))
        targets = [self._output(self.y, edge.output) for edge in self._few_edges_into(cell)]
        arrows = [Arrow(box(self.x, cell), target, text, targets[0].hue) for target in targets]
        return Focus(sentences.read_by(self.shown, cell), boxes, arrows)

    def arrival_focus(self, cell: Cell) -> Focus:
        """The gradients that add up in a cell of dx."""
        edges = self._few_edges_into(cell)
        sources = [self._output(self.dy, edge.output) for edge in edges]
        arrows = [
            Arrow(source, box(self.dx, cell), number(self.shown.carried(edge)), source.hue)
            for source, edge in zip(sources, edges, strict=True)
        ]
        target = box(self.dx, cell, None, "winner", palette.NEUTRAL)
        if len(edges) > 1:  # a sum of several windows' gradients has no window's hue
            sources.insert(0, target)
        lines = [sentences.arrived(self.shown, cell), sentences.backward(self.shown, cell)]
        return Focus(lines, [*sources, box(self.x, cell, style="cursor")], arrows)

    def steps(self) -> list[Focus]:
        """Every window forward, filling in y; then every window backward, adding up dx."""
        if not self.backward:
            return self.forward_steps()
        waiting = self.dx_grid().blanks()
        return starting_from(waiting, self.forward_steps()) + self.backward_steps()

    def forward_steps(self) -> list[Focus]:
        """The cells of x stay plain until their window arrives."""
        x, y = self.x_grid(), self.y_grid()
        tinted = [change for change in map(x.refill, x.cells()) if change.hue]
        steps = []
        for output in y.cells():
            waiting = Change(self.y, *output, hue=window_hue(*output))
            changes = [*self._tinted_in(x, output), waiting, y.refill(output)]
            steps.append(self.forward_focus(output)._replace(changes=changes))
        plain = [change._replace(level=0, hue=palette.PLAIN) for change in tinted]
        return starting_from(plain + y.blanks(), steps)

    def backward_steps(self) -> list[Focus]:
        dx = self.dx_grid()
        steps = []
        received: dict[Cell, float] = defaultdict(float)
        for output, running in self.running_dx().items():
            focus = self.backward_focus(output)
            edges = self.shown.edges_from(output)
            caption, detail = focus.lines[:2]
            if any(edge.input in received for edge in edges):
                caption = sentences.added(self.shown, output, received)
                focus = focus._replace(arrows=[*map(_adding, focus.arrows)])
            for edge in edges:
                received[edge.input] += self.shown.carried(edge)
            waiting = [change._replace(text="0", level=0) for change in self._tinted_in(dx, output)]
            steps.append(focus._replace(lines=[caption, detail], changes=[*waiting, *running]))
        return starting_from(dx.blanks("0"), steps)

    def running_dx(self) -> dict[Cell, list[Change]]:
        """What each window's gradient does to dx, after all the windows before it."""
        shown = self.shown
        dx = self.dx_grid()
        edges = [edge for output in shown.touching for edge in shown.edges_from(output)]
        to_come = Counter(edge.input for edge in edges)
        totals: dict[Cell, float] = defaultdict(float)
        changes: dict[Cell, list[Change]] = {output: [] for output in shown.touching}
        for edge in edges:
            cell = edge.input
            totals[cell] = round(totals[cell] + shown.carried(edge), 14)
            to_come[cell] -= 1
            so_far = Change(self.dx, *cell, fitted(totals[cell], dx.cell[0]))
            changes[edge.output].append(so_far if to_come[cell] else dx.refill(cell))
        return changes

    def _returning(self, output: Cell, lines: list[str]) -> Focus:
        """A cell of dy on its way into dx: whole, or split."""
        edges = self.shown.edges_from(output)
        source = self._output(self.dy, output)
        dy = number(self.shown.dy.item(output))
        arrows = [Arrow(source, self.hull(output, self.dx), dy, source.hue)]
        if len(edges) <= self._most_branches:
            shares = ((edge.input, number(self.shown.carried(edge))) for edge in edges)
            arrows = [
                Arrow(source, box(self.dx, cell), dy, source.hue, "" if share == dy else share)
                for cell, share in shares
            ]
        return Focus(lines, [source, *self.lit_window(output, self.dx)], arrows)

    @property
    def _most_branches(self) -> int:
        """In a dense grid a fork would be too small to see, so one path goes to the window."""
        return MOST_ARROWS if self.cell[1] > SMALL_CELL else 1

    def _output(self, part: str, output: Cell) -> Box:
        return box(part, output, style="winner", hue=window_hue(*output))

    def _tinted_in(self, part: Part, output: Cell) -> list[Change]:
        """The finished contents of a window's cells, if they have its hue."""
        cells = (tap.cell for tap in self.shown.window(output).taps if self.shown.shows(tap.cell))
        return [change for change in map(part.refill, cells) if change.hue]

    def _shares_cells(self, output: Cell) -> bool:
        cells = (edge.input for edge in self.shown.edges_from(output))
        return any(len(self.shown.edges_into(cell)) > 1 for cell in filter(self.shown.shows, cells))

    def _few_edges_into(self, cell: Cell) -> list[Edge]:
        edges = self.shown.edges_into(cell)
        return edges if len(edges) <= MOST_ARROWS else []


def _adding(arrow: Arrow) -> Arrow:
    """The same arrow, with a plus sign on the value that it delivers."""
    if (arrow.share or arrow.text).startswith("−"):
        return arrow
    if arrow.share:
        return arrow._replace(share=f"+{arrow.share}")
    return arrow._replace(text=f"+{arrow.text}")


def change(part: Part, cell: Cell, value: float, scale: float) -> Change:
    """A new number for a cell of a shaded grid."""
    level = max(-1, min(1, value / scale)) if value == value else 0
    return Change(part.name, *cell, fitted(value, part.cell[0]), round(level, 2))
