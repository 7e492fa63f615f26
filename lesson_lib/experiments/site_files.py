"""In a browser: fetch a file that lies beside Pyodide."""

from collections.abc import Iterator
from typing import Any

LONGEST_WAIT_SECONDS = 60  # for one file in JupyterLite, where its progress cannot be watched
TRY_AGAIN = "Check your connection, and try again."


def get(path: str) -> Iterator[bytes | None]:
    """Yield None while the file is on its way, and last its bytes. Or raise ConnectionError."""
    import js
    import pyodide_js

    address = pyodide_js.lockfileBaseUrl + path
    if hasattr(js, "startDownload"):  # a page has this; see site/web/worker.js
        yield from _watch(js.startDownload(address))
    else:
        yield _wait_for(js.XMLHttpRequest.new(), address)


def _watch(download: Any) -> Iterator[bytes | None]:
    """The browser fetches it between our steps, so the controls keep working."""
    while download.content is None and not download.failure:
        yield None
    if download.failure:
        raise _failure(download.status, download.failure)
    yield download.content.to_bytes()


def _wait_for(request: Any, address: str) -> bytes:
    """A notebook's cell cannot return to the browser, so it needs a request that blocks."""
    from pyodide.ffi import JsException

    request.open("GET", address, False)
    request.responseType = "arraybuffer"
    request.timeout = LONGEST_WAIT_SECONDS * 1000
    try:
        request.send()
    except JsException:
        raise _failure(0, "The download stopped.") from None
    if request.status != 200:
        raise _failure(request.status, f"The site did not send a file (error {request.status}).")
    return request.response.to_bytes()


def _failure(status: int, reason: str) -> ConnectionError:
    if status == 404:
        return ConnectionError(
            "This site has no copy of the network (error 404). "
            "The installed course can download it."
        )
    return ConnectionError(f"{reason} {TRY_AGAIN}")
