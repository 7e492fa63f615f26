"""A figure shares the keyboard with its notebook, and knows when its Python has gone."""

import pytest
from playwright.sync_api import expect

from tests.browser.keys import assert_keys_are_shared
from tests.browser.lab import PANEL, Lab, start_server
from tests.browser.widget import show

NOTICE = "view => getComputedStyle(view, '::before').content"
SOON = {"timeout": 60_000}


def test_a_text_box_keeps_its_own_keys_and_passes_on_the_notebooks(lab):
    assert_keys_are_shared(lab, show(lab, "explore_properties()"))


@pytest.mark.parametrize(
    "ending", ["shutdown", pytest.param("restartKernel", marks=pytest.mark.long)]
)
def test_a_figure_whose_kernel_has_ended_says_so_until_it_is_run_again(lab, ending):
    widget = show(lab, "explore()")
    expect(widget.slider("stride")).to_be_visible()
    lab.page.evaluate(f"{PANEL}.sessionContext.{ending}()")
    expect(widget.svg).to_be_hidden(**SOON)
    expect(widget.slider("stride")).to_have_count(0)
    assert "Run All Cells" in widget.root.evaluate(NOTICE)
    if ending == "shutdown":
        lab.page.evaluate(
            f"{PANEL}.sessionContext.changeKernel({{name: 'python3'}}).then(() => {{}})"
        )
    lab.wait_until_idle()
    lab.run_all()
    expect(widget.svg).to_be_visible(**SOON)


@pytest.mark.long
def test_a_figure_is_hidden_once_its_server_has_stopped(browser, tmp_path):
    with start_server(tmp_path) as server:
        lab = Lab(browser, server)
        widget = show(lab, "explore()")
        expect(widget.svg).to_be_visible()
    expect(lab.page.locator(".pl-stage > svg")).to_be_hidden(**SOON)
    assert "Python" in lab.page.locator(".pl-view").evaluate(NOTICE)
    lab.page.context.close()
