"""The measures of the services, on one node of each server."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.contracts.topics import Topic
from speed.meters import cpu_seconds, peak_megabytes
from speed.one_machine import FULL_SPEED, PRODUCTS, SHOPS, scrapy
from speed.shops import Catalogue, Shops
from support.command import eventually
from support.modes import Cluster

FETCHES_AT_ONCE, WINDOW_SECONDS = 20, 15


@contextmanager
def started(partitions: int) -> Iterator[Cluster]:
    with (
        TemporaryDirectory() as folder,
        Servers(fetch_programs(print), Path(folder), 1) as servers,
        closing(Cluster(servers, Path(folder))) as cluster,
    ):
        yield cluster.start_all(partitions=partitions)


def run_to_the_end(cluster: Cluster, shops: Shops, rate: float = FULL_SPEED) -> None:
    def have_ended() -> bool:
        return {run["url"] for run in cluster.peek_runs() if run["state"] != "running"} >= set(shops.urls)

    cluster.send_seeds(*({"url": url, "rate": rate} for url in shops.urls))
    eventually(have_ended, 900, pause=1 + len(shops.urls) / 500)


def compiler_seconds(servers: Servers) -> float:
    total = 0
    for process in (*servers.kafka, *servers.cassandra):
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
                name, _, fields = (thread / "stat").read_text().rpartition(")")
                total += sum(map(int, fields.split()[11:13])) * ("Compiler" in name)
    return total / 100


def against_scrapy_redis() -> Iterator[str]:
    with started(partitions=4) as cluster:
        servers, services = cluster.servers, cluster.services.processes
        with Shops(SHOPS, Catalogue(PRODUCTS // 2)) as first:  # for the JVMs to compile
            run_to_the_end(cluster, first)
        earlier = {offer["offer_id"] for offer in cluster.export()}
        processes = [*services, *servers.kafka, *servers.cassandra, *servers.redis]
        before = {process: cpu_seconds(process.pid) for process in processes}
        compiled = compiler_seconds(servers)
        with Shops(SHOPS, Catalogue(PRODUCTS)) as shops:
            run_to_the_end(cluster, shops)
        compiling = (compiler_seconds(servers) - compiled) / shops.served
        costs = {process: (cpu_seconds(process.pid) - start) / shops.served for process, start in before.items()}
        shops.check([offer for offer in cluster.export() if offer["offer_id"] not in earlier])
        for process, cost in costs.items():
            yield f"  {process.name:20}{cost * 1e3:6.2f} ms of CPU a page {peak_megabytes(process.pid):6} MB"
        yield f"  {compiling * 1e3:26.2f} ms of that is the JVMs' compilers, which a long run does not pay"
        for topic in Topic:
            logs = cluster.folder.glob(f"kafka-1/{cluster.kafka.name(topic)}-[0-9]/*.log")
            size = sum(log.stat().st_size for log in logs) / (first.served + shops.served)
            yield f"  {topic:20}{size / 1e3:6.2f} kB a page"
        history = len(cluster("export", "--history").stdout.encode()) / (first.served + shops.served)
        yield f"  {'history, as JSON':20}{history / 1e3:6.2f} kB a page"
        redis = servers.redis[0]
        start = cpu_seconds(redis.pid)
        peer, pages = scrapy(REDIS_URL=cluster.variables["EVERCRAWL_REDIS"])
        pairs = {
            "The services": (sum(costs[process] for process in services), peer.cpu / pages),
            "With the servers": (sum(costs.values()), (peer.cpu + cpu_seconds(redis.pid) - start) / pages),
        }
    for name, (ours, theirs) in pairs.items():
        yield f"{name}: {1 / ours:.0f} pages a CPU-second, and scrapy-redis {1 / theirs:.1f}: {theirs / ours:.2f} times"


def three_fetchers() -> Iterator[str]:
    catalogue = Catalogue(200, is_light=True, delay=1, per_listing=200)
    with started(partitions=6) as cluster, Shops(60, catalogue) as shops:

        def pages_a_second() -> float:
            time.sleep(WINDOW_SECONDS)
            before = shops.served
            time.sleep(WINDOW_SECONDS)
            return (shops.served - before) / WINDOW_SECONDS

        cluster("config", "set", "concurrency:fetcher", FETCHES_AT_ONCE)
        cluster.send_seeds(*({"url": url, "rate": 5, "max_seconds": 600} for url in shops.urls))
        time.sleep(WINDOW_SECONDS)  # the listings are not slow
        one = pages_a_second()
        cluster.services.start("fetcher", "fetcher")
        three = pages_a_second()
    assert one < 1.1 * FETCHES_AT_ONCE / catalogue.delay, f"{one} pages a second: the cap did not hold"
    yield f"Three fetchers: {three:.1f} pages a second, and one {one:.1f}: {three / one:.2f} times"


def many_hosts() -> Iterator[str]:
    with started(partitions=4) as cluster, Shops(2000, Catalogue(5, is_light=True)) as shops:
        run_to_the_end(cluster, shops, rate=1)
        shops.check(cluster.export())
        peak, name = max((peak_megabytes(process.pid), process.name) for process in cluster.services.processes)
    yield f"2,000 hosts in a cluster: a peak of {peak} MB, in {name}"
