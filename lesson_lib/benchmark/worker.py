"""What a worker process does: load the arrays, check its answer, and time it when asked."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lesson_lib.benchmark.peers import PEERS, Job
from lesson_lib.benchmark.workloads import Workload
from lesson_lib.core.arrays import Array, float_type
from lesson_lib.core.spec import PoolSpec
from lesson_lib.experiments.timing import YARDSTICKS, burst, move_bytes, peak_memory, run_layer
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.formulations.dispatch import pool2d

_prepared: dict[str, Callable[[], Any]] = {}


class Disagreement(RuntimeError):
    """An implementation computed something else, so its time would mean nothing."""


def write_problem(workload: Workload, folder: Path) -> None:
    """Save the inputs, and the answers of `loops`, for every worker to load."""
    rng = np.random.default_rng(0)
    x = rng.random(workload.shape, np.float32) - 0.5
    x = (255 * (x + 0.5) if workload.dtype == "uint8" else x).astype(workload.dtype)
    if workload.has_nan:
        x.flat[rng.integers(x.size)] = np.nan
    dy = rng.random(workload.spec.output_shape(x.shape), np.float32).astype(float_type(x.dtype))
    answers = run_layer(FORMULATIONS["loops"](workload.spec), x, dy if workload.training else None)
    for name, array in zip(("x", "dy", "y", "dx"), (x, dy, *answers), strict=False):
        np.save(folder / name, array)


def prepare(name: str, workload: Workload, folder: Path) -> bool:
    """Get ready to time `name`, and say whether it can do this workload."""
    x = np.load(folder / "x.npy")
    dy = np.load(folder / "dy.npy") if workload.training else None
    if not (job := _job(name, workload.spec, x, dy)):
        return False
    _prepared[name], to_array = job
    results = _prepared[name]()
    for label, result in zip(("y", "dx"), results if name != "memory" else (), strict=False):
        if not _agree(to_array(result), np.load(folder / f"{label}.npy", mmap_mode="r")):
            raise Disagreement(f"{name} and loops disagree on {label} in {workload.name}.")
    return True


def time_burst(name: str, seconds: float) -> float:
    return burst(_prepared[name], seconds)


def finish(name: str) -> int | None:
    """Let go of the arrays, and return the peak memory if Python can see it."""
    call = _prepared.pop(name)
    return peak_memory(call) if name in FORMULATIONS or name == "numpy" else None


def then_rest(function: Callable[..., Any], *arguments: Any) -> Any:
    """Answer only when this process has gone quiet: idle thread pools spin for a while."""
    answer = function(*arguments)
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            break
    return answer


def _job(name: str, spec: PoolSpec, x: Array, dy: Array | None) -> Job | None:
    if name in PEERS:
        return PEERS[name].make_job(x, dy, spec)
    if name == "memory":
        y_bytes = int(np.prod(spec.output_shape(x.shape))) * x.itemsize
        moves = [(x, y_bytes)] if dy is None else [(x, y_bytes), (dy, x.nbytes)]
        return lambda: [move_bytes(*move) for move in moves], np.asarray
    if name == "dispatch" and dy is None:
        return lambda: [pool2d(x, spec)], np.asarray
    return partial(run_layer, (FORMULATIONS | YARDSTICKS)[name](spec), x, dy), np.asarray


def _agree(found: Array, expected: Array) -> bool:
    slack = (2e-3 if expected.dtype == np.float16 else 1e-4) * float(np.nanmax(expected))
    return found.shape == expected.shape and np.allclose(found, expected, 0, slack, equal_nan=True)
