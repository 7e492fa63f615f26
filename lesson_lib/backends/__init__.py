"""Backends do the arithmetic for the dispatch formulation."""

from lesson_lib.backends.contract import Backend
from lesson_lib.backends.numba_backend import NumbaBackend
from lesson_lib.backends.numpy_backend import NumpyBackend
from lesson_lib.jit import HAS_COMPILER

BACKENDS: dict[str, Backend] = {"numba": NumbaBackend(), "numpy": NumpyBackend()}
DEFAULT_BACKEND = "numba" if HAS_COMPILER else "numpy"  # uncompiled, "numba" is very slow

__all__ = ["BACKENDS", "Backend"]
