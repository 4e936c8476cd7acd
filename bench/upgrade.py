"""Upgrades a cluster from format 1 while it crawls, by the changelog's steps, and times the pause at each shop.

Usage: python bench/upgrade.py [SHOPS]
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from evercrawl.local_cluster.downloads import fetch_programs
from evercrawl.local_cluster.servers import Servers
from evercrawl_core.contracts.service_names import RING
from faults.shops import ENDLESS, TruthfulShop
from support.command import eventually
from support.modes import Cluster
from support.releases import format_1
from support.upgrade_steps import upgrading

RATE, REPLICAS, PARTITIONS, CALM_SECONDS = 2, 2, 4, 15


def longest_gap(times: list[float], since: float) -> float:
    return max(later - earlier for earlier, later in pairwise([*sorted(times), time.time()]) if later > since)


def main(count: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        old, servers = format_1(folder / "old"), stack.enter_context(Servers(fetch_programs(print), folder, 1))
        cluster = stack.enter_context(closing(Cluster(servers, folder, EVERCRAWL_KEY_FILE=str(folder / "key"))))
        shops = [stack.enter_context(closing(TruthfulShop(ENDLESS))) for _ in range(count)]
        cluster("init", "--partitions", PARTITIONS, **old)
        cluster.services.start(*RING * REPLICAS, **old)
        cluster.send_seeds(*({"url": shop.url, "rate": RATE, "sitemaps": False} for shop in shops))
        eventually(lambda: all(len(shop.hits) > RATE * CALM_SECONDS for shop in shops))
        started = time.time()
        with upgrading(cluster, *RING * REPLICAS):
            time.sleep(CALM_SECONDS)
        time.sleep(CALM_SECONDS)

        fetching = [longest_gap([hit.time for hit in shop.hits], started) for shop in shops]
        published = defaultdict(list)  # each page is a new offer, whose change is published as it is stored
        for change in cluster.read("price-changes"):
            published[change.key()].append(change.timestamp()[1] / 1000)
        storing = [longest_gap(times, started) for times in published.values()]
        for name, gaps in (("Fetching", fetching), ("Storing", storing)):
            print(f"{name} paused for {statistics.median(gaps):.1f} s at the median, and {max(gaps):.1f} s at most.")
        print(f"{sum(len(shop.fetched_twice) for shop in shops)} pages were fetched twice.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 15)
