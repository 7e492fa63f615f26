"""Other people's scripts that the pages use: pinned in npm/, bundled once, and kept in a cache."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from lesson_lib.site.runtime import digest
from lesson_lib.site.tools import run

SOURCE = Path(__file__).with_name("npm")
BUNDLES = "bundles"
LICENCES = "library-licences.txt"


def library_files() -> list[Path]:
    """One bundle for each script in npm/, and the licences of all that they hold."""
    return sorted((installed() / BUNDLES).iterdir())


def installed() -> Path:
    """A folder with npm's packages, esbuild among them, and the bundles."""
    from platformdirs import user_cache_path

    sources = sorted([*SOURCE.glob("*.js"), *SOURCE.glob("*.json")])
    recipe = digest(*(path.read_bytes() for path in [*sources, Path(__file__)]))
    kept = user_cache_path("pooling-lessons", ensure_exists=True) / f"libraries-{recipe}"
    if not kept.is_dir():
        with TemporaryDirectory(dir=kept.parent) as scratch:
            draft = Path(scratch, "draft")
            _install(sources, draft)
            if not kept.is_dir():  # another build may have finished meanwhile
                draft.rename(kept)  # so that the cache is whole or absent
    return kept


def esbuild(*arguments: object, packages: Path) -> None:
    """Bundle scripts as minified modules. `packages` is the folder that `installed` gives."""
    options = ("--bundle", "--minify", "--format=esm")
    run("bundle the scripts", "npx", "--no", "--", "esbuild", *options, *arguments, folder=packages)


def _install(sources: list[Path], folder: Path) -> None:
    folder.mkdir()
    for path in sources:
        shutil.copy(path, folder)
    options = ("--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
    run("download the editor", "npm", "ci", *options, folder=folder)
    scripts = [path.name for path in sources if path.suffix == ".js"]
    esbuild(*scripts, f"--outdir={BUNDLES}", f"--banner:js=/*!{LICENCES}*/", packages=folder)
    (folder / BUNDLES / LICENCES).write_bytes(_licences(folder / "node_modules"))


def _licences(packages: Path) -> bytes:
    texts = []
    for path in sorted([*packages.glob("*/LICENSE*"), *packages.glob("@*/*/LICENSE*")]):
        heading = f"==== {path.parent.relative_to(packages).as_posix()} ====\n\n"
        texts.append(heading.encode() + path.read_bytes())
    return b"\n\n".join(texts)
