import json
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest

from lesson_lib.files.bundled import handouts, lessons
from lesson_lib.workspace.lesson_copies import find_lesson, reset_lesson

FOLDER = Path("mes leçons", "année 1")
MINE = FOLDER / "05_argmax_routing.ipynb"


def notebooks_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


@pytest.fixture
def edited(publish, command):
    command("copy", FOLDER)
    MINE.write_text("my work")


def test_copy_brings_the_whole_real_course_without_its_outputs(tmp_path, command):
    command("copy", tmp_path / FOLDER)
    assert "00_start.ipynb" in notebooks_in(tmp_path / FOLDER)
    command("reset", "1", "--dir", tmp_path / FOLDER)
    for lesson in lessons():
        ours, theirs = (
            nbformat.read(path, 4) for path in (lesson, tmp_path / FOLDER / lesson.name)
        )
        nbformat.validate(theirs)
        assert [cell.source for cell in theirs.cells] == [cell.source for cell in ours.cells]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in theirs.cells)


def test_an_upgrade_adds_new_lessons_names_changed_ones_and_touches_nothing(
    edited, publish, command
):
    before = notebooks_in(FOLDER)
    publish("05_argmax_routing", "# Better")
    added = publish("16_more", "# More")
    for _ in range(2):
        assert "newer version:\n  05_argmax_routing.ipynb\nTo get one" in command("copy", FOLDER)
    assert notebooks_in(FOLDER) == before | {added.name: added.read_bytes()}


def test_a_lesson_is_not_newer_because_the_learner_edited_it(edited, command):
    assert "newer version" not in command("copy", FOLDER)


def test_a_lesson_is_not_newer_because_it_was_stored_again(edited, publish, command):
    publish("05_argmax_routing", "# About 05_argmax_routing")  # other cell ids, so other bytes
    assert "newer version" not in command("copy", FOLDER)


def test_records_written_by_the_first_release_are_still_understood(publish, command):
    command("copy", FOLDER)
    record = FOLDER / ".pooling-lessons" / "editions" / "00_start.sha256"
    assert record.read_text() == "2cbf85ccd914dbc2977be58a041f1d371b29ebc48c16d8c3624838075177a4c2"


def test_reset_keeps_every_old_copy(edited, publish, command):
    lesson = publish("05_argmax_routing", "# Better")
    assert "05_argmax_routing-old-1.ipynb" in command("reset", "5", "--dir", FOLDER)
    MINE.write_text("my second try")
    command("--dir", FOLDER, "reset", "5")
    files = notebooks_in(FOLDER)
    assert files[MINE.name] == lesson.read_bytes()
    assert files["05_argmax_routing-old-1.ipynb"] == b"my work"
    assert files["05_argmax_routing-old-2.ipynb"] == b"my second try"
    assert "newer version" not in command("copy", FOLDER)


@pytest.mark.parametrize(
    "name",
    [
        *["5", "05", " 5 ", "Lesson 5", "05_argmax_routing", "Argmax routing", "5-argmax-routing"],
        *["05_Argmax_Routing.IPYNB", "my-lessons/05_argmax_routing.ipynb", r".\05_argmax_routing"],
    ],
)
def test_a_lesson_is_found_as_people_type_it(publish, name):
    assert find_lesson(name).name == MINE.name


@pytest.mark.parametrize("name", ["1", "50", "", "..", "05_training"])
def test_an_unknown_lesson_gets_the_list(edited, command, name):
    assert "00_start, 05_argmax_routing" in command("reset", name, "--dir", FOLDER, fails=True)


def test_reset_in_the_wrong_place_says_so_and_makes_nothing(publish, command):
    assert "--dir" in command("reset", "0", fails=True)
    assert not Path("my-lessons").exists()


def test_reset_of_a_path_works_in_that_folder(edited, command):
    command("copy", "my-lessons")
    command("reset", MINE)
    assert notebooks_in(FOLDER)["05_argmax_routing-old-1.ipynb"] == b"my work"
    assert len(notebooks_in(Path("my-lessons"))) == len(handouts())


@contextmanager
def no_room_for_a_notebook(monkeypatch):
    """The system refuses to write more than an edition's record."""
    resource = pytest.importorskip("resource")
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # or an import would leave half a file
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_an_interrupted_copy_leaves_no_half_written_file(publish, command, monkeypatch):
    with no_room_for_a_notebook(monkeypatch):
        assert "cannot write" in command("copy", FOLDER, fails=True)
    assert [path for path in FOLDER.iterdir() if path.is_file()] == []


def test_an_interrupted_reset_changes_nothing(edited, publish, command, monkeypatch):
    publish("05_argmax_routing", "# Better")
    before = sorted(FOLDER.iterdir())
    with no_room_for_a_notebook(monkeypatch):
        command("reset", "5", "--dir", FOLDER, fails=True)
    assert MINE.read_text() == "my work" and sorted(FOLDER.iterdir()) == before
    assert "newer version" in command("copy", FOLDER)


def test_a_reset_that_starts_during_another_picks_another_name(edited, monkeypatch):
    replace = Path.replace

    def overtaken(path, target):
        if path == MINE:
            monkeypatch.setattr(Path, "replace", replace)
            reset_lesson("5", FOLDER)
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", overtaken)
    reset_lesson("5", FOLDER)
    assert notebooks_in(FOLDER)["05_argmax_routing-old-2.ipynb"] == b"my work"
    assert json.loads(MINE.read_bytes())["cells"]


def test_reset_brings_back_a_deleted_lesson_and_nothing_else(edited, command):
    MINE.unlink()
    assert "Your copy" not in command("reset", "5", "--dir", FOLDER)
    assert len(notebooks_in(FOLDER)) == len(handouts()) and MINE.exists()


def test_reset_works_inside_the_folder(edited, command, monkeypatch):
    monkeypatch.chdir(FOLDER)
    assert "had not saved" in command("reset", "5")
    assert Path("05_argmax_routing-old-1.ipynb").read_text() == "my work"


@pytest.mark.parametrize("start", [["copy"], ["export"], ["--dir"]])
@pytest.mark.parametrize("folder", ["notes.txt", "notes.txt/inside"])
def test_a_folder_that_cannot_be_written_gets_a_plain_message(publish, command, start, folder):
    Path("notes.txt").write_text("mine")
    assert f"cannot write in {Path(folder)}" in command(*start, folder, fails=True)
