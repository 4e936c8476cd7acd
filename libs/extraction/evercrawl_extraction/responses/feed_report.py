"""The report on a page of a catalogue feed. Its links are the pages of its products."""

from evercrawl_core.contracts.outcomes import RETRIED, Outcome
from evercrawl_core.contracts.packing import MAX_PACKED_BYTES, pack_links
from evercrawl_core.contracts.records.frontier import FeedPart, Report
from evercrawl_core.contracts.records.requests import UrlKind
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.feeds.items import pack_items
from evercrawl_extraction.feeds.feed_page import FeedError
from evercrawl_extraction.feeds.platforms import read_feed
from evercrawl_extraction.responses.links import MAX_LISTED_BYTES, resolve
from evercrawl_extraction.responses.sitemaps import HEAD, SitemapError, listed_urls, sitemap_text


def feed_report(response: Response, body: bytes) -> Report | None:
    """None for a response that is no feed, and was not requested as one."""
    if response.kind != UrlKind.FEED and (response.kind != UrlKind.SEED or b"<html" in body[:HEAD].lower()):
        return None
    try:
        text = sitemap_text(body)
        page = read_feed(text, response.url, response.fetched_at, response.feed_total)
    except SitemapError as error:
        if error.outcome in RETRIED:
            return Report(response.ticket, error.outcome, str(error))
        page = None
    except FeedError as error:
        return _of_a_broken_one(response, text, str(error))
    if page is None:
        return _report(response, [], FeedPart(fault="is gone")) if response.kind == UrlKind.FEED else None
    items = pack_items(page.items)
    part = (
        FeedPart(items, page.next_urls, page.fault) if len(items) < MAX_PACKED_BYTES else FeedPart(fault="is too large")
    )
    return _report(response, [item.url for item in page.items], part)


def _of_a_broken_one(response: Response, text: str, fault: str) -> Report | None:
    """A seed's links still lead to its products."""
    listed = listed_urls(text) if response.kind == UrlKind.SEED and "<!ENTITY" not in text else None
    return _report(response, list(listed[0]) if listed else [], FeedPart(fault=fault))


def _report(response: Response, urls: list[str], part: FeedPart) -> Report:
    links = resolve(urls, response.url, response.url, MAX_LISTED_BYTES)
    return Report(response.ticket, Outcome.FEED, links=pack_links(links.urls), dropped_links=links.dropped, feed=part)
