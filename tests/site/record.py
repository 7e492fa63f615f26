"""Record the tour for the README: python -m tests.site.record SITE"""

import io
import sys
from pathlib import Path

from PIL import Image

from tests.browser.lab import start_chromium
from tests.site.hosting import serve, watched_page

GIF = Path(__file__).parents[2] / "docs" / "tour.gif"
SIZE = 960, 560
FRAME = 80  # milliseconds
FRAMES_IN_A_STEP = 13
SEEK = """time => {
    for (const animation of document.getAnimations()) {
        animation.pause();
        animation.currentTime = time;
    }
}"""


def picture_of(figure):
    """The figure in the middle of a white frame."""
    shot = Image.open(io.BytesIO(figure.screenshot()))
    shot.thumbnail(SIZE)
    frame = Image.new("RGB", SIZE, "white")
    frame.paste(shot, ((SIZE[0] - shot.width) // 2, (SIZE[1] - shot.height) // 2))
    return frame


def record(page):
    """Yield each picture, and the milliseconds for which it is shown."""

    def figure_with(words):
        figure = page.locator("figure.app", has_text=words).first
        figure.scroll_into_view_if_needed()
        return figure

    def still(figure, milliseconds):
        page.wait_for_selector("[aria-busy=true]", state="detached")
        page.wait_for_timeout(600)
        return picture_of(figure), milliseconds

    def played(figure, steps):
        """The animations are set to each frame's time, so a slow computer gives the same film."""
        for step in steps:
            figure.get_by_role("button", name=f"Step {step}").dispatch_event("click")
            for frame in range(FRAMES_IN_A_STEP):
                page.evaluate(SEEK, frame * FRAME)
                yield picture_of(figure), FRAME
            page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
            yield still(figure, 500)

    yield from played(figure_with("input x"), (1, 2, 3, 4))
    yield from played(figure_with("gradient dy"), (1, 2))
    for words in "vertical edges", "4 channels", "sees 6×6":
        yield still(figure_with(words), 2200)
    network = figure_with("fully connected")
    yield still(network, 3000)
    network.get_by_role("button", name="backward").click()
    yield still(network, 2200)
    yield still(figure_with("one feature map"), 3000)


if __name__ == "__main__":
    with (
        start_chromium() as chromium,
        serve(sys.argv[1]) as host,
        watched_page(chromium, host.url) as page,
    ):
        page.goto(host.url)
        frames, durations = zip(*record(page), strict=True)
    frames[0].save(GIF, save_all=True, append_images=frames[1:], duration=durations, loop=0)
