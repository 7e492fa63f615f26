"""Record the tour for the README: python -m tests.site.record SITE"""

import io
import sys
from pathlib import Path

from PIL import Image

from tests.browser.lab import start_chromium
from tests.site.hosting import serve, watched_page
from tests.site.reader import open_lesson

GIF = Path(__file__).parents[2] / "docs" / "tour.gif"
SIZE = 960, 560
FRAME = 100  # milliseconds
FRAMES_IN_A_STEP = 13
PLAIN = """
    .pl-footer, .pl-help { visibility: hidden !important; }
    figure, button { border-color: transparent !important; outline: none !important; }
"""
SEEK = """time => {
    for (const animation of document.getAnimations()) {
        animation.pause();
        animation.currentTime = time;
    }
}"""


def picture_of(figure):
    """The figure in the middle of a white frame."""
    shot = Image.open(io.BytesIO(figure.page.screenshot(clip=figure.bounding_box())))
    shot.thumbnail(SIZE)
    frame = Image.new("RGB", SIZE, "white")
    frame.paste(shot, ((SIZE[0] - shot.width) // 2, (SIZE[1] - shot.height) // 2))
    return frame


def record(page):
    """Yield each picture, and the milliseconds for which it is shown."""

    def figure_with(words):
        figure = page.locator("figure.app", has_text=words).first
        figure.evaluate("figure => figure.scrollIntoView({block: 'center', behavior: 'instant'})")
        return figure

    def settle():
        page.wait_for_selector("[aria-busy=true]", state="detached")
        page.wait_for_timeout(600)
        page.clock.run_for(600)

    def still(figure, milliseconds):
        settle()
        return picture_of(figure), milliseconds

    def press(figure, step):
        figure.get_by_role("button", name=f"Step {step}").dispatch_event("click")

    def played(figure, steps):
        """Time is moved by hand, so a slow computer gives the same film."""
        settle()
        press(figure, steps[0])  # it was playing, and its window would glide from some other step
        settle()
        for step in steps:
            press(figure, step)
            for frame in range(FRAMES_IN_A_STEP):
                page.evaluate(SEEK, frame * FRAME)
                yield picture_of(figure), FRAME
                page.clock.run_for(FRAME)
            page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
            yield still(figure, 500)

    yield from played(figure_with("input x"), (1, 2, 3, 4))
    yield from played(figure_with("backward: dy"), (1, 2))
    for words in "vertical edges", "4 channels", "sees 6×6":
        yield still(figure_with(words), 2200)
    network = figure_with("fully connected")
    yield still(network, 3000)
    network.get_by_role("button", name="backward").click()
    yield still(network, 2200)
    yield still(figure_with("one feature map"), 3000)


def with_one_palette(frames):
    """A GIF then stores only the pixels that change from one frame to the next."""
    samples = [*frames[:-6:10], *frames[-6:]]
    strip = Image.new("RGB", (SIZE[0], SIZE[1] * len(samples)))
    for index, frame in enumerate(samples):
        strip.paste(frame, (0, SIZE[1] * index))
    palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
    colours = [255, 255, 255, *palette.getpalette()[: 3 * 255]]
    palette.putpalette(colours)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


if __name__ == "__main__":
    with (
        start_chromium() as chromium,
        serve(sys.argv[1]) as host,
        watched_page(chromium, host.url) as page,
    ):
        page.clock.install(time=0)
        open_lesson(page, host.url)  # a download that met the jump in time would give up
        page.add_style_tag(content=PLAIN)
        page.clock.pause_at(3600)
        frames, durations = zip(*record(page), strict=True)
    first, *others = with_one_palette(frames)
    first.save(GIF, save_all=True, append_images=others, duration=durations, loop=0)
