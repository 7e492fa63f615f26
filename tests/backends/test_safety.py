"""Threads, forks, start-up, and the cache of machine code."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest

from lesson_lib import FORMULATIONS, PoolSpec, jit, pool2d
from lesson_lib.backends.tuned.simd import load_every
from lesson_lib.experiments.timing import peak_memory, run_layer

X = np.random.default_rng(0).random((4, 8, 128, 128))
Y = X.reshape(4, 8, 64, 2, 64, 2).max(axis=(3, 5))


def python(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_many_threads_can_call_at_once():
    with ThreadPoolExecutor(6) as callers:
        results = list(callers.map(lambda shift: pool2d(X + shift, PoolSpec()), range(24)))
    assert all(np.array_equal(y, Y + shift) for shift, y in enumerate(results))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_call():
    pool2d(X, PoolSpec())  # the parent's threads are now running
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert np.array_equal(child.apply_async(pool2d, (X, PoolSpec())).get(60), Y)


def test_an_error_in_any_thread_reaches_the_caller():
    def fail_at_the_end(first, stop):
        if stop == 64:
            raise IndexError("the last part")

    with pytest.raises(IndexError, match="the last part"):
        jit.in_parts(fail_at_the_end, 64, 64 * jit.CELLS_PER_THREAD)


@pytest.mark.parametrize("count", [1, 2, 3, 7, 8, 9, 17, 1000])
@pytest.mark.parametrize(("shares", "threads"), [(1, 1), (2, 2), (3, 3), (100, 8)])
def test_each_thread_gets_work_and_a_small_job_wakes_few(count, shares, threads, monkeypatch):
    jit._start_workers(os.getpid())  # as many as this machine has
    monkeypatch.setattr(jit, "THREADS", 8 if jit.THREADS > 1 else 1)
    parts = jit.in_parts(range, count, shares * jit.CELLS_PER_THREAD)
    assert len(parts) == min(count, threads, jit.THREADS) and all(parts)
    assert sorted(index for part in parts for index in part) == list(range(count))


def test_training_holds_one_index_for_each_output_and_little_else():
    results_and_indices = X.nbytes + Y.nbytes + 4 * Y.size
    peak = peak_memory(run_layer, FORMULATIONS["dispatch"](PoolSpec()), X, Y)
    assert results_and_indices <= peak < 1.05 * results_and_indices


@pytest.mark.extra
def test_importing_compiles_nothing_and_small_inputs_nothing_tuned():
    code = """
import gc, numba, numpy as np
from lesson_lib import FORMULATIONS, PoolSpec
def compiled():
    kernels = [k for k in gc.get_objects() if isinstance(k, numba.core.registry.CPUDispatcher)]
    used = [k.__module__ for k in kernels if k.signatures and "backends" in k.__module__]
    return sorted({name.split(".")[2] for name in used})
print(compiled())
layer = FORMULATIONS["dispatch"](PoolSpec())
layer.backward(layer.forward(np.ones((3, 100, 100))))
print(compiled())
"""
    assert python(code).splitlines() == ["[]", "['general']"]


@pytest.mark.extra
def test_a_second_process_loads_a_tuned_kernel_from_the_cache():
    pool2d(np.ones((1024, 1024), np.float32), PoolSpec())
    code = """
import numpy as np
from lesson_lib import PoolSpec, pool2d
from lesson_lib.backends.tuned.two_by_two import two_by_two
pool2d(np.ones((1024, 1024), np.float32), PoolSpec())
print(len(two_by_two(0, 2, 0).stats.cache_hits))
"""
    assert python(code) == "1"


@pytest.mark.long
def test_float16_works_on_a_processor_that_cannot_convert_it(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    code = "import numpy as np; from lesson_lib import *; x = np.full((512, 512), 1.5, 'f2')"
    assert python(f"{code}; print(pool2d(x, PoolSpec()).min())") == "1.5"


def test_kernels_run_with_nowhere_to_cache_them(monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError("read-only file system")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)  # how Numba tries each folder
    double = jit.kernel(lambda number: 2 * number)
    assert double(21) == 42
    assert double.stats.cache_path is None


def test_bounds_checking_sees_the_last_lane_of_a_vector():
    @numba.njit(boundscheck=True)
    def read(array, at):
        load_every(array, at, 2, 1)

    read(np.zeros(32), 1)
    if numba.config.BOUNDSCHECK != 0:
        with pytest.raises(IndexError):
            read(np.zeros(32), 2)


def halve(number):
    return number / 2


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("length", [0, 40])
def test_a_damaged_cache_file_is_replaced(cache, pattern, length):
    jit.kernel(halve)(1)
    (file,) = cache.rglob(pattern)
    file.write_bytes(file.read_bytes()[:length])
    second, third = jit.kernel(halve), jit.kernel(halve)
    assert second(3) == third(3) == 1.5
    assert (len(second.stats.cache_hits), len(third.stats.cache_hits)) == (0, 1)


def test_a_full_disk_leaves_no_index_of_code_that_was_never_saved(cache, monkeypatch):
    def refuse(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._save_data", refuse)
    assert jit.kernel(halve)(3) == 1.5
    assert list(cache.rglob("*.nbi")) == []


@pytest.mark.long
def test_editing_an_inlined_function_compiles_its_callers_again(tmp_path, monkeypatch):
    package = tmp_path / "lesson_lib"
    shutil.copytree(Path(jit.__file__).parent, package, ignore=shutil.ignore_patterns("__py*"))
    monkeypatch.chdir(tmp_path)
    code = "from lesson_lib import *; print(pool2d([[3.0, 4]], PoolSpec('pnorm', (1, 2))).item())"
    assert python(code) == "5.0"
    rules = package / "core" / "rules.py"
    rules.write_text(rules.read_text().replace("return base * base", "return 0.0"))
    assert python(code) == "4.0"
