"""Crawls real pages through a cluster of one node, and prints what a page costs each process and each topic.

Usage: python bench/sizing.py FOLDER, where FOLDER is that of accuracy.py.
"""

import gzip
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from evercrawl._local_cluster.downloads import fetch_programs
from evercrawl._local_cluster.servers import Servers
from evercrawl_core.logs import silence_drivers
from evercrawl_core.topics import Topic
from evercrawl_core.urls import absolute_url
from support.command import json_lines
from support.modes import Cluster
from support.shop import Reply, Shop, page

SHOPS = 6


def shop_of(pages: list[tuple[str, bytes]]) -> Shop:
    """robots.txt forbids the pages' own links, which lead nowhere on this host."""
    shop = Shop({"/robots.txt": "User-agent: *\nDisallow: /\nAllow: /$\nAllow: /*?page_number=*&end$\n"})
    urls = [absolute_url(f"{path or '/'}?page_number={n}&end", shop.url) for n, (path, _) in enumerate(pages)]
    for url, (_, body) in zip(urls, pages, strict=True):
        shop.routes["/" + url.removeprefix(shop.url)] = Reply(body, headers={"Content-Encoding": "gzip"})
    shop.routes["/"] = page(*urls)
    return shop


def family(pid: int) -> list[Path]:
    children = (
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    )
    return [Path(f"/proc/{one}") for one in (pid, *children)]


def cpu_seconds(pid: int) -> float:
    ticks = (sum(map(int, (one / "stat").read_text().rpartition(")")[2].split()[11:13])) for one in family(pid))
    return sum(ticks) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> int:
    return sum(int((one / "status").read_text().split("VmHWM:")[1].split()[0]) for one in family(pid)) // 1024


def main(data: Path, folder: Path) -> None:
    labels = json_lines((data / "labels.jsonl").read_text())
    pages = [(urlsplit(label["url"]).path, (data / label["file"]).read_bytes()) for label in labels]
    print(f"{len(pages)} pages of {sum(len(gzip.decompress(body)) for _, body in pages) / len(pages) / 1e3:.0f} kB")
    with Servers(fetch_programs(print), folder, 1) as servers, closing(Cluster(servers, folder)) as cluster:
        cluster.start_all(partitions=6).crawl(shop_of(pages))
        processes = [*cluster.services.processes, *servers.kafka, *servers.cassandra]
        before = [cpu_seconds(process.pid) for process in processes]
        count = sum(sum(run["counts"].values()) for run in cluster.crawl(*(shop_of(pages) for _ in range(SHOPS))))
        for process, start in zip(processes, before, strict=True):
            cost = (cpu_seconds(process.pid) - start) / count * 1e3
            print(f"{process.name[:-2]:20}{cost:6.1f} ms of CPU a page {peak_megabytes(process.pid):6} MB")
        for topic in Topic:
            size = sum(log.stat().st_size for log in folder.glob(f"kafka-1/{cluster.kafka.name(topic)}-[0-9]/*.log"))
            print(f"{topic:20}{size / (count + len(pages)) / 1e3:6.1f} kB a page")
        offers = cluster("export", "--history").stdout.encode()
        print(f"{'history':20}{len(offers) / (count + len(pages)) / 1e3:6.1f} kB a page, as JSON")


if __name__ == "__main__":
    silence_drivers()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
