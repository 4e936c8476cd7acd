"""A shop's catalogue feed stands in for its pages, for as long as they agree with it."""

import gzip
from collections import Counter
from decimal import Decimal

import pytest

from support.feed_shops import PLATFORMS, Merchant, Shopify, Vtex, WooCommerce, as_json, product
from support.recorded_shops import Recording
from support.shop import Reply


class Watch:
    """One seed of a shop, with what its last run cost and changed."""

    def __init__(self, mode, shop, **options):
        self.mode, self.shop, self.cursor = mode, shop, ()
        self.options = {"url": getattr(shop, "seed_url", shop.url), "rate": 1000} | options

    def run(self, **options):
        first = len(self.shop.hits)
        run = self.mode.run_seed(self.shop, **self.options | options)
        self.requests, self.pages = len(self.shop.hits) - first, self.shop.pages_since(first)
        self.changes = self.mode.changes(self.shop, *self.cursor)
        self.cursor = ("--after", self.changes[-1]["cursor"]) if self.changes else self.cursor
        return run

    @property
    def told(self):
        return sorted((change["kind"], change["sku"]) for change in self.changes)

    def offers(self):
        return {row["sku"]: row for row in self.mode.export(self.shop) if not row["delisted_at"]}

    def assert_true(self):
        rows = [row for row in self.mode.export(self.shop) if not row["delisted_at"]]
        assert sorted((row["sku"], Decimal(row["price"])) for row in rows) == sorted(self.shop.prices.items())
        assert {row["currency"] for row in rows} == {self.shop.currency}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_feed_gives_every_offer_and_change_for_a_few_requests(machine, new_shop, platform):
    shop = platform(new_shop, 600)
    watch = Watch(machine, shop)
    first = watch.run()
    assert (first["state"], first["reason"], first["counts"]["product"]) == ("complete", None, 600)
    assert first["from_feed"] == 600 - len(watch.pages) > 580
    assert Counter(kind for kind, _ in watch.told) == {"new": len(shop.prices)}

    cut, sized, sold_out, gone = (shop.products[number] for number in (10, 23, 30, 40))
    cut.variants[0].price -= 1
    sized.variants[1].price += 1
    sold_out.variants[0].in_stock = False
    watch.run()
    assert watch.requests <= 25 + 2
    assert {shop.path(cut), shop.path(sized)} <= set(watch.pages)
    told = [("price", cut.variants[0].sku), ("price", sized.variants[1].sku), ("stock", sold_out.variants[0].sku)]
    assert watch.told == told

    shop.products[40] = added = product(600)
    watch.run()
    assert watch.told == [("new", added.variants[0].sku)]
    watch.run()
    assert watch.told == [("delisted", gone.variants[0].sku)]
    watch.assert_true()


@pytest.mark.parametrize(
    ("mode", "platform"),
    [("machine", WooCommerce), ("machine", Shopify), pytest.param("cluster", Shopify, marks=pytest.mark.servers)],
    indirect=["mode"],
)
def test_switching_between_feed_and_pages_changes_nothing_and_keeps_what_the_feed_lacks(mode, new_shop, platform):
    watch = Watch(mode, platform(new_shop, 45))
    watch.run()
    by_feed, read = watch.offers(), set(watch.pages)
    assert {row["url"].removeprefix(watch.shop.url[:-1]) for row in by_feed.values() if row["gtin"]} == read

    assert watch.run(feeds=False)["from_feed"] == 0
    by_page = watch.offers()
    assert (watch.told, len(watch.pages)) == ([], 45)
    assert watch.run()["from_feed"] > 30
    assert watch.told == []
    again = watch.offers()
    assert {sku: row["offer_id"] for sku, row in by_feed.items()} == {
        sku: one["offer_id"] for sku, one in again.items()
    }
    lasting = ("offer_id", "name", "brand", "gtin", "options", "price", "regular_price", "availability", "url")
    assert [[row[name] for name in lasting] for row in again.values()] == [
        [by_page[sku][name] for name in lasting] for sku in again
    ]


def test_a_few_more_pages_are_read_in_each_run_until_all_barcodes_are_known(machine, new_shop):
    watch, known = Watch(machine, Shopify(new_shop, 12)), []
    while not known or known[-1] < 14:
        watch.run()
        known.append(sum(bool(row["gtin"]) for row in watch.offers().values()))
        assert len(watch.pages) == 5
        assert len(known) == 1 or known[-1] > known[-2]
    assert len(known) > 2


def _without_tax(shop):
    for variant in (variant for one in shop.products for variant in one.variants):
        variant.feed_price = round(variant.price / Decimal("1.2"), 2)


def _without_a_further_cut(shop):
    for variant in (variant for one in shop.products for variant in one.variants if variant.regular):
        variant.feed_price = variant.price + 1


def _in_dollars(shop):
    def answer(hit):
        reply = shop.feed(hit, shop.products)
        return Reply(reply.body.replace("EUR", "USD"), headers=reply.headers)

    shop.fault = answer


