"""Serves /metrics, /healthz and /readyz."""

import asyncio
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from evercrawl_core.errors import FatalError

STUCK_SECONDS = 60


class Health:
    """Alive while the event loop turns; ready from joining the group until told to stop.

    Neither looks at a dependency: restarting a replica does not mend a database.
    """

    def __init__(self) -> None:
        self.ready = False
        self._last_beat = time.monotonic()

    @property
    def alive(self) -> bool:
        return time.monotonic() - self._last_beat < STUCK_SECONDS

    def keep_beating(self) -> None:
        self._last_beat = time.monotonic()
        asyncio.get_running_loop().call_later(1, self.keep_beating)


def serve_health(health: Health, host: str, port: int) -> int:
    """Returns the port, which the system picks if 0 is given."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def handle(self) -> None:
            with suppress(OSError):  # a probe that hangs up must not put a traceback in the log
                super().handle()

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._answer(200, generate_latest(), CONTENT_TYPE_LATEST)
            elif path in ("/healthz", "/readyz"):
                well = health.alive and (health.ready or path == "/healthz")
                self._answer(200 if well else 503, b"ok\n" if well else b"not ok\n")
            else:
                self._answer(404, b"try /metrics, /healthz or /readyz\n")

        def _answer(self, status: int, body: bytes, content_type: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            """Probes would drown the log."""

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise FatalError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port
