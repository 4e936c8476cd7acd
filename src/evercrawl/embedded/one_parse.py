"""Lets both extractors read a page in one call to a parser, since on one machine they share its processes."""

from collections.abc import Awaitable, Callable
from typing import Any

from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.parsers.pool import ParserPool
from evercrawl_extraction.extraction import read_page
from evercrawl_extraction.observations import Observed, observe, observed
from evercrawl_extraction.responses.reading import page_in, read_response, read_with_html, with_essence


class OneParse:
    def __init__(self, parsers: ParserPool) -> None:
        self._parsers = parsers
        self._observed: dict[Ticket, Observed] = {}  # of the pages that are between the two

    def by_function(self) -> dict[Callable[[Any], Any], Callable[[Any], Awaitable[Any]]]:
        return {read_response: self.read, observe: self.observe}

    async def read(self, response: Response) -> tuple[Report, str | None]:
        try:
            report, canonical, found = await self._parsers.run(read_and_observe, response)
        except BadRecordError:  # a page whose offers cannot be read may still have links
            return await self._parsers.run(read_response, response)
        if found:
            self._observed[response.ticket] = found
        return report, canonical

    async def observe(self, page: Page) -> Observed:
        return self._observed.pop(page.ticket, None) or await self._parsers.run(observe, page)


def read_and_observe(response: Response) -> tuple[Report, str | None, Observed | None]:
    report, canonical, parsed = read_with_html(response)
    if not parsed:
        return report, canonical, None
    page = page_in(response, report, canonical)
    reading = read_page(parsed.html, page.url, page.hints, page.fetched_at.date())
    if parsed.essence:
        report = with_essence(report, parsed.essence.without(reading.card_prices))
    return report, canonical, observed(page, parsed.html, reading)
