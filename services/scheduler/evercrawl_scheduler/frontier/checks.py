"""Refuses a record that no service would have sent, before it has changed anything."""

from evercrawl_core.contracts.packing import unpack_links
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.frontier import Report, SeedOrder
from evercrawl_core.errors import BadRecordError
from evercrawl_core.seeds.sealing import as_listed
from evercrawl_core.seeds.validation import InvalidSeedError, parse_entry
from evercrawl_core.web.urls import is_web_url


def check_order(order: SeedOrder) -> None:
    try:
        if order.seed:
            parse_entry(to_plain(as_listed(order.seed, order.sealed)))
    except InvalidSeedError as error:
        raise BadRecordError(str(error)) from error


def check_urls(*urls: str | None) -> None:
    if not all(url is None or (is_web_url(url) and "/" in url[8:]) for url in urls):
        raise BadRecordError("it holds a link that is not an absolute URL")


def checked_links(report: Report) -> list[str]:
    links = unpack_links(report.links)
    check_urls(
        *links, *report.sitemaps, report.final_url, report.feed_url, *(report.feed.next_urls if report.feed else ())
    )
    if not 0 <= (report.retry_after or 0) < 10**6:
        raise BadRecordError("a report holds an impossible retry_after")
    return links
