from support.command import eventually
from support.markup import ld, product, shop_page
from support.shop import page


def misleading(sku, price):
    """The price to pay is where only a rule finds it."""
    return shop_page(
        "<p>9,00 €</p>", ld(product("9.00", sku=sku)), below=f'<i data-pay="{price}" data-code="X{sku}"></i>'
    )


def rows(mode, shop, *options):
    found = sorted(mode.export(shop, *options), key=lambda row: (row["sku"], row["fetched_at"]))
    return [(row["sku"], row["price"]) for row in found]


def test_stored_pages_correct_the_prices_with_no_request(mode, new_shop):
    shop = new_shop({"/": page("/a", "/b"), "/a": misleading("A", "7"), "/b": misleading("B", "5")})
    first = mode.crawl(shop)[0]
    shop.routes |= {"/a": misleading("A", "8"), "/b": page()}
    mode.crawl(shop)
    hits, fetched = len(shop.hits), sorted(row["fetched_at"] for row in mode.export(shop, "--history"))

    def reextract(*options):
        return mode("reextract", "--site", shop.site, *options).stderr

    assert "0 corrected, 0 added, 0 withdrawn" in reextract()
    price = ("--rule", "price=i::attr(data-pay)")
    assert "would be: 3 corrected" in reextract(*price, "--dry-run")
    assert "2 corrected" in reextract(*price, "--run", first["run_id"])
    assert rows(mode, shop) == [("A", "9.00"), ("B", "5")]  # an older run's correction leaves a newer price alone
    assert "1 corrected" in reextract(*price)
    assert (rows(mode, shop), rows(mode, shop, "--history")) == (
        [("A", "8"), ("B", "5")],
        [("A", "7"), ("A", "8"), ("B", "5")],
    )

    assert "3 corrected, 0 added, 0 withdrawn" in reextract(*price, "--rule", "sku=i::attr(data-code)")
    assert (rows(mode, shop), len(rows(mode, shop, "--history"))) == ([("XA", "8"), ("XB", "5")], 3)
    assert "3 corrected, 0 added, 0 withdrawn" in reextract()
    assert rows(mode, shop) == [("A", "9.00"), ("B", "9.00")]
    assert sorted(row["fetched_at"] for row in mode.export(shop, "--history")) == fetched
    assert len(shop.hits) == hits

    shop.routes["/a"] = ld(product("11", sku="A"))
    mode.crawl(shop)
    assert rows(mode, shop)[0] == ("A", "11")


def test_it_uses_the_rules_that_the_seed_has_today(mode, new_shop):
    shop = new_shop({"/": misleading("A", "7")})
    seed = ("seeds", "add", shop.url, "--rate", 100, "--cron", "@yearly")
    seed_id = mode(*seed).stdout.strip()
    mode.run_due_seeds(shop)
    mode(*seed, "--rule", "price=//i/@data-pay")
    eventually(lambda: mode.seeds()[seed_id]["rules"])

    assert "'7'" in mode("inspect", shop.url, "--seed", seed_id).stdout
    mode("reextract", "--site", shop.site)
    assert rows(mode, shop) == [("A", "7")]


def test_wrong_calls(machine, new_shop):
    assert "does not exist" in machine("reextract", status=1).stderr
    machine.crawl(new_shop().stock(1))
    for run_id in ("x", ""):
        assert f"There is no run {run_id!r}" in machine("reextract", "--run", run_id, status=1).stderr
    assert "add --site" in machine("reextract", "--rule", "price=b", status=2).stderr


def test_a_price_that_changes_as_a_rule_comes_or_goes_is_not_put_down_to_the_shop(machine, new_shop):
    shop, rule = new_shop({"/": misleading("A", "7")}), ("--rule", "price=i::attr(data-pay)")
    for price, options in (("7", rule), ("8", rule), ("8", ()), ("8", rule)):
        shop.routes["/"] = misleading("A", price)
        machine("crawl", shop.url, "--rate", 200, *options)

    changes = [(one["new"]["price"], one["reason"]) for one in machine.changes(shop)]
    assert changes == [("7", None), ("8", None), ("9.00", "rule_changed"), ("8", "rule_changed")]


def test_pages_that_showed_one_offer_before_they_parted_read_as_they_did(machine, new_shop):
    twin = ld(product("9.00", sku="A"))
    shop = new_shop({"/": page("/a", "/b"), "/a": twin, "/b": twin})
    for parted in (twin, ld(product("7.00", sku="A")), ld(product("6.00", sku="A"))):
        shop.routes["/a"] = parted
        machine("crawl", shop.url, "--rate", 200)
    assert len(machine.export()) == 2
    assert "0 corrected, 0 added, 0 withdrawn" in machine("reextract", "--dry-run").stderr
