"""Passes each report on to the scheduler, with only the links that are worth its while."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack_links, unpack_links
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.links import Discovery
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.feeds.items import FeedItem, pack_items, unpack_items
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.stage import Outbox, Stage
from evercrawl_core.web.link_rules import reason_to_drop
from evercrawl_core.web.urls import host_of, site_of, url_key
from evercrawl_url_filter.recent_links import RecentLinks

PART, FEED_PART = 2000, 500


class SharedMemory(Protocol):
    """What all replicas have passed on."""

    async def unseen(self, run_id: str, items: list[str]) -> list[str]: ...

    async def mark(self, run_id: str, items: list[str]) -> None: ...


class UrlFilter:
    def __init__(self, outbox: Outbox, shared: SharedMemory | None) -> None:
        self._outbox = outbox
        self._shared = shared
        self._recent = RecentLinks()

    def stage(self) -> Stage:
        return Stage(self._handle, (Discovery,), concurrency=64, on_bad=self._on_bad)

    async def _handle(self, discovery: Discovery) -> None:
        links = unpack_links(discovery.report.links)
        discovery = replace(discovery, report=replace(discovery.report, robots=f"{zlib.crc32(discovery.robots):x}"))
        dropped: Counter[str] = Counter()
        if discovery.report.outcome == Outcome.FEED:  # a feed may be served from another host of its site
            hosts = {host_of(link) for link in links if site_of(link) == discovery.site}
            discovery = replace(discovery, scope=[*discovery.scope, *hosts])
        is_listing = discovery.report.outcome in (Outcome.SITEMAP, Outcome.FEED)
        take = self._take_listed if is_listing else self._take_linked
        new = await take(discovery, links, dropped)
        for fate, count in {"new": new, "seen": len(links) - new - dropped.total(), **dropped}.items():
            metrics.LINKS.labels(fate).inc(count)

    async def _take_listed(self, discovery: Discovery, links: list[str], dropped: Counter[str]) -> int:
        """A sitemap's URLs are not marked: the scheduler must still hear which page links each of them first."""
        reasons = [reason_to_drop(link, discovery) for link in links]
        dropped.update(filter(None, reasons))
        kept = [link for link, reason in zip(links, reasons, strict=True) if not reason]
        await self._pass_on(discovery.report, kept, dropped)
        return len(kept)

    async def _take_linked(self, discovery: Discovery, links: list[str], dropped: Counter[str]) -> int:
        run_id = discovery.ticket.run_id
        candidates: dict[str, str] = {}
        spellings = []  # remembered too, which spares a repeated link the making of its key
        for link in self._recent.unknown(run_id, links):
            # Salted by run, so that a false positive never hides the same URL twice.
            item = run_id + url_key(link, discovery.ignore_params)
            if item not in self._recent:
                if reason := reason_to_drop(link, discovery):
                    dropped[reason] += 1
                    continue
                candidates.setdefault(item, link)
            spellings.append(run_id + link)
        new = await self._shared.unseen(run_id, list(candidates)) if self._shared else list(candidates)
        await self._pass_on(discovery.report, [candidates[item] for item in new], dropped)
        # Only now: a link that was marked and then lost in a crash would be lost for the whole run.
        self._recent.add([*candidates, *spellings])
        if self._shared:
            await self._shared.mark(run_id, new)
        return len(new)

    async def _pass_on(self, report: Report, links: list[str], dropped: Counter[str]) -> None:
        """In parts, to keep the scheduler's transactions small. The outcome goes last, so no run ends early."""
        report = replace(report, dropped_links=dict(dropped + Counter(report.dropped_links)))
        *parts, last = _parts_of(report, links)
        for part in parts:
            await self._outbox.send(Topic.FRONTIER, replace(part, outcome=Outcome.MORE_LINKS, sitemaps=[]))
        await self._outbox.send(Topic.FRONTIER, last)

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        await self._outbox.send(Topic.FRONTIER, Report(ticket, Outcome.DEAD_LETTER, reason))


def _parts_of(report: Report, links: list[str]) -> Iterator[Report]:
    """A feed's items go with their links."""
    items, size = defaultdict[str, list[FeedItem]](list), FEED_PART if report.feed else PART
    for item in unpack_items(report.feed.items) if report.feed else ():
        items[item.url].append(item)
    for start in range(0, len(links) or 1, size):
        part = links[start : start + size]
        feed = report.feed and replace(report.feed, items=pack_items([one for link in part for one in items[link]]))
        yield replace(report, links=pack_links(part), feed=feed)
