import os
from pathlib import Path

import pytest

from lesson_lib.cli import main
from tests.browser.conftest import browser  # noqa: F401
from tests.site.hosting import Lite, serve, watched_page


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """The site that the variable LIVE_SITE names, or else a new one."""
    if built := os.environ.get("LIVE_SITE"):
        return Path(built).resolve()
    folder = tmp_path_factory.mktemp("live") / "le site"
    assert main(["export", "--live", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def site_url(site_folder):
    """On loopback, under a sub-path. It ends in a slash."""
    with serve(site_folder) as host:
        yield host.url


@pytest.fixture
def host(site_folder):
    """A host for one test, which may count its bytes or give it faults."""
    with serve(site_folder) as own:
        yield own


@pytest.fixture
def page(browser, site_url):  # noqa: F811
    """A new visitor's tab. An uncaught error or a request beyond the site fails the test."""
    with watched_page(browser, site_url) as tab:
        yield tab


@pytest.fixture
def lite(page, site_url):
    return Lite(page, site_url)
