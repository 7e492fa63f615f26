"""Which states of an app are recorded. tests/site compares the course's with live replies."""

import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from lesson_lib.files.images import load_image
from lesson_lib.site import figures
from lesson_lib.site.openings import CellTask, record
from lesson_lib.site.recordings import to_webp

APP = """
from lesson_lib.views.scene import Scene
from lesson_lib.widgets.shared.app import App
from lesson_lib.widgets.shared.controls import Control, choice, slider
from lesson_lib.widgets.shared.widget import Widget
size, step = slider("size", 1, 1, 5), slider("step", 1, 1, 3)
more, late = Control("toggle", "More", False), Control("check", "late", False)
left = []
play = Control("button", "Play", on_change=lambda: left.extend([1, 2]))
def show(bars, notes, **options):
    display(Widget(App(bars, lambda: Scene([], notes=notes()), **options)))
"""
SLIDERS = "show(lambda: [[size, step]], lambda: [size.value, step.value])"
PLAYER = "show(lambda: [[play]], lambda: [*left], next_step=lambda: left and left.pop, pause=%d)"


def recorded(cell, effort=10**7, states=()):
    recording = record(CellTask("lesson", "0", [APP, cell], effort, states), 0)
    return recording, [json.loads(reply["scene"])["notes"] for reply in recording["replies"]]


def test_each_combination_of_sliders_is_recorded_once():
    recording, notes = recorded(SLIDERS)
    assert sorted(notes) == [[size, step] for size in range(1, 6) for step in range(1, 4)]
    assert recording["isWhole"]
    for (_, _, *values), state in recording["answers"]:
        assert notes[state] == values


def test_with_no_effort_the_first_slider_and_the_named_states_are_still_recorded():
    recording, notes = recorded(SLIDERS, effort=0, states=[["size=2", "step=3"]])
    assert sorted(notes) == [[1, 1], [2, 1], [2, 2], [2, 3], [3, 1], [4, 1], [5, 1]]
    assert not recording["isWhole"]


def test_a_named_state_that_no_control_gives_stops_the_build():
    with pytest.raises(ValueError, match=r"lesson, the states of cell 0.*“stride=2”"):
        recorded(SLIDERS, states=[["stride=2"]])


def test_a_control_that_is_out_of_sight_still_tells_two_states_apart():
    bars = "lambda: [[size, more], [late] if more.value else []]"
    _, notes = recorded(f"show({bars}, lambda: [late.value and size.value == 5])")
    assert len(notes) == 5 * 2 * 2


def test_an_animation_is_recorded_and_slow_work_is_not():
    _, notes = recorded(PLAYER % 900, effort=0, states=[["Play"]])
    assert notes == [[], [1, 2], [1]]
    _, notes = recorded(PLAYER % 30)
    assert notes == [[]]


def test_python_goes_on_with_slow_work_and_ignores_a_control_that_has_gone():
    def notes(kind, value=None, **more):
        request = {"figure": "3-0", "kind": kind, "value": value, **more}
        reply = json.loads(figures.answer(json.dumps(request)))
        return reply and json.loads(reply["scene"])["notes"]

    notes("made", script=[APP, PLAYER % 30], place=0)
    assert notes("moved", ["button", None]) == [1, 2]
    assert notes("moved", ["window", 3]) == [1, 2]
    assert [notes("resumed"), notes("resumed"), notes("resumed")] == [[1], [], []]


def through_webp(pixels):
    Image.fromarray(pixels).save(png := BytesIO(), "PNG")
    stored = to_webp(png.getvalue())
    return len(stored), np.asarray(Image.open(BytesIO(stored)).convert("RGBA"), float)


def test_a_map_is_stored_exactly_and_a_photo_nearly():
    noise = np.random.default_rng(0).integers(1, 256, (112, 112, 4), np.uint8)
    np.testing.assert_array_equal(through_webp(noise)[1], noise)
    photo = load_image("chelsea")
    size, back = through_webp(photo)
    assert size < photo.size / 8 and np.abs(back[..., :3] - photo).mean() < 3
