import numpy as np
import pytest
from IPython.display import DisplayHandle

from lesson_lib import FORMULATIONS, PoolSpec
from lesson_lib.experiments.digits import load_digits, place
from lesson_lib.experiments.network import Network
from lesson_lib.experiments.training import Run
from lesson_lib.views.training import show_learning, show_results
from lesson_lib.widgets import explore_networks, progress_bar
from tests.widgets.driving import control, pick, scene


def untrained(classes=10):
    return Network(FORMULATIONS["dispatch"](PoolSpec("max", 4), backend="numpy"), classes)


def test_choosing_a_place_shows_the_networks_answer_there():
    network, (images, labels) = untrained(), load_digits()
    view = explore_networks({"max": network})
    control(view, "test digit").value = 7
    pick(view, "max places", 1, 8)
    assert (control(view, "row").value, control(view, "column").value) == (1, 8)
    digit = images[1307:1308]
    answers = np.array([network.forward(place(digit, *at)).argmax() for at in np.ndindex(9, 9)])
    assert f"max\nsays {answers[9 * 1 + 8]} " in repr(view)
    assert f"input\ndigit {labels[1307]}" in repr(view)
    assert scene(view)["parts"]["max places"]["levels"] == (answers == labels[1307]).tolist()


def test_a_network_for_another_question_is_refused():
    with pytest.raises(ValueError, match="does not classify digits"):
        explore_networks({"column": untrained(classes=9)})


def test_the_table_and_the_curves_average_over_seeds():
    runs = {"max": [Run(None, [0.1, 0.5], 0.7), Run(None, [0.3, 0.7], 0.9)]}
    assert "max | 80% | 60% | 50%, 70%" in repr(show_results(runs))
    assert "max: 20% 60%" in repr(show_learning(runs))


def test_an_interrupted_progress_bar_says_how_far_it_got(monkeypatch):
    shown = []
    monkeypatch.setattr(DisplayHandle, "update", lambda _, data, **__: shown.append(data))
    jobs = progress_bar("abc")
    assert [next(jobs), next(jobs)] == ["a", "b"]
    jobs.close()
    assert shown == [{"text/plain": "Trained 1 of 3 networks."}]
