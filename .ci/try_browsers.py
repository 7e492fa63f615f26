"""Use the tour, the explorer and lesson 1 in Firefox and WebKitGTK: try_browsers.py SITE_FOLDER.

The other browser tests use Playwright, which drives only its own builds of these two.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from lesson_lib.workspace.save_hook import WIDGET_VIEW
from tests.browser.lab import PANEL, PATIENCE, start_server
from tests.site.hosting import serve

LESSON = "01_max_pooling.ipynb"
NOTE_ERRORS = """window.errors = [];
addEventListener("error", ({ error }) => error && errors.push(String(error)));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));"""
# The picture's titles and shapes, without the numbers that travel while it plays.
LABELS = """const texts = [...arguments[0].querySelectorAll(".pl-stage text")];
return texts.filter((text) => !text.closest(".pl-overlay")).map((text) => text.textContent)"""

os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}  # Selenium fetches and sends nothing
os.environ |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1"}  # for a virtual screen


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def start_webkit():
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser")))
    options.add_argument("--automation")
    options.page_load_strategy = "none"  # its driver can miss the end of a load
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(shutil.which("WebKitWebDriver")))


class Tab:
    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script
        driver.set_window_size(1366, 900)

    def visit(self, url):
        self.run("window.isOld = true")
        self.driver.get(url)
        self.wait_for_script("!window.isOld && document.readyState === 'complete'")
        self.run(NOTE_ERRORS)

    def wait_for(self, condition, what):
        return WebDriverWait(self.driver, PATIENCE).until(lambda _: condition(), f"No {what}")

    def wait_for_script(self, expression):
        return self.wait_for(lambda: self.run(f"return {expression}"), expression)

    def find_all(self, selector, inside=None):
        """Wait until there is at least one."""
        scope = inside or self.driver
        return self.wait_for(lambda: scope.find_elements(By.CSS_SELECTOR, selector), selector)

    def find(self, selector, inside=None):
        return self.find_all(selector, inside)[0]

    def press(self, node, *keys):
        self.run("arguments[0].scrollIntoView({block: 'center'}); arguments[0].focus()", node)
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def resize_output(self, figure, slider, key=Keys.ARROW_RIGHT):
        """Move a slider that changes the output's size, which a label states."""
        before = self.wait_for(lambda: self.run(LABELS, figure), "picture")
        self.press(slider, key)
        self.wait_for(lambda: self.run(LABELS, figure) != before, f"change from {before}")

    def assert_no_errors(self):
        assert self.run("return errors") == [], self.run("return errors")


def use_the_tour(tab, site_url):
    tab.visit(f"{site_url}00_start.html")
    for figure in tab.find_all("[data-figure]"):
        tab.run("arguments[0].scrollIntoView()", figure)
        tab.find(".pl-stage > svg *, .pg-form input", figure)
    figure = tab.find("[data-figure]:has(.control.slider)")
    tab.resize_output(figure, tab.find(".control.slider input", figure), Keys.ARROW_LEFT)
    form = tab.find(".pg-form:has(input[type=text])")
    for box in tab.find_all("input", form):
        tab.press(box, "999")
    tab.press(box, Keys.ENTER)
    tab.find("[data-mark=wrong]", form)
    tab.assert_no_errors()


def use_the_explorer(tab, site_url):
    tab.visit(f"{site_url}explorer/")
    picture = tab.find("#picture")
    tab.resize_output(picture, tab.find("#sliders input[type=range]"))
    x = tab.find("[data-part=x] .pl-area", picture)
    webdriver.ActionChains(tab.driver).click(x).perform()
    tab.press(tab.find(".pl-editor"), "77", Keys.ENTER)
    tab.wait_for_script("location.hash.includes('=77')")  # only Python can answer an edit
    tab.assert_no_errors()


def use_lesson_1(tab, server):
    tab.visit(f"{server.url}lab/tree/{LESSON}?token={server.token}")
    tab.wait_for_script(f"window.jupyterapp && {PANEL}?.context?.path === '{LESSON}'")
    tab.wait_for_script(f"{PANEL}.sessionContext.session?.kernel?.status === 'idle'")
    tab.run("jupyterapp.commands.execute('notebook:run-all-cells').then(() => window.ran = true)")
    tab.wait_for_script("window.ran")
    cells = tab.run(f"return {PANEL}.model.toJSON().cells")
    live = [n for n, cell in enumerate(cells) if WIDGET_VIEW in str(cell.get("outputs"))]
    with_slider = []
    for number in live:
        tab.run(f"{PANEL}.content.scrollToItem({number}, 'start')")
        cell = tab.find(f".jp-Cell[data-windowed-list-index='{number}']")
        tab.find(".pl-stage > svg *, .pg-form input", cell)
        if cell.find_elements(By.CSS_SELECTOR, ".noUi-handle"):
            with_slider.append((number, cell))
    number, cell = with_slider[0]
    tab.run(f"{PANEL}.content.scrollToItem({number}, 'start')")
    tab.resize_output(cell, tab.find(".noUi-handle", cell))

    keys = webdriver.ActionChains(tab.driver)
    keys.key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(Keys.SHIFT).perform()
    count = f"{PANEL}.model.cells.get({number}).executionCount"
    tab.wait_for_script(f"{count} > {cells[number]['execution_count']}")
    tab.assert_no_errors()


with serve(Path(sys.argv[1]).resolve()) as site:
    for start_browser in (start_firefox, start_webkit):
        with (
            tempfile.TemporaryDirectory() as home,
            start_server(Path(home)) as server,
            start_browser() as driver,
        ):
            tab = Tab(driver)
            use_the_tour(tab, site.url)
            use_the_explorer(tab, site.url)
            use_lesson_1(tab, server)
            about = driver.capabilities
            print(f"All three worked in {about['browserName']} {about['browserVersion']}.")
