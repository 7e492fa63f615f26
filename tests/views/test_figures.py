"""Still pictures, and files for slides."""

import base64
import io
import json
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from lesson_lib import PoolSpec, widgets
from lesson_lib.formulations import loops
from lesson_lib.views import palette, show_curves, show_grids, show_maps, show_source, show_table
from lesson_lib.views.encode import images
from lesson_lib.views.figure_parts import tints_of
from lesson_lib.views.figures import caption
from lesson_lib.views.grids import grid
from lesson_lib.views.layout import Layout
from lesson_lib.views.routes import routes
from lesson_lib.views.scene import Focus, Scene
from lesson_lib.views.slides import TRAVEL, animation
from tests.widgets.driving import canvas, control, rest

X = [[1, 5, 2, 0], [3, 4, 8, 6]]


def test_a_widget_carries_a_picture_and_its_numbers():
    data, _ = widgets.explore(X)._repr_mimebundle_()
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).convert("RGB"))
    assert (picture == palette.rgb(palette.ORANGE)).all(axis=-1).sum() > 2000  # the second winner
    assert "output y, 1×2\n  5  8" in data["text/plain"]


def test_a_saved_svg_lights_the_pinned_cell(tmp_path):
    view = widgets.explore(X)
    canvas(view).pinned = ["dy", 0, 1]
    view.save(tmp_path / "slide.SVG")
    assert ElementTree.parse(tmp_path / "slide.SVG").getroot().tag.endswith("svg")
    assert "dy[0,1] = 20 goes to dx[1,2]." in (tmp_path / "slide.SVG").read_text(encoding="utf-8")


def test_saving_while_paused_writes_that_step(tmp_path):
    view = widgets.explore(X, panels=[])
    canvas(view).step = 0
    view.save(tmp_path / "slide.svg")
    written = (tmp_path / "slide.svg").read_text(encoding="utf-8")
    assert "y[0,0] = x[0,1], the winner." in written
    assert "#cc6600" not in written  # the second window has not been reached


@pytest.mark.parametrize("x", [[0, 0, 1, 1], np.eye(8)])
def test_a_shift_plays_to_the_end_of_its_slider_and_saves_a_gif_of_that(x, tmp_path):
    view, shifts = widgets.explore_shift(x, 3), []
    control(view, "Play").click()
    control(view, "Pause").click()
    assert json.loads(canvas(view).scene)["resume_after"] is None
    control(view, "Play").click()
    canvas(view).observe(lambda _: shifts.append(view._app.bars()[0][0].value), "scene")
    rest(view)
    assert shifts == [4, 5, 6, 7, 8]
    view.save(tmp_path / "shift.gif")
    with Image.open(tmp_path / "shift.gif") as gif:
        assert gif.n_frames == 9


def test_a_saved_stack_keeps_its_row_and_its_arrows_and_asks_for_no_click():
    scene = widgets.explore_stack(network="like VGG")._app.drawn
    layout, arrows = Layout(scene), [arrow for step in scene.steps() for arrow in step.arrows]
    assert len(arrows) == 4 and len(routes(layout, arrows)) == 4
    assert "Click" in scene.hint and "Click" not in str(caption(scene, Focus([]), layout))


def test_a_gif_of_few_steps_shows_each_value_on_its_way_and_ends_on_the_finished_picture(tmp_path):
    view = widgets.explore(X, panels=[])
    view.save(tmp_path / "steps.gif")
    canvas(view).step = 1
    view.save(tmp_path / "last.png")
    with Image.open(tmp_path / "steps.gif") as gif, Image.open(tmp_path / "last.png") as png:
        assert (gif.n_frames, gif.info["loop"]) == (2 * (len(TRAVEL) + 1), 0)
        gif.seek(gif.n_frames - 1)
        last, expected = (np.asarray(one.convert("L").resize((60, 30)), int) for one in (gif, png))
    assert np.abs(last - expected).max() < 12


def test_a_gif_of_many_steps_has_a_frame_for_each(tmp_path):
    view = widgets.explore([np.arange(11)], PoolSpec("max", (1, 2), 1), panels=[])
    view.save(tmp_path / "steps.gif")
    with Image.open(tmp_path / "steps.gif") as gif:
        assert gif.n_frames == 10


@pytest.mark.parametrize(
    "name", ["compare_systems", "explore_im2col", "explore_loops", "explore_photo", "explore_stack"]
)
def test_a_saved_view_fills_its_canvas(name, tmp_path):
    getattr(widgets, name)().save(tmp_path / "slide.png")
    with Image.open(tmp_path / "slide.png") as image:
        rows, cols = np.nonzero(np.asarray(image.convert("L")) < 250)
        assert image.width > 1200
        assert np.ptp(cols) > 0.8 * image.width and np.ptp(rows) > 0.85 * image.height


def test_a_note_of_two_lines_is_saved_as_two_lines():
    scene = Scene([[grid("x", "x", [[1]])]], notes=["It cannot.\n- This is why."])
    lines = caption(scene, Focus([]), Layout(scene))
    assert [line.text for line in lines] == ["It cannot.", "- This is why."]


def test_other_files_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.gif"):
        widgets.explore(X).save(tmp_path / "slide.doc")
    with pytest.raises(ValueError, match=r"no steps to play.*Save a \.png or \.svg"):
        widgets.explore_photo().save(tmp_path / "slide.gif")


