"""At a run's end, delists the offers that are gone, and flags those whose pages keep failing as stale.

A miss is a run in which the offer's page answered without it. A silence is a run in which the page gave no answer.
"""

from collections import Counter
from datetime import datetime

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import PageRole
from evercrawl_core.contracts.records.products import Absence
from evercrawl_core.contracts.records.status import RunState, RunStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import for_each
from evercrawl_core.runtime.stage import Outbox
from evercrawl_core.web.page_addresses import page_key
from evercrawl_store.documents import rfc3339, write_stamp
from evercrawl_store.offers import source_url
from evercrawl_store.store import Store
from evercrawl_writer.identity.duplicates import may_have_become, show_one_offer, were_one_offer
from evercrawl_writer.identity.merging import unite
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.changes import ChangeContext
from evercrawl_writer.offers.known_offer import STALE, KnownOffer, place_in
from evercrawl_writer.offers.places import Order, Place

MISSES_TO_DELIST = 2  # one may be a shop's passing mistake
SILENCES_TO_STALE = 3  # by then the stored price may well be out of date
# A loss across a whole shop is likelier an outage, a block or a redesign than a sale, and counts as a silence:
MAX_MISSING_PER_KEPT = 10  # missing pages, for each that still has its product
MIN_THINNED_PAGES, MAX_THINNED_SHARE = 5, 0.9  # of product pages that lost some of their offers
MAX_MISSES = 5  # that are remembered, so that dropping one run does not bring it back
_REASONS = {Outcome.NOT_FOUND: "not_found", Outcome.NO_PRODUCT: "no_product", Outcome.PRODUCT: "not_on_page"}


async def is_gone(store: Store, offer: KnownOffer, run_id: str) -> bool:
    """Whether its page answered in that run, and no longer had it, or may no longer be asked."""
    for url in {offer.lead.clues.url, offer.home.clues.url} if offer.lead.run_id != run_id else ():
        absence = await store.absences.at(run_id, url)
        if absence and absence.outcome in (*_REASONS, Outcome.ROBOTS_DENIED) and _places_at(absence, offer):
            return True
    return False


def is_stale(offer: KnownOffer) -> bool:
    return offer.is_listed and len({*offer.memory.silences, *offer.memory.misses}) >= SILENCES_TO_STALE


