"""Every lesson, run in JupyterLite as a learner would."""

from inspect import getsource

import pytest
from playwright.sync_api import expect

from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.files.bundled import lessons
from lesson_lib.workspace.save_hook import WIDGET_VIEW
from tests.exercises import learner

TROUBLE = "mjx-merror, .pl-alert:not(:empty), .jupyter-widgets-error-widget"
SOON = {"timeout": 60_000}
NAMES = [lesson.name for lesson in lessons()]
LESSONS = [NAMES[0], *(pytest.param(name, marks=pytest.mark.long) for name in NAMES[1:])]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_and_its_widgets_are_drawn(lite, lesson):
    lite.open(lesson)
    assert not any(cell.get("outputs") for cell in lite.cells())
    lite.run_all()
    live = []
    for index, cell in enumerate(lite.cells()):
        for output in cell.get("outputs", []):
            assert output.get("name") != "stderr", output["text"]
            only_scrolls = "return_to_top()" in cell["source"]
            if WIDGET_VIEW in output.get("data", {}) and not only_scrolls:
                live.append(index)
    assert live, "there is nothing to look at"
    for index in live:
        expect(lite.output(index).locator(".pl-title, .pg-form").first).to_be_attached(**SOON)
        expect(lite.output(index).locator(TROUBLE)).to_have_count(0)


@pytest.mark.long
def test_each_solution_passes_and_an_endless_answer_is_stopped(lite):
    lite.open("11_speed.ipynb")
    lite.run(lite.cells()[lite.find("import")]["source"])  # for its stand-in for Numba
    lite.run("open('answers.toml', 'w').close(); __file__ = 'learner.py'")  # none is used here
    lite.run(getsource(learner))

    def verdict(name, source):
        return lite.run(f"print(repr(check({name!r}, run_cell({source}, numba=numba)[{name!r}])))")

    verdicts = [verdict(name, f"shown_solution({name!r})") for name in EXERCISES]
    assert [said for said in verdicts if not said.startswith("✓")] == []
    for body in "pass", "x = np.pad(x, 0)":
        endless = f"def max_pool_2x2(x):\n    while True: {body}"
        assert "still running" in verdict("max_pool_2x2", repr(endless))
