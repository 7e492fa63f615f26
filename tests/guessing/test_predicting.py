import subprocess
import sys

import ipywidgets
import pytest

from lesson_lib.exercises import predict
from lesson_lib.exercises.guessing import prediction


@pytest.fixture(autouse=True)
def no_guesses_yet(monkeypatch):
    monkeypatch.setattr(prediction, "guesses_made", {})


def guess(name, *entries):
    form = predict(name)
    form.receive({"entries": list(entries)})
    return form


@pytest.mark.parametrize("typed", ["4", " +4.0 ", "4 Cells", "8 / 2", "4,0", "４"])
def test_a_number_is_read_as_people_type_it(typed):
    assert guess("nudge_one_cell", typed).outcome["marks"] == [True]


@pytest.mark.parametrize("typed", ["", "four", "1/0", "4 5", "<b>4</b>", "9" * 400])
def test_what_is_no_number_reveals_nothing(typed):
    assert list(guess("nudge_one_cell", typed).outcome) == ["problem"]
    assert predict("nudge_one_cell").outcome == {}


def test_a_guess_fits_in_a_box_of_other_widgets():
    form = predict("nudge_one_cell")
    assert ipywidgets.VBox([form]).children == (form,)


def test_an_untouched_form_is_no_guess():
    assert "Choose one" in guess("pooled_colour").outcome["problem"]
    assert "Fill in" in guess("first_pooling", "", " ", "", "").outcome["problem"]


def test_a_guess_outlives_its_cell_until_it_is_hidden_and_is_never_stored():
    fresh = predict("nudge_one_cell")._repr_mimebundle_()[0]
    assert "average pooling" in guess("nudge_one_cell", "16").outcome["reply"]
    again = predict(" Nudge_One_Cell ")
    assert again.outcome["entries"] == ["16"]
    for kind in ("text/plain", "text/html"):
        assert again._repr_mimebundle_()[0][kind] == fresh[kind]
    again.receive({})
    assert again.outcome == predict("nudge_one_cell").outcome == {}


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
