"""Every lesson, run in real JupyterLab as a learner would."""

import numpy as np
import pytest
from playwright.sync_api import expect

from lesson_lib import PoolSpec, pool2d
from lesson_lib.files.bundled import NOTEBOOKS
from tests.browser import readability
from tests.browser.widget import Widget

LESSONS = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))
LIVE = "application/vnd.jupyter.widget-view+json"
TROUBLE = "mjx-merror, .pl-alert:not(:empty), .jupyter-widgets-error-widget"


@pytest.mark.parametrize(
    "lesson", [*LESSONS[:2], *(pytest.param(name, marks=pytest.mark.long) for name in LESSONS[2:])]
)
def test_a_lesson_runs_with_no_error_and_is_readable_at_any_width(lab, lesson):
    lab.open(lesson)
    lab.run_all()
    pictures = []
    for index, cell in enumerate(lab.cells()):
        for output in cell.get("outputs", []):
            assert output.get("name") != "stderr", output["text"]
            if LIVE in output.get("data", {}) and "image/png" in output["data"]:
                expect(lab.output(index).locator(".pl-title").first).to_be_attached()
                expect(lab.notebook.locator(TROUBLE)).to_have_count(0)
                pictures.append(index)
    assert pictures or lesson == "19_review.ipynb", "there is nothing to look at"
    assert readability.faults_on_screen(lab, pictures) == []
    assert readability.faults_at_other_settings(lab) == []
    assert lab.page_errors == [] and lab.outside_requests == []


def test_a_slider_in_a_lesson_changes_the_right_numbers(lab):
    lab.open("03_padding.ipynb")
    lab.run_all()
    cell = next(i for i, cell in enumerate(lab.cells()) if "\nexplore(" in cell["source"])
    widget = Widget(lab.output(cell))
    expect(widget.cells("y")).to_have_count(16)
    widget.slider("padding").press("ArrowRight")
    expect(widget.root).to_contain_text("size = ⌊(6 + 1 + 1 − 3) / 1⌋ + 1 = 6", timeout=30_000)
    x = np.array(widget.cells("x").all_text_contents()).reshape(8, 8)[1:-1, 1:-1].astype(int)
    expect(widget.cells("y")).to_have_text(
        [str(v) for v in pool2d(x, PoolSpec("max", 3, 1, 1)).flat]
    )
