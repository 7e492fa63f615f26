"""`pooling-lessons serve`."""

import mimetypes
import re
import runpy
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from lesson_lib.site import server as server_module


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "le site"
    (folder / "lite").mkdir(parents=True)
    for name in ("index.html", "a.js", "a.mjs", "a.wasm", "a.css", "../private.txt"):
        (folder / name).write_text(name)
    (folder / ".git").mkdir()
    (folder / ".git/config").write_text("hidden")
    (folder / ".env").write_text("hidden")
    return folder


@pytest.fixture(scope="module")
def get(site):
    command = [sys.executable, "-m", "lesson_lib.cli", "serve", str(site), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:

        def request(path):
            with closing(HTTPConnection(host, int(port), timeout=60)) as connection:
                connection.request("GET", path)
                reply = connection.getresponse()
                return reply.status, reply.headers.get_content_type(), reply.read()

        try:
            said = server.stdout.readline()
            host, port = re.fullmatch(r"Open http://(127\.0\.0\.1):(\d+)/ .*\n", said).groups()
            yield request
        finally:
            server.terminate()


def test_it_serves_each_file_with_the_type_that_a_browser_needs(get):
    assert get("/") == (200, "text/html", b"index.html")
    assert [get(path)[1] for path in ("/a.wasm", "/a.css?v=1")] == ["application/wasm", "text/css"]
    assert get("/a.js")[1].endswith("/javascript") and get("/a.mjs")[1].endswith("/javascript")


@pytest.mark.parametrize(
    "path", ["/lite/", "/../private.txt", "/absent.js", "/.env", "/%2Eenv", "/.git/config"]
)
def test_it_serves_nothing_else(get, path):
    assert get(path)[0] == 404


@pytest.mark.skipif(sys.platform == "win32", reason="Windows restricts links")
def test_a_link_is_followed_only_to_a_public_file_of_the_site(site, get):
    (site / "page").mkdir()
    private = {
        "out.txt": "../private.txt",
        "env.txt": ".env",
        "up": "..",
        "page/index.html": "../.env",
    }
    for name, target in (private | {"b.js": "a.js"}).items():
        (site / name).symlink_to(target)
    for path in ("/out.txt", "/env.txt", "/up/private.txt", "/page/"):
        assert get(path)[0] == 404, path
    assert get("/b.js")[2] == b"a.js"


def test_the_systems_own_table_of_types_is_ignored(monkeypatch):
    mimetypes.guess_type("a.js")  # reads the system's table
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    handler = runpy.run_path(server_module.__file__)["_Handler"]
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    assert handler.guess_type(handler, "a.js").endswith("/javascript")


def test_a_folder_without_a_site_is_refused(command, tmp_path):
    assert "export --live" in command("serve", tmp_path, fails=True)


def test_a_port_that_cannot_be_used_is_named(command, site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (taken.getsockname()[1], 99999):
            assert f"port {port}" in command("serve", site, "--port", port, fails=True)
