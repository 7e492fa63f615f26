"""Exercises in the page: they are checked, kept, downloaded, and loaded again."""

import json
from zipfile import ZipFile

import nbformat
import pytest
from playwright.sync_api import expect

from lesson_lib.cli import main
from tests.exercises.learner import check_source, shown_solution
from tests.site.hosting import Lite, watched_page

LESSON = "01_max_pooling.html"
FIRST, SECOND = "max_pool_2x2", "two_inputs_one_output"
RIGHT = shown_solution(FIRST)
WRONG = f"def {FIRST}(x):\n    return x[::2, ::2]"
SOON = {"timeout": 120_000}


def exercise(page, name):
    card = page.locator(f".exercise[data-exercise={name}]")
    card.scroll_into_view_if_needed()
    expect(card.locator(".cm-content")).to_be_visible(**SOON)
    return card


def write(card, code):
    card.locator(".cm-content").click()
    card.page.keyboard.press("Control+a")
    card.page.keyboard.insert_text(code)


def code_in(card):
    return "\n".join(card.locator(".cm-line").all_text_contents())


def press(card, name):
    card.get_by_role("button", name=name, exact=True).click()


def download(page, folder):
    with page.expect_download() as arriving:
        page.get_by_role("button", name="Download your work").click()
    arriving.value.save_as(file := folder / arriving.value.suggested_filename)
    return file


def load(page, file, says):
    with page.expect_file_chooser() as choosing:
        page.get_by_role("button", name="Load a download").click()
    choosing.value.set_files(file)
    expect(page.locator("#work [role=status]")).to_contain_text(says, **SOON)


def test_both_exercises_pass_survive_a_reload_and_count_in_progress(
    browser, site_url, tmp_path, capsys
):
    with watched_page(browser, site_url, (390, 844), has_touch=True, is_mobile=True) as page:
        page.goto(site_url + LESSON)
        first = exercise(page, FIRST)
        write(first, WRONG)
        page.keyboard.press("Shift+Enter")
        expect(first).to_contain_text(f"{FIRST}: not right yet", **SOON)
        expect(first).to_contain_text(check_source(FIRST, WRONG).mistake)  # as in a notebook
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        for name in FIRST, SECOND:
            write(card := exercise(page, name), shown_solution(name))
            press(card, "Check")
            expect(card).to_contain_text(f"✓ {name}: correct", **SOON)
        page.reload()
        for name in FIRST, SECOND:
            expect(card := exercise(page, name)).to_contain_text(f"✓ {name}: correct")
            assert code_in(card) == shown_solution(name)
        file = download(page, tmp_path)

    assert main(["progress", str(file)]) == 0
    assert "2 of " in capsys.readouterr().out
    notebook = nbformat.reads(ZipFile(file).read("01_max_pooling.ipynb").decode(), as_version=4)
    nbformat.validate(notebook)
    assert f'{RIGHT}\n\n\ncheck("{FIRST}", {FIRST})' in [cell.source for cell in notebook.cells]


def test_an_endless_answer_is_stopped_and_its_code_stays(page, site_url):
    page.goto(site_url + LESSON)
    card = exercise(page, FIRST)
    endless = f"import itertools\ndef {FIRST}(x):\n    return sum(itertools.count())"
    write(card, endless)
    press(card, "Check")
    expect(card).to_contain_text("Checking your code", **SOON)
    page.wait_for_timeout(1000)
    press(card, "Stop")
    expect(card).to_contain_text("Stopped.")
    assert code_in(card) == endless

    write(card, f'print("<b>hello</b>")\n{RIGHT}')
    press(card, "Check")
    expect(card).to_contain_text(f"✓ {FIRST}: correct", **SOON)
    expect(card.locator("pre.output")).to_have_text("<b>hello</b>")


