"""What is gone is delisted, what gives no answer is stale, and what only repeats is left out."""

import random

import pytest

from support.command import prices
from support.ring import Ring
from support.shop import Reply, page, product_page, redirect, variants_page, with_index
from support.two_days import canonical, in_words, item

THREE = {f"/p/{name}": product_page(name, "5") for name in "ABC"}


def stale(rows):
    return sorted(row["sku"] for row in rows if "stale" in row["flags"])


def test_an_outage_a_block_or_a_redesign_delists_nothing_and_leaves_the_offers_stale(machine, new_shop):
    days = {
        "all is 404": {},
        "all products are 404": {"/": page(*THREE)},
        "all is 403": dict.fromkeys(["/", *THREE], Reply("No", 403)),
        "all leads home": {"/": page(*THREE), **dict.fromkeys(THREE, redirect("/"))},
        "no page can be read": dict.fromkeys(["/", *THREE], page()),
        "robots.txt forbids it": with_index(THREE) | {"/robots.txt": "User-agent: *\nDisallow: /p/"},
    }
    shops = [new_shop(with_index(THREE)) for _ in days]
    machine.crawl(*shops)
    for shop, routes in zip(shops, days.values(), strict=True):
        shop.routes = routes
    for flagged in ([], [], ["A", "B", "C"]):
        machine.crawl(*shops)
        assert [stale(machine.export(shop)) for shop in shops] == [flagged] * len(shops)

    for shop in shops:
        shop.routes = with_index(THREE)
    machine.crawl(*shops)
    for shop in shops:
        assert (stale(machine.export(shop)), in_words(machine.changes(shop))) == ([], ["new →5"] * 3)


def test_a_page_that_stands_in_for_a_product_makes_it_stale(machine, new_shop):
    stand_ins = {
        "A": "<h1>Error establishing a database connection</h1>",
        "B": "<title>Wartungsarbeiten | Shop</title>",
        "C": "",
        "D": '<div id="root"></div><script src="/app.js"></script>',
        "E": redirect("/gate"),
        "F": "<title>Error</title><h1>Page not found</h1>",
    }
    routes = {f"/p/{name}": product_page(name, "5") for name in "ABCDEFGHIJKLM"}
    shop = new_shop(with_index(routes))
    machine.crawl(shop)
    shop.routes |= {f"/p/{name}": body for name, body in stand_ins.items()} | {"/gate": "<h1>Are you over 18?</h1>"}
    for _ in range(3):
        (run,) = machine.crawl(shop)
    assert (stale(machine.export(shop)), run["state"], run["causes"]) == (list("ABCDE"), "partial", ["errors"])
    assert [change["url"] for change in machine.changes(shop) if change["kind"] != "new"] == [f"{shop.url}p/F"]


def test_a_product_that_moves_from_a_page_that_robots_txt_now_forbids_keeps_its_history(machine, new_shop):
    shop = new_shop(with_index({"/old/4": item("40", sku="K-1")}))
    machine.crawl(shop)
    shop.routes = with_index({"/p/k": item("35", sku="K-1")}) | {"/robots.txt": "User-agent: *\nDisallow: /old/"}
    machine.crawl(shop)
    assert in_words(machine.changes(shop)) == ["new →40", "price 40→35"]


def test_a_product_that_goes_during_a_long_outage_is_delisted_after_it():
    ring = Ring(random.Random(1))
    ring.crawl(with_index(THREE))
    assert [change for _ in range(8) for change in ring.crawl({})] == []
    after = with_index({"/p/A": THREE["/p/A"]})
    assert in_words(ring.crawl(after) + ring.crawl(after)) == ["delisted 5→"] * 2


def test_what_a_budget_keeps_leaving_out_is_stale(machine, new_shop):
    shop = new_shop(with_index(THREE))
    machine.crawl(shop)
    for _ in range(3):
        (run,) = machine.crawl(shop, max_pages=2)
    rows = machine.export(shop)
    assert stale(rows) == sorted(row["sku"] for row in rows if row["run_id"] != run["run_id"]) != []


