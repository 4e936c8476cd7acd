"""Times a scheduler that takes over a partition of two million URLs, and one that rebuilds it from an empty disk.

The changelog is written as if four runs had each rewritten every URL, and the last had them all queued.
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
from speed.meters import peak_megabytes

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

SITE = "shop.example"
RUN_IDS = [f"2027010{day}T000000Z-0123456789ab" for day in range(1, 5)]


def records(count: int) -> Iterator[tuple[str, bytes]]:
    seed, (first, *_, last) = Seed(f"https://{SITE}/", id="shop"), RUN_IDS
    shape = ShapeRow(last, SITE, ShapeKind.GIVEN, str(Priority.KNOWN_PRODUCT.value), queued=count)
    encoded = []
    for number in range(count):
        url = f"https://{SITE}/products/a-name-of-the-usual-length-{number}"
        row = UrlRow(1, url_key(url), url, SITE, first, UrlState.QUEUED, Priority.KNOWN_PRODUCT, number, True)
        row.shape = shape.id
        encoded.append((row.key, encode(row)))
    for run_id in RUN_IDS:
        yield from ((key, value.replace(first.encode(), run_id.encode())) for key, value in encoded)
    run = RunRow(
        last, SITE, seed.url, [1], ["shop"], time.time(), time.time(), [SITE], {SITE: Lane(count)}, admitted=count
    )
    for small in (SeedRow(1, "shop", SITE, seed, SeedState.ACTIVE, last_run_id=last), run, shape):
        yield small.key, encode(small)


def write_changelog(cluster: Cluster, count: int) -> None:
    producer, topic = Producer(cluster.kafka.producer_config()), cluster.kafka.name("scheduler-changelog")
    for number, (key, value) in enumerate(records(count)):
        producer.produce(topic, value, key, 0)
        if number % 50_000 == 0:
            producer.flush()
    producer.flush()


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Servers(fetch_programs(print), Path(folder), 1) as servers:
        cluster = Cluster(servers, Path(folder))
        with cluster.services:
            cluster("init", "--partitions", 1)
            write_changelog(cluster, count)
            started = time.time()
            replicas = [cluster.services.spawn("scheduler") for _ in range(2)]
            released = eventually(lambda: cluster.read("requests"), 3600, pause=2)
            print(f"From an empty disk: first request after {time.time() - started:.0f} s, two replicas side by side")
            eventually(lambda: all("partitions assigned" in one.log.read_text() for one in replicas), 600)
            time.sleep(10)
            owner, heir = sorted(replicas, key=_took_over_at, reverse=True)
            owner.send(signal.SIGKILL)
            started = time.time()
            tickets = (Decoder().decode(message.value(), Request).ticket for message in released)
            cluster.produce("frontier", *(encode(Report(ticket, Outcome.NOT_FOUND)) for ticket in tickets))
            eventually(lambda: len(cluster.read("requests")) > len(released), 600)
            print(
                f"After kill -9: next request after {time.time() - started:.0f} s; peak memory "
                f"{peak_megabytes(heir.pid)} MB"
            )


def _took_over_at(replica: Process) -> str:
    events = json_lines(replica.log.read_text())
    return max((event["time"] for event in events if event["event"] == "partition taken over"), default="")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000_000)
