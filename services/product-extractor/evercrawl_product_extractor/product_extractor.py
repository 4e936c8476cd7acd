"""Publishes each page's offers, and then a verdict on the page, whether it had any or not."""

import asyncio

from evercrawl_core import metrics
from evercrawl_core.packing import html_text, unpack
from evercrawl_core.parser_pool import ParserPool
from evercrawl_core.records import Observation, Page, Ticket, Verdict
from evercrawl_core.stage import Outbox, Stage
from evercrawl_core.topics import Topic
from evercrawl_core.urls import digest
from evercrawl_product_extractor.extraction import read_page
from evercrawl_product_extractor.offer_ids import offer_ids


def observe(page: Page) -> tuple[list[Observation], Verdict]:
    reading = read_page(html_text(unpack(page.body), page.content_type), page.url, page.hints)
    ids = offer_ids(reading.offers, page, reading.places)
    observations = [
        Observation(page.site, offer_id, page.ticket.run_id, page.fetched_at, offer, page.hints.market)
        for offer_id, offer in zip(ids, reading.offers, strict=True)
    ]
    product = digest(*sorted(ids)) if ids else ""
    needs_browser = reading.browser_reason is not None
    return observations, Verdict(
        page.ticket, len(ids), None, reading.rule_matches, reading.rule_misses, product, needs_browser
    )


class ProductExtractor:
    def __init__(self, outbox: Outbox, parsers: ParserPool) -> None:
        self._outbox = outbox
        self._parsers = parsers

    def stage(self) -> Stage:
        return Stage(self._handle, (Page,), concurrency=32, on_bad=self._on_bad)

    async def _handle(self, page: Page) -> None:
        observations, verdict = await self._parsers.run(observe, page)
        await asyncio.gather(*(self._outbox.send(Topic.PRODUCTS, observation) for observation in observations))
        # Only now: the verdict lets the run end, and its end must come after all of its offers.
        await self._outbox.send(Topic.FRONTIER, verdict)
        metrics.OFFERS.inc(len(observations))
        for field in verdict.rule_misses:
            metrics.RULE_MISSES.labels(field).inc()

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        await self._outbox.send(Topic.FRONTIER, Verdict(ticket, 0, reason))
