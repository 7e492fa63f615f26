"""Pyodide and the wheels that it needs: fetched once, checked, trimmed, and kept in a cache."""

import hashlib
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from lesson_lib.files.safe_write import CommandError
from lesson_lib.site import archives
from lesson_lib.site.tools import run, run_in_pyodide

PYODIDE = "pyodide@314.0.8"
PYODIDE_SHA256 = "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")
WHEELS = Path(__file__).with_name("wheels.txt")
STANDARD_LIBRARY = "python_stdlib.zip"
CORE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", STANDARD_LIBRARY)
FRONT_ENDS_ONLY = ("jupyterlab_widgets", "jupyterlite_pyodide_kernel")
KERNEL_WHEELS = "@jupyterlite/pyodide-kernel-extension/static/pypi"


def recipe() -> str:
    """A hash of all that decides what is downloaded."""
    files = __file__, archives.__file__, WHEELS
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()[:12]


def downloads() -> Path:
    """A folder with `runtime`, for Pyodide and its wheels, and `extensions`, for JupyterLab."""
    from platformdirs import user_cache_path

    kept = user_cache_path("pooling-lessons") / f"site-{recipe()}"
    if kept.is_dir():
        return kept
    print(f"Fetching Python for the browser. Later builds will find it in {kept}.", flush=True)
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=kept.parent) as scratch:
            _prepare(Path(scratch, "draft")).rename(kept)  # so that the cache is whole or absent
    except OSError as error:
        if not kept.is_dir():  # else another build got there first
            raise CommandError(f"cannot write in {kept.parent} ({error.strerror}).") from error
    return kept


def trim(folder: Path, runtime: Path) -> None:
    """Trim and compile the archives in `folder`."""
    code = f"{Path(archives.__file__).read_text(encoding='utf-8')}\ntrim_archives()"
    run_in_pyodide("compile Python for the browser", runtime, code, folder=folder)


def _prepare(folder: Path) -> Path:
    runtime = folder / "runtime"
    extensions = folder / "extensions"
    runtime.mkdir(parents=True)
    _fetch_pyodide(runtime)
    pip = ("-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", *PLATFORM)
    run("download the wheels", sys.executable, *pip, "--requirement", WHEELS, folder=runtime)
    for wheel in sorted(runtime.glob("*.whl")):
        _take_extensions(wheel, extensions)
        if wheel.name.startswith(FRONT_ENDS_ONLY):
            wheel.unlink()
    for wheel in (extensions / KERNEL_WHEELS).glob("*.whl"):
        if not wheel.name.startswith("widgetsnbextension"):  # only pip would ask for that
            (runtime / wheel.name).write_bytes(wheel.read_bytes())
    trim(runtime, runtime)
    return folder


def _fetch_pyodide(runtime: Path) -> None:
    run("download Pyodide", "npm", "pack", "--loglevel=error", PYODIDE, folder=runtime)
    [packed] = runtime.glob("*.tgz")
    if hashlib.sha256(packed.read_bytes()).hexdigest() != PYODIDE_SHA256:
        raise CommandError(f"npm gave a {PYODIDE} with the wrong checksum. Check npm's registry.")
    with tarfile.open(packed) as archive:
        for name in CORE:
            if file := archive.extractfile(f"package/{name}"):
                (runtime / name).write_bytes(file.read())
    packed.unlink()


def _take_extensions(wheel: Path, extensions: Path) -> None:
    """A widget's script has to match its Python, so both come from one wheel."""
    with ZipFile(wheel) as archive:
        for member in archive.infolist():
            member.filename = member.filename.partition("/share/jupyter/labextensions/")[2]
            if member.filename and not member.filename.endswith(".map"):
                archive.extract(member, extensions)
