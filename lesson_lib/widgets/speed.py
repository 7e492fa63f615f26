"""explore_speed: the four formulations, timed on this computer."""

from collections.abc import Mapping

import numpy as np

from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.experiments.timing import best_time, memory_limit
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.jit import HAS_COMPILER
from lesson_lib.phrases import number
from lesson_lib.views import palette
from lesson_lib.views.scene import Focus, Part, Scene
from lesson_lib.views.text import size
from lesson_lib.widgets.shared.app import App, Step
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.spec_controls import TWO_MODES
from lesson_lib.widgets.shared.widget import Widget, widget_for

LIMIT = "memory limit"
BEATEN = (
    "A formulation can be faster than the limit. The limit is also measured, so it varies too. "
    "It also reads all of x, and windows with gaps between them read less."
)
NO_COMPILER = "The race needs Numba, which is not here: run this lesson in the installed course."
CHANNELS = 32


def speed_scene(title: str, seconds: Mapping[str, float | None], status: str) -> Scene:
    """One bar for each runner and one for LIMIT, empty until it has been timed."""
    timed = {name: time for name, time in seconds.items() if time is not None}
    bars = Part(
        "times",
        title,
        (len(seconds), 1),
        texts=[f"{n}: {number(1000 * timed[n])} ms" if n in timed else n for n in seconds],
        levels=[timed[name] / max(timed.values()) if name in timed else 0 for name in seconds],
        cell=(480, 26),
        style="bar",
        hue=palette.COUNT,
        elastic=True,
    )

    def explain(_: str, cell: Cell) -> Focus:
        if (name := list(seconds)[cell[0]]) == LIMIT:
            return Focus(["The time needed only to read x and write y."])
        if name not in timed:
            return Focus([f"{name} has not been timed yet."])
        return Focus([f"{name} takes {number(timed[name] / timed[LIMIT], 2)}× the memory limit."])

    if status:
        return Scene([[bars]], notes=[status], explain=explain)
    fastest = min(timed.keys() - {LIMIT}, key=timed.__getitem__)
    notes = [BEATEN] if timed[fastest] < timed[LIMIT] else []
    start = "times", list(seconds).index(fastest), 0
    return Scene([[bars]], notes=notes, explain=explain, start=start)


class Race:
    """Only the button starts a race: it takes a while, and may have to compile a kernel."""

    def __init__(self) -> None:
        self.mode = choice("switch", "", TWO_MODES, on_change=self.clear)
        self.pool = slider("window", 2, 1, 5, on_change=self.clear)
        self.stride = slider("stride", 2, 1, 3, on_change=self.clear)
        self.side = choice("menu", "side", [8, 32, 64, 128, 256], 256, on_change=self.clear)
        self.button = Control("button", "Race", enabled=HAS_COMPILER, on_change=self.start)
        self.clear()

    def clear(self) -> None:
        """Times that were taken under other settings would mislead."""
        self.seconds: dict[str, float | None] = dict.fromkeys([*FORMULATIONS, LIMIT])
        self.waiting: list[str] = []

    def start(self) -> None:
        if not self.waiting:  # a second click does not start the race again
            self.clear()
            self.waiting = [LIMIT, *FORMULATIONS]

    def next_step(self) -> Step | None:
        return self.time_next if self.waiting else None

    def time_next(self) -> None:
        spec = PoolSpec(self.mode.value, self.pool.value, self.stride.value)
        x = np.random.default_rng(0).random(self._shape(), dtype=np.float32)
        name = self.waiting[0]
        if name == LIMIT:
            self.seconds[name] = memory_limit(x, spec)
        else:
            self.seconds[name] = best_time(FORMULATIONS[name](spec).forward, x, False)
        self.waiting.remove(name)

    def bars(self) -> list[list[Control]]:
        return [[self.mode, self.pool, self.stride, self.side, self.button]]

    def scene(self) -> Scene:
        pooling = f"{self.mode.value} {self.pool.value}/{self.stride.value}"
        return speed_scene(f"{pooling}, on {size(self._shape())}", self.seconds, self._status())

    def _status(self) -> str:
        if self.waiting:
            return f"Timing {self.waiting[0]}. The first race must also compile it."
        if None not in self.seconds.values():
            return ""
        return "Press Race to time these settings." if HAS_COMPILER else NO_COMPILER

    def _shape(self) -> tuple[int, ...]:
        return 1, CHANNELS, self.side.value, self.side.value


def explore_speed() -> Widget:
    """Race the four formulations' forward passes against each other and against memory."""
    race = Race()
    return widget_for(App(race.bars, race.scene, next_step=race.next_step))
