"""Reads labelled sets of products, and scores matches against their labels."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from evercrawl_matching.items import Item

Pairs = set[tuple[str, str]]  # a product's id, and an offer's


@dataclass(frozen=True)
class Task:
    products: list[Item]
    offers: list[Item]
    sites: dict[str, str]  # by offer id
    gold: Pairs


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def read_sets(folder: Path) -> dict[str, Task]:
    """Each is a folder with left.csv, right.csv and gold.csv."""
    return {gold.parent.name: read_set(gold.parent) for gold in sorted(folder.glob("*/gold.csv"))}


def read_set(folder: Path) -> Task:
    left, right, gold = (list(rows_of(folder / f"{name}.csv")) for name in ("left", "right", "gold"))
    sites = {row["id"]: row.get("site", "") for row in right}
    return Task([*map(_item, left)], [*map(_item, right)], sites, {(row["left"], row["right"]) for row in gold})


def scores(found: Pairs, gold: Pairs) -> Scores:
    right = len(found & gold)
    return Scores(right / max(len(found), 1), right / max(len(gold), 1), 2 * right / max(len(found) + len(gold), 1))


def rows_of(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def _item(row: dict[str, str]) -> Item:
    brand, gtin, mpn, price, currency = (
        row.get(name) or None for name in ("brand", "gtin", "mpn", "price", "currency")
    )
    return Item(row["id"], row["name"], brand, gtin, mpn, Decimal(price) if price else None, currency)
