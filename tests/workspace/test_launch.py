import socket
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from jupyterlab.labapp import LabApp

from lesson_lib.cli import main
from tests.browser.lab import start_server


@pytest.fixture
def flags(publish, monkeypatch):
    """What JupyterLab would have been started with."""
    seen = []
    monkeypatch.setattr(LabApp, "launch_instance", seen.extend)
    return seen


def test_jupyterlabs_flags_go_through_and_replace_ours(flags, command):
    command("--port", "9000", "--LabApp.default_url=/lab", "--no-browser")
    assert flags[-4:] == ["--port", "9000", "--LabApp.default_url=/lab", "--no-browser"]
    assert sum("default_url" in flag for flag in flags) == 1
    assert Path("my-lessons/00_start.ipynb").exists()


@pytest.mark.parametrize("flag", ["--dir", "--notebook-dir", "--ServerApp.root_dir"])
def test_the_lessons_go_to_the_folder_that_is_served(flags, command, flag):
    command(flag, "elsewhere")
    assert f"--ServerApp.root_dir={Path('elsewhere').resolve()}" in flags
    assert Path("elsewhere/00_start.ipynb").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "answer"),
    [
        (["--version"], 0, f"pooling-lessons {version('pooling-lessons')}"),
        (["--help"], 0, "get a new copy"),
        (["--port", "9000", "-h"], 0, "get a new copy"),
        (["reset", "--help"], 0, "LESSON"),
        (["inspect", "--help"], 0, "FILE"),
        (["rest", "5"], 2, "invalid choice"),
        (["export", "site", "--dir", "mine"], 2, "--dir"),
    ],
)
def test_questions_and_slips_start_nothing(flags, capsys, arguments, code, answer):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == code
    assert answer in "".join(capsys.readouterr())
    assert not flags and not Path("my-lessons").exists()


@pytest.mark.extra
def test_a_busy_port_moves_the_server_which_keeps_its_token_and_loopback(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with start_server(tmp_path, port=port) as server:
            address = urlsplit(server.url)
    assert address.port != port
    assert address.hostname in ("localhost", "127.0.0.1")
    assert len(server.token) >= 32
