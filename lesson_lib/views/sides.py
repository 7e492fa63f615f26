"""Two poolings of one input: their names, their grids side by side, and what both say of a cell."""

from dataclasses import fields
from functools import cached_property

from lesson_lib.core.spec import PoolSpec, changed_fields, shortest
from lesson_lib.core.traces import Cell
from lesson_lib.formulations.properties.grammar import spell
from lesson_lib.phrases import counted, number
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import Excerpt
from lesson_lib.views.scene import Focus, Part, merge
from lesson_lib.views.text import at, bold, size, without_bold

SUFFIXES = (" A", " B")  # of the parts' names, which a reader never sees
MOST_SETTINGS = 2  # in the name of a side


def side_names(first: PoolSpec, second: PoolSpec) -> tuple[str, str]:
    """Name two poolings by what differs between them.

    >>> side_names(PoolSpec("max", 2), PoolSpec("avg", 2))
    ('max', 'average')
    >>> side_names(PoolSpec(padding=1), PoolSpec(ceil_mode=True))
    ('padding 1', 'ceil mode')
    """
    names = [field.name for field in fields(first)]
    differing = [name for name in names if getattr(first, name) != getattr(second, name)]
    if not differing:
        return "first", "second"
    return _name(first, differing), _name(second, differing)


def _name(spec: PoolSpec, differing: list[str]) -> str:
    """The mode, and the settings that are not the usual ones. If all are usual, any will do."""
    unusual = {"mode", *changed_fields(spec)}
    chosen = [name for name in differing if name in unusual] or differing
    return " and ".join(_setting(spec, name) for name in chosen[:MOST_SETTINGS])


def _setting(spec: PoolSpec, name: str) -> str:
    if name == "mode":
        return {"max": "max", "avg": "average", "pnorm": "p-norm"}[spec.mode]
    if name == "ceil_mode":
        return "ceil mode" if spec.ceil_mode else "floor mode"
    if name == "ties":
        return "tie sharing" if spec.ties == "split" else "first winner"
    word = "window" if name == "pool_size" else name.replace("_", " ")
    return f"{word} {spell(shortest(getattr(spec, name)))}"


class Sides:
    """Where both poolings would draw x alike, one x and one dy stand between the two results."""

    def __init__(self, names: tuple[str, str], shown: list[Excerpt], cell: float) -> None:
        self.names = names
        self.diagrams = [
            Diagram(excerpt, backward=False, suffix=suffix, cell=cell)
            for excerpt, suffix in zip(shown, SUFFIXES, strict=True)
        ]
        if self.share_x:
            for diagram in self.diagrams:
                diagram.x, diagram.dy = "x", "dy"

    @cached_property
    def share_x(self) -> bool:
        first, second = (diagram.shown for diagram in self.diagrams)
        if (first.inputs, first.outputs) != (second.inputs, second.outputs):
            return False
        if first.inputs != first.real_inputs or first.y.shape != second.y.shape:
            return False  # padding stands for other numbers in each mode
        if any(_cells(first, output) != _cells(second, output) for output in first.touching):
            return False
        return not first.winners() or not second.winners() or first.winners() == second.winners()

    def rows(self, backward: bool, place: str = "") -> list[list[Part]]:
        """`place` follows each title, to say which piece of a large plane is shown."""
        named = list(zip(self.names, self.diagrams, strict=True))
        ys = [
            one.y_grid(f"{name}: y{place or ', ' + size(one.shown.y.shape)}") for name, one in named
        ]
        dxs = [one.dx_grid(f"{name}: dx{place}") for name, one in named if backward]
        if self.share_x:
            leader = self._by_winners[-1]
            forward = [ys[0], leader.x_grid(f"input x{place}"), ys[1]]
            if not backward:
                return [forward]
            forward[1].title = f"forward: x{place}"
            return [forward, [dxs[0], leader.dy_grid("backward: dy"), dxs[1]]]
        xs = [one.x_grid(f"{name}: x{place}") for name, one in named]
        forward = [xs[0], ys[0], xs[1], ys[1]]
        if not backward:
            return [forward]
        dys = [one.dy_grid(f"{name}: dy{place}") for name, one in named]
        return [forward, [dxs[0], dys[0], dxs[1], dys[1]]]

    def explain(self, part: str, cell: Cell) -> Focus | None:
        """What each side says of the same cell of x, y, dy or dx."""
        grid = part.split()[0]
        focuses = [one.explain(getattr(one, grid), cell) for one in self.diagrams]
        return self._together(grid, cell, focuses) if any(focuses) else None

    def steps(self, backward: bool) -> list[Focus]:
        """Both sides take each window together. They must have as many windows."""
        first, second = (
            one.backward_steps() if backward else one.forward_steps() for one in self.diagrams
        )
        outputs = self.diagrams[0].shown.touching
        return [
            self._together("dy" if backward else "y", output, [one, other])
            for output, one, other in zip(outputs, first, second, strict=True)
        ]

    @cached_property
    def _by_winners(self) -> list[Diagram]:
        """A side that has winners comes last, so that a shared x shows them."""
        return sorted(self.diagrams, key=lambda diagram: diagram.shown.spec.mode == "max")

    def _together(self, grid: str, cell: Cell, focuses: list[Focus | None]) -> Focus:
        claims = []
        details = []
        marks = {}
        for name, diagram, focus in zip(self.names, self.diagrams, focuses, strict=True):
            if focus is None:
                claims.append(f"{name} has no such cell")
                continue
            claims.append(f"{name} {_claim(diagram.shown, grid, cell)}")
            details.append(f"{name}: {_detail(grid, cell, focus)}")
            marks[diagram] = focus._replace(lines=[])
        caption = Focus(["; ".join(claims), *details])
        both = merge(caption, *(marks[one] for one in self._by_winners if one in marks))
        return both._replace(boxes=[*dict.fromkeys(both.boxes)])


def _cells(shown: Excerpt, output: Cell) -> list[Cell]:
    return [tap.cell for tap in shown.window(output).taps]


def _claim(shown: Excerpt, grid: str, cell: Cell) -> str:
    """What one side does with a cell, in a few words that follow the side's name."""
    if grid == "x":
        return f"reads it in {counted(len(shown.readers(cell)), 'window')}"
    if grid == "y":
        y = shown.y.item(cell)
        return f"gives {bold(number(y, shown.digits(y)))}"
    if grid == "dx":
        return f"gives it {bold(number(shown.dx.item(cell)))}"
    dy = bold(number(shown.dy.item(cell)))
    reached = len(shown.edges_from(cell))
    if reached > 1:
        return f"splits the {dy} among {reached} cells"
    return f"sends the {dy} to one cell" if reached else f"loses the {dy}"


def _detail(grid: str, cell: Cell, focus: Focus) -> str:
    return f"{at('y', cell)} = {without_bold(focus.lines[0])}" if grid == "y" else focus.lines[1]
