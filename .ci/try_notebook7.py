"""Run lesson 1 in Notebook 7, and check that keys pressed in a figure stay in the figure."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from lesson_lib.cli import main
from lesson_lib.workspace.save_hook import WIDGET_VIEW
from tests.browser.keys import assert_keys_are_shared
from tests.browser.lab import PANEL, Lab, start_chromium, start_server
from tests.browser.widget import Widget, show

LESSON = "01_max_pooling.ipynb"
NOTEBOOK_7 = (sys.executable, "-m", "notebook", "--JupyterNotebookApp.expose_app_in_browser=True")


class Notebook7(Lab):
    def open(self, name):
        """Each notebook has a page of its own."""
        self.visit(f"notebooks/{name}")
        self.page.wait_for_function(f"name => {PANEL}?.context?.path === name", arg=name)
        self.name = name
        self.wait_until_idle()


def shows_explorer(cell):
    return cell["cell_type"] == "code" and "explore(" in cell["source"]


def work_through_lesson(notebook):
    notebook.open(LESSON)
    notebook.run_all()
    cells = notebook.cells()
    for number, cell in enumerate(cells):
        if WIDGET_VIEW in str(cell.get("outputs")):
            expect(notebook.output(number).locator(".pl-stage, .pg-form")).to_be_visible()
    explorer = next(n for n, cell in enumerate(cells) if shows_explorer(cell))
    widget = Widget(notebook.output(explorer))
    widget.svg.focus()
    for key in ("m", "ArrowRight", "ArrowDown"):
        notebook.page.keyboard.press(key)
    expect(widget.svg).to_be_focused()
    expect(widget.root.locator(".pl-cursor")).to_be_attached()
    assert notebook.cells()[explorer]["cell_type"] == "code"
    assert WIDGET_VIEW not in str(notebook.save()), "the extension that saves widgets is not on"


expect.set_options(timeout=60_000)
with tempfile.TemporaryDirectory() as home:
    assert main(["copy", home]) == 0
    with (
        start_server(Path(home), command=NOTEBOOK_7) as server,
        start_chromium() as browser,
        Notebook7(browser, server) as notebook,
    ):
        work_through_lesson(notebook)
        assert_keys_are_shared(notebook, show(notebook, "explore_properties()"))
        # Notebook 7 raises one error of its own, while it loads its settings.
        errors = [error for error in notebook.page_errors if "(reading 'schema')" not in error]
        assert errors == [], errors
print(f"{LESSON} ran in Notebook 7, and its figures kept their keys.")
