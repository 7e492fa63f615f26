"""The delays of explore_resnet, and its memory: python -m tests.site.measure_network SITE"""

import statistics
import sys

import psutil

from tests.browser.lab import open_lab, start_chromium
from tests.browser.widget import show
from tests.site.hosting import Lite, serve, watched_page

LESSON = "16_real_network"
# Seconds from a key press or click to the painted maps, the new answer, and the new gradient.
WATCH = """view => {
    window.waited = new Promise((resolve) => {
        let start, wasStale;
        const times = [];
        const note = (event) => { start ??= event.timeStamp; };
        for (const kind of ["keydown", "click"]) addEventListener(kind, note, true);
        const hasDots = () => !!view.querySelector('g[data-part="dx"] circle');
        const stale = () => !view.querySelector('g[data-part="classes"]').textContent.includes("%");
        new MutationObserver((_, observer) => {
            wasStale ||= stale();
            const reached = [wasStale, wasStale && !stale(), wasStale && hasDots()];
            if (reached[2]) observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => {
                reached.forEach((yes, at) => { if (yes) times[at] ??= (performance.now() - start) / 1000; });
                if (reached[2]) resolve(times);
            }));
        }).observe(view.querySelector(".pl-stage svg"), {childList: true, subtree: true});
    });
}"""  # noqa: E501


def timed(view, action):
    view.page.wait_for_timeout(700)
    view.evaluate(WATCH)
    action()
    maps, answer, gradient = view.page.evaluate("window.waited")
    return maps, answer, gradient - answer


def report(place, view):
    """Every setting is new to the view, which remembers its last few answers."""
    view.get_by_text("gradient at the photo").wait_for()
    view.get_by_text("More").click()
    view.get_by_text("shift", exact=True).wait_for()
    window, _, _, shift, *_ = view.locator(".noUi-handle, input[type=range]").all()
    average, none = (view.get_by_role("button", name=name) for name in ("average", "no pooling"))
    larger, smaller = (lambda: window.press("ArrowRight")), (lambda: window.press("ArrowLeft"))
    for name, actions in {
        "pooling": [larger, larger, average.click, smaller, smaller],
        "shift": [lambda: shift.press("ArrowRight")] * 3,
        "no pooling": [none.click],
    }.items():
        times = zip(*[timed(view, action) for action in actions], strict=True)
        maps, answer, gradient = map(statistics.median, times)
        said = f"maps {maps:.2f} s, prediction {answer:.2f} s, gradient {gradient:.2f} s more"
        print(f"{place}, {name}: {said}; tab {memory(view.page)}", flush=True)


def memory(page):
    """Of the largest tab. Resident memory includes what the browser's processes share."""
    session = page.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    tabs = [psutil.Process(one["id"]) for one in processes if one["type"] == "renderer"]
    private, resident = max((use.uss, use.rss) for use in (tab.memory_full_info() for tab in tabs))
    return f"{private / 1e6:.0f} MB private, {resident / 1e6:.0f} MB resident"


def on_page(page, url):
    """The lesson's view of the gradient, after the download."""
    page.goto(f"{url}{LESSON}.html")
    page.evaluate("document.querySelectorAll('.skip').forEach((skip) => skip.open = true)")
    view = page.locator("figure.app").last
    view.get_by_role("button", name="no pooling").click()
    view.get_by_role("button", name="Download the network").click()
    view.get_by_text("gradient at the photo").wait_for()
    view.get_by_role("button", name="max", exact=True).click()
    view.get_by_text("18% of cells").wait_for()
    return view


def in_lite(page, url):
    """The same view, after the whole lesson has run."""
    lite = Lite(page, url)
    lite.open(f"{LESSON}.ipynb")
    lite.run_all()
    return lite.output(lite.find("explore_resnet(net=net, backward")).locator(".pl-view")


if __name__ == "__main__":
    with open_lab() as lab:
        call = "from lesson_lib.experiments.pretrained import read_resnet\n"
        report(
            "JupyterLab", show(lab, call + "explore_resnet(net=read_resnet(), backward=True)").root
        )
    for place, visit in ("lesson page", on_page), ("JupyterLite", in_lite):
        with start_chromium() as chromium, serve(sys.argv[1]) as host:  # noqa: SIM117
            with watched_page(chromium, host.url) as page:
                report(place, visit(page, host.url))
