import subprocess
import sys

import ipywidgets
import pytest

from lesson_lib.exercises import predict
from lesson_lib.exercises.guessing.question import Choice, Grid, Number, Option


def test_a_guess_fits_in_a_box_of_other_widgets():
    form = predict("nudge_one_cell")
    assert ipywidgets.VBox([form]).children == (form,)


def test_a_name_is_found_in_any_case():
    assert predict(" Nudge_One_Cell ").posed == predict("nudge_one_cell").posed


def test_a_teachers_own_question_is_asked_and_its_text_stays_text():
    own = Number("width", ask="Is <b> & `x` wide?", answer=lambda: 6, explanation="{answer} <i>")
    form = predict(own)
    assert repr(form).startswith("Predict. Is <b> & x wide?")
    assert "Is &lt;b&gt; &amp; <code>x</code>" in form.posed["question"]["ask"]
    assert "6 &lt;i&gt;" in form.posed["question"]["answer"]


def test_own_questions_of_one_name_do_not_share_a_guess():
    first, second = (predict(Number("q", ask="?", answer=n, explanation="")).posed for n in (1, 2))
    assert first["memory"] != second["memory"]
    assert "anyWording" not in first


@pytest.mark.parametrize(
    ("kind", "parts", "cure"),
    [
        (Number, {"answer": [1, 2]}, "with Grid"),
        (Grid, {"answer": [[0] * 6] * 6}, "1 to 25 cells"),
        (Choice, {"answer": 3, "options": [Option("one", 1), Option("two", 2)]}, "Exactly one"),
    ],
)
def test_a_question_that_cannot_be_asked_says_why(kind, parts, cure):
    with pytest.raises(ValueError, match=cure):
        predict(kind("own", ask="?", explanation="", **parts))


def test_a_misspelt_name_is_told_the_nearest():
    with pytest.raises(ValueError, match="The nearest is 'pooled_colour'"):
        predict("pooled_color")


def test_a_question_loads_no_later_lesson():
    script = (
        "import sys; from lesson_lib.exercises import predict; predict('pooled_colour');"
        "print(*(name.split('.')[-1] for name in sys.modules if '.lessons.l' in name))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script]).split()
    assert loaded == [b"l00_start", b"l01_max_pooling"]
