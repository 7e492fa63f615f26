"""Printing never decides whether the work is done."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lesson_lib.cli import main
from lesson_lib.exercises import practise

NAME = "Łukasz"
MODEL = {"class_name": "MaxPool2D", "config": {"name": NAME}}
# Each command, and a file that it must leave.
COMMANDS = [
    (["copy", f"{NAME}/new"], "new/00_start.ipynb"),
    (["reset", "5", "--dir", NAME], "05_argmax_routing.ipynb"),
    (["progress", NAME, "--csv", f"{NAME}/class.csv"], "class.csv"),
    (["inspect", f"{NAME}/model.json"], "model.json"),
    (["export", NAME], "index.html"),
]


@pytest.fixture(autouse=True)
def folder(publish):
    Path(NAME).mkdir()
    Path(NAME, "05_argmax_routing.ipynb").write_text('{"cells": []}')
    Path(NAME, "model.json").write_text(json.dumps(MODEL))


def closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    return open(writing, "w", encoding="utf-8")


@pytest.mark.parametrize(("arguments", "file"), COMMANDS)
def test_a_letter_that_the_terminal_lacks_is_escaped(monkeypatch, arguments, file):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(shown := io.BytesIO(), "cp1252"))
    assert main(arguments) == 0
    assert Path(NAME, file).exists() and rb"\u0141ukasz" in shown.getvalue()


@pytest.mark.parametrize(("arguments", "file"), COMMANDS)
def test_a_closed_pipe_stops_nothing(monkeypatch, arguments, file):
    with closed_pipe() as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(arguments) == 0
    assert Path(NAME, file).exists()


@pytest.mark.parametrize("argument", ["--help", "progress"])
@pytest.mark.extra
def test_python_itself_says_nothing_of_a_closed_pipe(monkeypatch, argument):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [sys.executable, "-m", "lesson_lib.cli", argument, NAME]
    with closed_pipe() as pipe:
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_program_with_no_terminal_works(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["copy", NAME]) == 0 and Path(NAME, "00_start.ipynb").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_output_lost_to_a_full_disk_is_reported_after_the_work(capsys, monkeypatch):
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert main(["copy", NAME]) == 1
    assert "No space left" in capsys.readouterr().err and Path(NAME, "00_start.ipynb").exists()


def test_practise_names_its_files_in_any_encoding(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(shown := io.BytesIO(), "cp1252"))
    practise(seed=7, folder=NAME)
    assert list(Path(NAME).glob("worksheet*.html")) and rb"\u0141ukasz" in shown.getvalue()
