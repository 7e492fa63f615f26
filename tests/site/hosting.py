"""Serve a built site as a plain host would, and visit it."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin, urlsplit

from tests.browser.lab import PANEL, PATIENCE, VIEWPORT, Lab
from tests.browser.painted import MAKE_TWINS

SUB_PATH = "/a-teacher/pooling/"
# The browser itself asks the host for the first. JupyterLite's service worker answers the second.
HARMLESS = ("/favicon.ico", "/api/service-worker-heartbeat")


class Handler(SimpleHTTPRequestHandler):
    """It compresses nothing. Like most hosts, it keeps a connection open for the next request."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def send_head(self):
        if not self.path.startswith(SUB_PATH):
            return self.send_error(404)
        if self.fault() == "refused":
            return self.send_error(503)
        return super().send_head()

    def copyfile(self, source, outputfile):
        content = source.read()
        if self.fault() == "damaged":
            content = content[::-1]
        if self.fault() in ("cut", "stalled"):
            content = content[: len(content) // 2]
            self.close_connection = True
        outputfile.write(content)
        self.server.sent += len(content)
        if self.fault() == "stalled":
            self.rfile.read()  # until the browser gives up

    def fault(self):
        faults = self.server.faults.items()
        return next((fault for piece, fault in faults if piece in self.path), None)

    def translate_path(self, path):
        file = super().translate_path("/" + path.removeprefix(SUB_PATH))
        self.server.asked.append(file)
        return file

    def handle(self):
        with suppress(ConnectionError):  # a tab that closes in the middle of a download
            super().handle()

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    request_queue_size = 128  # with the usual 5, a browser's burst of requests waits for a retry

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        self.asked = []  # the files, in order
        self.sent = 0  # bytes
        self.faults = {}  # "refused", "cut", "stalled" or "damaged", by a piece of an address


@contextmanager
def serve(folder):
    with Host(folder) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


@contextmanager
def watched_page(browser, site_url, viewport=VIEWPORT, **options):
    """A tab with empty storage. It fails on an uncaught error, or a request beyond the site."""
    size = dict(zip(("width", "height"), viewport, strict=True))
    context = browser.new_context(viewport=size, **options)
    context.set_default_timeout(PATIENCE * 1000)
    errors, outside = [], []
    inside = (site_url, *(urljoin(site_url, path) for path in HARMLESS))

    def is_outside(url):
        return url.startswith("http") and not url.startswith(inside)

    def is_another_host(url):
        return is_outside(url) and urlsplit(url).netloc != urlsplit(site_url).netloc

    context.on("weberror", lambda event: errors.append(event.error.stack or str(event.error)))
    context.on("request", lambda request: is_outside(request.url) and outside.append(request.url))
    context.route(is_another_host, lambda route: route.abort())
    context.add_init_script(MAKE_TWINS)
    try:
        yield context.new_page()
    finally:
        context.close()
    assert not errors + outside, "\n".join(errors + outside)


class Lite(Lab):
    """The notebooks of the site, driven as those of the launcher are."""

    def __init__(self, page, site_url):
        self.page, self.url, self.name = page, site_url, None

    def open(self, name):
        self.page.goto(f"{self.url}lite/lab/index.html?path={name}")
        self.wait_for(name)

    def wait_for(self, name):
        shown = f"window.jupyterapp && {PANEL}?.context?.isReady && {PANEL}.context.path === name"
        self.page.wait_for_function(f"name => {shown}", arg=name)
        self.page.wait_for_function(f"!!{PANEL}.sessionContext.session?.kernel")
        self.name = name

    def find(self, start):
        """The number of the first cell that starts so."""
        return next(n for n, cell in enumerate(self.cells()) if cell["source"].startswith(start))

    def type_in(self, cell, text):
        """Replace what a code cell holds."""
        self.output(cell)
        self.notebook.locator(f"[data-windowed-list-index='{cell}'] .cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(text)

    def wait_until_saved(self):
        """Until then, the browser asks before it leaves the page."""
        self.page.wait_for_function(f"!{PANEL}.model.dirty")

    def reload(self):
        self.wait_until_saved()
        self.page.reload()
        self.wait_for(self.name)
