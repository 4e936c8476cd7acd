"""The catalogue, its matches and the comparison, through the commands."""

import asyncio
import csv
import json
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pyarrow.parquet
import pytest

from evercrawl.embedded.database import Database
from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.topics import Topic
from support.command import eventually
from support.competitors import CATALOG, GRINDER, KETTLE, TOASTER, Competitor, compared
from support.modes import Cluster
from support.replica_metrics import metric


@pytest.fixture
def mode(own_mode):
    if isinstance(own_mode, Cluster):
        own_mode.services.start("matcher")
    (own_mode.folder / "mine.csv").write_text(CATALOG)
    return own_mode


@pytest.fixture
def rivals(new_shop):
    one = Competitor(
        new_shop(),
        a=("Wasserkocher Aria", "36.00", {"gtin13": KETTLE}),
        b=("Aria Toaster", "25.00", {"gtin12": TOASTER[1:], "stock": "OutOfStock"}),
        c=("Kopfhörer schwarz", "210.00", {"brand": "Sonix", "mpn": "wh900xr"}),
        d=("Brava Espresso Beans Colombia 1000 g", "18.00", {"brand": "Brava", "taxed": False}),
        e=("Molino hand grinder", "30.00", {"gtin13": GRINDER, "condition": "UsedCondition"}),
    )
    other = Competitor(
        new_shop(),
        a=("Aria kettle", "38.00", {"gtin14": f"0{KETTLE}"}),
        b=("Aria toaster", "20.00", {"gtin13": TOASTER, "currency": "USD"}),
        c=("Case for Sonix WH-900XR wireless headphones", "15.00", {}),
        d=("Brava espresso beans Colombia 250 g", "6.00", {"brand": "Brava"}),
    )
    return one, other


def crawl(mode, *competitors):
    mode.run_seeds(*((one.shop, {}) for one in competitors))


def offer_id(mode, competitor, sku):
    return next(row["offer_id"] for row in mode.export(competitor.shop) if row["sku"] == sku)


def undercuts(mode):
    return [(one["product_id"], one["kind"], one["new"]["price"]) for one in mode.changes() if one["undercuts"]]


def test_who_is_cheaper_and_how_that_changes(mode, rivals):
    one, other = rivals
    assert "5 added" in mode("catalog", "apply", "mine.csv").stderr
    crawl(mode, one, other)
    rows = compared(mode, lambda rows: sum(row["offers"] for row in rows.values()) == 7)
    lowest = {key: row["lowest"] and (row["lowest"]["price"], row["lowest"]["site"]) for key, row in rows.items()}
    assert lowest == dict(K1=("36.00", one.site), C1=("18.00", one.site), H1=("210.00", one.site), T1=None, G1=None)
    figures = {key: (row["gap_percent"], row["rank"]) for key, row in rows.items()}
    assert figures == dict(K1=(11.11, 3), C1=(11.11, 2), H1=(-4.76, 1), T1=(None, None), G1=(None, None))
    assert rows["K1"]["lowest"]["fetched_at"] == next(r["fetched_at"] for r in mode.export(one.shop) if r["sku"] == "a")
    assert rows["T1"]["note"] == "left out: 1 other currency, 1 sold out"
    assert rows["C1"]["note"].startswith(f"without tax at {one.site}")
    assert all(row["reasons"] for row in mode.rows("matches", "--json"))
    (toaster,) = mode.rows("compare", "--json", "--product", "T1", "--rate", "usd/eur=0,9")
    assert (toaster["lowest"]["price"], toaster["lowest"]["shop_price"], toaster["rank"]) == ("18.00", "20.00", 2)
    assert undercuts(mode) == []

    one.sell("c", price="180.00")
    one.sell("a", price="35.00")
    one.sell("b", stock="InStock")
    other.sell("g", name="Molino hand grinder", price="50.00", gtin13=GRINDER)
    crawl(mode, one, other)
    expected = {("H1", "price", "180.00"), ("T1", "stock", "25.00"), ("G1", "undercut", "50.00")}
    assert sorted(eventually(lambda: len(found := undercuts(mode)) >= 3 and found)) == sorted(expected)
    (cut,) = (change for change in mode.changes(one.shop, "--kind", "price") if change["sku"] == "a")
    assert [cut[name] for name in ("gtin", "percent", "product_id", "own_price")] == [KETTLE, -2.78, "K1", "40.00"]

    mode("catalog", "apply", "-", input=CATALOG.replace("40.00", "37.00"))
    raised = mode("catalog", "apply", "-", "--replace", input=CATALOG.replace("40.00", "39.00").rpartition("G1")[0])
    assert "1 changed, 3 unchanged, 1 removed" in raised.stderr
    assert eventually(lambda: undercuts(mode)[3:]) == [("K1", "undercut", "38.00")]
    assert {row["id"] for row in mode.rows("matches", "--json")} == {"K1", "T1", "H1", "C1"}


