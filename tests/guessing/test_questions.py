"""What holds for every question of every lesson. Pick one lesson with `-k 07_window`."""

import json
import re
from collections import Counter
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
import pytest

from lesson_lib import lessons
from lesson_lib.diagnosis.cards import inline, plain
from lesson_lib.exercises import predict
from lesson_lib.exercises.catalogue import QUESTIONS
from lesson_lib.exercises.guessing.question import Choice, Grid
from lesson_lib.files.bundled import NOTEBOOKS
from tests.guessing.scripts import mark_each, needs_node

BY_LESSON = {
    module.name.removeprefix("l"): import_module(f"{lessons.__name__}.{module.name}").QUESTIONS
    for module in iter_modules(lessons.__path__)
}
LESSONS = sorted({path.stem for path in NOTEBOOKS.glob("*.ipynb")} | set(BY_LESSON))
CHOICES = [question for question in QUESTIONS.values() if isinstance(question, Choice)]


def each(wanted=lambda question: True):
    cases = [
        pytest.param(question, id=f"{lesson}-{question.name}")
        for lesson, questions in BY_LESSON.items()
        for question in filter(wanted, questions)
    ]
    return pytest.mark.parametrize("question", cases)


def typed(value):
    return [str(float(number)) for number in np.ravel(value() if callable(value) else value)]


def test_names_are_unique():
    names = Counter(iter(QUESTIONS))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_asks_each_of_its_two_or_three_questions_once(lesson):
    cells = json.loads((NOTEBOOKS / f"{lesson}.ipynb").read_text(encoding="utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    asked = re.findall(r'(?m)^predict\("(\w+)"\)$', code)
    assert sorted(asked) == sorted(question.name for question in BY_LESSON.get(lesson, []))
    assert len(asked) in ((4, 5) if lesson in ("00_start", "19_review") else (2, 3))


@each()
def test_the_explanation_is_hidden_until_a_guess(question):
    form = predict(question.name)
    data, _ = form._repr_mimebundle_()
    unfolded, folded = data["text/html"].split("<details>")
    words = max(re.findall(r"[A-Za-z ,]+", question.explanation), key=len).strip()
    shown_at_first = form.posed["question"]["ask"] + form.posed["question"]["given"]
    assert words in folded
    assert words not in unfolded + data["text/plain"] + shown_at_first


@each(lambda question: isinstance(question, Choice))
def test_one_option_is_right_and_each_other_has_its_own_reply(question):
    replies = [option.reply for option in question.options if option is not question.right]
    assert len(set(replies) - {""}) == len(question.options) - 1 >= 2


@each(lambda question: isinstance(question, Choice))
def test_the_right_option_does_not_stand_out_by_length(question):
    right = len(plain(question.right.text))
    others = [
        len(plain(option.text)) for option in question.options if option is not question.right
    ]
    assert 0.7 * min(others) - 4 <= right <= 1.15 * max(others) + 4


def test_no_position_or_length_is_a_winning_strategy():
    wins = Counter()
    for question in CHOICES:
        texts = [option.text for option in question.shuffled]
        place = texts.index(question.right.text)
        *_, runner_up, longest = sorted(map(len, texts))
        wins.update([place, place - len(texts)])
        wins["longest"] += len(texts[place]) == longest > runner_up
    assert max(wins.values()) <= len(CHOICES) / 2 + 2, wins


def guesses_with_replies(question):
    """Entries, with the reply that they must get. A right guess has None."""
    if isinstance(question, Choice):
        for option in question.options:
            yield [option.text], None if option is question.right else inline(option.reply)
        return
    yield typed(question.truth), None
    yield re.split("[,;] ", question.truth_text), None
    for slip in question.slips:
        yield typed(slip.value), inline(slip.reply)


@needs_node
def test_each_answer_passes_and_each_slip_or_option_gets_its_own_reply():
    cases = [(each, *guess) for each in QUESTIONS.values() for guess in guesses_with_replies(each)]
    markings = mark_each([(question, entries) for question, entries, _ in cases])
    for (question, entries, reply), marking in zip(cases, markings, strict=True):
        assert all(marking["marks"]) == (reply is None), (question.name, entries)
        assert marking["reply"] == (reply or ""), (question.name, entries)


@each(lambda question: isinstance(question, Grid))
def test_a_grid_is_small_enough_to_fill_in(question):
    rows, columns = question.shape
    assert columns <= 8 and rows * columns <= 25
