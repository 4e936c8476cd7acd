"""The matcher works bit by bit and may die at any write. It must end where one pass over everything would."""

import asyncio
import random
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from evercrawl import match
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.catalog import CatalogEdit, Product
from evercrawl_core.contracts.records.offers import Offer, OfferUpdate
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership
from evercrawl_matcher.matcher import Matcher
from evercrawl_store.catalog_views import matches_of_site, why_behind
from evercrawl_store.cells import Cell
from evercrawl_store.observations import Parts
from evercrawl_store.store import Store
from evercrawl_writer.writer import writer_stage
from support.ring import Crashing

SITES = ("one.example", "two.example")
THINGS = ("Aria steel kettle", "Molino hand grinder", "Brava espresso beans", "Sonix WH-900 headphones")
DETAILS = ("", "black", "white", "1 kg", "500 g", "pro", "with case", "new edition")
NOW = datetime(2027, 1, 1, tzinfo=UTC)


class Installation:
    def __init__(self, crashes=()):
        self.backend = Crashing()
        self.store, self.offers, self._crashes = Store(self.backend, Settings()), {}, list(crashes)
        self._start()

    def _start(self):
        self._writer, self._matcher = writer_stage(self.store, self), Matcher(self.store, self).stage(Ownership(0))

    async def send(self, topic, record):
        self.backend.step()
        if topic == Topic.MATCHES:
            await self._writer.handle(record)

    async def persist(self, work):
        """After a crash all memory is gone, and the record comes again."""
        while True:
            self.backend.crash_in(self._crashes[-1:])
            self._crashes = self._crashes[:-1]
            with suppress(FatalError):
                await work()
                return self.backend.crash_in(())
            self._start()

    async def offer(self, site, offer_id, name, *, is_listed=True, is_stored=True):
        offer, gone = Offer(name=name, price=Decimal(10), currency="EUR"), None if is_listed else NOW
        self.offers[site, offer_id] = row = to_plain(offer) | dict(
            site=site, offer_id=offer_id, delisted_at=gone and "x"
        )
        await self.store.offers.put_history(site, offer_id, "20270101", Cell(None, 1), Parts(), None)
        if is_stored:
            await self.store.offers.put_latest(site, offer_id, Cell(row, None), None)
        await self.persist(lambda: self._matcher.handle(OfferUpdate(site, offer_id, None, offer, gone)))

    async def edit(self, products, removed=()):
        await self.persist(lambda: self._writer.handle(CatalogEdit(None, products, list(removed))))
        await self.catch_up()

    async def catch_up(self):
        await self.persist(lambda: self._matcher.tend(True))

    def matches(self):
        found = (rows for site in SITES for _, rows in matches_of_site(self.store, site, ["matched", "review"]))
        return {(row["id"], row["site"], row["offer_id"], row["status"]) for rows in found for row in rows}


def matched_offers():
    return next(iter(metrics.MATCHED_OFFERS.collect())).samples[0].value


@pytest.mark.parametrize("seed", range(12))
def test_any_order_and_any_crashes_end_as_one_pass_does(seed):
    dice = random.Random(seed)
    names = dice.sample([f"{thing} {detail}".strip() for thing in THINGS for detail in DETAILS], 20)
    products = [Product(f"P{number}", name) for number, name in enumerate(names[:8])]
    installation = Installation(dice.choices(range(12), k=40))

    async def live():
        first, last = sorted(dice.sample(range(40), 2))
        for step in range(40):
            if step == first:
                await installation.edit([*products[:3], Product("old", names[9]), Product("P3", names[10])])
            if step == last:
                await installation.edit(products[3:], ["old"])
            place = dice.choice(SITES), f"o{dice.randrange(10)}"
            await installation.offer(*place, dice.choice(names), is_listed=dice.random() < 0.85)
        await installation.catch_up()

    asyncio.run(live())
    on_sale = [row for row in installation.offers.values() if not row["delisted_at"]]
    expected = {
        (one["left"], one["site"], one["right"], one["status"]) for one in match(map(to_plain, products), on_sale)
    }
    assert installation.matches() == expected != set()
    by_product = installation.store.matches.of_products(["old", *(one.id for one in products)])
    listed = (one for one in by_product if not installation.offers[one["site"], one["offer_id"]]["delisted_at"])
    assert {(one["id"], one["site"], one["offer_id"], one["status"]) for one in listed} == expected
    assert why_behind(installation.store) is None


def test_an_edit_of_the_catalogue_costs_only_the_offers_that_it_concerns():
    dice, installation = random.Random(1), Installation()
    names = [" ".join("".join(dice.choices("abcdefghijklmnop", k=7)) for _ in range(3)) for _ in range(41)]

    async def live():
        for number, name in enumerate(names):
            await installation.offer(SITES[0], f"o{number}", name)
        await installation.edit([Product(f"P{number}", name) for number, name in enumerate(names[:40])])
        before = matched_offers()
        await installation.edit([Product("P0", names[0], price=Decimal(5))])
        await installation.offer(SITES[0], "o1", names[1])
        assert matched_offers() == before
        await installation.edit([Product("P40", names[40])], ["P2"])
        assert 2 <= matched_offers() - before < 10

    asyncio.run(live())
    assert installation.matches() == {(f"P{n}", SITES[0], f"o{n}", "matched") for n in range(41) if n != 2}


def test_an_offer_that_is_published_and_not_yet_stored_meets_a_new_catalogue():
    installation = Installation()

    async def live():
        await installation.offer(SITES[0], "o1", THINGS[0], is_stored=False)
        await installation.edit([Product("P1", THINGS[0])])
        return await installation.store.matches.fetch(SITES[0], "o1")

    assert asyncio.run(live())[0].product_id == "P1"
