"""The Python behind the explorer's own page, with no browser."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lesson_lib import PoolSpec
from lesson_lib.experiments import pretrained
from lesson_lib.experiments.resnet import AS_TRAINED
from lesson_lib.site import sights
from lesson_lib.site.address_controls import every_control
from lesson_lib.site.explorer_figure import TABS, ExplorerFigure
from lesson_lib.views.encode import to_text
from lesson_lib.widgets.explorer import Explorer
from lesson_lib.widgets.shared.spec_controls import BASIC, SpecControls

SIGHTS = {sight.name: sight.address for sight in sights.SIGHTS}
RELEASED = (Path(__file__).parent / "samples/f270311/addresses.jsonl").read_bytes().splitlines()


class Page:
    def __init__(self, address=""):
        self.figure = ExplorerFigure()
        self.ask("opened", address)

    def ask(self, kind, value, content=b""):
        self.reply = self.figure.answer({"kind": kind, "value": value}, content)
        self.scene, self.address = self.figure.app.drawn, self.reply["address"]
        self.controls = {one["label"]: one for bar in self.reply["bars"] for one in bar}

    @property
    def spec(self):
        return self.figure.app.settings.spec

    def move(self, label, value, content=b""):
        self.ask("moved", [self.controls[label]["key"], value], content)

    def caption(self):
        return " ".join(self.scene.focus_at(self.scene.start).lines)


@pytest.fixture(autouse=True)
def no_saved_weights(monkeypatch):
    monkeypatch.setattr(pretrained, "read_saved", lambda: None)


@pytest.mark.parametrize("address", ["", "#", "?fbclid=Iw0&utm_source=mail"])
def test_it_opens_on_the_forward_pass_of_2x2_max_pooling(address):
    page = Page(address)
    assert (list(page.scene.parts), page.scene.parts["y"].texts) == (["x", "y"], list("3697"))
    assert not page.reply["message"]


def other_value(control):
    if control["options"]:
        return next(words for words in control["options"][::-1] if words != control["value"])
    if control["kind"] == "text":
        return "keras.layers.MaxPooling2D(3, strides=2)  # 100% & more"
    if control["kind"] in ("check", "toggle"):
        return not control["value"]
    return control["value"] + (1 if control["value"] < control["most"] else -1)


def assert_its_link_gives_this_view(page, after):
    copy = Page(page.address)
    assert not copy.reply["message"], after
    assert to_text(copy.scene) == to_text(page.scene), after
    assert copy.reply["images"] == page.reply["images"], after
    assert copy.scene.marks == page.scene.marks, after
    assert copy.address == page.address, after


@pytest.mark.extra
@pytest.mark.parametrize("tab", TABS)
def test_a_link_gives_the_view_after_any_control_or_pick(tab):
    """The controls are found in the app, so a new one is tested without being listed."""
    first = Page()
    first.ask("tab", tab)
    for toggle in [one for one in every_control(first.figure.app) if one.kind == "toggle"]:
        first.move(toggle.label, True)
    for control in (one for bar in first.reply["bars"] for one in bar):
        if control["enabled"] and control["kind"] not in ("button", "photo", "label"):
            page = Page(first.address)
            page.ask("moved", [control["key"], other_value(control)])
            assert_its_link_gives_this_view(page, control["key"])
    for part in first.scene.parts.values():
        if part.pickable:
            page = Page(first.address)
            page.ask("picked", [part.name, part.shape[0] // 3, part.shape[1] // 4])
            assert_its_link_gives_this_view(page, part.name)


@pytest.mark.parametrize(
    ("address", "moves"),
    [
        ("photo=maps", [("channel", 5)]),
        ("photo=chelsea", [("channel", 2)]),
        ("", [("paste a layer", "keras.layers.MaxPooling2D(3)"), ("window", 2)]),
        ("more=true", [("paste a layer", "keras.layers.MaxPooling2D(3)"), ("call in", "pytorch")]),
        ("more=true", [("paste a layer", "nn.MaxPool2d(9)"), ("size of x", 3)]),
        ("more=true", [("dilation", 2), ("call in", "onnx"), ("More", False)]),
    ],
)
def test_a_link_keeps_what_one_control_did_to_another(address, moves):
    page = Page(address)
    for label, value in moves:
        page.move(label, value)
    assert_its_link_gives_this_view(page, moves)


def test_the_formulations_share_the_numbers_and_the_pooling():
    page = Page()
    page.move("window", 3)
    page.ask("moved", ["max or average", "p-norm"])
    page.ask("edited", {"spot": ["x", 0, 0], "text": "40"})
    y = page.scene.parts["y"].texts
    page.ask("tab", "formulations")
    assert page.address.startswith("tab=formulations&") and page.scene.parts["y"].texts == y
    page.ask("edited", {"spot": ["x", 0, 1], "text": "50"})
    for visit in page, Page(page.address):
        visit.ask("tab", "numbers")
        assert visit.scene.parts["x"].texts[:2] == ["40", "50"]


def test_a_link_keeps_an_edit_in_a_preset():
    page = Page()
    page.move("input", page.controls["input"]["options"][1])
    page.ask("edited", {"spot": ["x", 0, 0], "text": "40"})
    assert_its_link_gives_this_view(page, "an edit")
    assert Page(page.address).controls["input"]["value"] == page.controls["input"]["value"]


def test_the_gradient_switch_is_in_the_address():
    page = Page()
    assert "dx" not in Page(page.address).scene.parts
    page.move("gradient", True)
    assert "dx" in page.scene.parts
    assert "dx" in Page(page.address).scene.parts


@pytest.mark.parametrize(
    "sample", [*map(json.loads, RELEASED)], ids=lambda sample: sample["address"]
)
def test_a_released_address_keeps_its_picture_and_its_gradient(sample):
    page, spec = Page(sample["address"]), PoolSpec.from_dict(sample["spec"])
    if sample["photo"]:
        assert page.controls["photo"]["value"] == sample["photo"]
        assert page.spec.pool_size == spec.pool_size
        return
    expected = Explorer(sample["x"], spec)
    released_dy = np.resize([1, 2, -1, 2, 5, 3, -2, 1, 4, 3, 6], expected.pooling.y.shape)
    expected.pooling.dy = released_dy if sample["dy"] is None else sample["dy"]
    for name in "x", "y", "dx", "dy":
        assert page.scene.parts[name].texts == expected.scene().parts[name].texts


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("2×2 max pooling", "y[0,1] = x[1,3]"),
        ("One cell wins every window", "9 windows"),
        ("Average", "(3 + 1 + 2 + 0) / 4"),
        ("Ties", "3 cells tie for y[0,0]"),
        ("When padding wins", "padding"),
        ("Adaptive bins", "/ 9"),
    ],
)
def test_a_thing_to_see_lights_the_cell_that_shows_it(name, words):
    assert words in Page(SIGHTS[name]).caption()


def test_the_frame_starts_on_ink_that_the_maximum_erases():
    page = Page(SIGHTS["Max erases ink"])
    parts = page.scene.parts
    assert "y[12,56]" in page.caption() and "max(39, 40" in page.caption()
    assert Page(page.address).controls["enlarge the result"]["value"]
    assert min(map(int, parts["x"].texts)) < 50 < 100 < min(map(int, parts["y"].texts))


def test_the_network_opens_from_an_address_and_writes_one():
    address = "network=brick&mode=avg&pool_size=3&stride=2&padding=1"
    page = Page(f"#{address}")
    assert page.reply["tab"] == "network" and page.address.startswith(address)
    assert page.spec == PoolSpec("avg", 3, 2, 1)
    page.ask("moved", ["forward or backward", "backward"])
    page.move("More", True)
    page.move("shift", 3)
    assert {"gradient=true", "shift=3"} <= set(Page(page.address).address.split("&"))


def test_the_network_starts_with_its_trained_pooling():
    page = Page()
    page.ask("tab", "network")
    assert page.spec == Page("#network=chelsea").spec == AS_TRAINED
    page.ask("tab", "numbers")
    assert page.scene.parts["y"].texts == list("3697")


@pytest.mark.parametrize("tab", ["photo", "network"])
def test_an_upload_is_there_after_back_and_is_missed_aloud_in_a_copied_link(tab):
    page = Page(f"#{tab}=brick&more=true")
    page.move("Upload", ["my cat.png", 300], bytes([10, 20, 30, 255]) * 300 * 300)
    link = page.address
    page.ask("opened", f"#{tab}=text")
    page.ask("opened", link)
    assert (page.controls["photo"]["value"], page.reply["message"]) == ("1. my cat.png", "")
    assert "cat" not in link
    assert "This is a different photo" in Page(link).reply["message"]


@pytest.mark.parametrize("tab", ["photo", "network"])
def test_edited_cells_survive_another_tab_a_link_to_a_photo_and_a_reload(tab):
    page = Page()
    page.ask("edited", {"spot": ["x", 0, 0], "text": "40"})
    x = page.figure.app.inputs.x
    page.ask("tab", tab)
    reloaded = Page(page.address)
    page.ask("opened", SIGHTS["Max erases ink"])
    for visit in page, reloaded:
        visit.ask("tab", "numbers")
        assert visit.scene.parts["x"].texts[0] == "40"
        assert_array_equal(visit.figure.app.inputs.x, x)


def test_the_control_that_greys_out_the_sliders_comes_into_view_and_stays():
    page = Page(SIGHTS["Adaptive bins"])
    assert page.controls["bins"]["enabled"]
    page.move("adaptive", False)
    assert page.controls["window"]["enabled"]
    assert "adaptive" in page.controls
    page.move("paste a layer", "keras.layers.MaxPooling2D(3, padding='same')")
    assert page.controls["pad by"]["value"] == "same"
    assert not {"bins", "pad by"} & {*Page().controls}


@pytest.mark.parametrize(
    ("spec", "label"), [(PoolSpec(output_size=2), "bins"), (PoolSpec(padding="same"), "pad by")]
)
def test_a_notebook_shows_that_control_too_if_it_has_the_sliders(spec, label):
    for shown, expected in (BASIC, 1), (["mode"], 0):
        [bar] = SpecControls(spec, shown).bars()
        assert [one.label for one in bar if one.enabled].count(label) == expected
