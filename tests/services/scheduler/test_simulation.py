"""The scheduler among services that double, delay and reorder their records, and with crashes between commits."""

import random
from collections import Counter
from dataclasses import replace
from datetime import datetime

import pytest

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack_links
from evercrawl_core.contracts.records.frontier import Report, Verdict
from evercrawl_core.seeds.validation import parse_entry
from evercrawl_scheduler.seeds.orders import order_for
from support.partition import Partition

SITES = ("a.example", "b.example", "c.example")
PRODUCTS, WIDTH = 25, 4
CHAOS_SECONDS = 1800


class World:
    def __init__(self, dice):
        self.dice = dice
        self.partition = Partition()
        self.in_transit = []  # when it arrives, and the record
        self.uncommitted = []  # what a new owner would be given again
        self.marked = set()  # the Bloom filter
        self.tickets = Counter()
        self.throttled_until = Counter()
        self.is_calm = False

    def step(self):
        partition, dice = self.partition, self.dice
        due = sorted((pair for pair in self.in_transit if pair[0] <= partition.now), key=lambda pair: pair[0])
        self.in_transit = [pair for pair in self.in_transit if pair[0] > partition.now]
        self.uncommitted += [record for _, record in due]
        for record in self.uncommitted:
            partition.receive(record)
            if isinstance(record, Report) and record.retry_after:
                self.throttled_until[record.site] = partition.now + record.retry_after
        if not self.is_calm and dice.random() < 0.03:
            partition.scheduler.set_clock(partition.now)
            partition.scheduler.advance(caught_up=True)  # and its transaction never commits
            partition.take_over()
            partition.now += dice.choice([1, 20, 700])
            return
        self.uncommitted = []
        for request in partition.turn():
            assert partition.now >= self.throttled_until[request.site], "a request during a Retry-After"
            self.tickets[request.ticket] += 1
            self.serve(request)
        partition.now += dice.choice([0.4, 2, 9])

    def serve(self, request):
        luck = 1 if self.is_calm else self.dice.random()
        if luck < 0.01:
            return  # lost, until its lease ends
        if luck < 0.08:
            self.send(Report(request.ticket, Outcome.NOT_NOW))
        elif luck < 0.1 and request.ticket.release == 1:
            self.send(Report(request.ticket, Outcome.SERVER_ERROR))
        elif luck < 0.11 and request.ticket.release == 1:
            self.uncommitted.append(Report(request.ticket, Outcome.THROTTLED, retry_after=30))
        else:
            self.answer(request)

    def answer(self, request):
        path = request.url.split("/", 3)[3]
        numbers = [int(path[2:]) + WIDTH] if path else range(WIDTH)
        links = {(request.ticket.run_id, f"https://{request.site}/p/{n}") for n in numbers if n < PRODUCTS}
        report = Report(request.ticket, Outcome.FETCHED, fingerprint="f")
        self.send(replace(report, links=pack_links(sorted(url for _, url in links - self.marked))))
        self.marked |= links
        self.send(Verdict(request.ticket, bool(path), product=path and request.url))

    def send(self, record):
        for _ in range(1 if self.is_calm else self.dice.choice([1, 1, 1, 2, 3])):
            delay = 0 if self.is_calm else self.dice.choice([0, 0, 0, 0, 1, 5, 40])
            self.in_transit.append((self.partition.now + delay, record))


@pytest.mark.parametrize("seed", range(12))
def test_each_tick_has_one_run_and_each_run_the_whole_catalogue(seed):
    world = World(random.Random(seed))
    partition, started = world.partition, world.partition.now
    for number, site in enumerate(SITES):
        entry = {"url": site, "cron": "*/5 * * * *", "rate": 5, "sitemaps": False}
        world.uncommitted += [order_for(parse_entry(entry), number + 1)] * 2
    while partition.now < started + CHAOS_SECONDS + 3600:
        world.is_calm = partition.now > started + CHAOS_SECONDS
        world.step()

    assert max(world.tickets.values()) == 1
    for site in SITES:
        runs = [run for run in partition.ended if run.site == site]
        assert {(run.state, *sorted(run.counts.items())) for run in runs} == {
            ("complete", ("no_product", 1), ("product", PRODUCTS))
        }
        spans = [(datetime.fromisoformat(run.run_id[:16]).timestamp(), run.started_at.timestamp()) for run in runs]
        for tick in range(int(spans[0][0] // 300 + 1) * 300, int(spans[-1][0]), 300):
            assert sum(due <= tick <= began for due, began in spans) == 1
        assert len(runs) > 5
