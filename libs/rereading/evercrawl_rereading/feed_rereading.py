"""Reads a run's stored feed again, for the price and the stock of the offers that it gave."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter

from evercrawl_core.contracts.packing import MAX_SITEMAP_BYTES, unpack
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.feeds.agreement import with_prices_of
from evercrawl_core.feeds.items import FeedItem, offers_of, pack_items, unpack_items
from evercrawl_extraction.feeds.feed_page import FeedError
from evercrawl_extraction.feeds.platforms import read_feed
from evercrawl_extraction.responses.sitemaps import sitemap_text
from evercrawl_store.documents import Document, offer_in
from evercrawl_store.offers import SOURCE
from evercrawl_store.run_views import offers_of_page
from evercrawl_store.store import Store


def feed_url_of(row: Document) -> str | None:
    """The page of a feed that gave this observation."""
    return row.get(SOURCE, {}).get("feed") or None


def feed_text(page: Page) -> str:
    return sitemap_text(unpack(page.body, MAX_SITEMAP_BYTES))


def feed_items(page: Page) -> list[FeedItem]:
    """It runs in a parser's process."""
    try:
        read = read_feed(feed_text(page), page.url, page.fetched_at)
    except FeedError:
        return []
    return read.items if read else []


def fed_rows(store: Store, site: str, run_id: str, url: str, hints: Hints) -> list[Document]:
    """What that run took from its feed for a product's page."""
    of_the_page = {"market": hints.market, "ignore_params": hints.ignore_params}
    rows = offers_of_page(store, {"site": site, "run_id": run_id, "url": url, "hints": of_the_page})
    return [row for row in rows if feed_url_of(row)]


class StoredFeed:
    """A product's variants may be on other pages of it, so its items wait in a scratch file."""

    def __init__(self, store: Store, run: Document) -> None:
        self._store, self._run, self._hints = store, run, Hints()
        self._scratch = sqlite3.connect("")
        self._scratch.execute("CREATE TABLE items (url TEXT, item BLOB)")

    def add(self, page: Page, items: list[FeedItem]) -> None:
        self._hints = page.hints
        self._scratch.executemany("INSERT INTO items VALUES (?, ?)", ((item.url, pack_items([item])) for item in items))

    def products(self) -> Iterator[PageOffers]:
        """Those that the run published from it, as they read today. Afterwards it is closed."""
        with closing(self._scratch):
            rows = self._scratch.execute("SELECT url, item FROM items ORDER BY url, rowid")
            for url, group in groupby(rows, itemgetter(0)):
                if page := self._product(url, offers_of([item for _, one in group for item in unpack_items(one)])):
                    yield page

    def _product(self, url: str, fed: list[FoundOffer]) -> PageOffers | None:
        site, run_id, hints = self._run["site"], self._run["run_id"], self._hints
        rows = fed_rows(self._store, site, run_id, url, hints)
        if not (offers := with_prices_of(fed, [_found_in(row) for row in rows])):
            return None
        at, visit = datetime.fromisoformat(rows[0]["fetched_at"]), replace(hints.visit, url=url)
        page = PageOffers(site, run_id, rows[0][SOURCE].get("url") or rows[0]["url"], at, offers, hints.market, visit)
        return replace(page, ignore_params=hints.ignore_params, feed_url=feed_url_of(rows[0]), is_filled_in=True)


def _found_in(row: Document) -> FoundOffer:
    offer, source = offer_in(row), row[SOURCE]
    return FoundOffer(offer, row["price_evidence"], source.get("variant_id"), known_as=source.get("known_as"))
