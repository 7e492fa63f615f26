"""What a learner sees, whatever they hand in."""

import subprocess
import sys

import numpy as np
import pytest

from lesson_lib.diagnosis.cards import Card
from lesson_lib.exercises import check, hint, learner_calls, solution
from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.exercises.exercise import Example
from tests.exercises.learner import ANSWERS, check_by_results, check_source
from tests.sweeps import thinned

NAME = "max_pool_2x2"
MARKUP = "<img src=x> & **$1$**"
EXAMPLES = [name for name, exercise in EXERCISES.items() if isinstance(exercise, Example)]


def test_a_wrong_answer_is_drawn_on_the_smallest_input():
    verdict = check_source(NAME, ANSWERS[NAME].replace(".max()", ".max(initial=0)"))
    assert repr(verdict).splitlines()[2:-1] == [
        "A failing input:",
        "x         expected    your code gave",
        "−1  −3    [−1]        [0]",
        "−4  −2",
        "Cells that differ are in [brackets].",
    ]
    assert f'hint("{NAME}")' in repr(verdict)
    assert verdict._repr_html_().count("<table") == 3
    assert ">[0]<" in verdict._repr_html_()


def test_an_exception_is_reported_at_the_last_line_that_the_learner_wrote():
    source = "def helper(x):\n    return np.stack([x, x[0]])\ndef max_pool_2x2(x):\n    helper(x)"
    report = "Line 2, in helper:\n    return np.stack([x, x[0]])\nValueError: all input arrays"
    assert report in repr(check_source(NAME, source))


def test_an_exception_in_an_example_or_a_backend_is_reported_with_its_line():
    assert "Line 2" in repr(check_source("worst_signal", "def worst_signal():\n    1 / 0"))
    source = ANSWERS["MaxBackend"].replace("kept.shape)", "kept.shap)")
    assert "dx = np.zeros(kept.shap)\nAttributeError" in repr(check_source("MaxBackend", source))


def test_a_kernel_that_reads_out_of_bounds_is_stopped_before_it_is_compiled():
    source = ANSWERS["max_kernel"].replace("x[row, col]", "x[row + 1, col]")
    assert "IndexError" in repr(check_source("max_kernel", source))


@pytest.mark.extra
def test_a_kernel_that_numba_cannot_compile_is_reported_in_plain_text():
    source = ANSWERS["max_kernel"].replace("return y", "return y.tolist()")
    text = repr(check_source("max_kernel", source))
    assert "TypingError" in text and "tolist" in text and "\x1b" not in text


@pytest.mark.parametrize("body", ["raise ValueError({!r})", "print({!r}); return 0", "return {!r}"])
def test_a_learners_text_stays_text(body):
    verdict = check_source(NAME, f"def {NAME}(x):\n    {body.format(MARKUP)}")
    assert MARKUP in repr(verdict)
    assert "<img" not in verdict._repr_html_()
    assert "&lt;img src=x&gt; &amp; **$1$**" in verdict._repr_html_()


def test_only_the_failing_call_prints(capsys):
    assert repr(check(NAME, lambda x: print("here") or x)).count("here") == 1
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("body", ["...", "pass", '"""To do."""', "...  # later"])
def test_an_empty_function_is_not_attempted_yet(body):
    assert "not attempted yet" in repr(check_source(NAME, f"def {NAME}(x):\n    {body}"))


@pytest.mark.parametrize("name", thinned([NAME, "MaxBackend", *EXAMPLES], 5))
@pytest.mark.parametrize(
    "junk",
    ["text", {1: 2}, [[1], [1, 2]], [], 1j, np.full((2, 2, 2), np.nan), np.zeros((2, 400, 400))],
    ids=["text", "dict", "ragged", "empty", "complex", "nan", "huge"],
)
def test_junk_gets_a_short_verdict(name, junk):
    for answer in junk, lambda *_: junk:
        verdict = check(name, answer)
        assert "not right yet" in repr(verdict)
        assert len(repr(verdict)) < 2000 and verdict._repr_html_()


def test_each_call_reveals_one_more_hint():
    learner_calls.hints_asked.clear()
    learner_calls.last_edits.clear()
    texts = [repr(hint(NAME)) for _ in range(4)]
    assert [text.count("Hint ") for text in texts] == [1, 2, 3, 3]
    assert ["solution(" in text for text in texts] == [False, False, True, True]
    assert repr(hint("worst_signal")).count("Hint ") == 1


def test_a_name_may_have_any_case_and_a_slip_gets_the_nearest():
    assert repr(solution(" maxbackend ")) == repr(solution("MaxBackend"))
    with pytest.raises(ValueError, match="nearest is 'max_pool_2x2'"):
        hint("maxpool2x2")
    with pytest.raises(TypeError, match="in quotes"):
        hint(max)


