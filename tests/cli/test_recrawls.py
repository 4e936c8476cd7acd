"""A second run asks only for what has changed."""

import sqlite3
from contextlib import closing

import pytest

from support.command import eventually, prices
from support.shop import conditional, page, product_page


@pytest.mark.parametrize(
    "validator", [("ETag", "if-none-match"), ("Last-Modified", "if-modified-since")], ids=lambda v: v[0]
)
def test_a_304_is_an_observation_and_keeps_its_links(machine, new_shop, validator):
    shop = new_shop().stock(3)
    late = shop.routes.pop("/p/2")
    routes, statuses = conditional(shop, *validator)
    (first,) = machine.crawl(shop)
    eventually(lambda: len(machine.rows("pages", "list", first["run_id"])) == 4)
    routes |= {"/p/2": late, "/p/1": routes["/p/1"].replace("2.01", "9.99")}
    (second,) = machine.crawl(shop)

    assert statuses == {"/": 304, "/c/0": 304, "/p/0": 304, "/p/1": 200, "/p/2": 200}
    assert (second["state"], second["counts"]["product"]) == ("complete", 3)
    latest = machine.export(shop)
    assert (prices(latest), {row["run_id"] for row in latest}) == (
        shop.prices | {f"{shop.site}-1": "9.99"},
        {second["run_id"]},
    )
    assert len(machine.export(shop, "--history")) == 5


def test_a_page_whose_last_reading_is_gone_is_fetched_whole(machine, new_shop):
    shop = new_shop().stock(3)
    _, statuses = conditional(shop, "ETag", "if-none-match")
    machine.crawl(shop)
    with closing(sqlite3.connect(machine.folder / "evercrawl.db")) as db, db:
        db.execute("DELETE FROM readings")
    (run,) = machine.crawl(shop)

    assert (run["counts"]["product"], [statuses[f"/p/{number}"] for number in range(3)]) == (3, [200] * 3)
    assert [row["run_id"] for row in machine.export(shop)] == [run["run_id"]] * 3


def test_an_unchanged_page_still_leads_to_a_listing_that_another_page_has_stopped_linking(machine, new_shop):
    shop = new_shop().stock(3)
    shop.routes |= {"/": page("/c/0", "/a/b/sale"), "/a/b/sale": page("/p/3")}
    shop.routes["/p/1"] = shop.routes["/p/1"].replace("<body>", '<body><a href="/a/b/sale">Sale</a>')
    shop.set_price(3, "4.00")
    routes, statuses = conditional(shop, "ETag", "if-none-match")
    machine.crawl(shop)
    routes |= {"/": page("/c/0"), "/a/b/sale": page("/p/3", "/p/4"), "/p/4": product_page("LATE", "5.00")}
    (run,) = machine.crawl(shop)

    assert (statuses["/p/1"], run["counts"]["product"]) == (304, 5)


def test_a_link_that_robots_txt_no_longer_forbids_is_followed_from_an_unchanged_page(machine, new_shop):
    shop = new_shop().stock(3)
    routes, _ = conditional(shop, "ETag", "if-none-match")
    routes["/robots.txt"] = "User-agent: *\nDisallow: /p/"
    assert [machine.crawl(shop)[0]["causes"] for _ in range(2)] == [["robots_txt"]] * 2
    routes["/robots.txt"] = "User-agent: *\nDisallow: /cart"
    assert machine.crawl(shop)[0]["counts"]["product"] == 3
