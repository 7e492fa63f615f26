"""explore_formulations: one input through all four formulations, side by side."""

from collections.abc import Collection, Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.jit import HAS_COMPILER
from lesson_lib.phrases import listed
from lesson_lib.views.grids import boxes
from lesson_lib.views.scene import Scene
from lesson_lib.widgets.formulations_columns import FourColumns, four_layers
from lesson_lib.widgets.formulations_steps import explain, steps
from lesson_lib.widgets.kept import BACKEND_NAMES
from lesson_lib.widgets.shared.app import App, pooling_app
from lesson_lib.widgets.shared.controls import choice
from lesson_lib.widgets.shared.spec_controls import SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

X = ((1, 5, 2, 0), (3, 4, 8, 6), (7, 2, 1, 1), (0, 3, 2, 4))
CONTROLS = ("max_or_average", "pool_size", "stride", "padding")
EQUAL = "Compared cell by cell, the four y are equal, and so are the four dx."


def formulations_scene(x: Array, spec: PoolSpec, dy: Array, backend: str) -> Scene:
    four = FourColumns(x, spec, dy, backend)
    diagram = four.diagram
    both_passes = [
        diagram.x_grid("input x"),
        diagram.y_grid("y"),
        boxes("loss", "", ["→ loss →"]),
        diagram.dy_grid("dy"),
        diagram.dx_grid(),
    ]
    problems = [
        f"{name} differs between loops and {listed(others)}."
        for name, results in (("y", four.ys), ("dx", four.dxs))
        if (others := four.differing(results))
    ]
    return Scene(
        [both_passes, four.columns()],
        notes=[] if problems else [EQUAL],
        start=("y", 0, four.shown.y.shape[1] // 2),
        explain=partial(explain, four),
        steps=partial(steps, four),
        problem=" ".join(problems),
        gap=20,
    )


def formulations_app(
    x: ArrayLike | None = None, spec: PoolSpec | None = None, controls: Collection[str] = CONTROLS
) -> App:
    settings = SpecControls(spec or PoolSpec("max", 2), controls)
    backend = choice("menu", "backend", BACKEND_NAMES)
    if HAS_COMPILER:
        _compile_kernels(settings.mode.options.values())

    def scene(x: Array, spec: PoolSpec, dy: Array) -> Scene:
        return formulations_scene(x, spec, dy, backend.value)

    return pooling_app(X if x is None else x, settings, scene, backend)


def _compile_kernels(modes: Iterable[str]) -> None:
    """Do it now, so that no control has to wait for it."""
    for mode in modes:
        for layer in four_layers(PoolSpec(mode, 3, padding=1), "numba").values():
            layer.backward(layer.forward(np.zeros((5, 5))))


def explore_formulations(
    x: ArrayLike | None = None,
    spec: PoolSpec | None = None,
    *,
    controls: Collection[str] = CONTROLS,
) -> Widget:
    """Follow one window of a small x through the four formulations, forward and backward."""
    return widget_for(formulations_app(x, spec, controls))
