"""Corrects what one run stored of one page, by a new reading of the same bytes."""

from collections import Counter
from dataclasses import replace

from evercrawl_core.contracts.cuts import may_lack_offers
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.corrections import Reextraction
from evercrawl_store.documents import Document, offer_document, rfc3339
from evercrawl_store.offers import SOURCE, public, source_url
from evercrawl_writer.corrections.revision import Revision, as_observed, make_latest, save_revised
from evercrawl_writer.delisting import MISSES_TO_DELIST
from evercrawl_writer.identity.duplicates import show_one_offer
from evercrawl_writer.identity.pairing import Fits, pair_off
from evercrawl_writer.identity.placement import stays
from evercrawl_writer.identity.unmatched import pair_with_offers
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers import comparison
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import DESCRIBED, STALE, KnownOffer, new_offer, order_in, place_in, unused_id
from evercrawl_writer.offers.places import Place, order_of, place_of


async def correct_page(repository: OfferRepository, reextraction: Reextraction) -> Counter[str]:
    """Counts the observations that it corrected, added and withdrew."""
    page = reextraction.page
    offer_ids = await repository.on_page(page.site, page.url, page.market, page.ignore_params)
    for is_wide in (False, True):
        async with repository.opened(page.site, offer_ids) as offers:
            correction = _PageCorrection(repository, reextraction, offers)
            if await correction.apply(may_add=is_wide):
                break
        offer_ids |= await repository.relatives(page.site, [seen.clues for seen in correction.found])
    return correction.counts


