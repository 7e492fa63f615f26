"""The notebooks in JupyterLite, set up to ask no other server for anything."""

import json
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from lesson_lib.files.safe_write import CommandError
from lesson_lib.site.downloads import downloads, recipe
from lesson_lib.site.runtime import digest, lock_address, write_runtime
from lesson_lib.site.tools import run

RUNTIME = f"static/pyodide-{recipe()}"
EXTENSION = Path(__file__).with_name("lite_extension")
STORAGE_CHECK = Path(__file__).with_name("templates") / "lite_storage.js"
OVERRIDES = {
    "@jupyterlab/apputils-extension:notification": {"checkForUpdates": False, "fetchNews": "false"},
    "@jupyterlab/notebook-extension:tracker": {
        "autoStartDefaultKernel": True,
        "kernelShutdown": True,
    },
}


def write_lite(folder: Path, notebooks: Mapping[str, bytes]) -> Path:
    """Make `folder`, with `notebooks` as each learner's first files. Return its Pyodide folder."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch)
        packages = write_runtime(source / "runtime")
        (source / "files").mkdir()
        for name, content in notebooks.items():
            (source / "files" / name).write_bytes(content)
        settings = {
            "jupyter_lite_config.json": _build_settings(folder),
            "jupyter-lite.json": _page_settings(packages, lock_address(source / "runtime")),
            "overrides.json": OVERRIDES,
        }
        for name, values in settings.items():
            (source / name).write_text(json.dumps(values), encoding="utf-8")
        run("build JupyterLite", sys.executable, "-m", "jupyterlite_core", "build", folder=source)
        shutil.copytree(source / "runtime", folder / RUNTIME)
    check = STORAGE_CHECK.read_text(encoding="utf-8")
    _replace_in(folder / "lab/index.html", "</title>", f"</title><script>{check}</script>")
    _add_hashes(folder)
    return folder / RUNTIME


def _add_hashes(folder: Path) -> None:
    """Each address in the chain from the page to our files changes with what it leads to."""
    script = EXTENSION / "static/lite_extension.js"
    settings = folder / "jupyter-lite.json"
    loader = folder / "config-utils.js"
    page = folder / "lab/index.html"
    _replace_in(settings, script.name, f"{script.name}?{digest(script.read_bytes())}")
    _replace_in(loader, "fetch(liteUrl)", f"fetch(liteUrl + '?{digest(settings.read_bytes())}')")
    _replace_in(page, f"{loader.name}?", f"{loader.name}?{digest(loader.read_bytes())}&")


def _replace_in(file: Path, old: str, new: str) -> None:
    text = file.read_text(encoding="utf-8")
    if old not in text:
        raise CommandError(f"JupyterLite's {file.name} has no {old!r}. Install the pinned version.")
    file.write_text(text.replace(old, new), encoding="utf-8")


def _build_settings(folder: Path) -> dict[str, object]:
    fetched = downloads() / "extensions"
    extensions = [*fetched.glob("[!@]*"), *fetched.glob("@*/*"), EXTENSION]
    return {
        "LiteBuildConfig": {
            "output_dir": str(folder.resolve()),
            "apps": ["lab"],
            "no_sourcemaps": True,
            "no_unused_shared_packages": True,
            "ignore_sys_prefix": True,  # whatever else is installed here stays out of the site
            "federated_extensions": sorted(map(str, extensions)),
        }
    }


def _page_settings(packages: list[str], lock: str) -> dict[str, object]:
    """The browser's storage keeps its default name, by which web/work_file.js finds it too."""
    kernel = {
        "pyodideUrl": f"./{RUNTIME}/pyodide.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "packages": packages,  # side by side, while Python starts
            "lockFileURL": f"./{RUNTIME}/{lock}",
        },
    }
    return {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": {
            "appName": "Pooling lessons",
            "exposeAppInBrowser": True,  # for the tests
            "enableMemoryStorage": True,
            "workspacesStorageDrivers": ["memoryStorageDriver"],  # forget which tabs were open
            "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
        },
    }
