"""The one reader of typed numbers, and the one marker of guesses."""

import numpy as np
import pytest

from lesson_lib.exercises.catalogue import QUESTIONS
from lesson_lib.exercises.guessing.question import Grid, Number
from tests.guessing.scripts import mark_each, needs_node, read_each

pytestmark = needs_node

NUMBERS = {
    -3: ["−3", "–3", " - 3 ", "-3.", "-6/2"],
    0.25: ["1/4", " 1 / 4 ", "0,25", ".25", "¼", "2.5E-1", "0,250"],
    4: ["+4.0", "４", "٤", "۴", "४"],
    25088: ["25 088", "25\u202f088", "25,088.0"],
    1e6: ["1,000,000", "1e6"],
    -np.inf: ["-INF", "−∞", "-Infinity"],
    np.nan: ["NaN"],
}
REFUSALS = {
    "is not a number": ["", "four", "4 5", "<b>4</b>", "1/2/3", "1/", "0x10", "1½", "2²", "1,2,3"],
    "divides by zero": ["1/0"],
    "too long": ["9" * 400],
    "too large": ["1e999"],
    "could mean 1125 or 1.125": ["1,125"],
    "could mean 1000 or 1.": ["1,000"],
}


def test_a_number_is_read_as_people_type_it():
    typed = [(text, value) for value, texts in NUMBERS.items() for text in texts]
    results = read_each([text for text, _ in typed])
    for (text, value), result in zip(typed, results, strict=True):
        np.testing.assert_equal(float(result), value, err_msg=text)


def test_what_is_no_number_is_refused_with_the_cause():
    typed = [(text, cause) for cause, texts in REFUSALS.items() for text in texts]
    results = read_each([text for text, _ in typed])
    for (text, cause), result in zip(typed, results, strict=True):
        assert cause in result["problem"], text


def asking(answer, **more):
    return Number("n", ask="?", answer=answer, explanation="", **more)


def test_a_guess_may_have_its_unit_and_either_meaning_of_a_comma():
    right = [
        (asking(4, unit="cells"), ["4 Cells"]),
        (asking(1, unit="cells"), ["1cell"]),
        (asking(25, unit="%"), ["25 %"]),
        (asking(25088), ["25,088"]),
        (asking(1.125), ["1,125"]),
        (asking(1 / 3), ["0.33"]),
        (asking(-np.inf), ["-inf"]),
        (asking(np.nan), ["nan"]),
    ]
    assert mark_each(right) == [{"marks": [True], "reply": ""}] * len(right)


def test_an_estimate_is_told_on_which_side_it_lies():
    estimate = asking(50, within=10, too_low="More.", too_high="Less.")
    markings = mark_each([(estimate, [typed]) for typed in ("39", "40", "60", "61", "inf")])
    assert [marking["reply"] for marking in markings] == ["More.", "", "", "Less.", "Less."]


def test_each_cell_of_a_grid_is_marked_and_an_empty_one_is_zero():
    grid = Grid("g", ask="?", answer=[[0, 0.5], [2, 3]], explanation="")
    assert mark_each([(grid, ["", "1/2", "3", " "])])[0]["marks"] == [True, True, False, False]


@pytest.mark.parametrize(
    ("name", "entries", "problem"),
    [
        ("pooled_colour", [], "Choose one"),
        ("first_pooling", ["", " ", "", ""], "Fill in"),
        ("nudge_one_cell", [" cells"], "Type a number"),
        ("first_pooling", ["6", "four", "", ""], "“four” is not a number"),
    ],
)
def test_what_cannot_be_read_is_no_guess(name, entries, problem):
    [marking] = mark_each([(QUESTIONS[name], entries)])
    assert list(marking) == ["problem"]
    assert problem in marking["problem"]
