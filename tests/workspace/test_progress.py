import csv
import json
import shutil
from pathlib import Path

import pytest

from lesson_lib.cli import main
from lesson_lib.exercises import check
from lesson_lib.files import bundled
from lesson_lib.workspace.verdicts import Work, course_exercises, read_work

RIGHT, WRONG = "✓ max_pool_2x2: correct\nWell done.", "✗ max_pool_2x2: not right yet\nTry again."


def shown(text):
    return {"output_type": "execute_result", "data": {"text/plain": text}}


def save(path, *outputs, encoding="utf-8"):
    cell = {"cell_type": "code", "source": "open('ran', 'w')", "outputs": outputs}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"cells": [cell]}, ensure_ascii=False), encoding)


def spreadsheet(command, *folders):
    command("progress", "--csv", "class.csv", "--", *folders)
    with open("class.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_real_verdicts_are_read_and_no_code_is_run(command):
    def output_length(n, size, stride, dilation):
        return len(range(dilation * (size - 1), n, stride))

    right = check("output_length", output_length)
    wrong = check("max_pool_2x2", lambda x: x)
    command("copy", "my-lessons")
    save("my-lessons/01_max_pooling.ipynb", shown(repr(right)), shown(repr(wrong)))
    lines = [" ".join(line.split()) for line in command("progress").splitlines()]
    assert "01_max_pooling max_pool_2x2 tried" in lines
    assert any(line.endswith("output_length passed") for line in lines)
    assert lines[-1] == f"my-lessons 1 of {len(course_exercises())} passed, 1 more tried"
    assert not list(Path().rglob("ran"))


def test_the_courses_own_stored_outputs_earn_nothing():
    assert read_work(bundled.NOTEBOOKS).statuses == {}


@pytest.mark.parametrize(
    ("name", "output", "encoding"),
    [
        ("01_max_pooling.ipynb", shown(RIGHT.splitlines(keepends=True)), "utf-8"),
        ("01_max_pooling (1).IPYNB", shown(RIGHT), "utf-8-sig"),
        ("week 1/homework.ipynb.json", shown(RIGHT.replace("\n", "\r\n")), "utf-16"),
        ("01_max_pooling-old-1.ipynb", shown(RIGHT), "utf-8"),
        ("printed.ipynb", {"output_type": "stream", "text": ["x\n", RIGHT]}, "utf-8"),
    ],
)
def test_a_pass_counts_wherever_it_was_saved(name, output, encoding):
    save("a/00.ipynb", shown(WRONG))
    save("a/zz.ipynb", shown(WRONG))
    save(f"a/{name}", output, encoding=encoding)
    assert read_work(Path("a")).statuses == {"max_pool_2x2": "passed"}


def test_checkpoints_and_quoted_verdicts_do_not_count():
    save("a/01.ipynb", shown(f"{WRONG}\nIt printed:\n{RIGHT}"))
    save("a/.ipynb_checkpoints/01-checkpoint.ipynb", shown(RIGHT))
    Path("a/._01.ipynb").write_bytes(b"\0\5")
    assert read_work(Path("a")) == Work({"max_pool_2x2": "tried"}, notebooks=1)


@pytest.mark.parametrize(
    "content",
    [b"", b'{"cells": [{"outp', b"\xff\x80", b"[]", b"{}", b'{"cells": [3]}', b"[" * 9999],
    ids=range(7),
)
def test_a_damaged_notebook_is_named_and_the_rest_still_count(capsys, content):
    save("a/good.ipynb", shown(RIGHT))
    Path("a/bad.ipynb").write_bytes(content)
    assert main(["progress", "a"]) == 0
    said = capsys.readouterr()
    assert "1 of" in said.out and "bad.ipynb" in said.err


def test_a_class_gets_one_row_for_each_folder(command):
    save("class/a/01.ipynb", shown(RIGHT))
    save("class/b/01.ipynb", shown(WRONG))
    Path("class/b/02.ipynb").touch()
    Path("class/c").mkdir()
    Path("class/notes.txt").touch()
    save("class/d.ipynb", shown(RIGHT))
    columns = ("passed", "tried", "notebooks", "unreadable", "max_pool_2x2")
    rows = spreadsheet(command, "class/*", "class/a/")
    assert [[Path(row["folder"]).name, *map(row.get, columns)] for row in rows] == [
        ["a", "1", "0", "1", "0", "passed"],
        ["b", "0", "1", "1", "1", "tried"],
        ["c", "0", "0", "0", "0", "not tried"],
        ["d.ipynb", "1", "0", "1", "0", "passed"],
    ]


def test_names_stay_text_in_a_spreadsheet(command):
    risky = ["=1+1", "+1", "-1", "@a", " =1", "007", "1e5", "2026-01-02", "MAR1", "True"]
    plain = ["élève 1", "a, b; c", "学生", "a[1]"]
    for name in risky + plain:
        Path(name).mkdir()
    names = [row["folder"] for row in spreadsheet(command, *risky, *plain)]
    assert names == [f"'{name}" for name in risky] + plain


@pytest.mark.parametrize("arguments", [["progress", "--dir", "a"], ["--dir", "a", "progress"]])
def test_dir_works_as_for_the_other_commands(command, arguments):
    save("a/01.ipynb", shown(RIGHT))
    assert "a  1 of" in command(*arguments)


def test_a_missing_folder_is_named(command):
    assert "no folder my-lessons" in command("progress", fails=True)


def test_the_spreadsheet_cannot_replace_a_notebook(capsys):
    with pytest.raises(SystemExit):
        main(["progress", "--csv", "01.ipynb"])
    assert ".csv" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"name,grade\nAnn,A\n", b"1,2", "é".encode("utf-16")])
def test_another_spreadsheet_is_never_replaced(command, content):
    Path("class.csv").write_bytes(content)
    assert "was not replaced" in command("progress", ".", "--csv", "class.csv", fails=True)
    assert Path("class.csv").read_bytes() == content


def test_our_spreadsheet_is_replaced_until_a_teacher_adds_to_it(command):
    save("a/01.ipynb", shown(WRONG))
    spreadsheet(command, "a")
    save("a/01.ipynb", shown(RIGHT))
    assert spreadsheet(command, "a")[0]["passed"] == "1"
    header, row = Path("class.csv").read_bytes().splitlines()
    Path("class.csv").write_bytes(header + b",mark\n" + row + b",A\n")
    assert "was not replaced" in command("progress", "a", "--csv", "class.csv", fails=True)


def test_a_zip_file_counts_as_its_folder_would(command):
    save("work/01.ipynb", shown(WRONG))
    save("work/.ipynb_checkpoints/01.ipynb", shown(RIGHT))
    for name in ("class/ann", "class/bo/my-lessons"):
        shutil.make_archive(name, "zip", "work")
    rows = spreadsheet(command, "class/*")
    assert [(row["notebooks"], row["max_pool_2x2"]) for row in rows] == [("1", "tried")] * 2


@pytest.mark.parametrize(
    ("name", "reason"), [("cut.zip", "cannot be read"), ("work.7z", "must be unpacked first")]
)
def test_an_archive_that_is_not_read_is_named(capsys, name, reason):
    Path(name).write_bytes(b"PK")
    assert main(["progress", "."]) == 0
    assert f"{reason}: {name}" in capsys.readouterr().err
