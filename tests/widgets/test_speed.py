"""The race opens with stored times, and says whose times it shows."""

import numpy as np
import pytest

from lesson_lib import PoolSpec, pool2d
from lesson_lib.experiments import race
from lesson_lib.widgets import explore_speed, speed
from tests.widgets.driving import canvas, control, rest, scene, sweep


def test_the_stored_times_are_those_that_the_code_would_write(monkeypatch, tmp_path):
    stored = race.read_times()
    assert list(stored.times) == race.SETTINGS
    assert all(0 < time < 10 for times in stored.times.values() for time in times.values())
    text = race.FILE.read_text(encoding="utf-8")
    monkeypatch.setattr(race, "FILE", tmp_path / "times.json")
    monkeypatch.setattr(race, "time_runner", lambda runner, setting: stored.times[setting][runner])
    processor = stored.computer.partition(", with ")[0]
    race.write_times(processor)
    written = race.FILE.read_text(encoding="utf-8")
    assert processor and f'"computer": "{processor}, with ' in written
    assert written.partition('"races"')[2] == text.partition('"races"')[2]


@pytest.mark.extra
@pytest.mark.parametrize("runner", race.LAYERS)
def test_each_runner_times_the_pooling_of_its_setting(monkeypatch, runner):
    monkeypatch.setattr(race, "best_time", lambda call: call())
    setting = race.Setting(3, 2, 8)
    x = np.random.default_rng(0).random(setting.shape, dtype=np.float32)
    assert np.array_equal(race.time_runner(runner, setting), pool2d(x, PoolSpec("max", 3, 2)))


@pytest.mark.parametrize("can_race", [True, False])
def test_every_setting_has_stored_times_and_names_their_computer(monkeypatch, can_race):
    monkeypatch.setattr(speed, "HAS_COMPILER", can_race)
    view = explore_speed()
    assert ("Race" in [one.label for one in view._app.bars()[0]]) == can_race
    for _ in sweep(view):
        assert repr(view).count(" ms") == len(race.RUNNERS)
        assert "stored with the course" in repr(view) and race.read_times().computer in repr(view)


@pytest.mark.extra
def test_a_race_fills_its_bars_in_turn_and_its_times_stay_with_its_settings():
    view = explore_speed()
    control(view, "side").value = 8
    button = control(view, "Race")
    seen = []
    canvas(view).observe(lambda _: seen.append((repr(view).count(" ms"), button.disabled)), "scene")
    button.click()
    button._click_handlers(button)  # the second half of a double click, which had to wait
    rest(view)
    assert seen == [(filled, False) for filled in (0, 0, 1, 2, 3, 4, 5, 6)]
    assert "1×32×8×8" in scene(view)["parts"]["times"]["title"]
    measured = repr(view)
    assert "on this computer" in measured and "stored" not in measured
    control(view, "window").value = 3
    assert "stored with the course" in repr(view)
    control(view, "window").value = 2
    assert repr(view) == measured
