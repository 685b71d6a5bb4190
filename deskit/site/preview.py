"""Serving a site to this computer alone."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from deskit.kernel.errors import ModelError


class _Handler(SimpleHTTPRequestHandler):
    # Windows' registry can give these wrong types, which a browser then refuses.
    extensions_map = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Say nothing: one page makes hundreds of requests."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    """Return a server on loopback, for the caller to run. Port 0 is any that is free."""
    try:
        return _Server(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise ModelError(
            f"Cannot serve on port {port}: {error.strerror}. Give another with --port."
        ) from None
