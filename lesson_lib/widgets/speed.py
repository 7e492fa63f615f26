"""explore_speed: the formulations' times, as stored with the course or from this computer."""

from lesson_lib.core.traces import Cell
from lesson_lib.experiments import race
from lesson_lib.experiments.race import LIMIT, RUNNERS, Setting, Times
from lesson_lib.jit import HAS_COMPILER
from lesson_lib.phrases import number
from lesson_lib.views.scene import Focus, Part, Scene
from lesson_lib.views.text import bold, size
from lesson_lib.widgets.shared.app import App, Step
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.widget import Widget, widget_for

BEATEN = (
    "A formulation can be faster than the limit. The limit is also measured, so it varies too. "
    "It also reads all of x, and windows with gaps between them read less."
)


def speed_scene(setting: Setting, seconds: Times, source: str) -> Scene:
    """One bar for each runner, empty until it has been timed. `source` says who timed them."""
    longest = max(seconds.values(), default=1)
    bars = Part(
        "times",
        f"time of one forward pass, {size(setting.shape)}",
        (len(RUNNERS), 1),
        texts=[_label(runner, seconds) for runner in RUNNERS],
        levels=[round(seconds.get(runner, 0) / longest, 3) for runner in RUNNERS],
        cell=(520, 30),
        font=13,
        style="bar",
        elastic=True,
    )
    if len(seconds) < len(RUNNERS):
        return Scene([[bars]], caption=source, notes=["The first race must also compile the code."])

    def explain(_: str, cell: Cell) -> Focus:
        runner = RUNNERS[cell[0]]
        if runner == LIMIT:
            return Focus(["The time needed only to read x and write y."])
        ratio = bold(f"{number(seconds[runner] / seconds[LIMIT], 2)}×")
        return Focus([f"{runner} takes {ratio} the memory limit."])

    fastest = min(race.LAYERS, key=lambda runner: seconds[runner])
    notes = [source, BEATEN] if seconds[fastest] < seconds[LIMIT] else [source]
    return Scene([[bars]], notes=notes, explain=explain, start=("times", RUNNERS.index(fastest), 0))


def _label(runner: str, seconds: Times) -> str:
    return f"{runner}: {number(1000 * seconds[runner])} ms" if runner in seconds else runner


class Race:
    """Only the button starts a race: it takes a while, and may have to compile a kernel."""

    def __init__(self) -> None:
        self.window = slider("window", 2, race.WINDOWS[0], race.WINDOWS[-1], on_change=self.stop)
        self.stride = slider("stride", 2, race.STRIDES[0], race.STRIDES[-1], on_change=self.stop)
        self.side = choice("menu", "side", race.SIDES, race.SIDES[-1], on_change=self.stop)
        self.button = Control("button", "Race", on_change=self.start)  # disabled, it loses focus
        self.finished: dict[Setting, Times] = {}
        self.running: Times | None = None

    @property
    def setting(self) -> Setting:
        return Setting(self.window.value, self.stride.value, self.side.value)

    def start(self) -> None:
        if self.running is None:  # a second click does not start the race again
            self.running = {}

    def stop(self) -> None:
        self.running = None

    def next_step(self) -> Step | None:
        return None if self.running is None else self._time_next

    def bars(self) -> list[list[Control]]:
        controls = [self.window, self.stride, self.side]
        return [[*controls, self.button] if HAS_COMPILER else controls]

    def scene(self) -> Scene:
        setting = self.setting
        if self.running is not None:
            return speed_scene(setting, self.running, f"Timing {RUNNERS[len(self.running)]}.")
        if setting in self.finished:
            return speed_scene(setting, self.finished[setting], "Measured on this computer.")
        stored = race.read_times()
        source = f"These times are stored with the course. They are from {stored.computer}."
        own = "Press Race" if HAS_COMPILER else "Install the course"
        return speed_scene(setting, stored.times[setting], f"{source} {own} to measure your own.")

    def _time_next(self) -> None:
        assert self.running is not None
        runner = RUNNERS[len(self.running)]
        self.running[runner] = race.time_runner(runner, self.setting)
        if len(self.running) == len(RUNNERS):
            self.finished[self.setting] = self.running
            self.stop()


def explore_speed() -> Widget:
    """Compare the formulations' forward passes with each other and with the speed of memory."""
    controls = Race()
    return widget_for(App(controls.bars, controls.scene, next_step=controls.next_step))
