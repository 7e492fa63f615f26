"""The Python behind a page's exercises, with no browser."""

import nbformat
import pytest

from lesson_lib.exercises.catalogue import EXERCISES
from lesson_lib.files.bundled import lessons
from lesson_lib.site.cells import hidden_lines, script
from lesson_lib.site.exercise_cards import exercise_in
from lesson_lib.site.exercise_runner import check_code
from tests.exercises.learner import check_source, shown_solution

NAME = "max_pool_2x2"
CALL = f'check("{NAME}", {NAME})'


def exercises_of_the_course():
    """Each with the code cells above it."""
    for lesson in lessons():
        cells = nbformat.read(lesson, as_version=4).cells
        sources = [cell.source for cell in cells if cell.cell_type == "code"]
        for number, source in enumerate(sources):
            if exercise := exercise_in(source):
                yield exercise, sources[:number]


COURSE = {exercise.name: (exercise, earlier) for exercise, earlier in exercises_of_the_course()}


def test_every_exercise_gets_a_card():
    assert set(COURSE) == set(EXERCISES)


@pytest.mark.extra
@pytest.mark.parametrize("name", COURSE)
def test_a_starter_waits_and_the_solution_passes(name):
    exercise, earlier = COURSE[name]
    assert "not attempted" in check_code(name, exercise.starter, exercise.call, earlier)["text"]
    assert check_code(name, shown_solution(name), exercise.call, earlier)["passed"]


def test_the_verdict_is_the_notebooks_without_its_last_sentence():
    code = shown_solution(NAME).replace("max(", "min(")
    result = check_code(NAME, code, CALL, ["import numpy as np"])
    assert result["text"] == repr(check_source(NAME, code)).rpartition("\n")[0]
    assert "min(" in result["edit"]


def test_only_the_earlier_code_that_an_answer_uses_is_run(tmp_path):
    touched = tmp_path / "touched"
    earlier = [f"x = open({str(touched)!r}, 'w')", "greeting = 'hello'", "broken = 1 / 0"]
    code = f"print(greeting)\ndef {NAME}(x):\n    return x or broken"
    assert check_code(NAME, code, CALL, earlier)["printed"] == "hello\n"
    assert not touched.exists()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def f(:", "SyntaxError"),
        ("\n\n1 / 0", "line 3"),
        ("raise SystemExit", "SystemExit"),
        ("def other_name(x): ...", f"name '{NAME}' is not defined"),
    ],
)
def test_code_that_cannot_run_is_told_why(code, cause):
    result = check_code(NAME, code, CALL, [])
    assert not result["passed"]
    assert cause in result["text"]
    assert "exercise_runner" not in result["text"]


def test_a_page_asks_a_teachers_own_question_and_hides_its_code():
    defined = 'x = 13\nquestion = Number(\n    "w", ask="?", answer=x, explanation=""\n)'
    assert hidden_lines(defined, []) == {1, 2, 3}
    imports = "from lesson_lib.exercises import predict\n"
    imports += "from lesson_lib.exercises.guessing.question import Number"
    shown = []
    names = {"display": shown.append}
    for code in script([imports, defined], "predict(question)"):
        exec(code, names)
    assert shown[0].posed["question"]["values"] == ["13.0"]
