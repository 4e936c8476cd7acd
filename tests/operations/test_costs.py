"""A step about one thing reads as many rows among many shops as among few. It runs in this process, to be counted."""

import asyncio
import json
import shlex
import shutil
from collections import Counter
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import partial

import httpx
from typer.testing import CliRunner

from evercrawl.cli import app
from evercrawl.embedded.database import Database
from evercrawl.topology import dry_run
from evercrawl_api.app import create_app
from evercrawl_api.gateway import Gateway
from evercrawl_api.guard import Guard
from evercrawl_api.index import index
from evercrawl_core.contracts.records.matches import SiteMatched
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState, RunStatus, SeedState, SeedStatus
from evercrawl_core.runtime.health import Health
from evercrawl_core.runtime.settings import Settings
from evercrawl_core.runtime.stage import Ownership
from evercrawl_matcher.matcher import Matcher
from evercrawl_notifier.change_reader import ChangeReader
from evercrawl_store.sqlite import SqliteBackend
from evercrawl_store.store import Store
from support.competitors import CATALOG, KETTLE, Competitor

FEW, MANY = 110, 210  # both are more than is read at once
SLACK = 5  # rows: the list of the blocks of the log of changes is a little longer
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)
NEW_SEED = {"url": "https://new.example/", "currency": "EUR"}
COMMANDS = """
    explain {page}
    explain https://new.example/
    inspect - --seed {url}
    seeds add https://new.example/ --currency EUR
    seeds apply - --dry-run
    seeds pause {url}
    seeds resume {seed_id}
    runs --site a5.example
    runs --site new.example
    runs urls {run_id}
    pages list {run_id}
    pages get {run_id} {page}
    export --site {site}
    changes --site {site}
    changes --last 1
    matches --site {site}
    matches confirm K1 {offer_id}
    notify add one --to https://hook.example/ --site a5.example --product {offer_id}
    reextract --run 20200101T000000Z-a5-example --dry-run
"""
CALLS = """
    GET session
    GET schedule?when=daily
    GET seeds?limit=5
    GET seeds?site={site}
    GET seeds/one?id={seed_id}
    POST seeds?only_new=true&dry_run=true
    GET shops?limit=5
    GET site-names?sites={site}
    GET runs?limit=5
    GET runs?site={site}&limit=1
    GET runs?site=new.example
    GET runs?seed=gone
    GET runs/{site}/{run_id}
    GET runs/{site}/{run_id}/urls
    GET offers?site={site}
    GET offers?site={site}&seed={seed_id}
    GET offers?q=kettle
    GET offers/{site}/{offer_id}
    GET offers/{site}/{offer_id}/history
    GET offers/{site}/{offer_id}/prices
    GET offers/{site}/{offer_id}/page
    GET offers/{site}/{offer_id}/source
    GET offers/{site}/{offer_id}/trial?rule=b
    GET changes?limit=1
    GET catalog
    GET catalog/prices?id=K1
    GET compare
    GET matches
    GET notifications
    GET reextract/{site}/{job_id}
"""


class Meter:
    def __init__(self, monkeypatch):
        self.costs, self._rows, select = {}, Counter(), SqliteBackend._select
        self.holder = None  # a file that is open for writing is not counted, unless it is this one

        def counted(backend, table, key, *arguments):
            rows = select(backend, table, key, *arguments)
            if backend is self.holder or not backend._clock:
                self._rows[table.name] += 1 + len(rows) + _rows_passed_over(backend.db, table, key)
            return rows

        monkeypatch.setattr(SqliteBackend, "_select", counted)

    @contextmanager
    def of(self, step):
        self._rows.clear()
        yield
        self.costs[step] = self._rows.copy()


def _rows_passed_over(db, table, key):
    """All, where SQLite has no index for the key."""
    plan = f"EXPLAIN QUERY PLAN SELECT * FROM {table.name} WHERE {' AND '.join(table.where(key))}"
    is_scan = key and db.execute(plan, key).fetchone()[-1].startswith("SCAN")
    return db.execute(f"SELECT count(*) FROM {table.name}").fetchone()[0] if is_scan else 0


def run_of(site, seed_id, started):
    names = site, f"{started:%Y%m%dT%H%M%SZ}-{site.replace('.', '-')}", [seed_id], f"https://{site}/"
    return RunStatus(*names, RunState.COMPLETE, None, [], started, started, {"product": 1}, {}, {}, {}, {}, 0, 0, 1)


