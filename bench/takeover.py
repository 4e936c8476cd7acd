"""Times a scheduler that takes over a partition with an empty disk, from a real broker: today's, and format 1's.

Both releases get the same records, which are of format 1. Compaction would leave one for each URL, and is held off,
so that both read as many.
Usage: python bench/takeover.py [URLS [RECORDS_FOR_EACH]]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, ResourceType
from speed.meters import cpu_seconds, peak_megabytes

from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.web.urls import url_key
from evercrawl_scheduler.state.rows import Lane, Priority, RunRow, SeedRow, ShapeKind, ShapeRow, UrlRow, UrlState
from support.command import eventually
from support.modes import Cluster
from support.releases import FORMAT_1, format_1, in_format_1

SITE = "shop.example"
RUN_ID = "20270101T000000Z-0123456789ab"
Changelog = list[tuple[str, bytes]]


def records(count: int) -> Iterator[tuple[str, bytes]]:
    seed = Seed(f"https://{SITE}/", id="shop")
    shape = ShapeRow(RUN_ID, SITE, ShapeKind.GIVEN, str(Priority.KNOWN_PRODUCT.value), queued=count)
    for number in range(count):
        url = f"https://{SITE}/products/a-name-of-the-usual-length-{number}"
        row = UrlRow(1, url_key(url), url, SITE, RUN_ID, UrlState.QUEUED, Priority.KNOWN_PRODUCT, number, True)
        row.shape = shape.id
        yield row.key, in_format_1(row)
    run = RunRow(
        RUN_ID, SITE, seed.url, [1], ["shop"], time.time(), time.time(), [SITE], {SITE: Lane(count)}, admitted=count
    )
    for small in (SeedRow(1, "shop", SITE, seed, SeedState.ACTIVE, last_run_id=RUN_ID), run, shape):
        yield small.key, in_format_1(small)


def write_changelog(cluster: Cluster, changelog: Changelog) -> None:
    producer, topic = Producer(cluster.kafka.producer_config()), cluster.kafka.name("scheduler-changelog")
    admin = AdminClient(cluster.kafka.client_config())
    lag = ConfigEntry("min.compaction.lag.ms", str(86_400_000), incremental_operation=AlterConfigOpType.SET)
    settings = ConfigResource(ResourceType.TOPIC, topic, incremental_configs=[lag])
    admin.incremental_alter_configs([settings])[settings].result()
    for number, (key, value) in enumerate(changelog):
        producer.produce(topic, value, key, 0)
        if number % 50_000 == 0:
            producer.flush()
    producer.flush()


def rebuild(cluster: Cluster, changelog: Changelog, name: str, release: dict[str, str]) -> tuple[float, float]:
    """Gives the seconds and the CPU-seconds from a replica's start until it has the partition."""
    cluster("init", "--partitions", 1, **release)
    write_changelog(cluster, changelog)
    with cluster.services:
        started = time.monotonic()
        replica = cluster.services.spawn("scheduler", **release)
        eventually(lambda: "partition taken over" in replica.log.read_text(), 3600, pause=0.2)
        seconds, cpu = time.monotonic() - started, cpu_seconds(replica.pid)
        print(f"{name}: {seconds:.1f} s, {cpu:.1f} CPU-seconds, {peak_megabytes(replica.pid)} MB")
    return seconds, cpu


def main(count: int = 2_000_000, times: int = 1) -> None:
    with tempfile.TemporaryDirectory() as name, Servers(fetch_programs(print), Path(name), 1) as servers:
        folder, changelog = Path(name), list(records(count)) * times
        old_seconds, old_cpu = rebuild(Cluster(servers, folder), changelog, FORMAT_1, format_1(folder / "format-1"))
        seconds, cpu = rebuild(Cluster(servers, folder), changelog, "Today", {})
        print(f"Today's rebuild is {old_seconds / seconds:.1f} times as fast, and {old_cpu / cpu:.1f} times by CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