def test_a_persons_word_lasts_through_recrawls_renames_and_merges(mode, rivals):
    one, other = rivals
    other.sell("x", name="The little mill", price="44.00")
    other.sell("y", name="Crank it yourself", price="44.00")
    crawl(mode, one, other)
    mode("catalog", "apply", "mine.csv")
    kettle, mill, copy = offer_id(mode, one, "a"), offer_id(mode, other, "x"), offer_id(mode, other, "y")
    mode("matches", "reject", "K1", kettle)
    mode("matches", "confirm", "G1", copy)
    mode("offers", "merge", mill, copy)
    other.drop("y")
    one.sell("a", name="Aria steel kettle 1.7 l")
    other.sell("x", name="The little mill, new look")
    crawl(mode, one, other)
    mode("catalog", "apply", "-", input=CATALOG.replace("Aria steel kettle", "Aria kettle"))
    rows = compared(mode, lambda rows: rows["G1"]["lowest"])
    assert (rows["K1"]["lowest"]["site"], rows["G1"]["lowest"]["offer_id"]) == (other.site, mill)
    (rejected,) = mode.rows("matches", "--json", "--status", "rejected")
    assert (rejected["id"], rejected["offer_id"], rejected["by"]) == ("K1", kettle, "person")
    assert "has no product 'K9'" in mode("matches", "confirm", "K9", kettle, status=1).stderr
    assert "There is no offer" in mode("matches", "reject", "K1", "abc", status=1).stderr


def test_a_crawled_shop_as_the_catalogue_and_none_at_all(mode, rivals, new_shop):
    one, other = rivals
    mine = Competitor(
        new_shop(),
        k=("Aria kettle", "37.00", {"gtin13": KETTLE}),
        h=("Sonix headphones", "220.00", {"brand": "SONIX", "mpn": "WH-900XR"}),
    )
    crawl(mode, one, other, mine)
    rows = compared(mode)
    assert {key: row["offers"] for key, row in rows.items()} == {KETTLE: 3, TOASTER: 2, "sonix wh900xr": 2}
    assert (rows[KETTLE]["lowest"]["price"], rows[KETTLE]["price"], rows[KETTLE]["rank"]) == ("36.00", None, None)

    mode.run_seed(empty := new_shop({"/": "Nothing here"}))
    assert "has no products" in mode("catalog", "use", empty.url, status=1).stderr
    mode("catalog", "use", mine.shop.url)
    kettle = offer_id(mode, mine, "k")
    assert compared(mode, lambda rows: rows[kettle]["offers"] == 2)[kettle]["rank"] == 2
    assert "follows" in mode("catalog", "apply", "mine.csv", status=1).stderr
    mine.sell("k", price="39.00")
    mine.sell("t", name="Aria toaster", price="22.00", gtin13=TOASTER)
    crawl(mode, mine)
    rows = compared(mode, lambda rows: sorted(row["offers"] for row in rows.values()) == [1, 2, 2])
    assert (rows[kettle]["price"], rows[kettle]["rank"]) == ("39.00", 3)
    assert eventually(lambda: undercuts(mode)) == [(kettle, "undercut", "38.00")]

    mode("catalog", "apply", "mine.csv", "--replace")
    rows = compared(mode, lambda rows: rows["K1"]["offers"] == 3)
    assert rows.keys() == {"K1", "T1", "H1", "C1", "G1"}
    assert (rows["K1"]["rank"], rows["K1"]["note"]) == (3, "left out: 1 own shop")
    mode("seeds", "remove", one.shop.url)
    rows = compared(mode, lambda rows: rows["K1"]["lowest"]["site"] == other.site)
    assert rows["K1"]["note"] == "left out: 1 not watched, 1 own shop"
    assert "cheaper for 1 of 1 products" in mode("compare", "--product", "K1").stderr
    mode("seeds", "add", one.shop.url, "--rate", 200)
    compared(mode, lambda rows: rows["K1"]["lowest"]["site"] == one.site)
    mode("seeds", "add", one.shop.url, "--rate", 200, "--language", "de")
    compared(mode, lambda rows: "1 not watched" in rows["K1"]["note"])


