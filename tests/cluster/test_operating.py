"""What an engineer on call does: status, doctor, config, pause and cancel, and more partitions."""

import json
import time
from pathlib import Path

from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource

from evercrawl.local_cluster.process import stop_all
from support.command import eventually, json_lines
from support.modes import Cluster
from support.shop import page, product_page


def test_pause_resume_and_cancel_take_hold_within_seconds(cluster, new_shop):
    """The shop's Crawl-delay makes the requests that are out last for over half a minute."""
    links = page(*(f"/{number}" for number in range(100)))
    shop = new_shop({"/robots.txt": "User-agent: *\nCrawl-delay: 3", "/": page()}, otherwise=lambda _: links)
    cluster.send_seeds({"id": shop.site, "watch": [f"{shop.url}{number}" for number in range(100)], "rate": 5})
    eventually(lambda: len(shop.paths) >= 2)

    cluster("seeds", "pause", shop.site)
    eventually(lambda: [(run["reason"], run["in_flight"]) for run in cluster.peek_runs(shop)] == [("paused", 0)], 20)
    before = len(shop.paths)
    time.sleep(4)  # longer than the Crawl-delay, after which the next request would come
    assert len(shop.paths) == before

    cluster("seeds", "resume", shop.site)
    eventually(lambda: len(shop.paths) > before, 20)
    cluster("seeds", "cancel", shop.site)
    eventually(lambda: [run["state"] for run in cluster.peek_runs(shop)] == ["cancelled"], 20)
    assert not shop.fetched_twice


def test_status_tells_a_fetcher_that_is_short_of_capacity_from_the_shops_pace(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=2)
    shops = [new_shop(delay=0.8).stock(400) for _ in range(4)]
    cluster.send_seeds(*({"url": shop.url, "rate": 1} for shop in shops))
    eventually(lambda: all(len(shop.paths) > 3 for shop in shops))
    eventually(lambda: "The shops' rates set the pace" in cluster("status").stdout)

    cluster("config", "set", "concurrency:fetcher", 1)
    found = eventually(lambda: (one := json.loads(cluster("status", "--json").stdout))["bottleneck"]["service"] and one)
    assert found["bottleneck"]["service"] == "fetcher"
    assert {row["service"]: row["replicas"] for row in found["inputs"]}["writer"] == 1
    for service in ("scheduler", "matcher", "notifier"):
        assert "one of url-filter" in cluster("config", "set", f"concurrency:{service}", 1, status=2).stderr
    cluster.send_seeds(*({"action": "remove", "url": shop.url} for shop in shops))

    # The crawl has filled their topics, and nobody has asked for them.
    assert not {"matcher", "notifier"} & {row["service"] for row in found["inputs"]}
    assert "no matcher runs" in cluster("doctor").stdout
    cluster("catalog", "apply", "-", input="id,name\n1,Kettle\n")
    assert "The matcher has no replicas" in cluster("status").stdout
    assert "there is a catalogue, and no matcher" in cluster("doctor", status=1).stdout


def test_a_busy_replica_has_few_connections_to_redis(cluster, new_shop):
    def connections(replica):
        sockets = {str(link.readlink()) for link in Path(f"/proc/{replica.pid}/fd").iterdir() if link.is_symlink()}
        rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
        return sum(int(row[2][-4:], 16) in ports and f"socket:[{row[9]}]" in sockets for row in rows)

    ports = [int(cluster.variables[name].rpartition(":")[2]) for name in ("EVERCRAWL_REDIS", "EVERCRAWL_CONFIG_REDIS")]
    cluster.crawl(*(new_shop().stock(60, per_page=1) for _ in range(5)), rate=1000)
    (url_filter,) = cluster.replicas("url-filter")
    assert 2 <= connections(url_filter) <= 30  # a pool never closes one, so this is its peak


def test_doctor_names_what_is_wrong(own_cluster):
    def failures(**variables):
        checks = json_lines(own_cluster("doctor", "--json", status=1, **variables).stdout)
        return [f"{one['name']}: {one['detail']}" for one in checks if one["result"] == "failed"]

    assert ["Run `evercrawl init`" in line for line in failures()] == [True, True]
    own_cluster("init", "--partitions", 1)
    assert "replication is 1" in own_cluster("doctor").stdout

    admin = AdminClient(own_cluster.kafka.client_config())
    small = ConfigEntry("max.message.bytes", "1000000", incremental_operation=AlterConfigOpType.SET)
    forever = ConfigEntry("retention.ms", "-1", incremental_operation=AlterConfigOpType.SET)
    pages = ConfigResource("topic", own_cluster.kafka.name("pages"), incremental_configs=[small, forever])
    admin.incremental_alter_configs([pages])[pages].result()
    assert "bases needs a longer retention.ms" in own_cluster("doctor", status=1).stdout
    assert failures(EVERCRAWL_REDIS=own_cluster.variables["EVERCRAWL_CONFIG_REDIS"]) == [
        "kafka: pages has max.message.bytes=1000000, and needs 10485760",
        "redis: it lacks the Bloom module",
    ]


def test_the_way_to_more_partitions_keeps_seeds_secrets_and_history(own_cluster, new_shop, tmp_path):
    old = own_cluster.start_all(partitions=1)
    shop, paused = (
        new_shop({"/": product_page("A", "5.00", "/b"), "/b": product_page("B", "7.00")}),
        new_shop().stock(1),
    )
    old.run_seeds((shop, {"cookies": {"session": "hunter2"}}), (paused, {}))
    old("seeds", "pause", paused.url)
    eventually(lambda: old.seeds()[paused.url]["state"] == "paused")
    stop_all(old.replicas(""), 15)

    (tmp_path / "new").mkdir()
    new = Cluster(old.servers, tmp_path / "new", is_warm=True, EVERCRAWL_KEYSPACE=old.keyspace)
    new("init", "--partitions", 3)
    assert "2 copied" in new("seeds", "copy", "--from", old.namespace).stderr
    shop.routes = {"/": product_page("A", "6.00")}
    with new.services:
        new.start_all()
        new("seeds", "run", paused.url)
        eventually(lambda: any(b"/b" in message.value() for message in new.read("frontier")))
        for count in (2, 3):
            new("seeds", "run", shop.url)
            new.run_due_seeds(shop, count)
        history = [row for row in new.export(shop, "--history") if row["sku"] == "A"]
        assert [change["sku"] for change in new.changes(shop, "--kind", "delisted")] == ["B"]
        assert new.seeds()[paused.url]["state"] == "paused"
    assert ({row["price"] for row in history}, len({row["offer_id"] for row in history})) == ({"5.00", "6.00"}, 1)
    assert shop.hits[-1].headers["cookie"] == "session=hunter2"
    assert not paused.fetched_twice