def _ending_early(shop):
    for one in shop.products[40:]:
        one.is_in_the_feed = False


def _answering(reply, page=None):
    return lambda shop: setattr(shop, "fault", lambda hit: reply if page in (None, hit.query.get("page")) else None)


FAULTS = {
    "tax": (Shopify, _without_tax, "disagrees with"),
    "a sale": (Vtex, _without_a_further_cut, "disagrees with"),
    "currency": (WooCommerce, _in_dollars, "USD, and the page"),
    "gone": (WooCommerce, _answering(Reply(status=404)), "could not be read"),
    "refused": (Shopify, _answering(Reply(status=403)), "could not be read"),
    "empty": (Shopify, _answering(as_json({"products": []})), "is empty"),
    "a page of HTML": (Vtex, _answering(Reply("<html><h1>Hello</h1></html>")), "not JSON"),
    "HTTP 400": (Shopify, _answering(Reply(status=400), "2"), "is cut short"),
    "short of its total": (WooCommerce, _answering(as_json([], **{"X-WP-Total": "120"}), "2"), "is cut short, at 100"),
    "short and silent": (Shopify, _ending_early, "lacks many products"),
    "robots.txt": (
        Shopify,
        lambda shop: shop.shop.routes.update({"/robots.txt": "User-agent: *\nDisallow: /*.json"}),
        "robots.txt",
    ),
    "broken XML": (
        Merchant,
        lambda shop: setattr(shop, "fault", lambda hit: shop.feed(hit, shop.products).body[:9000]),
        "cut short",
    ),
}


def test_where_a_feed_is_wrong_or_cut_short_the_run_reads_pages_and_says_why(machine, new_shop):
    shops = {name: platform(new_shop, 120) for name, (platform, _, _) in FAULTS.items()}
    for name, (_, spoil, _) in FAULTS.items():
        spoil(shops[name])
    runs = machine.run_seeds(*((shop, Watch(machine, shop).options) for shop in shops.values()))

    rows, changes = machine.export(), machine.changes()
    for (name, shop), run in zip(shops.items(), runs, strict=True):
        assert (name, run["state"], run["causes"], run["from_feed"]) == (name, "complete", ["feed_unused"], 0)
        assert FAULTS[name][2] in run["reason"], name
        assert {row["sku"]: Decimal(row["price"]) for row in rows if row["site"] == shop.site} == shop.prices, name
    assert {change["kind"] for change in changes} == {"new"}
    assert not any(".json" in hit.path for hit in shops["robots.txt"].hits)


def test_a_feed_that_turns_bad_changes_and_delists_nothing(machine, new_shop):
    shop = Shopify(new_shop, 60)
    watch = Watch(machine, shop)
    watch.run()
    for spoil in (_ending_early, _answering(as_json({"products": []})), _answering(None), _without_tax):
        spoil(shop)
        assert watch.run()["causes"] == ["feed_unused"]
        assert watch.told == []
    watch.assert_true()


def test_a_changed_price_is_believed_only_on_its_page_and_a_product_that_disagreed_stays_read_by_page(mode, new_shop):
    shop = WooCommerce(new_shop, 60)
    watch, wrong = Watch(mode, shop), shop.products[17]
    watch.run()
    wrong.variants[0].feed_price = Decimal("0.99")
    assert (watch.run()["reason"], watch.told) == (None, [])
    wrong.variants[0].price += 5
    watch.run()
    assert (watch.told, len(watch.pages) < 15) == ([("price", wrong.variants[0].sku)], True)
    watch.assert_true()


def test_a_price_that_only_the_feed_ever_gave_is_corrected_and_not_announced_as_the_shops_change(machine, new_shop):
    shop = Shopify(new_shop, 8)
    watch = Watch(machine, shop)
    watch.run()
    unread = next(one for one in shop.products if shop.path(one) not in watch.pages).variants[0]
    unread.feed_price, unread.price = unread.price, unread.price + 3
    while not watch.run()["causes"]:
        assert watch.told == []
    assert [(change["sku"], change["reason"]) for change in watch.changes] == [(unread.sku, "feed_corrected")]
    assert watch.run()["from_feed"]
    watch.assert_true()


def test_a_product_that_the_feed_hides_or_moves_is_still_followed(machine, new_shop):
    shop = WooCommerce(new_shop, 80)
    hidden, moved, relinked = shop.products[50], shop.products[60], shop.products[61]
    hidden.is_in_the_feed = False
    watch = Watch(machine, shop)
    assert watch.run()["from_feed"] > 60
    watch.assert_true()

    old_path, moved.slug, relinked.slug = shop.path(moved), "mug-renamed", "mug-relinked"
    shop.redirects[old_path] = shop.path(moved)
    for one in (hidden, moved, relinked):
        one.variants[0].price += 2
    watch.run()
    assert watch.told == [("price", one.variants[0].sku) for one in (hidden, moved, relinked)]
    watch.run()
    assert watch.told == []
    watch.assert_true()


