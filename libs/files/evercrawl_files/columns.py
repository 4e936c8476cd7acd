"""The columns of offers and changes in a table, and which columns of any table are not text."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.price_changes import OfferState
from evercrawl_store.offers import NEW_IN_FORMAT_2

Rows = Iterable[dict[str, Any]]
_FIRST_COLUMNS = [
    *(field.name for field in fields(Offer) if field.name not in NEW_IN_FORMAT_2),
    *("site", "market", "offer_id", "run_id", "fetched_at", "price_evidence", "delisted_at"),
]
HISTORY_COLUMNS = [*_FIRST_COLUMNS, *NEW_IN_FORMAT_2]  # last, so that a spreadsheet's references keep their columns
OFFER_COLUMNS = [*HISTORY_COLUMNS, "merged_into"]
CHANGE_COLUMNS = [
    *("at", "kind", "reason", "site", "market", "offer_id", "run_id", "url", "name", "sku", "options"),
    *(f"{side}_{field.name}" for side in ("old", "new") for field in fields(OfferState)),
    *("id", "cursor", "gtin", "brand", "percent", "product_id", "own_price", "own_currency", "undercuts"),
    "currency_symbol",
]
RUN_COLUMNS = [
    *("site", "run_id", "seeds", "url", "state", "started_at", "ended_at", "dropped_at", "products", "urls"),
    *("reason", "advice", "causes", "counts", "dropped_links", "waiting", "in_flight"),
]
RUN_URL_COLUMNS = ["url", "outcome", "reason", "final_url"]
_COMPARED = ("lowest", "competitor")
PRICES = [f"{side}{name}" for side in ("", "old_", "new_") for name in ("price", "regular_price")]
PRICES += [f"{side}_{name}" for side in _COMPARED for name in ("price", "shop_price")] + ["own_price", "gap"]
TIMES = (
    "started_at",
    "ended_at",
    "dropped_at",
    "fetched_at",
    "delisted_at",
    "at",
    *(f"{side}_fetched_at" for side in _COMPARED),
)
FRACTIONS = ("percent", "gap_percent", "score")
COUNTS = ("products", "urls", "waiting", "in_flight", "offers", "rank", "in_review")
TRUTHS = ("undercuts", *(f"{side}_without_tax" for side in _COMPARED))


def flat_change(change: dict[str, Any]) -> dict[str, Any]:
    return change | {f"{side}_{name}": value for side in ("old", "new") for name, value in (change[side] or {}).items()}
