"""The writer on a real SQLite store, with crashes and replays."""

import asyncio
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count, pairwise
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.errors import FatalError
from evercrawl_core.outcomes import Outcome
from evercrawl_core.records import Absence, Observation, Offer, RunState, RunStatus
from evercrawl_core.settings import Settings
from evercrawl_core.stores.sqlite import SqliteBackend
from evercrawl_core.stores.store import Store
from evercrawl_writer.writer import writer_stage

START, SITE = datetime(2027, 1, 31, 23, 58, tzinfo=UTC), "a.example"
# Each run: whether it is complete, and each offer's price, or None where its page is gone.
RUNS = st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from([None, 1, 2]), min_size=2, max_size=2)), max_size=7)


class Crashing(SqliteBackend):
    def __init__(self, crashes=()):
        super().__init__(Path(":memory:"), create=True)
        self.crashes, self._steps = set(crashes), count()

    def step(self):
        if next(self._steps) in self.crashes:
            raise FatalError

    async def put(self, *arguments):
        self.step()
        await super().put(*arguments)


def records_of(runs):
    for number, (is_complete, prices) in enumerate(runs):
        started = START + timedelta(seconds=40 * number)
        run_id, later = f"{started:%Y%m%dT%H%M%SZ}-0", started + timedelta(seconds=1)
        for name, price in zip("ab", prices, strict=True):
            if price:
                yield Observation(SITE, name, run_id, later, Offer(price=Decimal(price)))
            else:
                yield Absence(SITE, run_id, f"https://{SITE}/{name}", None, Outcome.NOT_FOUND, [name])
        state = RunState.COMPLETE if is_complete else RunState.PARTIAL
        yield RunStatus(SITE, run_id, ["seed"], "", state, None, [], started, later, {}, {}, {}, {}, {}, 0, 0, number)


async def write(records, backend, rewind=0):
    """After a crash it goes on from an earlier record, as from a commit."""
    store, published, position = Store(backend, Settings()), [], 0

    async def publish(change):
        backend.step()
        published.append(change)

    while position < len(records):
        try:
            await writer_stage(store, publish).handle(records[position])
            position += 1
        except FatalError:
            position = max(position - rewind, 0)
    return store, {repr(change): change for change in published}


@given(RUNS, st.sets(st.integers(0, 120), max_size=10), st.integers(0, 8))
def test_crashes_and_replays_lose_no_change_and_invent_none(runs, crashes, rewind):
    records = list(records_of(runs))
    calm, expected = asyncio.run(write(records, Crashing()))
    store, published = asyncio.run(write(records, Crashing(crashes), rewind))

    assert published == expected
    assert list(store.changes.between(None, None, None)) == list(calm.changes.between(SITE, None, None))
    assert len({change.id for change in expected.values()}) == len(expected)
    for index, name in enumerate("ab"):
        own = [change for change in expected.values() if change.offer_id == name]
        assert all(one.new == other.old for one, other in pairwise(own))
        price, misses = None, 0
        for is_complete, prices in runs:
            price, misses = (prices[index], 0) if prices[index] else (price, misses + is_complete)
        assert (own[-1].new and own[-1].new.price if own else None) == (price if misses < 2 else None)


@given(RUNS, st.data())
def test_a_span_of_changes_is_what_a_filter_would_give(runs, data):
    store, _ = asyncio.run(write(list(records_of(runs)), Crashing()))
    places = [place for place, _ in store.changes.between(None, None, None)]
    bounds = st.sampled_from([None, "2027-01-31T23:59:30.000Z", *places, *(place.split()[0] for place in places)])
    start, end = data.draw(bounds), data.draw(bounds)
    wanted = [place for place in sorted(places) if (start or "") < place < (end or "~")]
    for newest_first in (False, True):
        found = store.changes.between(SITE, start, end, newest_first=newest_first, batch=2)
        assert [place for place, _ in found] == (wanted[::-1] if newest_first else wanted)
