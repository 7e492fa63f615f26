"""compare_systems: one request, made of two systems side by side, and of the others in a list."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from lesson_lib.conventions.comparison import SYSTEMS, OurLimit, default_call
from lesson_lib.core.arrays import Array
from lesson_lib.core.fields import word
from lesson_lib.core.spec import PoolSpec
from lesson_lib.views.excerpt import Centre, layer_for, place_for_drawing
from lesson_lib.views.scene import Scene
from lesson_lib.views.text import bold
from lesson_lib.widgets.comparison import comparison_scene, differences
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.examples import EXAMPLE
from lesson_lib.widgets.shared.inputs import Inputs
from lesson_lib.widgets.shared.spec_controls import TWO_MODES
from lesson_lib.widgets.shared.widget import Widget, widget_for

Ask = Callable[[str], tuple[str, PoolSpec]]  # from a system's name to its call, and what that means

NOT_GIVEN = "not given"
OUR_LIMIT = "This library cannot compute it for:"
NO_ANSWER = "No answer:"


def systems_scene(x: Array, pair: Sequence[str], ask: Ask, centre: Centre) -> Scene:
    sides = []
    calls = []
    for system in pair:
        call, spec = ask(system)
        sides.append((system, spec))
        calls.append(f"{system}: {call}")
    scene = comparison_scene(x, sides, False, centre)
    return replace(scene, notes=[*calls, *scene.notes])


def grouped_by_answer(x: Array, systems: Sequence[str], ask: Ask) -> list[str]:
    answers: dict[str, Array] = {}
    others: dict[str, list[str]] = {OUR_LIMIT: [], NO_ANSWER: []}
    for system in systems:
        try:
            spec = place_for_drawing(ask(system)[1], x.shape).spec
            answers[system] = layer_for(x, spec).forward(x.astype(float), training=False)
        except ValueError as reason:
            others[OUR_LIMIT if isinstance(reason, OurLimit) else NO_ANSWER].append(system)
    groups: list[list[str]] = []
    for y in answers.values():
        agreeing = [system for system in answers if not differences(answers[system], y).any()]
        if agreeing not in groups:
            groups.append(agreeing)
    listed = {f"Answer {index}:": group for index, group in enumerate(groups, start=1)} | others
    return [f"{bold(heading)} {', '.join(names)}" for heading, names in listed.items() if names]


def compare_systems(x: ArrayLike = EXAMPLE, first: str = "pytorch", second: str = "onnx") -> Widget:
    """Make the same request of two systems, leaving the rest to their defaults."""
    inputs = Inputs(x)
    request = {
        "mode": choice("switch", "", TWO_MODES),
        "pool_size": slider("window", 2, 1, 4, tunes=True),
        "stride": choice("menu", "stride", [NOT_GIVEN, 1, 2, 3], tunes=True),
        "padding": choice("menu", "padding", [0, 1, 2, "same"], tunes=True),
        "ceil_mode": Control("check", "ceil mode", False, tunes=True),
    }
    pair = [
        choice("menu", label, SYSTEMS, word("system", system, SYSTEMS))
        for label, system in (("compare", first), ("with", second))
    ]

    def ask(system: str) -> tuple[str, PoolSpec]:
        given = {name: one.value for name, one in request.items() if one.value != NOT_GIVEN}
        return default_call(system, **given, shape=inputs.plane.shape)

    app = App(
        lambda: [[*request.values()], [*pair, *inputs.controls(presets=True)]],
        lambda: systems_scene(inputs.plane, [menu.value for menu in pair], ask, inputs.centre),
        inputs=inputs,
        specs=lambda: [ask(menu.value)[1] for menu in pair],
        notes=lambda: grouped_by_answer(inputs.plane, SYSTEMS, ask),
    )
    return widget_for(app)