async def add_shops(database, numbers, site, seed_id):
    """Each has a seed, a run, an offer and a market that it has left. The crawled shop gets as many old runs."""
    version = await database.store.catalog.fetch_version()
    for number in numbers:
        # Half of them come before the crawled shop in the alphabet, and half after it.
        own = f"{'a0'[number % 2 == 0]}{number}.example"
        run = run_of(own, own, LONG_AGO)
        status = SeedStatus(own, own, Seed(run.url), SeedState.ACTIVE, None, run.run_id, 1, abandoned_markets=["de"])
        found = FoundOffer(Offer(url=run.url, name="Lamp", price=Decimal(1), currency="EUR"), None)
        records = status, PageOffers(own, run.run_id, run.url, LONG_AGO, [found], None), run, SiteMatched(own, version)
        for record in (*records, run_of(site, seed_id, LONG_AGO + timedelta(minutes=number))):
            await database.write(record)
    await database.commit()


def measure_commands(meter, file, names):
    for line in COMMANDS.strip().splitlines():
        with meter.of(line.strip()):
            words = [*shlex.split(line.format_map(names)), "--db", str(file)]
            result = CliRunner().invoke(app, words, json.dumps(NEW_SEED), catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)


async def measure_calls(meter, file, names):
    def open_store():
        return closing(Store(SqliteBackend(file, create=False), Settings()))

    async def shared_store():
        return Store(SqliteBackend(file, create=False), Settings())

    lists = index.Index(open_store)
    api = create_app(Gateway(open_store, None, None, Health(), shared_store, open_store, dry_run), lists)
    routes = {f"GET {path.removeprefix('/api/')}" for path, one in api.openapi()["paths"].items() if "get" in one}
    calls = [line.strip() for line in CALLS.strip().splitlines()]
    assert routes <= {call.partition("?")[0] for call in calls}
    client = httpx.AsyncClient(transport=httpx.ASGITransport(Guard(api, None, None)), base_url="http://127.0.0.1/api/")
    with lists.running():
        while lists.current()[1]:  # it is being built
            pass
        for call in calls:
            ask = partial(client.request, *call.format_map(names).split(), json=NEW_SEED)
            await ask()  # a process reads the list of shops once
            with meter.of(call):
                answer = await ask()
            assert answer.is_success or "has no such job" in answer.text, (call, answer.text)


async def measure_services(meter, database, names):
    meter.holder, site = database.file, names["site"]
    matcher = Matcher(database.store, database).stage(Ownership(0))
    await matcher.tend(True)
    with meter.of("the writer stores a new shop's run"):
        await database.write(run_of("new.example", "new", LONG_AGO))
    with meter.of("the matcher goes over that shop"):
        await matcher.tend(True)
    assert "new.example" in database.store.matches.site_versions()
    kettle = Offer(url=names["page"], name="Aria steel kettle", sku="kettle", price=Decimal(30), currency="EUR")
    run = run_of(site, names["seed_id"], datetime.now(UTC) + timedelta(hours=1))
    await database.write(run)
    with meter.of("the writer stores an undercut"):
        await database.write(PageOffers(site, run.run_id, kettle.url, run.started_at, [FoundOffer(kettle, None)], None))
    _, change = next(database.store.changes.between(site, None, None, newest_first=True))
    assert change["undercuts"], change
    with meter.of("the notifier asks whether a run is its shop's first"):
        await ChangeReader(database.store).origin_of(change, awaits_tags=False)


def test_no_step_reads_more_as_the_installation_grows(machine, new_shop, tmp_path, monkeypatch):
    shop = Competitor(new_shop(), kettle=("Aria steel kettle", "45.00", {"gtin13": KETTLE})).shop
    machine("catalog", "apply", "-", input=CATALOG)
    run, (offer,) = machine.run_seed(shop), machine.export()
    names = {"site": shop.site, "url": shop.url, "seed_id": run["seed"], "run_id": run["run_id"], "job_id": "1"}
    names |= {"offer_id": offer["offer_id"], "page": offer["url"]}
    monkeypatch.setattr(index, "POLL_SECONDS", 3600)  # each request for a list starts a pass
    meter, costs = Meter(monkeypatch), []
    for numbers in (range(FEW), range(FEW, MANY)):
        with Database(grown := machine.folder / "evercrawl.db") as database:
            asyncio.run(add_shops(database, numbers, shop.site, run["seed"]))
        file = shutil.copy(grown, tmp_path / f"{numbers.stop}.db")
        asyncio.run(measure_calls(meter, file, names))
        measure_commands(meter, file, names)
        with Database(file) as database:
            asyncio.run(measure_services(meter, database, names))
        costs.append(dict(meter.costs))
    growth = {step: costs[1][step] - rows for step, rows in costs[0].items()}
    growing = [f"{step}: {dict(rows)}" for step, rows in growth.items() if rows.total() > SLACK]
    assert not growing, "\n".join(growing)
