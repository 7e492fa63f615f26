"""One description of a pooling, four ways to compute it, and one trace to draw it from."""

from lesson_lib.core.gradcheck import check_gradient, numerical_gradient
from lesson_lib.core.limits import LIMITS
from lesson_lib.core.spec import PoolSpec
from lesson_lib.core.traces import trace
from lesson_lib.files.images import load_image
from lesson_lib.formulations import FORMULATIONS
from lesson_lib.formulations.dispatch import pool1d, pool2d
from lesson_lib.formulations.unpooling import unpool

__all__ = [
    "FORMULATIONS",
    "LIMITS",
    "PoolSpec",
    "check_gradient",
    "load_image",
    "numerical_gradient",
    "pool1d",
    "pool2d",
    "trace",
    "unpool",
]