def test_source_is_read_from_the_library():
    assert repr(show_source(loops.interior_max)).startswith("@inlined\ndef interior_max(")


def test_text_in_a_table_stays_text():
    assert "&lt;b&gt;" in show_table(["name"], [["<b>"]])._repr_mimebundle_()[0]["text/html"]


def saved_svg(view, folder):
    view.save(folder / "slide.svg")
    return (folder / "slide.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("make", "spot"),
    [(widgets.explore_stack, ["level 1", 2, 3]), (widgets.explore_shift, ["max", 0, 3])],
)
def test_a_pinned_cell_is_framed_and_described_in_every_view(make, spot, tmp_path):
    view = make()
    frame = "stroke: #222233; stroke-width: 1.4"
    assert frame not in saved_svg(view, tmp_path)
    canvas(view).pinned = spot
    assert frame in (svg := saved_svg(view, tmp_path)) and f"Row {spot[1]}, column 3" in svg


def test_a_pin_that_the_widget_dropped_is_not_lit_when_its_cell_returns(tmp_path):
    view = widgets.explore(X)
    canvas(view).pinned = ["y", 0, 1]
    for stride in 3, 2:
        control(view, "stride").value = stride
    assert "y[0,0] = x[0,1]" in saved_svg(view, tmp_path)


def test_a_gif_keeps_its_palest_cells(tmp_path):
    widgets.explore(X, panels=[]).save(tmp_path / "steps.gif")
    with Image.open(tmp_path / "steps.gif") as gif:
        greys = np.asarray(gif.convert("L"))
    assert ((greys > 235) & (greys < 246)).mean() > 0.04


def test_a_frame_shows_no_winner_before_its_window_and_no_output_before_its_chip():
    scene = widgets.explore(X, panels=[])._app.drawn
    solid = []
    for frame in animation(scene, scene.steps()):
        tints = [tints_of(part, frame.focus.boxes) for part in frame.scene.parts.values()]
        solid.append([sum(tint.share == 1 for tint in one.values()) for one in tints])
    moving = len(TRAVEL)
    assert solid == [*[[1, 0]] * moving, [1, 1], *[[2, 1]] * moving, [2, 2]]


def test_saving_expands_the_home_folder_and_names_a_missing_one(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    widgets.explore(X).save("~/slide.svg")
    assert (tmp_path / "slide.svg").stat().st_size
    with pytest.raises(FileNotFoundError, match=r"no folder .*figures"):
        widgets.explore(X).save("~/figures/slide.svg")


def test_a_full_disk_leaves_the_old_figure(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "slide.svg").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        widgets.explore(X).save(tmp_path / "slide.svg")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_stack_of_planes_is_drawn_as_several_grids():
    parts = show_grids({"x": np.arange(48).reshape(3, 4, 4)}).scene.parts
    assert {name: part.texts[0] for name, part in parts.items()} == {
        "x[0]": "0",
        "x[1]": "16",
        "x[2]": "32",
    }


def test_a_large_grid_becomes_a_heat_map_and_too_many_are_refused():
    assert show_grids({"x": np.ones((64, 64))}).scene.parts["x"].image.shape == (64, 64, 4)
    with pytest.raises(ValueError, match="1,000,000 things"):
        show_grids({"x": np.broadcast_to(1, (1000, 1000, 4, 4))})


def test_each_map_has_its_own_range_and_reaches_the_browser_as_a_png():
    scene = show_maps({"faint": [[0, 0.01], [0.002, 0]], "signed": [[-4, 1], [1, 1]]}).scene
    urls = images(scene).values()
    pictures = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    faint, signed = (np.array(picture.convert("RGBA")) for picture in pictures)
    assert faint[..., 3].tolist() == [[0, 255], [50, 0]]
    assert signed[..., 3].tolist() == [[255, 65], [65, 65]]
    assert tuple(signed[0, 0, :3]) == palette.rgb(palette.NEGATIVE)


def test_the_text_of_a_chart_gives_extremes_that_are_not_its_ends():
    text = repr(show_curves([0, 1, 2], {"up": [1, 2, 3], "peak": [2, 9, 3]}, "x", "y"))
    assert text.splitlines()[1:] == ["up: from 1 to 3", "peak: from 2 to 3, between 2 and 9"]


def test_a_chart_puts_points_at_its_ticks_and_takes_any_label():
    chart = show_curves([1, 4, 16], {"$a$ costs $": [0, np.nan, 10]}, r"$\nope$", "$", log_x=True)
    plot = chart.scene.parts["chart"]
    ticks = {(label.align, label.text): label.at for label in plot.labels}
    first, last = (stroke.points[0] for stroke in plot.strokes[-2:])  # the NaN leaves a gap
    assert first == (ticks["middle", "1"][0], ticks["end", "0"][1])
    assert last == (ticks["middle", "16"][0], ticks["end", "10"][1])
    assert chart._repr_mimebundle_()[0]["image/png"]


def test_backticks_in_a_docstring_stay_inside_the_fence():
    def quoted():
        """```python"""

    markdown = show_source(quoted)._repr_mimebundle_()[0]["text/markdown"]
    assert markdown.startswith("````python\n") and markdown.endswith("\n````")
