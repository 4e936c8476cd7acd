"""A rule for every new offer, price and undercut of some shops, and its receiver, which is slow and unreliable."""

import itertools
import json
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from faults.shops import ANSWER_SECONDS
from support.command import eventually

MAX_CHANGES = 40  # in a POST. The notifier then sends one every few seconds, so that a fault finds it at work
REFUSES_EVERY = 5
ANY_PRICE = 10**6


class Webhook:
    def __init__(self, cluster, shops):
        self.received = Counter()  # by the change's id
        self._sites = {shop.site for shop in shops}
        self._posts = itertools.count()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with suppress(OSError, ValueError):  # the sender may have been killed
                    self.send_response(answer(json.loads(self.rfile.read(int(self.headers["content-length"])))))
                    self.send_header("Content-Length", "0")
                    self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        conditions = ("--below", ANY_PRICE, "--kind", "price", "--undercut", *(f"--site={one}" for one in self._sites))
        cluster("notify", "add", "rig", "--to", f"http://127.0.0.1:{self._server.server_port}/", *conditions)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def problems(self, changes):
        """`changes` are all that were stored, in their order, which is also that of delivery."""
        wanted = [one["id"] for one in changes if one["site"] in self._sites]
        with suppress(AssertionError):
            eventually(lambda: wanted[-1] in self.received, 120)
        if lost := [one for one in wanted if one not in self.received]:
            yield f"{len(lost)} of {len(wanted)} changes never reached the webhook, such as {lost[0]}"
        if unwanted := self.received.keys() - set(wanted):
            yield f"the webhook got {len(unwanted)} changes that its rule does not ask for, such as {min(unwanted)}"

    def _answer(self, body):
        if len(body["changes"]) > MAX_CHANGES:
            return 413
        if next(self._posts) % REFUSES_EVERY == 0:
            return 503
        self.received.update(change["id"] for change in body["changes"])
        time.sleep(ANSWER_SECONDS)
        return 204
