"""The hub's own client, against a stand-in for the hub on loopback. And the site's copy."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import huggingface_hub as hub
import pytest
from huggingface_hub import constants

from lesson_lib.experiments import pretrained, site_files, small_copy
from lesson_lib.experiments.pretrained import FILES, NAMES, WEIGHTS, load_resnet, read_saved
from tests.experiments.test_resnet import LABELS


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status = self.server.status
        if "/resolve/" in self.path:  # a request for a file
            self.server.asked.append(self.path)
            if "Authorization" in self.headers:
                status = 401
            elif self.server.first_statuses:
                status = self.server.first_statuses.pop()
        self.content, revision = self.server.files.get(self.path, (b"", ""))
        self.send_response(status if revision else 404)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", f'"{revision}"')
        self.send_header("Content-Length", len(self.content))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        cut = self.server.cuts and self.path.endswith(WEIGHTS.name)
        self.wfile.write(self.content[: 1000 if cut else None])

    def log_message(self, *_):
        pass


def path_of(file):
    return f"/{file.model}/resolve/{file.revision}/{file.name}"


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.status, server.cuts = [], 200, False
        server.first_statuses = []
        server.files = {path_of(NAMES): (LABELS.encode(), NAMES.revision)}
        server.files[path_of(WEIGHTS)] = bytes(5000), WEIGHTS.revision
        server.real_cache, url = constants.HF_HUB_CACHE, f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda _: None)  # between the client's attempts
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        hub.close_session()  # its client has read the proxy settings
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
    hub.close_session()


def test_a_refused_download_gives_the_cause_and_the_cure(server, capsys):
    server.status = 403
    assert load_resnet() is None
    assert "403" in (said := capsys.readouterr().out) and "load_resnet(folder)" in said
    assert server.asked == [path_of(NAMES)]


def test_an_expired_token_does_not_block_the_public_files(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    load_resnet()
    assert hub.try_to_load_from_cache(NAMES.model, NAMES.name, revision=NAMES.revision)


def test_one_busy_answer_does_not_end_the_download(server):
    server.first_statuses = [503]
    load_resnet()
    assert hub.try_to_load_from_cache(NAMES.model, NAMES.name, revision=NAMES.revision)


def test_an_interrupted_download_leaves_no_network(server, capsys):
    server.cuts = True
    assert load_resnet() is None and read_saved() is None
    assert f"{WEIGHTS} could not be downloaded" in capsys.readouterr().out
    assert (
        hub.try_to_load_from_cache(WEIGHTS.model, WEIGHTS.name, revision=WEIGHTS.revision) is None
    )


def test_after_an_interruption_the_pinned_files_are_downloaded_once(trained_resnet, server):
    real = hub.try_to_load_from_cache(
        WEIGHTS.model, WEIGHTS.name, server.real_cache, WEIGHTS.revision
    )
    server.files[path_of(WEIGHTS)] = Path(real).read_bytes(), WEIGHTS.revision
    server.cuts = True
    assert load_resnet() is None
    server.cuts = False
    assert (load_resnet().head == trained_resnet.head).all()
    assert set(server.asked) == set(map(path_of, FILES))
    server.asked.clear()
    assert load_resnet() and read_saved() and not server.asked


@pytest.fixture
def browser(monkeypatch):
    """The paths that are asked of a site whose every piece is damaged."""
    asked = []
    monkeypatch.setattr(pretrained, "IN_BROWSER", True)
    monkeypatch.setattr(site_files, "get", lambda path: asked.append(path) or [b"PK\3\4 damaged"])
    return asked


def test_a_lessons_page_downloads_nothing_unasked(browser, monkeypatch):
    monkeypatch.delitem(sys.modules, "IPython", raising=False)
    assert load_resnet() is None and read_saved() is None and not browser


def test_a_notebook_in_the_browser_shows_progress_and_names_a_damaged_copy(browser, capsys):
    import IPython  # noqa: F401 (as a kernel has)

    assert load_resnet() is None and len(browser) == small_copy.PIECES
    assert "MB: 100%" in (said := capsys.readouterr().out) and "is damaged" in said
