"""A colour is a window, and values travel to the cells that get them."""

import base64
import io

import numpy as np
import pytest
from hypothesis import assume, given, settings
from PIL import Image

from lesson_lib import PoolSpec, trace, widgets
from lesson_lib.core.arrays import to_nchw
from lesson_lib.views import palette
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.encode import images, to_text
from lesson_lib.views.excerpt import all_of, fits_as_numbers
from lesson_lib.views.figures import draw, to_png
from lesson_lib.views.grids import boxes, grid
from lesson_lib.views.layout import Layout
from lesson_lib.views.palette import BLUE, GREEN, ORANGE, PLAIN, PURPLE
from lesson_lib.views.pictures import heat_map, map_stack, with_dots
from lesson_lib.views.routes import dots_along, routes
from lesson_lib.views.scene import Column, Scene, Stages
from lesson_lib.views.text import value_of, without_bold
from lesson_lib.widgets import explorer
from tests.strategies import TIES, problems

X = [[1, 5, 2, 0], [3, 4, 8, 6], [7, 2, 1, 1], [0, 3, 2, 4]]
PEAK = [[1, 2, 1], [3, 9, 2], [0, 4, 1]]
MAX, AVERAGE = PoolSpec("max", 2), PoolSpec("avg", 2)


def drawn(x, spec, panels=("backward",)):
    return widgets.explore(x, spec, panels=panels)._app.drawn


def test_a_window_and_its_output_share_a_hue_and_only_winners_are_solid():
    parts = drawn(X, MAX).parts
    assert parts["y"].hues == parts["dy"].hues == [BLUE, ORANGE, GREEN, PURPLE]
    quarters = np.kron([[0, 1], [2, 3]], np.ones((2, 2), int)).ravel()
    assert parts["x"].hues == parts["dx"].hues == [parts["y"].hues[at] for at in quarters]
    assert np.flatnonzero(parts["x"].levels).tolist() == [1, 6, 8, 15]
    assert parts["dx"].levels == parts["x"].levels
    assert parts["dy"].texts == ["10", "20", "30", "40"]
    assert drawn(X, AVERAGE).parts["dx"].levels == [0.25] * 16


def test_overlapping_windows_tint_only_the_current_one():
    scene = drawn(PEAK, PoolSpec("max", 2, 1))
    assert set(scene.parts["x"].hues) == {PLAIN}
    tints = [box[1:] for box in scene.focus_at(("y", 0, 1)).boxes if box.part == "x"]
    assert tints[1:] == [(0, 1, 1, 2, "pale", ORANGE), (1, 1, 1, 1, "winner", ORANGE)]


def test_gradients_are_seen_to_add_where_windows_overlap():
    steps = drawn(PEAK, PoolSpec("max", 2, 1)).steps()[4:]
    assert [step.arrows[0].text for step in steps] == ["10", "+20", "+30", "+40"]
    assert [step.changes[-1].text for step in steps] == ["10", "30", "60", "100"]
    assert without_bold(steps[2].lines[0]).endswith("30 + 30 = 60.")


@settings(max_examples=40)
@given(problems(palettes=[TIES]))
def test_each_chip_carries_what_the_trace_sends_and_its_path_ends_in_that_cell(problem):
    spec, x, dy = problem
    x, dy = (to_nchw(array, spec.layout)[0, 0] for array in (x, dy))
    assume(fits_as_numbers(x, spec))
    diagram, traced = Diagram(all_of(x, spec, dy)), trace(x, spec, dy)
    layout = Layout(diagram.scene([[diagram.dx_grid(), diagram.dy_grid()]]))
    for window in traced.windows:
        edges = [edge for edge in traced.edges if edge.output == window.output]
        arrows = diagram.backward_focus(window.output).arrows
        if not 0 < len(edges) <= 9:
            assert len(arrows) == min(len(edges), 1)
            continue
        carried = {arrow.target[1:3]: value_of(arrow.share or arrow.text) for arrow in arrows}
        sent = {edge.input: edge.weight * dy[edge.output] for edge in edges}
        assert carried == pytest.approx(sent, rel=0.01)
        (route,) = routes(layout, arrows)
        cells = [layout.outline(arrow.target) for arrow in arrows]
        if route.spokes:
            assert all(is_in(tip, cell) for tip, cell in zip(route.spokes, cells, strict=True))
        else:
            assert any(is_in(route.trunk[-1], cell) for cell in cells)


def is_in(point, cell):
    return np.allclose(point, np.clip(point, cell[:2], (cell.right, cell.bottom)))


def test_a_path_points_only_at_tied_cells_wherever_they_are_in_their_window():
    for tied in range(1, 2**9):
        x = (tied >> np.arange(9) & 1).reshape(3, 3)
        diagram = Diagram(all_of(x, PoolSpec("max", 3, ties="split")))
        layout = Layout(diagram.scene([[diagram.dx_grid(), diagram.dy_grid()]]))
        (route,) = routes(layout, diagram.backward_focus((0, 0)).arrows)
        cells = [layout.outline(arrow.target) for arrow in route.arrows]
        assert len(cells) == x.sum()
        for point in route.spokes or route.trunk[-1:]:
            assert any(is_in(point, cell) for cell in cells)
        spokes = (np.array([route.trunk[-1], tip]) for tip in route.spokes)
        assert all(len(dots_along(layout, spoke, 1)) >= 5 for spoke in spokes), "one is not seen"


