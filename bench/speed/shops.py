"""Loopback shops, in a process of their own, whose CPU time is not counted."""

import asyncio
import itertools
import multiprocessing
import socket
from collections import Counter
from dataclasses import dataclass
from functools import partial

import uvloop

from speed import pages

_addresses = (f"127.1.{n // 250}.{1 + n % 250}" for n in itertools.count())
_ROBOTS = pages.gzipped(pages.Part("User-agent: *\nDisallow: /cart\n"))


@dataclass(frozen=True)
class Catalogue:
    products: int
    is_light: bool = False  # pages of 1 kB, which leave only the cost of the crawl itself
    delay: float = 0.0  # of each product's page
    per_listing: int = pages.PER_LISTING

    def page(self, site: str, path: str, day: int) -> bytes | None:
        kind, _, name = path.partition("?")[0].strip("/").partition("/")
        if kind == "product":
            return pages.product_page(site, int(name.rpartition("-")[2]), self.products, day, is_light=self.is_light)
        if kind == "listing":
            start = int(name) * self.per_listing
            numbers = range(start, min(start + self.per_listing, self.products))
            return pages.listing_page(numbers, [], day, is_light=self.is_light)
        if kind in ("", "section"):
            listings = [f"/listing/{number}" for number in range(-(-self.products // self.per_listing))]
            return pages.listing_page(range(0), listings, day, is_light=self.is_light)
        return _ROBOTS if kind == "robots.txt" else None


class Shops:
    """A context manager."""

    def __init__(self, count: int, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._listeners = {site: socket.create_server((site, 0)) for site in itertools.islice(_addresses, count)}
        self.urls = [f"http://{site}:{listener.getsockname()[1]}/" for site, listener in self._listeners.items()]
        self._served = multiprocessing.RawValue("q")
        self._day = multiprocessing.RawValue("q")
        self._process = multiprocessing.get_context("fork").Process(target=lambda: uvloop.run(self._serve()))

    def __enter__(self) -> "Shops":
        self._process.start()
        for listener in self._listeners.values():
            listener.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()

    @property
    def served(self) -> int:
        """Pages, but for robots.txt."""
        return self._served.value

    def begin_the_next_day(self) -> None:
        self._day.value += 1
        self._served.value = 0

    def check(self, offers: list[dict]) -> None:
        truth = self._prices(self._day.value).items()
        found = [(offer["sku"], offer["price"]) for offer in offers]
        assert sorted(found) == sorted(truth), f"{len(found)} offers, of which {len({*found} & {*truth})} are right"

    def check_changes(self, changes: list[dict]) -> None:
        """Of the first two days."""
        old, new = self._prices(self._day.value - 1), self._prices(self._day.value)
        truth = [(sku, "new", None, price) for sku, price in old.items()]
        truth += [(sku, "price", old[sku], price) for sku, price in new.items() if price != old[sku]]
        found = [
            (one["sku"], one["kind"], one["old"] and one["old"]["price"], one["new"] and one["new"]["price"])
            for one in changes
        ]
        assert Counter(found) == Counter(truth), f"{len(found)} changes, and the truth has {len(truth)}"

    def _prices(self, day: int) -> dict[str, str]:
        numbers = range(self._catalogue.products)
        return {pages.sku_of(site, n): pages.price_of(n, day) for site in self._listeners for n in numbers}

    async def _serve(self) -> None:
        for site, listener in self._listeners.items():
            await asyncio.start_server(partial(self._answer, site), sock=listener)
        await asyncio.Future()

    async def _answer(self, site: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                if self._catalogue.delay and path.startswith("/product/"):
                    await asyncio.sleep(self._catalogue.delay)
                body = self._catalogue.page(site, path, self._day.value)
                self._served.value += body is not None and body is not _ROBOTS
                kind = "text/plain" if body is _ROBOTS else "text/html; charset=utf-8"
                head = f"200 OK\r\nContent-Type: {kind}\r\nContent-Encoding: gzip" if body else "404 Not Found"
                writer.write(f"HTTP/1.1 {head}\r\nContent-Length: {len(body or b'')}\r\n\r\n".encode() + (body or b""))
        except (asyncio.IncompleteReadError, ConnectionError, RuntimeError):  # the crawler has hung up
            writer.close()
