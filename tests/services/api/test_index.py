"""The index against the store that it follows."""

import asyncio
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evercrawl_api.index import queries, selection
from evercrawl_api.index.follower import Follower
from evercrawl_api.index.words import sortable
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.runtime.settings import Settings
from evercrawl_matching.price_comparison import comparison_of
from evercrawl_store import journal
from evercrawl_store.catalog_views import exchange_of, with_offers
from evercrawl_store.cells import Cell
from evercrawl_store.journal import Note, Subject
from evercrawl_store.matches import Answers
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store

SETTINGS = Settings()
prices = st.none() | st.integers(1, 4).map(str)
offers = st.tuples(st.just("offer"), st.integers(0, 11), st.sampled_from([None, "Mug", "Jug 2", "jug 10"]), prices)
products = st.tuples(st.just("product"), st.integers(0, 3), st.booleans(), prices)
matches = st.tuples(st.just("match"), st.integers(0, 11), st.none() | st.integers(0, 3), st.booleans())


@pytest.fixture(autouse=True, scope="module")
def small_windows():
    with patch.object(selection, "WINDOW", 2), patch.object(journal, "ROWS_IN_A_BLOCK", 3):
        yield


def site_of(number):
    return f"shop{number % 3}.example"


async def edit(store, kind, number, *values):
    site, offer_id = site_of(number), f"o{number}"
    if kind == "offer":
        old = await store.offers.fetch_latest(site, offer_id) or Cell(None, 0)
        row = to_plain(Offer("https://shop.example/", name=values[0], currency="EUR")) | {"price": values[1]}
        row |= dict(site=site, offer_id=offer_id, market=None, fetched_at="", delisted_at=None, memory={})
        await store.offers.put_latest(site, offer_id, Cell(row, old.stamp + 1), old.document)
    elif kind == "product":
        old = await store.catalog.fetch(f"p{number}") or Cell(None, 0)
        row = to_plain(Product(f"p{number}", "Mug", currency="EUR")) | {"price": values[1]}
        await store.catalog.put(f"p{number}", Cell(row if values[0] else None, old.stamp + 1))
    else:
        answers = Answers(None if values[0] is None else f"p{values[0]}", is_certain=values[1])
        await store.matches.replace(site, offer_id, *await store.matches.fetch(site, offer_id), answers)


def ids_in(tables, chosen):
    """Each step is resumed from the last, as a page is from its cursor."""
    ids, after = [], None
    while True:
        steps = chosen.steps(tables, after, 2)
        if (step := next((step for step in steps if step[0] or step[1]), None)) is None:
            return ids
        ids += [position[1] for position, _ in step[0]]
        after = step[1] or step[0][-1][0]


def in_order(values, order):
    have, lack = ([one for one in values if (values[one] is None) == is_none] for is_none in (False, True))
    is_descending = order.startswith("-")
    return sorted(have, key=lambda one: (values[one], one), reverse=is_descending) + sorted(lack, reverse=is_descending)


@settings(max_examples=40, phases=[Phase.generate])
@given(st.lists(st.lists(offers | products | matches, min_size=5, max_size=25), min_size=2, max_size=4), st.data())
def test_it_lists_what_the_store_holds_whoever_wrote_it_and_whenever_it_began(rounds, data):
    backend = SqliteBackend(Path(":memory:"), create=True)
    writers, follower = [Store(backend, SETTINGS) for _ in range(2)], None
    with asyncio.Runner() as runner:
        for edits in rounds:
            for number, one in enumerate(edits):
                runner.run(edit(store := writers[number % 2], *one))
            follower = follower or Follower(store, int)
            follower.catch_up(store)

    order = data.draw(st.sampled_from(["name", "-name", "price", "-price"]))
    site, word = data.draw(st.sampled_from([None, site_of(0)])), data.draw(st.sampled_from(["", "jug", "g"]))
    values = {
        row["offer_id"]: row["price"] if "price" in order else sortable(row["name"] or "")
        for row in store.offers.latest(site)
        if word in (row["name"] or "").lower()
    }
    with patch.object(queries, "MAX_SORTED", data.draw(st.sampled_from([1, 100]))):
        chosen = queries.offers(follower.tables, order, site, word, None)
    assert ids_in(follower.tables, chosen) == in_order(values, order)

    rows = [comparison_of(*one, exchange_of(store, {})) for one in with_offers(store, store.catalog.products())]
    gaps = {row["id"]: row["gap_percent"] for row in rows}
    assert ids_in(follower.tables, queries.products("-gap", "")) == in_order(gaps, "-gap")
    totals = queries.totals(follower.tables)
    assert (totals["products"], totals["in_review"]) == (len(rows), sum(row["in_review"] for row in rows))
    assert totals["undercut"] == sum((row["gap_percent"] or 0) > 0 for row in rows)


def test_a_row_that_arrives_after_its_note_was_read_is_not_missed():
    store = Store(SqliteBackend(Path(":memory:"), create=True), SETTINGS)
    asyncio.run(edit(store, "offer", 0, "Mug", "1"))
    follower = Follower(store, int)
    asyncio.run(store.journal.put(Note(Subject.OFFER, (site_of(0), "o0"), 2)))
    follower.catch_up(store)
    with patch.object(store.journal, "put"):
        asyncio.run(edit(store, "offer", 0, "Jug", "1"))
    follower.catch_up(store)
    assert ids_in(follower.tables, queries.offers(follower.tables, "name", None, "jug", None)) == ["o0"]
