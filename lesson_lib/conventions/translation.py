"""From another system's call to the PoolSpec that it means, and back."""

import warnings

from lesson_lib.conventions.spellings import spellings
from lesson_lib.conventions.system import Call, System, choose
from lesson_lib.conventions.systems import ALL
from lesson_lib.conventions.systems.pytorch import DiffersOnNegatives
from lesson_lib.core.spec import PoolSpec, check_spec

WRITERS = {name: system.write for name, system in ALL.items() if system.write}


def from_framework(system: str, op: str, **arguments: object) -> PoolSpec:
    """Return what `op` means in `system`, given that system's own arguments and defaults.

    Letter case is ignored, and an argument that is None counts as left out.
    A 1-D op gives a spec of one row, for `pool1d`.

    >>> from_framework("keras", "MaxPooling2D", pool_size=3, strides=2, padding="same")
    PoolSpec('max', pool_size=3, stride=2, padding='same', layout='NHWC')
    >>> from_framework("onnx", "MaxPool", kernel_shape=[3, 3])
    PoolSpec('max', pool_size=3, stride=1)
    """
    try:
        return ALL[choose(system, ALL, "a known system")].read(op, arguments)
    except DiffersOnNegatives as difference:
        warnings.warn(str(difference), stacklevel=2)
        return difference.spec


def to_framework(spec: PoolSpec, system: str) -> str:
    """Return source text that computes `spec` in pytorch, keras, onnx, flax or nntrainer.

    If no single call does, a ValueError lists each reason and what to do.

    >>> to_framework(PoolSpec("max", 3, stride=2, padding=1), "pytorch")
    'nn.MaxPool2d(3, stride=2, padding=1)'
    >>> to_framework(PoolSpec("avg", 3, stride=2, padding="same", layout="NHWC"), "flax")
    'nn.avg_pool(x, (3, 3), strides=(2, 2), padding="SAME", count_include_pad=False)'
    """
    system = choose(system, WRITERS, "a system that to_framework can write for")
    return ALL[system].source(*call_for(check_spec(spec), system))


def call_for(spec: PoolSpec, system: str) -> Call:
    closest, obstacles = closest_spelling(spec, ALL[system])
    if obstacles:
        raise ValueError("\n- ".join([f"{system} has no single call for {spec!r}.", *obstacles]))
    return WRITERS[system](closest)


def closest_spelling(spec: PoolSpec, system: System) -> tuple[PoolSpec, list[str]]:
    """The equivalent spec that has the fewest obstacles in `system`, and those obstacles."""
    tried = []
    for spelling in spellings(spec):
        obstacles = list(system.obstacles(spelling))
        if not obstacles:
            return spelling, []
        tried.append((spelling, obstacles))
    return min(tried, key=lambda attempt: len(attempt[1]))