def test_a_path_to_a_3_by_3_window_stops_at_its_edge_and_leaves_the_middle_number_clear():
    scene = drawn(PEAK, PoolSpec("avg", 3))
    layout = Layout(scene)
    (route,) = routes(layout, scene.focus_at(("dy", 0, 0)).arrows)
    middle = layout.outline(route.arrows[4].target)
    assert not route.spokes and not any(is_in(point, middle) for point in route.trunk)


def test_an_average_gathers_every_cell_of_its_window():
    scene = drawn(X, AVERAGE, [])
    arrows = scene.focus_at(("y", 0, 1)).arrows
    assert [(arrow.share, arrow.text) for arrow in arrows] == [(value, "4") for value in "2086"]
    (route,) = routes(Layout(scene), arrows)
    assert route.gathers and len(route.spokes) == 4


def test_a_path_leaves_more_room_around_a_longer_number():
    layout = Layout(Scene([[grid("x", "", [[1, 1234]])]]))
    frame = layout.frames["x"]
    middle = frame.middle[1]
    dots = dots_along(layout, np.array([(frame.left, middle), (frame.right, middle)]))
    centres = frame.left + frame.width * np.array([0.25, 0.75])
    around_short, around_long = np.abs(dots[:, :1] - centres).min(axis=0)
    assert around_long > 2 * around_short > 16


def test_max_and_average_stand_on_either_side_of_one_x_and_one_dy():
    scene = widgets.compare_specs(X, MAX, AVERAGE)._app.drawn
    titles = [[part.title for part in row] for row in scene.rows]
    assert titles[1] == ["max: dx", "backward: dy", "average: dx"]
    assert np.flatnonzero(scene.parts["x"].levels).tolist() == [1, 6, 8, 15]
    step = scene.steps()[1]
    caption = "max sends the 20 to one cell; average splits the 20 among 4 cells"
    assert without_bold(step.lines[0]) == caption
    assert sorted(arrow.share or arrow.text for arrow in step.arrows) == ["20", *"5555"]


def test_poolings_with_other_windows_each_draw_their_own_x():
    view = widgets.compare_specs(X, MAX, PoolSpec("max", 2, padding=1), panels=[])
    titles = [part.title for part in view._app.drawn.parts.values()]
    assert titles == ["padding 0: x", "padding 0: y, 2×2", "padding 1: x", "padding 1: y, 3×3"]


def test_a_map_reaches_the_browser_with_zero_transparent_and_the_largest_value_opaque():
    scene = Scene([[heat_map("map", "", np.array([[0, 2.0], [-2, 0.4]]), 100)]])
    (address,) = images(scene).values()
    sent = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGBA")
    blue, purple = palette.rgb(BLUE), palette.rgb(PURPLE)
    expected = [[[*blue, 0], [*blue, 255]], [[*purple, 255], [*blue, 50]]]
    assert np.asarray(sent).tolist() == expected


def test_every_gradient_gets_a_dot_however_small():
    close_up = heat_map("map", "", np.ones((1, 4)), 100)
    assert with_dots(close_up, np.array([[0, 1e-9, -4, 8]])).dots == [0, 0.01, -0.5, 1]


def test_stages_and_columns_are_laid_out_drawn_and_written():
    maps = np.arange(48.0).reshape(3, 4, 4)
    pooled = map_stack("pooled", "max pooling", maps, 60, footer=["3×4×4"], highlighted=True)
    layer, backends = boxes("layer", "", ["layer"]), boxes("b", "", ["numpy", "numba"], "numba")
    column = Column("dispatch", [layer, backends], footer=["keeps x"])
    scene = Scene([Stages([grid("x", "x", X), pooled], backward=True), [column]], caption="Look.")
    layout = Layout(scene)
    ((arrow_x, _), points_back), frames = layout.pointers[0], layout.frames
    assert points_back and frames["x"].right < arrow_x < layout.panels[0].left
    assert frames["layer"].bottom < frames["b"].top
    assert frames["layer"].middle[0] == frames["b"].middle[0] == 0
    assert to_text(scene).endswith("3×4×4\ndispatch\n  layer\n  numpy  numba\nkeeps x\nLook.")
    picture = np.asarray(Image.open(io.BytesIO(to_png(draw(scene)))).convert("RGB"))
    assert (picture == palette.rgb(ORANGE)).all(axis=-1).sum() > 1500  # the chosen box


def test_windows_too_large_to_draw_are_refused_before_anything_is_pooled_or_compiled(monkeypatch):
    for name in "both_passes", "warm_up":
        monkeypatch.setattr(explorer, name, None)
    view = widgets.explore(np.zeros((2000, 2000), np.uint8), PoolSpec("max", 31, 1))
    assert "too many for a picture" in view._app.drawn.problem
    assert "stride to 2" in view._app.drawn.problem
