"""A clock that jumped, or that differs between hosts, freezes no price and no schedule, and expires nothing early."""

import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.requests import Request
from evercrawl_store.cassandra import CassandraBackend
from evercrawl_store.tables import PAGE_BODIES
from support.command import eventually
from support.modes import ALLOWED
from support.partition import Partition
from support.shop import Reply
from support.two_days import in_words, item

DAY = 86400


def is_soon(moment):
    return datetime.fromisoformat(moment) < datetime.now(UTC) + timedelta(days=2)


@pytest.mark.parametrize("offset", [40, -40])
def test_one_crawl_with_a_wrong_clock(machine, new_shop, clock, offset):
    shop, runs = new_shop({"/": item("40")}), []
    seed_id = machine("seeds", "add", shop.url, "--cron", "@daily", "--rate", 200).stdout.strip()
    for price, variables in (("40", {}), ("38", clock(offset)), ("36", {})):
        shop.routes["/"] = item(price)
        machine("seeds", "run", seed_id, **variables)
        result = machine("crawl", "--due", EVERCRAWL_ALLOW_NETWORKS=ALLOWED, **variables)
        runs += [row["run_id"] for row in machine.export()]
        assert (machine.export()[0]["price"], "1 offer" in result.stderr) == (price, True)

    assert [in_words([one]) for one in machine.changes()] == [["new →40"], ["price 40→38"], ["price 38→36"]]
    assert is_soon(machine.seeds()[seed_id]["next_run_at"])
    assert [machine("pages", "get", run, shop.url).stdout for run in runs] == [item(one) for one in ("40", "38", "36")]
    machine("runs", "drop", runs[-1])
    assert machine.export()[0]["price"] == "38"


def test_a_clock_that_stays_ahead_is_believed_after_a_day(machine, new_shop, clock):
    def bodies_after_a_crawl(price, **variables):
        shop.routes["/"] = item(price)
        machine("crawl", shop.url, "--rate", 200, **variables)
        with closing(sqlite3.connect(machine.folder / "evercrawl.db")) as db:
            return db.execute("SELECT count(*) FROM page_bodies").fetchone()[0]

    shop = new_shop()
    days = (("1", {}), ("2", clock(40)), ("3", clock(40)), ("4", clock(42)))
    assert [bodies_after_a_crawl(price, **variables) for price, variables in days] == [1, 2, 3, 3]


def test_the_services_of_a_cluster_have_clocks_that_differ_and_jump(own_cluster, new_shop, clock):
    cluster, shop = own_cluster.start_all(partitions=1), new_shop()
    wrong = [{"fetcher": 40, "scheduler": -40, "writer": 40}, {"fetcher": -40, "scheduler": 40, "writer": -40}]
    runs = []

    def crawl():
        shop.routes["/"] = item(str(price := len(runs) + 1))
        runs.append(cluster.run_seed(shop, cron="@daily"))
        assert (runs[-1]["state"], cluster.export()[0]["price"]) == ("complete", str(price))

    crawl()
    for days in (*wrong, dict.fromkeys(wrong[0], 0)):
        stop_all([replica for service in days for replica in cluster.replicas(service)], 20)
        for service in days:
            cluster.services.spawn(service, **clock(days[service]))
        crawl()

    assert [change["new"]["price"] for change in cluster.changes()] == [str(n + 1) for n in range(len(runs))]
    eventually(lambda: is_soon(cluster.seeds()[shop.url]["next_run_at"]))
    now = time.time()
    for days in (-40, 40):  # by these a record would expire at once, or be refused
        cluster.produce("offers", b"", key=b"k", timestamp=int(now + days * DAY) * 1000)
    assert [abs(one.timestamp()[1] / 1000 - now) < 600 for one in cluster.read("offers")] == [True] * 3
    bodies = CassandraBackend(cluster.settings, 10)
    with closing(bodies):  # a stamp from the future would keep later uses from renewing a body
        assert [abs(row.stamp / 1e6 - now) < 600 for row in bodies.scan(PAGE_BODIES)] == [True] * len(runs)


def test_after_a_jump_back_a_schedule_goes_on_and_a_hold_keeps_its_length():
    partition = Partition()
    partition.order(cron="@hourly")
    partition.finish()
    (request,) = partition.turn(40 * DAY)
    partition.report(request, Outcome.THROTTLED, retry_after=100)
    assert partition.turn() == []
    partition.take_over()
    assert partition.turn(-40 * DAY) + partition.turn(90) == []
    partition.answer(*partition.turn(20))
    partition.finish()
    assert (len(partition.ended), len(partition.turn(3600))) == (2, 1)


def test_a_jump_ahead_in_a_running_scheduler_ends_no_lease_hold_or_budget():
    partition = Partition()
    partition.order(max_seconds=3600)
    (request,) = partition.turn()
    partition.report(request, Outcome.THROTTLED, retry_after=100)
    scheduler, released = partition.scheduler, []
    for jump, elapsed in ((0, 0), (40 * DAY, 50), (40 * DAY, 101)):
        scheduler.set_clock(partition.now + jump + elapsed, elapsed)
        scheduler.advance(caught_up=True)
        released.append(sum(isinstance(one, Request) for _, one in scheduler.state.take_transaction().records))
    assert released == [0, 0, 1]


@pytest.mark.parametrize("kafkas_error", [0, -40 * DAY])
def test_a_new_owner_whose_clock_is_ahead_ends_no_lease_until_its_time(kafkas_error):
    partition = Partition()
    partition.order(max_seconds=7200)
    assert len(partition.turn()) == 1
    partition.take_over()
    scheduler, released = partition.scheduler, []
    for elapsed in (10, 20, 3600):
        now = partition.now + elapsed
        scheduler.set_clock(now + 40 * DAY, elapsed, now + kafkas_error)
        scheduler.advance(caught_up=True)
        released.append(sum(isinstance(one, Request) for _, one in scheduler.state.take_transaction().records))
    assert released == [0, 0, 1]


def test_a_price_dates_from_its_request_so_an_answer_that_is_read_late_overtakes_no_other(machine, new_shop):
    shop = new_shop({"/": Reply(item("40"), delay=1)})
    machine.crawl(shop)
    (hit,) = (one for one in shop.hits if one.path == "/")
    assert hit.time - 30 < datetime.fromisoformat(machine.export()[0]["fetched_at"]).timestamp() <= hit.time + 0.001
