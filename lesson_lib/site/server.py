"""A web server for an exported site."""

import mimetypes
import os
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import BinaryIO

from lesson_lib.files.safe_write import CommandError
from lesson_lib.workspace.invocation import command_line

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"


class _Handler(SimpleHTTPRequestHandler):
    # Python's own table. In the Windows registry .js can be text/plain, which no browser runs.
    extensions_map = mimetypes.MimeTypes().types_map[True]

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # so that a new export shows at once
        super().end_headers()

    def send_head(self) -> BinaryIO | None:
        if self._is_public(Path(self.translate_path(self.path))):
            return super().send_head()
        self.send_error(404)
        return None

    def _is_public(self, path: Path) -> bool:
        """Whether it is a file of the site: not hidden, and not a link that leaves the folder."""
        if os.path.isdir(path):
            path /= "index.html"
        if not os.path.isfile(path):
            return False
        target = path.resolve()
        if not target.is_relative_to(self.directory):
            return False
        names = path.relative_to(self.directory).parts + target.relative_to(self.directory).parts
        return not any(name.startswith(".") for name in names)

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab that closes during a download
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


class _Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # there, it would let two servers share a port
    request_queue_size = 128  # with the usual 5, a browser's burst of requests waits for a retry


def serve(folder: Path, host: str, port: int) -> None:
    """Serve `folder` until Ctrl+C."""
    if not os.path.isfile(folder / "index.html"):
        export = command_line("export", "--live", folder)
        raise CommandError(f"there is no site in {folder}. To build one, run: {export}")
    try:
        server = _Server((host, port), partial(_Handler, directory=str(folder.resolve())))
    except (OSError, OverflowError, TypeError) as error:
        advice = "Choose another --port or --host."
        raise CommandError(f"cannot serve on {host}, port {port} ({error}). {advice}") from error
    with server:
        address, port = server.socket.getsockname()
        if address == EVERY_ADDRESS:
            print(f"Anyone on your network can read {folder} at http://YOUR-IP-ADDRESS:{port}/")
            address = LOOPBACK
        print(f"Open http://{address}:{port}/ in a browser. Press Ctrl+C to stop.", flush=True)
        server.serve_forever()
