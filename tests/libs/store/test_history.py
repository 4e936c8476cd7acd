"""History gives back each row as it was observed, though the rows share their descriptions."""

import asyncio
import json
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl.cli.verbs.export import export
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.requests import Visit
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.cassandra_installation import install_tables
from evercrawl_store.cells import Cell
from evercrawl_store.documents import rfc3339, write_stamp
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from evercrawl_store.tables import DESCRIPTIONS, HISTORY
from evercrawl_writer.writer import writer_stage

START, DAY = datetime(2027, 1, 29, 23, 59, 59, 999000, tzinfo=UTC), 86400
ORDERS = st.lists(st.sampled_from([0, 7, write_stamp(START)]), min_size=2, max_size=2)
FIELDS = st.fixed_dictionaries(
    {
        "price": st.sampled_from([None, "0", "12.90", "1000", "0.000001", "123456789012345.678900"]),
        "currency": st.sampled_from([None, "EUR"]),
        "availability": st.sampled_from([None, "in_stock"]),
        "regular_price": st.sampled_from([None, "20.00"]),
        "price_source": st.sampled_from(["json-ld", "feed"]),
        "specifications": st.dictionaries(st.text(max_size=3), st.text(max_size=3), max_size=2),
    },
    optional={"source": st.fixed_dictionaries({}, optional={"order": ORDERS, "feed": st.just("https://a.example/f")})},
)


class Shop:
    """One site's writer."""

    def __init__(self, backend, **options):
        self.site, self._backend = f"{uuid4().hex}.example", backend
        self.restart(**options)

    def restart(self, **options):
        self.store = Store(self._backend, Settings(**options))
        self._writer = writer_stage(self.store, self)

    async def send(self, topic, record):
        pass

    async def see(self, day, number=0, price=1, late=timedelta(), **fields):
        url = f"https://{self.site}/{number}"
        offer = replace(Offer(url, f"Kettle {number}", sku=f"K-{number}", price=Decimal(price)), **fields)
        at, visit = START + timedelta(day) + late, Visit(sequence=day + 1)
        await self._writer.handle(PageOffers(self.site, run_id(day), url, at, [FoundOffer(offer)], visit=visit))

    async def purge(self, day):
        for offer_id, cell in list(self.store.offers.keys_of_run(run_id(day))):
            await self.store.offers.purge_history(offer_id, run_id(day), cell.stamp)

    def colours(self):
        return {row["run_id"]: row["specifications"]["colour"] for row in self.store.offers.history(self.site)}


def run_id(day):
    return f"{START + timedelta(day):%Y%m%dT%H%M%SZ}-0"


def in_memory():
    return SqliteBackend(Path(":memory:"), create=True)


@pytest.fixture(scope="module", params=["sqlite", pytest.param("cassandra", marks=pytest.mark.servers)])
def backend(request):
    """With a keyspace of its own, since these rows have no runs."""
    if request.param == "sqlite":
        backend = in_memory()
    else:
        address = request.getfixturevalue("servers").variables["EVERCRAWL_CASSANDRA"]
        install_tables(own := Settings(cassandra=address, namespace=f"history_{uuid4().hex[:8]}"), 1, 60, print)
        backend = CassandraBackend(own, 30)
    with closing(backend):
        yield backend


@pytest.fixture(scope="module")
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(30, 33), st.none() | FIELDS), max_size=6), st.randoms(use_true_random=False))
def test_each_run_has_its_last_write_to_the_letter_in_any_order_and_however_often(backend, run, writes, dice):
    offers, site, offer_id = Store(backend, Settings()).offers, f"{uuid4().hex}.example", uuid4().hex
    named = {"site": site, "offer_id": offer_id, "fetched_at": rfc3339(START), "delisted_at": None}
    cells = [
        (run_id(day), Cell(fields and to_plain(Offer()) | named | {"run_id": run_id(day)} | fields, stamp))
        for stamp, (day, fields) in enumerate(writes, -2)
    ]
    for one, cell in dice.sample(cells * 2, 2 * len(cells)):
        run(offers.put_history(site, offer_id, one, cell, run(offers.parts_of(site, cell.document)), None))

    def spelt(found):
        return [(one, json.dumps(cell.document), cell.stamp) for one, cell in sorted(found)]

    expected = spelt(dict(cells).items())
    assert (
        spelt(offers.history_of(site, offer_id)) == spelt(run(offers.fetch_history(site, offer_id)).items()) == expected
    )


def test_a_new_price_or_stock_writes_no_description_and_a_sale_repeats_no_specifications(run):
    shop, written = Shop(backend := in_memory()), []
    for day, change in enumerate([{}, {}, {"price": 2}, {"availability": "in_stock"}, {"regular_price": Decimal(3)}]):
        with patch.object(backend, "put", wraps=backend.put) as put:
            run(shop.see(day, specifications={"colour": "teal"}, **change))
        written.append(sorted({"teal" in call.args[2] for call in put.call_args_list if call.args[0] is DESCRIPTIONS}))
    assert written == [[False, True], [], [], [], [False]]


