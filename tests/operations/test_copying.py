"""The steps of `evercrawl copy`, with a second SQLite file for Cassandra, and a partition for the scheduler."""

import asyncio
import random
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from itertools import count

import pytest

from evercrawl.copying import move as steps
from evercrawl.operations import seed_restoring
from evercrawl_core.contracts.records.seeds import Seed, SeedPast
from evercrawl_core.contracts.records.status import SeedStatus
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.errors import FatalError
from evercrawl_core.runtime.backlog import NoBacklog
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership
from evercrawl_core.seeds.encryption import Keyring, ensure_key_file
from evercrawl_notifier.moved_rules import move_rule, sealed_rules
from evercrawl_notifier.stages import notifier_stages
from evercrawl_scheduler.seeds.orders import order_for, with_past
from evercrawl_store import tables
from evercrawl_store.cells import Cell
from evercrawl_store.cursors import end_of
from evercrawl_store.notify_rules import NotifyRules
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from support.competitors import CATALOG, KETTLE, Competitor
from support.modes import ALLOWED
from support.partition import SHOP, Partition
from support.receivers import HttpReceiver
from support.ring import Crashing


def rows_in(backend):
    """Without the journal and the catalogue's version, which each try adds to."""
    kept = (table for table in tables.TABLES if table not in (tables.JOURNAL, tables.CATALOG_STATE))
    return {table.name: [(row.name, row.value) for row in backend.scan(table)] for table in kept}


def run_a_notifier(backend, settings):
    ownership = Ownership(0)
    ownership.topic = Topic.NOTIFY_RULES
    asyncio.run(notifier_stages(Store(backend, settings), settings, NoBacklog)(ownership).tend(False))


def test_a_copy_that_dies_at_any_write_ends_as_one_that_did_not(machine, new_shop, tmp_path, monkeypatch):
    rival = Competitor(new_shop(), kettle=("Aria steel kettle", "38.00", {"gtin13": KETTLE}))
    machine.variables["EVERCRAWL_ALLOW_NETWORKS"] = ALLOWED
    machine("catalog", "apply", "-", input=CATALOG)
    with closing(HttpReceiver()) as hook:
        machine("notify", "add", "all", "--to", hook.url, "--kind", "price")
        for price in ("38.00", "37.00", "36.00"):
            hook.status = 503 if price == "36.00" else 204
            rival.sell("kettle", price=price)
            machine.crawl(rival.shop)
    settings = Settings(kafka="unused:1", key_file=tmp_path / "key")
    monkeypatch.setattr(steps, "send_restored", lambda _, seeds: list(seeds))

    def copy(target):
        return asyncio.run(steps.move(machine.folder / "evercrawl.db", (), settings, target, lambda _: None))

    with pytest.raises(FatalError, match=r"Nothing was copied.* EVERCRAWL_KEY_FILE"):
        copy(whole := Crashing())
    assert rows_in(whole) == rows_in(Crashing())
    ensure_key_file(settings.key_file)
    ensure_key_file(tmp_path / "another key")
    run_a_notifier(foreign := Crashing(), Settings(key_file=tmp_path / "another key"))
    with pytest.raises(FatalError, match=r"Nothing was copied.* another key than"):
        copy(foreign)
    assert not any(foreign.scan(tables.RUNS))
    run_a_notifier(foreign, settings)
    assert copy(foreign).rules == 1

    whole.crash_in(())
    assert copy(whole).keeps_cursors
    assert copy(whole) is None
    for crash in random.Random(1).sample(range(next(whole._steps)), 15):
        with pytest.raises(FatalError):
            copy(target := Crashing([crash]))
        copy(target)
        assert rows_in(target) == rows_in(whole), crash
        assert Store(target, settings).catalog.version()

    # A cluster that has a log of its own gets only what was not sent.
    busy = Crashing()
    store = Store(busy, settings)
    for slot in (1, 2, 3):
        asyncio.run(store.changes._log.append([f"other.example 2027-01-01T00:00:00.000Z {slot}"], set(), slot))
    assert not copy(busy).keeps_cursors
    (rule,) = asyncio.run(store.notify_rules.fetch_all())
    progress = asyncio.run(store.notify_rules.fetch_progress("all", rule["destinations"][0]["id"])).document
    for cursor, prices in ((progress["cursor"], ["36.00"]), (end_of(3), ["36.00"]), ("0", ["38.00", "37.00", "36.00"])):
        found = store.changes.after(cursor, None, store.changes.head())
        assert [change["new"]["price"] for _, change in found if change] == prices


