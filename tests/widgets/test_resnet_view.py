import numpy as np
import pytest

from lesson_lib import PoolSpec, load_image, pool2d
from lesson_lib.experiments import pretrained, resnet
from lesson_lib.experiments.resnet import AS_TRAINED, Block, Filters, ResNet
from lesson_lib.views.encode import first_message, second_message, to_text
from lesson_lib.widgets import explore_resnet
from lesson_lib.widgets.resnet import ResNetView

AVERAGE = PoolSpec("avg", 3, 2, 1)
WIDER = PoolSpec("max", 5, 2, 2)  # no result is stored for it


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
    return {box.part: box[1:5] for box in scene.marks}


def test_the_trained_networks_answer_and_gradient(trained_resnet):
    view = explore_resnet(net=trained_resnet, backward=True)
    assert "95% Egyptian cat" in repr(view) and "18% of cells get a gradient" in repr(view)
    view.spec = AVERAGE
    assert view.spec == AVERAGE
    assert "47% Egyptian cat" in repr(view) and "100% of cells get a gradient" in repr(view)


def answer(scene):
    return scene.parts["classes"].texts[0]


def controls(view):
    return [control for bar in view.bars() for control in bar]


def test_stored_results_need_no_network_and_other_settings_offer_it(nothing_saved):
    view = ResNetView("chelsea", AS_TRAINED)
    scene = move(view, view.mode, "avg")
    assert answer(scene) == "47% Egyptian cat" and "stored" in to_text(scene)
    assert scene.resume_after is None and view.button not in controls(view)
    move(view, view.shift, 1)
    scene = rest(view)
    assert "Download" in scene.caption and "47%" not in to_text(scene)
    assert view.button in controls(view) and "47 MB" in view.button.label


def test_the_other_controls_are_behind_more(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy)
    assert controls(view) == [view.menu, view.mode, view.backward, view.sizes.opener]
    move(view, view.sizes.opener, True)
    labels = [control.label for control in view.bars()[1]]
    assert labels == ["window", "stride", "padding", "shift", "map", "Upload"]


def test_the_first_output_does_not_depend_on_saved_weights(toy, nothing_saved, monkeypatch):
    without = ResNetView("chelsea", WIDER)
    first = first_message(without.app.redraw())
    assert "classes" not in rest(without).parts
    monkeypatch.setattr(pretrained, "read_saved", lambda: toy)
    view = ResNetView("chelsea", WIDER)
    assert first_message(view.app.redraw()) == first
    assert answer(rest(view)) == best(toy, WIDER) and view.button not in controls(view)


def test_the_button_downloads_with_progress_and_can_try_again(toy, nothing_saved, monkeypatch):
    def fail():
        yield 0.5
        raise pretrained.Unavailable("No connection.")

    view = ResNetView("chelsea", WIDER)
    rest(view)
    monkeypatch.setattr(pretrained, "read_in_steps", fail)
    assert move(view, view.button, None).caption.endswith(" 0%")
    assert view.app.resume().caption.endswith(" 50%")
    assert rest(view).problem == "No connection."
    assert view.button in controls(view) and view.button.label == "Try again"
    monkeypatch.setattr(pretrained, "read_in_steps", lambda: iter([0.5, toy]))
    move(view, view.button, None)
    assert answer(rest(view)) == best(toy, WIDER) and not view.app.drawn.problem


def test_two_figures_share_one_download(toy, nothing_saved, monkeypatch):
    first, second = ResNetView("chelsea", WIDER), ResNetView("camera", WIDER)
    rest(second)
    monkeypatch.setattr(pretrained, "read_in_steps", lambda: iter([toy]))
    move(first, first.button, None)
    rest(first)
    monkeypatch.delattr(pretrained, "read_in_steps")
    assert answer(rest(second)) == best(toy, WIDER, "camera")


def test_a_slider_moves_the_maps_at_once_and_the_answer_later(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy, backward=True)
    view.app.redraw()
    scene = move(view, view.sizes.sizes["stride"][0], 4)
    assert scene.parts["pooled"].footer[0] == "64×28×28"
    assert scene.parts["classes"].footer[0] == scene.parts["dx"].footer[0] == "out of date"
    assert not scene.parts["dx"].dots and "%" not in to_text(scene)
    move(view, view.shift, 5)
    scene = rest(view)
    assert answer(scene) == best(toy, PoolSpec("max", 3, 4, 1), shift=5)
    assert scene.parts["pooled"].shape == (28, 28) and "out of date" not in to_text(scene)


def test_pointing_lights_one_window_and_its_receptive_field(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy)
    view.app.redraw()
    for spot in ("map", 20, 40), ("photo", 40, 80):
        boxes = lit(scene := pick(view, *spot))
        assert boxes["pooled"] == (10, 20, 10, 20) and boxes["maps"] == (19, 39, 21, 41)
        assert boxes["photo"] == (35, 75, 45, 85)
    maps = resnet.first_layer(resnet.prepare(load_image("chelsea")))[62]
    values = np.array(scene.parts["x"].texts, float)
    assert np.allclose(values, maps[19:22, 39:42].ravel(), rtol=0.01)
    assert float(scene.parts["y"].texts[0]) == values.max()


def test_only_the_winners_have_a_dot(toy):
    spec = PoolSpec("max", 2)
    view = ResNetView("chelsea", spec, toy, backward=True)
    view.app.redraw()
    scene = pick(view, "map", 46, 36)
    block = resnet.first_layer(resnet.prepare(load_image("chelsea")))[62, 40:52, 30:42]
    has_dot = np.reshape(scene.parts["dx"].dots, block.shape) != 0
    assert has_dot.sum() == 36 and scene.parts["dx"].footer[0].startswith("36 of 144")
    assert np.isclose(block[has_dot].sum(), pool2d(block, spec).sum())


def test_a_click_follows_another_class(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy, backward=True)
    before = view.app.redraw()
    pick(view, "classes", 2, 0)
    after = rest(view)
    assert before.parts["classes"].texts[2].partition(" ")[2] in after.caption
    for name in "pooled", "photo gradient":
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
    view = ResNetView("chelsea", AS_TRAINED, toy)
    view.app.redraw()
    view.spec = spec
    scene = view.app.redraw()
    assert scene.parts["classes"].texts[0] == best(toy, spec)
    for backward in False, True:
        move(view, view.backward, backward)
        rest(view)
        for corner in ("map", 0, 0), ("photo", 223, 223):
            scene = pick(view, *corner)
            assert lit(scene)["map"] and not scene.problem
            assert first_message(scene) and second_message(scene)


@pytest.mark.parametrize("spec", [PoolSpec("max", 30, 1), PoolSpec("avg", output_size=400)])
def test_a_slow_setting_is_refused_with_the_reason(toy, spec):
    assert "would take too long" in repr(explore_resnet(spec=spec, net=toy))


def test_a_slider_that_goes_too_far_is_answered_with_a_move_that_works(toy):
    view = ResNetView("chelsea", AS_TRAINED, toy)
    move(view, view.sizes.opener, True)
    padding = next(one for bar in view.bars() for one in bar if one.label == "padding")
    problem = move(view, padding, 3).problem
    assert problem.endswith("touches no real cell. Set window to 4, or padding to 2.")
    assert not move(view, padding, 2).problem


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
    assert "fully connected" in (tmp_path / "view.svg").read_text(encoding="utf-8")
