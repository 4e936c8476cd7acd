"""Replicas come, go and restart."""

import shutil
import signal
import sqlite3
from contextlib import closing

from confluent_kafka.admin import AdminClient

from evercrawl.local_cluster.process import stop_all
from evercrawl.operations.diagnosis import checkup
from evercrawl_core.runtime.kafka.broker_settings import FAILOVER_SETTINGS
from evercrawl_core.runtime.kafka.installation import install_topics
from support.command import eventually, json_lines, prices
from support.lost_kafka import lose_kafka

PARTITIONS = 6


def members(cluster, service):
    admin, group = AdminClient(cluster.kafka.client_config()), cluster.kafka.name(service)
    return {one.group_instance_id for one in admin.describe_consumer_groups([group])[group].result().members}


def events(replica, name):
    return [event for event in json_lines(replica.log.read_text()) if event["event"] == name]


def test_a_restarted_replica_takes_its_own_place_and_one_that_stops_leaves_at_once(own_cluster):
    own_cluster("init", "--partitions", 2)
    first, _ = own_cluster.services.start("url-filter", "url-filter")
    names = members(own_cluster, "url-filter")
    first.send(signal.SIGKILL)
    first.wait(10)
    (again,) = own_cluster.services.start("url-filter")
    assert (members(own_cluster, "url-filter"), len(names)) == (names, 2)

    stop_all([again], 20)
    assert len(members(own_cluster, "url-filter")) == 1


def test_a_replica_that_is_back_within_its_session_is_given_the_partitions_that_are_new(own_cluster):
    own_cluster("init", "--partitions", 2)
    own_cluster.services.start("url-filter")
    lose_kafka(own_cluster)
    install_topics(own_cluster.kafka, 3, None, 60)  # sooner than `init`
    (again,) = own_cluster.services.start("url-filter")
    eventually(lambda: 3 in [event["owned"] for event in events(again, "partitions assigned")], 30)


def test_replicas_with_copies_of_one_disk_end_up_with_a_name_each(own_cluster):
    own_cluster("init", "--partitions", 2)
    replicas = own_cluster.services.start("url-filter", EVERCRAWL_STATE_DIR="original")
    shutil.copytree(own_cluster.folder / "original", own_cluster.folder / "clone")
    replicas += own_cluster.services.start("url-filter", EVERCRAWL_STATE_DIR="clone")
    eventually(lambda: len(members(own_cluster, "url-filter")) == 2)
    assert [one.exit_status for one in replicas] == [None, None]


def copies_on(disk):
    def has_rows(file):
        with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
            return db.execute("SELECT offset FROM changelog").fetchall() not in ([], [(0,)])

    try:
        return {int(file.stem) for file in disk.glob("*/scheduler-0/*.db") if has_rows(file)}
    except sqlite3.OperationalError:  # it is being replaced
        return set()


def test_three_schedulers_share_the_state_and_keep_their_disks(own_cluster, new_shop):
    cluster, disks = own_cluster, [own_cluster.folder / f"disk-{number}" for number in range(3)]
    cluster.start_all(partitions=PARTITIONS, but=["scheduler"])

    def start(disk):
        return cluster.services.start("scheduler", EVERCRAWL_STATE_DIR=str(disk))[0]

    def is_shared_out():
        copies = [copies_on(disk) for disk in disks]
        holders = [sum(partition in own for own in copies) for partition in range(PARTITIONS)]
        return holders == [2] * PARTITIONS and max(map(len, copies)) < PARTITIONS

    first = start(disks[0])
    shops = [new_shop().stock(60) for _ in range(4)]
    cluster.send_seeds(*({"url": shop.url, "id": shop.site, "rate": 5} for shop in shops))
    eventually(lambda: len(copies_on(disks[0])) == PARTITIONS)
    second, third = start(disks[1]), start(disks[2])
    eventually(is_shared_out)

    kept = copies_on(disks[0])
    stop_all([first], 20)
    assert (first.exit_status, copies_on(disks[0]) >= kept) == (0, True)
    first = start(disks[0])
    assert not [one for one in events(first, "discarding a partition's file") if one["partition"] in kept]

    stop_all([second, third], 20)
    assert {run["state"] for run in cluster.ended_runs(*shops)} == {"complete"}
    for shop in shops:
        assert (prices(cluster.export(shop, "--history")), shop.fetched_twice) == (shop.prices, [])
    assert copies_on(disks[0]) == set(range(PARTITIONS))


def test_doctor_reads_how_soon_the_brokers_replace_one_of_them(own_cluster, monkeypatch):
    admin = AdminClient(own_cluster.kafka.client_config())
    assert list(checkup.failover_problems(admin, 0)) == []
    monkeypatch.setitem(FAILOVER_SETTINGS, "request.timeout.ms", 1000)
    assert "request.timeout.ms=5000; with 1000" in next(checkup.failover_problems(admin, 0))[1]
