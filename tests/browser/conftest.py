import os

import pytest

from tests.browser.lab import NO_CHROMIUM, Lab, find_chromium, start_chromium, start_server
from tests.browser.painted import MAKE_TWINS


@pytest.fixture(scope="module")  # a process can run one Playwright, and tests/site has its own
def browser():
    if find_chromium() is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") == "1" else pytest.skip)(NO_CHROMIUM)
    with start_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The real launcher, in a folder whose name has a space and an accent."""
    with start_server(tmp_path_factory.mktemp("lab"), "--dir", "mes leçons") as launcher:
        yield launcher


@pytest.fixture
def lab(browser, server):
    """A new tab. Its kernels are shut down after the test."""
    with Lab(browser, server) as tab:
        tab.page.add_init_script(MAKE_TWINS)
        yield tab