def test_a_power_in_code_is_not_taken_for_bold():
    card = Card("Hint", ["**Use `a`.** Try `a**2` or `b**2`."])
    assert repr(card) == "Hint\nUse a. Try a**2 or b**2."
    assert "<strong>Use <code>a</code>.</strong> Try <code>a**2</code>" in card._repr_html_()


@pytest.mark.extra
def test_checking_needs_only_numpy_and_imports_no_later_lesson():
    script = """
import sys
sys.modules.update(dict.fromkeys(["numba", "matplotlib", "PIL"]))
from lesson_lib.exercises import check, hint, solution
from lesson_lib.lessons.l11_speed import max_kernel
print(check("max_kernel", max_kernel).parts[0], hint("max_kernel").title)
print(solution("max_kernel").parts[0].text.splitlines()[0])
print(max(name for name in sys.modules if ".lessons.l" in name))
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert "There is no Numba here" in lines[0]
    assert lines[1:] == ["@numba.njit", "lesson_lib.lessons.l11_speed"]


def test_axes_in_another_order_are_not_called_an_off_by_one_size():
    def channels_last(x):
        blocks = x.reshape(len(x), x.shape[1] // 2, 2, x.shape[2] // 2, 2)
        return blocks.max(axis=(2, 4)).transpose(1, 2, 0)

    assert "transpose(2, 0, 1)" in check("pool_channels", channels_last).mistake


@pytest.mark.extra
def test_pictures_are_shown_for_one_call_only():
    script = """
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
import matplotlib.pyplot as plt
from lesson_lib.exercises import check
InteractiveShell.instance().display_pub.publish = lambda *_, **__: shown.append("display")
plt.switch_backend("agg")
plt.show = lambda: shown.append("show")
for fault in 0, 1:
    def answer(x):
        display(x), plt.figure(), plt.show()
        return x.reshape(len(x) // 2, 2, -1, 2).max((1, 3)) + np.sin(fault)
    shown = []
    print(bool(check("max_pool_2x2", answer)), *shown, len(plt.get_fignums()))
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines == ["True display show 1", "False display show 2"]


def test_a_result_that_ignores_a_setting_is_not_said_to_be_right_for_only_one_value():
    verdict = check_by_results("same_padding", "needed - n", "size - stride")
    assert "always gives the result for n=stride, whatever n is" in verdict.mistake


@pytest.mark.extra
def test_a_fault_that_needs_dilation_is_said_to():
    edit = "dx[n, c, rows, cols]", "dx[n, c, rows.start :, cols.start :]"
    assert "wrong only when there is dilation" in check_by_results("MaxBackend", *edit).mistake


def test_a_backward_pass_of_zeros_is_told_nothing_about_ties():
    def zeros_but_for_ties(x, dy, size):
        return np.full(x.shape, np.nan if np.ptp(x) == 0 else 0)

    mistake = check("max_backward", zeros_but_for_ties).mistake
    assert mistake.startswith("Always the same") and "ties" not in mistake.lower()


def test_the_cells_that_two_inputs_share_are_named():
    verdict = check("two_inputs_one_output", ([[9, 0], [1, 0]], [[0, 0], [0, 9]]))
    assert verdict.mistake.endswith("second[0,1].")


def test_one_number_that_is_rounded_down_is_not_called_a_wrong_factor():
    def rounded_down(dy, shape, size):
        dx = np.zeros(shape)
        for r, c in np.ndindex(shape):
            i, j = min(r // size, len(dy) - 1), min(c // size, dy.shape[1] - 1)
            dx[r, c] = dy[i, j] // (size * size)
        return dx

    verdict = check("average_backward", rounded_down)
    assert not verdict and "factor" not in repr(verdict)


def test_of_two_equal_slices_the_later_is_blamed():
    def copied(x):
        top = np.maximum(x[0::2, 0::2], x[0::2, 1::2])
        bottom_left = x[1::2, 0::2]
        bottom_right = x[1::2, 0::2]
        return np.max([top, bottom_left, bottom_right], axis=0)

    assert "bottom_right = " in check("max_pool_2x2", copied).mistake


@pytest.mark.extra
def test_a_helper_that_is_not_compiled_is_named():
    source = ANSWERS["max_kernel"].replace("max(best", "larger(best")
    verdict = check_source("max_kernel", f"{source}\ndef larger(a, b): return max(a, b)")
    assert "Put @numba.njit above larger as well" in verdict.mistake
