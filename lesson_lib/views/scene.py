"""A scene is a picture as data. The browser and matplotlib both draw it, and neither computes."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from typing import NamedTuple

from lesson_lib.core.arrays import Array
from lesson_lib.core.traces import Cell
from lesson_lib.phrases import number
from lesson_lib.views import palette

Spot = tuple[str, int, int]  # a part's name, a row and a column
Point = tuple[float, float]  # in fractions of a width and a height

CELL = 32
SMALLEST_TEXT = 11  # pixels; a number that would be smaller is left out, and shown on pointing


class Box(NamedTuple):
    """A mark around a block of one part's cells. Both corners are included."""

    part: str
    top: int
    left: int
    bottom: int
    right: int
    style: str = "solid"  # or "dashed", "ring", "differs" or "cursor"


def box(part: str, first: Cell, last: Cell | None = None, style: str = "solid") -> Box:
    return Box(part, *first, *(last or first), style)


class Change(NamedTuple):
    """New contents for one cell."""

    part: str
    row: int
    col: int
    text: str = ""
    level: float = 0


class Focus(NamedTuple):
    """What lights up for one cell, or at one step of the animation."""

    lines: Sequence[str]
    boxes: Sequence[Box] = ()
    arrows: Sequence[tuple[Box, Box]] = ()
    changes: Sequence[Change] = ()  # steps only; each holds for the later steps too


def merge(*focuses: Focus) -> Focus:
    return Focus(*([item for one in field for item in one] for field in zip(*focuses, strict=True)))


def starting_from(changes: list[Change], steps: list[Focus]) -> list[Focus]:
    return [merge(Focus([], changes=changes), steps[0]), *steps[1:]]


class Stroke(NamedTuple):
    """A line through points of a part or, with no thickness, the area that they enclose."""

    points: Sequence[Point]
    hue: str
    thickness: float = 2
    dashes: Sequence[float] = ()


class Label(NamedTuple):
    at: Point
    text: str
    align: str = "middle"  # or "start" or "end"


@dataclass
class Part:
    """A titled block of cells: numbers, lines of text, the pixels of an image, or one chart."""

    name: str
    title: str
    shape: tuple[int, int]
    _: KW_ONLY
    texts: list[str] = field(default_factory=list)  # row by row
    levels: list[float] = field(default_factory=list)  # how strongly to fill, from -1 to 1
    hatched: dict[int, str] = field(default_factory=dict)  # "padding" or "overhang", by position
    exact: dict[int, str] = field(default_factory=dict)  # what to edit, where `texts` is rounded
    image: Array | None = None  # uint8: grey, RGB or RGBA
    strokes: Sequence[Stroke] = ()
    labels: Sequence[Label] = ()
    origin: Cell = (0, 0)  # the row and column of the top left cell
    cell: tuple[float, float] = (CELL, CELL)  # width and height, in pixels
    indent: float = 0  # pixels to leave on its left, under the padding of the part above
    font: int = 12  # pixels
    hue: str = palette.VALUE
    style: str = "shade"  # or "column" and "bar", filled to a length, or "code" and "text"
    link: str = ""  # another part whose focuses this one shares
    editable: bool = False
    pickable: bool = False  # whether choosing a cell is reported to Python
    follows: bool = False  # whether pointing at a cell picks it, until a click selects one
    elastic: bool = False  # whether it may be drawn narrower, to fit the room

    @property
    def width(self) -> float:
        return self.shape[1] * self.cell[0]

    @property
    def height(self) -> float:
        return self.shape[0] * self.cell[1]

    def cells(self) -> list[Cell]:
        (top, left), (height, width) = self.origin, self.shape
        return list(product(range(top, top + height), range(left, left + width)))

    def position(self, row: int, col: int) -> int | None:
        """Where a cell is in `texts` and `levels`, if this part shows it."""
        down, across = row - self.origin[0], col - self.origin[1]
        shown = 0 <= down < self.shape[0] and 0 <= across < self.shape[1]
        return down * self.shape[1] + across if shown else None

    def blanks(self, text: str = "") -> list[Change]:
        """Changes that empty every cell, ready for an animation to fill them."""
        return [Change(self.name, *cell, text) for cell in self.cells()]

    def refill(self, cell: Cell) -> Change:
        """The change that puts a cell's finished contents back."""
        position = self.position(*cell) or 0
        return Change(self.name, *cell, self.texts[position], self.levels[position])


@dataclass
class Scene:
    """`explain` and `steps` are functions, so that a moving slider waits for neither."""

    rows: Sequence[Sequence[Part]]
    _: KW_ONLY
    notes: Sequence[str] = ()  # always shown
    hint: str = ""  # what to click; a saved figure leaves it out
    marks: Sequence[Box] = ()  # always drawn
    start: Spot | None = None  # the focus before anything is pointed at
    explain: Callable[[str, Cell], Focus | None] = lambda part, cell: None
    steps: Callable[[], Sequence[Focus]] | None = None
    autoplay: bool = False  # whether the steps repeat until the reader points or presses a key
    resume_after: int | None = None  # milliseconds until the app is asked for more slow work
    narrow: Sequence[
        Sequence[str]
    ] = ()  # other rows for a narrow screen, by the names of the parts
    problem: str = ""
    gap: float = 40  # between columns; arrows need room

    @property
    def parts(self) -> dict[str, Part]:
        return {part.name: part for row in self.rows for part in row}

    def shows(self, spot: Spot) -> bool:
        return spot[0] in self.parts and self.parts[spot[0]].position(*spot[1:]) is not None

    def source_of(self, spot: Spot) -> Spot:
        """The spot whose focus this one shows: itself, unless its part is linked to another."""
        return self.parts[spot[0]].link or spot[0], *spot[1:]

    def focus_at(self, spot: Spot) -> Focus:
        """What `explain` says of a cell that is shown, or else just what it holds."""
        name, row, col = self.source_of(spot)
        part, position = self.parts[spot[0]], self.parts[spot[0]].position(row, col) or 0
        if focus := self.explain(name, (row, col)):
            return focus
        if not part.texts or part.style in ("code", "text"):
            return Focus([])
        outside = part.hatched.get(position)
        held = f"{outside}, not part of the input" if outside else part.texts[position]
        return Focus([f"Row {number(row)}, column {number(col)}: {held}"])
