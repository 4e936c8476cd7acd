"""Replays real shop programs as they were recorded, and holds what is stored against their databases."""

import json
import lzma
from collections import Counter
from decimal import Decimal
from urllib.parse import parse_qsl, unquote

from support.shop import Reply

NAMES = ("woocommerce", "opencart", "oscar")
RECORDED_HOST = "shop.test"


class Recording:
    def __init__(self, folder, new_shop):
        self.truth = json.loads((folder / "truth.json").read_text())
        self.shop = new_shop(otherwise=self._answer)
        self._folder = folder
        self._host = f"{self.shop.site}:{self.shop.port}"
        self.show("day1")

    def show(self, day):
        with lzma.open(self._folder / f"{day}.jsonl.xz", "rt", encoding="utf-8") as lines:
            self._pages = {self._key(page["path"]): page for page in map(json.loads, lines)}
        self.day = day

    def assert_true(self, rows):
        """Returns each true offer's id. An optional one may be listed once, or not at all."""
        unmatched, ids = list(rows), {}
        for offer in self.truth[self.day]:
            row = next((row for row in unmatched if self._is(row, offer)), None)
            assert row or offer.get("optional"), f"{offer} is not among {unmatched}"
            if row:
                unmatched.remove(row)
                ids[offer["key"]] = row["offer_id"]
        assert unmatched == []
        return ids

    def true_changes(self):
        """By key and kind."""
        before, after = ({one["key"]: one for one in self.truth[day]} for day in ("day1", "day2"))
        changes = Counter([(key, "new") for key in after.keys() - before.keys()])
        changes.update((key, "delisted") for key in before.keys() - after.keys())
        for key in before.keys() & after.keys():
            differing = (
                kind
                for kind, name in (("price", "price"), ("stock", "in_stock"))
                if before[key][name] != after[key][name]
            )
            changes.update((key, kind) for kind in differing)
        return changes

    def _is(self, row, offer):
        if self._key(row["url"].removeprefix(f"http://{self._host}")) != self._key(offer["path"]):
            return False
        stock = {True: ("in_stock",), False: ("out_of_stock",)}.get(offer["in_stock"])
        named = offer["name"].partition(" - ")[2].split(", ") if row["options"] else []
        return (
            (row["price"] and Decimal(row["price"])) == (offer["price"] and Decimal(offer["price"]))
            and (stock is None or row["availability"] in stock)
            and list(row["options"].values()) == named
        )

    def _key(self, target):
        path, _, query = target.partition("?")
        return unquote(path), tuple(sorted(parse_qsl(unquote(query).replace(self._host, RECORDED_HOST), True)))

    def _answer(self, hit):
        if page := self._pages.get(self._key(hit.path)):
            headers = {name: value.replace(RECORDED_HOST, self._host) for name, value in page["headers"].items()}
            return Reply(page["body"].replace(RECORDED_HOST, self._host), page["status"], headers)
        return None
