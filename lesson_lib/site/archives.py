"""Make archives of Python quick to load: leave out what never runs, and compile the rest.

Compiling is most of a browser's wait. Bytecode belongs to one version of Python, so this file
runs under Pyodide, by itself: import nothing from lesson_lib here.
"""

import marshal
import re
import sysconfig
from collections.abc import Iterator
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

UNUSED = re.compile(
    r"""
      /$ | /tests/ | ^[^/]+\.data/
    | ^numpy/(f2py/ | .*(\.(pyi|pxd|a|h|c) | _tests\.[\w-]+\.so | /_simd\.[\w-]+\.so)$)
    | ^anywidget/(lab|nb)extension/
    | ^jedi/third_party/(django-stubs|typeshed/stubs)/
    """,
    re.VERBOSE,
)
# Large and hardly ever imported. Source is the smaller download.
LEFT_AS_SOURCE = re.compile(r"pygments/lexers/(?!__init__|_mapping|python)|pydoc_data/|jedi/")
UNCHECKED = b"\x01" + bytes(11)  # the header of bytecode that is never compared with its source


def trim_archives() -> None:
    """Rewrite each wheel and zip file in the current folder."""
    for path in [*Path().glob("*.whl"), *Path().glob("*.zip")]:
        with ZipFile(path) as archive:
            files = {
                name: archive.read(name) for name in archive.namelist() if not UNUSED.search(name)
            }
        home = sysconfig.get_path("purelib" if path.suffix == ".whl" else "stdlib")
        write_archive(path, dict(new for file in files.items() for new in _compiled(*file, home)))


def write_archive(path: Path, files: dict[str, bytes]) -> None:
    """With no dates in it, so that the same files give the same bytes."""
    with ZipFile(path, "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), files[name], ZIP_DEFLATED)


def _compiled(name: str, content: bytes, home: str) -> Iterator[tuple[str, bytes]]:
    if not name.endswith(".py") or LEFT_AS_SOURCE.match(name):
        yield name, content
        return
    code = compile(content, f"{home}/{name}", "exec")  # `check` tells libraries by their folder
    bytecode = MAGIC_NUMBER + UNCHECKED + marshal.dumps(code)
    if name.startswith("lesson_lib/"):  # the lessons show its source
        yield name, content
        yield cache_from_source(name), bytecode
    else:
        yield f"{name}c", bytecode
