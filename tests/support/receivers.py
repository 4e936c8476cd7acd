"""Real HTTP and SMTP servers on loopback, which keep what a notifier sends them."""

import email
import email.policy
import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


@dataclass(frozen=True)
class Post:
    path: str
    headers: dict
    body: bytes
    status: int  # what it was answered

    @property
    def json(self):
        return json.loads(self.body)


class HttpReceiver:
    """Answers each POST with its `status` and `headers` of that moment."""

    def __init__(self, address="127.0.0.1", tls=None):
        self.posts, self.status, self.headers, self.connections = [], 204, {}, 0
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def setup(self):
                receiver.connections += 1
                super().setup()

            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["content-length"])), receiver.status
                headers = {name.lower(): value for name, value in self.headers.items()}
                receiver.posts.append(Post(self.path, headers, body, status))
                with suppress(OSError):  # the sender may have been killed
                    self.send_response(status)
                    for name, value in {"Content-Length": 0, **receiver.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((address, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"{address}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def changes(self, rule=None):
        """Of the POSTs that it took."""
        taken = [post.json for post in self.posts if post.status < 300]
        return [change for body in taken if rule in (None, body["rule"]) for change in body["changes"]]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class SmtpReceiver:
    """While it `is_down`, it turns every mail away for now. It always refuses those to `unknown`."""

    def __init__(self, address="127.0.0.1"):
        self.mails, self.is_down, self.unknown = [], False, set()
        with socket.create_server((address, 0)) as probe:
            port = probe.getsockname()[1]
        self.host = f"{address}:{port}"
        self.url = f"mailto://{self.host}?from=prices@shop.example&to=ann@shop.example"
        self._controller = Controller(self, address, port, server_hostname="localhost", ready_timeout=60)
        self._controller.start()

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if self.is_down or address in self.unknown:
            return "451 Try again later" if self.is_down else "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    @property
    def text(self):
        return "\n".join(mail.get_body().get_content() for mail in self.mails)

    def close(self):
        self._controller.stop()
