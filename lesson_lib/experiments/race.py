"""Lesson 11's race: time each formulation's forward pass, or read the times stored with the course.

To store them again, on a quiet computer: python -m lesson_lib.experiments.race "its processor"
"""

import json
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.timing import best_time, memory_limit
from lesson_lib.files.bundled import ASSETS
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.formulations.layer import Layer

FILE = ASSETS / "race_times.json"
LIMIT = "memory limit"
LAYERS: dict[str, Callable[[PoolSpec], Layer]] = {
    "loops": FORMULATIONS["loops"],
    "im2col": FORMULATIONS["im2col"],
    "dispatch to numpy": partial(FORMULATIONS["dispatch"], backend="numpy"),
    "dispatch to numba": partial(FORMULATIONS["dispatch"], backend="numba"),
    "properties": FORMULATIONS["properties"],
}
RUNNERS = (*LAYERS, LIMIT)
WINDOWS = range(2, 6)
STRIDES = range(1, 4)
SIDES = (8, 64, 256)
CHANNELS = 32

Times = dict[str, float]  # seconds, by runner


class Setting(NamedTuple):
    window: int
    stride: int
    side: int

    @property
    def shape(self) -> tuple[int, ...]:
        return 1, CHANNELS, self.side, self.side


class Stored(NamedTuple):
    computer: str
    times: dict[Setting, Times]


SETTINGS = [Setting(*values) for values in product(WINDOWS, STRIDES, SIDES)]


def time_runner(runner: str, setting: Setting) -> float:
    spec = PoolSpec("max", setting.window, setting.stride)
    x = np.random.default_rng(0).random(setting.shape, dtype=np.float32)
    if runner == LIMIT:
        return memory_limit(x, spec)
    return best_time(partial(LAYERS[runner](spec).forward, x, training=False))


@cache
def read_times() -> Stored:
    saved = json.loads(FILE.read_text(encoding="utf-8"))
    times = {Setting(**race["setting"]): race["seconds"] for race in saved["races"]}
    return Stored(saved["computer"], times)


def write_times(processor: str) -> None:
    import numba  # a browser reads the times, and has no Numba

    races = []
    for setting in SETTINGS:
        seconds = {runner: float(f"{time_runner(runner, setting):.3g}") for runner in RUNNERS}
        races.append({"setting": setting._asdict(), "seconds": seconds})
    threads = numba.config.NUMBA_NUM_THREADS
    computer = f"{processor}, with {threads} threads and Numba {numba.__version__}"
    saved = json.dumps({"computer": computer, "races": races}, indent=1)
    FILE.write_text(f"{saved}\n", encoding="utf-8")


if __name__ == "__main__":
    write_times(sys.argv[1])
