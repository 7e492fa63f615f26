"""explore_dispatch: what a layer hands to a backend, what comes back, and whether it is right."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.backends import BACKENDS, Backend
from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import Cell
from lesson_lib.formulations.dispatch import DispatchPool
from lesson_lib.formulations.layer import arrays_in
from lesson_lib.phrases import counted, number
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of, warm_up
from lesson_lib.views.grids import boxes, grid
from lesson_lib.views.scene import Arrow, Box, Focus, Part, Scene, box, starting_from
from lesson_lib.views.text import at, size
from lesson_lib.widgets.kept import BACKEND_NAMES, KeptGrids
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.controls import Control, choice
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for

CELL = 28


def dispatch_scene(
    x: Array, spec: PoolSpec, dy: Array, name: str, backend: Backend, training: bool
) -> Scene:
    shown = all_of(x.astype(float), spec, dy)
    diagram = Diagram(shown, training, cell=CELL)
    layer = DispatchPool(spec, backend)
    answers = {}
    problem = ""
    try:  # the backend may be a learner's, half written
        answers["y"] = layer.forward(shown.x.copy(), training)
        if training:
            answers["dx"] = layer.backward(shown.dy.copy())
    except Exception as error:
        problem = f"The backend raised {type(error).__name__}: {error}"
    scene = replace(HandOver(diagram, layer, name).scene(), problem=problem)
    results = ["y", "dx"] if training else ["y"]
    for result in results:
        if result in answers:
            scene = _with_mistakes(scene, result, answers[result], getattr(shown, result))
        else:
            scene.parts[result].title = f"the correct {result}"  # the backend gave none
    return scene


class HandOver:
    """The backend's two methods, between the arrays that the layer gives them and gets back."""

    def __init__(self, diagram: Diagram, layer: DispatchPool, name: str) -> None:
        self.diagram = diagram
        self.layer = layer
        self.name = name
        if name in BACKENDS:
            self.kept = [*KeptGrids(diagram, layer, "kept").parts.values()]
        else:
            self.kept = [self._anything_kept()]
        for part in self.kept:
            part.title = f"the layer {part.title}"
            part.footer = ()
        self.y = diagram.y_grid("y")
        self.dx = diagram.dx_grid("dx")

    def scene(self) -> Scene:
        rows = [[self.diagram.x_grid("x"), self._method("forward"), self.y], self.kept]
        if self.diagram.backward:
            rows.append([self.dx, self._method("backward"), self.diagram.dy_grid("dy")])
        note = f"Kept for backward: {self.layer.kept_bytes} bytes."
        return Scene(
            rows,
            notes=[f"{note} x has {self.diagram.shown.x.nbytes} bytes."],
            start=("forward", 0, 0),
            explain=self.explain,
            steps=self.steps,
            gap=28,
        )

    def explain(self, part: str, cell: Cell) -> Focus | None:
        if part in ("forward", "backward"):
            arrows = [arrow for step in self.steps() for arrow in step.arrows]
            return Focus(["The layer hands the arithmetic to a backend."], arrows=arrows)
        return self.diagram.explain(part, cell)

    def steps(self) -> list[Focus]:
        training = self.diagram.backward
        forward = box("forward", (0, 0))
        backward = box("backward", (0, 0))
        call = f"y, kept = backend.forward(x, windows, training={training})"
        results = [self.y, *self.kept] if training else [self.y]
        returned = "y, and what to keep" if training else "y. Nothing is kept"
        steps = [
            Focus(
                ["The layer checks x, and hands it to the backend.", call],
                arrows=[_arrow(_whole(self.diagram.x_grid()), forward)],
            ),
            Focus(
                [f"The backend returns {returned}.", call],
                arrows=[_arrow(forward, _whole(part)) for part in results],
                changes=[part.refill(cell) for part in results for cell in part.cells()],
            ),
        ]
        if training:
            call = "dx = backend.backward(dy, kept, windows)"
            given = [self.diagram.dy_grid(), *self.kept]
            results.append(self.dx)
            steps += [
                Focus(
                    ["Later, the layer hands over dy and what it kept.", call],
                    arrows=[_arrow(_whole(part), backward) for part in given],
                ),
                Focus(
                    ["The backend returns dx.", call],
                    arrows=[_arrow(backward, _whole(self.dx))],
                    changes=[*map(self.dx.refill, self.dx.cells())],
                ),
            ]
        return starting_from([blank for part in results for blank in part.blanks()], steps)

    def _method(self, method: str) -> Part:
        owner = self.name if self.name in BACKENDS else "your"
        part = boxes(method, "", [method], method, palette.NEUTRAL)
        return replace(part, cell=(76, 44), footer=[f"{owner} backend"])

    def _anything_kept(self) -> Part:
        """The first array of numbers that is as large as x or y, or else the kind of thing."""
        shown = self.diagram.shown
        shapes = {plane.size: plane.shape for plane in (shown.y, shown.x)}
        for array in arrays_in(self.layer.kept):
            if array.size in shapes and array.dtype.kind in "biuf":
                title = f"keeps {array.dtype} {size(array.shape)}"
                return grid("kept", title, array.reshape(shapes[array.size]), cell=(CELL, CELL))
        kind = "nothing" if self.layer.kept is None else type(self.layer.kept).__name__
        return boxes("kept", "keeps", [kind])


def _whole(part: Part) -> Box:
    return box(part.name, part.origin, part.cells()[-1])


def _arrow(source: Box, target: Box) -> Arrow:
    return Arrow(source, target, hue=palette.NEUTRAL)


def _with_mistakes(scene: Scene, name: str, given: Array, expected: Array) -> Scene:
    """Set a wrong answer beside the right one, with the cells that differ marked."""
    wrong = [(i, j) for i, j in np.argwhere(~np.isclose(given, expected, equal_nan=True)).tolist()]
    if not wrong:
        return scene
    scene.parts[name].title = f"the correct {name}"
    answer = grid(f"given {name}", f"the backend's {name}", given, cell=(CELL, CELL), link=name)
    rows = [[*row, answer] if scene.parts[name] in row else row for row in scene.rows]
    first = f"{at(name, wrong[0])} is {number(given.item(wrong[0]), 6)}"
    problem = (
        f"The backend's {name} is wrong in {counted(len(wrong), 'cell')}: its {first}, "
        f"and should be {number(expected.item(wrong[0]), 6)}."
    )
    marks = [box(answer.name, cell, style="differs") for cell in wrong]
    return replace(
        scene, rows=rows, marks=[*scene.marks, *marks], problem=f"{problem} {scene.problem}".strip()
    )


def explore_dispatch(
    x: ArrayLike = EXAMPLE,
    spec: PoolSpec | None = None,
    *,
    backend: Backend | None = None,
    controls: Collection[str] = BASIC,
) -> Widget:
    """Switch between backends, your own included, and see what each is handed and keeps."""
    if isinstance(backend, type):
        raise TypeError(f"{backend.__name__} is a class. Add (): backend={backend.__name__}().")
    settings = SpecControls(spec or PoolSpec("max", 3, 2, 1), controls)
    own = {} if backend is None else {"yours": DispatchPool(settings.spec, backend).backend}
    backends = own | {name: BACKENDS[name] for name in BACKEND_NAMES}
    chosen = choice("switch", "", list(backends))
    training = Control("check", "training", True)
    warm_up("dispatch")

    def scene(x: Array, spec: PoolSpec, dy: Array) -> Scene:
        return dispatch_scene(x, spec, dy, chosen.value, backends[chosen.value], training.value)

    return widget_for(pooling_app(x, settings, scene, chosen, training))
