"""A turn costs what has happened since the last one, however much its partition holds."""

import random
import sys

import pytest

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.packing import pack_links
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.products import Absence
from evercrawl_core.contracts.records.requests import Withdrawal
from evercrawl_core.contracts.records.seeds import Seed, SeedPast
from evercrawl_core.contracts.records.status import RunStatus
from evercrawl_scheduler import scheduler
from evercrawl_scheduler.frontier import dispatcher
from evercrawl_scheduler.runs import agenda
from evercrawl_scheduler.scheduler import Scheduler
from evercrawl_scheduler.seeds.orders import order_for, with_past
from evercrawl_scheduler.state.rows import UrlState
from support.partition import SHOP, Partition


def restore(partition, number, products, **options):
    """A seed that knows its products, and is due."""
    url = f"https://shop{number}.example/"
    past = SeedPast(due_at=partition.now, runs=1, pages={f"{url}p/{one}": 1 for one in range(products)})
    partition.receive(with_past(order_for(Seed(url, sitemaps=False, **options), number + 1), past))


def work_of(partition, action):
    """The lines of Python, and the steps of SQLite."""
    count = 0

    def note(*_):
        nonlocal count
        count += 1
        return note

    db, tracer = partition.scheduler.state.tables._db, sys.gettrace()
    db.set_progress_handler(lambda: note() and 0, 1)
    sys.settrace(note)
    try:
        action()
    finally:
        sys.settrace(tracer)
        db.set_progress_handler(None, 1)
    return count


def test_a_turn_costs_the_same_among_four_times_the_seeds_runs_and_hosts():
    def work_among(shops):
        partition = Partition()
        for number in range(shops):
            partition.order(url=f"https://open{number}.example/")
            partition.order(url=f"https://ended{number}.example/", cron="@daily")
        answered, *others = partition.turn()
        for request in others:
            if "ended" in request.url:
                partition.report(request, Outcome.NOT_FOUND)
            else:
                partition.report(request, Outcome.THROTTLED, retry_after=500)
        for _ in range(5):
            partition.turn(3)

        def turn():
            partition.order(url="https://new.example/")
            partition.answer(answered)
            assert [request.site for request in partition.turn(1)] == ["new.example"]
            assert (partition.scheduler.slack, partition.scheduler.waiting) == (0, shops - 1)

        return work_of(partition, turn)

    assert work_among(8 * agenda.ROUND_RUNS) < 1.05 * work_among(2 * agenda.ROUND_RUNS)


def test_runs_that_open_and_stop_together_share_a_turns_rows(monkeypatch):
    monkeypatch.setattr(scheduler, "CURSOR_ROWS", 20)
    partition, absent = Partition(), []
    for number in range(6):
        restore(partition, number, 30, max_seconds=100, rate=0.1)
    partition.scheduler.state.take_transaction()

    assert len({request.site for request in partition.turn()}) == 6
    assert partition.scheduler.waiting <= 20
    while len(partition.ended) < 6:
        partition.turn(5)
        absent.append(sum(isinstance(record, Absence) for record in partition.records))
    assert (sum(absent), max(absent)) == (6 * 30, 20)


