"""One of our widgets on the page."""

import re
import time
from itertools import pairwise

import numpy as np

from tests.browser.painted import painted_cells

IMPORTS = """import numpy as np
from lesson_lib import PoolSpec, load_image
from lesson_lib.widgets import *"""
TOUCHES_PER_SECOND = 60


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


def swipe(page, *corners):
    """Move a finger quickly along lines through (x, y) points, however busy the machine is."""
    send = page.context.new_cdp_session(page).send
    path = np.concatenate([np.linspace(start, end, 7) for start, end in pairwise(corners)])
    events = [("touchMove", [{"x": x, "y": y}]) for x, y in path.tolist()] + [("touchEnd", [])]
    events[0] = ("touchStart", events[0][1])
    began = time.time() - len(events) / TOUCHES_PER_SECOND
    for index, (kind, points) in enumerate(events):
        when = began + index / TOUCHES_PER_SECOND
        send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": when})
