"""Run a lesson from an installed copy: try_installed.py COMMAND THAT STARTS THE LAUNCHER."""

import sys
import tempfile
from pathlib import Path

from lesson_lib.files.bundled import handouts
from lesson_lib.workspace.save_hook import WIDGET_VIEW
from tests.browser.lab import Lab, start_chromium, start_server

LESSON = "01_max_pooling.ipynb"  # it has widgets, exercises and a photo from assets/

with (
    tempfile.TemporaryDirectory() as home,
    start_server(Path(home), command=sys.argv[1:]) as server,
    start_chromium() as browser,
    Lab(browser, server) as lab,
):
    copied = sorted(path.name for path in server.folder.glob("*.ipynb"))
    assert copied == [notebook.name for notebook in handouts()], copied
    lab.open(LESSON)
    lab.run_all()
    assets = lab.run("from lesson_lib.files.bundled import ASSETS; print(ASSETS)").strip()
    assert "site-packages" in assets, f"the kernel used the checkout: {assets}"
    cells = enumerate(lab.cells())
    widget = next(number for number, cell in cells if WIDGET_VIEW in str(cell.get("outputs")))
    lab.output(widget).locator("svg").first.wait_for()
    assert WIDGET_VIEW not in str(lab.save()), "the extension that saves widgets is not on"
    assert lab.page_errors == lab.outside_requests == [], (lab.page_errors, lab.outside_requests)
print(f"{LESSON} ran from: {' '.join(sys.argv[1:])}")
