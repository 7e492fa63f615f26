"""What people stored with a release still opens. That release's own code made each sample.

The samples of a browser's storage are opened in tests/site.
"""

import csv
import json
import pickle
from dataclasses import replace

import pytest
from numpy.testing import assert_array_equal

from lesson_lib import PoolSpec
from lesson_lib.exercises import check
from lesson_lib.formulations.properties import PropertyPool
from lesson_lib.site.address_controls import controls_in_address
from lesson_lib.site.explorer_figure import ExplorerFigure
from lesson_lib.workspace.verdicts import course_exercises, read_work
from tests.exercises.learner import run_cell
from tests.promises.release import LAST_RELEASE, SAMPLES, read_json_lines

RELEASES = [SAMPLES / "f270311", LAST_RELEASE]
ADDRESSES = [row for release in RELEASES for row in read_json_lines(release / "addresses.jsonl")]
# The last release has the same exercises as the first, whose sample answers them all.
RIGHT_ANSWERS = json.loads((RELEASES[0] / "class/right.ipynb.json").read_bytes())["cells"]
TOTALS = ["folder", "passed", "tried", "out of", "notebooks", "unreadable"]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_pickled_specs_load(release):
    for spec, saved in pickle.loads((release / "specs.pickle").read_bytes()):
        assert spec == PoolSpec.from_dict(saved)
        assert spec.to_dict() == PoolSpec.from_dict(saved).to_dict()


def test_exported_properties_give_the_same_pooling():
    for sample in read_json_lines(LAST_RELEASE / "properties.jsonl"):
        assert PropertyPool(sample["exported"]).spec == PoolSpec.from_dict(sample["spec"])


@pytest.mark.parametrize("sample", ADDRESSES, ids=lambda sample: sample["address"])
def test_an_address_opens_the_same_view(sample):
    figure = ExplorerFigure()
    reply = figure.answer({"kind": "opened", "value": sample["address"]})
    spec, controls = PoolSpec.from_dict(sample["spec"]), controls_in_address(figure.app)
    assert not reply["message"]
    assert replace(figure.app.settings.spec, layout=spec.layout) == spec
    assert reply["tab"] == next((tab for tab in ("network", "photo") if sample.get(tab)), "numbers")
    if photo := sample.get(reply["tab"]):
        assert figure.controls["photo"].value == photo
    for key in controls.keys() & sample.keys():  # such as the gradient and the shift
        assert controls[key].value == sample[key], key
    if sample.get("cell") and figure.app.drawn.shows(tuple(sample["cell"])):
        assert list(figure.app.drawn.start) == sample["cell"]
    figure.answer({"kind": "tab", "value": "numbers"})
    assert_array_equal(figure.app.inputs.x, sample["x"])
    if sample["dy"] is not None:
        assert_array_equal(figure.app.pooling.dy, sample["dy"])


def test_a_learners_folder_knows_which_edition_it_was_copied_from(publish, command, tmp_path):
    files = json.loads((LAST_RELEASE / "folder.json").read_bytes())
    folder = tmp_path / "mine"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    lesson = publish("00_start", "# A newer edition")
    assert lesson.name in command("copy", folder)
    lesson.write_text(files[lesson.name], encoding="utf-8")
    assert lesson.name not in command("copy", folder)


def test_saved_verdicts_are_read(release):
    for row in read_csv(release / "class/progress.csv"):
        work = read_work(release / "class" / row["folder"])
        for exercise in list(row)[len(TOTALS) :]:
            assert work.status(exercise) == row[exercise], exercise


def test_the_spreadsheet_keeps_its_columns(release, command, tmp_path, monkeypatch):
    """Its exercises are those of today's course, so only the totals of those may differ."""
    monkeypatch.chdir(release / "class")
    released = read_csv(release / "class/progress.csv")
    path = tmp_path / "progress.csv"
    command("progress", *(row["folder"] for row in released), "--csv", path)
    assert path.read_bytes().startswith('"folder","passed",'.encode("utf-8-sig"))
    for old, new in zip(released, read_csv(path), strict=True):
        assert list(new) == [*TOTALS, *course_exercises()]
        statuses = [old.get(name, "not tried") for name in course_exercises()]
        counts = statuses.count("passed"), statuses.count("tried"), len(statuses), 1, 0
        assert list(new.values()) == [old["folder"], *map(str, counts), *statuses]


@pytest.mark.extra
@pytest.mark.parametrize("cell", RIGHT_ANSWERS, ids=lambda cell: cell["id"])
def test_an_answer_that_passed_still_passes(cell):
    verdict = check(cell["id"], run_cell(cell["source"], check=lambda *_: None)[cell["id"]])
    assert verdict, repr(verdict)
