"""The pages' scripts and styles. Scripts are bundled, so that a phone has little to fetch."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from lesson_lib.files.safe_write import CommandError
from lesson_lib.site import libraries
from lesson_lib.site.runtime import PACKAGE, digest

SOURCES = "views/web/*.*", "exercises/guessing/*.js", "exercises/guessing/*.css", "site/web/*.*"
ENTRIES = "article.js", "work.js", "explorer.js", "worker.js"
STATIC_IMPORT = re.compile(r'(?:from|import)"\./(.+?)"')  # as esbuild writes it


def script_sources() -> dict[str, Path]:
    """By their names. They import each other as if they were all in one folder."""
    paths = [path for pattern in SOURCES for path in sorted(PACKAGE.glob(pattern))]
    sources: dict[str, Path] = {}
    for path in [*paths, *libraries.library_files()]:
        if path.name in sources:
            raise CommandError(f"{path} and {sources[path.name]} have one name. Rename one.")
        sources[path.name] = path
    return sources


def write_scripts(parent: Path) -> Path:
    """Return their folder, which is named by a hash, so that a new page never runs old ones."""
    with TemporaryDirectory() as name:
        scratch = Path(name)
        draft = scratch / "bundles"
        draft.mkdir()
        for source in script_sources().values():
            shutil.copy(source, scratch if source.suffix == ".js" else draft)
        entries = [scratch / entry for entry in ENTRIES]
        options = "--splitting", "--target=safari16.4", f"--outdir={draft}"
        libraries.esbuild(*entries, *options, packages=libraries.installed())
        folder = parent / digest(*(path.read_bytes() for path in sorted(draft.iterdir())))
        shutil.copytree(draft, folder)
    return folder


def imported_by(script: Path) -> set[str]:
    """A page names these, so that a browser fetches them together, and not one after another."""
    names = set(STATIC_IMPORT.findall(script.read_text(encoding="utf-8")))
    return names.union(*(imported_by(script.with_name(name)) for name in names))