def test_a_second_seed_confirms_a_price_that_changed_since_the_first_saw_it(mode, new_shop):
    shop = Shopify(new_shop, 40)
    watch = Watch(mode, shop)
    watch.run()
    for one in shop.products[:20]:
        one.variants[0].price += 1
    told, pages = [], set()
    for _ in range(1 + hasattr(mode, "read")):  # a cluster's writer may ask for the pages too late for the first run
        watch.run(id=f"again-{shop.site}")
        told, pages = told + watch.told, pages.union(watch.pages)
    assert sorted(told) == [("price", one.variants[0].sku) for one in shop.products[:20]]
    assert set(map(shop.path, shop.products[:20])) <= pages


def test_a_shop_that_changes_its_currency_changes_every_price(machine, new_shop):
    shop = Shopify(new_shop, 30)
    watch = Watch(machine, shop)
    watch.run()
    shop.currency = "CHF"
    watch.run()
    assert watch.told == [("price", sku) for sku in sorted(shop.prices)]
    watch.assert_true()


def test_a_seed_whose_settings_speak_of_pages_reads_pages(machine, new_shop):
    settings = [{"allow": ["/"]}, {"deny": ["/x"]}, {"follow": ["/shelf"]}, {"max_depth": 9}, {"rules": {"sku": ".x"}}]
    shops = [Shopify(new_shop, 9) for _ in range(7)]
    settings += [{"feeds": "no"}, {"watch": [shops[6].link(one) for one in shops[6].products]}]
    machine.run_seeds(*zip(shops, settings, strict=True))
    for shop in shops:
        assert (len(shop.pages_since(0)), [hit for hit in shop.hits if hit.route == shop.feed_path]) == (9, [])


def test_a_budget_counts_requests_and_one_too_small_for_the_feed_goes_to_pages(machine, new_shop):
    ample, small = Shopify(new_shop, 300), Vtex(new_shop, 900)
    runs = machine.run_seeds((ample, {"max_pages": 20}), (small, {"max_pages": 20}))
    assert [(run["state"], run["counts"]["product"] > 5) for run in runs] == [("complete", True), ("partial", True)]
    assert (runs[0]["counts"]["product"], "too long for the run's budget" in runs[1]["reason"]) == (300, True)
    assert max(len(ample.shop.paths), len(small.shop.paths)) <= 20


def test_explain_reextract_the_evidence_and_the_archive_work_for_feeds(machine, new_shop):
    shops = [platform(new_shop, 25) for platform in PLATFORMS]
    runs = machine.run_seeds(*((shop, Watch(machine, shop).options) for shop in shops))
    rows = [row for row in machine.export() if row["price_source"] == "feed"]
    with machine.serving() as api:
        for row in rows[::3]:
            source = api.get(f"/offers/{row['site']}/{row['offer_id']}/source").json()
            written = Decimal(source["text"][source["start"] : source["end"]])
            assert written == Decimal(row["price"]) * (100 if row["site"] == shops[0].site else 1)
        trial = api.read(f"offers/{row['site']}/{row['offer_id']}/trial", rule=".price")
        assert "came from the shop's feed" in trial["message"]

    for shop, run in zip(shops, runs, strict=True):
        row = next(row for row in rows if row["site"] == shop.site)
        told = machine("explain", row["url"]).stdout
        assert shop.feed_path in told
        assert f"{row['offer_id']} with {row['price']} EUR, from feed, " in told
        assert "0 corrected, 0 added, 0 withdrawn" in machine("reextract", "--site", shop.site).stderr
        (page, *_) = (one for one in machine.rows("pages", "list", run["run_id"]) if shop.feed_path in one["url"])
        assert "as a page of the shop's feed" in machine("explain", page["url"]).stdout

    machine("archive", "archive")
    warcs = b"".join(gzip.decompress(file.read_bytes()) for file in (machine.folder / "archive").rglob("*.warc.gz"))
    assert all(shop.feed_path.encode() in warcs for shop in shops)


def test_the_recorded_woocommerce_gives_the_same_offers_by_feed_as_by_page(machine, new_shop, outside_data):
    recordings = [Recording(outside_data("recorded-shops") / "woocommerce", new_shop) for _ in range(2)]
    fed, paged = (recording.shop for recording in recordings)
    runs = machine.run_seeds((fed, {}), (paged, {"feeds": False}))
    assert [run["from_feed"] > 0 for run in runs] == [True, False]

    def offers(shop):
        return {
            (row["url"].removeprefix(shop.url), row["sku"]): (
                [row[name] and Decimal(row[name]) for name in ("price", "regular_price")],
                [row[name] for name in ("name", "currency", "availability", "options")],
            )
            for row in machine.export(shop)
        }

    assert offers(fed) == offers(paged)
