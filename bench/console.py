"""Times each page of the console with a million offers of 1,000 shops, and 100,000 products.

FOLDER is the one in which bench/comparison.py has left its matched store. With --cluster, the tables are copied to one
Cassandra node, and measured there. --exports also measures the memory of `export`.
Usage: python bench/console.py FOLDER [--cluster] [--exports]
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import made_products
from big_store import opened
from made_shops import LARGE, WITH_HISTORY, run_id_of, site_of, size_of
from playwright.sync_api import sync_playwright
from speed.meters import peak_megabytes

from evercrawl_store import tables
from support.api import Api
from support.modes import Mode
from support.tools import fetch_chromium

PRODUCTS, OFFERS, REPEATS = 100_000, 1_000_000, 5
_CALLS = """() => performance.getEntriesByType("resource").filter((call) => call.name.includes("/api/"))
    .map((call) => [call.duration, call.name.split("/api/")[1]])"""


def await_the_index(mode: Mode, api: Api) -> None:
    started = time.monotonic()
    while "index" in api.read("offers", q="anything").get("message", ""):
        time.sleep(1)
    print(f"The index was ready after {time.monotonic() - started:.0f} s, at {peak_megabytes(mode.server.pid)} MB")


def routes_of_pages(api: Api) -> dict[str, str]:
    large, small = site_of(LARGE), site_of(WITH_HISTORY)
    old = next(made_products.offers(WITH_HISTORY, size_of(WITH_HISTORY, PRODUCTS), PRODUCTS))
    offer = next(one for one in api.items("offers", site=small, q=old.id) if one["sku"] == old.id)
    product, common = api.read("compare", sort="-offers", limit=1)["items"][0], made_products.WORDS[0]
    return {
        "Compare": "compare",
        "Compare, filtered and sorted": f"compare?standing=undercut&site={small}&sort=name",
        "The product with the most offers": f"product/{product['id']}",
        "Review": "review",
        "Catalogue": "catalogue",
        "Notifications": "notifications",
        "Shops": "shops",
        "Edit a shop": f"edit/{small}",
        "The large shop": f"shop/{large}/{large}",
        "The large shop, by price": f"shop/{large}/{large}?sort=-price",
        "A small shop": f"shop/{small}/{small}",
        "A run of the large shop": f"run/{large}/{run_id_of(LARGE)}",
        "An offer with a year of history": f"offer/{small}/{offer['offer_id']}",
        "Changes": "changes",
        "A search for the commonest word": f"search?q={common}",
        "A search for a code": f"search?q={old.id}",
        "A search that finds nothing": f"search?q={common}+xylophone",
    }


def time_pages(api: Api) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=fetch_chromium()).new_page()
        for name, route in routes_of_pages(api).items():
            slowest = []
            for _ in range(REPEATS):
                page.goto("about:blank")
                page.goto(f"{api.url}#/{route}")
                page.wait_for_selector('main[aria-busy="false"]')
                slowest.append(max(page.evaluate(_CALLS)))
            usual, (worst, call) = median(one for one, _ in slowest), max(slowest)
            print(f"{name}: its slowest call takes {usual:.0f} ms, and at worst {worst:.0f} ms ({call[:60]})")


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
                assert sum(1 for _ in lines) == OFFERS
        print(f"export as {format}: {peak} MB, {time.monotonic() - started:.0f} s")
        output.unlink()


def main(folder: Path, in_a_cluster: bool, with_exports: bool) -> None:
    unread = {tables.CLUES, tables.SHORTLISTS, tables.JOURNAL, tables.RUN_OFFERS}
    shown = f"run_id < '{run_id_of(0)[:8]}' OR position % 100 = 0"
    copied = dict.fromkeys(set(tables.TABLES) - unread, "1") | {
        # Of these, only what the pages show.
        tables.HISTORY: shown,
        tables.DESCRIPTIONS: f"offer_id IN (SELECT offer_id FROM history WHERE {shown})",
        tables.CHANGES: "scope = '*' AND rowid > (SELECT max(rowid) - 40000 FROM changes)",
    }
    with opened(folder / "matched.db", copied if in_a_cluster else None) as mode:
        with mode.serving() as api:
            await_the_index(mode, api)
            time_pages(api)
        if with_exports:
            measure_exports(mode)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--cluster" in sys.argv, "--exports" in sys.argv)
