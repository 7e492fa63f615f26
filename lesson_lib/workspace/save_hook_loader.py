"""Give Jupyter Server the extension in save_hook.py, without importing the package around it.

Importing anything under `lesson_lib` loads NumPy and Numba, which a server has no use for. So this
file is installed outside the package, as the module `pooling_lessons_saving`.
"""

import runpy
from importlib.util import find_spec
from pathlib import Path


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: object) -> None:
    package = find_spec("lesson_lib")
    assert package is not None and package.origin is not None  # it was installed with this file
    hook = runpy.run_path(str(Path(package.origin).parent / "workspace" / "save_hook.py"))
    hook["_load_jupyter_server_extension"](server)
