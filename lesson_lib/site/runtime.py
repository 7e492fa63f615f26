"""The site's Python: Pyodide, its wheels, this package, and the lock file that names them."""

import hashlib
import json
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from lesson_lib.files import bundled
from lesson_lib.site.archives import write_archive
from lesson_lib.site.downloads import downloads, trim

PACKAGE = Path(__file__).parents[1]
NAME = "pooling-lessons"
LOCK = "pyodide-lock.json"
SOURCE_SUFFIXES = (".py", ".js", ".css", ".toml")  # so no bytecode or machine code goes along


def write_runtime(folder: Path) -> list[str]:
    """Fill `folder`, and return the names by which Pyodide can load its packages."""
    shutil.copytree(downloads() / "runtime", folder)
    with TemporaryDirectory() as scratch:
        wheel = Path(scratch, f"pooling_lessons-{version(NAME)}-py3-none-any.whl")
        write_archive(wheel, own_files())
        trim(wheel.parent, folder)
        # Named by its content, so that no browser runs new lessons on the library in its cache.
        build = f"-0{digest(wheel.read_bytes())}-py3-"
        shutil.copyfile(wheel, folder / wheel.name.replace("-py3-", build))
    lock_file = folder / LOCK
    entries = [_entry(wheel) for wheel in sorted(folder.glob("*.whl"))]
    packages = {str(entry["name"]): entry for entry in entries}
    lock = json.loads(lock_file.read_bytes()) | {"packages": packages}
    lock_file.write_text(json.dumps(lock, indent=1), encoding="utf-8")
    return list(packages)


def own_files() -> dict[str, bytes]:
    """The running package as the files of a wheel, with its assets and without its notebooks."""
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in PACKAGE.rglob("*")
        if path.suffix in SOURCE_SUFFIXES and not path.parent.name.startswith(".")
    }
    for path in filter(Path.is_file, bundled.ASSETS.iterdir()):
        files[f"lesson_lib/_bundled/assets/{path.name}"] = path.read_bytes()
    about = f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {version(NAME)}\n"
    return files | {f"pooling_lessons-{version(NAME)}.dist-info/METADATA": about.encode()}


def _entry(wheel: Path) -> dict[str, object]:
    """The notebooks load every package, so only ours has to say what it depends on."""
    name, release, *_ = wheel.name.split("-")
    name = name.lower().replace("_", "-")
    with ZipFile(wheel) as archive:
        tops = {file.split("/")[0].removesuffix(".pyc") for file in archive.namelist()}
    return {
        "name": name,
        "version": release,
        "file_name": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "imports": sorted(filter(str.isidentifier, tops)),
        "depends": ["numpy"] if name == NAME else [],
        "install_dir": "site",
        "package_type": "package",
    }


def lock_address(runtime: Path) -> str:
    return f"{LOCK}?{digest((runtime / LOCK).read_bytes())}"


def digest(*contents: bytes) -> str:
    """For an address that changes with its content, so that no browser uses an old copy."""
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:10]
