"""SQLite and Cassandra keep the same promises, which is all that the store relies on."""

import asyncio
import time
from contextlib import closing
from uuid import uuid4

import pytest

from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.tables import BODIES, CLUES
from support.command import eventually


@pytest.fixture(params=["sqlite", pytest.param("cluster", marks=pytest.mark.servers)])
def backend(request, tmp_path):
    if request.param == "sqlite":
        backend = SqliteBackend(tmp_path / "evercrawl.db", create=True)
    else:
        backend = CassandraBackend(request.getfixturevalue("cluster").settings, 30)
    with closing(backend):
        yield backend


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def partition():
    return f"{uuid4()}.example", "clue"


def names(rows):
    return "".join(row.name for row in rows)


def test_the_higher_stamp_wins_in_any_order(backend, run, partition):
    for name, stamps in (("a", (1, 2)), ("b", (2, 1))):
        for stamp in stamps:
            run(backend.put(CLUES, (*partition, name), f"at {stamp}", stamp))
    assert run(backend.fetch(CLUES, partition)) == [("a", "at 2", 2), ("b", "at 2", 2)]


def test_reads_that_run_at_once_each_get_their_own_rows(backend, run, partition):
    site, rows = partition[0], {f"clue {number}": "abcd"[: number % 5] for number in range(45)}

    async def write_and_read():
        await asyncio.gather(*(backend.put(CLUES, (site, clue, name), clue, 1) for clue in rows for name in rows[clue]))
        whole = [backend.fetch(CLUES, (site, clue), limit=3) for clue in [*rows, "clue 4"]]
        single = [backend.fetch(CLUES, (site, "clue 3", name), limit=1) for name in "dcab"]
        return await asyncio.gather(*whole, *single)

    wanted = [[(name, clue, 1) for name in rows[clue][:3]] for clue in [*rows, "clue 4"]]
    assert run(write_and_read()) == [*wanted, [], *([(name, "clue 3", 1)] for name in "cab")]


def test_a_deletion_spares_what_has_a_higher_stamp(backend, run, partition):
    for stamp, name in enumerate("abcd", 1):
        run(backend.put(CLUES, (*partition, name), "{}", stamp))
    run(backend.delete(CLUES, (*partition, "b"), 1))
    run(backend.delete(CLUES, (*partition, "c"), 3))
    assert names(run(backend.fetch(CLUES, partition))) == "abd"
    run(backend.delete(CLUES, partition, 3))
    assert names(run(backend.fetch(CLUES, partition))) == "d"


def test_only_the_first_value_takes_a_row_and_its_repeat_is_told_so(backend, run, partition):
    answers = [run(backend.put_first(CLUES, (*partition, "a"), value)) for value in ("one", "other", "one")]
    assert (answers, [row.value for row in run(backend.fetch(CLUES, partition))]) == ([True, False, True], ["one"])


def test_rows_come_in_the_order_of_their_names_from_any_place(backend, run, partition):
    other = partition[0], "another"
    for key in [(*partition, name) for name in "béZa1"] + [(*other, "0")]:
        run(backend.put(CLUES, key, "{}", 1))

    assert names(run(backend.fetch(CLUES, partition))) == names(backend.scan(CLUES, [partition], batch=2)) == "1Zabé"
    assert names(run(backend.fetch(CLUES, partition, "Z", limit=2))) == "ab"
    assert names(run(backend.fetch(CLUES, partition, "b", descending=True))) == "aZ1"
    assert names(run(backend.fetch(CLUES, (*partition, "a")))) == "a"
    assert names(backend.scan(CLUES, [partition, other], after="a", batch=1)) == "bé0"
    assert names(backend.scan(CLUES, [other, partition], descending=True, batch=2)) == "0ébaZ1"


def test_bytes_come_back_whole_with_a_stamp_from_the_databases_clock(backend, run):
    key, body = (uuid4().hex,), bytes(range(256)) * 1000
    run(backend.put(BODIES, key, body, None))
    (row,) = backend.scan(BODIES, [key])
    assert (row.value, row.stamp / 1e6) == (body, pytest.approx(time.time(), abs=600))


def test_a_row_expires_unless_a_later_write_keeps_it(backend, run, partition):
    run(backend.put(CLUES, (*partition, "a"), "{}", 1, 1))
    run(backend.put(CLUES, (*partition, "a"), "{}", 2))
    run(backend.put(CLUES, (*partition, "b"), "{}", 1, 3600))
    run(backend.put(CLUES, (*partition, "c"), "{}", 1, 1))
    eventually(lambda: names(backend.scan(CLUES, [partition])) == "ab", 30)
