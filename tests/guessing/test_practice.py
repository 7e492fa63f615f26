import re
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec, trace
from lesson_lib.exercises import practise
from lesson_lib.exercises.guessing.form import question_data
from lesson_lib.exercises.guessing.markup import tables
from lesson_lib.exercises.guessing.problems import KINDS, deal


def dealt(kind):
    return [deal([kind], "1", number) for number in range(150)]


def spec_in_words(ask):
    """What a learner can read from the question alone."""
    size, stride = map(int, re.search(r"(\d)×\d windows, stride (\d)", ask).groups())
    padding = int((re.findall(r"padding (\d)", ask) or [0])[0])
    mode = "avg" if "average" in ask else "max"
    return PoolSpec(mode, size, stride, padding, ceil_mode="ceil mode" in ask)


def value(arithmetic):
    return eval(arithmetic.replace("−", "-"), {"max": lambda *values: max(values)})


def test_a_size_and_its_working_follow_from_the_words():
    dropped = 0
    for problem in dealt("size"):
        length = int(re.search(r"x is (\d+)", problem.ask)[1])
        assert problem.truth == spec_in_words(problem.ask).output_shape((length, length))[0]
        formula = int(re.search(r"= (\d+)\.", problem.explanation)[1])
        assert formula - ("dropped" in problem.explanation) == problem.truth
        dropped += "dropped" in problem.explanation
    assert dropped


@pytest.mark.parametrize("kind", ["y", "dx"])
def test_a_grid_and_its_working_follow_from_the_words(kind):
    steps = 0
    for problem in dealt(kind):
        layer = FORMULATIONS["dispatch"](spec_in_words(problem.ask), backend="numpy")
        y = layer.forward(problem.given["x"])
        expected = y if kind == "y" else layer.backward(problem.given["dy"])
        np.testing.assert_allclose(problem.truth, expected)
        assert expected.size <= 20
        lines = re.findall(rf"(?m)^{kind}\[(\d), (\d)\] = (.+) = (.+)", problem.explanation)
        for row, column, arithmetic, result in lines:
            assert value(arithmetic) == value(result) == expected[int(row), int(column)]
        steps += len(lines)
    assert steps > 100


def test_practice_deals_more_when_it_is_asked(tmp_path):
    form = practise(" Y ", seed=7, count=20, folder=tmp_path)
    form.deal({"kinds": form.posed["kinds"], "seed": form.posed["seed"], "first": 18})
    assert form.posed["first"] == 18
    assert form.posed["problems"][1] == question_data(deal(["y"], "7", 19))


def topics_in(problems):
    """What a student meets in these problems, for each kind."""
    for problem in problems:
        spec = spec_in_words(problem.ask)
        if "no padding" not in problem.ask:
            yield problem.name, "padding"
        if problem.name == "size":
            yield "size", "ceil" if spec.ceil_mode else "floor"
            continue
        yield problem.name, spec.mode
        if spec.stride < spec.pool_size:
            yield problem.name, "overlap"
        if problem.name == "dx":
            shared = trace(problem.given["x"], replace(spec, ties="split"), problem.given["dy"])
            if (shared.dx != problem.truth).any():
                yield "dx", "tie"


@pytest.mark.parametrize("count", [12, 18])
def test_every_worksheet_has_every_topic(count):
    wanted = set(product(["y", "dx"], ["max", "avg", "overlap", "padding"]))
    wanted |= {("size", "floor"), ("size", "ceil"), ("size", "padding"), ("dx", "tie")}
    for seed in range(20):
        problems = [deal(list(KINDS), str(seed), number) for number in range(count)]
        assert set(topics_in(problems)) == wanted, seed


def test_only_the_key_has_the_seed(tmp_path):
    practise(seed=86420, folder=tmp_path)
    key, sheet = sorted(tmp_path.iterdir())
    assert "86420" in key.read_text("utf-8")
    assert "86420" not in sheet.name + sheet.read_text("utf-8")


def test_problems_differ_between_runs_but_the_stored_output_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = practise("y"), practise("y")
    assert first.posed["problems"] != second.posed["problems"]
    for kind in ("text/plain", "text/html"):
        assert first._repr_mimebundle_()[0][kind] == second._repr_mimebundle_()[0][kind]
    assert list(tmp_path.iterdir()) == []


def test_a_seed_saves_the_problems_that_it_deals_and_only_the_key_has_answers(tmp_path):
    form = practise("dx", seed=7, count=5, folder=tmp_path / "week 1")
    key, sheet = (path.read_text("utf-8") for path in sorted((tmp_path / "week 1").iterdir()))
    assert sheet.count("<section>") == key.count("<section>") == key.count("the answer: dx") == 5
    for number in range(5):
        problem = deal(["dx"], "7", number)
        assert form.posed["problems"][number] == question_data(problem)
        assert tables(problem.given) in sheet and tables(problem.given) in key
    assert "goes to" in key and "goes to" not in sheet


def test_saving_again_never_replaces_a_file(tmp_path, capsys):
    practise(seed=7, folder=tmp_path)
    practise(seed=7, folder=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    [key] = tmp_path.glob("*-key.html")
    key.write_text("my notes")
    practise(seed=7, folder=tmp_path)
    assert key.read_text() == "my notes"
    assert key.name.replace("-key", "-2-key") in capsys.readouterr().out
    assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize("files_that_fit", [0, 1])
def test_a_full_disk_leaves_no_part_of_a_worksheet(tmp_path, files_that_fit):
    outcomes = [None] * files_that_fit + [OSError(28, "No space left on device")]
    with patch("os.fsync", side_effect=outcomes), pytest.raises(OSError, match="No space"):
        practise(seed=7, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ({"kind": "dy"}, "dx"),
        ({"seed": "a/b"}, "seed=7"),
        ({"seed": 1, "count": 10**9}, "1 to 200"),
    ],
)
def test_a_bad_argument_is_refused_with_the_cure(tmp_path, arguments, cure):
    with pytest.raises(ValueError, match=cure):
        practise(**arguments, folder=tmp_path)
    assert list(tmp_path.iterdir()) == []
