"""Serves /metrics, /healthz and /readyz."""

import asyncio
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from evercrawl_core.errors import FatalError

STUCK_SECONDS = 60
PROBES = ("/metrics", "/healthz", "/readyz")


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

    def probe(self, path: str) -> tuple[int, bytes, str]:
        """The status, the body and its type."""
        if path == "/metrics":
            return 200, generate_latest(), CONTENT_TYPE_LATEST
        if path not in PROBES:
            return 404, b"try /metrics, /healthz or /readyz\n", "text/plain"
        is_well = self.alive and (self.ready or path == "/healthz")
        return (200, b"ok\n", "text/plain") if is_well else (503, b"not ok\n", "text/plain")

    def keep_beating(self) -> None:
        self._last_beat = time.monotonic()
        asyncio.get_running_loop().call_later(1, self.keep_beating)


def listen_on(host: str, port: int) -> socket.socket:
    """The system picks the port if 0 is given."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise FatalError(f"Cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}.") from None


def serve_health(health: Health, listener: socket.socket) -> None:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def handle(self) -> None:
            with suppress(OSError):  # a probe that hangs up must not put a traceback in the log
                super().handle()

        def do_GET(self) -> None:
            status, body, content_type = health.probe(self.path.partition("?")[0])
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            """Probes would drown the log."""

    server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    threading.Thread(target=server.serve_forever, daemon=True).start()
