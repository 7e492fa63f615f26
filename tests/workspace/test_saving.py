import copy
import json
import os
import subprocess
import sys

import pytest

from lesson_lib.workspace.save_hook import OURS, WIDGET_VIEW, save_widgets_as_pictures


def test_only_the_pointer_to_our_own_widget_is_dropped():
    data = {WIDGET_VIEW: {"model_id": "1"}, "image/png": "AAAA", "text/plain": "y"}
    outputs = [
        {"data": dict(data), "metadata": {OURS: {}}},
        {"data": dict(data), "metadata": {}},
        {"text": "printed"},
    ]
    cells = [{"source": "explore()", "outputs": outputs}, {"source": "# Notes"}]
    model = {"type": "notebook", "content": {"cells": cells, "metadata": {"widgets": {"a": 1}}}}
    expected = copy.deepcopy(model)
    del expected["content"]["cells"][0]["outputs"][0]["data"][WIDGET_VIEW]
    save_widgets_as_pictures(model=model, path="a.ipynb")
    assert model == expected


@pytest.mark.parametrize("model", [{"type": "file", "content": "text"}, {"type": "notebook"}, {}])
def test_other_saves_are_left_alone(model):
    expected = dict(model)
    save_widgets_as_pictures(model=model, path="a")
    assert model == expected


SAVE_THROUGH_A_SERVER = f"""
import json, sys
from jupyter_server.serverapp import ServerApp

server = ServerApp()
server.initialize(sys.argv[1:], new_httpserver=False)
output = dict(data={{"{WIDGET_VIEW}": 1, "image/png": 2}}, metadata=dict({OURS}=1))
model = dict(type="notebook", content=dict(cells=[dict(outputs=[output])]))
server.contents_manager.run_pre_save_hooks(model=model, path="a.ipynb")
print(json.dumps([list(output["data"]), sorted({{"numba", "numpy"}} & set(sys.modules))]))
"""


def saved_and_loaded(home):
    command = [sys.executable, "-c", SAVE_THROUGH_A_SERVER, "--port=0"]
    private = {f"JUPYTER_{name}_DIR": str(home) for name in ("CONFIG", "DATA", "RUNTIME")}
    return json.loads(subprocess.check_output(command, cwd=home, env=os.environ | private))


@pytest.mark.extra
def test_any_server_gets_the_hook_and_loads_no_numerical_library(tmp_path):
    assert saved_and_loaded(tmp_path) == [["image/png"], []]
