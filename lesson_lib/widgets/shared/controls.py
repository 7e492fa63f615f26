"""Controls as data. A notebook shows them with ipywidgets, and a web page with plain HTML."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from lesson_lib.core.fields import word

NEAREST = 8  # how many of a long slider's values are worth a try


@dataclass(eq=False)
class Control:
    """`kind` is one of:

    - "slider" or "number", for an integer from `least` to `most`
    - "scale", "menu" or "switch", for one of `options`
    - "check" or "toggle", for true or false
    - "text", "button", "photo" (a button that takes one) or "label"
    """

    kind: str
    label: str
    value: Any = None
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
        self.value, self.most = value, max(self.most, value) if self.kind == "slider" else self.most

    def alternatives(self) -> list[tuple[str, Any]]:
        """Other values, with their words, the nearest first."""
        if self.kind == "check":
            return [("off" if self.value else "on", not self.value)]
        if self.kind != "slider":
            return [option for option in self.options.items() if option[1] != self.value]
        near = range(
            max(self.value - NEAREST, self.least), min(self.value + NEAREST, self.most) + 1
        )
        values = sorted({*near, self.least} - {self.value}, key=lambda v: abs(v - self.value))
        return [(str(value), value) for value in values]


def slider(label: str, value: int, least: int, most: int, **more: Any) -> Control:
    return Control("slider", label, value, least=least, most=most, **more)


def choice(kind: str, label: str, options: Any, value: Any = None, **more: Any) -> Control:
    """A menu, switch or scale. `options` is a list of values, or a mapping from words to values."""
    named = options if isinstance(options, Mapping) else {str(each): each for each in options}
    value = next(iter(named.values())) if value is None else value
    return Control(kind, label, value, options=named, **more)


def names(kind: str, chosen: Iterable[str] | str, allowed: Sequence[str]) -> list[str]:
    return [word(kind, name, allowed) for name in ([chosen] if isinstance(chosen, str) else chosen)]
