"""Which feed a shop has, and which reader a feed's page needs."""

from dataclasses import replace
from datetime import datetime

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.urls import fetchable_url
from evercrawl_extraction.feeds import merchant, shopify, vtex, woocommerce
from evercrawl_extraction.feeds.feed_page import FeedPage

_FIRST_PAGES = (woocommerce.first_page, vtex.first_page, shopify.first_page)
_READERS = {woocommerce.PATH: woocommerce.read, vtex.PATH: vtex.read, shopify.PATH: shopify.read}


def feed_of(html: HtmlPage, url: str) -> str | None:
    """The first page of the feed that this page's platform has."""
    return next(filter(None, (first_page(html, url) for first_page in _FIRST_PAGES)), None)


def read_feed(text: str, url: str, at: datetime, total: int | None = None) -> FeedPage | None:
    """None for what is no feed. `total` is what its headers say. It raises FeedError for one that is broken."""
    read = next((read for path, read in _READERS.items() if path in url), None)
    page = read(text, url, total) if read else merchant.read(text, at) if merchant.is_one(text) else None
    if page is None:
        return None
    placed = ((item, fetchable_url(item.url, url)) for item in page.items if item.url)
    return replace(
        page, items=[replace(item, url=link, feed_url=url, fetched_at=at.timestamp()) for item, link in placed if link]
    )
