"""Stores a million offers, and then times the console's pages and measures the memory of `export`.

Half of the offers are one shop's, and 1,000 shops share the rest. They go through the writer into FILE, which is
kept for the next time. With --cluster, its tables are copied to one Cassandra node, and measured there.
Usage: python bench/console.py FILE [--cluster]
"""

import asyncio
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import httpx
from big_store import complete_run, opened
from playwright.sync_api import sync_playwright
from speed.meters import peak_megabytes

from evercrawl.embedded.database import Database
from evercrawl_core.contracts.records.offers import Availability, Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import SeedState, SeedStatus
from evercrawl_core.web.urls import digest
from evercrawl_store import tables
from evercrawl_writer.offers.clues import clues_of
from evercrawl_writer.offers.known_offer import unused_id
from support.modes import Mode

BIG = "big.example"
SIZES = {BIG: 500_000} | {f"shop-{number}.example": 500 for number in range(1000)}
DAYS, REPEATS = 365, 9
NOW = datetime(2026, 12, 1, tzinfo=UTC)
WORDS = "oak linen steel copper wool velvet lamp chair kettle jacket shelf rug mug".split()


def run_id_of(site: str, days_ago: int = 0) -> str:
    return f"{NOW - timedelta(days=days_ago):%Y%m%dT%H%M%SZ}-{digest(site)[:12]}"


def observation(site: str, number: int, days_ago: int = 0) -> PageOffers:
    url = f"https://{site}/products/a-name-of-the-usual-length-{number}"
    offer = Offer(
        url=url,
        name=f"{WORDS[number % 6].title()} {WORDS[6 + number % 7]}, model {number}",
        sku=f"SKU-{number:07}",
        price=Decimal(1000 + (number + days_ago // 9) % 9000) / 100,
        currency="EUR",
        availability=Availability.IN_STOCK,
        specifications={f"Property {index}": f"Its value, {number % 100}" for index in range(8)},
    )
    fetched_at = NOW + timedelta(days=-days_ago, milliseconds=number * 100 + int(digest(site), 16) % 10**7)
    return PageOffers(site, run_id_of(site, days_ago), url, fetched_at, [FoundOffer(offer)])


SAMPLE = unused_id(clues_of(observation(BIG, 0).offers[0], observation(BIG, 0)), set())  # it has a year of history


async def fill(file: Path) -> None:
    with Database(file) as database:
        for days_ago in range(DAYS, 0, -1):
            await database.write(observation(BIG, 0, days_ago))
        database.file.db.execute("PRAGMA cache_size = -2000000")
        for site, size in SIZES.items():
            seed, run_id = Seed(f"https://{site}/", site, "30 2 * * *"), run_id_of(site)
            for number in range(size):
                await database.write(observation(site, number))
            run = complete_run(site, run_id, NOW, size)
            # Only the listing: the scheduler must not crawl these made-up names.
            for record in (run, SeedStatus(site, site, seed, SeedState.ACTIVE, None, run_id, 1)):
                await database.write(record)
        await database.commit()


def time_pages(url: str) -> None:
    pages = {
        "Shops": ("shops", "tbody tr"),
        "The large shop": (f"shop/{BIG}/{BIG}", "text=SKU-"),
        "A small shop": ("shop/shop-7.example/shop-7.example", "text=SKU-"),
        "A run": (f"run/{BIG}/{run_id_of(BIG)}", "tbody tr"),
        "An offer with a year of history": (f"offer/{BIG}/{SAMPLE}", "svg.chart"),
        "Changes": ("changes", "tbody tr"),
    }
    slowest = """() => Math.max(...performance.getEntriesByType("resource").map((call) => call.duration))"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{url}#/add")
        for name, (route, sign) in pages.items():
            answers = []
            for _ in range(REPEATS):
                page.evaluate("location.hash = '#/add'")
                page.wait_for_selector("#next-runs li")
                page.evaluate(f"performance.clearResourceTimings(); location.hash = '#/{route}'")
                page.wait_for_selector(sign)
                answers.append(page.evaluate(slowest))
            print(f"{name}: its slowest call takes {median(answers):.0f} ms, and at worst {max(answers):.0f} ms")
    with httpx.Client(base_url=url, trust_env=False) as client:
        for site, words in ((BIG, "copper kettle"), (BIG, "sku-0499999"), ("shop-7.example", "sku-0000499")):
            calls, found, cursor = [], 0, ""
            while cursor is not None and found < 50:
                answer = client.get("api/offers", params={"site": site, "q": words, "cursor": cursor, "limit": 50})
                calls.append(answer.elapsed.total_seconds() * 1000)
                found, cursor = found + len(answer.json()["items"]), answer.json()["next"]
            print(
                f"Searching {site} for {words}: {found} found in {len(calls)} calls, "
                f"{sum(calls):.0f} ms in all, the slowest {max(calls):.0f} ms"
            )


def measure_exports(mode: Mode) -> None:
    for format in ("jsonl", "csv", "parquet"):
        started, output = time.monotonic(), mode.folder / f"all.{format}"
        export = mode.start("export", "-o", output, stdout=subprocess.DEVNULL, stderr=None)
        peak = 0
        while export.poll() is None:  # the kernel's own figure for a child includes the memory of its parent
            peak = max(peak, peak_megabytes(export.pid))
            time.sleep(0.1)
        assert export.returncode == 0
        if format == "jsonl":
            with output.open("rb") as lines:
                assert sum(1 for _ in lines) == sum(SIZES.values())
        print(f"export as {format}: {peak} MB, {time.monotonic() - started:.0f} s")
        output.unlink()


def main(file: Path, in_a_cluster: bool) -> None:
    if not file.exists():
        asyncio.run(fill(file))
    copied = dict.fromkeys(set(tables.TABLES) - {tables.RUN_OFFERS, tables.CLUES}, "1") | {
        tables.HISTORY: f"offer_id = '{SAMPLE}'",  # of these two, only what the pages show
        tables.CHANGES: "scope = '*' AND rowid > (SELECT max(rowid) - 20000 FROM changes)",
    }
    with opened(file, copied if in_a_cluster else None) as mode:
        with mode.serving() as api:
            time_pages(api.url)
        measure_exports(mode)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--cluster" in sys.argv)
