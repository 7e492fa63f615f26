import numpy as np
import pytest

from lesson_lib import PoolSpec, load_image, pool2d
from lesson_lib.experiments import pretrained, resnet
from lesson_lib.experiments.resnet import AS_TRAINED, Block, Filters, ResNet
from lesson_lib.views.encode import first_message, second_message, to_text
from lesson_lib.widgets import explore_resnet
from lesson_lib.widgets.resnet import ResNetView

AVERAGE = PoolSpec("avg", 3, 2, 1)


@pytest.fixture(scope="module")
def toy():
    """The real first layer, then three small blocks with random weights."""
    rng = np.random.default_rng(0)

    def filters(count, channels, size=3):
        weights = rng.standard_normal((count, channels, size, size), np.float32)
        return Filters(weights / (size * channels**0.5), np.zeros(count, np.float32))

    blocks = [Block(filters(16, n), filters(16, 16), filters(16, n, 1)) for n in (64, 16, 16)]
    head, names = rng.standard_normal((9, 16), np.float32), [f"thing {n}" for n in range(9)]
    return ResNet(resnet.first_filters(), blocks, head / 4, np.zeros(9, np.float32), names)


@pytest.fixture
def nothing_saved(monkeypatch):
    monkeypatch.setattr(pretrained, "read_saved", lambda: None)
    monkeypatch.setattr(pretrained, "read_resnet", lambda: pytest.fail("it downloaded unasked"))


def move(view, control, value):
    return view.app.change(control, value)


def pick(view, *spot):
    return view.app.pick(spot)


def rest(view):
    """Ask for more work for as long as the scene does, as the browser does."""
    scene = view.app.redraw()
    while scene.resume_after is not None:
        scene = view.app.resume()
    return scene


def best(net, spec=AS_TRAINED, photo="chelsea", shift=0):
    found = net.classify(resnet.prepare(load_image(photo), shift), spec)[0]
    return f"{found.probability:.0%} {found.name}"


def lit(scene):
    return {box.part: box[1:5] for box in scene.focus_at(scene.start).boxes}


def test_the_trained_networks_answer_and_gradient(trained_resnet):
    view = explore_resnet(net=trained_resnet, backward=True)
    assert "95% Egyptian cat" in repr(view) and "18% of cells get a gradient" in repr(view)
    view.spec = AVERAGE
    assert view.spec == AVERAGE
    assert "47% Egyptian cat" in repr(view) and "100% of cells get a gradient" in repr(view)


def test_the_first_output_does_not_depend_on_saved_weights(toy, nothing_saved, monkeypatch):
    without = ResNetView("chelsea", AS_TRAINED)
    first = first_message(without.app.redraw())
    assert "classes" not in rest(without).parts and "47 MB" in without.bars()[0][-1].label
    monkeypatch.setattr(pretrained, "read_saved", lambda: toy)
    view = ResNetView("chelsea", AS_TRAINED)
    assert first_message(view.app.redraw()) == first
    assert rest(view).parts["classes"].texts[0] == best(toy) and view.button not in view.bars()[0]


def test_the_button_downloads_with_progress_and_can_try_again(toy, nothing_saved, monkeypatch):
    def fail():
        yield 0.5
        raise pretrained.Unavailable("No connection.")

    view = ResNetView("chelsea", AS_TRAINED)
    rest(view)
    monkeypatch.setattr(pretrained, "read_in_steps", fail)
    assert move(view, view.button, None).parts["rest"].texts == ["Downloading: 0%"]
    assert rest(view).problem == "No connection."
    monkeypatch.setattr(pretrained, "read_in_steps", lambda: iter([0.5, toy]))
    view.bars()
    move(view, view.button, None)
    assert rest(view).parts["classes"].texts[0] == best(toy) and not view.app.drawn.problem


def test_a_slider_moves_the_maps_at_once_and_the_answer_later(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy, backward=True)
    view.app.redraw()
    scene = move(view, view.sizes.sizes["stride"][0], 4)
    assert scene.parts["pooled"].labels[0].text == "28×28"
    assert scene.parts["classes"].title == scene.parts["dx map"].title == "out of date…"
    move(view, view.shift, 5)
    scene = rest(view)
    assert scene.parts["classes"].texts[0] == best(toy, PoolSpec("max", 3, 4, 1), shift=5)
    assert scene.parts["dy map"].shape == (28, 28) and "out of date" not in to_text(scene)


