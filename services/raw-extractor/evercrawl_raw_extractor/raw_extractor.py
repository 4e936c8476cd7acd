"""Turns each response into one report with its links, and passes pages on to the extractors."""

import asyncio
from dataclasses import replace

from evercrawl_core.challenges import challenge_in
from evercrawl_core.html_tree import TooDeepError, parse_html
from evercrawl_core.outcomes import Outcome
from evercrawl_core.packing import html_text, pack_links, unpack
from evercrawl_core.parser_pool import ParserPool
from evercrawl_core.records import Discovery, Page, Report, Response, Ticket
from evercrawl_core.stage import Outbox, Stage
from evercrawl_core.topics import Topic
from evercrawl_core.urls import host_of, origin_of
from evercrawl_raw_extractor.content_kind import is_html
from evercrawl_raw_extractor.links import find_links


def read_response(response: Response) -> Report:
    report, text = response.report, html_text(unpack(response.body), response.content_type)
    is_fetched = report.outcome == Outcome.FETCHED
    if not is_html(response.content_type, text):
        return replace(report, outcome=Outcome.NOT_HTML, detail=response.content_type or None) if is_fetched else report
    try:
        tree = parse_html(text)
    except TooDeepError as error:
        return replace(report, outcome=Outcome.TOO_LARGE, detail=str(error)) if is_fetched else report
    if challenge := challenge_in(text, tree):
        return replace(report, outcome=Outcome.BLOCKED, detail=f"a challenge page: {challenge!r}", is_challenge=True)
    if not is_fetched:
        return report
    links = find_links(tree, response.url)
    return replace(report, links=pack_links(links.urls), dropped_links=links.dropped)


class RawExtractor:
    def __init__(self, outbox: Outbox, parsers: ParserPool) -> None:
        self._outbox = outbox
        self._parsers = parsers

    def stage(self) -> Stage:
        return Stage(self._handle, (Response,), concurrency=32, on_bad=self._on_bad)

    async def _handle(self, response: Response) -> None:
        report = response.report
        if report.outcome == Outcome.FETCHED or response.body:
            report = await self._parsers.run(read_response, response)
        if report.outcome != Outcome.FETCHED:
            await self._outbox.send(Topic.LINKS, Discovery(report, "", []))
            return
        page = Page(
            report.ticket, response.url, response.fetched_at, response.content_type, response.body, response.hints
        )
        # The page's own host is in scope even if the seed has only just redirected to it.
        discovery = Discovery(
            report, origin_of(response.url), [*response.scope, host_of(response.url)], response.robots
        )
        await asyncio.gather(self._outbox.send(Topic.PAGES, page), self._outbox.send(Topic.LINKS, discovery))

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        await self._outbox.send(Topic.LINKS, Discovery(Report(ticket, Outcome.DEAD_LETTER, reason), "", []))
