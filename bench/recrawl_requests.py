"""Counts the requests of a first crawl and of a recrawl, today and with format 1.

Usage: python bench/recrawl_requests.py [FOLDER_OF_RECORDED_SHOPS]
"""

import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.command import Command, json_lines
from support.feed_shops import Shopify, Vtex, WooCommerce
from support.recorded_shops import NAMES, Recording
from support.releases import format_1
from support.shop import Shop

CHANGED = 5
FEED_SHOPS = [(WooCommerce, 600), (Shopify, 600), (Vtex, 600), (WooCommerce, 10_000), (Shopify, 10_000)]


def two_crawls(
    shop: Shop, release: dict[str, str], change: Callable[[], object] = list
) -> tuple[list[int], list[dict]]:
    """The requests of each, robots.txt included, and the offers of the second."""
    with TemporaryDirectory() as folder:
        counts, command = [], Command(Path(folder), release)
        for step in (change, list):
            before = len(shop.hits)
            offers = json_lines(command("crawl", shop.url, "--rate", 2000).stdout)
            counts.append(len(shop.hits) - before)
            step()
        return counts, offers


def of_a_feed_shop(platform: type, size: int, old: dict[str, str]) -> str:
    shop = platform(Shop, size)

    def cut_prices() -> None:
        for product in shop.products[:: size // CHANGED]:
            product.variants[0].price -= 1

    (first, second), offers = two_crawls(shop.shop, {}, cut_prices)
    assert {offer["sku"]: Decimal(offer["price"]) for offer in offers} == shop.prices
    # Format 1 requests each product's page, which at the larger size only takes long.
    before = f", against {two_crawls(shop.shop, old)[0][1]}" if size < 1000 else ""
    return f"{platform.__name__}, {size} products: {first} requests, then {second} with {CHANGED} new prices{before}"


def of_a_recorded_shop(folder: Path, old: dict[str, str]) -> str:
    recording = Recording(folder, Shop)
    (first, second), offers = two_crawls(recording.shop, {})
    recording.assert_true(offers)
    before = two_crawls(recording.shop, old)[0][1]
    return f"The recorded {folder.name}: {first} requests, then {second}, against {before}: {second / before:.2f}"


if __name__ == "__main__":
    with TemporaryDirectory() as source:
        release = format_1(Path(source))
        for name in NAMES if sys.argv[1:] else ():
            print(of_a_recorded_shop(Path(sys.argv[1], name), release), flush=True)
        for kind, count in FEED_SHOPS:
            print(of_a_feed_shop(kind, count, release), flush=True)
