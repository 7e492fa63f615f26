"""How the window size, the stride and the padding give the size of the output."""

from numpy.typing import ArrayLike

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.views.diagram import Diagram
from lesson_lib.views.excerpt import all_of
from lesson_lib.views.scene import Scene
from lesson_lib.views.text import bold
from lesson_lib.widgets.shared.app import pooling_app
from lesson_lib.widgets.shared.spec_controls import SpecControls
from lesson_lib.widgets.shared.widget import Widget, widget_for


def output_size_scene(x: Array, spec: PoolSpec, _dy: Array) -> Scene:
    shown = all_of(x, spec)
    diagram = Diagram(shown, backward=False)
    across = shown.placed.cols
    n = across.length
    p = across.before
    k = across.extent
    s = across.stride
    marks = diagram.lit_window((0, 0), "x")
    notes = [f"Input {n}, padding {p}, window {k}, stride {s}. ⌊ ⌋ rounds down."]
    if p:
        notes.append("Padding is −∞, so it never wins.")
    if across.count > 1:
        marks.append(diagram.hull((0, 1), style="dashed"))
        notes.append("The dashed frame is the next window, one stride further.")
    grids = [diagram.x_grid(), diagram.y_grid()]
    grids[0].editable = False
    caption = f"output width = ⌊({n} + 2×{p} − {k}) / {s}⌋ + 1 = {bold(str(across.count))}"
    return Scene([grids], caption=caption, notes=notes, marks=marks)


def explore_output_size(x: ArrayLike) -> Widget:
    """Max pool a small x, with sliders for the three settings in the formula for its size."""
    settings = SpecControls(PoolSpec("max", 3, 2, 1), ["pool_size", "stride", "padding"])
    return widget_for(pooling_app(x, settings, output_size_scene))
