"""What a reader does on a page."""

import gzip
import json
import re
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=60_000)
PHONE = 390, 800
TOUCH = {"has_touch": True, "is_mobile": True}
PYTHON_FILES = "/lite/static/"
SKIP_ALL = "document.querySelectorAll('.skip').forEach((skip) => skip.open = true)"
SLIDER = ".control input[type=range]:enabled"


def openings_in(site, name):
    """The data of each figure on a page, by its name, read from its file if it has one."""
    page = (site / name).read_text(encoding="utf-8")
    found = re.findall(r'data-figure="([\d-]+)".*?json">(.*?)</script>', page, re.S)
    openings = {figure: json.loads(data) for figure, data in found}
    for file in re.findall(r'id="picture" data-file="(.+?)"', page):
        openings["explorer"] = {"kind": "app", "file": file}
    for opening in openings.values():
        if "file" in opening:
            opening |= _unpacked(site / "page-files" / opening["file"])
            opening |= opening.get("replies", [{}])[0]
    return openings


def bytes_with_every_state(site, asked):
    """The files that a visit to the tour `asked` for, and those of all its other states."""
    folder = site / "page-files"
    files = {site / "index.html", *(Path(file) for file in asked if Path(file).is_file())}
    for opening in openings_in(site, "index.html").values():
        later = [folder / name for name, _ in opening.get("files", [])]
        replies = opening.get("replies", []) + [one for file in later for one in _unpacked(file)]
        files.update(later, (folder / name for one in replies for name in one["images"].values()))
    return sum(file.stat().st_size for file in files)


def _unpacked(file):
    return json.loads(gzip.decompress(file.read_bytes()))


def open_lesson(page, address):
    """With every guess skipped, and every picture drawn."""
    page.goto(address)
    page.evaluate(SKIP_ALL)
    expect(page.locator("figure:is(.app, .still):not(.drawn)")).to_have_count(0)


def has_answered(figure):
    expect(figure).to_have_attribute("aria-busy", "false")


def place_of(slider, value):
    """Where a finger finds this value, once the slider is in the middle of the screen."""
    slider.evaluate("(slider) => slider.scrollIntoView({ block: 'center' })")
    box = slider.bounding_box()
    least, most = (int(slider.get_attribute(end)) for end in ("min", "max"))
    share = (value - least) / (most - least)
    return box["x"] + 10 + share * (box["width"] - 20), box["y"] + box["height"] / 2


def work_the_tour(page, address):
    """On a touch screen: answer every guess, and give each control each of its values in turn."""
    page.goto(address)
    # A picture that arrives moves the text below it, and this reader taps in the first second.
    expect(page.locator("figure:is(.app, .still):not(.drawn)")).to_have_count(0)
    for form in page.locator(".guess .pg-form").all():
        field = form.locator("input").first
        if field.get_attribute("type") == "radio":
            form.locator("label").first.tap()
        else:
            field.fill("7")
        form.get_by_role("button").first.tap()
        expect(form.locator(".pg-reply")).not_to_be_empty()
    for figure in page.locator("figure.app").all():
        for control in figure.locator(".control").all():
            for _ in _use(page, control):
                has_answered(figure)
                expect(page.locator("#notices")).to_be_empty()


def _use(page, control):
    """Yield after each move."""
    for slider in control.locator("input[type=range]:enabled").all():
        start = int(slider.input_value())
        least, most = (int(slider.get_attribute(end)) for end in ("min", "max"))
        for value in [*range(least, most + 1), start]:
            page.touchscreen.tap(*place_of(slider, value))
            yield
            expect(slider).to_have_value(str(value))
    for option in control.locator("option").all():
        yield control.locator("select").select_option(option.get_attribute("value"))
    for button in control.locator("button, input[type=checkbox]").all()[::-1]:
        yield button.tap()
