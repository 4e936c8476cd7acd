"""A generated shop is edited day after day, and exactly its true changes are told."""

import random
from collections import Counter

import pytest

from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.topics import Topic
from support.changing_shop import ChangingShop, as_offers, key_of, true_changes
from support.ring import Ring

DAYS = 4


def assert_each_day_is_told_truly(shop, crawl, export, days):
    """A day has two crawls, as a delisting takes two."""
    before, keys = {}, {}
    for _ in range(days):
        changes = crawl() + crawl()
        rows, after = export(), shop.offers()
        assert as_offers(rows) == after
        assert all(keys.setdefault(row["offer_id"], key_of(row)) == key_of(row) for row in rows)
        assert Counter((keys[one["offer_id"]], one["kind"]) for one in changes) == true_changes(before, after)
        own_pages = {f"/p/{product.slug}" for product in shop.products}
        assert {"/" + row["url"].split("/", 3)[3].removeprefix("us/") for row in rows} == own_pages
        before = after
        shop.edit(5)


@pytest.mark.parametrize("seed", range(30))
def test_in_any_order_of_arrival_and_through_crashes_of_the_writer(seed):
    dice = random.Random(seed)
    crashes = set(dice.sample(range(3000), 40 * (seed % 2)))
    shop, ring = ChangingShop(dice, 6), Ring(dice, crashes, rewind=seed % 7)
    assert_each_day_is_told_truly(shop, lambda: ring.crawl(shop.routes()), ring.export, DAYS)

    published = {repr(change): to_plain(change)["id"] for change in ring.writer.sent[Topic.PRICE_CHANGES]}
    assert sorted(published.values()) == sorted(change["id"] for change in ring.writer.changes)
    told = {one.offer_id: one.offer.url for one in ring.writer.sent[Topic.OFFERS]}
    assert all(told[row["offer_id"]] == row["url"] for row in ring.export())


@pytest.mark.parametrize("seed", range(8))
def test_a_shop_that_did_not_change_gives_no_change_whichever_seed_fetches_which_page(seed):
    dice = random.Random(seed)
    shop, ring = ChangingShop(dice, 8), Ring(dice)
    ring.crawl(shop.routes())
    own_pages = {row["offer_id"]: row["url"] for row in ring.export()}
    for number in range(12):
        routes = shop.routes()
        watched = [f"https://shop.example{path}" for path in dice.sample(sorted(routes), 4)]
        assert ring.crawl(routes, **({"id": f"list {number}", "watch": watched} if number % 3 else {})) == []
        assert {row["offer_id"]: row["url"] for row in ring.export()} == own_pages


def test_through_the_command(machine, new_shop):
    changing, shop, cursor = ChangingShop(random.Random(5), 10), new_shop(), ["0"]

    def crawl():
        shop.routes = changing.routes()
        machine.crawl(shop)
        changes = machine.changes(shop, "--after", cursor[-1])
        cursor.extend(change["cursor"] for change in changes)
        return changes

    assert_each_day_is_told_truly(changing, crawl, lambda: machine.export(shop), 3)
