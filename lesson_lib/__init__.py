"""One description of a pooling, four ways to compute it, and one trace to draw it from.

Each name is imported at its first use. Numba takes a second to load, and neither JupyterLab's
server nor a command such as `copy` needs it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

_MODULES = {
    "FORMULATIONS": "formulations",
    "LIMITS": "core.limits",
    "PoolSpec": "core.spec",
    "check_gradient": "core.gradcheck",
    "load_image": "files.images",
    "numerical_gradient": "core.gradcheck",
    "pool1d": "formulations.dispatch",
    "pool2d": "formulations.dispatch",
    "trace": "core.traces",
    "unpool": "formulations.unpooling",
}
__all__ = list(_MODULES)

if TYPE_CHECKING:  # the same names, for editors and type checkers
    from lesson_lib.core.gradcheck import check_gradient as check_gradient
    from lesson_lib.core.gradcheck import numerical_gradient as numerical_gradient
    from lesson_lib.core.limits import LIMITS as LIMITS
    from lesson_lib.core.spec import PoolSpec as PoolSpec
    from lesson_lib.core.traces import trace as trace
    from lesson_lib.files.images import load_image as load_image
    from lesson_lib.formulations import FORMULATIONS as FORMULATIONS
    from lesson_lib.formulations.dispatch import pool1d as pool1d
    from lesson_lib.formulations.dispatch import pool2d as pool2d
    from lesson_lib.formulations.unpooling import unpool as unpool
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