@given(
    st.lists(st.tuples(st.sampled_from([0.5, 2, 9, -9]), st.sampled_from([None, 3, 3, 3, 10]), st.sampled_from("aab")))
)
@settings(max_examples=40)
def test_no_row_outlives_its_description_whatever_the_lifetimes_and_the_clock(run, steps):
    now, days = time.time(), None
    with patch("time.time", lambda: now):
        shop = Shop(backend := in_memory())
        for day, (pause, lifetime, colour) in enumerate(steps):
            if lifetime != days:
                shop.restart(history_days=(days := lifetime))
            run(shop.see(day, specifications={"colour": colour}))
            for _ in range(6):
                now += pause * DAY / 6
                backend.delete_expired()
                assert shop.colours() == {row.name: steps[_day_of(row.name)][2] for row in backend.scan(HISTORY)}


def _day_of(one):
    return (datetime.fromisoformat(one[:16]) - START.replace(microsecond=0)).days


def test_descriptions_expire_after_their_history(run):
    shop = Shop(backend := in_memory(), history_days=3)
    run(shop.see(0))
    with patch("time.time", return_value=time.time() + 8 * DAY):
        assert list(backend.scan(DESCRIPTIONS)) == []


@settings(max_examples=40)
@given(st.lists(st.sampled_from("abc") | st.integers(0, 5), max_size=14))
def test_a_purge_leaves_the_other_rows_whole_and_in_the_end_only_the_latest_description(run, steps):
    shop, expected, seen = Shop(backend := in_memory()), {}, []
    for step in steps:
        if isinstance(step, str):
            run(shop.see(len(seen), specifications={"colour": step}))
            expected[run_id(len(seen))] = step
            seen.append(step)
        else:
            run(shop.purge(step))
            expected.pop(run_id(step), None)
        assert shop.colours() == expected
    run(shop.see(len(seen), specifications={"colour": "last"}))
    for day in range(len(seen) + 1):
        run(shop.purge(day))
    kept = [json.loads(row.value[1]).get("specifications") for row in backend.scan(DESCRIPTIONS)]
    assert list(filter(None, kept)) == [{"colour": "last"}]


@pytest.mark.parametrize("step", range(6))
def test_a_purge_spares_a_description_that_comes_back_meanwhile(run, step):
    shop, steps = Shop(backend := in_memory()), iter(range(99))
    for day, colour in enumerate("ab"):
        run(shop.see(day, specifications={"colour": colour}))

    async def put(*arguments, put=backend.put):
        if next(steps) == step:
            await shop.purge(0)
        await put(*arguments)

    with patch.object(backend, "put", put):
        run(shop.see(2, specifications={"colour": "a"}))
    assert shop.colours() == {run_id(1): "b", run_id(2): "a"}


def test_a_span_reads_only_its_own_runs(backend, run, tmp_path, monkeypatch):
    shop, days, count, read = Shop(backend), 8, 5, Counter()
    for day in range(days):
        for number in range(count):  # one fetcher's clock is far from the scheduler's
            run(shop.see(day, number, day + 1, late=timedelta(9 * (day == number == 4))))
    shop.store.commit()
    whole = list(shop.store.offers.history(shop.site))

    def scan(table, *arguments, scan=backend.scan, **options):
        for row in scan(table, *arguments, **options):
            read[table.name] += 1
            yield row

    def exported(since, until):
        read.clear()
        start, end = (day and rfc3339(START + timedelta(day)) for day in (since, until))
        export(None, shop.site, start, end, history=True, file=tmp_path / "span.jsonl")
        rows = sorted((tmp_path / "span.jsonl").read_text().splitlines())
        wanted = [row for row in whole if (start or "") <= row["fetched_at"] < (end or "~")]
        assert sorted(map(json.loads, rows), key=str) == sorted(wanted, key=str)
        return len(rows), read["history"], read["run_offers"], read["descriptions"], read["offers"]

    monkeypatch.setattr(backend, "scan", scan)
    monkeypatch.setattr(shop.store, "close", lambda: None)
    monkeypatch.setattr("evercrawl.cli.verbs.export.open_store", lambda _: closing(shop.store))
    assert exported(2, 3)[:2] == (count, 2 * count)  # the run at its end shares an hour with it
    assert exported(12, None) == (1, count, count, 2 * count, 0)
    assert exported(20, None) == (0, 0, 0, 0, 0)
    assert exported(None, 1)[:2] == (count, 2 * count)


@contextmanager
def counted_steps(backend):
    steps = []
    backend.db.set_progress_handler(lambda: steps.append(1), 10)
    yield steps
    backend.db.set_progress_handler(None, 0)


def test_sqlite_lists_all_history_with_work_in_proportion_to_it(run):
    shop, work = Shop(backend := in_memory()), []
    for numbers in (range(20), range(20, 80)):
        for number in numbers:
            run(shop.see(0, number))
        with counted_steps(backend) as steps:
            assert len(list(backend.scan(HISTORY, batch=2))) == numbers.stop
        work.append(len(steps))
    assert work[1] < 5 * work[0]


def test_sqlite_does_no_more_work_for_a_span_or_an_offer_as_other_runs_are_added(run):
    shop, work = Shop(backend := in_memory()), []
    for days in (range(40, 43), range(100, 160)):
        for day in days:
            for number in range(4):
                run(shop.see(day, number))
        with counted_steps(backend) as steps:
            rows = list(shop.store.offers.history(None, *(rfc3339(START + timedelta(day)) for day in (40, 41))))
            assert len(rows) == len(list(backend.offers_as_found(run_id(40)))) == 4
            assert run(shop.store.offers.fetch_in_run(rows[0]["offer_id"], run_id(41)))
        work.append(len(steps))
    assert work[1] < 1.3 * work[0]
