"""The trained network on lesson 16's page, and in its notebook."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.site.hosting import watched_page
from tests.site.reader import PYTHON_FILES, has_answered, open_lesson


def test_one_download_serves_both_figures_and_gives_the_numbers_of_the_text(
    trained_resnet, browser, host
):
    with watched_page(browser, host.url) as page:
        open_lesson(page, f"{host.url}16_real_network.html")
        expect(page.locator("main")).to_contain_text("from 95% to 47%")
        first, second = page.locator("figure.app").all()
        expect(first.locator(".pl-stage")).to_contain_text("95%")
        first.get_by_role("button", name="no pooling").click()
        has_answered(first)
        assert not [file for file in host.asked if PYTHON_FILES in file]

        first.get_by_role("button", name="Download the network (13 MB)").click()
        expect(first.get_by_role("button", name="Download")).to_have_count(0)
        for mode, percent in ("average", "47%"), ("max", "95%"):
            first.get_by_role("button", name=mode).click()
            has_answered(first)
            expect(first).not_to_contain_text("Computing")
            expect(first.locator(".pl-stage")).to_contain_text(percent)
            expect(first).not_to_contain_text("stored")
        second.get_by_role("button", name="no pooling").click()
        expect(second).to_contain_text("Computing")

        pieces = [file for file in host.asked if "resnet18" in file]
        assert len(pieces) == len(set(pieces))
        assert "Wightman" in Path(pieces[0]).with_name("README.txt").read_text(encoding="utf-8")


def test_a_site_with_no_network_says_so_and_still_shows_the_gradient(page, site_url):
    page.context.route("**/resnet18/*", lambda route: route.fulfill(status=404))
    open_lesson(page, f"{site_url}16_real_network.html")
    view = page.locator("figure.app").first
    view.get_by_role("button", name="no pooling").click()
    view.get_by_role("button", name="Download the network").click()
    expect(view.locator(".pl-alert")).to_contain_text("no copy of the network")
    view.get_by_role("button", name="max").click()
    view.get_by_role("button", name="backward").click()
    expect(view).to_contain_text("18% of")


@pytest.mark.long
def test_the_notebook_loads_the_network(trained_resnet, lite):
    lite.open("16_real_network.ipynb")
    said = lite.run("from lesson_lib.experiments.pretrained import *; print(load_resnet())")
    assert "100%" in said and said.endswith("ResNet-18, trained on 1,000 classes\n")
