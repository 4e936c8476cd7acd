"""Matches 100,000 products against a million offers of 1,000 shops, and a tenth of each.

The offers go through the writer into FOLDER, where they are kept for the next time. The matched store stays there too,
for bench/console.py. With --cluster, the tenth is also matched by a cluster's services.
Usage: python bench/comparison.py FOLDER [--cluster]
"""

import asyncio
import shutil
import sys
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import made_products
from big_store import opened
from made_shops import OFFERS_A_SHOP, crawl, prepare, site_of
from speed.meters import peak_megabytes

from evercrawl.embedded.database import Database
from evercrawl.embedded.off_ring import OffRing
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.settings import Settings
from evercrawl_store import tables
from evercrawl_store.catalog_views import matches_of_site, why_behind
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from support.modes import Cluster, Mode

SIZES = (10_000, 100_000)  # products, with ten offers for each
RECRAWLED_SHOPS, CHECKED_SHOPS = range(10, 20), range(1, 21)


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
    truth = [one for shop in CHECKED_SHOPS for one in made_products.offers(shop, OFFERS_A_SHOP, products)]
    with closing(Store(SqliteBackend(file, create=False), Settings())) as store:
        listed = (matches_of_site(store, site_of(shop), ["matched"]) for shop in CHECKED_SHOPS)
        rights = [row["url"].endswith(f"/{row['id']}") for site in listed for _, rows in site for row in rows]
    recall = sum(rights) / sum(int(one.id[1:]) < products for one in truth)
    print(f"  in {len(CHECKED_SHOPS)} shops: precision {sum(rights) / len(rights):.3f}, recall {recall:.3f}")


async def recrawl(file: Path, products: int) -> None:
    with Database(file) as database:
        for shop in RECRAWLED_SHOPS:
            await crawl(database, shop, products, 7)
        await database.commit()
        async with OffRing(database).started(Settings()) as off_ring:
            await off_ring.catch_up()
    (matched, *_) = next(iter(metrics.MATCHED_OFFERS.collect())).samples
    print(f"  a recrawl of {len(RECRAWLED_SHOPS)} shops with new prices matched {matched.value:.0f} offers again")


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
        if in_a_cluster and products == SIZES[0]:
            with opened(crawled, dict.fromkeys((tables.OFFERS, tables.SHELVES), "1")) as mode:
                print("  on a cluster: {:.0f} s, and {} MB in the matcher".format(*match_on_a_cluster(mode, catalog)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--cluster" in sys.argv)