class _PageCorrection:
    def __init__(self, repository: OfferRepository, reextraction: Reextraction, offers: list[KnownOffer]) -> None:
        page = self._page = reextraction.page
        self.found = {place_of(one, page): one for one in page.offers}
        self.counts: Counter[str] = Counter()
        self._repository, self._offers, self._later = repository, offers, reextraction.later
        self._occasion = ChangeContext(
            page.run_id, reextraction.at, "reextracted", salt=f"{reextraction.id} {page.url}"
        )
        self._rows: dict[KnownOffer, Document] = {}  # those of the run
        self._edited: dict[KnownOffer, None] = {}

    async def apply(self, *, may_add: bool) -> bool:
        """False, with nothing done, where an offer is new to the page and it may not add any."""
        for offer in self._offers:
            if row := await self._row_of(offer):
                self._rows[offer] = row
        own = {place_in(row): offer for offer, row in self._rows.items() if source_url(row) == self._page.url}
        elsewhere = self._places([offer for offer in self._rows if offer not in own.values()])
        unseen = [offer for offer in self._offers if offer not in self._rows]
        younger = [offer for offer in unseen if (offer.memory.first_run or "") > self._page.run_id]
        left = list(self.found)
        corrected, repeated = self._pair(left, own, _is_read_anew), self._pair(left, elsewhere, _is_read_anew)
        added = self._pair(left, self._places([offer for offer in unseen if offer not in younger]), stays)
        # A page that has an offer of its own by now may still have repeated another page in this run.
        taken = {*own.values(), *repeated.values()}
        twins = {place_in(row): offer for offer, row in self._rows.items() if offer not in taken}
        parted = self._pair(left, twins, show_one_offer)
        added |= self._pair(left, self._places(younger), stays)
        if left and not may_add:
            return False
        for seen, offer in corrected.items():
            await self._correct(offer, seen)
        for seen, offer in repeated.items():
            self._describe_the_copy(offer, seen)
        for offer in () if may_lack_offers(self._page) else set(own.values()) - set(corrected.values()):
            await self._withdraw(offer)
        related = self._related(left, {*corrected.values(), *repeated.values(), *parted.values(), *added.values()})
        for seen, offer in (added | related).items():
            if offer not in self._rows:
                self._add(offer, seen)
        used_ids = {offer.id for offer in self._offers}
        for seen in (one for one in left if one not in related):
            self._start(seen, used_ids)
        await save_revised(self._repository, *self._edited)
        return True

    async def _row_of(self, offer: KnownOffer) -> Document | None:
        cell, run_id = await self._repository.store.offers.fetch_in_run(offer.id, self._page.run_id), self._page.run_id
        is_its_latest = offer.row["run_id"] == run_id and not offer.memory.is_withdrawn and not offer.memory.merged
        return (cell.document if cell else None) or (as_observed(offer.row) if is_its_latest else None)

    def _places(self, offers: list[KnownOffer]) -> dict[Place, KnownOffer]:
        page = self._page
        places = ((place, offer) for offer in offers if not offer.memory.merged_into for place in offer.memory.places)
        return {place: offer for place, offer in places if place.clues.is_on(page.url, page.market, page.ignore_params)}

    def _pair(self, left: list[Place], owners: dict[Place, KnownOffer], fits: Fits) -> dict[Place, KnownOffer]:
        pairs = pair_off(left, list(owners), fits, owners.__getitem__)
        left[:] = [seen for seen in left if seen not in pairs]
        return {seen: owners[place] for seen, place in pairs.items()}

    def _related(self, left: list[Place], here: set[KnownOffer]) -> dict[Place, KnownOffer]:
        def fits(offer: KnownOffer, known: Place, seen: Place) -> bool:
            if row := self._rows.get(offer):
                return show_one_offer(seen, replace(place_in(row), clues=known.clues))
            is_same_price = seen.has_price_of(offer.lead)
            return seen.has_currency_of(offer.lead) and comparison.has_moved(
                seen.clues, known.clues, is_same_price=is_same_price
            )

        return pair_with_offers(
            left, [one for one in self._offers if one not in here and not one.memory.merged_into], fits
        )

    async def _correct(self, offer: KnownOffer, seen: Place) -> None:
        old = self._rows[offer]
        row = self._read(offer.id, seen) | {SOURCE: old.get(SOURCE, {}) | {"known_as": seen.clues.known_as}}
        if old["url"] != source_url(old):
            row |= {name: old.get(name) for name in DESCRIBED}
        is_its_latest = offer.row["run_id"] == row["run_id"] and source_url(offer.row) == self._page.url
        if public(row) != public(old) or (is_its_latest and _values(row) != _values(offer.row)):
            self.counts["corrected"] += 1
            await self._put(offer, row)

    def _describe_the_copy(self, offer: KnownOffer, seen: Place) -> None:
        for place in self._places([offer]):
            if place.run_id == seen.run_id and len(self._places([offer])) == 1:
                offer.will_change_clues()
                place.clues.describe_as(seen.clues)
                place.price, place.currency = seen.price, seen.currency
                self._edited[offer] = None

    async def _withdraw(self, offer: KnownOffer) -> None:
        self.counts["withdrawn"] += 1
        revision = await Revision.of(self._repository.store, offer)
        revision.put(self._page.run_id, None)
        revision.settle(self._occasion, offer.row["delisted_at"])
        self._edited[offer] = None

    async def _put(self, offer: KnownOffer, row: Document) -> None:
        cell = await self._repository.store.offers.fetch_in_run(offer.id, row["run_id"])
        Revision(offer, {row["run_id"]: cell} if cell else {}).put(row["run_id"], row)
        self._move_on(offer, row, offer.row["delisted_at"])

    def _add(self, offer: KnownOffer, seen: Place) -> None:
        """Only a page that no later run has contradicted brings a delisted offer back."""
        self.counts["added"] += 1
        row, memory = self._read(offer.id, seen), offer.memory
        if order_in(row).follows(offer.order):
            memory.misses = {run: n for run, n in memory.misses.items() if run != seen.run_id and n >= seen.sequence}
        is_back = self._later is None and len(memory.misses) < MISSES_TO_DELIST and order_in(row).follows(offer.order)
        Revision(offer, {}).put(seen.run_id, row)
        self._move_on(offer, row, None if is_back else offer.row["delisted_at"])

    def _start(self, seen: Place, used_ids: set[str]) -> None:
        self.counts["added"] += 1
        row = self._read(unused_id(seen.clues, used_ids), seen)
        offer = new_offer(row, seen)
        Revision(offer, {}).put(seen.run_id, row)
        self._move_on(offer, row, rfc3339(self._occasion.at) if self._later == Outcome.NOT_FOUND else None)
        offer.flag(STALE, is_set=self._later is not None and offer.is_listed)

    def _move_on(self, offer: KnownOffer, row: Document, delisted_at: str | None) -> None:
        memory, self._edited[offer] = offer.memory, None
        if memory.merged_into:
            return
        if memory.is_withdrawn or offer.row["run_id"] == row["run_id"] or order_in(row).follows(offer.order):
            if offer.row["run_id"] != row["run_id"] and not memory.is_withdrawn:
                memory.previous = offer.row | {SOURCE: offer.row.get(SOURCE, {})}
            make_latest(offer, row, self._occasion, delisted_at)
        elif memory.previous and memory.previous["run_id"] == row["run_id"]:
            memory.previous = row

    def _read(self, offer_id: str, seen: Place) -> Document:
        found = self.found[seen]
        source = {"order": list(order_of(self._page)), "variant_id": found.variant_id, "known_as": found.known_as}
        return offer_document(offer_id, found, self._page) | {SOURCE: source}


def _is_read_anew(old: Place, seen: Place) -> bool:
    """The bytes are the same, so only another variant is another offer."""
    ids = old.clues.variant_id, seen.clues.variant_id
    return ids[0] == ids[1] if all(ids) else not comparison.is_other_variant(old.clues, seen.clues)


def _values(row: Document) -> Document:
    """A crash may have come between the history and the latest."""
    return {name: row[name] for name in ("price", "currency", "availability", "sku", "gtin")}
