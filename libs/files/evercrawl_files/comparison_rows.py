"""Comparisons and matches as flat rows, for a table."""

from collections.abc import Iterator
from typing import Any

from evercrawl_core.catalog.comparing import Row

OWN = ("id", "name", "price", "currency")
_OF_AN_OFFER = "price site url offer_id fetched_at name market seller shop_price shop_currency without_tax".split()
COLUMNS = [*OWN, "offers", *(f"lowest_{name}" for name in _OF_AN_OFFER)]
COLUMNS += ["gap", "gap_percent", "rank", "in_review", "note"]
COLUMNS_BY_OFFER = [*OWN, *(f"competitor_{name}" for name in (*_OF_AN_OFFER, "left_out"))]
MATCH_COLUMNS = "id name offer_id offer_name options site status score reasons by price currency url".split()


def flat_product(row: Row) -> dict[str, Any]:
    return dict(row) | {f"lowest_{name}": value for name, value in (row["lowest"] or {}).items()}


def flat_offers(row: Row) -> Iterator[dict[str, Any]]:
    """A product with no offer still has a row."""
    for offer in row["competitors"] or [{}]:
        yield {name: row[name] for name in OWN} | {f"competitor_{name}": value for name, value in offer.items()}
