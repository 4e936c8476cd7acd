"""Made-up shops, stored by the writer, and a catalogue for them. One shop has a tenth of the offers."""

import asyncio
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import made_products

from evercrawl.embedded.database import Database
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.offers import Availability, Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState, RunStatus, SeedState, SeedStatus
from evercrawl_core.web.urls import digest
from evercrawl_files.formats import json_lines

OFFERS_A_SHOP, DAYS = 900, 365
NOW = datetime(2026, 12, 1, tzinfo=UTC)
LARGE, WITH_HISTORY = 0, 1  # the shops; of the second, one offer has a year of it


def site_of(shop: int) -> str:
    return f"shop-{shop}.example"


def size_of(shop: int, products: int) -> int:
    """All shops together have ten offers for each product."""
    return OFFERS_A_SHOP + products * (shop == LARGE)


def run_id_of(shop: int, day: int = 0) -> str:
    return f"{NOW + timedelta(days=day):%Y%m%dT%H%M%SZ}-{digest(site_of(shop))[:12]}"


async def crawl(database: Database, shop: int, products: int, day: int = 0, most: int | None = None) -> None:
    """Prices rise by 1 in each week."""
    site, run_id, started, count = site_of(shop), run_id_of(shop, day), NOW + timedelta(days=day), 0
    for count, one in enumerate(islice(made_products.offers(shop, size_of(shop, products), products), most), 1):
        url, details = f"https://{site}/products/{one.id}", {f"Property {n}": "Its value" for n in range(8)}
        named = dict(name=one.name, brand=one.brand, gtin=one.gtin, sku=one.id, specifications=details)
        price = one.price + abs(day) // 7
        offer = Offer(url, **named, price=price, currency="EUR", availability=Availability.IN_STOCK)
        at = started + timedelta(milliseconds=count * 100 + shop * 5000)
        await database.write(PageOffers(site, run_id, url, at, [FoundOffer(offer)]))
    named, counts = (site, run_id, [site], f"https://{site}/"), {"product": count}
    await database.write(RunStatus(*named, RunState.COMPLETE, None, [], started, at, counts, {}, {}, {}, {}, 0, 0, 1))


async def _fill(database: Database, products: int) -> None:
    for day in range(-DAYS, 0):
        await crawl(database, WITH_HISTORY, products, day, 1)
    for shop in range(products // 100):
        await crawl(database, shop, products)
        site = site_of(shop)
        # Only the listing: the scheduler must not crawl these made-up names.
        seed = Seed(f"https://{site}/", site, "30 2 * * *")
        await database.write(SeedStatus(site, site, seed, SeedState.ACTIVE, None, run_id_of(shop), 1))
        await database.commit()


def prepare(folder: Path, products: int) -> tuple[Path, Path]:
    """The offers, and the catalogue. They are kept for the next time."""
    file, catalog = folder / f"offers-{products}.db", folder / f"catalog-{products}.jsonl"
    if not catalog.exists():
        for unfinished in folder.glob(f"{file.name}*"):
            if unfinished.is_file():
                unfinished.unlink()
        with Database(file) as database:
            database.file.db.execute("PRAGMA cache_size = -2000000")
            asyncio.run(_fill(database, products))
        catalog.write_bytes(b"".join(json_lines(to_plain(made_products.product(n)) for n in range(products))))
    return file, catalog
