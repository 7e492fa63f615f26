import base64
import html
import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
import ziamath

from lesson_lib.cli import main
from lesson_lib.files.bundled import lessons
from lesson_lib.site.export import pages, read_articles


def read(path):
    return Path(path).read_text(encoding="utf-8")


def formulas(page):
    return [html.unescape(alt) for alt in re.findall(r'class="formula" alt="([^"]*)"', page)]


def links(page):
    return re.findall(r'<a [^>]*href="([^"#]+)', page)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "le cours"
    assert main(["export", str(folder)]) == 0
    return folder


def test_the_index_is_the_first_lesson_and_lists_the_course_in_order(site):
    page = read(site / "index.html")
    assert page == read(site / "00_start.html")
    menu = page[page.index("<nav") : page.index("</nav>")]
    assert links(menu) == [f"{lesson.stem}.html" for lesson in lessons()]


def test_every_link_leads_to_a_page_and_a_heading_that_exist(site):
    pages = {path.name: read(path) for path in site.iterdir()}
    assert {"teaching.html", "install.html", "licence.html"} < set(links(pages["index.html"]))
    assert "Permission is hereby granted" in pages["licence.html"]
    broken = [
        (name, target, heading)
        for name, page in pages.items()
        for target, heading in re.findall(r'<a [^>]*href="([^":#]*)#?([^":]*)"', page)
        if (target or name) not in pages
        or (heading and f'id="{unquote(heading)}"' not in pages[target or name])
    ]
    assert broken == []


def test_the_repository_is_linked_only_if_its_address_is_given(publish, command):
    command("export", "site")
    assert ">Repository<" not in read("site/index.html")
    command("export", "site", "--repository", "https://example.org/a/b")
    assert "https://example.org/a/b" in links(read("site/index.html"))


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.stem)
def test_a_page_is_whole_without_a_network(site, lesson):
    page = read(site / f"{lesson.stem}.html")
    for cell in nbformat.read(lesson, as_version=4).cells:
        for output in cell.get("outputs", []):
            assert output.get("data", {}).get("image/png", "").strip() in page
    assert not re.search(r'<script|<link|src="(?!data:)', page)
    assert "mean level" not in page
    for formula in formulas(page):  # a command that ziamath does not know is drawn as its name
        assert "\\" not in ziamath.Latex(formula).mathmlstr(), formula


def test_formulas_are_drawn_and_lessons_are_linked(publish, command):
    prose = r"$a<b$, `$code$`, [back](00_start.ipynb#top) $$\frac{n}{s}$$"
    publish("05_argmax_routing", "# Max & <min>", prose)
    command("export", "site")
    page = read("site/05_argmax_routing.html")
    assert formulas(page) == ["a<b", r"\frac{n}{s}"]
    assert "<title>Max &amp; &lt;min&gt;</title>" in page
    article = page[page.index("<main") : page.index("</main>")]
    assert links(article) == ["install.html", "00_start.html", "00_start.html", "15_training.html"]


def test_export_replaces_its_own_pages_and_nobody_elses(publish, command):
    command("export", "site")
    publish("00_start", "# Welcome")
    command("export", "site")
    assert "Welcome" in read("site/index.html")
    Path("site/index.html").write_text("my home page")
    assert "not from an earlier export" in command("export", "site", fails=True)
    assert read("site/index.html") == "my home page"


def test_a_lesson_links_to_a_copy_for_colab_that_installs_the_course_and_has_no_outputs():
    [tour, *_] = read_articles()
    page = pages([tour], repository="https://example.org/me/course/")["index.html"]
    text = base64.b64decode(re.search(r'ipynb\+json;base64,(.+?)" download="00_start', page)[1])
    install, *cells = nbformat.reads(text.decode(), 4).cells
    assert install.source.endswith("\n%pip install -q git+https://example.org/me/course")
    assert len(cells) == len(tour.notebook.cells) and not any(one.get("outputs") for one in cells)
    assert any(one.get("outputs") for one in tour.notebook.cells)
    assert b".ipynb)" not in text
    assert "Colab</summary>" not in pages([tour])["index.html"]