def test_a_later_copy_adds_what_is_new_and_undoes_nothing(machine, new_shop, tmp_path, monkeypatch):
    first, second = new_shop().stock(1), new_shop().stock(1)
    machine("catalog", "apply", "-", input=CATALOG)
    machine("catalog", "rates", "EUR/USD=2", "GBP/EUR=1.2", "CHF/EUR=1.1")
    machine.run_seeds((first, {}), (second, {}))
    machine("notify", "add", "all", "--to", first.url)
    settings, sent = Settings(kafka="unused:1", key_file=tmp_path / "key"), []
    ensure_key_file(settings.key_file)
    monkeypatch.setattr(steps, "send_restored", lambda _, seeds: sent.extend(seed.url for seed, _ in seeds))
    store = Store(target := Crashing(), settings)

    def copy(*left_out):
        return asyncio.run(steps.move(machine.folder / "evercrawl.db", left_out, settings, target, lambda _: None))

    async def edit_in_the_cluster():
        await store.catalog.put_rates({"USD/EUR": Decimal("0.9")})
        await store.catalog.put("G1", Cell(None, 9))
        await store.catalog.put("K1", Cell((await store.catalog.fetch("K1")).document | {"name": "Renamed"}, 9))
        await store.notify_rules.put("all", None)

    asyncio.run(store.catalog.put_rates({"USD/EUR": Decimal("0.9"), "GBP/EUR": Decimal("1.1")}))
    copy(second.site)
    assert store.catalog.rates() == {"USD/EUR": Decimal("0.9"), "GBP/EUR": Decimal("1.1"), "CHF/EUR": Decimal("1.1")}
    asyncio.run(edit_in_the_cluster())
    before = {one["id"]: one["name"] for one in store.catalog.products()}
    machine("catalog", "apply", "-", input="id,name,price\nN1,New lamp,5\n")
    machine("notify", "add", "new", "--to", first.url)
    copy()
    assert sent == [first.url, second.url]
    assert {one["id"]: one["name"] for one in store.catalog.products()} == before | {"N1": "New lamp"}
    assert list(store.catalog.rates()) == ["USD/EUR"]
    assert [rule["name"] for rule in store.notify_rules.listed()] == ["new"]


def test_a_rule_that_is_moved_again_after_its_removal_has_its_cursor(machine, tmp_path):
    machine("notify", "add", "all", "--to", "https://hooks.example/")
    ensure_key_file(tmp_path / "key")

    async def move_twice(source, target):
        (rule,) = await sealed_rules(source, Keyring(tmp_path / "key"))
        await move_rule(rule, source, target, str)
        await target.put("all", None)
        await target.delete_deliveries("all", but=set())
        await move_rule(rule, source, target, str)
        return await target.fetch_progress("all", (await target.fetch("all"))["destinations"][0]["id"])

    with closing(SqliteBackend(machine.folder / "evercrawl.db", create=False)) as file:
        assert asyncio.run(move_twice(NotifyRules(file), NotifyRules(Crashing()))).document["cursor"]


def test_a_restored_seed_runs_only_with_all_its_products_and_replaces_nothing(monkeypatch):
    monkeypatch.setattr(seed_restoring, "PAGES_PER_RECORD", 2)
    partition, sequences, pages = Partition(), count(1), {f"{SHOP}p/{number}": 1 for number in range(5)}
    seed = Seed(SHOP, "shop", sitemaps=False, rate=1000)
    parts = list(seed_restoring.parts_of(seed, SeedPast(due_at=1, version=2**60, pages=pages)))

    def send(parts):
        for part in parts:
            partition.receive(with_past(order_for(part.seed, next(sequences)), part.past))
        partition.turn()
        return [record for record in partition.records if isinstance(record, SeedStatus)]

    assert send(parts[:2]) == []
    partition.take_over()
    assert send(parts)[0].version > 2**60
    (run,) = partition.scheduler.state.runs.values()
    assert run.admitted == 1 + len(pages)
    send(replace(part, seed=replace(seed, rate=1)) for part in parts)
    assert partition.scheduler.seeds.find("shop").seed == seed
