"""The explorer's state in a web address."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from lesson_lib import PoolSpec, widgets
from lesson_lib.core.arrays import to_nchw
from lesson_lib.site.explorer_figure import ExplorerFigure
from lesson_lib.widgets.explorer import Explorer
from lesson_lib.widgets.shared.address import read_pooling, split_address, write_pooling
from lesson_lib.widgets.shared.examples import EXAMPLE
from tests.strategies import problems
from tests.widgets.driving import type_into


def read_address(address):
    return read_pooling(split_address(address))


def to_address(pooling):
    return "&".join(write_pooling(pooling))


@given(problems())
def test_any_state_survives_its_address(problem):
    spec, x, dy = problem
    x, dy = (to_nchw(array, spec.layout)[0, 0] / 3 for array in (x, dy))
    explorer = Explorer(x, spec)
    explorer.pooling.dy = dy
    state = read_address(to_address(explorer.pooling))
    assert state.spec == replace(spec, layout="NCHW")
    np.testing.assert_array_equal(state.x, x)
    np.testing.assert_array_equal(state.dy, dy)


def test_an_address_names_only_the_edited_cells():
    view = widgets.explore()
    type_into(view, ["x", 0, 1], "1e20")
    address = to_address(view._app.pooling)
    assert address == "mode=max&pool_size=3&stride=2&padding=1&x[0,1]=1e20&dy=tens"


@pytest.mark.parametrize(
    "address",
    [
        "#mode=avg&pool_size=2,4&stride=1&padding=0",
        "Mode=AVERAGE&%20pool_size%20=(2,%204)&stride=1,&padding=valid&",
        "?mode=avg&pool_size=2,4&stride=1&utm_source=mail&fbclid=Iw0",
        "mode=max&pool_size=%5B2%2C4%5D&stride=1&ceil_mode=False&mode=avg",
    ],
)
def test_an_address_is_read_as_people_write_it(address):
    spec, x, dy = read_address(address)
    assert (spec, x.tolist()) == (PoolSpec("avg", (2, 4), 1), EXAMPLE)
    assert dy.tolist() == [[1, 2], [-1, 2], [5, 3], [-2, 1]]


def test_an_address_can_start_from_tens():
    _, _, dy = read_address("pool_size=2&shape=4&dy=tens&dy[1,0]=7")
    assert dy.tolist() == [[10, 20], [7, 40]]


def test_the_larger_example_never_changes():
    assert read_address("shape=16").x[15].tolist() == [
        4,
        4,
        0,
        9,
        3,
        7,
        3,
        2,
        1,
        1,
        2,
        1,
        4,
        2,
        5,
        5,
    ]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("pool=3", "pool_size"),
        ("stride", "no “=”"),
        ("stride=1.5", "not an integer"),
        ("mode=<b>", "<b>"),
        ("shape=99999", "1 to 16"),
        ("x[9,0]=1", "no cell"),
        ("x=1,2;3", "differ in length"),
        ("dy=1,2,3", "y has"),
        ("output_size=100000&dy[0,0]=1", "too large"),
        ("gradient=maybe", "'true', 'false'"),
        ("network=maps", "'chelsea'"),
        ("network=brick&shift=17", "0 to 16"),
        ("network=brick&shift=1.5", "whole number"),
        ("photo=text&frame=2,0", "frame=0.3,0.5"),
        ("tab=other", "'numbers'"),
        ("cell=1,1", r"cell=y\[0,1]"),
        ("x=" + "1," * 20_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_address_names_its_fault(address, cause):
    reply = ExplorerFigure().answer({"kind": "opened", "value": address})
    assert re.search(f"cannot be read.*{cause}", reply["message"])
