"""Has the writer store daily runs of one made-up shop, and prints its CPU-seconds. It runs on format 1's code too.

Usage: python bench/history_runs.py FILE OFFERS FIRST_DAY DAYS    (with `-` for the file, it writes to Cassandra)
"""

import asyncio
import hashlib
import random
import string
import sys
import time
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path

if IS_FORMAT_1 := bool(find_spec("evercrawl_core.stores")):
    from evercrawl_core.records import Availability, Observation, Offer
    from evercrawl_core.settings import load_settings
    from evercrawl_core.stores.cassandra import CassandraBackend
    from evercrawl_core.stores.cassandra_session import install_tables
    from evercrawl_core.stores.sqlite import SqliteBackend
    from evercrawl_core.stores.store import Store
else:
    from evercrawl_core.contracts.records.offers import Availability, Offer
    from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
    from evercrawl_core.contracts.records.requests import Visit
    from evercrawl_core.runtime.settings import load_settings
    from evercrawl_store.cassandra import CassandraBackend
    from evercrawl_store.cassandra_installation import install_tables
    from evercrawl_store.sqlite import SqliteBackend
    from evercrawl_store.store import Store
from evercrawl_writer.writer import writer_stage

SITE, START = "shop.example", datetime(2026, 12, 1, tzinfo=UTC)
EVIDENCE = "json-ld, at head > script:nth-of-type(1) /offers/price"
AT_ONCE = 32


class Nowhere:
    async def send(self, topic, record):
        pass


def made_offer(number):
    dice = random.Random(number)

    def words(count):
        return " ".join("".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 9))) for _ in range(count))

    name, price = words(5), Decimal(dice.randint(300, 90_000)).scaleb(-2)
    return Offer(
        *(f"https://{SITE}/products/{name.replace(' ', '-')}", name, words(1), f"SKU-{number}"),
        price=price,
        currency="EUR",
        availability=Availability.IN_STOCK if dice.random() < 0.9 else Availability.OUT_OF_STOCK,
        price_source="json-ld",
        specifications={f"Property {n}": words(2) for n in range(8)},
    )


def records(offers, day):
    """About a page a second, in an order of the day's own."""
    dice, at = random.Random(day), START + timedelta(days=day)
    run_id = f"{at:%Y%m%dT%H%M%SZ}-{dice.randbytes(6 if IS_FORMAT_1 else 7).hex()}"
    for offer in dice.sample(offers, len(offers)):
        at += timedelta(milliseconds=dice.randint(800, 1400))
        if IS_FORMAT_1:
            offer_id = hashlib.blake2b(offer.url.encode(), digest_size=12).hexdigest()
            yield Observation(SITE, offer_id, run_id, at, offer, None, EVIDENCE)
        else:
            visit = Visit(SITE, int(at.timestamp() * 1e6) - dice.randint(10**6, 10**7), offer.url)
            yield PageOffers(SITE, run_id, offer.url, at, [FoundOffer(offer, EVIDENCE)], visit=visit)


async def main(target, count, first, days):
    settings, offers, seconds = load_settings(), list(map(made_offer, range(count))), 0.0
    if target == "-":
        install_tables(settings, 1, 60, *([] if IS_FORMAT_1 else [print]))
    backend = CassandraBackend(settings, 60) if target == "-" else SqliteBackend(Path(target), create=True)
    store = Store(backend, settings)
    writer = writer_stage(store) if IS_FORMAT_1 else writer_stage(store, Nowhere())
    for day in range(first, first + days):
        waiting, started = list(records(offers, day)), time.process_time()
        for start in range(0, count, AT_ONCE):
            await asyncio.gather(*map(writer.handle, waiting[start : start + AT_ONCE]))
            store.commit()
        seconds += time.process_time() - started
    store.close()
    print(seconds)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], *map(int, sys.argv[2:])))
