"""Where an answer has two slips, the input shown is one on which the named slip is the cause."""

import linecache

import pytest

from lesson_lib.exercises import check
from tests.exercises.learner import ANSWERS, check_by_results, check_source, run_cell, with_slip

pytestmark = pytest.mark.extra

FROM_0_AND_NOT_RESET = """def max_pool_2x2(x):
    y = np.zeros((len(x) // 2, x.shape[1] // 2))
    for i in range(len(y)):
        best = 0
        for j in range(y.shape[1]):
            for cell in x[2 * i : 2 * i + 2, 2 * j : 2 * j + 2].flat:
                if cell > best:
                    best = cell
            y[i, j] = best
    return y
"""


def shown_input(verdict):
    rows = verdict.parts[2].panels[0].planes[""]
    return [float(entry.text.replace("−", "-")) for row in rows for entry in row]


def test_a_start_at_0_is_shown_on_one_negative_window():
    verdict = check_source("max_pool_2x2", FROM_0_AND_NOT_RESET)
    assert verdict.mistake.startswith("A value that should not win. Look at line 4")
    assert verdict.mistake.endswith("in the same line: a value is never reset.")
    assert len(shown_input(verdict)) == 4 and max(shown_input(verdict)) < 0


def test_a_wrong_dependence_is_not_shown_where_the_start_at_0_is_the_cause():
    answer = run_cell(FROM_0_AND_NOT_RESET)["max_pool_2x2"]
    linecache.clearcache()
    verdict = check("max_pool_2x2", answer)
    assert "depends on columns 0 to " in verdict.mistake and max(shown_input(verdict)) > 0


def test_slips_that_both_show_in_every_input_are_separated_by_a_constant_one():
    edits = "signal, -1", "signal, 1", "= (np.roll", "= np.roll", "-1)) / 4", "-1) / 4"
    verdict = check_source("max_blur_pool", with_slip(ANSWERS["max_blur_pool"], *edits))
    assert verdict.mistake.startswith("Missing brackets") and "second mistake" in verdict.mistake
    assert set(shown_input(verdict)) == {1}


def test_a_listed_mistake_is_named_for_the_setting_where_it_is_alone():
    edits = "dilation * (size - 1) + 1", "dilation * size", "stride + 1", "stride"
    verdict = check_by_results("output_length", *edits)
    assert verdict.mistake.startswith("An off-by-one size")
    assert "where dilation is 1, but not all others" in verdict.mistake
    assert "dilation=1" in repr(verdict)


def test_words_that_are_confused_both_ways_are_named_as_pairs():
    edit = "not np.isclose(y[0, 0], x[:2, :2].mean())", "y[0, 0] < x[0, 0]"
    assert "cannot tell pytorch from keras" in check_by_results("name_the_system", *edit).mistake
