"""The pooling that the tour's figures use."""

from lesson_lib.core.arrays import Array
from lesson_lib.core.spec import PoolSpec
from lesson_lib.formulations.dispatch import DispatchPool


def pooled(x: Array, mode: str = "max", window: int = 2) -> Array:
    """Windows that do not overlap. The NumPy backend has nothing to compile."""
    layer = DispatchPool(PoolSpec(mode, window, layout="NCHW"), "numpy")
    return layer.forward(x, training=False)
