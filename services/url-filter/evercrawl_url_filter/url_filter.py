"""Passes each report on to the scheduler, with only the links that are worth its while."""

from collections import Counter
from dataclasses import replace
from typing import Protocol

from evercrawl_core import metrics
from evercrawl_core.outcomes import Outcome
from evercrawl_core.packing import pack_links, unpack_links
from evercrawl_core.records import Discovery, Report, Ticket
from evercrawl_core.stage import Outbox, Stage
from evercrawl_core.topics import Topic
from evercrawl_core.urls import url_key
from evercrawl_url_filter.recent_links import RecentLinks
from evercrawl_url_filter.rules import reason_to_drop

PART = 2000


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
        report, run_id = discovery.report, discovery.ticket.run_id
        links = unpack_links(report.links)
        dropped: Counter[str] = Counter()
        candidates: dict[str, str] = {}
        # A sitemap's URLs are not marked: the scheduler must still hear which page links each of them first.
        is_listed = report.outcome == Outcome.SITEMAP
        spellings = []  # remembered too, which spares a repeated link the making of its key
        for link in links if is_listed else self._recent.unknown(run_id, links):
            # Salted by run, so that a false positive never hides the same URL twice.
            item = run_id + url_key(link, discovery.ignore_params)
            if is_listed or item not in self._recent:
                if reason := reason_to_drop(link, discovery):
                    dropped[reason] += 1
                    continue
                candidates.setdefault(item, link)
            spellings.append(run_id + link)
        new = (
            await self._shared.unseen(run_id, list(candidates)) if self._shared and not is_listed else list(candidates)
        )
        await self._pass_on(
            replace(report, dropped_links=dict(dropped + Counter(report.dropped_links))),
            [candidates[item] for item in new],
        )
        # Only now: a link that was marked and then lost in a crash would be lost for the whole run.
        if not is_listed:
            self._recent.add([*candidates, *spellings])
            if self._shared:
                await self._shared.mark(run_id, new)
        for fate, count in {"new": len(new), "seen": len(links) - len(new) - dropped.total(), **dropped}.items():
            metrics.LINKS.labels(fate).inc(count)

    async def _pass_on(self, report: Report, links: list[str]) -> None:
        """In parts, to keep the scheduler's transactions small. The outcome goes last, so no run ends early."""
        *parts, last = [links[start : start + PART] for start in range(0, len(links), PART)] or [[]]
        for part in parts:
            ahead = replace(report, outcome=Outcome.MORE_LINKS, links=pack_links(part), sitemaps=[])
            await self._outbox.send(Topic.FRONTIER, ahead)
        await self._outbox.send(Topic.FRONTIER, replace(report, links=pack_links(last)))

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        await self._outbox.send(Topic.FRONTIER, Report(ticket, Outcome.DEAD_LETTER, reason))
