"""Stores a page's offers: fetches the offers that they may belong to, places each, and saves the result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from evercrawl_core.contracts.cuts import may_lack_offers
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import PageRole
from evercrawl_core.contracts.records.price_changes import ChangeKind
from evercrawl_core.contracts.records.products import Absence, PageOffers, SameOffers
from evercrawl_core.contracts.records.status import RunState
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import KeyedLocks, for_each, together
from evercrawl_core.runtime.stage import Outbox
from evercrawl_core.seeds.markets import is_derived
from evercrawl_store.clue_keys import page_keys
from evercrawl_writer.delisting import is_gone
from evercrawl_writer.identity.decision import Decision, NeedsRelativesError
from evercrawl_writer.identity.placement import decide
from evercrawl_writer.kept_readings import ask_to_read_again
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.offers.clues import any_market_key, clues_of, relatives_keys
from evercrawl_writer.offers.comparison import may_get_its_own_price
from evercrawl_writer.offers.known_offer import KnownOffer
from evercrawl_writer.offers.places import order_of

KNOWN_PAGES, NEW_PAGES = 0, 1  # undecided ones are taken in this order


def keys_of(page: PageOffers) -> set[str]:
    """Lock keys. Pages that share one are stored in the order in which they came."""
    related = (key for found in page.offers for key in relatives_keys(clues_of(found, page)))
    return {*related, *page_keys_of(page)}


def page_keys_of(page: PageOffers | SameOffers) -> set[str]:
    return {key for url in _urls_of(page) for key in page_keys(url, page.market, page.ignore_params)}


class PageWriter:
    def __init__(self, repository: OfferRepository, outbox: Outbox) -> None:
        self._repository = repository
        self._store = repository.store
        self._outbox = outbox

    async def take(self, page: PageOffers) -> None:
        decision = await self._place(page, has_ended=False)
        if decision and decision.is_undecided:
            run = await self._store.runs.fetch(page.site, page.run_id)
            if run and run["state"] != RunState.RUNNING:
                await self._place(page, has_ended=True)
            else:
                bucket = KNOWN_PAGES if decision.places_on(page.url) else NEW_PAGES
                await self._store.undecided.put(page, bucket, _sort_key(page))

    async def take_undecided(self, run_id: str) -> None:
        locks, has_failed = KeyedLocks(), False

        async def take(page: PageOffers) -> None:
            nonlocal has_failed
            async with locks.of(keys_of(page)):
                try:
                    if not has_failed:  # or it would overtake the one that failed
                        await self._place(page, has_ended=True)
                except BaseException:
                    has_failed = True
                    raise

        for bucket in (KNOWN_PAGES, NEW_PAGES):
            await for_each(self._store.undecided.of_run(run_id, bucket), take)

    async def _place(self, page: PageOffers, *, has_ended: bool) -> Decision | None:
        held = await together(
            self._repository.on_page(page.site, url, page.market, page.ignore_params) for url in _urls_of(page)
        )
        offer_ids = set().union(*held)
        if offer_ids:
            with suppress(NeedsRelativesError):
                return await self._place_among(page, offer_ids, has_ended, has_relatives=False)
        offer_ids |= await self._repository.relatives(page.site, [clues_of(found, page) for found in page.offers])
        offer_ids |= await self._under_earlier_logins(page) if any(held) and is_derived(page.market) else set()
        return await self._place_among(page, offer_ids, has_ended, has_relatives=True)

    async def _place_among(
        self, page: PageOffers, ids: set[str], has_ended: bool, *, has_relatives: bool
    ) -> Decision | None:
        async with self._repository.opened(page.site, ids) as offers:
            gone = {one.id for one in offers if await is_gone(self._store, one, page.run_id)} if has_ended else None
            decision = Decision(page, offers, has_relatives=has_relatives, gone=gone)
            decide(decision)
            if not has_ended and (decision.is_undecided or decision.rests_on_other_pages) and await self._waits(page):
                return None  # a replay, which must not be decided sooner than it was
            # Another seed saw the old price, or the product has moved.
            if page.feed_url and not page.is_confirmed and _changes_a_price(decision):
                await ask_to_read_again(self._store, self._outbox, page)
                return None
            sends = [self._outbox.send(Topic.FRONTIER, role) for role in _roles(decision)]
            await together([*sends, *map(self._store.absences.put, _absences(decision))])
            # What takes a page over is saved before what gives it up, so that a replay finds it somewhere.
            await self._repository.save(offer for offer in decision.edited.values() if not offer.memory.merged_into)
            for offer, place in decision.detached:
                offer.memory.places.remove(place)
                offer.use_home_description()
            retired = (offer for offer in decision.edited.values() if offer.memory.merged_into)
            await self._repository.save({*retired, *(offer for offer, _ in decision.detached)})
            return decision

    async def _waits(self, page: PageOffers) -> bool:
        undecided, place = self._store.undecided, _sort_key(page)
        return any(await together(undecided.has(page.run_id, bucket, place) for bucket in (KNOWN_PAGES, NEW_PAGES)))

    async def _under_earlier_logins(self, page: PageOffers) -> set[str]:
        """Format 1 started another market whenever a seed's login was renewed."""
        async with self._repository.opened(
            page.site, await self._store.clues.offer_ids(page.site, any_market_key(page.url))
        ) as offers:
            language = (page.market or "").rpartition("-")[0]
            same_language = [offer for offer in offers if offer.row["market"].rpartition("-")[0] == language]
            runs = await together(self._store.runs.fetch(page.site, offer.row["run_id"]) for offer in same_language)
            return {
                offer.id
                for offer, run in zip(same_language, runs, strict=True)
                if run and run["seed"] == page.visit.seed_id
            }


