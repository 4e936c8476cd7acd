"""Publishes each page's offers, and then a verdict on the page, whether it had any or not."""

from collections.abc import Awaitable, Callable

from evercrawl_core.contracts.cuts import Cut
from evercrawl_core.contracts.records.frontier import Verdict
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import TooLargeError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.stage import Outbox, Stage
from evercrawl_extraction.observations import Observed

Observe = Callable[[Page], Awaitable[Observed]]  # `observe`, in a parser's process


class ProductExtractor:
    def __init__(self, outbox: Outbox, observe: Observe) -> None:
        self._outbox = outbox
        self._observe = observe

    def stage(self) -> Stage:
        return Stage(self._handle, (Page,), concurrency=32, on_bad=self._on_bad, is_trivial=_needs_no_reading)

    async def _handle(self, page: Page) -> None:
        if _needs_no_reading(page):
            return
        try:
            found, verdict = await self._observe(page)
        except TooLargeError as error:
            await self._outbox.send(Topic.FRONTIER, Verdict(page.ticket, 0, str(error), cuts=[Cut.PAGE]))
            return
        if found.offers:
            await self._outbox.send(Topic.PRODUCTS, found)
        # Only now: the verdict lets the run end, and its end must come after all of its offers.
        await self._outbox.send(Topic.FRONTIER, verdict)
        metrics.OFFERS.inc(len(found.offers))
        for field in verdict.rule_misses:
            metrics.RULE_MISSES.labels(field).inc()

    async def _on_bad(self, ticket: Ticket, reason: str) -> None:
        await self._outbox.send(Topic.FRONTIER, Verdict(ticket, 0, reason))


def _needs_no_reading(page: Page) -> bool:
    return not page.needs_reading
