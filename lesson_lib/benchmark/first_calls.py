"""What a learner waits for: the first calls of a dozen poolings, with nothing compiled."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np

from lesson_lib import PoolSpec, load_image, pool2d

ON_MAPS = [
    *(PoolSpec("max", size) for size in (2, 3, 4)),
    *(PoolSpec(mode, 3, 2, 1) for mode in ("max", "avg")),
    PoolSpec("max", 3, 1, 1),
    PoolSpec("avg", 2),
    PoolSpec("avg", output_size=1),
]
ON_PHOTO = [*(PoolSpec("max", size) for size in (2, 4, 8)), PoolSpec("avg", 4)]


def time_first_calls() -> float:
    """Return their seconds in a new process, whose cache of machine code is empty."""
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return float(subprocess.check_output([sys.executable, "-m", __name__], env=environment))


if __name__ == "__main__":
    maps = np.random.default_rng(0).random((64, 112, 112), np.float32)
    photo = load_image("camera")
    start = time.perf_counter()
    for x, specs in ((maps, ON_MAPS), (photo, ON_PHOTO)):
        for spec in specs:
            pool2d(x, spec)
    print(time.perf_counter() - start)
