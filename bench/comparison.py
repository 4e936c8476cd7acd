"""Matches 100,000 products against a million offers of 1,000 shops, and a tenth of each, and times the comparison.

The offers go through the writer into FOLDER, where they are kept for the next time. With --cluster, the matched tables
are also copied to one Cassandra node, and the tenth is matched there by the services.
Usage: python bench/comparison.py FOLDER [--cluster]
"""

import asyncio
import shutil
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import made_products
from big_store import complete_run, opened
from speed.meters import peak_megabytes

from evercrawl.embedded.database import Database
from evercrawl.embedded.off_ring import OffRing
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.offers import Availability, Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.web.urls import digest
from evercrawl_files.formats import json_lines
from evercrawl_store import tables
from evercrawl_store.catalog_views import matches_of_site, why_behind
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from support.modes import Cluster, Mode

SIZES = (10_000, 100_000)  # products, with ten offers for each
OFFERS_A_SHOP, RECRAWLED_SHOPS, CHECKED_SHOPS, PAGES = 1000, 10, 20, 40
START = datetime(2026, 12, 1, tzinfo=UTC)
UNMATCHED = (tables.OFFERS, tables.SHELVES)
MATCHED = (*UNMATCHED, tables.CATALOG, tables.CATALOG_STATE, tables.PRODUCT_MATCHES)


async def crawl(database: Database, shops: int, products: int, day: int) -> None:
    """Each day adds 1 to every price."""
    for shop in range(shops):
        site, at = f"shop-{shop}.example", START + timedelta(days=day)
        run_id = f"{at:%Y%m%dT%H%M%SZ}-{digest(site)[:12]}"
        for one in made_products.offers(shop, OFFERS_A_SHOP, products):
            url, details = f"https://{site}/products/{one.id}", {f"Property {n}": "Its value" for n in range(8)}
            named = dict(name=one.name, brand=one.brand, gtin=one.gtin, sku=one.id, specifications=details)
            offer = Offer(url, **named, price=one.price + day, currency="EUR", availability=Availability.IN_STOCK)
            await database.write(PageOffers(site, run_id, url, at, [FoundOffer(offer)]))
        await database.write(complete_run(site, run_id, at, OFFERS_A_SHOP))
        await database.commit()


def prepare(folder: Path, products: int) -> tuple[Path, Path]:
    """The offers, and the catalogue."""
    file, catalog = folder / f"offers-{products}.db", folder / f"catalog-{products}.jsonl"
    if not catalog.exists():
        with Database(file) as database:
            database.file.db.execute("PRAGMA cache_size = -1000000")
            asyncio.run(crawl(database, products * 10 // OFFERS_A_SHOP, products, 0))
        catalog.write_bytes(b"".join(json_lines(to_plain(made_products.product(n)) for n in range(products))))
    return file, catalog


def match_on_one_machine(mode: Mode, catalog: Path) -> tuple[float, int]:
    """Seconds, and the peak in megabytes."""
    started, command, peak = time.monotonic(), mode.start("catalog", "apply", catalog, stderr=None), 0
    while command.poll() is None:
        peak = max(peak, peak_megabytes(command.pid))
        time.sleep(0.2)
    assert command.returncode == 0
    return time.monotonic() - started, peak


def match_on_a_cluster(cluster: Cluster, catalog: Path) -> tuple[float, int]:
    _, matcher = cluster.services.start("writer", "matcher")
    started = time.monotonic()
    cluster("catalog", "apply", catalog)
    while why_behind(cluster.store):
        assert matcher.exit_status is None
        time.sleep(1)
    return time.monotonic() - started, peak_megabytes(matcher.pid)


def report_accuracy(file: Path, products: int) -> None:
    """So that a matcher cannot be fast by finding nothing."""
    truth = [one for shop in range(CHECKED_SHOPS) for one in made_products.offers(shop, OFFERS_A_SHOP, products)]
    with closing(Store(SqliteBackend(file, create=False), Settings())) as store:
        listed = (matches_of_site(store, f"shop-{shop}.example", ["matched"]) for shop in range(CHECKED_SHOPS))
        rights = [row["url"].endswith(f"/{row['id']}") for site in listed for _, rows in site for row in rows]
    recall = sum(rights) / sum(int(one.id[1:]) < products for one in truth)
    print(f"  in {CHECKED_SHOPS} shops: precision {sum(rights) / len(rights):.3f}, recall {recall:.3f}")


async def recrawl(file: Path, products: int) -> None:
    with Database(file) as database:
        await crawl(database, RECRAWLED_SHOPS, products, 1)
        async with OffRing(database).started(Settings()) as off_ring:
            await off_ring.catch_up()
    (matched, *_) = next(iter(metrics.MATCHED_OFFERS.collect())).samples
    print(f"  a recrawl of {RECRAWLED_SHOPS} shops with new prices matched {matched.value:.0f} offers again")


def time_pages(mode: Mode, store: str) -> None:
    with mode.serving() as api:
        api.read("catalog", limit=1)  # it connects at its first read
        answers, cursor = [], ""
        for _ in range(PAGES):
            answers.append(api.get("compare", params={"cursor": cursor}).raise_for_status())
            cursor = answers[-1].json()["next"]
    times = [one.elapsed.total_seconds() * 1000 for one in answers]
    offers = sum(len(row["competitors"]) + row["in_review"] for one in answers for row in one.json()["items"]) / PAGES
    print(f"  a page of {offers:.0f} offers on {store}: {median(times):.0f} ms, and at worst {max(times):.0f} ms")


def main(folder: Path, in_a_cluster: bool) -> None:
    folder.mkdir(exist_ok=True)
    for products in SIZES:
        crawled, catalog = prepare(folder.resolve(), products)
        file = Path(shutil.copy(crawled, folder / "matched.db"))
        with opened(file, None) as mode:
            seconds, peak = match_on_one_machine(mode, catalog)
            print(f"{products:,} products against {products * 10:,} offers: {seconds:.0f} s, {peak} MB")
            report_accuracy(file, products)
            asyncio.run(recrawl(file, products))
            time_pages(mode, "SQLite")
        if in_a_cluster:
            is_small = products == SIZES[0]
            with opened(crawled if is_small else file, dict.fromkeys(UNMATCHED if is_small else MATCHED, "1")) as mode:
                if is_small:
                    print(
                        "  on a cluster: {:.0f} s, and {} MB in the matcher".format(*match_on_a_cluster(mode, catalog))
                    )
                time_pages(mode, "Cassandra")
        file.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--cluster" in sys.argv)
