"""What Colab and Kaggle need. The long steps of CI also run the lessons on their versions."""

import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from lesson_lib import widgets
from lesson_lib.exercises import predict
from lesson_lib.views import show_grids
from lesson_lib.views.scripted import WIDGET_VIEW

ROOT = Path(__file__).parents[1]
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}


def shipped_by(host):
    lines = (ROOT / f".ci/hosts/{host}.txt").read_text().splitlines()
    pins = [line.split("==") for line in lines if "==" in line]
    return {canonicalize_name(name): version for name, version in pins}


@pytest.mark.parametrize("host", ["colab", "kaggle"])
def test_no_bound_asks_for_an_upgrade(host):
    shipped = shipped_by(host)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    compared = 0
    for needed in map(Requirement, project["dependencies"]):
        version = shipped.get(canonicalize_name(needed.name))
        if version and (needed.marker is None or needed.marker.evaluate(LINUX)):
            assert version in needed.specifier, f"{host} has {version}, and we ask for {needed}"
            compared += 1
    assert compared > 10


@pytest.mark.parametrize(
    "make",
    [widgets.explore, lambda: predict("first_pooling"), lambda: show_grids({"x": [[1, 2]]})],
    ids=["view", "guess", "still"],
)
def test_each_kind_of_output_names_colabs_widget_manager(make, monkeypatch):
    stand_in = SimpleNamespace(
        enable_custom_widget_manager=lambda: None,
        _widgets=SimpleNamespace(_installed_url="manager.js"),
    )
    monkeypatch.setitem(sys.modules, "google.colab.output", stand_in)
    data, metadata = make()._repr_mimebundle_()
    assert metadata[WIDGET_VIEW] == {"colab": {"custom_widget_manager": {"url": "manager.js"}}}
    assert WIDGET_VIEW in data and "pooling_lessons" in metadata
