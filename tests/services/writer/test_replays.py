"""The writer on a real SQLite store, with crashes and replays."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.products import Absence, FoundOffer, PageOffers
from evercrawl_core.contracts.records.requests import Visit
from evercrawl_core.contracts.records.status import RunState, RunStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_store.changes import in_order_of_storing
from evercrawl_store.cursors import START as START_CURSOR
from evercrawl_store.cursors import end_of
from support.ring import Writer

START, SITE = datetime(2027, 1, 31, 23, 58, tzinfo=UTC), "a.example"
# Each run: whether it is complete, and each offer's price, or None where its page is gone.
RUNS = st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from([None, 1, 2]), min_size=2, max_size=2)), max_size=7)


def records_of(runs):
    for number, (is_complete, prices) in enumerate(runs):
        started = START + timedelta(seconds=40 * number)
        run_id, later = f"{started:%Y%m%dT%H%M%SZ}-0", started + timedelta(seconds=1)
        for name, price in zip("ab", prices, strict=True):
            url = f"https://{SITE}/{name}"
            if price:
                found = [FoundOffer(Offer(url, name, price=Decimal(price)))]
                yield PageOffers(SITE, run_id, url, later, found, visit=Visit(sequence=number + 1))
            else:
                yield Absence(SITE, run_id, url, None, Outcome.NOT_FOUND, [], number + 1)
        state, counts = RunState.COMPLETE if is_complete else RunState.PARTIAL, {"product": 9}
        yield RunStatus(
            SITE, run_id, ["seed"], "", state, None, [], started, later, counts, {}, {}, {}, {}, 0, 0, number
        )


def write(records, crashes=(), rewind=0):
    writer = Writer(crashes, rewind).write(*records)
    return writer.store, {repr(change): change for change in writer.sent[Topic.PRICE_CHANGES]}


def listed(store, site):
    """Two offers that are delisted together may get their cursors in either order."""
    changes = dict(store.changes.between(site, None, None))
    return sorted(change.pop("cursor") for change in changes.values()), list(changes.items())


@given(RUNS, st.sets(st.integers(0, 250), max_size=10), st.integers(0, 8))
def test_crashes_and_replays_lose_no_change_and_invent_none(runs, crashes, rewind):
    records = list(records_of(runs))
    calm, expected = write(records)
    store, published = write(records, crashes, rewind)

    assert published == expected
    assert listed(store, None) == listed(calm, SITE)
    assert len({change.id for change in expected.values()}) == len(expected)
    for index, name in enumerate("ab"):
        own = [change for change in expected.values() if change.name == name]
        assert all(one.new == other.old for one, other in pairwise(own))
        price, misses = None, 0
        for _, prices in runs:
            price, misses = (prices[index], 0) if prices[index] else (price, misses + bool(price))
        assert (own[-1].new and own[-1].new.price if own else None) == (price if misses < 2 else None)


@given(RUNS, st.data())
def test_a_span_of_changes_is_what_a_filter_would_give(runs, data):
    store, _ = write(list(records_of(runs)))
    places = [place for place, _ in store.changes.between(None, None, None)]
    bounds = st.sampled_from([None, "2027-01-31T23:59:30.000Z", *places, *(place.split()[0] for place in places)])
    start, end = data.draw(bounds), data.draw(bounds)
    wanted = [place for place in sorted(places) if (start or "") < place < (end or "~")]
    for newest_first in (False, True):
        found = store.changes.between(SITE, start, end, newest_first=newest_first, batch=2)
        assert [place for place, _ in found] == (wanted[::-1] if newest_first else wanted)


@given(RUNS, st.sets(st.integers(0, 250), max_size=10), st.sampled_from([None, SITE]))
def test_a_cursor_gives_the_rest_in_either_direction_and_each_change_once(runs, crashes, site):
    store, published = write(list(records_of(runs)), crashes, rewind=3)
    changes, head = store.changes, store.changes.head()
    listed = list(in_order_of_storing(change for _, change in changes.between(site, None, None)))
    assert [change["id"] for change in listed] == [change.id for change in published.values()]
    for number, cursor in enumerate([START_CURSOR, *(change["cursor"] for change in listed)]):
        assert [change for _, change in changes.after(cursor, site, head) if change] == listed[number:]
    for number, cursor in enumerate([*(change["cursor"] for change in listed), end_of(head)]):
        assert [change for _, change in changes.before(cursor, site) if change] == listed[:number][::-1]
