"""The real scheduler, extractors and writer, with a shop that is a dict and with no network.

Dice decide the order in which pages reach the writer, where the writer crashes, and when a new scheduler takes over.
"""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from evercrawl.embedded.one_parse import read_and_observe
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import body_digest, pack
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.requests import Request, StoredCopy, Withdrawal
from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.web.urls import absolute_url
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from evercrawl_writer.writer import writer_stage
from support.partition import SHOP, Partition
from support.shop import Reply

_loop, _settings = asyncio.Runner(), Settings()


class Crashing(SqliteBackend):
    def __init__(self, crashes=()):
        super().__init__(Path(":memory:"), create=True)
        self.crashes, self._steps = crashes, count()

    def crash_in(self, steps):
        self.crashes, self._steps = steps, count()

    def step(self):
        if next(self._steps) in self.crashes:
            raise FatalError

    async def put(self, *arguments):
        self.step()
        await super().put(*arguments)

    async def put_first(self, *arguments):
        self.step()
        is_first = await super().put_first(*arguments)
        self.step()
        return is_first


class Writer:
    """After a crash a new one goes on from an earlier record, as from a commit."""

    def __init__(self, crashes=(), rewind=0):
        self.backend = Crashing(crashes)
        self.sent = {topic: [] for topic in (Topic.PRICE_CHANGES, Topic.OFFERS, Topic.FRONTIER)}
        self._records, self._position, self._rewind = [], 0, rewind
        self._start()

    async def send(self, topic, record):
        self.backend.step()
        self.sent[topic].append(record)

    def write(self, *records):
        self._records += records
        _loop.run(self._catch_up())
        return self

    @property
    def changes(self):
        return [change for _, change in self.store.changes.after("0", None, self.store.changes.head()) if change]

    def _start(self):
        self.store = Store(self.backend, _settings)
        self._stage = writer_stage(self.store, self)

    async def _catch_up(self):
        while self._position < len(self._records):
            try:
                await self._stage.handle(self._records[self._position])
                self._position += 1
            except FatalError:
                self._position = max(self._position - self._rewind, 0)
                self._start()


class Ring:
    def __init__(self, dice, crashes=(), rewind=0, takeovers=0.0):
        self.dice, self.takeovers = dice, takeovers
        self.partition = Partition()
        self.writer = Writer(crashes, rewind)
        self.paths = []

    def crawl(self, routes, **seed):
        """Returns the run's changes."""
        known, self.paths, waiting, ended = len(self.writer.changes), [], [], len(self.partition.ended)
        order = self.partition.order(**{"rate": 1000, "id": "shop", "cron": "@yearly"} | seed)
        self.partition.order(action="run", id=order.seed_id)
        while len(self.partition.ended) == ended:
            waiting += self.partition.turn(0.05)
            self.writer.write(*(one for one in self.partition.records if not isinstance(one, Request | Withdrawal)))
            if self.takeovers and self.dice.random() < self.takeovers:
                self.partition.take_over()
            self.dice.shuffle(waiting)
            for _ in range(min(self.dice.randint(1, 4), len(waiting))):
                self._fetch(waiting.pop(), routes)
            while self.writer.sent[Topic.FRONTIER]:
                self.partition.receive(self.writer.sent[Topic.FRONTIER].pop(0))
        self.partition.now += 3600
        return self.writer.changes[known:]

    def export(self):
        return [row for row in self.writer.store.offers.latest(None) if not row["delisted_at"]]

    def _fetch(self, request, routes):
        url, now = request.url, datetime.fromtimestamp(self.partition.now, UTC)
        for _ in range(5):
            self.paths.append(path := "/" + url.removeprefix(SHOP))
            reply = routes.get(path, Reply(status=404))
            if not isinstance(reply, Reply) or "Location" not in reply.headers:
                break
            url = absolute_url(reply.headers["Location"], url)
        if isinstance(reply, Reply) and reply.status >= 300:
            outcome = Outcome.NOT_FOUND if reply.status in (404, 410) else Outcome.BLOCKED
            self.partition.receive(Report(request.ticket, outcome))
            return
        body = pack((reply.body if isinstance(reply, Reply) else reply).encode())
        stored, known = StoredCopy(url, None, None, "text/html", body_digest(body), now.timestamp()), request.stored
        final_url = url if url != request.url else None
        report = Report(request.ticket, Outcome.FETCHED, None, final_url, stored=stored, fetched_at=now.timestamp())
        response = Response(report, url, request.scope, now, "text/html", body, b"", request.hints, request.link_rules)
        essence = known.essence if known and known.url == url else ""
        response = replace(response, kind=request.kind, known_essence=essence, is_checked=request.is_checked)
        report, _, observed = read_and_observe(response)
        if observed is None:
            self.partition.receive(report)
            return
        found, verdict = observed
        self.writer.write(*[found] * bool(found.offers))
        for record in self.dice.sample([report, verdict], 2):
            self.partition.receive(record)
