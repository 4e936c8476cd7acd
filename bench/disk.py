"""How much a host's second and later pages grow the store, against their gzip and against format 1.

Usage: python bench/disk.py FOLDER [--cluster]    (FOLDER holds labels.jsonl and the pages that it names)

Each host's pages are served by a loopback shop. One crawl takes the first page of each host, and another the rest.
"""

import gzip
import json
import sqlite3
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from cassandra.cluster import Cluster as Driver

ROOT = Path(__file__).resolve().parents[1]
sys.path[:1] = [str(ROOT / "tests")]

from evercrawl.local_cluster.downloads import fetch_programs  # noqa: E402
from evercrawl_core.runtime.logs import silence_drivers  # noqa: E402
from evercrawl_core.runtime.settings import Settings, split_addresses  # noqa: E402
from evercrawl_store.store import Store  # noqa: E402
from support.command import eventually  # noqa: E402
from support.modes import Cluster, Mode, OneMachine  # noqa: E402
from support.releases import format_1  # noqa: E402
from support.shared_servers import SharedServers  # noqa: E402
from support.shop import Reply, Shop  # noqa: E402

PAGE_TABLES = ("bodies", "page_bodies", "page_bases", "host_bases", "pages")
Pages = dict[str, bytes]  # by URL
Growths = dict[str, Counter[str]]  # bytes by release, and by table or topic


def hosts_in(folder: Path) -> list[list[bytes]]:
    by_host = defaultdict(list)
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        by_host[urlsplit(label["url"]).hostname].append(gzip.decompress((folder / label["file"]).read_bytes()))
    return [bodies for bodies in by_host.values() if len(bodies) > 1]


def serve(bodies: list[bytes]) -> Shop:
    """Its robots.txt keeps the crawl off the pages' own links."""
    routes = {
        f"/n{n}": Reply(gzip.compress(body, 6), headers={"Content-Encoding": "gzip"}) for n, body in enumerate(bodies)
    }
    rules = "".join(f"Allow: {path}$\n" for path in routes)
    return Shop(routes | {"/robots.txt": f"User-agent: *\nDisallow: /\n{rules}"})


def crawl(mode: Mode, pages: Pages) -> None:
    """A seed for each host, which watches its pages."""
    by_host = defaultdict(list)
    for url in pages:
        by_host[urlsplit(url).hostname].append(url)
    seeds = [{"id": urls[0], "watch": urls, "rate": 20} for urls in by_host.values()]
    mode("seeds", "apply", "-", input=json.dumps(seeds))
    mode.start_due()
    ids = {seed["id"] for seed in seeds}
    eventually(lambda: ids <= {run["seed"] for run in mode.runs() if run["state"] != "running"}, 300, pause=3)


def file_sizes(machine: OneMachine) -> Counter[str]:
    """Of each table with its indexes. Together they are the file."""
    with closing(sqlite3.connect(machine.folder / "evercrawl.db")) as db:
        query = "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) GROUP BY 1"
        sizes = Counter(dict(db.execute(query)))
        (whole,) = db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    sizes["free space"] = whole - sizes.total()
    return sizes


def growth_in_a_file(folder: Path, release: dict[str, str], first: Pages, later: Pages) -> Counter[str]:
    folder.mkdir()
    machine = OneMachine(folder, release)
    crawl(machine, first)
    before = file_sizes(machine)
    crawl(machine, later)
    sizes = file_sizes(machine)
    sizes.subtract(before)
    check(OneMachine(folder), first | later)
    return sizes


def growth_in_a_cluster(
    folder: Path, releases: dict[str, dict[str, str]], first: Pages, later: Pages
) -> tuple[Growths, Growths]:
    """In Cassandra, and in Kafka. A node writes its tables only as it stops, so each release runs twice."""
    namespaces = defaultdict(list)
    with SharedServers(fetch_programs(print), folder) as servers:
        for (name, release), crawls in product(releases.items(), ([first], [first, later])):
            with closing(Cluster(servers, folder, **release)) as cluster:
                cluster.start_all(partitions=1)
                for pages in crawls:
                    crawl(cluster, pages)
                eventually(partial(has_stored, cluster, sum(map(len, crawls))), pause=1)
                namespaces[name].append(cluster.namespace)

    def growth(pattern: str, before: str, after: str) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for namespace, sign in ((before, -1), (after, 1)):
            for file in folder.glob(pattern.format(namespace)):
                sizes[file.parent.name.rpartition("-")[0].rpartition(".")[2]] += sign * file.stat().st_size
        return sizes

    in_cassandra = {name: growth("cassandra-1/data/{}/*/*.db", *pair) for name, pair in namespaces.items()}
    return in_cassandra, {name: growth("kafka-1/{}.*/*.log", *pair) for name, pair in namespaces.items()}


def has_stored(cluster: Cluster, count: int) -> bool:
    ((host, port),) = split_addresses(cluster.variables["EVERCRAWL_CASSANDRA"], 0)
    with Driver([host], port=port) as driver:
        return driver.connect(cluster.namespace).execute("SELECT count(*) FROM pages").one()[0] == count


def check(mode: Mode, pages: Pages) -> None:
    """With today's code, whichever stored them."""
    with closing(Store(mode.open_backend(), Settings())) as store:
        listed = [page for run in mode.peek_runs() for page in store.pages.of_run(run["run_id"])]
        stored = {page["url"]: store.pages.bodies.get(page["digest"]) for page in listed}
    assert (len(listed), stored) == (len(pages), pages), "a page does not come back as it was sent"


def lines(name: str, growths: Growths, count: int, gzipped: int) -> Iterator[str]:
    for release, sizes in growths.items():
        pages = sum(sizes[table] for table in PAGE_TABLES)
        yield (
            f"{name}, {release}: {sizes.total() / count / 1e3:.1f} kB a page, {sizes.total() / gzipped:.3f} of gzip."
            + f" The tables of raw pages alone: {pages / gzipped:.3f}" * (name != "Kafka")
        )
        yield "  " + ", ".join(f"{table} {size / count / 1e3:.2f}" for table, size in sizes.most_common(14) if size > 0)
    today, earlier = (sizes.total() for sizes in growths.values())
    yield f"{name}: {today / earlier:.3f} of what format 1 takes"


def main(source: Path, *, on_a_cluster: bool) -> Iterator[str]:
    with ExitStack() as stack:
        folder, first, later = Path(stack.enter_context(TemporaryDirectory())), {}, {}
        for bodies in hosts_in(source):
            shop = stack.enter_context(closing(serve(bodies)))
            for number, body in enumerate(bodies):
                (later if number else first)[f"{shop.url}n{number}"] = body
        gzipped = sum(len(gzip.compress(body, 6)) for body in later.values())
        yield f"{len(later)} later pages of {len(first)} hosts: {gzipped / len(later) / 1e3:.1f} kB a page as gzip"
        releases = {"today": {}, "format 1": format_1(folder / "source")}
        if on_a_cluster:
            in_cassandra, in_kafka = growth_in_a_cluster(folder / "servers", releases, first, later)
            yield from lines("Cassandra", in_cassandra, len(later), gzipped)
            yield from lines("Kafka", in_kafka, len(later), gzipped)
            return
        growths = {name: growth_in_a_file(folder / name, one, first, later) for name, one in releases.items()}
        yield from lines("SQLite", growths, len(later), gzipped)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    silence_drivers()
    for line in main(Path(sys.argv[1]), on_a_cluster="--cluster" in sys.argv):
        print(line, flush=True)