def test_links_that_change_nothing_fill_a_turn_too(monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_CHANGES", 50)
    partition = Partition()
    restore(partition, 0, 30)
    seed, *_ = partition.turn()
    listed = Report(seed.ticket, Outcome.MORE_LINKS, links=pack_links(f"{seed.url}p/{one}" for one in range(30)))
    for _turn in range(2):
        for is_full in (False, True):
            partition.receive(listed)
            assert partition.scheduler.should_commit == is_full
        partition.turn()


def test_long_watch_lists_start_in_several_turns(monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_STARTS", 5)
    partition = Partition()
    for number in range(3):
        partition.order(url=f"https://s{number}.example/", watch=[f"https://s{number}.example/{n}" for n in range(50)])
    assert [len({request.site for request in partition.turn()}) for _ in range(3)] == [1, 1, 1]


def test_a_live_rate_reaches_a_run_to_which_nothing_happens(monkeypatch):
    monkeypatch.setattr(agenda, "ROUND_RUNS", 1)
    partition, rates = Partition(), {}
    partition.scheduler = Scheduler(partition.scheduler.state, rates.get)
    for number in range(3):
        partition.order(url=f"https://shop{number}.example/")
    for _ in range(5):
        partition.turn(3)
    rates["shop1.example"], withdrawn = 0.1, []
    for _ in range(3):
        partition.turn(1)
        withdrawn += [record.site for record in partition.records if isinstance(record, Withdrawal)]
    assert withdrawn == ["shop1.example"]


@pytest.mark.parametrize("seed", range(8))
def test_a_look_at_everything_finds_nothing_that_the_turns_have_missed(seed, monkeypatch):
    monkeypatch.setattr(agenda, "ROUND_RUNS", 0)
    monkeypatch.setattr(dispatcher, "MAX_RELEASES", 3)
    monkeypatch.setattr(scheduler, "CURSOR_ROWS", 4)
    dice, partition, out = random.Random(seed), Partition(), []
    state = partition.scheduler.state
    for _ in range(150):
        number = dice.randrange(6)
        if dice.random() < 0.15:
            options = {"max_seconds": dice.choice([None, 20]), "rate": dice.choice([0.1, 0.3]), "cron": "* * * * *"}
            partition.order(id=str(number), url=f"https://{'shop' if number < 4 else 'b'}.example/{number}", **options)
        elif dice.random() < 0.15:
            action = dice.choice(["pause", "resume", "resume", "run", "cancel", "remove"])
            partition.order(action=action, id=str(number), url=None)
        for request in [out.pop(dice.randrange(len(out))) for _ in range(min(dice.randrange(3), len(out)))]:
            if (luck := dice.random()) < 0.15:
                partition.report(request, Outcome.THROTTLED, retry_after=dice.choice([None, 15]))
            elif luck < 0.35:
                partition.report(request, Outcome.SERVER_ERROR)
            else:
                partition.answer(request, links=[f"p/{dice.randrange(9)}" for _ in range(3)], offers=1)
        out += partition.turn(dice.choice([0.5, 0.5, 3, 12]), caught_up=dice.random() < 0.8)
        out += partition.turn()
        while partition.changes:
            out += partition.turn()

        partition.scheduler.want(lambda _seed_id: True)
        partition.turn()
        assert (partition.changes, partition.records) == ({}, [])
        waiting = sum(run.total(UrlState.QUEUED, UrlState.RETRYING) for run in state.runs.values())
        assert partition.scheduler.waiting == waiting
        assert all(row.hold_until > partition.now or host in state.runs_by_host for host, row in state.hosts.items())
    assert partition.ended


@pytest.mark.parametrize(("shops", "statuses"), [(3, range(6, 11)), (30, range(1, 3))])
def test_many_runs_publish_their_progress_less_often(shops, statuses):
    partition, published = Partition(), []
    for number in range(shops):
        restore(partition, number, 40)
    requests = partition.turn()
    for _ in range(20):
        for request in {request.site: request for request in requests}.values():
            partition.answer(request, offers=1)
            requests.remove(request)
        requests += partition.turn(1)
        published += [record for record in partition.records if isinstance(record, RunStatus)]
    assert len(published) // shops in statuses


def test_a_seed_that_joins_a_run_is_published_with_its_first_request():
    partition = Partition()
    partition.order(id="first")
    partition.turn()
    partition.order(id="second", url=SHOP + "sale", tags=["sale"])
    assert [request.url for request in partition.turn(0.1)] == [SHOP + "sale"]
    assert [record.seed_ids for record in partition.records if isinstance(record, RunStatus)] == [["first", "second"]]


def test_a_run_that_opens_reads_its_known_products_from_the_file_only_once():
    partition, queries = Partition(), []
    restore(partition, 0, 1500)
    partition.scheduler.state.tables._db.set_trace_callback(queries.append)
    partition.turn()
    partition.turn()

    assert [run.admitted for run in partition.scheduler.state.runs.values()] == [1501]
    assert sum(query.startswith("SELECT") for query in queries) < 50
