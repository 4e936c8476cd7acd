"""Loopback shops that log each request, and misbehave on demand."""

import itertools
import json
import socket
import struct
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl

SO_TIMESTAMPNS = 35
_addresses = (f"127.0.{1 + n // 250}.{1 + n % 250}" for n in itertools.count())


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    hang_up: bool = False
    endless: tuple[bytes, float] | None = None  # what to send again and again, and the pause between


@dataclass(frozen=True)
class Hit:
    time: float
    path: str
    headers: dict

    @property
    def route(self):
        return self.path.partition("?")[0]

    @property
    def query(self):
        return dict(parse_qsl(self.path.partition("?")[2]))


def with_index(routes):
    return {"/": page(*routes), **routes}


def sitemap(*urls, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{inner}><loc>{escape(url)}</loc></{inner}>" for url in urls)
    return f'<?xml version="1.0"?><{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>'


def page(*links, markup=""):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    return f"<!doctype html><html><head>{markup}</head><body>{anchors}</body></html>"


def product_markup(sku, price, regular=None, name=None, stock="InStock"):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": f"https://schema.org/{stock}"}
    if regular:
        offer["priceSpecification"] = {"priceType": "https://schema.org/StrikethroughPrice", "price": regular}
    item = {"@type": "Product", "name": name or f"Product {sku}", "sku": sku, "offers": offer}
    return f'<script type="application/ld+json">{_as_script(item)}</script>'


def _as_script(item):
    return json.dumps(item, ensure_ascii=False).replace("</", "<\\/")


def variants_page(name, prices):
    """`prices` are by SKU."""
    variants = [
        {"@type": "Product", "sku": sku, "size": sku, "offers": {"price": price, "priceCurrency": "EUR"}}
        for sku, price in prices.items()
    ]
    group = {"@type": "ProductGroup", "name": name, "hasVariant": variants}
    return page(markup=f'<script type="application/ld+json">{_as_script(group)}</script>')


def product_page(sku, price, *links, **details):
    return page(*links, markup=product_markup(sku, price, **details))


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def in_turn(*replies):
    """Answers with each reply once, and then with the last for good."""
    remaining = list(replies)
    return lambda: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def conditional(shop, header, condition):
    """Serves the shop's routes with a validator, and notes each status."""
    routes, statuses = shop.routes, {}

    def answer(hit):
        if (body := routes.get(hit.path)) is None:
            return None
        version = f'"{hash(body)}"' if header == "ETag" else f"Mon, 0{1 + ('9.99' in body)} Jun 2026 00:00:00 GMT"
        statuses[hit.path] = 304 if hit.headers.get(condition) == version else 200
        return Reply(body * (statuses[hit.path] == 200), statuses[hit.path], {header: version})

    shop.routes, shop.otherwise = {}, answer
    return routes, statuses


class Shop:
    """`routes` maps a path to text, a Reply, or a function that gives either. Each shop is a site of its own.

    `otherwise` gets the hits on other paths, and gives the same, or None for a 404.
    """

    def __init__(self, routes=None, *, address=None, port=0, delay=0, tls=None, otherwise=lambda hit: None):
        self.otherwise = otherwise
        self.routes = dict(routes or {})
        self.prices = {}
        self.hits = []
        self.connections = 0
        self.delay = delay
        self.site = address or next(_addresses)
        self._tls = tls
        self._closed = threading.Event()
        self._listener = socket.create_server((self.site, port), backlog=128)
        # The kernel stamps each arrival, so a busy test process cannot blur the pace.
        self._listener.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://{self.site}:{self.port}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def stock(self, count, per_page=20):
        """Each product is linked from one listing only, so that one lost page shows."""
        listings = [f"/c/{start}" for start in range(0, count, per_page)]
        self.routes["/"] = page(*listings)
        for start in range(0, count, per_page):
            numbers = range(start, min(start + per_page, count))
            self.routes[f"/c/{start}"] = page("/", *listings[:30], *(f"/p/{number}" for number in numbers))
        for number in range(count):
            self.set_price(number, f"{1 + number % 97}.{number % 100:02}")
        return self

    def set_price(self, number, price, regular=None):
        sku = f"{self.site}-{number}"
        self.prices[sku] = price
        self.routes[f"/p/{number}"] = product_page(sku, price, "/", "/c/0", regular=regular)

    def as_by_proxy(self, hit):
        """The `otherwise` of a shop that plays this one's proxy."""
        return self.routes.get(hit.path.removeprefix(self.url[:-1]))

    @property
    def paths(self):
        return [hit.path for hit in self.hits if hit.path not in ("/robots.txt", "/sitemap.xml")]

    @property
    def fetched_twice(self):
        return [path for path, count in Counter(self.paths).items() if count > 1]

    def busiest(self, seconds=1.0, since=0.0):
        """The most requests in any span of that length. A hundredth is left off, for the timers' slack."""
        times, most, first = sorted(hit.time for hit in self.hits if hit.time >= since), 0, 0
        for last, moment in enumerate(times):
            while moment - times[first] >= seconds - 0.01:
                first += 1
            most = max(most, last - first + 1)
        return most

    def close(self):
        self._closed.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, connection):
        self.connections += 1
        with suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                connection = self._tls.wrap_socket(connection, server_side=True)
            while (hit := self._read(connection)) and not self._closed.is_set():
                self.hits.append(hit)
                reply = (
                    self.routes[hit.path] if hit.path in self.routes else self.otherwise(hit) or Reply("Not found", 404)
                )
                reply = reply() if callable(reply) else reply
                reply = reply if isinstance(reply, Reply) else Reply(reply)
                if self._closed.wait(reply.delay or self.delay) or reply.hang_up:
                    break
                connection.sendall(_serialised(reply))
                while reply.endless and not self._closed.wait(reply.endless[1]):
                    connection.sendall(reply.endless[0])
        connection.close()

    def _read(self, connection):
        if self._tls:
            data, arrived = connection.recv(65536), time.time()
        else:
            data, stamps, _, _ = connection.recvmsg(65536, 64)
            seconds, nanoseconds = struct.unpack("qq", stamps[0][2]) if stamps else (time.time(), 0)
            arrived = seconds + nanoseconds / 1e9
        while data and b"\r\n\r\n" not in data and (more := connection.recv(65536)):
            data += more
        if b"\r\n\r\n" not in data:
            return None
        first, *lines = data.decode("latin-1").strip().split("\r\n")
        return Hit(arrived, first.split(" ")[1], {n.lower(): v for n, _, v in (x.partition(": ") for x in lines)})


def _serialised(reply):
    body = reply.body.encode() if isinstance(reply.body, str) else reply.body
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body), **reply.headers}
    if reply.endless:
        del headers["Content-Length"]
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {reply.status} Status\r\n{head}\r\n".encode(errors="surrogateescape") + body