def test_a_watched_page_is_delisted_by_its_own_answers(machine, new_shop):
    shop = new_shop({"/old": redirect("/p/A"), "/v": variants_page("Tee", {"S": "1", "L": "2"}), **THREE})
    watched = [shop.url + path for path in ("old", "v", "p/B")]
    machine.run_seed(shop, watch=watched)
    shop.routes = {"/v": variants_page("Tee", {"S": "1"}), "/p/B": Reply("No", 403)}
    for _ in range(2):
        machine.run_seed(shop, watch=watched)
    assert prices(machine.export(shop)) == {"S": "1", "B": "5"}
    assert prices(machine.export(shop, "--delisted")) == {"A": "5", "L": "2", "S": "1", "B": "5"}
    assert set(shop.paths) == {"/old", "/p/A", "/v", "/p/B"}


def test_account_links_leave_a_run_complete_and_products_behind_a_login_do_not(machine, new_shop):
    walls = {
        "/my-account/orders/": redirect("/login"),
        "/mein-konto": Reply(status=401),
        "/wp-admin/": Reply(status=403),
    }
    walls |= {
        f"/index.php?route=account/{name}": redirect("/index.php?route=account/login") for name in ("order", "edit")
    }
    small = new_shop(with_index({"/p/A": THREE["/p/A"]} | walls))
    closed = new_shop(with_index(THREE | {"/p/B": redirect("/login"), "/p/C": redirect("/login")} | walls))
    runs = machine.crawl(small, closed)
    assert [(run["state"], run["causes"]) for run in runs] == [("complete", []), ("partial", ["login_required"])]


def test_a_shop_that_moves_to_another_host_gives_no_change(machine, new_shop):
    routes = {"/a": item("40", sku="K-1"), "/b": item("20", "Polo"), "/unlinked": item("9", "Peg")}
    old = new_shop(with_index(routes))
    machine.crawl(old)
    new = new_shop(with_index({"/a": routes["/a"], "/b": item("16", "Polo Shirt")}), address=old.site)
    new.routes["/unlinked"] = routes["/unlinked"]
    old.routes = {path: redirect(new.url + path[1:], 301) for path in old.routes}
    for _ in range(3):
        earlier = len(old.paths)
        (run,) = machine.crawl(old)

    assert in_words(machine.changes(old)) == ["new →20", "new →40", "new →9", "price 20→16"]
    assert sorted(row["url"] for row in machine.export(old)) == [new.url + path[1:] for path in routes]
    assert (run["state"], old.paths[earlier:]) == ("complete", ["/"])


def with_repeats(price):
    own = {
        f"/p/kettle-{number}": item(price, f"Kettle {number}", head=canonical(f"/p/kettle-{number}"))
        for number in range(4)
    }
    copies = {
        pattern.format(path): body for path, body in own.items() for pattern in ("{}/review", "/de{}", "/c/all{}")
    }
    return with_index(copies | own)


def test_pages_that_only_repeat_offers_are_soon_left_out(machine, new_shop):
    shop = new_shop(with_repeats("40"))
    for _ in range(3):
        earlier = len(shop.paths)
        (run,) = machine.crawl(shop)
    own = [f"/p/kettle-{number}" for number in range(4)]
    assert (sorted(shop.paths[earlier:]), run["dropped_links"], run["state"]) == (
        ["/", *own],
        {"repeat": 12},
        "complete",
    )
    assert sorted(row["url"] for row in machine.export(shop)) == [shop.url + path[1:] for path in own]
    assert f"It only repeats {shop.url}p/kettle-0" in machine("explain", f"{shop.url}p/kettle-0/review").stdout


def test_a_repeat_that_was_left_out_is_looked_at_again():
    ring, routes = Ring(random.Random(1)), with_repeats("40")
    for _ in range(3):
        ring.crawl(routes)
    routes["/de/p/kettle-1"] = item("45", "Kettle 1")
    assert in_words(change for _ in range(21) for change in ring.crawl(routes)) == ["new →45"]


@pytest.mark.parametrize("between", [item("40", stock=None), item("40", stock=None, currency=None)])
def test_a_change_shows_across_a_run_that_could_not_tell(between):
    ring = Ring(random.Random(1))
    days = (item("40"), between, item("40", stock="OutOfStock", currency="CHF"))
    changes = [ring.crawl({"/": body}) for body in days]
    assert list(map(in_words, changes)) == [["new →40"], [], ["price 40→40", "stock in_stock→out_of_stock"]]
