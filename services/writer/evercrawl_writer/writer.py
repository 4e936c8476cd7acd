"""Puts each record where it belongs in the store."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from evercrawl_core.catalog.entries import EditFromText, edit_from_text
from evercrawl_core.contracts.records.catalog import CatalogEdit, ExchangeRates
from evercrawl_core.contracts.records.corrections import CORRECTION_KINDS, Correction, Reextraction, SiteUpgrade
from evercrawl_core.contracts.records.frontier import ReadAgain
from evercrawl_core.contracts.records.matches import MatchReview, OfferMatch, OwnShop, SiteMatched, UndercutCheck
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.products import Absence, Observation, PageOffers, RunUrls, SameOffers
from evercrawl_core.contracts.records.status import RunState, RunStatus, SeedReceipt, SeedStatus, UrlOutcome
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.concurrency import KeyedLocks, together
from evercrawl_core.runtime.stage import Outbox, Stage, persevere
from evercrawl_store.store import Store
from evercrawl_writer.catalog.edits import CatalogWriter
from evercrawl_writer.catalog.matches import MatchWriter
from evercrawl_writer.corrections.corrector import Corrector
from evercrawl_writer.delisting import Delisting
from evercrawl_writer.kept_readings import Repeater, filled_in
from evercrawl_writer.offer_repository import OfferRepository
from evercrawl_writer.page_writer import PageWriter, keys_of, page_keys_of
from evercrawl_writer.seed_listing import SeedListing
from evercrawl_writer.upgrade import Upgrade

LATE = timedelta(days=1)


def writer_stage(store: Store, outbox: Outbox) -> Stage:
    repository, locks = OfferRepository(store, outbox), KeyedLocks()
    page_writer, upgrade, corrector = PageWriter(repository, outbox), Upgrade(repository, outbox), Corrector(repository)
    catalog, matches = CatalogWriter(store, outbox), MatchWriter(store, outbox)
    repeater = Repeater(store, outbox)
    assert repository.own_shop

    def of_offers(handle: Callable[[Any], Awaitable[object]]) -> Callable[[Any], Awaitable[None]]:
        """Records about the same offers keep their order, through an outage too."""

        async def in_order(record: Any) -> None:
            async with locks.of((record.site, key) for key in _keys(record)):
                await persevere(Topic.PRODUCTS, partial(upgrade.ensure, record.site))
                await persevere(Topic.PRODUCTS, partial(handle, record))

        return in_order

    def even_if_late(write: Callable[[Any], Awaitable[None]]) -> Callable[[Any], Awaitable[None]]:
        """The archive may be done with the run of a replayed dead letter."""

        async def write_and_reopen(page: Page | PageOffers | SameOffers) -> None:
            await write(page)
            if datetime.now(UTC) - page.fetched_at > LATE:
                run_id = page.ticket.run_id if isinstance(page, Page) else page.run_id
                await store.archive_marks.put(page.site, run_id, None)

        return write_and_reopen

    async def store_page(page: Page) -> None:
        if not await store.pages.put(page):  # or each 304 would name a body that is gone
            visit = page.hints.visit
            await outbox.send(Topic.FRONTIER, ReadAgain(page.site, visit.seed_id, page.ticket.run_id, visit.url))

    async def take_read(page: PageOffers) -> None:
        await together([store.readings.put(page), page_writer.take(page)])

    async def take_unread(record: PageOffers | SameOffers) -> None:
        """Its page's last reading may still be on its way to the store."""
        is_same = isinstance(record, SameOffers)
        complete: Callable[[Any], Awaitable[Any]] = repeater.repeated if is_same else partial(filled_in, store)
        async with locks.of((record.site, key) for key in page_keys_of(record)):
            page = await persevere(Topic.PRODUCTS, partial(complete, record))
        if page:
            await of_offers(page_writer.take)(page)

    async def correct(correction: Correction) -> None:
        await corrector.apply(correction)
        await repeater.follow(correction)

    async def end_run(run: RunStatus) -> None:
        stored = await store.runs.fetch(run.site, run.run_id)
        if stored is None or stored["state"] == RunState.RUNNING:
            await page_writer.take_undecided(run.run_id)
            await Delisting(repository, outbox, run).judge_all()
        await store.runs.put(run)

    writes: dict[type, Callable[[Any], Awaitable[None]]] = {
        PageOffers: even_if_late(lambda page: take_unread(page) if page.feed_url else of_offers(take_read)(page)),
        SameOffers: even_if_late(take_unread),
        Observation: of_offers(upgrade.take_observation),
        SiteUpgrade: upgrade.answer,
        Absence: store.absences.put,
        RunStatus: lambda run: store.runs.put(run) if run.state == RunState.RUNNING else of_offers(end_run)(run),
        SeedStatus: SeedListing(store, outbox).put,
        SeedReceipt: store.seeds.put_receipt,
        RunUrls: store.run_urls.put,
        UrlOutcome: store.pages.put_outcome,
        Page: even_if_late(store_page),
        **dict.fromkeys(CORRECTION_KINDS, of_offers(correct)),
        CatalogEdit: catalog.edit,
        ExchangeRates: catalog.set_rates,
        OwnShop: of_offers(repository.own_shop.obey),
        OfferMatch: matches.take,
        MatchReview: matches.review,
        SiteMatched: matches.note_matched,
        UndercutCheck: of_offers(repository.check_undercut),
    }
    return Stage(
        lambda record: writes.get(type(record), catalog.edit_from_text)(record),
        accepts=tuple(writes),
        concurrency=32,
        is_barrier=_is_barrier,
        is_key_barrier=_ends_a_run,
        is_trivial=lambda record: isinstance(record, SameOffers | RunUrls | Absence),
        max_held=2000,
        read_text={Topic.CATALOG: edit_from_text},
    )


def _keys(record: object) -> set[str]:
    if isinstance(record, Reextraction | PageOffers):
        return keys_of(record.page if isinstance(record, Reextraction) else record)
    return {record.offer_id} if isinstance(record, Observation) else set()


def _ends_a_run(record: object) -> bool:
    """Whoever sees a run's final state must find all that came before it for its site."""
    return isinstance(record, RunStatus) and record.state != RunState.RUNNING


def _is_barrier(record: object) -> bool:
    """Whoever sees a receipt must find all that came before it."""
    if isinstance(record, CatalogEdit | EditFromText | ExchangeRates | OwnShop | SiteMatched):
        return True
    return isinstance(record, CORRECTION_KINDS) and not isinstance(record, Reextraction)
