"""The live site's pages, with their scripts, and each figure's first picture and recording."""

import base64
import gzip
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from lesson_lib.site.article import Article
from lesson_lib.site.bundles import imported_by, write_scripts
from lesson_lib.site.explorer_figure import TABS
from lesson_lib.site.export import TEMPLATES, pages
from lesson_lib.site.figures import Message
from lesson_lib.site.openings import CellTask
from lesson_lib.site.recordings import store_opening
from lesson_lib.site.runtime import LOCK, NAME, digest, lock_address
from lesson_lib.site.sights import SIGHTS
from lesson_lib.site.tools import run_in_pyodide

FILES = "page-files"
EXPLORER = "explorer"
PACKAGES = "numpy", NAME
EXPLORER_SCRIPT = ["from lesson_lib.site.explorer_figure import ExplorerFigure as F; display(F())"]
FILE_IN_PAGE = re.compile(r"data:(?:image/(png)|application/x-(ipynb)\+json);base64,([\w+/=]+)")
# How much of each figure to record. The tour has to work without Python.
TOUR_EFFORT = 8_000_000
EXPLORER_EFFORT = 6_000_000
LESSON_EFFORT = 1_500_000
MOST_RECORDERS = 4  # programs that record at once; each takes about 400 MB


def write_pages(site: Path, articles: list[Article], runtime: Path, repository: str) -> None:
    """`runtime` is the folder of Pyodide and its packages, inside `site`."""
    scripts = write_scripts(site / FILES)
    about = {
        "scripts": f"{FILES}/{scripts.name}",
        "python": _python(runtime, site),
        "repository": repository,
    }
    openings = _draw_openings(tasks(articles), runtime, site / FILES)

    modules = sorted(imported_by(scripts / "article.js") | imported_by(scripts / "work.js"))
    for name, page in pages(articles, openings, modules=modules, **about).items():
        (site / name).write_text(_with_files_apart(page, site), encoding="utf-8")

    explorer = TEMPLATES.get_template("explorer.html").render(
        about,
        root="../",
        modules=sorted(imported_by(scripts / "explorer.js")),
        opening=openings[EXPLORER]["0"][0],
        tabs=TABS,
        sights=SIGHTS,
    )
    (site / EXPLORER).mkdir()
    (site / EXPLORER / "index.html").write_text(explorer, encoding="utf-8")


def tasks(articles: list[Article]) -> list[CellTask]:
    """The explorer's task is the longest, so it starts first."""
    requests = [{"kind": "tab", "value": tab} for tab in TABS]
    requests += [{"kind": "opened", "value": sight.address} for sight in SIGHTS]
    requests.append({"kind": "opened", "value": ""})
    found = [CellTask(EXPLORER, "0", EXPLORER_SCRIPT, EXPLORER_EFFORT, requests=requests)]
    for article in articles:
        effort = TOUR_EFFORT if article is articles[0] else LESSON_EFFORT
        for cell, script in article.scripts().items():
            states = article.notebook.cells[int(cell)].metadata.get("states", [])
            found.append(CellTask(article.name, cell, script, effort, states))
    return found


def _draw_openings(
    tasks: list[CellTask], runtime: Path, files: Path
) -> dict[str, dict[str, list[Message]]]:
    """The openings by page and by cell. Their images and recordings go into `files`."""
    code = "from lesson_lib.site.openings import do_tasks; do_tasks()"
    count = min(os.cpu_count() or 1, MOST_RECORDERS)
    with TemporaryDirectory() as name, ThreadPoolExecutor(count) as pool:
        scratch = Path(name)

        def record(_: int) -> None:
            run_in_pyodide("draw the figures", runtime, code, *PACKAGES, folder=scratch)

        def store(number: int) -> list[Message]:
            drawn = json.loads((scratch / f"{number}.json").read_bytes())
            return [store_opening(opening, files) for opening in drawn]

        (scratch / "tasks.json").write_text(json.dumps(tasks), encoding="utf-8")
        list(pool.map(record, range(count)))
        openings: dict[str, dict[str, list[Message]]] = {}
        for task, stored in zip(tasks, pool.map(store, range(len(tasks))), strict=True):
            openings.setdefault(task.page, {})[task.cell] = stored
        return openings


def _python(runtime: Path, site: Path) -> Message:
    """What web/python.js needs to start it, and to show the progress of that."""
    program = runtime / "pyodide.asm.wasm.bin"  # a third of the size; web/worker.js unpacks it
    program.write_bytes(gzip.compress(program.with_suffix("").read_bytes(), 6, mtime=0))
    packages = json.loads((runtime / LOCK).read_bytes())["packages"]
    wheels = [packages[name]["file_name"] for name in PACKAGES]
    fetched = [program.name, "pyodide.mjs", "pyodide.asm.mjs", "python_stdlib.zip", LOCK, *wheels]
    return {
        "runtime": f"{runtime.relative_to(site).as_posix()}/",
        "lock": lock_address(runtime),
        "packages": PACKAGES,
        "bytes": sum((runtime / name).stat().st_size for name in fetched),
    }


def _with_files_apart(page: str, site: Path) -> str:
    """Give each picture and notebook its own file, so that the text does not wait for it."""

    def store(found: re.Match[str]) -> str:
        suffix = found[1] or found[2]
        content = base64.b64decode(found[3])
        name = f"{FILES}/{digest(content)}.{suffix}"
        (site / name).write_bytes(content)
        return name

    return FILE_IN_PAGE.sub(store, page)
