import asyncio
from contextlib import suppress

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack_links, unpack_links
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.links import Discovery
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_url_filter.url_filter import UrlFilter

LINK = "https://eu.shop.example/p"


class Outbox:
    def __init__(self):
        self.links, self.is_down = [], False

    async def send(self, _topic, report):
        if self.is_down:
            raise ConnectionError
        self.links += unpack_links(report.links)


def offer_link(url_filter, run_id="run", scope="eu.shop.example"):
    report = Report(Ticket("shop.example", run_id, "key", 1), Outcome.FETCHED, links=pack_links([LINK]))
    with suppress(ConnectionError):
        asyncio.run(url_filter.stage().handle(Discovery(report, "https://shop.example", [scope])))


def test_a_link_is_marked_only_once_it_has_been_passed_on_and_only_for_its_run():
    outbox = Outbox()
    url_filter = UrlFilter(outbox, None)
    offer_link(url_filter, scope="shop.example")
    outbox.is_down = True
    offer_link(url_filter)
    outbox.is_down = False
    assert outbox.links == []

    for run_id in ("run", "run", "next run"):
        offer_link(url_filter, run_id)
    assert outbox.links == [LINK, LINK]
