"""The measures of `evercrawl crawl`."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from speed.meters import Cost, measure
from speed.shops import Catalogue, Shops
from support.command import json_lines

EVERCRAWL = Path(sys.executable).with_name("evercrawl")


SHOPS, PRODUCTS = 4, 500
FULL_SPEED = 10_000


def crawl(count: int, catalogue: Catalogue, rate: float = FULL_SPEED) -> tuple[Cost, int]:
    """With the number of pages."""
    with Shops(count, catalogue) as shops, TemporaryDirectory() as folder:
        return _crawl_in(Path(folder), shops, rate)


def crawl_twice(products: int = PRODUCTS) -> list[tuple[Cost, int]]:
    """The second time, every page has new tokens, none answers 304, and one price in twenty has changed."""
    with Shops(SHOPS, Catalogue(products)) as shops, TemporaryDirectory() as folder:
        first = _crawl_in(Path(folder), shops, FULL_SPEED)
        shops.begin_the_next_day()
        second = _crawl_in(Path(folder), shops, FULL_SPEED)
        measure([EVERCRAWL, "changes", "--db", "evercrawl.db", "-o", "changes.jsonl"], Path(folder))
        shops.check_changes(json_lines(Path(folder, "changes.jsonl").read_text()))
        return [first, second]


def _crawl_in(folder: Path, shops: Shops, rate: float) -> tuple[Cost, int]:
    cost = measure([EVERCRAWL, "crawl", *shops.urls, "--rate", rate, "-o", "offers.jsonl"], folder)
    shops.check(json_lines((folder / "offers.jsonl").read_text()))
    return cost, shops.served


def scrapy(**variables: str) -> tuple[Cost, int]:
    with Shops(SHOPS, Catalogue(PRODUCTS)) as shops, TemporaryDirectory() as folder:
        spider = Path(__file__).with_name("spider.py")
        cost = measure([sys.executable, "-P", spider, "offers.jsonl", *shops.urls], Path(folder), **variables)
        shops.check(json_lines(Path(folder, "offers.jsonl").read_text()))
        return cost, shops.served


def against_scrapy() -> Iterator[str]:
    """A shared machine's speed drifts. So our short crawls run twice before Scrapy's long one, and twice after.

    Scrapy keeps nothing between crawls, so its recrawl costs what its first crawl does.
    """
    pairs = [crawl_twice() for _ in range(2)]
    theirs, their_pages = scrapy()
    pairs += [crawl_twice() for _ in range(2)]
    for name, crawls in zip(("crawl", "recrawl"), zip(*pairs, strict=True), strict=True):
        costs, our_pages = [cost for cost, _ in crawls], round(mean(pages for _, pages in crawls))
        ours = Cost(mean(one.cpu for one in costs), mean(one.wall for one in costs), max(one.peak for one in costs))
        rate, their_rate = our_pages / ours.cpu, their_pages / theirs.cpu
        yield f"{name}: {rate:.0f} pages a CPU-second, and Scrapy {their_rate:.1f}: {rate / their_rate:.2f} times"
        yield (
            f"{name}: {our_pages} pages in {ours.wall:.1f} s, and Scrapy {their_pages} in {theirs.wall:.1f} s: "
            f"{theirs.wall / ours.wall:.2f} times. Peaks of {ours.peak} and {theirs.peak} MB"
        )


def growth() -> Iterator[str]:
    """The cost of starting is left out, as it would flatter the larger crawl."""
    start, _ = crawl(1, Catalogue(1, is_light=True))
    for what, rate, sizes in (("URLs", FULL_SPEED, [(1, 2000), (1, 20_000)]), ("hosts", 1, [(200, 8), (2000, 8)])):
        crawls = [crawl(count, Catalogue(products, is_light=True), rate) for count, products in sizes]
        small, large = ((cost.cpu - start.cpu) / pages * 1e3 for cost, pages in crawls)
        yield (
            f"Ten times the {what}: {large:.2f} ms of CPU a page, against {small:.2f}: {large / small:.2f} times. "
            f"A peak of {crawls[1][0].peak} MB"
        )


def a_million_waiting() -> Iterator[str]:
    catalogue = Catalogue(1_010_000, is_light=True, delay=1, per_listing=10_000)
    with Shops(1, catalogue) as shops, TemporaryDirectory() as folder:

        def has_a_million() -> bool:
            progress = re.findall(r"(\d+) of (\d+) URLs", Path(folder, "stderr").read_text())
            return any(int(total) - int(done) >= 1_000_000 for done, total in progress)

        cost = measure([EVERCRAWL, "crawl", *shops.urls, "--rate", 100], Path(folder), has_a_million)
        assert has_a_million()
    yield f"A million URLs waiting, after {cost.wall:.0f} s: a peak of {cost.peak} MB"


def help_time() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        times = sorted(measure([EVERCRAWL, "--help"], Path(folder)).wall for _ in range(9))
    yield f"evercrawl --help: {times[4]:.2f} s"
