"""The whole site: articles, notebooks and explorer. It is built aside, then moved in."""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from lesson_lib.files.bundled import ASSIGNMENT, lessons
from lesson_lib.files.safe_write import writing_in
from lesson_lib.site.article import Article
from lesson_lib.site.export import not_ours, page_names, read_articles, refuse_to_replace
from lesson_lib.site.lite import write_lite
from lesson_lib.site.network import write_network
from lesson_lib.site.scripted import EXPLORER, FILES, write_pages
from lesson_lib.site.tools import require_tools
from lesson_lib.workspace.invocation import command_line
from lesson_lib.workspace.lesson_copies import fresh_copy

LITE = "lite"
FOLDERS = LITE, EXPLORER, FILES
INVENTORY = "exported-files.txt"  # in each of those folders, by which we know what is ours
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # left by looking at a folder


def export_live(folder: Path, repository: str = "", weights: Path | None = None) -> None:
    require_tools()
    articles = read_articles()
    pages = page_names(articles)
    with writing_in(folder):
        _refuse_strangers(folder, pages)
        with TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
            draft = Path(scratch, "new")
            _build(draft, articles, repository, weights)
            _refuse_strangers(folder, pages)  # again, as building takes a while
            _move_in(draft, folder, spare=Path(scratch))
    print(f"Wrote the site in {folder.resolve()}. It needs a web server. To try it, run:")
    print(" ", command_line("serve", folder))


def _build(draft: Path, articles: list[Article], repository: str, weights: Path | None) -> None:
    draft.mkdir()
    notebooks = {
        lesson.name: article.with_stored_results(fresh_copy(lesson))
        for lesson, article in zip(lessons(), articles, strict=True)
    }
    notebooks[ASSIGNMENT.name] = fresh_copy(ASSIGNMENT)
    runtime = write_lite(draft / LITE, notebooks)
    write_network(runtime, weights)
    write_pages(draft, articles, runtime, repository)
    for name in FOLDERS:
        inventory = "\n".join(sorted(_files_in(draft / name)))
        (draft / name / INVENTORY).write_text(inventory, encoding="utf-8")


def _files_in(folder: Path) -> set[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(folder).as_posix() for path in files if path.name not in LITTER}


def _refuse_strangers(folder: Path, pages: list[str]) -> None:
    for name in pages:
        refuse_to_replace(folder / name)
    for name in FOLDERS:
        place = folder / name
        if not os.path.lexists(place):
            continue
        if place.is_symlink() or not place.is_dir():
            raise not_ours(place)
        inventory = place / INVENTORY
        ours = inventory.read_text(encoding="utf-8").splitlines() if inventory.exists() else []
        if strangers := _files_in(place) - {INVENTORY, *ours}:
            raise not_ours(place / min(strangers))


def _move_in(draft: Path, folder: Path, spare: Path) -> None:
    """Put each thing of `draft` in `folder` or, on any failure, put all back as it was."""
    with ExitStack() as undo:
        for new in sorted(draft.iterdir()):
            place = folder / new.name
            old = spare / new.name
            if os.path.lexists(place):
                place.rename(old)
                undo.callback(old.rename, place)
            new.rename(place)
            undo.callback(place.rename, new)
        undo.pop_all()
