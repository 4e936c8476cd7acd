"""A catalogue of the rig's products, which is edited during the faults, and the matches that it must end with."""

import itertools
import json
import time
from collections import defaultdict
from decimal import Decimal

from faults.shops import gtin_of

PRODUCTS = 300
EDIT_SECONDS = 60  # at the least, between edits
PRICE = 20  # a shop's first answers undercut it, and its later ones do not


class Catalog:
    """Every shop sells product N under one GTIN. At first the catalogue has the even ones."""

    def __init__(self, cluster):
        self._cluster = cluster
        self._numbers, self.removed = set(), set()
        self._edits, self._edited_at = itertools.count(0, 2), -EDIT_SECONDS
        self._toggle(range(0, 2 * PRODUCTS, 2))

    def edit(self):
        """Removes one product and adds one, so that every site is matched again."""
        if time.monotonic() - self._edited_at > EDIT_SECONDS:
            first, self._edited_at = next(self._edits), time.monotonic()
            self._toggle([first, first + 1])

    def true_matches(self, offers):
        """The offers of each product."""
        by_product = {str(number): [] for number in self._numbers}
        for offer in offers:
            by_product.get(offer["sku"].rpartition("-")[2], []).append(offer)
        return by_product

    def problems(self, offers):
        """`offers` are the latest of the truthful shops."""
        truth, found = self.true_matches(offers), defaultdict(set)
        for row in self._cluster.rows("matches", "--json", "--status", "matched"):
            found[row["id"]].add(row["offer_id"])
        wanted = {product: {one["offer_id"] for one in own} for product, own in truth.items() if own}
        if wrong := sorted(one for one in {*found, *wanted} if found.get(one) != wanted.get(one)):
            yield f"`matches` has the wrong offers for {len(wrong)} products, such as {wrong[0]}"
        shown = {
            row["id"]: (row["offers"], row["lowest"] and Decimal(row["lowest"]["price"]), row["rank"])
            for row in self._cluster.rows("compare", "--json")
        }
        true = {product: _comparison([Decimal(one["price"]) for one in own]) for product, own in truth.items()}
        if wrong := sorted(one for one in {*shown, *true} if shown.get(one) != true.get(one)):
            first = wrong[0]
            yield f"`compare` is wrong for {len(wrong)} products: {first} has {shown.get(first)}, not {true.get(first)}"

    def _toggle(self, numbers):
        entries = [{"action": "remove", "id": str(one)} if one in self._numbers else _product(one) for one in numbers]
        self.removed |= {str(one) for one in numbers if one in self._numbers}
        self._numbers ^= set(numbers)
        self._cluster.produce("catalog", json.dumps(entries))


def _product(number):
    return {"id": str(number), "name": f"Product {number}", "gtin": gtin_of(number), "price": PRICE, "currency": "EUR"}


def _comparison(prices):
    """How many offers, the lowest price, and the rank."""
    return (len(prices), min(prices), 1 + sum(one < PRICE for one in prices)) if prices else (0, None, None)
