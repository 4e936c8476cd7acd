"""Holds a whole installation in one process, as a replica does whose peer is dead, and recrawls it for a day.

Each time is in CPU-seconds of the scheduler's code, without the simulated shops'.
Usage: python bench/scale [SHOPS [PARTITIONS]]
"""

import heapq
import resource
import sys
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:1] = [str(ROOT / "bench"), str(ROOT / "tests")]

from evercrawl_core.contracts.records.seeds import SeedPast  # noqa: E402
from evercrawl_core.contracts.records.status import RunState  # noqa: E402
from evercrawl_core.contracts.topics import Topic, partition_of, spec_of  # noqa: E402
from evercrawl_scheduler.seeds.orders import order_for, with_past  # noqa: E402
from scale.partitions import SimulatedPartition, Totals  # noqa: E402
from scale.shops import Shop, shops_of  # noqa: E402
from scale.yesterday import changelog_of, crawled_rows  # noqa: E402

MIDNIGHT = datetime.fromisoformat("2027-01-02T00:00:00Z").timestamp()
DAY = 86400


class Installation:
    def __init__(self, folder: Path, shops: list[Shop], partitions: int) -> None:
        self._folder, self._shops, self._totals = folder, shops, Totals()
        self._products = sum(shop.products for shop in shops)
        self._shares = [[one for one in shops if partition_of(one.site, partitions) == n] for n in range(partitions)]
        self._partitions = [SimulatedPartition(folder, n, one, self._totals) for n, one in enumerate(self._shares)]
        self._turns = [(MIDNIGHT, number) for number in range(partitions)]  # a heap

    def rebuild(self) -> None:
        model = crawled_rows(Shop("model.example", 2))[0]
        for partition, shops in zip(self._partitions, self._shares, strict=True):
            partition.rebuild(changelog_of(shops, model))
        self._say("Rebuild from a compacted changelog", "step")
        for partition, shops in zip(self._partitions, self._shares, strict=True):
            partition.take_over()
            for seed_number, shop in enumerate(shops, 1):
                partition.send(with_past(order_for(shop.seed, seed_number), SeedPast(runs=1)), 0)
            while partition.turn(MIDNIGHT - 1) < MIDNIGHT - 1 + 0.1:
                pass
        self._totals.cpu = self._totals.longest = 0.0
        self._totals.counts.clear()

    def open_the_runs(self) -> None:
        self._turn_until(lambda: len(self._totals.asked) == len(self._shops))
        self._say("Midnight, until each shop has a request")

    def take_over(self) -> None:
        """The first turns are part of the day, and the loading is not."""
        totals, loads, firsts = self._totals, [], []
        longest = totals.longest
        for partition in self._partitions:
            started = totals.cpu
            partition.take_over()
            loads.append(totals.cpu - started)
            totals.cpu, totals.longest = started, longest
        runs, turns, self._turns = self._open_runs(), sorted(self._turns, key=lambda turn: turn[1]), []
        for now, number in turns:
            started = totals.cpu
            heapq.heappush(self._turns, (self._partitions[number].turn(now), number))
            firsts.append(loads[number] + totals.cpu - started)
        print(
            f"Takeover of all partitions, with {runs} open runs: {sum(loads):.2f} s to load, {sum(firsts):.2f} s with "
            f"each one's first turn, {max(firsts):.2f} s for the slowest",
            flush=True,
        )

    def finish_the_day(self) -> None:
        counts = self._totals.counts
        for percent in (1, 2, 5, *range(10, 100, 10)):
            self._turn_until(lambda: counts["requests"] >= self._products * percent / 100)  # noqa: B023
            self._say(f"The day so far, {counts['requests']:,} requests")
        self._turn_until(lambda: not self._open_runs())
        self._say("The day so far, until the last run has ended")
        self._turn_until(lambda: False)
        self._say("The whole day")
        print(f"{counts['requests']:,} requests, {counts['unchanged']:,} of them unchanged")
        print(f"{counts['commits']:,} commits, with {counts['changelog_records']:,} changelog records")
        assert (counts[RunState.COMPLETE], counts["products"]) == (len(self._shops), self._products), counts

    def _turn_until(self, is_done: Callable[[], bool]) -> None:
        while self._turns[0][0] < MIDNIGHT + DAY - 1 and not is_done():
            self._turn()

    def _turn(self) -> None:
        now, number = self._turns[0]
        heapq.heapreplace(self._turns, (self._partitions[number].turn(now), number))

    def _open_runs(self) -> int:
        return sum(len(partition.scheduler.state.runs) for partition in self._partitions)

    def _say(self, what: str, step: str = "turn") -> None:
        totals, peak = self._totals, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        files, logs = (sum(one.stat().st_size for one in self._folder.glob(name)) / 1e6 for name in ("*.db", "*-wal"))
        line = f"{what}: {totals.cpu:.1f} s, longest {step} {totals.longest:.2f} s; peak memory {peak} MB, "
        line += f"files {files:.0f} MB and their logs {logs:.0f} MB"
        if totals.counts:
            line += f", changelog {totals.counts['changelog_bytes'] / 1e6:.0f} MB; "
            line += f"{self._open_runs()} runs are open at second {self._turns[0][0] - MIDNIGHT:.0f}"
        print(line, flush=True)


def main(count: int = 5000, partitions: int = spec_of(Topic.FRONTIER).partitions) -> None:
    shops = shops_of(count)
    sizes = [shop.products for shop in shops]
    print(
        f"{count:,} shops in {partitions} partitions with {sum(sizes):,} known products: "
        f"the median has {sizes[count // 2]:,}, and the largest {sizes[-1]:,}",
        flush=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(Path(folder), shops, partitions)
        installation.rebuild()
        installation.open_the_runs()
        installation.take_over()
        installation.finish_the_day()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
