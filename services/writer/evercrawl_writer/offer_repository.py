"""Loads and saves offers. A save publishes its changes before it writes the offer, so a replay loses none."""

from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from datetime import datetime

from evercrawl_core.contracts.records.matches import UndercutCheck
from evercrawl_core.contracts.records.offers import OfferUpdate
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_core.runtime.stage import Outbox
from evercrawl_store.cells import Cell
from evercrawl_store.clue_keys import page_keys
from evercrawl_store.documents import Document, offer_in
from evercrawl_store.observations import Parts
from evercrawl_store.offers import MEMORY, descriptions_in
from evercrawl_store.store import Store
from evercrawl_writer.catalog.own_shop import OwnShopCopy
from evercrawl_writer.catalog.undercuts import Undercuts
from evercrawl_writer.offers.clues import Clues, parents_keys, relatives_keys
from evercrawl_writer.offers.known_offer import DESCRIBED, KnownOffer

MAX_RELATIVES = 40  # with one clue, beside the variants of a few pages like the one at hand
_PUBLISHED = (*(name for name in DESCRIBED if name not in ("specifications", "image")), "market", "delisted_at")


class OfferRepository:
    """With no outbox it saves nothing, for a dry run."""

    def __init__(self, store: Store, outbox: Outbox | None) -> None:
        self.store = store
        self.outbox = outbox
        self._locks = KeyedLocks()
        self._undercuts = Undercuts(store)
        self.own_shop = OwnShopCopy(store, outbox) if outbox else None

    async def on_page(self, site: str, url: str, market: str | None, ignored: list[str]) -> set[str]:
        """The ids of the offers that the page may have held."""
        found = await together(self.store.clues.offer_ids(site, key) for key in page_keys(url, market, ignored))
        return {offer_id for ids in found for offer_id in ids}

    async def relatives(self, site: str, clues: list[Clues]) -> set[str]:
        keys = {key for one in clues for key in relatives_keys(one) | parents_keys(one)}
        found = await together(
            self.store.clues.offer_ids_if_few(site, key, MAX_RELATIVES + 4 * len(clues)) for key in keys
        )
        return {offer_id for ids in found for offer_id in ids}

    @asynccontextmanager
    async def opened(self, site: str, offer_ids: Iterable[str]) -> AsyncIterator[list[KnownOffer]]:
        """Loads those that exist, and locks them until the block ends."""
        ids = sorted(offer_ids)
        async with self._locks.of(ids):
            cells = await together(self.store.offers.fetch_latest(site, offer_id) for offer_id in ids)
            yield [KnownOffer.load(cell.document, cell.stamp) for cell in cells if cell and cell.document]

    async def save(self, offers: Iterable[KnownOffer]) -> None:
        """Not atomic: if it is interrupted, only some may be written."""
        offers = list(offers)
        if self.outbox is None or self.own_shop is None or not offers:
            return
        parts = {offer: await self._cut_up_history(offer) for offer in offers}
        edited = [(offer, offer.document()) for offer in offers]
        for currency in {document["currency"] for _, document in edited} - {None}:
            await self.store.catalog.note_currency(currency)
        await self.own_shop.follow(edited[0][1]["site"], [(offer.stored, document) for offer, document in edited])
        compared = await together(self._undercuts.changes_of(offer) for offer, _ in edited if offer.changes)
        changes = [change for ones in compared for change in ones]
        sends = [self.outbox.send(Topic.PRICE_CHANGES, change) for change in changes]
        sends += (
            self.publish(offer)
            for offer, document in edited
            if _published_part(document) != _published_part(offer.stored)
        )
        await together(
            [*sends, *(write for one in offers for write in self._index_and_history_writes(one, parts[one]))]
        )
        if changes:
            await self.store.changes.put(changes)
        await together(self._put_latest(offer, document) for offer, document in edited if document != offer.stored)

    async def check_undercut(self, check: UndercutCheck) -> None:
        """Under the offer's lock, so that either this or the offer's own next change tells of it."""
        async with self.opened(check.site, [check.offer_id]) as found:
            if self.outbox and found and (change := await self._undercuts.answer(check, found[0])):
                await self.outbox.send(Topic.PRICE_CHANGES, change)
                await self.store.changes.put([change])

    def publish(self, offer: KnownOffer) -> Awaitable[None]:
        assert self.outbox
        row, memory = offer.row, offer.memory
        update = OfferUpdate(
            row["site"],
            offer.id,
            row["market"],
            offer_in(row),
            datetime.fromisoformat(row["delisted_at"]) if row["delisted_at"] else None,
            memory.merged_into,
            memory.is_withdrawn,
        )
        return self.outbox.send(Topic.OFFERS, update)

    async def _cut_up_history(self, offer: KnownOffer) -> dict[str, Parts]:
        """By run. The offer remembers its latest descriptions, so that the next run need not write them again."""
        site, latest = offer.row["site"], offer.row["run_id"]
        parts = {run: await self.store.offers.parts_of(site, cell.document) for run, cell in offer.history.items()}
        if latest in parts:
            offer.memory.descriptions = list(parts[latest].descriptions)
        return parts

    def _index_and_history_writes(self, offer: KnownOffer, parts: dict[str, Parts]) -> Iterable[Awaitable[None]]:
        site, stored = offer.row["site"], descriptions_in(offer.stored) if offer.stored else None
        for key in offer.clue_keys() - offer.indexed if offer.indexed is not None else ():
            yield self.store.clues.put(site, key, offer.id)
        for run_id, cell in offer.history.items():
            yield self.store.offers.put_history(site, offer.id, run_id, cell, parts[run_id], stored)

    async def _put_latest(self, offer: KnownOffer, document: Document) -> None:
        offer.stamp = offer.next_stamp
        await self.store.offers.put_latest(offer.row["site"], offer.id, Cell(document, offer.stamp), offer.stored)
        offer.stored, offer.indexed, offer.changes, offer.history = document, None, [], {}


def _published_part(document: Document | None) -> object:
    memory = document.get(MEMORY, {}) if document else {}
    return document and (
        [document.get(name) for name in _PUBLISHED],
        memory.get("merged_into"),
        bool(memory.get("is_withdrawn")),
    )
