"""The names that the docs and the last release's notebooks show are still there."""

import ast
import inspect
from pkgutil import resolve_name

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, LIMITS, PoolSpec, check_gradient, trace, widgets
from tests.promises.release import PROGRAMS
from tests.source import library_imports

# Calls that the docs describe outside their examples, with the parameters that they name.
CALLS = {
    "pool2d": "x spec",
    "pool1d": "x spec",
    "unpool": "y indices shape layout",
    "trace": "x spec dy",
    "numerical_gradient": "forward x dy step",
    "check_gradient": "layer x dy step",
    "load_image": "source",
    "formulations.im2col.im2col": "x spec",
    "formulations.im2col.col2im": "matrix shape spec",
    "formulations.properties.PropertyPool": "properties",
    "formulations.properties.read_ini": "path",
    "diagnosis.check_pooling": "forward spec backward",
    "exercises.check": "name answer",
    "exercises.hint": "name",
    "exercises.solution": "name",
    "exercises.predict": "name",
    "views.show_table": "header rows",
    "widgets.explore": "x spec controls panels play",
    "widgets.explore_coverage": "x spec controls panels",
    "widgets.explore_photo": "image spec controls panels",
    "widgets.explore_resnet": "image spec",
    "widgets.explore_im2col": "x spec",
    "widgets.explore_loops": "x spec",
    "widgets.explore_dispatch": "x spec backend",
    "widgets.explore_properties": "x properties",
    "widgets.explore_model": "source input_shape",
    "widgets.compare_specs": "x first second panels",
    "widgets.compare_systems": "x first second",
    "widgets.explore_stack": "x network",
    "widgets.explore_shift": "x shift spec",
    "widgets.explore_networks": "networks",
    "widgets.progress_bar": "jobs",
}
OTHER_NAMES = [
    "backends.BACKENDS",
    "backends.Backend",
    "views.show_grids",
    "views.show_images",
    "views.show_maps",
    "views.show_curves",
    "views.show_source",
    "views.stacks.show_stacks",
    "widgets.explore_speed",
]

X, SPEC = np.arange(16.0).reshape(4, 4), PoolSpec()
LAYER = "forward backward indices spec kept kept_bytes"
MEMBERS = {
    "layer": (lambda: FORMULATIONS["loops"](SPEC), LAYER),
    "properties": (
        lambda: FORMULATIONS["properties"](SPEC),
        f"{LAYER} set_property finalize set_batch helper export",
    ),
    "trace": (lambda: trace(X, SPEC), "windows edges jacobian x y dy dx"),
    "gradient check": (
        lambda: check_gradient(FORMULATIONS["dispatch"](SPEC, "numpy"), X),
        "passed largest_error analytic numerical",
    ),
    "limits": (
        lambda: LIMITS,
        "result_cells axis_windows matrix_cells image_pixels trace_cells gradient_cells",
    ),
    "view": (widgets.explore, "save close spec x y dy dx"),
    "comparison": (lambda: widgets.compare_specs(X, SPEC, SPEC), "save close specs"),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_documented_call_takes_its_parameters(name):
    signature = inspect.signature(resolve_name(f"lesson_lib.{name}"))
    documented = CALLS[name].split()
    signature.bind(**dict.fromkeys(documented))  # raises if one is gone, or a new one is required
    by_position = documented[:2]
    assert list(signature.parameters)[: len(by_position)] == by_position


@pytest.mark.parametrize("kind", MEMBERS)
def test_an_object_has_its_documented_members(kind):
    make, members = MEMBERS[kind]
    assert set(members.split()) - set(dir(make())) == set()


def names_used_by(cells):
    """What the cells import, and what they take from the things that they import."""
    tree = ast.parse("\n".join(cells))
    imported = {name.rpartition(".")[2]: name for name in library_imports(tree)}
    names = set(imported.values())
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in imported:
            names.add(f"{imported[node.value.id]}.{node.attr}")
    return names


def exists(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def test_every_name_that_was_shown_can_be_imported():
    names = {f"lesson_lib.{name}" for name in OTHER_NAMES}
    for cells in PROGRAMS.values():
        names |= names_used_by(cells)
    assert sorted(name for name in names if not exists(name)) == []
