"""How a notebook becomes an article. tests/site visits the result."""

import json
import re
from itertools import pairwise

import nbformat
import pytest
from nbformat import v4

from lesson_lib.files.bundled import NOTEBOOKS
from lesson_lib.site import cells, figures
from lesson_lib.site.article import STORED, Article
from lesson_lib.site.outputs import describe, embedded
from lesson_lib.site.prose import markdown_html
from lesson_lib.views import show_curves, show_grids, show_images
from lesson_lib.workspace.lesson_copies import fresh_copy


def prose(text, *tags):
    return v4.new_markdown_cell(text, metadata={"tags": list(tags)})


def code(source, *outputs):
    return v4.new_code_cell(source, outputs=list(outputs))


def picture(text="x\n  1", **notes):
    data = {"image/png": "AAAA", "text/plain": text}
    return v4.new_output("display_data", data, metadata={"pooling_lessons": notes})


def body(*notebook, openings=None):
    return Article("01_a", v4.new_notebook(cells=list(notebook))).body(openings)


def held(page):
    return [re.findall("[A-Z]{3,}", part) for part in re.findall('"held">(.*?)</div>', page, re.S)]


@pytest.mark.parametrize(
    ("source", "tags", "shown"),
    [
        ("import numpy\n\ny = f(x)\nassert y\nshow_grids({\n'y': y})", [], ["y = f(x)"]),
        ("x = [[1]]\nview = explore(x)\nview", [], []),
        ("x = [[1]]\nexplore(x)", ["show-code"], ["x = [[1]]", "explore(x)"]),
        ("y = f(x)", ["hide-code"], []),
        ("def f(x):\n    assert x\nexplore(f)", [], ["def f(x):", "    assert x"]),
        ("if a:\n    display(b)", [], []),
        ("if a:\n    b = 1\n    display(b)", [], ["if a:", "    b = 1"]),
        ("%time f(x)", [], ["%time f(x)"]),
    ],
)
def test_code_that_teaches_is_shown_and_code_that_draws_is_not(source, tags, shown):
    hidden = cells.hidden_lines(source, tags)
    assert [line for n, line in enumerate(source.split("\n")) if n not in hidden] == shown


def test_a_figure_runs_what_it_depends_on_and_nothing_else():
    earlier = [
        "import numpy as np\nfrom IPython.display import display\nimport numba",
        "from lesson_lib.views import show_grids\nx = np.zeros(3)\nslow = np.sort(1 / 0)",
        "def scaled():\n    return x * factor\nfactor = 1",
        "x.fill(1)\nx[0] = 2\nfactor = 10\nshow_grids({'x': 1 / 0})",
    ]
    [still] = figures.run_script(cells.script(earlier, "show_grids({'y': scaled()})"))
    assert still.text.split() == ["y", "20", "10", "10"]


def test_a_guess_hides_the_rest_of_its_section_and_of_any_that_holds_an_answer():
    first, second, third, fourth = (code("predict('a')") for _ in range(4))
    page = body(
        prose("BEFORE"),
        *(first, prose("ONE\n\n## OPEN"), prose("STILL")),
        *(second, prose("TWO"), prose("## NEXT"), prose("TOLD", "answer"), prose("TOO\n## END")),
        *(
            third,
            fourth,
            prose("<details>\n<summary>After your guess</summary>\n\nLAST\n</details>"),
        ),
    )
    assert held(page) == [["ONE"], ["TWO", "NEXT", "NEXT", "TOLD", "TOO"], ["LAST"]]
    assert "After your guess" not in page


def test_an_exercise_shows_its_task_and_not_its_verdict():
    source = "def flat_head(x): ...\ncheck('flat_head', flat_head)"
    exercise = code(source, v4.new_output("stream", text="not attempted"))
    page = body(prose("Write f."), exercise, prose("Run all", "notebook-only"), openings={})
    assert "Write f." in page and "def flat_head" in page
    assert "not attempted" not in page and "Run all" not in page
    assert 'href="install.html"' in body(exercise)


@pytest.mark.parametrize(
    ("drawn", "is_live"),
    [
        ([{"kind": "still", "text": "x\n  1"}], True),
        ([{"kind": "still", "text": "x\n  2"}], False),
        ([], False),
    ],
)
def test_a_picture_that_the_browser_cannot_repeat_keeps_its_stored_output(drawn, is_live):
    page = body(code("show_grids(x)", picture()), openings={"0": drawn})
    assert "AAAA" in page
    assert ("data-figure" in page, "install.html" in page) == (is_live, not is_live)


def test_a_stored_chart_can_still_be_laid_out_for_a_phone():
    data, notes = show_curves([0, 1], {"max": [1, 2]}, "epoch", "score")._repr_mimebundle_()
    page = body(
        code("train()", picture(data["text/plain"], **notes["pooling_lessons"])), openings={}
    )
    opening = json.loads(re.search(r'json">(.*?)</script>', page)[1])
    assert [part["name"] for part in json.loads(opening["scene"])["parts"]] == ["chart", "legend"]


def test_alternative_text_names_pictures_and_reads_small_grids():
    assert describe(repr(show_images({"a cat": [[70]]}))) == "Image: a cat."
    grids = show_grids({"x": [[1, 2], [3, 4]], "y": [[0] * 9] * 9})
    assert describe(repr(grids)) == "x: 1 2; 3 4. y, in 9 rows."
    cell = code("explore_photo()", picture("before\n  mean level 70"))
    cell.metadata["alt"] = "A cat"
    assert 'alt="A cat"' in body(cell)


def test_text_stays_text():
    assert embedded("</script><b>").count("<") == 2
    assert "&lt;b&gt;" in body(code("print(1)", v4.new_output("stream", text="<b>")))
    assert (
        markdown_html('"a" `"b"` y[0, 1]') == "<p>“a” <code>&quot;b&quot;</code> y[0,\xa01]</p>\n"
    )


def test_training_results_are_the_notebooks_own_outputs_and_are_called_stored():
    lesson = NOTEBOOKS / "15_training.ipynb"
    article = Article(lesson.stem, nbformat.read(lesson, 4))
    lite = nbformat.reads(article.with_stored_results(fresh_copy(lesson)).decode(), 4)
    nbformat.validate(lite)
    trained = [cell for cell in article.notebook.cells if "if can_train()" in cell.source]
    assert article.body({}).count(STORED) == len(trained) > 0
    assert len(lite.cells) == len(article.notebook.cells) + len(trained)
    below = {cell.id: after.source for cell, after in pairwise(lite.cells)}
    for cell in trained:
        data = cell.outputs[-1].data
        assert STORED in below[cell.id]
        assert (data.get("image/png") or data["text/html"]).strip() in below[cell.id]
        assert below[cell.id].startswith("<details>") == ("answer" in cell.metadata.tags)
