"""Brings what format 1 stored or sent into format 2. Every id stays."""

from functools import partial

from evercrawl_core.contracts.records.corrections import SiteUpgrade
from evercrawl_core.contracts.records.frontier import PageRole
from evercrawl_core.contracts.records.products import FoundOffer, Observation, PageOffers
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import KeyedLocks, for_each, together
from evercrawl_core.runtime.stage import Outbox
from evercrawl_store.cells import Cell
from evercrawl_store.documents import Document, offer_document
from evercrawl_store.offers import SOURCE
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import KnownOffer, Memory, order_in, place_in
from evercrawl_writer.offers.places import Order


class Upgrade:
    def __init__(self, repository: OfferRepository, outbox: Outbox) -> None:
        self._repository = repository
        self._store = repository.store
        self._outbox = outbox
        self._done: set[str] = set()
        self._locks = KeyedLocks()

    async def ensure(self, site: str) -> None:
        """Indexes a site's offers, publishes them, and has their pages requested: format 1 gave up on some."""
        if site in self._done:
            return
        async with self._locks.of([site]):
            if site not in self._done and not await self._store.clues.covers(site):
                seeds = {run["run_id"]: run["seed"] for run in await self._store.runs.fetch_all(site)}
                await for_each(self._store.offers.fetch_all_latest(site), partial(self._index, site, seeds))
                await self._store.clues.mark_covered(site)
            self._done.add(site)

    async def answer(self, request: SiteUpgrade) -> None:
        await self.ensure(request.site)
        await self._outbox.send(Topic.FRONTIER, request)

    async def take_observation(self, one: Observation) -> None:
        """It names its own offer. The next run of format 2 puts right what that gets wrong."""
        page = PageOffers(one.site, one.run_id, one.offer.url or "", one.fetched_at, [], one.market)
        row: Document = offer_document(one.offer_id, FoundOffer(one.offer, one.price_evidence), page) | {SOURCE: {}}
        async with self._repository.opened(one.site, [one.offer_id]) as found:
            offer = found[0] if found else KnownOffer(row, Memory(is_withdrawn=True, is_from_format_1=True))
            if found and (offer.memory.merged_into or not order_in(row).follows(offer.order)):
                offer.remember_late(row)
            else:
                is_from_format_1 = offer.memory.is_from_format_1
                if is_from_format_1:
                    offer.will_change_clues()
                    offer.memory.places = [place_in(row, is_lead=True)]
                row[SOURCE]["order"] = list(Order(offer.order.sequence, order_in(row).stamp))
                offer.lead.price = one.offer.price
                offer.observe(row, ChangeContext(one.run_id, one.fetched_at))
                offer.memory.is_from_format_1 = is_from_format_1
            await self._repository.save([offer])

    async def _index(self, site: str, seeds: dict[str, str], cell: Cell) -> None:
        if cell.document:
            offer = KnownOffer.load(cell.document, cell.stamp)
            work = [
                self._repository.publish(offer),
                *(self._store.clues.put(site, key, offer.id) for key in offer.clue_keys()),
            ]
            if offer.is_listed and (seed_id := seeds.get(offer.row["run_id"])):
                work.append(self._outbox.send(Topic.FRONTIER, PageRole(site, seed_id, "", offer.row["url"])))
            await together(work)
