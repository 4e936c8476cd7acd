from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from support.partition import Partition


@pytest.mark.parametrize(
    ("zone", "day"),
    [("Europe/Madrid", "2027-03-28"), ("Europe/Madrid", "2027-10-31"), ("America/New_York", "2027-03-14")],
)
def test_a_daily_seed_runs_once_on_the_day_that_the_clocks_change(zone, day):
    change = datetime.fromisoformat(day).date()
    partition = Partition(f"{change - timedelta(2)}T12:00:00Z")
    partition.order(cron="30 2 * * *", timezone=zone)
    for _ in range(3 * 24 * 12):
        partition.finish()
        partition.now += 300

    days = [run.started_at.astimezone(ZoneInfo(zone)).date() for run in partition.ended[1:]]
    assert days == [change - timedelta(1), change, change + timedelta(1)]


def test_three_hours_without_a_scheduler_become_one_catch_up_run():
    partition = Partition("2027-01-01T00:00:30Z")
    partition.order(cron="* * * * *")
    partition.finish()

    partition.now += 3 * 3600
    partition.take_over()
    for _ in range(29):
        partition.finish()
        partition.now += 1
    assert len(partition.ended) == 2

    partition.now += 1
    partition.finish()
    assert partition.ended[2].started_at == datetime(2027, 1, 1, 3, 1, tzinfo=UTC)


def test_ticks_during_a_run_become_one_run_after_it():
    partition = Partition()
    partition.order(cron="* * * * *")
    (request,) = partition.turn()
    assert [partition.turn(60) for _ in range(5)] == [[]] * 5

    partition.answer(request)
    partition.turn()
    partition.finish()
    assert len(partition.ended) == 2


def test_a_tick_gives_the_same_run_id_to_whoever_replays_it():
    partition = Partition()
    partition.order(cron="* * * * *")
    partition.finish()
    before = dict(partition.changelog)
    (first,) = partition.turn(31)

    partition.changelog = before
    partition.take_over()
    assert [request.ticket for request in partition.turn(7)] == [first.ticket]


def test_a_replayed_order_does_not_bring_a_removed_seed_back():
    partition = Partition()
    order = partition.order(cron="* * * * *")
    partition.finish(offers=1)
    partition.order(action="remove")
    partition.turn()
    assert list(partition.changelog) == ["inbox"]

    partition.take_over()
    partition.receive(order)
    assert partition.turn(3600) == []


def test_a_pause_outlives_its_scheduler_and_missed_ticks_become_one_run():
    partition = Partition()
    partition.order(cron="@hourly")
    partition.finish()
    partition.order(action="pause")
    partition.turn()
    partition.take_over()
    assert partition.turn(86_400) == []

    partition.order(action="resume")
    partition.finish()
    partition.finish()
    assert len(partition.ended) == 2


@pytest.mark.parametrize(("seconds", "change", "runs"), [(1, {}, 1), (6, {}, 2), (1, {"deny": "/x"}, 2)])
def test_run_queues_another_run_unless_the_open_one_has_only_just_started(seconds, change, runs):
    partition = Partition()
    partition.order()
    (request,) = partition.turn()
    partition.turn(seconds)
    partition.order(**change)
    partition.order(action="run")
    partition.answer(request)
    partition.turn()
    partition.finish()
    assert len(partition.ended) == runs