def test_hints_the_solution_and_the_keyboard_need_no_python(page, site_url):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(site_url + "index.html", wait_until="networkidle")
    assert not [url for url in asked if "codemirror" in url]  # the tour has no exercise
    page.goto(site_url + LESSON)
    card = exercise(page, FIRST)
    starter = code_in(card)
    card.get_by_role("button", name="Check").focus()
    for key in "Shift+Tab", "Tab", "Tab", "Enter":  # through the editor, which traps nobody
        page.keyboard.press(key)
    expect(card).to_contain_text("Hint 1 of")
    expect(card).not_to_contain_text("Hint 2 of")
    assert code_in(card) == starter
    for key in "Enter", "Tab", "Enter":
        page.keyboard.press(key)
    expect(card).to_contain_text("Hint 2 of")
    expect(card.locator(".solution pre")).to_be_visible()
    expect(card.locator(".solution pre")).to_have_text(RIGHT)

    card.locator(".cm-line").last.click()
    for key in "Tab", "Escape", "Tab":
        page.keyboard.press(key)
    assert code_in(card) == starter.replace("    ...", "        ...")
    expect(card.get_by_role("button", name="Check")).to_be_focused()
    assert not [url for url in asked if "pyodide" in url]


def test_loading_a_download_restores_all_work_and_loses_none(browser, page, site_url, tmp_path):
    lite = Lite(page, site_url)
    lite.open("02_windows.ipynb")
    cell = lite.find("def output_length")
    lite.type_in(cell, "# in the notebook")
    lite.wait_until_saved()
    page.goto(site_url + LESSON)
    page.locator(".pg-grid input").first.press_sequentially("6\n")
    write(exercise(page, FIRST), "# older")
    write(exercise(page, SECOND), "# only in the download")
    file = download(page, tmp_path)
    assert "jupyterlite/02_windows.ipynb" in ZipFile(file).namelist()

    with watched_page(browser, site_url) as other:
        other.goto(site_url + LESSON)
        write(first := exercise(other, FIRST), "# newer")
        load(other, file, says="Loaded 2 answers, 1 guess, and 1 notebook")
        assert code_in(first) == "# newer"
        press(first, "Your other version")
        assert code_in(first) == "# older"
        press(first, "Your other version")
        assert code_in(first) == "# newer"
        assert code_in(exercise(other, SECOND)) == "# only in the download"
        expect(other.locator(".pg-reply").first).to_contain_text("1 of 4")

        lite = Lite(other, site_url)
        lite.open("02_windows.ipynb")
        assert lite.cells()[cell]["source"] == "# in the notebook"
        lite.type_in(cell, "# newer, in the notebook")
        lite.wait_until_saved()
        other.goto(site_url + LESSON)
        load(other, file, says="added as 02_windows-loaded-1.ipynb")
        kept = ZipFile(download(other, tmp_path / "again"))
        assert b"# newer, in the notebook" in kept.read("jupyterlite/02_windows.ipynb")
        assert b"# in the notebook" in kept.read("jupyterlite/02_windows-loaded-1.ipynb")


@pytest.mark.parametrize("content", ["", "PK not a zip", '{"cells": []}'])
def test_another_file_is_refused(page, site_url, tmp_path, content):
    (file := tmp_path / "notes.json").write_text(content)
    page.goto(site_url + LESSON)
    load(page, file, says="not a download of this site")


def test_a_loaded_verdict_brings_no_script_into_the_page(page, site_url, tmp_path):
    result = {"html": '<b onclick="document.title = 1">kept</b>', "edit": "", "code": "1"}
    answer = {"name": FIRST, "code": "1", "changedAt": 1, "others": [], "result": result}
    work = {"version": 1, "answers": [answer], "guesses": {}, "files": []}
    (file := tmp_path / "pooling-work.json").write_text(json.dumps(work))
    page.goto(site_url + LESSON)
    load(page, file, says="Loaded 1 answer")
    assert exercise(page, FIRST).locator(".result").inner_html() == "<b>kept</b>"


def test_practice_needs_python_only_past_the_problems_in_the_page(page, site_url):
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.goto(f"{site_url}19_review.html")
    practice = page.locator("figure.form .pg-form").last
    practice.locator("input").first.focus()
    for number in range(1, 19):
        expect(practice).to_contain_text(f"Problem {number}")
        assert not [url for url in asked if "pyodide" in url]
        for key in "9", "9", "Enter", "Tab", "Enter":
            page.keyboard.press(key)
    expect(practice).to_contain_text("Problem 19 (0 of 18 right so far)", **SOON)
