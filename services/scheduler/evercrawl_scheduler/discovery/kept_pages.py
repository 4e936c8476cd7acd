"""What a URL's row keeps of its page, so that a later run need not read the page if it has not changed."""

import json
from dataclasses import replace

from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.pages import STORED_COPY_SECONDS
from evercrawl_core.contracts.records.requests import StoredCopy
from evercrawl_core.web.urls import digest
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import RunRow, UrlRow, UrlState

_OF_LINKS = ("fingerprint", "next_page", "dropped_links", "robots")
_LASTING = (
    *("stored", "final_url", "misses", "reading", "basis", "kept_reading", "links", "links_note"),
    *("is_listing", "linked_at", "prices", "feed_words", "is_by_page"),
)


def carry_over(old: UrlRow, row: UrlRow) -> None:
    """From an earlier run's row."""
    for name in _LASTING:
        setattr(row, name, getattr(old, name))
    if is_half_read(old):
        row.stored = None


def keep_links(row: UrlRow, report: Report) -> None:
    """Only a page has a fingerprint, or a copy."""
    row.links = report.links if report.fingerprint else b""
    row.links_note = json.dumps([getattr(report, name) for name in _OF_LINKS]) if report.stored else ""


def with_kept_links(row: UrlRow, report: Report) -> Report | None:
    """None where robots.txt forbade some of them, and has changed since."""
    kept = dict(zip(_OF_LINKS, json.loads(row.links_note), strict=True))
    is_outdated = "robots_denied" in kept["dropped_links"] and kept["robots"] != report.robots
    return None if is_outdated else replace(report, links=row.links, **kept)


def is_half_read(row: UrlRow) -> bool:
    """Of its report and its verdict only one has come, so its copy and its reading may be of two fetches."""
    return row.state == UrlState.UNJUDGED or (row.verdict is not None and row.state != UrlState.DONE)


def fresh_copy(row: UrlRow, now: float) -> StoredCopy | None:
    """An old one is of no use, so a shop that answers 304 wrongly cannot hide a new price for long."""
    is_fresh = row.stored and row.kept_reading and abs(now - row.stored.fetched_at) < STORED_COPY_SECONDS
    return row.stored if is_fresh else None


def basis_of(state: PartitionState, run: RunRow, url: str) -> str:
    """Changes with any setting by which the same page would give other offers or links."""
    first = state.first_seed(run)
    seed, market = first.seed, first.market
    sections = [(one.url, one.currency, one.rules) for one in state.sites.sections(run.site, market).around(url)]
    of_links = (seed.allow, seed.deny, seed.follow, seed.max_depth, bool(seed.watch), seed.ignore_params, seed.render)
    return digest(repr((market, seed.currency, seed.rules, sections, of_links)))[:10]
