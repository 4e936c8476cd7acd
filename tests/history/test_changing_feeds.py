"""Shops with feeds change at random, while the scheduler is taken over and the writer crashes."""

import copy
import random
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace

import pytest

from evercrawl_core.contracts.records.corrections import Reextraction
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_extraction.feeds import shopify
from evercrawl_extraction.feeds.platforms import read_feed
from evercrawl_rereading.feed_rereading import StoredFeed
from support.feed_shops import Shopify, Vtex, WooCommerce, product
from support.partition import SHOP
from support.ring import Ring


def offline(platform, count):
    return platform(lambda **_: SimpleNamespace(url=SHOP, site="shop.example", hits=[]), count)


def state_of(shop):
    return {variant.sku: (variant.price, variant.in_stock) for one in shop.products for variant in one.variants}


def edit(shop, dice, number):
    one = dice.choice(shop.products)
    variant, kind = dice.choice(one.variants), dice.choice(["price", "price", "stock", "add", "move", "hide", "wrong"])
    if kind == "price":
        variant.price += 1
    elif kind == "stock":
        variant.in_stock = not variant.in_stock
    elif kind == "add":
        shop.products.insert(0, product(number))
    elif kind == "move" and one.is_in_the_feed:
        old, one.slug = shop.path(one), f"mug-moved-{number}"
        shop.redirects[old] = shop.path(one)
    elif kind == "hide":
        one.is_in_the_feed = False
    elif kind == "wrong":
        variant.feed_price = Decimal(number).scaleb(-2)


@pytest.mark.parametrize("seed", range(9))
def test_each_run_tells_exactly_what_changed(seed):
    dice = random.Random(seed)
    shop = offline([Shopify, Vtex, WooCommerce][seed % 3], 30)
    ring, before, from_feed = Ring(dice, set(dice.sample(range(5, 600), 3)), 2, takeovers=0.15), {}, 0
    for day in range(1, 7):
        changes, after = ring.crawl(shop, feeds=dice.random() < 0.8), state_of(shop)
        truth = Counter(("new", sku) for sku in after.keys() - before.keys())
        for position, kind in enumerate(("price", "stock")):
            truth.update((kind, sku) for sku in before if before[sku][position] != after[sku][position])
        assert Counter((change["kind"], change["sku"]) for change in changes) == truth
        assert sorted((row["sku"], Decimal(row["price"])) for row in ring.export()) == sorted(shop.prices.items())
        assert ring.partition.ended[-1].state == "complete"
        before, from_feed = after, from_feed + ring.partition.ended[-1].from_feed
        for step in range(3):
            edit(shop, dice, 100 * day + step)
    assert from_feed > 30


@pytest.mark.parametrize("seed", range(3))
def test_variants_that_their_page_withholds_are_followed_by_feed_and_never_delisted(seed):
    shop = offline(WooCommerce, 24)
    ring, (first, second) = Ring(random.Random(seed), takeovers=0.15), (shop.products[3], shop.products[23])
    first.shows_its_variants = second.shows_its_variants = False
    assert len(ring.crawl(shop)) == len(shop.prices)
    first.variants[2].price += 1
    assert [(one["kind"], one["sku"], one["reason"]) for one in ring.crawl(shop)] == [
        ("price", first.variants[2].sku, None)
    ]
    assert [ring.crawl(shop, feeds=feeds) for feeds in (True, False, False, False, True)] == [[]] * 5
    assert sorted((row["sku"], Decimal(row["price"])) for row in ring.export()) == sorted(shop.prices.items())
    assert not any(row["flags"] for row in ring.export())


def test_with_no_sitemap_the_listings_show_that_a_feed_is_cut_short():
    shop, ring = offline(Shopify, 48), Ring(random.Random(1))
    for one in shop.products[20:]:
        one.is_in_the_feed = False
    assert len(ring.crawl(shop)) == len(shop.prices)
    assert "lacks many products" in ring.partition.ended[-1].reason


def test_a_feed_that_repeats_a_page_is_cut_short():
    shop, ring = offline(Vtex, 60), Ring(random.Random(1))
    shop.fault = lambda hit: shop.feed(replace(hit, path="/?_from=0&_to=49"), shop.products)
    assert len(ring.crawl(shop)) == len(shop.prices)
    assert "only repeats an earlier page" in ring.partition.ended[-1].reason


def test_an_older_copy_of_a_feed_changes_no_stock():
    shop, ring = offline(Shopify, 60), Ring(random.Random(1))
    ring.crawl(shop)
    old = copy.deepcopy(shop.products)
    for one in shop.products[40:43]:
        one.variants[0].in_stock = False
    assert [change["kind"] for change in ring.crawl(shop)] == ["stock"] * 3
    shop.fault = lambda hit: shop.feed(hit, old)
    assert ring.crawl(shop) == []


def test_reading_a_feed_again_corrects_what_was_misread_from_it(monkeypatch):
    shop, ring = offline(Shopify, 30), Ring(random.Random(1))
    ring.crawl(shop)
    misread = next(row for row in ring.export() if row["price_source"] == "feed" and not row["options"])
    store, url, now = ring.writer.store, f"{SHOP}products.json?limit=250&page=1", datetime.now(UTC)
    clean_amount = shopify.clean_amount
    monkeypatch.setattr(
        shopify, "clean_amount", lambda text: clean_amount("1.23" if text == misread["price"] else text)
    )

    feed = StoredFeed(store, store.runs.get("shop.example", misread["run_id"]))
    text = shop.get(url.removeprefix(SHOP[:-1]), None).body
    feed.add(Page(Ticket("shop.example", "", "", 0), url, now), read_feed(text, url, now).items)
    ring.writer.write(*(Reextraction("shop.example", "again", now, page) for page in feed.products()))

    told = [(one["sku"], one["new"]["price"]) for one in ring.writer.changes if one["reason"] == "reextracted"]
    assert told == [(misread["sku"], "1.23")]
