"""The list of shops follows the store, and reads only what has changed."""

import asyncio
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from evercrawl_api.shop_list import ShopList, place_by_id
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState, RunStatus, SeedReceipt, SeedState, SeedStatus
from evercrawl_core.runtime.settings import Settings
from evercrawl_store.shop_health import ShopHealth
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store


class Counting(SqliteBackend):
    rows_read = 0

    def scan(self, *arguments, **options):
        for row in super().scan(*arguments, **options):
            self.rows_read += 1
            yield row


def put_seed(store, number, version, state=SeedState.ACTIVE, due=None):
    site = f"shop{number % 7}.example"
    return store.seeds.put(SeedStatus(site, f"s{number}", Seed(f"https://{site}/"), state, due, None, version))


def put_run(store, number, version, state):
    now, counts = datetime.now(UTC), [{"product": 5}, {}, {}, {}, {}]
    names = f"shop{number % 7}.example", f"202701-{version}", [f"s{number}"], ""
    return store.runs.put(RunStatus(*names, state, "why", [], now, now, *counts, 0, 0, version))


def view(shop_list, store):
    with shop_list.current(store) as shops:
        by_health = {health: list(shops.after(("", ""), health)) for health in (None, *ShopHealth)}
        return dict(shops.by_place), +shops.totals, by_health, shops.narrowed("", "shop1.example"), shops.ids


def test_after_any_edits_it_is_as_one_that_reads_everything():
    dice, store, followed = random.Random(1), Store(Counting(Path(":memory:"), create=True), Settings()), ShopList()
    with time_machine.travel(datetime(2027, 1, 1, tzinfo=UTC), tick=False) as clock, asyncio.Runner() as loop:
        for version in range(1, 300):
            number, due = dice.randrange(12), datetime.now(UTC) - timedelta(minutes=dice.randint(10, 16))
            match dice.randrange(4):
                case 0:
                    loop.run(
                        store.seeds.put_receipt(SeedReceipt("", f"s{number}", version, dice.choice([None, "bad"])))
                    )
                case 1:
                    loop.run(put_run(store, number, version, dice.choice(list(RunState))))
                case _:
                    loop.run(put_seed(store, number, version, dice.choice(list(SeedState)), due))
            clock.shift(10)
            assert view(followed, store) == view(ShopList(), store)
            listed = sorted(store.seeds.with_rejected(), key=place_by_id)
            assert list(followed.seeds_from(store, "s3", 2)) == [seed for seed in listed if seed["id"] >= "s3"]
            assert store.seeds.of_sites("shop1.example") == [
                one for one in listed if one.get("site") == "shop1.example"
            ]


def test_a_request_reads_as_few_rows_among_many_shops_as_among_few():
    def rows_read(shops):
        store, shop_list = Store(backend := Counting(Path(":memory:"), create=True), Settings()), ShopList()
        with asyncio.Runner() as loop:
            for number in range(shops):
                loop.run(put_seed(store, number, 1))
                loop.run(put_run(store, number, 1, RunState.COMPLETE))
            view(shop_list, store)
            loop.run(put_seed(store, 0, 2, SeedState.PAUSED))
        backend.rows_read = 0
        assert view(shop_list, store)[1] == {ShopHealth.PAUSED: 1, ShopHealth.HEALTHY: shops - 1}
        return backend.rows_read

    assert rows_read(300) == rows_read(3) < 10
