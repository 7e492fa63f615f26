"""Guesses and practice, in real JupyterLab."""

import re

from playwright.sync_api import expect

IMPORT = "from lesson_lib.exercises import practise, predict\n"
SOON = {"timeout": 30_000}


def press(lab, keys):
    for key in keys.split():
        lab.page.keyboard.press(key)


def test_guesses_by_keyboard_survive_a_restart_and_are_saved_folded(lab):
    lab.new_notebook([IMPORT + 'predict("first_pooling")', 'predict("pooled_colour")', "6 * 7"])
    lab.run_all()
    expect(lab.output(2)).to_contain_text("42")  # nothing waited for a guess

    grid = lab.output(0)
    grid.locator("input").first.focus()
    press(lab, "< b > Enter")
    expect(grid).to_contain_text("“<b>” is not a number", **SOON)
    expect(grid.locator(".pg-reply")).to_be_empty()
    press(lab, "Control+a 6 ArrowRight 9 ArrowDown 5 Shift+Tab 7 Enter")
    expect(grid).to_contain_text("3 of 4 are right", **SOON)
    expect(grid.locator("[data-mark=wrong] input")).to_have_value("5")

    choice = lab.output(1)
    choice.get_by_label("Bright red").focus()
    press(lab, "b d d m 1 Space ArrowDown Enter")  # to JupyterLab, each of these is a command
    expect(choice).to_contain_text("Green looks brighter", **SOON)
    assert [cell["cell_type"] for cell in lab.cells()] == ["code"] * 3

    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    lab.wait_until_idle()
    lab.command("notebook:clear-all-cell-outputs")
    lab.run_all()
    expect(lab.output(0)).to_contain_text("3 of 4 are right", **SOON)

    lab.output(0).get_by_role("button", name="Hide the answer").click()
    expect(lab.output(0).locator("input").first).to_have_value("", **SOON)

    assert sorted(lab.save().cells[1].outputs[0].data) == ["text/html", "text/plain"]
    lab.reopen()
    explanation = lab.output(1).get_by_text("no pixel was yellow")
    expect(explanation).to_be_attached(**SOON)
    expect(explanation).to_be_hidden()
    lab.output(1).locator("summary").click()
    expect(explanation).to_be_visible()
    assert lab.page_errors == []


def test_practice_goes_on_and_fits_a_phone(lab):
    lab.new_notebook([IMPORT + 'practise("dx")'])
    lab.run_all()
    lab.command("application:toggle-left-area")
    lab.resize(390, 800)
    form = lab.output(0).locator(".pg-form")
    form.locator("input").first.fill("99")
    form.get_by_role("button").dblclick()  # the second click must not reach Next problem
    expect(form).to_contain_text("Every other cell gets 0.", **SOON)
    assert form.evaluate("form => form.scrollWidth <= form.clientWidth")
    press(lab, "Tab Enter")
    expect(form).to_contain_text("Problem 2 (0 of 1 right so far)", **SOON)
    expect(form.locator("input").first).to_be_focused()
    expect(form.locator("input").first).to_have_value("")


def run_again(lab, keys):
    """Press keys that run the first code cell, and wait for its new form."""
    lab.output(0).locator(".pg-form").evaluate("form => form.dataset.old = ''")
    press(lab, keys)
    expect(lab.output(0).locator(".pg-form:not([data-old])")).to_be_visible(**SOON)


def test_no_key_erases_a_guess(lab):
    lab.new_notebook([IMPORT + 'predict("first_pooling")', "1"])
    lab.run_all()
    form = lab.output(0).locator(".pg-form")
    form.locator("input").first.press_sequentially("six")
    run_again(lab, "Control+Enter")
    expect(form.locator("input").first).to_have_value("six")  # unreadable, and still not lost
    form.locator("input").first.fill("6")
    run_again(lab, "Control+Enter")
    expect(form).to_contain_text("1 of 4 is right")

    form.get_by_role("button", name="Hide the answer").click()
    press(lab, "6 Enter Enter Enter Space")
    expect(form).to_contain_text("1 of 4 is right")
    form.get_by_role("button", name="Hide the answer").focus()
    run_again(lab, "Alt+Enter")
    expect(form).to_contain_text("1 of 4 is right")
    assert lab.page_errors == []


def test_practice_keeps_its_answer_and_score_and_deals_without_end(lab):
    lab.new_notebook([IMPORT + 'practise("size")', "1"])
    lab.run_all()
    form = lab.output(0).locator(".pg-form")
    size, stride, length = (
        int(re.search(pattern, form.inner_text())[1])
        for pattern in (r"(\d)×", r"stride (\d)", r"x is (\d+)")
    )
    form.locator("input").fill(str((length - size) // stride + 1))
    run_again(lab, "Shift+Enter")
    expect(form).to_contain_text("✓ Right.")
    form.get_by_role("button", name="Next problem").click()
    for number in range(2, 21):  # past the problems that came with the form
        expect(form).to_contain_text(f"Problem {number} (1 of {number - 1} right", **SOON)
        press(lab, "0 Enter Enter Tab Enter")
    press(lab, "7")
    before = form.locator("p").first.inner_text()
    run_again(lab, "Shift+Enter")
    expect(form).to_contain_text("Problem 21 (1 of 20 right")
    expect(form).to_contain_text(before)
    expect(form.locator("input")).to_have_value("7")
    form.get_by_role("button", name="Start again").click()
    expect(form.locator(".pg-heading")).to_have_text("Problem 1", **SOON)
    assert lab.page_errors == []


def test_the_notebooks_own_keys_work_from_every_form(lab):
    names = ["first_pooling", "pooled_colour"]
    lab.new_notebook([IMPORT, *(f"predict({name!r})" for name in names), "6 * 7", "7 * 8"])
    cells = lab.notebook.locator(".jp-Cell")
    grid, choice = (cells.nth(at).locator(".pg-form") for at in (1, 2))
    cells.first.focus()
    press(lab, "Shift+Enter Shift+Enter")
    expect(grid).to_be_visible(**SOON)
    press(lab, "Shift+Tab 6 Tab 9 Tab 7 Tab 5 Enter")
    expect(grid).to_contain_text("3 of 4 are right", **SOON)

    press(lab, "Shift+Enter")  # from the answer
    expect(cells.nth(1).locator(".jp-InputPrompt")).to_have_text("[3]:", **SOON)
    expect(cells.nth(2)).to_be_focused()
    expect(grid).to_contain_text("3 of 4 are right", **SOON)

    press(lab, "Control+Enter")
    expect(choice).to_be_visible(**SOON)
    press(lab, "Tab Escape")
    expect(cells.nth(2)).to_be_focused()
    press(lab, "Tab Tab Tab")  # the options, the button, and on to the next code cell
    expect(cells.nth(3)).to_be_focused()
    press(lab, "Shift+Tab ArrowDown Shift+Enter")  # a guess that was never sent is not lost
    expect(choice).to_contain_text("Green looks brighter", **SOON)

    grid.locator("input").first.focus()
    with lab.page.expect_response(
        lambda reply: reply.request.method == "PUT" and lab.name in reply.url
    ):
        press(lab, "Control+s")
    assert lab.page_errors == []
