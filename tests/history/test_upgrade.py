"""A file that the code of format 1 wrote opens whole, and its next runs report only real changes."""

import csv
import io
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from support.command import json_lines
from support.recorded_shops import NAMES, Recording
from support.releases import NEW_FIELDS
from support.shop import Reply, with_index
from support.two_days import CASES, FILLER, by_path, expected, first_day, in_words, item, second_day

# Format 1 kept nothing that would tell which of two offers its id stands for.
MIXED_UP = (
    "two currencies on one page",
    "a translation gets a price of its own",
    "another region gets a price of its own",
    "a variant's own URL gets a price of its own",
    "the form has another default variant",
    "another swatch is chosen",
    "PrestaShop has another default combination",
)


@pytest.fixture
def crawl_with_1(machine, release_1):
    return lambda *shops, options=(): machine("crawl", *(s.url for s in shops), "--rate", 200, *options, **release_1)


@pytest.fixture
def rows_with_1(machine, release_1):
    return lambda *command: json_lines(machine(*command, **release_1).stdout)


def of_site(rows, shop):
    return [row for row in rows if row["site"] == shop.site]


def by_id(rows):
    return sorted(rows, key=lambda row: (row.get("id") or "", row["offer_id"], row["run_id"]))


@pytest.mark.slow
def test_shops_that_change_across_the_upgrade_or_before_it(machine, crawl_with_1, rows_with_1, new_shop):
    cases = {name: case for name, case in CASES.items() if name not in MIXED_UP}
    later, earlier = ({name: new_shop(first_day(case)) for name, case in cases.items()} for _ in range(2))
    shops = [*later.values(), *earlier.values()]
    crawl_with_1(*shops)
    for name, shop in earlier.items():  # with a forbidden page, so that format 1 delists nothing
        shop.routes = second_day(cases[name])
        shop.routes |= {"/": shop.routes["/"] + '<a href="/no">No</a>', "/no": Reply(status=403)}
    crawl_with_1(*earlier.values())
    listings = (("export",), ("export", "--history"), ("changes", "--json"))
    latest, history, told = (rows_with_1(*command) for command in listings)

    assert (by_id(machine.export(None, "--delisted")), by_id(machine.export(None, "--history"))) == (
        by_id(row | NEW_FIELDS for row in latest),
        by_id(row | NEW_FIELDS for row in history),
    )
    listed = machine.changes()
    assert [{name: one[name] for name in told[0]} for one in listed] == told
    for name, shop in later.items():
        shop.routes = second_day(cases[name])
    for _ in range(2):
        machine.crawl(*shops)

    news, rows = machine.changes(None, "--after", listed[-1]["cursor"]), machine.export()
    found = {name: (in_words(of_site(news, shop)), by_path(of_site(rows, shop))) for name, shop in later.items()}
    assert found == {name: expected(case) for name, case in cases.items()}
    assert {name: by_path(of_site(rows, shop)) for name, shop in earlier.items()} == {
        name: expected(case)[1] for name, case in cases.items()
    }
    true = {name: Counter(one for one in case.changes if "delisted" in one) for name, case in cases.items()}
    false = {name: Counter(in_words(of_site(news, shop))) - true[name] for name, shop in earlier.items()}
    assert {name: told for name, told in false.items() if told} == {}
    stored = machine.export(None, "--delisted")
    assert {row["offer_id"] for row in latest} <= {row["offer_id"] for row in stored}
    table = csv.DictReader(io.StringIO(machine("export", "--delisted", "--format", "csv").stdout))
    merged = {row["offer_id"]: row["merged_into"] for row in table if row["merged_into"]}
    assert merged == {row["offer_id"]: row["merged_into"] for row in stored if "merged" in row["flags"]} != {}
    kept = machine.export(None, "--history")
    assert all(row | NEW_FIELDS in kept for row in history)


def test_a_page_that_format_1_took_for_a_repeat_is_not_new(machine, crawl_with_1, rows_with_1, new_shop):
    shop = new_shop(first_day(CASES["one code and price, other brands"]))
    crawl_with_1(shop)
    (stored,) = (row for row in rows_with_1("export") if row["sku"] == "K-1")
    with closing(sqlite3.connect(machine.folder / "evercrawl.db")) as db, db:  # as when its verdict came second
        db.execute("UPDATE scheduler_urls SET is_product = (url = ?) WHERE url LIKE '%/p/o%'", [stored["url"]])
    told = machine.changes()
    machine.crawl(shop)
    assert (machine.changes(), sum(row["sku"] == "K-1" for row in machine.export())) == (told, 2)


@pytest.mark.slow
def test_the_recorded_shops(machine, crawl_with_1, rows_with_1, new_shop, outside_data):
    """Each twice: upgraded after day 1, and after format 1 has made a muddle of day 2."""
    later, earlier = ([Recording(outside_data("recorded-shops") / name, new_shop) for name in NAMES] for _ in range(2))
    shops = [one.shop for one in later + earlier]
    crawl_with_1(*shops)
    for recording in earlier:
        recording.show("day2")
    crawl_with_1(*(one.shop for one in earlier))
    old_ids = {row["offer_id"] for row in rows_with_1("export")}

    cursor = machine.changes(None, "--last", 1)[0]["cursor"]
    for recording in later:
        recording.show("day2")
    for _ in range(2):
        machine.crawl(*shops)

    for recording in later + earlier:
        ids = recording.assert_true(machine.export(recording.shop))
        news = machine.changes(recording.shop, "--after", cursor)
        # Format 1 did not see some pages that the truth leaves open, such as a sold-out product with no price.
        found_now = {
            ids.pop(one["key"])
            for one in recording.truth["day2"]
            if one.get("optional") and ids.get(one["key"]) not in (None, *old_ids)
        }
        news = [change for change in news if (change["kind"], change["offer_id"] in found_now) != ("new", True)]
        true = [kind for _, kind in recording.true_changes() if recording in later or kind == "delisted"]
        assert sorted(change["kind"] for change in news) == sorted(true)
        assert len(set(ids.values()) - old_ids) == true.count("new")


def test_a_login_that_was_renewed_before_the_upgrade_or_after_it(machine, crawl_with_1, new_shop):
    shop = new_shop(with_index({"/a": item("40")} | FILLER))
    for session in ("one", "two"):
        crawl_with_1(shop, options=["--cookie", f"session={session}"])
    assert len(machine.export(shop)) == 6
    assert machine("pages", "get", machine.runs(shop)[0]["run_id"], shop.url + "a").stdout == item("40")
    machine("crawl", shop.url, "--rate", 200, "--cookie", "session=three")
    assert (len(machine.export(shop)), len(machine.changes(shop))) == (3, 6)
