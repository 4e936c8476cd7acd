"""`evercrawl changes`, delisting, and `runs drop`."""

from support.command import prices
from support.shop import Reply, page, product_page, variants_page, with_index


def told(mode, shop, run):
    """A run's changes, as its SKU, kind, old value, new value and reason."""

    def value(change, side):
        return change[side] and change[side]["availability" if change["kind"] == "stock" else "price"]

    changes = (one for one in mode.rows("changes", "--json", "--site", shop.site) if one["run_id"] == run["run_id"])
    return {(one["sku"], one["kind"], value(one, "old"), value(one, "new"), one["reason"]) for one in changes}


def test_offers_come_change_go_and_come_back(machine, new_shop):
    kept = {f"/k{number}": product_page(f"K{number}", "1") for number in range(2)}
    first = {"/a": product_page("A", "10.00"), "/gone": product_page("G", "3"), "/old": product_page("M", "4")}
    first |= {
        "/v": variants_page("Shirt", {"S": "5", "L": "6"}),
        "/blink": product_page("B", "7"),
        "/soft": product_page("T", "8"),
    }
    shop = new_shop(with_index(first | kept))
    failing, redesigned = (new_shop(with_index(kept | {"/gone": first["/gone"]})) for _ in range(2))
    shops = (shop, failing, redesigned)
    run = machine.crawl(*shops)[0]
    assert {change[:4] for change in told(machine, shop, run)} == {
        (sku, "new", None, price) for sku, price in prices(machine.export(shop)).items()
    }

    shop.routes = with_index(kept | {"/a": product_page("A", "9.50", stock="OutOfStock"), "/new": first["/old"]})
    shop.routes |= {
        "/v": variants_page("Shirt", {"S": "5.00", "XL": "6"}),
        "/soft": page(),
        "/k0": product_page("K0", "1.0"),
    }
    failing.routes = with_index(kept | {"/private": Reply("No", 403)})
    redesigned.routes |= dict.fromkeys([*kept, "/gone"], page())
    run = machine.crawl(*shops)[0]
    assert told(machine, shop, run) == {
        ("A", "price", "10.00", "9.50", None),
        ("A", "stock", "in_stock", "out_of_stock", None),
        ("XL", "new", None, "6", None),
    }, "one miss delists nothing"

    shop.routes["/blink"] = first["/blink"]
    run, partial, emptied = machine.crawl(*shops)
    assert told(machine, shop, run) == {
        ("G", "delisted", "3", None, "not_found"),
        ("L", "delisted", "6", None, "not_on_page"),
        ("T", "delisted", "8", None, "no_product"),
    }
    on_sale, rest = prices(machine.export(shop)), machine.export(shop, "--delisted")
    assert {row["sku"] for row in rest if row["delisted_at"]} == prices(rest).keys() - on_sale == {"G", "L", "T"}
    assert (partial["state"], failing.paths.count("/gone"), told(machine, failing, partial)) == (
        "partial",
        3,
        {("G", "delisted", "3", None, "not_found")},
    )
    assert (emptied["state"], told(machine, redesigned, emptied)) == ("complete", set())

    shop.routes["/gone"] = product_page("G", "2")
    del shop.routes["/blink"]
    (last,) = machine.crawl(shop)
    assert told(machine, shop, last) == {("G", "new", None, "2", "relisted")}, "misses count only in a row"

    def listed(*options):
        return [one["sku"] for one in machine.rows("changes", "--json", "--site", shop.site, *options)]

    assert listed("--since", last["started_at"]) == listed("--last", 1) == ["G"]
    assert listed("--kind", "price", "--until", last["started_at"]) == ["A"]
    assert "10.00 EUR" in machine("changes", "--site", shop.site).stdout


def test_a_dropped_run_is_taken_back_and_its_changes_are_undone(machine, new_shop):
    shop = new_shop(with_index({"/a": product_page("A", "10"), "/b": product_page("B", "5")}))
    machine.crawl(shop)
    before = machine.export(shop), machine.export(shop, "--history")
    shop.routes |= with_index({"/a": product_page("A", "1000"), "/c": product_page("C", "1")})
    (bad,) = machine.crawl(shop)

    assert "3 observations withdrawn" in machine("runs", "drop", bad["run_id"]).stderr
    assert "0 observations withdrawn" in machine("runs", "drop", bad["run_id"]).stderr
    machine("reextract", "--site", shop.site)
    assert (machine.export(shop), machine.export(shop, "--history")) == before
    assert told(machine, shop, bad) == {
        ("A", "price", "10", "1000", None),
        ("C", "new", None, "1", None),
        ("A", "price", "1000", "10", "run_dropped"),
        ("C", "delisted", "1", None, "run_dropped"),
    }
    assert "complete (dropped)" in machine("runs", "--site", shop.site).stdout
    assert "There is no run 'x'" in machine("runs", "drop", "x", status=1).stderr

    shop.routes["/a"] = product_page("A", "11")
    assert ("A", "price", "10", "11", None) in told(machine, shop, machine.crawl(shop)[0])


def test_a_gone_product_is_asked_for_five_times_and_a_dropped_run_delists_nothing(machine, new_shop):
    shop = new_shop(with_index({"/a": product_page("A", "1"), "/gone": product_page("G", "1")}))
    machine.crawl(shop)
    shop.routes = with_index({"/a": product_page("A", "1")})
    second = [machine.crawl(shop)[0] for _ in range(2)][-1]
    machine("runs", "drop", second["run_id"])
    assert not any(row["delisted_at"] for row in machine.export(None, "--delisted"))
    runs = [machine.crawl(shop)[0] for _ in range(4)]
    assert (told(machine, shop, runs[0]), shop.paths.count("/gone")) == ({("G", "delisted", "1", None, "not_found")}, 6)
