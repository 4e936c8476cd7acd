"""Rebuilds a scheduler's partition from a real broker, with today's code and with format 1's, and then takes it over.

The changelog is written as if four runs had each rewritten every URL, and the last had them all queued. Both releases
get the same records, which are of format 1.
Usage: python bench/takeover.py [URLS]
"""

import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from confluent_kafka import Producer
from speed.meters import cpu_seconds, peak_megabytes

from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl.local_cluster.process import Process
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.contracts.codec import Decoder, encode
from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.frontier import Report
from evercrawl_core.contracts.records.requests import Request
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState
from evercrawl_core.web.urls import url_key
from evercrawl_scheduler.state.rows import Lane, Priority, RunRow, SeedRow, ShapeKind, ShapeRow, UrlRow, UrlState
from support.command import eventually, json_lines
from support.modes import Cluster
from support.releases import FORMAT_1, format_1, in_format_1

SITE = "shop.example"
RUN_IDS = [f"2027010{day}T000000Z-0123456789ab" for day in range(1, 5)]
Changelog = list[tuple[str, bytes]]


def records(count: int) -> Iterator[tuple[str, bytes]]:
    seed, (first, *_, last) = Seed(f"https://{SITE}/", id="shop"), RUN_IDS
    shape = ShapeRow(last, SITE, ShapeKind.GIVEN, str(Priority.KNOWN_PRODUCT.value), queued=count)
    encoded = []
    for number in range(count):
        url = f"https://{SITE}/products/a-name-of-the-usual-length-{number}"
        row = UrlRow(1, url_key(url), url, SITE, first, UrlState.QUEUED, Priority.KNOWN_PRODUCT, number, True)
        row.shape = shape.id
        encoded.append((row.key, in_format_1(row)))
    for run_id in RUN_IDS:
        yield from ((key, value.replace(first.encode(), run_id.encode())) for key, value in encoded)
    run = RunRow(
        last, SITE, seed.url, [1], ["shop"], time.time(), time.time(), [SITE], {SITE: Lane(count)}, admitted=count
    )
    for small in (SeedRow(1, "shop", SITE, seed, SeedState.ACTIVE, last_run_id=last), run, shape):
        yield small.key, in_format_1(small)


def write_changelog(cluster: Cluster, changelog: Changelog) -> None:
    producer, topic = Producer(cluster.kafka.producer_config()), cluster.kafka.name("scheduler-changelog")
    for number, (key, value) in enumerate(changelog):
        producer.produce(topic, value, key, 0)
        if number % 50_000 == 0:
            producer.flush()
    producer.flush()


def rebuild(cluster: Cluster, changelog: Changelog, name: str, release: dict[str, str]) -> tuple[Process, float, float]:
    """Gives the replica, and its seconds and CPU-seconds from its start until it had the partition."""
    cluster("init", "--partitions", 1, **release)
    write_changelog(cluster, changelog)
    started = time.monotonic()
    replica = cluster.services.spawn("scheduler", **release)
    eventually(lambda: _took_over_at(replica), 3600, pause=0.2)
    seconds, cpu = time.monotonic() - started, cpu_seconds(replica.pid)
    print(f"{name}, from an empty disk: {seconds:.1f} s, {cpu:.1f} CPU-seconds, {peak_megabytes(replica.pid)} MB")
    return replica, seconds, cpu


def take_over(cluster: Cluster, first: Process) -> None:
    released = eventually(lambda: cluster.read("requests"), 600)
    owner, heir = sorted([first, *cluster.services.start("scheduler")], key=_took_over_at, reverse=True)
    owner.send(signal.SIGKILL)
    started = time.monotonic()
    tickets = (Decoder().decode(message.value(), Request).ticket for message in released)
    cluster.produce("frontier", *(encode(Report(ticket, Outcome.NOT_FOUND)) for ticket in tickets))
    eventually(lambda: len(cluster.read("requests")) > len(released), 600)
    seconds = time.monotonic() - started
    print(f"After kill -9: next request after {seconds:.0f} s; peak memory {peak_megabytes(heir.pid)} MB")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name, Servers(fetch_programs(print), Path(name), 1) as servers:
        folder, changelog = Path(name), list(records(count))
        old, new = Cluster(servers, folder), Cluster(servers, folder)
        with old.services:
            _, old_seconds, old_cpu = rebuild(old, changelog, FORMAT_1, format_1(folder / "format-1"))
        with new.services:
            replica, seconds, cpu = rebuild(new, changelog, "Today", {})
            print(f"Today's rebuild is {old_seconds / seconds:.1f} times as fast, and {old_cpu / cpu:.1f} times by CPU")
            take_over(new, replica)


def _took_over_at(replica: Process) -> str:
    events = json_lines(replica.log.read_text())
    return max((event["time"] for event in events if event["event"] == "partition taken over"), default="")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
