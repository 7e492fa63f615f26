"""A scene is a picture as data. The browser and matplotlib both draw it, and neither computes.

A `Scene` is rows of `Part`s, which are grids, pictures, listings or charts. The renderer centres
the rows, and scales them to fill the room. A `Column` puts parts above each other, and `Stages`
is a row with arrows. A `Focus` is what lights up for one cell or one step: a caption, `Box`es
and `Arrow`s. grids.py and pictures.py make parts, and diagram.py makes those of one pooling.
"""

from collections.abc import Callable, Iterable, Sequence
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
    """A mark on a block of one part's cells. Both corners are included.

    "solid" is a frame, which glides from one focus to the next, and "dashed" a lighter frame.
    "pale" tints the cells of a grid, and "winner" fills them. "differs" flags a cell's corner.
    """

    part: str
    top: int
    left: int
    bottom: int
    right: int
    style: str = "solid"
    hue: str = palette.FOCUS

    def holds(self, spot: Spot) -> bool:
        name, row, col = spot
        return (
            name == self.part and self.top <= row <= self.bottom and self.left <= col <= self.right
        )


def box(
    part: str, first: Cell, last: Cell | None = None, style: str = "solid", hue: str = palette.FOCUS
) -> Box:
    return Box(part, *first, *(last or first), style, hue)


class Arrow(NamedTuple):
    """A curved path between two parts. Its `text`, if it has any, travels along it in a chip.

    Arrows that leave one box for one part share a path. At its end the chip splits, and each
    arrow carries its `share` into its target. Arrows with a `share` that end in one box do the
    reverse: their shares gather into the chip, which then travels.
    """

    source: Box
    target: Box
    text: str = ""
    hue: str = palette.FOCUS
    share: str = ""


class Change(NamedTuple):
    """New contents for one cell. If an arrow ends there, they appear when its chip arrives."""

    part: str
    row: int
    col: int
    text: str = ""
    level: float = 0
    hue: str = palette.PLAIN  # only in a part that has `hues`


class Focus(NamedTuple):
    """What lights up for one cell, or at one step of the animation.

    The first line is the large caption, and its bold pieces take the hue of the first box.
    The other lines are small: they are the place for index notation.
    """

    lines: Sequence[str]
    boxes: Sequence[Box] = ()
    arrows: Sequence[Arrow] = ()
    changes: Sequence[Change] = ()  # steps only; each holds for the later steps too


def merge(*focuses: Focus) -> Focus:
    return Focus(
        [line for focus in focuses for line in focus.lines],
        [mark for focus in focuses for mark in focus.boxes],
        [arrow for focus in focuses for arrow in focus.arrows],
        [change for focus in focuses for change in focus.changes],
    )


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
    """A titled block of cells: numbers, words, lines of text, the pixels of an image, or a chart.

    Without `hues`, a cell is shaded by its level: 0 is the page's colour, 1 is the part's `hue`,
    and -1 is the hue of negative numbers. With `hues`, each cell is pale in its own hue, or PLAIN,
    and its level is the share of it that is solid: 1 for a winner, 0.25 for a quarter.
    """

    name: str
    title: str
    shape: tuple[int, int]
    _: KW_ONLY
    footer: Sequence[str] = ()  # lines below it; those after the first are faint
    highlighted: bool = False  # whether it stands on a tinted panel, with its title in colour
    texts: list[str] = field(default_factory=list)  # row by row
    levels: list[float] = field(default_factory=list)
    hues: list[str] = field(default_factory=list)
    dots: list[float] = field(default_factory=list)  # each cell's, by area; a negative is a ring
    hatched: dict[int, str] = field(default_factory=dict)  # "padding" or "overhang", by position
    exact: dict[int, str] = field(default_factory=dict)  # what to edit, where `texts` is rounded
    image: Array | None = None  # uint8: grey, RGB or RGBA
    depth: int = 1  # how many maps `image` holds, top to bottom; each is drawn behind the last
    tiled: bool = False  # whether each cell is a whole small picture
    strokes: Sequence[Stroke] = ()
    labels: Sequence[Label] = ()
    origin: Cell = (0, 0)  # the row and column of the top left cell
    cell: tuple[float, float] = (CELL, CELL)  # width and height in pixels, before any scaling
    font: int = 12  # pixels
    hue: str = palette.VALUE
    style: str = "shade"  # or "column" and "bar", filled to a length, or "code" and "text"
    link: str = ""  # another part whose focuses this one shares
    faint_zeros: bool = False  # in a gradient, where 0 means that nothing arrived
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

    @property
    def is_grid(self) -> bool:
        return self.image is None and bool(self.texts) and self.style in ("shade", "column")

    def cells(self) -> list[Cell]:
        top, left = self.origin
        height, width = self.shape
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
        hue = self.hues[position] if self.hues else palette.PLAIN
        return Change(self.name, *cell, self.texts[position], self.levels[position], hue)


@dataclass
class Column:
    """Parts above each other, under one heading. Four columns become two by two on a phone."""

    title: str
    parts: Sequence[Part]
    _: KW_ONLY
    subtitle: str = ""
    footer: Sequence[str] = ()
    grounded: bool = False  # whether its last part stands at the bottom of the row


class Stages(list[Part]):
    """A row with an arrow between each part and the next. On a phone it runs top to bottom."""

    def __init__(self, parts: Iterable[Part], backward: bool = False) -> None:
        super().__init__(parts)
        self.backward = backward  # whether the arrows point from the last part to the first


Row = Sequence[Part | Column]


def parts_in(item: Part | Column) -> Sequence[Part]:
    return item.parts if isinstance(item, Column) else [item]


@dataclass
class Scene:
    """`explain` and `steps` are functions, so that a moving slider waits for neither."""

    rows: Sequence[Row]
    _: KW_ONLY
    caption: str = ""  # the large line, whenever the focus has none
    notes: Sequence[str] = ()  # small lines, always shown
    hint: str = ""  # what to click; a saved figure leaves it out
    marks: Sequence[Box] = ()  # always drawn
    start: Spot | None = None  # the focus before anything is pointed at
    explain: Callable[[str, Cell], Focus | None] = lambda part, cell: None
    steps: Callable[[], Sequence[Focus]] | None = None
    autoplay: bool = False  # whether the steps repeat until the reader points or presses a key
    resume_after: int | None = None  # milliseconds until the app is asked for more slow work
    narrow: Sequence[Sequence[str]] = ()  # other rows for a narrow screen, by the parts' names
    joins: bool = False  # whether the last two rows, if equally long, may share a line
    problem: str = ""
    gap: float = 40  # between columns; arrows need room

    @property
    def parts(self) -> dict[str, Part]:
        return {part.name: part for row in self.rows for item in row for part in parts_in(item)}

    def shows(self, spot: Spot) -> bool:
        return spot[0] in self.parts and self.parts[spot[0]].position(*spot[1:]) is not None

    def source_of(self, spot: Spot) -> Spot:
        """The spot whose focus this one shows: itself, unless its part is linked to another."""
        return self.parts[spot[0]].link or spot[0], *spot[1:]

    def focus_at(self, spot: Spot) -> Focus:
        """What `explain` says of a cell that is shown, or else just what it holds."""
        name, row, col = self.source_of(spot)
        part = self.parts[spot[0]]
        position = part.position(row, col) or 0
        if focus := self.explain(name, (row, col)):
            return focus
        if not part.texts or part.style in ("code", "text"):
            return Focus([])
        outside = part.hatched.get(position)
        held = f"{outside}, not part of the input" if outside else part.texts[position]
        return Focus([f"Row {number(row)}, column {number(col)}: {held}"])
