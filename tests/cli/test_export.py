import csv
import io
import json
from contextlib import closing
from decimal import Decimal

import pyarrow.parquet

from evercrawl_store.tables import DESCRIPTIONS
from support.shop import page, product_page

KEYS = {"url", "name", "brand", "sku", "gtin", "mpn", "price", "regular_price", "currency", "availability"}


def test_each_format_holds_the_same_offers(mode, new_shop):
    shop = new_shop({"/": page("/a", "/b")})
    shop.routes |= {"/a": product_page("007", "1299.90", name='=1+1, "São"'), "/b": product_page("B", "0.125")}
    (run,) = mode.crawl(shop, new_shop().stock(1))[:1]

    rows = sorted(mode.export(shop), key=lambda row: row["sku"])
    assert [(row["sku"], row["price"]) for row in rows] == [("007", "1299.90"), ("B", "0.125")]
    assert rows[0].keys() >= KEYS | {"site", "offer_id", "run_id", "fetched_at"}
    assert run["started_at"] <= rows[0]["fetched_at"] <= run["ended_at"]

    def export(*options):
        return mode("export", "--site", shop.url, *options, text=False).stdout

    assert sorted(json.loads(export("--format", "json")), key=lambda row: row["sku"]) == rows
    table = {row["sku"]: row for row in csv.DictReader(io.StringIO(export("--format", "CSV").decode()))}
    assert (table["007"]["name"], table["007"]["price"]) == ('\'=1+1, "São"', "1299.90")
    typed = pyarrow.parquet.read_table(io.BytesIO(export("--format", "parquet"))).to_pylist()
    assert {row["sku"]: row["price"] for row in typed} == {"007": Decimal("1299.9"), "B": Decimal("0.125")}
    middle = max(row["fetched_at"] for row in rows)
    early, late = (mode.export(shop, "--history", option, middle) for option in ("--until", "--since"))
    assert (sorted(early + late, key=lambda row: row["sku"]), {row["fetched_at"] for row in late}) == (rows, {middle})
    assert (mode.export(shop, "--until", "1d"), len(mode.export(shop, "--since", "2020-01-31"))) == ([], 2)
    assert "is not a time" in mode("export", "--since", "01/02/2027", status=2).stderr
    assert run["run_id"] in mode("runs", "--site", shop.site).stdout


def test_history_has_each_runs_own_name_and_stores_each_name_once(machine, new_shop):
    shop, runs = new_shop({"/": page("/a")}), [("Kettle", "1"), ("Kettle", "2"), ("Steel kettle", "2"), ("Kettle", "3")]
    for name, price in runs:
        shop.routes["/a"] = product_page("A", price, name=name)
        machine.crawl(shop)
    assert [(row["name"], row["price"]) for row in machine.export(shop, "--history")] == runs
    with closing(machine.open_backend()) as backend:
        assert len(list(backend.scan(DESCRIPTIONS))) == 3  # two names, and the terms of sale


def test_a_file_that_is_not_ours_is_refused_and_left_alone(machine):
    (machine.folder / "notes.db").write_text("my notes " * 100)
    for command in (["export"], ["crawl", "http://127.0.0.1:9/"]):
        assert "notes.db cannot be opened" in machine(*command, "--db", "notes.db", status=1).stderr
    assert (machine.folder / "notes.db").read_text() == "my notes " * 100


def test_a_filter_that_is_given_twice_is_refused(machine):
    for call in (
        "export --site a --site b",
        "changes --since=1d --json --since 2d",
        "runs --site a --site b",
        "reextract --run a --run b",
        "dlq list --service fetcher --service writer",
    ):
        assert "was given more than once" in machine(*call.split(), status=2).stderr, call
