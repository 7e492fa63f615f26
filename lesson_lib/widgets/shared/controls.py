"""Controls as data. A notebook shows them with ipywidgets, and a web page with plain HTML."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypedDict, Unpack

from lesson_lib.core.fields import word

NEAREST = 8  # how many of a long slider's values are worth a try

Kind = Literal[
    "slider",
    "number",
    "scale",
    "menu",
    "switch",
    "check",
    "toggle",
    "text",
    "button",
    "photo",
    "label",
]


@dataclass(eq=False)
class Control:
    """`kind` is one of:

    - "slider" or "number", for an integer from `least` to `most`
    - "scale", "menu" or "switch", for one of `options`
    - "check" or "toggle", for true or false
    - "text", "button", "photo" (a button that takes one) or "label"
    """

    kind: Kind
    label: str
    value: Any = None  # its type depends on the kind
    _: KW_ONLY
    least: int = 0
    most: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)  # by the words shown
    hint: str = ""  # what an empty text box says
    enabled: bool = True
    tunes: bool = False  # whether moving it might mend a pooling that cannot work
    on_change: Callable[[], None] | None = None

    def offer(self, value: Any) -> None:
        """Take any value, widening the range or adding an option if need be."""
        if self.options and value not in self.options.values():
            values = sorted([*self.options.values(), value])
            self.options = {f"{each:g}": each for each in values}
        if self.kind == "slider":
            self.most = max(self.most, value)
        self.value = value

    def alternatives(self) -> list[tuple[str, object]]:
        """Other values, with their words, the nearest first."""
        if self.kind == "check":
            return [("off" if self.value else "on", not self.value)]
        if self.kind != "slider":
            return [(words, value) for words, value in self.options.items() if value != self.value]
        lowest = max(self.value - NEAREST, self.least)
        highest = min(self.value + NEAREST, self.most)
        values = {self.least, *range(lowest, highest + 1)} - {self.value}
        nearest_first = sorted(values, key=lambda value: (abs(value - self.value), value))
        return [(str(value), value) for value in nearest_first]


class Behaviour(TypedDict, total=False):
    """The fields of `Control` that any kind may have."""

    enabled: bool
    tunes: bool
    on_change: Callable[[], None] | None


def slider(label: str, value: int, least: int, most: int, **more: Unpack[Behaviour]) -> Control:
    return Control("slider", label, value, least=least, most=most, **more)


def choice(
    kind: Kind,
    label: str,
    options: Iterable[object],
    value: object = None,
    **more: Unpack[Behaviour],
) -> Control:
    """A menu, switch or scale. `options` is a list of values, or a mapping from words to values."""
    named = options if isinstance(options, Mapping) else {str(each): each for each in options}
    if value is None:
        value = next(iter(named.values()))
    return Control(kind, label, value, options=named, **more)


def names(kind: str, chosen: Iterable[str] | str, allowed: Sequence[str]) -> list[str]:
    """Check a `controls` or `panels` argument, which is one name or several."""
    several = [chosen] if isinstance(chosen, str) else chosen
    return [word(kind, name, allowed) for name in several]