def test_the_formats_a_bad_row_and_what_is_delisted(machine, rivals):
    one, other = rivals
    crawl(machine, one, other)
    assert "5 added" in machine("catalog", "apply", "-", "--dry-run", input=CATALOG).stderr
    assert machine.rows("catalog", "list", "--json") == []
    machine("catalog", "apply", "-", input=CATALOG.replace("Aria steel", "=Aria steel"))
    damaged = CATALOG.replace(KETTLE, "4.00638E+12").replace("200.00", "199.00")
    refusal = machine("catalog", "apply", "-", "--replace", input=damaged, status=1).stderr
    assert "line 2" in refusal and "4.00638E+12" in refusal and "1 changed, 3 unchanged, 1 invalid" in refusal

    for name in ("out.csv", "out.xlsx", "out.parquet"):
        machine("compare", "-o", name)
    table = {row["id"]: row for row in csv.DictReader((machine.folder / "out.csv").open(encoding="utf-8-sig"))}
    assert [table["H1"][name] for name in ("lowest_price", "gap", "gap_percent")] == ["210.00", "-11.00", "-5.24"]
    assert table["K1"]["name"].startswith("'=")
    names, *cells = openpyxl.load_workbook(machine.folder / "out.xlsx").active.values
    sheet = {row[0]: dict(zip(names, row, strict=True)) for row in cells}
    assert [sheet["K1"][name] for name in ("lowest_price", "gap_percent", "rank")] == [36, 11.11, 3]
    assert isinstance(sheet["K1"]["lowest_fetched_at"], datetime)
    typed = {row["id"]: row for row in pyarrow.parquet.read_table(machine.folder / "out.parquet").to_pylist()}
    assert [typed["C1"][name] for name in ("lowest_price", "rank", "lowest_without_tax")] == [Decimal(18), 2, True]
    shown = machine("compare", "--undercut")
    assert [line.split()[0] for line in shown.stdout.splitlines()] == ["ID", "C1", "K1"]
    assert "+11.1%" in shown.stdout and "0 min" in shown.stdout and "2 of 5 products" in shown.stderr
    assert "left out: sold out" in machine("compare", "--all").stdout

    machine("catalog", "rates", "EUR/USD=1.25")
    one.drop("a")
    crawl(machine, one)
    crawl(machine, one)
    machine("catalog", "remove", "G1")
    rows = compared(machine)
    assert (rows["K1"]["offers"], rows["K1"]["lowest"]["price"], rows["T1"]["lowest"]["price"]) == (1, "38.00", "16.00")
    assert "G1" not in rows


def test_the_api_does_what_the_commands_do(mode, rivals):
    one, other = rivals
    crawl(mode, one, other)
    products = list(csv.DictReader(CATALOG.splitlines()))
    with mode.serving() as api:
        assert [row["id"] for row in api.items("compare", limit=1)] == [TOASTER, KETTLE]
        answer = api.post("catalog", json=[*products, {"id": "X", "name": "Mug", "price": "cheap"}])
        assert (answer.status_code, answer.json()["added"]) == (422, 5)
        assert "entry 5, price" in answer.json()["message"]
        rows = compared(mode, lambda rows: "K1" in rows and rows["K1"]["offers"] == 2)
        assert {row["id"]: row for row in api.items("compare", limit=2)} == rows
        assert {row["id"] for row in api.items("compare", standing="undercut", limit=1)} == {"K1", "C1"}
        kettle = offer_id(mode, one, "a")
        for product in ("K1", "T1", "H1"):
            assert api.post(f"matches/{one.site}/{kettle}/reject?id={product}").status_code == 200
        assert sorted(row["id"] for row in api.items("matches", status="rejected", limit=1)) == ["H1", "K1", "T1"]
        assert api.put("catalog/rates?rates=USD/EUR=0.5").status_code == 200
        assert api.items("compare", id="T1")[0]["lowest"]["price"] == "10.00"
        assert api.put(f"catalog/shop/{one.site}").status_code == 409
        assert api.post("catalog?replace=true", json=products[:2]).json()["removed"] == 3
        assert sorted(row["id"] for row in api.items("catalog", limit=1)) == ["K1", "T1"]


def test_products_on_the_topic_and_a_recrawl_or_a_restart_matches_nothing_again(own_cluster, rivals):
    one, other = rivals
    cluster = own_cluster.start_all(partitions=2, plus=["matcher"])
    products = list(csv.DictReader(CATALOG.splitlines()))
    cluster.produce(
        Topic.CATALOG, json.dumps([*products, {"name": "No id"}]).encode(), b'{"action":"remove","id":"G1"}'
    )
    crawl(cluster, one, other)
    compared(cluster, lambda rows: len(rows) == 4 and sum(row["offers"] for row in rows.values()) == 6)
    (letter,) = cluster.rows("dlq", "list", "--json")
    assert "entry 5, id" in letter["reason"]

    cluster("catalog", "apply", "-", input=CATALOG.rpartition("G1")[0])  # returns once every site is matched
    stop_all(cluster.replicas("matcher"), 15)
    (matcher,) = cluster.services.start("matcher")
    one.sell("a", price="30.00")
    other.sell("n", name="Sonix WH-900XR", price="150.00", brand="Sonix", mpn="WH-900XR")
    crawl(cluster, one, other)
    compared(cluster, lambda rows: rows["H1"]["offers"] == 2 and rows["K1"]["lowest"]["price"] == "30.00")
    assert metric(matcher, "evercrawl_matched_offers_total") == 1


def test_offers_that_a_killed_crawl_stored_are_matched_by_the_next(machine, rivals):
    one, _ = rivals
    machine("catalog", "apply", "-", input=CATALOG)
    crawl(machine, one)
    with Database(machine.folder / "evercrawl.db") as database:  # all that a kill would leave: no ring takes it on
        offer = Offer(f"{one.shop.url}new", "Aria kettle", gtin=KETTLE, price=Decimal(5), currency="EUR", seller="Bo")
        page = PageOffers(one.site, machine.runs()[0]["run_id"], offer.url, datetime.now(UTC), [FoundOffer(offer)])
        asyncio.run(database.write(page))
        asyncio.run(database.commit())
    assert compared(machine)["K1"]["lowest"]["price"] == "36.00"
    machine("crawl", "--due")
    assert compared(machine)["K1"]["lowest"]["price"] == "5"
