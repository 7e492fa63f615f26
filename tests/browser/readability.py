"""Whether a lesson's pictures can be read on a phone, a small laptop and a larger one."""

import json
from pathlib import Path

from lesson_lib.views.scripted import WEB, module_url

WIDTHS = (390, 1024, 1366)
ROOMS = (280, 590, 930)  # what JupyterLab leaves an output in those windows
FAULTS = """(canvas) => {
    const svg = canvas.querySelector("svg");
    const faults = new Set();
    const frame = svg.getBoundingClientRect();
    for (const text of canvas.querySelectorAll("text, .painted")) {
        const size = Number.parseFloat(getComputedStyle(text).fontSize);
        if (text.textContent && size < 10.95) faults.add(`${text.textContent} is ${size} px`);
    }
    for (const title of svg.querySelectorAll(".pl-title")) {
        const { left, right } = title.getBoundingClientRect();
        const isCut = left < frame.left - 1 || right > frame.right + 1;
        if (isCut) faults.add(`${title.textContent} is cut off`);
    }
    const [slider, counter] = [".pl-player input", ".pl-counter"].map(
        (name) => canvas.querySelector(name).getBoundingClientRect());
    if (counter.top > slider.bottom) faults.add("the count of steps has left its slider");
    if (canvas.scrollWidth > canvas.clientWidth + 1) faults.add("it spills out of its room");
    return [...faults];
}"""
DRAW_EACH = f"""async ([url, scenes, rooms]) => {{
    const {{Canvas}} = await import(url);
    return rooms.flatMap((room) => {{
        const box = document.body.appendChild(document.createElement("div"));
        box.style.cssText = `position: fixed; width: ${{room}}px`;
        const canvas = new Canvas(box, () => {{}});
        const faults = scenes.flatMap((scene) => {{
            canvas.show(JSON.parse(scene), () => "data:,");
            return ({FAULTS})(canvas.root);
        }});
        canvas.close();
        box.remove();
        return faults;
    }});
}}"""


def faults_on_screen(lab, cells):
    faults, panel = [], "window.jupyterapp.shell"
    for width in WIDTHS:
        lab.page.evaluate(f"{panel}.{'collapseLeft' if width < 600 else 'expandLeft'}()")
        lab.resize(width, 700)
        for cell in cells:
            canvas = lab.output(cell).locator(".pl-canvas").first
            for _ in range(3):  # to be resized, to lay out again, and to paint
                canvas.evaluate("() => new Promise(requestAnimationFrame)")
            faults += [(width, cell, fault) for fault in canvas.evaluate(FAULTS)]
    return faults


def faults_at_other_settings(lab):
    """Draw every layout that the lesson's controls reach, which takes in its "Try this" steps."""
    root = str(Path(__file__).parents[2])
    lab.run(f"import sys; sys.path.append({root!r})")
    code = "from tests.widgets.driving import print_layouts; print_layouts()"
    return lab.page.evaluate(
        DRAW_EACH, [module_url(WEB / "canvas.js"), json.loads(lab.run(code)), ROOMS]
    )
