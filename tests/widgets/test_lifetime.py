"""Views without a notebook, and views that have left one."""

import gc
import subprocess
import sys
import weakref

import ipywidgets
import pytest
from IPython.core.interactiveshell import InteractiveShell

from lesson_lib import widgets
from tests.widgets.driving import control

WITHOUT_A_TOOLKIT = """
import sys
sys.modules.update(dict.fromkeys(["ipywidgets", "anywidget", "IPython", "matplotlib", "numba"]))
from lesson_lib import PoolSpec, widgets
from lesson_lib.experiments.network import Network
from lesson_lib.views.encode import first_message, second_message
needs = {
    "compare_specs": ([[1, 2], [3, 4]], PoolSpec(), PoolSpec("avg")),
    "explore_model": ("[net]\\nwidth=8\\nheight=8\\nchannels=1\\n[maxpool]\\nsize=2\\nstride=2",),
    "explore_networks": ({"max": Network(PoolSpec("max", 4), 10)},),
}
for name in sorted({*widgets.__all__} - {"progress_bar"}):
    app = getattr(widgets, name)(*needs.get(name, ()))._app
    assert app.drawn.parts and not app.drawn.problem, name
    before = first_message(app.drawn)
    control = next(one for bar in app.bars() for one in bar if one.kind != "label" and one.enabled)
    value = "pooling=average" if control.kind == "text" else control.alternatives()[0][1]
    scene = app.change(control, value)
    assert first_message(scene) != before and second_message(scene), name
"""


def test_every_view_loads_and_answers_without_ipywidgets():
    subprocess.run([sys.executable, "-c", WITHOUT_A_TOOLKIT], check=True)


def open_widgets():
    return {
        thing.model_id
        for thing in gc.get_objects()
        if issubclass(type(thing), ipywidgets.Widget) and thing.comm
    }


def test_a_closed_view_is_freed_with_all_its_parts():
    before, view = open_widgets(), widgets.explore()
    for opened in True, False:
        control(view, "More").value = opened
    app = weakref.ref(view._app)
    view.close()
    del view
    gc.collect()
    assert app() is None and open_widgets() <= before


@pytest.mark.parametrize("host", ["Jupyter", pytest.param("Colab", marks=pytest.mark.extra)])
def test_running_a_code_cell_again_frees_its_view_unless_a_variable_has_it(
    host, monkeypatch, tmp_path
):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    shell = InteractiveShell.instance()
    shell.display_formatter.active_types = shell.display_formatter.format_types

    def run(code, cell="first"):
        if host == "Colab":
            shell.parent_header = {"metadata": {"colab": {"cell_id": cell}}}
            return shell.run_cell(code, store_history=True).result
        return shell.run_cell(code, store_history=True, cell_id=cell).result

    try:
        kept = run("from lesson_lib.widgets import explore\nkept = explore()\nkept")
        apps = [weakref.ref(run("explore()")._app) for _ in range(6)]
        gc.collect()
        assert [app() for app in apps[:3]] == [None] * 3  # IPython's _, __ and ___ have the rest
        assert kept.comm is None

        run("kept", "second"), run("kept", "third"), run("explore()", "third")
        control(kept, "stride").value = 1
        assert kept.comm is not None and kept.y.shape == (5, 5)
    finally:
        InteractiveShell.clear_instance()
