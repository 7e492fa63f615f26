"""Everything else that a user waits for, each on a small input and on one ten times as large."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from lesson_lib import PoolSpec, load_image, widgets
from lesson_lib.conventions import read_model
from lesson_lib.core.arrays import Array
from lesson_lib.diagnosis import check_pooling
from lesson_lib.exercises import check
from lesson_lib.experiments.network import Network
from lesson_lib.experiments.pretrained import read_saved
from lesson_lib.widgets.shared.base import Widget

Call = Callable[[], object]
SLOW = 2.0  # seconds; one call that takes this long is measurement enough


class FeatureInputs(NamedTuple):
    """One size of each kind of input."""

    grid: Array
    plane: Array  # for the views whose poolings need more room
    photo: Path
    model: Path
    window: int
    copies: int  # of networks, or of learners


class Feature(NamedTuple):
    name: str
    given: str  # a key of SIZES
    call: Call
    is_refused: bool = False  # the view says that it cannot show this input


SIZES = {
    "grid": "4×5, 14×14",
    "plane": "9×10, 30×30",
    "photo": "150×200, 500×600",
    "model": "5, 50 layers",
    "window": "2×2, 6×6 window",
    "copies": "1, 10 of them",
    "fixed": "one size",
}


def time_features(report: Callable[[str], None]) -> list[list[str]]:
    """Return the rows of a table, and `report` each feature as it starts."""
    rows: dict[str, list[str]] = {}
    for large in (False, True):
        with TemporaryDirectory() as name:
            folder = Path(name)
            for feature in features(make_inputs(folder, large), folder):
                report(feature.name)
                row = rows.setdefault(feature.name, [feature.name, SIZES[feature.given]])
                if large and feature.given == "fixed":
                    row.append("-")
                elif feature.is_refused:
                    row.append("refused")
                else:
                    row.append(f"{1000 * _seconds(feature.call):,.0f}")
    return [["Feature", "Inputs", "Small, ms", "Large, ms"], *rows.values()]


def _seconds(call: Call) -> float:
    """The median of three calls, after one that may import and compile."""
    times: list[float] = []
    while len(times) < 4 and min(times[1:], default=0) < SLOW:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def make_inputs(folder: Path, large: bool) -> FeatureInputs:
    rng = np.random.default_rng(0)
    grid = rng.integers(-9, 10, (14, 14) if large else (4, 5))
    plane = rng.integers(0, 10, (30, 30) if large else (9, 10))
    photo = folder / "photo.png"
    Image.fromarray(load_image("chelsea")).resize((600, 500) if large else (200, 150)).save(photo)
    model = folder / "model.cfg"
    layer = "[maxpool]\nsize=3\nstride=1\n"
    model.write_text("[net]\nheight=30\nwidth=30\nchannels=3\n" + layer * (50 if large else 5))
    return FeatureInputs(
        grid, plane, photo, model, window=6 if large else 2, copies=10 if large else 1
    )


def features(inputs: FeatureInputs, folder: Path) -> Iterator[Feature]:
    for name, given, make_view in _views(inputs):
        view = make_view()
        refused = bool(view._app.drawn.problem)
        yield Feature(f"`{name}`, first display", given, partial(_display, make_view), refused)
        if move := _slider_move(view):
            yield Feature(f"`{name}`, slider", given, move, refused)
    view = widgets.explore(inputs.grid)
    for kind in ("png", "svg", "gif"):
        yield Feature(f"`save`, {kind.upper()}", "grid", partial(view.save, folder / f"a.{kind}"))

    for verdict, reduce in (("right", _block_max), ("wrong", _block_max_with_a_slip)):
        spec, answer = PoolSpec("max", inputs.window), partial(reduce, size=inputs.window)
        yield Feature(f"`check`, {verdict}", "fixed", partial(check, "max_pool_2x2", reduce))
        yield Feature(f"`check_pooling`, {verdict}", "window", partial(check_pooling, answer, spec))
    yield Feature("`read_model`", "model", partial(read_model, inputs.model))
    yield Feature("`load_image`", "photo", partial(load_image, inputs.photo))
    yield from _commands(inputs, folder)


def _views(inputs: FeatureInputs) -> Iterator[tuple[str, str, Callable[[], Widget]]]:
    grid = inputs.grid
    networks = {str(n): Network(PoolSpec("max", 4), classes=10) for n in range(inputs.copies)}
    special: dict[str, tuple[Any, ...]] = {  # the kind of input, and then the arguments
        "compare_specs": ("grid", grid, PoolSpec("max", 2), PoolSpec("avg", 2)),
        "explore_model": ("model", inputs.model),
        "explore_networks": ("copies", networks),
        "explore_photo": ("photo", inputs.photo),
        "explore_resnet": ("photo", inputs.photo),
        "explore_shift": ("plane", inputs.plane),
        "explore_speed": ("fixed",),
        "explore_stack": ("plane", inputs.plane),
    }
    for name in widgets.__all__:
        has_no_weights = name == "explore_resnet" and read_saved() is None
        if name.startswith(("explore", "compare")) and not has_no_weights:
            given, *arguments = special.get(name, ("grid", grid))
            yield name, given, partial(getattr(widgets, name), *arguments)


def _display(make_view: Callable[[], Any]) -> None:
    """Make the view, finish its slow work, and prepare all that a notebook sends to the browser."""
    view = make_view()
    if view._app.next_step():
        view._show(view._app.finish)
    view._repr_mimebundle_()
    view.close()


def _slider_move(view: Widget) -> Call | None:
    """A call that gives the view's first slider a new value. With no slider, it uses a menu."""
    app = view._app
    app.finish()
    controls = [each for bar in app.bars() for each in bar if each.enabled and each.alternatives()]
    if not controls:
        return None
    slider = next((each for each in controls if each.kind == "slider"), controls[0])
    values = cycle([*(value for _, value in slider.alternatives()), slider.value])

    def move() -> None:
        view._show(partial(app.change, slider, next(values)))
        if app.next_step():
            view._show(app.finish)

    return move


def _block_max(x: Array, size: int = 2) -> Array:
    rows, cols = x.shape[0] // size, x.shape[1] // size
    return x[: rows * size, : cols * size].reshape(rows, size, cols, size).max(axis=(1, 3))


def _block_max_with_a_slip(x: Array, size: int = 2) -> Array:
    """The first axis should be 1."""
    rows, cols = x.shape[0] // size, x.shape[1] // size
    return x[: rows * size, : cols * size].reshape(rows, size, cols, size).max(axis=(0, 3))


def _commands(inputs: FeatureInputs, folder: Path) -> Iterator[Feature]:
    def run(*arguments: object) -> None:
        command = [sys.executable, "-m", "lesson_lib.cli", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)

    learners = [folder / f"learner {number}" for number in range(inputs.copies)]
    for learner in learners:
        run("copy", learner)
    yield Feature("command `copy`", "fixed", lambda: run("copy", mkdtemp(dir=folder)))
    yield Feature("command `reset`", "fixed", partial(run, "reset", 1, "--dir", learners[0]))
    yield Feature("command `progress`", "copies", partial(run, "progress", *learners))
    yield Feature("command `inspect`", "model", partial(run, "inspect", inputs.model))
    yield Feature("command `export`", "fixed", lambda: run("export", mkdtemp(dir=folder)))
