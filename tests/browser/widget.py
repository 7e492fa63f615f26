"""One of our widgets on the page."""

import re

from tests.browser.painted import painted_cells

IMPORTS = """import numpy as np
from lesson_lib import PoolSpec, load_image
from lesson_lib.widgets import *"""


class Widget:
    def __init__(self, output):
        self.root = output.locator(".pl-view")
        self.svg = self.root.locator(".pl-stage > svg")
        self.caption, self.alert = self.root.locator(".pl-caption"), self.root.locator(".pl-alert")
        self.svg.wait_for(state="attached")

    def cells(self, part):
        return painted_cells(self.root, part)

    def point_at(self, part, position, click=False):
        self.svg.scroll_into_view_if_needed()
        box, mouse = self.cells(part).nth(position).bounding_box(), self.root.page.mouse
        (mouse.click if click else mouse.move)(
            box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        )

    def slider(self, label):
        named = self.root.page.locator("label", has_text=re.compile(f"^{label}$"))
        return self.root.locator(".widget-hslider:visible", has=named).locator(".noUi-handle")

    def choose(self, label, option):
        named = self.root.page.locator("label", has_text=re.compile(f"^{label}$"))
        self.root.locator(".widget-dropdown", has=named).locator("select").select_option(option)

    def button(self, name):
        return self.root.get_by_role("button", name=name)


def show(lab, *calls):
    """Run each call in a cell of its own. Cell 1 holds the first."""
    lab.new_notebook([IMPORTS, *calls])
    lab.run_all()
    return Widget(lab.output(1))


def swipe(screen, path):
    """Move a finger through (x, y) points. `screen` is a session of Chromium's debugger."""
    for index, (x, y) in enumerate(path):
        kind = "touchMove" if index else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
