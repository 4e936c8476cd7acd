"""Turns each response into one report with its links, and passes pages on to the extractors."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.links import Discovery
from evercrawl_core.contracts.records.requests import UrlKind
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import TooLargeError
from evercrawl_core.runtime.stage import Outbox, Stage
from evercrawl_core.web.urls import host_of, origin_of
from evercrawl_extraction.responses.reading import ended, page_in

Read = Callable[[Response], Awaitable[tuple[Report, str | None]]]  # `read_response`, in a parser's process


class RawExtractor:
    def __init__(self, outbox: Outbox, read: Read) -> None:
        self._outbox = outbox
        self._read = read

    def stage(self) -> Stage:
        return Stage(self._handle, (Response,), concurrency=32, on_bad=self._on_bad, is_trivial=_needs_no_reading)

    async def _handle(self, response: Response) -> None:
        report, canonical = response.report, None
        if not _needs_no_reading(response):
            try:
                report, canonical = await self._read(response)
            except TooLargeError as error:
                report = ended(response, Outcome.TOO_LARGE, str(error))
        if report.outcome not in (Outcome.FETCHED, Outcome.SITEMAP, Outcome.FEED):
            await self._outbox.send(Topic.LINKS, Discovery(report, "", []))
            return
        # A seed may have only just redirected to its host. A sitemap's host is not the shop's.
        scope = [*response.scope, host_of(response.url)] if response.kind == UrlKind.SEED else response.scope
        hints, rules = response.hints, response.link_rules
        sent = [
            self._outbox.send(
                Topic.LINKS,
                Discovery(report, origin_of(response.url), scope, response.robots, rules, hints.ignore_params),
            )
        ]
        if report.outcome != Outcome.SITEMAP:
            page = replace(page_in(response, report, canonical), is_feed=report.outcome == Outcome.FEED)
            sent.append(self._outbox.send(Topic.PAGES, page))
        await asyncio.gather(*sent)

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        await self._outbox.send(Topic.LINKS, Discovery(Report(ticket, Outcome.DEAD_LETTER, reason), "", []))


def _needs_no_reading(response: Response) -> bool:
    return response.report.is_unchanged or not (response.report.outcome == Outcome.FETCHED or response.body)
