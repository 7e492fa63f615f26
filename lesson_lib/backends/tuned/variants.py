"""One kernel's source, compiled once for each choice of its constants."""

from collections.abc import Callable
from functools import cache, wraps

from lesson_lib.jit import Function, kernel


def specialised(make: Callable[..., Function]) -> Callable[..., Function]:
    """Turn a function that builds a closure over some ints into one that builds a kernel.

    Numba compiles a closure's ints as constants, so it can unroll loops and drop branches.
    """

    @cache
    @wraps(make)
    def build(*constants: int) -> Function:
        function = make(*constants)
        # Numba names cache files and symbols after the function, and these must not collide.
        function.__qualname__ = "_".join([make.__name__, *(str(int(c)) for c in constants)])
        return kernel(function)

    return build