class Delisting:
    """For one run that has ended. It is safe to repeat."""

    def __init__(self, repository: OfferRepository, outbox: Outbox, run: RunStatus) -> None:
        self._repository = repository
        self._outbox = outbox
        self._run = run
        self._ended_at: datetime = run.ended_at or run.started_at
        self._lost: Counter[Outcome] = Counter()  # products' own pages

    async def judge_all(self) -> None:
        absences, run_id = self._repository.store.absences, self._run.run_id
        if await for_each(absences.of_run(run_id), self._count):
            await for_each(absences.of_run(run_id), self._judge)

    async def _count(self, absence: Absence) -> None:
        if absence.outcome in _REASONS:
            async with self._repository.opened(absence.site, await self._holders(absence)) as offers:
                unseen = (one for one in offers if not self._is_seen(one, absence) and self._was_listed(one))
                self._lost[absence.outcome] += any(offer.home in _places_at(absence, offer) for offer in unseen)

    def _is_doubted(self, absence: Absence) -> bool:
        """Whether so many pages answered alike that the answer is not believed."""
        lost, kept = self._lost[absence.outcome], self._run.counts.get(Outcome.PRODUCT, 0)
        if absence.outcome == Outcome.NO_PRODUCT:
            return lost > kept
        if absence.outcome == Outcome.PRODUCT:
            return lost >= MIN_THINNED_PAGES and lost > MAX_THINNED_SHARE * kept
        is_shop_down = self._run.state in (RunState.FAILED, RunState.BLOCKED) and absence.url != self._run.url
        return lost > MAX_MISSING_PER_KEPT * kept and (lost > 1 or is_shop_down)

    async def _judge(self, absence: Absence) -> None:
        offer_ids = await self._holders(absence)
        if absence.outcome in _REASONS:
            await self._merge_duplicates(absence, offer_ids)
        async with self._repository.opened(absence.site, offer_ids) as offers:
            concerned = [(offer, places) for offer in offers if (places := _places_at(absence, offer))]
            is_answer, asks_again = absence.outcome in _REASONS, False
            for offer, places in concerned:
                if self._is_seen(offer, absence):
                    self._leave(offer, places if is_answer else [])
                elif is_answer and offer.home in places and not self._is_doubted(absence):
                    await self._miss(offer, absence)
                    # Its page may now redirect to a known one.
                    asks_again |= offer.is_listed and absence.outcome == Outcome.PRODUCT
                elif offer.is_listed and (
                    offer.home in places or page_key(source_url(offer.row)) == page_key(absence.url)
                ):
                    asks_again |= is_answer and offer.home in places
                    if not is_stale(offer):
                        offer.memory.silences = sorted({*offer.memory.silences, self._run.run_id})
                offer.flag(STALE, is_set=is_stale(offer))
            if asks_again:
                role = PageRole(absence.site, self._run.seed_ids[0], absence.run_id, absence.url)
                await self._outbox.send(Topic.FRONTIER, role)
            await self._repository.save(offer for offer, _ in concerned)

    async def _miss(self, offer: KnownOffer, absence: Absence) -> None:
        misses = offer.memory.misses
        if offer.memory.is_from_format_1 and not misses:
            misses |= dict.fromkeys(
                await self._repository.store.absences.format_1_misses(offer.id, offer.row["fetched_at"]), 0
            )
        if len(misses) < MAX_MISSES:
            misses[absence.run_id] = absence.sequence
        if len(misses) >= MISSES_TO_DELIST and offer.is_listed:
            context = ChangeContext(absence.run_id, self._ended_at, _REASONS[absence.outcome])
            offer.replace_row(offer.row | {"delisted_at": rfc3339(self._ended_at)}, context)

    def _leave(self, offer: KnownOffer, places: list[Place]) -> None:
        """Marks places as left, for an offer that the run saw on another page."""
        newest = max(offer.memory.places, key=lambda place: (place.run_id == offer.row["run_id"], place.order))
        for place in places:
            if place is not newest and place.run_id != self._run.run_id and not place.order.follows(offer.order):
                if place.is_lead:
                    offer.follow(newest)
                place.is_left = True
        offer.use_home_description()

    async def _merge_duplicates(self, absence: Absence, offer_ids: set[str]) -> None:
        """A product that format 1 stored twice would otherwise be delisted twice."""
        async with self._repository.opened(absence.site, offer_ids) as offers:
            old = {one.id: one.home.clues for one in offers if one.memory.is_from_format_1 and one.is_listed}
        if not old:
            return
        related = await self._repository.relatives(absence.site, list(old.values()))
        async with self._repository.opened(absence.site, offer_ids | related) as offers:
            for offer in (one for one in offers if one.id in old):
                for other in offers:
                    if (
                        other is not offer
                        and other.is_listed
                        and offer.is_listed
                        and await self._were_one(offer, other)
                    ):
                        kept = unite(offer, other, str(rfc3339(self._ended_at)))
                        await self._repository.save([kept])
                        await self._repository.save([other if kept is offer else offer])
                        offer_ids.add(kept.id)

    async def _were_one(self, gone: KnownOffer, other: KnownOffer) -> bool:
        if were_one_offer(gone, other):
            return True
        if other.memory.first_run or other.id in gone.memory.apart_from:
            return False
        ours, theirs = [
            await self._repository.store.offers.fetch_in_run(one.id, gone.row["run_id"]) for one in (gone, other)
        ]
        if theirs is None:  # they were never live together
            return ours is not None and may_have_become(gone, other)
        then = theirs.document and place_in(theirs.document)
        is_elsewhere = then and not then.clues.is_on(gone.home.clues.url, gone.home.clues.market, [])
        return bool(then and is_elsewhere and show_one_offer(gone.home, then))

    async def _holders(self, absence: Absence) -> set[str]:
        return set(absence.offer_ids) or await self._repository.on_page(absence.site, absence.url, absence.market, [])

    def _is_seen(self, offer: KnownOffer, absence: Absence) -> bool:
        asked = Order(absence.sequence, write_stamp(self._run.started_at))
        return offer.row["run_id"] == absence.run_id or not asked.follows(offer.order)

    def _was_listed(self, offer: KnownOffer) -> bool:
        """Whether it was listed before this run. In a replay, the run may have delisted it already."""
        return offer.is_listed or offer.row["delisted_at"] == rfc3339(self._ended_at)


def _places_at(absence: Absence, offer: KnownOffer) -> list[Place]:
    if offer.memory.merged_into or (
        absence.offer_ids and not {offer.id, *offer.memory.merged} & set(absence.offer_ids)
    ):
        return []
    places = (place for place in offer.memory.places if not place.is_left)
    return [place for place in places if place.clues.is_on(absence.url, absence.market, place.clues.ignore_params)]
