"""The course as pages. Those of a plain `export` need no kernel, no script and no network."""

import html
import re
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import jinja2
import nbformat

from lesson_lib.files import bundled
from lesson_lib.files.safe_write import CommandError, write_whole, writing_in
from lesson_lib.site.article import Article, Openings
from lesson_lib.site.outputs import embedded
from lesson_lib.site.prose import markdown_html

INDEX = "index"
MARK = b'content="pooling-lessons"'  # the template's "generator" tag, by which we know our pages
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
)
TEMPLATES.filters["embedded"] = embedded


def export(folder: Path, repository: str = "") -> None:
    """Write a page for each lesson, from its stored outputs, and the guides."""
    articles = read_articles()
    written = pages(articles, repository=repository)
    with writing_in(folder):
        for name in written:
            refuse_to_replace(folder / name)
        for name, page in written.items():
            write_whole(folder / name, page.encode())
    print(f"Wrote {len(articles)} lessons. Open {folder.resolve() / INDEX}.html in a browser.")


def read_articles() -> list[Article]:
    return [_article(path) for path in bundled.lessons()]


def _article(path: Path) -> Article:
    return Article(path.stem, nbformat.read(path, as_version=4))


def page_names(articles: list[Article]) -> list[str]:
    return [f"{name}.html" for name in (INDEX, *(each.name for each in articles), *_guides())]


def pages(
    articles: list[Article], openings: Mapping[str, Openings] | None = None, **site: object
) -> dict[str, str]:
    """Each page by its file's name. `openings`, by lesson, are for a live site."""
    render = TEMPLATES.get_template("article.html").render
    written = {}
    neighbours = [None, *articles, None]
    for place, article in enumerate(articles):
        drawn = None if openings is None else openings.get(article.name, {})
        written[article.name] = render(
            site,
            title=article.title,
            body=article.body(drawn),
            lessons=articles,
            lesson=article,
            before=neighbours[place],
            after=neighbours[place + 2],
        )
    written[INDEX] = written[articles[0].name]
    assignment = _article(bundled.ASSIGNMENT)
    for name, source in _guides().items():
        heading, _, body = markdown_html(source).partition("</h1>")
        title = html.unescape(re.sub("<.*?>", "", heading))
        handout = assignment if name == assignment.name else None
        written[name] = render(site, title=title, body=body, lessons=articles, handout=handout)
    return {f"{name}.html": page for name, page in written.items()}


def _guides() -> dict[str, str]:
    """The manual goes with the lessons, so that its links work in a room with no internet."""
    root = bundled.ASSETS.parent
    package = distribution("pooling-lessons")
    paths = [*sorted(root.glob("docs/**/*.md")), *root.glob("README.md")]  # no README in a wheel
    guides = {"README": package.metadata["Description"]}
    guides |= {path.stem: path.read_text(encoding="utf-8") for path in paths}
    assets = (bundled.ASSETS / "README.md").read_text(encoding="utf-8")
    guides["licence"] = f"# Licence\n\n{package.read_text('licenses/LICENSE')}\n\n#{assets}"
    pictures = re.compile(r"^!\[.*\n", re.MULTILINE)  # their files are not in a wheel
    return {
        name: pictures.sub("", text).replace("assets/README.md", "licence.md")
        for name, text in guides.items()
    }


def refuse_to_replace(page: Path) -> None:
    if page.exists() and not (page.is_file() and MARK in page.read_bytes()):
        raise not_ours(page)


def not_ours(path: Path) -> CommandError:
    return CommandError(f"{path} is not from an earlier export. Move it, or use another folder.")
