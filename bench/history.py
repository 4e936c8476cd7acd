"""How much an unchanged offer grows the store in each run, against format 1.

Usage: python bench/history.py [--cluster]

Each release's own writer stores the same made-up shop again and again.
"""

import os
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from evercrawl.local_cluster.downloads import fetch_programs  # noqa: E402
from evercrawl.local_cluster.process import is_listening, stop_all  # noqa: E402
from evercrawl.local_cluster.servers import Servers  # noqa: E402
from evercrawl_core.runtime.settings import split_addresses  # noqa: E402
from support.command import Command  # noqa: E402
from support.releases import format_1  # noqa: E402

FILE_OFFERS, FILE_RUNS, CLUSTER_OFFERS = 1000, 20, 4000
REPLACED = ("offers", "readings", "last_runs")  # each run writes their rows anew, and compaction drops the old ones
Releases = dict[str, dict[str, str]]  # the variables of each


class UncompactedServers(Servers):
    def cassandra_settings(self, *arguments):  # type: ignore[no-untyped-def]
        return super().cassandra_settings(*arguments) | {"autocompaction_on_startup_enabled": False}

    def flush(self) -> None:
        """A node writes its tables out as it stops."""
        stop_all(self.cassandra, 120)
        self.cassandra[0].start()
        (address,) = split_addresses(self.variables["EVERCRAWL_CASSANDRA"], 0)
        self.cassandra[0].await_ready(lambda: is_listening(*address))


def write(target: object, offers: int, first: int, count: int, variables: dict[str, str]) -> float:
    """Returns the writer's CPU-seconds."""
    command = [sys.executable, ROOT / "bench/history_runs.py", *map(str, (target, offers, first, count))]
    return float(subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=True).stdout)


def file_sizes(file: Path) -> Counter[str]:
    """Of each table with its indexes. Together they are the file."""
    with closing(sqlite3.connect(file)) as db:
        query = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1"
        sizes = Counter(dict(db.execute(query)))
    sizes["free pages"] = file.stat().st_size - sizes.total()
    return sizes


def sstable_sizes(keyspace: Path) -> Counter[str]:
    """Of each table, with its indexes, filters and statistics."""
    sizes: Counter[str] = Counter()
    for file in keyspace.glob("*/*-*"):
        sizes[file.parent.name.rpartition("-")[0]] += file.stat().st_size
    return sizes


def report(name: str, sizes: Counter[str], count: int, seconds: float) -> float:
    tables = ", ".join(f"{table} {size / count:.0f}" for table, size in sizes.most_common(8) if size >= count / 2)
    print(f"{name}: {sizes.total() / count:.0f} bytes ({tables}), {seconds / count * 1e6:.0f} µs of CPU", flush=True)
    return sizes.total() / count


def in_a_file(folder: Path, releases: Releases) -> None:
    for label, setting in (("SQLite", {}), ("SQLite, with history that expires", {"EVERCRAWL_HISTORY_DAYS": "365"})):
        growths = []
        for name, release in releases.items():
            file, variables = folder / f"{label} {name}.db", release | setting
            seconds = write(file, FILE_OFFERS, 0, 1, variables)
            report(f"{label}, {name}, a new offer", file_sizes(file), FILE_OFFERS, seconds)
            write(file, FILE_OFFERS, 1, 1, variables)  # from here on, the latest row names the run before it too
            before, seconds = file_sizes(file), write(file, FILE_OFFERS, 2, FILE_RUNS, variables)
            (sizes := file_sizes(file)).subtract(before)
            growths.append(report(f"{label}, {name}, an unchanged offer", sizes, FILE_OFFERS * FILE_RUNS, seconds))
            assert_all_is_there(Command(folder), FILE_OFFERS * (FILE_RUNS + 2), "--db", file)
        print(f"{label}: {growths[0] / growths[1]:.3f} of what format 1 takes")


def in_cassandra(folder: Path, releases: Releases) -> None:
    """One run to a flush, so that no run is compressed against another."""
    with UncompactedServers(fetch_programs(print), folder / "servers", 1, short_lived=True) as servers:
        stop_all(servers.kafka + servers.redis, 0)
        keyspaces = {name: name.replace(" ", "_") for name in releases}
        own = {name: {"EVERCRAWL_NAMESPACE": keyspaces[name]} | servers.variables for name in releases}
        stored, growths = {name: Counter[str]() for name in releases}, {}
        for run, label in enumerate(("a new offer", "an unchanged offer")):
            seconds = {name: write("-", CLUSTER_OFFERS, run, 1, own[name] | releases[name]) for name in releases}
            servers.flush()
            for name, keyspace in keyspaces.items():
                sizes = sstable_sizes(folder / "servers/cassandra-1/data" / keyspace) - stored[name]
                stored[name] += sizes
                replaced = {table: sizes.pop(table, 0) // CLUSTER_OFFERS for table in REPLACED if run}
                growths[name] = report(f"Cassandra, {name}, {label}", sizes, CLUSTER_OFFERS, seconds[name])
                if replaced:
                    print(f"  and until the next compaction: {replaced}")
        assert_all_is_there(Command(folder, own["today"]), 2 * CLUSTER_OFFERS)
    print(f"Cassandra: {growths['today'] / growths['format 1']:.3f} of what format 1 takes")


def assert_all_is_there(command: Command, count: int, *options: object) -> None:
    rows = command.rows("export", "--history", *options)
    assert sum(bool(row["price"] and row["specifications"]) for row in rows) == count


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        measure = in_cassandra if "--cluster" in sys.argv else in_a_file
        measure(Path(scratch), {"today": {}, "format 1": format_1(Path(scratch, "source"))})
