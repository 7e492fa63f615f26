from functools import partial

import nbformat
import pytest
from hypothesis import HealthCheck, settings

from lesson_lib import FORMULATIONS
from lesson_lib.cli import main
from lesson_lib.files import bundled
from lesson_lib.widgets.resnet.work import Weights

# No deadline: the first example pays for compiling.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

LAYERS = {**FORMULATIONS, "numpy": partial(FORMULATIONS["dispatch"], backend="numpy")}


@pytest.fixture(autouse=True)
def no_network_from_an_earlier_test():
    Weights.shared = None


@pytest.fixture(params=LAYERS, scope="session")
def make_layer(request):
    """Each of the four formulations, and the second backend, in turn."""
    return LAYERS[request.param]


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """A small course in place of the real one. `publish(name, *prose)` writes a lesson."""
    course = tmp_path / "course"
    course.mkdir()
    monkeypatch.setattr(bundled, "NOTEBOOKS", course)
    monkeypatch.chdir(tmp_path)

    def write(name, *prose):
        cells = [nbformat.v4.new_markdown_cell(text) for text in prose]
        nbformat.write(nbformat.v4.new_notebook(cells=cells), course / f"{name}.ipynb")
        return course / f"{name}.ipynb"

    for name in ("00_start", "05_argmax_routing", "15_training"):
        write(name, f"# About {name}")
    return write


@pytest.fixture
def command(capsys):
    """Run the command, check its exit code, and return what it said."""

    def run(*arguments, fails=False):
        code = main([str(argument) for argument in arguments])
        said = capsys.readouterr()
        assert code == int(fails), said
        return said.err if fails else said.out

    return run