def test_pointing_lights_one_window_and_its_receptive_field(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy, backward=True)
    view.app.redraw()
    for spot in ("dy map", 10, 20), ("dx map", 20, 40), ("photo", 40, 80):
        boxes = lit(scene := pick(view, *spot))
        assert boxes["pooled"] == (10, 20, 10, 20) and boxes["maps"] == (19, 39, 21, 41)
        assert boxes["photo"] == (35, 75, 45, 85)
    maps = resnet.first_layer(resnet.prepare(load_image("chelsea")))[62]
    values = np.array(scene.parts["x"].texts, float)
    assert np.allclose(values, maps[19:22, 39:42].ravel(), rtol=0.01)
    assert np.flatnonzero(np.array(scene.parts["dx"].texts) != "0") == [values.argmax()]
    assert lit(pick(view, "class map", 0, 0))["photo"] == (-3, -3, 217, 217)  # half of 435


def test_only_the_winners_are_lit_in_the_gradient(nothing_saved):
    scene = ResNetView("camera", PoolSpec("max", 2), backward=True).app.redraw()
    maps = resnet.first_layer(resnet.prepare(load_image("camera")))[62]
    is_lit = scene.parts["dx map"].image.any(axis=-1)
    assert is_lit.mean() == 0.25 and scene.parts["dx map"].title.startswith("25%")
    assert np.isclose(maps[is_lit].sum(), pool2d(maps, PoolSpec("max", 2)).sum())


def test_a_click_follows_another_class(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy, backward=True)
    before = view.app.redraw()
    pick(view, "classes", 2, 0)
    after = rest(view)
    assert before.parts["classes"].texts[2].partition(" ")[2] in after.notes[1]
    for name in "class map", "dy map", "photo gradient":
        assert (before.parts[name].image != after.parts[name].image).any()


@pytest.mark.parametrize(
    "spec",
    [
        PoolSpec("max", 1),
        PoolSpec("pnorm", 3, 2),
        PoolSpec("max", (2, 20), (3, 9), layout="NHWC"),
        PoolSpec("max", 3, 5, 1, dilation=2, ceil_mode=True, ties="split", border="zero"),
        PoolSpec("avg", output_size=1),
    ],
)
def test_any_spec_can_be_set_and_every_corner_pointed_at(toy, spec):
    view = ResNetView("chelsea", AS_TRAINED, toy, backward=True)
    view.app.redraw()
    pick(view, "class map", 6, 6)
    view.spec = spec
    scene = view.app.redraw()
    assert scene.parts["classes"].texts[0] == best(toy, spec)
    assert sorted(name for row in scene.narrow for name in row) == sorted(scene.parts)
    for part in (part for part in scene.parts.values() if part.follows):
        scene = pick(view, part.name, part.shape[0] - 1, part.shape[1] - 1)
        assert lit(scene) and first_message(scene) and second_message(scene)


@pytest.mark.parametrize("spec", [PoolSpec("max", 30, 1), PoolSpec("avg", output_size=400)])
def test_a_slow_setting_is_refused_with_the_reason(toy, spec):
    assert "would take too long" in repr(explore_resnet(spec=spec, net=toy))


def test_another_photo_by_name_or_by_upload(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy)
    view.photo = "brick"
    assert view.app.redraw().parts["classes"].texts[0] == best(toy, photo="brick")
    rgba = np.repeat(load_image("text")[..., None], 4, axis=-1)
    move(view, view.upload, ("mine.png", rgba.shape[1], rgba.tobytes()))
    assert rest(view).parts["classes"].texts[0] == best(toy, photo="text")
    with pytest.raises(ValueError, match="cannot read"):
        move(view, view.upload, ("notes.txt", 0, b""))
    with pytest.raises(ValueError, match="for colour"):
        view.photo = np.zeros((64, 9, 9))
    assert view.menu.value == "1. mine.png"


def test_it_saves_like_any_view(toy, tmp_path):
    explore_resnet(net=toy, backward=True).save(tmp_path / "view.svg")
    assert "top classes" in (tmp_path / "view.svg").read_text(encoding="utf-8")
