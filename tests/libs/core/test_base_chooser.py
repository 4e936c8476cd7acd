import asyncio
import time
from dataclasses import replace
from datetime import UTC, datetime

import time_machine

from evercrawl_core.contracts.based_body import BasedBody
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import body_digest, pack, unpack
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.runtime.kafka.base_chooser import BASE_SECONDS, BaseChooser
from support.themes import noise


class Sender:
    def __init__(self):
        self.bases = []
        self._chooser = BaseChooser(self._publish)

    async def _publish(self, base):
        self.bases.append(base.body)
        return len(self.bases) - 1

    async def send(self, whole, market=None):
        """Returns how much was sent."""
        report = Report(Ticket("shop.example", "run", "", 0), Outcome.FETCHED)
        response = Response(
            report, "https://shop.example/", [], datetime.now(UTC), body=whole, hints=Hints(market=market)
        )
        sent = await self._chooser.smallest_body(response)
        if based := BasedBody.within(sent):
            assert unpack(bytes(replace(based, base=self.bases[based.place.offset]))) == unpack(whole)
        assert body_digest(sent) == body_digest(whole)
        return len(sent)

    def sizes(self, *themes, market=None):
        async def send_all():
            return [await self.send(pack(f"{n} {noise(theme)}".encode()), market) for n, theme in enumerate(themes)]

        return asyncio.run(send_all())


def test_a_poor_base_gives_way_and_an_odd_page_does_not_replace_a_good_one():
    sender = Sender()
    sizes = sender.sizes("home", "error", *["product"] * 5, "error", "product", "product")
    assert [size < 200 for size in sizes[4:]] == [True, True, True, False, True, True]
    assert len(sender.bases) == 2


def test_pages_with_nothing_in_common_make_few_bases():
    sender = Sender()
    sender.sizes(*range(100))
    assert len(sender.bases) < 8


def test_a_market_has_its_own_base_and_an_old_one_is_not_used():
    sender = Sender()
    sender.sizes(1, 1, 1)
    sender.sizes(1, 1, 1, market="fr")
    with time_machine.travel(time.time() + BASE_SECONDS + 1):
        sender.sizes(1, 1)
    assert len(sender.bases) == 3


def test_a_broken_body_goes_as_it_is_and_is_no_base():
    sender, broken = Sender(), b"\x1f\x8b\x08\0" + noise(0).encode()
    assert ([asyncio.run(sender.send(broken)) for _ in range(3)], sender.bases) == ([len(broken)] * 3, [])


def test_a_base_is_kept_until_both_topics_have_let_go_of_its_pages():
    def seconds(topic, *names):
        return sum(int(spec_of(topic).config[f"{name}.ms"]) for name in names) / 1000

    needed = sum(seconds(topic, "retention", "segment") for topic in (Topic.RESPONSES, Topic.PAGES))
    assert seconds(Topic.BASES, "retention") > needed + BASE_SECONDS
