"""What the one loop gives every service."""

import json
import random
import signal

import pytest
from confluent_kafka.admin import AdminClient, ConfigResource, NewPartitions

from evercrawl.local_cluster.services import Services
from evercrawl_core.contracts.codec import MARKER, Decoder, Schema, current_schema, encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.contracts.records.schemas import PublishedSchema
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.service_names import RING
from support.command import eventually, json_lines, prices
from support.replica_metrics import get, metric


def test_each_service_serves_probes_and_metrics_and_logs_json(cluster, new_shop):
    cluster.crawl(new_shop().stock(3))
    for service in RING:
        (replica,) = cluster.replicas(service)
        assert get(replica, "/healthz") == get(replica, "/readyz") == "ok\n"
        assert metric(replica, "evercrawl_records_total") > 0
        events = json_lines(replica.log.read_text())
        assert events
        assert all(event["service"] == service and event["time"] and event["level"] for event in events)


def test_poison_on_each_topic_becomes_a_dead_letter_and_the_crawl_goes_on(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=1)
    topics = ("frontier", "requests", "responses", "links", "pages", "products", "status")
    poison = (b"\xff\xfe", None, encode(Seed("https://a.example/")), MARKER + current_schema("Page").fingerprint)
    for topic in topics:
        cluster.produce(topic, *poison)
    shop = new_shop().stock(5)

    assert cluster.crawl(shop)[0]["state"] == "complete"
    letters = [Decoder().decode(message.value(), DeadLetter) for message in cluster.read("dead-letters")]
    assert {(letter.topic, letter.value) for letter in letters} == {(t, value) for t in topics for value in poison}
    assert all(letter.reason and letter.service in RING for letter in letters)
    assert len(cluster.services.processes) == len(cluster.replicas(""))


def test_an_unreadable_record_still_gives_its_request_an_outcome(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=1, but=["fetcher"])
    shop = new_shop()
    cluster.send_seeds({"url": shop.url})
    (request,) = eventually(lambda: cluster.read("requests"))
    assert Decoder().decode(request.value(), Request).url == shop.url

    cluster.produce("responses", b"garbled", headers=request.headers())

    (run,) = cluster.ended_runs(shop)
    assert (run["state"], run["counts"]) == ("failed", {"dead_letter": 1})


def test_a_record_of_a_later_release_is_read_through_its_published_schema(cluster, new_shop):
    shop = new_shop().stock(1)
    definition = json.loads(current_schema("Seed").definition)
    definition["fields"].append({"name": "is_new", "type": "boolean", "default": False})
    later = Schema.parse(json.dumps(definition))
    datum = encode(Seed(shop.url, rate=50))[len(MARKER) + 8 :] + b"\x01"

    cluster.produce("schemas", encode(PublishedSchema(later.definition)), key=later.fingerprint.hex())
    cluster.produce("seeds", MARKER + later.fingerprint + datum)

    assert cluster.ended_runs(shop)[0]["state"] == "complete"


@pytest.mark.alone
def test_with_cassandra_frozen_the_writer_pauses_and_fetching_goes_on(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=1)
    (cassandra,), (writer,) = cluster.servers.cassandra, cluster.replicas("writer")
    shop = new_shop().stock(60)
    for number in range(60):  # more than a worker may hold
        shop.routes[f"/p/{number}"] = shop.routes[f"/p/{number}"] + random.Random(number).randbytes(200_000).hex()

    cassandra.send(signal.SIGSTOP)
    try:
        cluster.send_seeds({"url": shop.url, "rate": 100})
        eventually(lambda: len(shop.paths) == 64 and metric(writer, "evercrawl_dependency_retries_total"))
        assert metric(writer, "evercrawl_paused_partitions") == 1
        assert get(writer, "/healthz") == get(writer, "/readyz") == "ok\n"
    finally:
        cassandra.send(signal.SIGCONT)

    (run,) = cluster.ended_runs(shop)
    assert prices(cluster.export()) == shop.prices
    eventually(lambda: len(cluster.rows("pages", "list", run["run_id"])) == 64)
    assert cluster.read("dead-letters") == []


def test_a_rolling_restart_exits_cleanly_and_fetches_nothing_twice(own_cluster, new_shop):
    own_cluster.services = Services(own_cluster.folder, own_cluster.variables)  # a fork skips the interpreter's exit
    cluster = own_cluster.start_all()
    shops = [new_shop(delay=0.8).stock(62) for _ in range(4)]
    cluster.send_seeds(*({"url": shop.url, "rate": 2} for shop in shops))
    eventually(lambda: all(shop.paths for shop in shops))

    for service in RING:
        (old,) = cluster.replicas(service)
        cluster.services.start(service)
        old.send(signal.SIGTERM)
        assert old.wait(30) == 0

    assert {run["state"] for run in cluster.ended_runs(*shops)} == {"complete"}
    for shop in shops:
        assert prices(cluster.export(shop)) == shop.prices
        assert shop.fetched_twice == []
        assert shop.busiest() <= 2


def test_init_is_safe_to_repeat_and_a_changed_partition_count_is_refused(own_cluster):
    cluster = own_cluster
    cluster.init(partitions=2)
    assert "with 2 partitions" in cluster("init").stderr
    assert "has 2 partitions" in cluster("init", "--partitions", 3, status=1).stderr
    assert "Kafka has 1" in cluster("init", "--replication", 3, "--wait", 2, status=1).stderr

    admin = AdminClient(cluster.kafka.client_config())
    changelog = ConfigResource("topic", cluster.kafka.name("scheduler-changelog"))
    config = admin.describe_configs([changelog])[changelog].result()
    assert (config["cleanup.policy"].value, config["min.insync.replicas"].value) == ("compact", "1")
    for name in map(cluster.kafka.name, ("dead-letters", "frontier")):  # `dlq` reads only one partition
        admin.create_partitions([NewPartitions(name, 5)])[name].result()
        eventually(lambda name=name: len(admin.list_topics(name, timeout=30).topics[name].partitions) == 5)
        assert f"{name} has 5 partitions" in cluster("run", "fetcher", status=1).stderr
