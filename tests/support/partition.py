"""One scheduler partition with a clock of its own, and a changelog that is a dict."""

import sqlite3
from datetime import datetime

from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack_links
from evercrawl_core.contracts.records.frontier import Report, Verdict
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.contracts.records.status import RunState, RunStatus
from evercrawl_core.seeds.validation import parse_entry
from evercrawl_scheduler.scheduler import Scheduler
from evercrawl_scheduler.seeds.orders import order_for
from evercrawl_scheduler.state.partition_state import PartitionState
from evercrawl_scheduler.state.rows import ROW_KINDS
from evercrawl_scheduler.state.tables import Tables

SHOP = "https://shop.example/"
_decoder = Decoder()


class Partition:
    def __init__(self, now="2027-01-01T00:00:30Z"):
        self.now = datetime.fromisoformat(now).timestamp()
        self.changelog = {}
        self.ended = []
        self.largest_commit = 0
        self._sequence = 0
        self.take_over()

    def take_over(self):
        """A new owner, with nothing but the changelog."""
        tables = Tables(sqlite3.connect(":memory:"))
        for key, value in self.changelog.items():
            tables.write(key, _decoder.decode(value, *ROW_KINDS))
        self.scheduler = Scheduler(PartitionState(tables))

    def order(self, **entry):
        self._sequence += 1
        order = order_for(
            parse_entry({"url": SHOP, **({} if "action" in entry else {"sitemaps": False})} | entry), self._sequence
        )
        self.receive(order)
        return order

    def receive(self, record):
        self.scheduler.set_clock(self.now)
        self.scheduler.receive(record)

    def turn(self, seconds=0.0, caught_up=True):
        """Lets time pass, commits, and returns the requests that were released."""
        self.now += seconds
        self.scheduler.set_clock(self.now)
        self.scheduler.advance(caught_up=caught_up)
        transaction = self.scheduler.state.take_transaction()
        self.changes = transaction.changes
        self.largest_commit = max(self.largest_commit, len(transaction.changes))
        for key, row in transaction.changes.items():
            if row is None:
                self.changelog.pop(key, None)
            else:
                self.changelog[key] = encode(row)
        records = self.records = [record for _topic, record in transaction.records]
        self.ended += [run for run in records if isinstance(run, RunStatus) and run.state != RunState.RUNNING]
        return [record for record in records if isinstance(record, Request)]

    def report(self, request, outcome=Outcome.FETCHED, links=(), **details):
        details.setdefault("fingerprint", request.url)
        self.receive(Report(request.ticket, outcome, links=pack_links(SHOP + link for link in links), **details))

    def answer(self, request, links=(), offers=0):
        self.report(request, links=links)
        self.receive(Verdict(request.ticket, offers))

    def finish(self, offers=0):
        """Answers every request with a page that has no links, until none is left."""
        while requests := self.turn():
            for request in requests:
                self.answer(request, offers=offers)
