"""Whatever happens in whatever order, a page that is listed comes back byte for byte."""

import asyncio
import gzip
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl_core.contracts.deltas import MAX_PAGE_BYTES
from evercrawl_core.contracts.packing import body_digest, pack, unpack
from evercrawl_core.contracts.records.pages import STORED_COPY_SECONDS, Page
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.errors import BadRecordError, UnavailableError
from evercrawl_store import bases
from evercrawl_store.bases import MAX_BASES
from evercrawl_store.bodies import Bodies
from evercrawl_store.cells import Cells
from evercrawl_store.pages import Pages
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.tables import BASES, BODIES, HOST_BASES, PAGE_BODIES
from support.themes import noise

DAY = 86400
URL = "https://shop.example/"


class FailingFile(SqliteBackend):
    """It keeps the writes before a failure, as Cassandra does."""

    writes_left = -1

    def __init__(self):
        super().__init__(Path(":memory:"), create=True)

    async def put(self, *arguments):
        self.writes_left -= 1
        if not self.writes_left:
            raise UnavailableError("down")
        await super().put(*arguments)

    def size(self):
        return sum(len(row.value) for table in (BASES, PAGE_BODIES) for row in self.scan(table))


def html(theme, number):
    return f"<p>{number}</p>{noise(theme, 8000)}".encode()


def page_with(body, run="run", **details):
    return Page(Ticket("shop.example", run, "", 0), URL, datetime.now(UTC), "text/html", body, **details)


def put(pages, *bodies):
    async def put_all():
        for body in bodies:
            await pages.put(page_with(pack(body)))

    asyncio.run(put_all())
    assert [pages.bodies.get(body_digest(pack(body))) for body in bodies] == list(bodies)


writers = st.integers(0, 1)
STEPS = st.one_of(
    st.tuples(st.just("fetch"), writers, st.integers(0, 2), st.integers(0, 2), st.booleans(), st.integers(0, 8)),
    st.tuples(st.just("unchanged"), writers, st.integers(0, 9)),
    st.tuples(st.just("restart"), writers, st.sampled_from([0.01, 2, 30])),
    st.tuples(st.just("wait"), st.sampled_from([0.03, 0.05, 1.5, 6.9, 9.1, 29])),
    st.tuples(st.just("purge"), st.sampled_from([0, 1, 5])),
)


@settings(max_examples=150)
@given(st.lists(STEPS, min_size=15, max_size=40))
def test_nothing_that_a_page_needs_goes_before_it(steps):
    async def play(clock):
        file = FailingFile()
        stores = [Pages(file, 2 * DAY), Pages(file, 2 * DAY)]
        stored, copies = {}, []
        for run, step in enumerate(steps):
            clock.shift(0.5)
            match step:
                case "fetch", writer, theme, number, has_validators, writes:
                    file.writes_left = writes
                    page = page_with(pack(body := html(theme, number)), str(run), has_validators=has_validators)
                    try:
                        await stores[writer].put(page)
                    except UnavailableError:
                        await stores[writer].put(page)
                    stored[str(run)] = (time.time(), body)
                    copies += [(time.time(), body)] * has_validators
                case "unchanged", writer, which:
                    if usable := [body for at, body in copies if time.time() - at < STORED_COPY_SECONDS]:
                        body = usable[which % len(usable)]
                        assert await stores[writer].put(page_with(b"", str(run), digest=body_digest(pack(body))))
                        stored[str(run)] = (time.time(), body)
                case "restart", writer, days:
                    stores[writer] = Pages(file, int(days * DAY))
                case "wait", days:
                    clock.shift(days * DAY)
                case "purge", days:
                    bodies, horizon = Pages(file, DAY).bodies, time.time() - days * DAY
                    for name in [name for name, (at, _) in stored.items() if at < horizon]:
                        await bodies.purge(body_digest(pack(stored.pop(name)[1])), horizon)
                    await asyncio.gather(*bodies.base_purges(horizon))
            file.writes_left, reader = -1, Pages(file, DAY)
            for name, (_, body) in stored.items():
                if listed := reader.get(name, URL):
                    assert reader.bodies.get(listed["digest"]) == body

    with time_machine.travel(1_800_000_000, tick=False) as clock:
        asyncio.run(play(clock))


@pytest.mark.parametrize("earlier", [0, 1, MAX_BASES], ids=["nothing", "an error page", "a full chain"])
def test_pages_become_small_whatever_came_before_them(earlier):
    file = FailingFile()
    pages = Pages(file, DAY)
    put(pages, *(html(f"other {number}", 0) for number in range(earlier)))
    put(pages, *(html("new", number) for number in range(10)))
    before = file.size()
    put(Pages(file, DAY), *(html("new", number) for number in range(10, 20)))
    assert file.size() - before < 10 * 100


def test_hosts_that_displace_each_other_from_the_cache_get_lean_chains(monkeypatch):
    monkeypatch.setattr(bases, "PACKER_BYTES", 0)
    monkeypatch.setattr(bases, "LEAN_BYTES", 20_000)
    file = FailingFile()
    bodies = Bodies(file, DAY)
    sent = {f"{n} {host}": html(host, n) + noise(n, 2500).encode() for n in range(30) for host in "ab"}
    for name, body in sent.items():
        asyncio.run(bodies.put(name, pack(body), name[-1], may_be_reused=False))
    assert {name: bodies.get(name) for name in sent} == sent
    assert [len(Cells(file, HOST_BASES).get((f"{host} {DAY + 1}", "newest"))["names"]) for host in "ab"] == [1, 1]


@pytest.mark.parametrize(
    "body",
    [b"", b"\x37\xa4\x30\xec" + html(0, 0), b"EvB1" + html(0, 0), html(0, 0).ljust(MAX_PAGE_BYTES + 1)],
    ids=["empty", "like a dictionary", "like a delta", "too large for a delta"],
)
def test_odd_bodies_come_back(body):
    put(Pages(FailingFile(), DAY), body, body[:4] + body)


def test_a_304_finds_a_body_of_format_1_and_tells_of_one_that_is_gone():
    file, packed = FailingFile(), gzip.compress(html(0, 0))
    pages, digest = Pages(file, DAY), body_digest(packed)
    assert not asyncio.run(pages.put(page_with(b"", digest=digest)))
    asyncio.run(file.put(BODIES, (digest,), packed, None, DAY))
    assert asyncio.run(pages.put(page_with(b"", digest=digest)))
    asyncio.run(pages.bodies.purge(digest, time.time()))
    assert unpack(pages.packed_body(digest)) == html(0, 0)


def test_a_damaged_base_gives_an_error_and_spoils_no_later_page():
    file = FailingFile()
    put(Pages(file, DAY), html(0, 0))
    file.db.execute(f"UPDATE {BASES.name} SET body = ?", (pack(html(1, 0)),))
    with pytest.raises(BadRecordError):
        Pages(file, DAY).bodies.get(body_digest(pack(html(0, 0))))
    put(Pages(file, DAY), html(0, 1))
