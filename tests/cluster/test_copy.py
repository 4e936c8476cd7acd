"""`evercrawl copy` moves one machine's file into a cluster, which goes on as that machine would have."""

import sqlite3
from contextlib import closing

import pytest

from evercrawl.copying.rows import AS_THEY_ARE
from evercrawl_store import tables
from support.command import eventually
from support.competitors import CATALOG, KETTLE, TOASTER, Competitor, compared
from support.modes import ALLOWED, OneMachine
from support.receivers import HttpReceiver


@pytest.fixture
def machine(tmp_path):
    (tmp_path / "machine").mkdir()
    return OneMachine(tmp_path / "machine", {"EVERCRAWL_ALLOW_NETWORKS": ALLOWED})


def copy(cluster, machine, *options, **more):
    return cluster("copy", "--from", machine.folder / "evercrawl.db", *options, **more).stderr


def by_id(rows):
    return sorted(rows, key=lambda row: (row["offer_id"], row["run_id"]))


def told(changes):
    return sorted((change["sku"], change["kind"]) for change in changes)


def test_each_table_is_copied_or_left_on_purpose():
    on_their_own = {"offers", "product_matches", "changes", "change_log", "catalog", "catalog_state", "own_prices"}
    on_their_own |= {"notify_rules", "deliveries", "shelves", "seeds"}
    left = {"pages", "bodies", "page_bodies", "held_bodies", "page_bases", "host_bases"}
    left |= {"undecided", "receipts", "rejections", "api_jobs", "journal"}
    assert {table.name for table in tables.TABLES if table not in AS_THEY_ARE} == on_their_own | left


def test_a_cluster_goes_on_where_a_machine_left_off(machine, own_cluster, new_shop, clock):
    """The machine's clock was ahead, so its stamps are above any that the cluster would give."""
    cluster, paused, typed = own_cluster, new_shop().stock(1), new_shop().stock(1)
    rival = Competitor(
        new_shop(),
        kettle=("Aria steel kettle 1.7 l", "38.00", {"gtin13": KETTLE}),
        toaster=("Aria two-slice toaster", "35.00", {"gtin13": TOASTER}),
        lamp=("Desk lamp", "9.00", {}),
    )
    shop, login = rival.shop, {"cookies": {"session": "hunter2"}, "max_depth": 1}
    machine.variables |= clock(1)
    with closing(HttpReceiver()) as hook:
        machine("catalog", "apply", "-", input=CATALOG)
        machine(
            "notify", "add", "all", "--to", f"{hook.url}t0ken", "--kind", "price", "--kind", "delisted", "--undercut"
        )
        machine.run_seeds((shop, login), (paused, {}))
        rival.sell("lamp", price="8.00")
        machine.run_seed(shop, **login)
        hook.status = 503
        rival.sell("lamp", price="7.00")
        machine.run_seed(shop, **login)
        machine.crawl(typed)
        machine("seeds", "pause", paused.url)
        toaster = next(row["offer_id"] for row in machine.export(shop) if row["sku"] == "toaster")
        machine("matches", "reject", "T1", toaster)
        with closing(sqlite3.connect(machine.folder / "evercrawl.db")) as db, db:  # its pause has passed
            db.execute("UPDATE deliveries SET document = json_set(document, '$.retry_at', NULL) WHERE rule = 'all'")
        assert [one["new"]["price"] for one in hook.changes()] == ["8.00"]
        hook.status = 204

        cluster.init(partitions=2)
        with (killed := cluster.start("copy", "--from", machine.folder / "evercrawl.db")):
            next(line for line in killed.stderr if "catalogue" in line)
            killed.kill()
        with cluster.serving() as api:
            assert "Shops: 3, seeds: 3, products: 5, rules: 1" in copy(cluster, machine)
            cluster.services.start("scheduler", "fetcher", "raw-extractor", "url-filter", "product-extractor")
            cluster.services.start("writer", "matcher", "notifier")
            eventually(lambda: len(list(cluster.store.seeds.valid())) == 3)
            eventually(lambda: len(api.read("offers", q="lamp")["items"]) == 1)
        assert not list(machine.folder.glob("*.copying"))
        assert by_id(cluster.export(None, "--history")) == by_id(machine.export(None, "--history"))
        assert cluster.changes() == machine.changes()
        assert cluster.runs() == machine.runs()
        assert compared(cluster) == compared(machine)
        kept = ("state", "in_market", "last_run_id", "cookies", "fingerprint")
        listed = [
            {one: [row[name] for name in kept] for one, row in mode.seeds().items()} for mode in (cluster, machine)
        ]
        assert listed[0] == listed[1]

        cursor = machine.changes()[-1]["cursor"]
        rival.drop("toaster")
        rival.sell("lamp", price="6.00")
        for _ in range(2):
            cluster.run_seed(shop, **login)
        assert told(cluster.changes(None, "--after", cursor)) == [("lamp", "price"), ("toaster", "delisted")]
        eventually(lambda: len(hook.changes()) >= 4)
        assert [one["new"] and one["new"]["price"] for one in hook.changes()] == ["8.00", "7.00", "6.00", None]
    assert shop.hits[-1].headers["cookie"] == "session=hunter2"
    assert not paused.fetched_twice and not typed.fetched_twice
    with closing(cluster.open_backend()) as backend:
        stored = repr([row.value for table in tables.TABLES for row in backend.scan(table)])
    assert "hunter2" not in stored and "t0ken" not in stored

    cluster("catalog", "remove", "G1")
    cluster("notify", "remove", "all")
    cluster("seeds", "remove", paused.url)
    assert "has been copied already" in copy(cluster, machine)
    assert "stays as the cluster has it" in copy(cluster, machine, "--without", typed.url)
    cluster("seeds", "pause", shop.url)  # the scheduler takes it after all that the copy sent
    assert paused.url not in cluster.seeds()
    assert not list(cluster.store.notify_rules.listed())
    assert "G1" not in {product["id"] for product in cluster.store.catalog.products()}


def test_a_file_of_format_1_joins_a_cluster_that_has_shops(machine, cluster, new_shop, release_1):
    shop, common = new_shop().stock(3), new_shop().stock(1)
    for one in (shop, common):
        machine("seeds", "add", one.url, "--id", one.url, "--rate", 200, "--cron", "@yearly", **release_1)
    machine("crawl", "--due", **release_1)
    file, before = machine.folder / "evercrawl.db", by_id(machine.export(shop, "--history"))
    content = file.read_bytes()
    cluster.run_seed(common)
    cursor = cluster.changes(common)[-1]["cursor"]

    assert f"add --without {common.site}" in copy(cluster, machine, status=1)
    assert not cluster.peek_runs(shop)
    assert "cursors of" in copy(cluster, machine, "--without", common.site)
    assert file.read_bytes() == content
    assert by_id(cluster.export(shop, "--history")) == before
    assert (len(cluster.runs(common)), len(cluster.export(common, "--history")), len(cluster.changes(common))) == (
        1,
        1,
        1,
    )
    assert [change["kind"] for change in cluster.changes(shop)] == ["new"] * 3

    del shop.routes["/p/2"]
    shop.routes["/c/0"] = shop.routes["/c/0"].replace("/p/2", "/p/1")
    shop.set_price(0, "99.00")
    for _ in range(2):
        cluster.run_seed(shop)
    changes = told(cluster.changes(None, "--after", cursor))
    assert changes == [(f"{shop.site}-0", "price"), (f"{shop.site}-2", "delisted")]

    with machine.serving():
        assert "is in use" in copy(cluster, machine, status=1)
