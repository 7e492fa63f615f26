"""Serve a student by the JupyterHub recipe in docs/teaching.md: try_hub.py ITS_ROOT_FOLDER.

All of it listens on loopback. A stand-in replaces the system's accounts, so this needs no root.
"""

import json
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lesson_lib.files.bundled import handouts
from lesson_lib.workspace.save_hook import WIDGET_VIEW
from tests.browser.lab import PATIENCE, Lab, Server, start_chromium

STAND_INS = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {home!r}
c.Spawner.http_timeout = {patience}
c.Spawner.args = ["--allow-root", "--LabApp.expose_app_in_browser=True"]
"""


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in held]


def recipe(root):
    page = Path(__file__).parents[1].joinpath("docs/teaching.md").read_text(encoding="utf-8")
    [block] = (b for b in re.findall(r"(?s)```python\n(.*?)```", page) if "c.JupyterHub" in b)
    return block.replace('"/opt/pooling"', json.dumps(root))


@contextmanager
def start_hub(root, folder, password):
    ports, home, log = free_ports(3), folder / "student1", folder / "hub.log"
    stand_ins = STAND_INS.format(ports=ports, password=password, home=str(home), patience=PATIENCE)
    (folder / "jupyterhub_config.py").write_text(recipe(root) + stand_ins)
    with log.open("wb") as output:
        hub = subprocess.Popen([f"{root}/bin/jupyterhub"], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE
        while "JupyterHub is now running" not in log.read_text():
            assert hub.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield Server(f"http://127.0.0.1:{ports[0]}/user/student1/", "", home, log)
    finally:
        hub.terminate()
        hub.wait(PATIENCE)


def work_as_a_student(lab, password):
    lab.page.goto(lab.server.url.removesuffix("user/student1/"))
    lab.page.fill("[name=username]", "student1")
    lab.page.fill("[name=password]", password)
    lab.page.press("[name=password]", "Enter")
    lab.page.wait_for_url("**/my-lessons/00_start.ipynb*")
    lab.page.wait_for_function("window.jupyterapp !== undefined")
    lab.page.evaluate("window.jupyterapp.restored.then(() => {})")
    copied = sorted(path.name for path in lab.server.folder.glob("my-lessons/*.ipynb"))
    assert copied == [notebook.name for notebook in handouts()], copied
    lab.open("my-lessons/00_start.ipynb")
    lab.run_all()
    assert WIDGET_VIEW in str(lab.cells()), "the start page has no live widget"
    assert WIDGET_VIEW not in str(lab.save()), "the extension that saves widgets is not on"
    libraries = lab.run("import os; print(open(f'/proc/{os.getppid()}/maps').read())")
    assert "zmq" in libraries and "numpy" not in libraries, "the student's server loaded NumPy"


with tempfile.TemporaryDirectory() as folder, start_chromium() as browser:
    password = secrets.token_hex()
    with start_hub(sys.argv[1], Path(folder), password) as server:
        work_as_a_student(Lab(browser, server), password)
print("A student signed in, ran the start page and saved it.")
