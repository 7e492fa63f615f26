"""A first visit on a slow phone: python -m tests.site.measure SITE [PAGE ...]"""

import statistics
import sys
import time
from pathlib import Path

from tests.browser.lab import start_chromium
from tests.site.hosting import Lite, serve
from tests.site.reader import (
    PHONE,
    SLIDER,
    TOUCH,
    bytes_with_every_state,
    has_answered,
    openings_in,
    work_the_tour,
)

MEGABITS, ROUND_TRIP_MILLISECONDS, SLOWDOWN = 4, 100, 4
VISITS = 3
EXPLORER = "explorer/index.html"
SCREEN = {"viewport": dict(zip(("width", "height"), PHONE, strict=True)), **TOUCH}
# The page does this itself, so that the time has none of the test's messages in it.
MOVE_FIRST_SLIDER = f"""window.moved = (async () => {{
    const frame = () => new Promise(requestAnimationFrame);
    const until = async (find) => {{ while (!find()) await frame(); return find(); }};
    await until(() => document.querySelector("#python-settings"));
    for (const skip of document.querySelectorAll(".skip")) skip.open = true;
    const figure = document.querySelector("[data-figure='FIGURE'], body:has(#picture)");
    figure.scrollIntoView();
    const slider = await until(() => figure.querySelector("{SLIDER}"));
    slider.valueAsNumber += slider.value === slider.max ? -1 : 1;
    slider.dispatchEvent(new Event("input"));
    await until(() => !document.querySelector("[aria-busy=true]"));
    await frame();
    return performance.now() / 1000;
}})()"""


def slow_down(page):
    send = page.context.new_cdp_session(page).send
    speed = MEGABITS * 1e6 / 8
    line = {"downloadThroughput": speed, "uploadThroughput": speed, "offline": False}
    send("Network.enable")
    send("Network.emulateNetworkConditions", line | {"latency": ROUND_TRIP_MILLISECONDS})
    send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})


def figure_with_first_slider(site, name):
    for figure, opening in openings_in(site, name).items():
        controls = [control for bar in opening.get("bars", []) for control in bar]
        if any(one["kind"] in ("slider", "scale") and one["enabled"] for one in controls):
            return figure
    return None


def first_slider(browser, host, name, figure):
    """Seconds until its picture has changed."""
    with browser.new_context(**SCREEN) as context:
        page = context.new_page()
        slow_down(page)
        page.add_init_script(MOVE_FIRST_SLIDER.replace("FIGURE", figure))
        page.goto(host.url + name, wait_until="commit")
        return page.evaluate("moved")


def paste_a_layer(page, url):
    page.goto(f"{url}explorer/")
    page.get_by_label("paste a layer").fill("nn.AvgPool2d(2)")
    has_answered(page.locator("#picture"))


def run_the_notebook(page, url):
    lite = Lite(page, url)
    lite.open("00_start.ipynb")
    lite.run_all()


def size_and_time(browser, host, visit):
    """At full speed, since a browser does not slow down a worker."""
    host.sent = 0
    with browser.new_context(**SCREEN) as context:
        start = time.perf_counter()
        visit(context.new_page(), host.url)
        return host.sent, time.perf_counter() - start


def main(folder, *names):
    lessons = sorted(page.name for page in Path(folder).glob("[0-9][0-9]_*.html"))
    with start_chromium() as browser, serve(folder) as host:
        first_slider(browser, host, EXPLORER, "")  # a new browser is still loading its fonts
        for name in names or [*lessons, EXPLORER]:
            if figure := figure_with_first_slider(Path(folder), name):
                times = [first_slider(browser, host, name, figure) for _ in range(VISITS)]
                print(f"first slider of {name}: {statistics.median(times):.1f} s", flush=True)
        host.asked.clear()
        sent, _ = size_and_time(browser, host, work_the_tour)
        most = bytes_with_every_state(Path(folder), host.asked)
        print(f"the whole tour: {sent / 1e3:.0f} kB, and {most / 1e3:.0f} kB with every state")
        for visit in [] if names else [paste_a_layer, run_the_notebook]:
            sent, seconds = size_and_time(browser, host, visit)
            print(f"{visit.__name__}: {sent / 1e6:.1f} MB, and {seconds:.1f} s at full speed")


if __name__ == "__main__":
    main(*sys.argv[1:])