def _changes_a_price(decision: Decision) -> bool:
    return any(change.kind == ChangeKind.PRICE for offer in decision.edited.values() for change in offer.changes)


def _sort_key(page: PageOffers) -> str:
    """Products' own pages come first."""
    clues = clues_of(page.offers[0], page)
    return " ".join([*(f"{part:04}" for part in clues.rank), clues.address.key, *map(str, order_of(page))])


def _urls_of(page: PageOffers | SameOffers) -> set[str]:
    return {page.url, page.visit.url or page.url}


def _absences(decision: Decision) -> Iterator[Absence]:
    page, by_url = decision.page, dict[str, list[KnownOffer]]()
    for url, offer in decision.missing:
        by_url.setdefault(url, []).append(offer)
    missing = Outcome.TOO_LARGE if may_lack_offers(page) else Outcome.PRODUCT
    for url, offers in (({page.url: decision.unshown} if decision.unshown else {}) | by_url).items():
        outcome, ids = missing if url in by_url else Outcome.UNKNOWN, [offer.id for offer in offers]
        yield Absence(page.site, page.run_id, url, page.market, outcome, ids, page.visit.sequence)


def _roles(decision: Decision) -> Iterator[PageRole]:
    page, placed = decision.page, decision.placed
    if not page.visit.seed_id or not placed:
        return
    role = PageRole(page.site, page.visit.seed_id, page.run_id, page.visit.url)
    homes = {offer.home.requested_url for offer, _ in placed}
    is_only_a_repeat = all(
        offer.is_listed
        and not (place and (place is offer.home or place.is_lead or place.is_disputed or place.is_pinned))
        for offer, place in placed
    )
    if is_only_a_repeat and len(homes) == 1 and not decision.is_undecided:
        clues = next(iter(decision.found)).clues
        if not clues.address.is_form and may_get_its_own_price(clues, placed[0][0].home.clues):
            return
        yield replace(
            role,
            repeats=homes.pop(),
            may_differ=not (clues.address.is_form or (clues.canonical and not clues.is_foreign)),
        )
    elif any(offer.stored and offer.stored["url"] != offer.row["url"] == page.url for offer, _ in placed):
        yield role
