"""Makes a page's offers for a run that did not read the page, from the last one that did."""

from dataclasses import replace

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import ReadAgain
from evercrawl_core.contracts.records.products import Absence, PageOffers, SameOffers
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.feeds.agreement import pair_up, shown_of, with_price_of
from evercrawl_core.runtime.stage import Outbox
from evercrawl_store.store import Store


async def repeated(store: Store, outbox: Outbox, same: SameOffers) -> PageOffers | None:
    """None where that reading is not kept."""
    last = await store.readings.fetch(same)
    if last and last.reading == same.reading:
        return replace(last, run_id=same.run_id, url=same.url, fetched_at=same.fetched_at, visit=same.visit)
    await ask_to_read_again(store, outbox, same)
    return None


async def ask_to_read_again(store: Store, outbox: Outbox, page: PageOffers | SameOffers) -> None:
    """Until then, the page counts as silent."""
    visit = page.visit
    await store.absences.put(
        Absence(page.site, page.run_id, page.url, page.market, Outcome.UNKNOWN, [], visit.sequence)
    )
    await outbox.send(Topic.FRONTIER, ReadAgain(page.site, visit.seed_id, page.run_id, visit.url))


async def filled_in(store: Store, fed: PageOffers) -> PageOffers:
    """A feed's prices and stock, with all else as the page gave it. So its offers are the page's offers."""
    last = await store.readings.fetch(fed)
    pairs = last and pair_up(list(map(shown_of, fed.offers)), list(map(shown_of, last.offers)))
    if not last or not pairs:
        return fed
    return replace(
        last,
        offers=[with_price_of(fed.offers[pairs[position]], found) for position, found in enumerate(last.offers)],
        run_id=fed.run_id,
        fetched_at=fed.fetched_at,
        visit=fed.visit,
        feed_url=fed.feed_url,
        is_filled_in=True,
    )
