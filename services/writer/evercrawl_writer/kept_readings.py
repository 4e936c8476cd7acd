"""Makes a page's offers for a run that did not read the page, from the last one that did."""

from dataclasses import replace
from datetime import datetime, timedelta

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.corrections import Correction, Reextraction, RunDrop
from evercrawl_core.contracts.records.frontier import ReadAgain
from evercrawl_core.contracts.records.products import Absence, PageOffers, SameOffers
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.feeds.agreement import with_prices_of
from evercrawl_core.runtime.stage import Outbox
from evercrawl_store.store import Store

_STORED_TIME_STEP = timedelta(seconds=1)  # a stored page has its time rounded


class Repeater:
    """A reading is not repeated once the user has corrected its page, or dropped a run that may have had it."""

    def __init__(self, store: Store, outbox: Outbox) -> None:
        self._store = store
        self._outbox = outbox
        self._dropped: dict[str, dict[str, datetime]] = {}  # by site, each run with its end

    async def repeated(self, same: SameOffers) -> PageOffers | None:
        """None where the page must be read again."""
        last = await self._store.readings.fetch(same)
        if last and last.reading == same.reading and not await self._may_be_dropped(last):
            return replace(last, run_id=same.run_id, url=same.url, fetched_at=same.fetched_at, visit=same.visit)
        await ask_to_read_again(self._store, self._outbox, same)
        return None

    async def follow(self, correction: Correction) -> None:
        if isinstance(correction, RunDrop):
            self._dropped.pop(correction.site, None)
        elif isinstance(correction, Reextraction) and (last := await self._store.readings.fetch(correction.page)):
            page = correction.page if correction.page.fetched_at >= last.fetched_at - _STORED_TIME_STEP else last
            later = replace(last.visit, sequence=last.visit.sequence + 1)
            await self._store.readings.put(replace(page, reading="", visit=later))  # a feed still fills in from it

    async def _may_be_dropped(self, last: PageOffers) -> bool:
        if (dropped := self._dropped.get(last.site)) is None:
            runs = (run for run in await self._store.runs.fetch_all(last.site) if run["dropped_at"])
            dropped = self._dropped[last.site] = {
                run["run_id"]: datetime.fromisoformat(run["ended_at"]) for run in runs
            }
        return last.run_id in dropped or any(end > last.fetched_at for end in dropped.values())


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
    if not last or not (offers := with_prices_of(fed.offers, last.offers)):
        return fed
    return replace(
        last,
        offers=offers,
        run_id=fed.run_id,
        fetched_at=fed.fetched_at,
        visit=fed.visit,
        feed_url=fed.feed_url,
        is_filled_in=True,
        is_confirmed=fed.is_confirmed,
    )
